//! How busy each of the stages is that run at the same time, and which of them sets the pace.

use std::iter::successors;

use serde::Serialize;

use super::profile::Part;

#[derive(Serialize)]
pub(super) struct Stage {
    /// The position of its outermost part.
    #[serde(skip)]
    part: usize,
    pub(super) title: String,
    /// The percentage of the simulated cycles in which it works.
    pub(super) busy: u64,
    /// That in which it waits for a stream, a memory or another stage.
    pub(super) stalled: u64,
    pub(super) is_bottleneck: bool,
}

/// The outermost part of the task that runs `part`, or else the outermost loop of the kernel's own that it is in.
fn stage_of(parts: &[Part], part: usize) -> Option<usize> {
    let around: Vec<usize> = successors(Some(part), |inner| parts[*inner].region.parent).collect();
    let task = around.iter().find(|it| parts[**it].region.is_task && !parts[**it].region.is_scope);
    let is_loop = |it: &&usize| parts[**it].region.parent.is_some() && !parts[**it].region.is_scope;
    task.or(around.iter().rfind(is_loop)).copied()
}

/// Empty unless a simulation of `cycles` has had several stages.
pub(super) fn of(parts: &[Part], cycles: u64) -> Vec<Stage> {
    let (mut busy, mut stalled) = (vec![0; parts.len()], vec![0; parts.len()]);
    for (position, part) in parts.iter().enumerate() {
        if let (Some(stage), Some(all), Some(own)) = (stage_of(parts, position), part.cycles, part.busy_cycles()) {
            busy[stage] += own;
            stalled[stage] += all - own;
        }
    }
    let used: Vec<usize> = (0..parts.len()).filter(|stage| busy[*stage] + stalled[*stage] > 0).collect();
    if used.len() < 2 || !used.iter().any(|stage| parts[*stage].region.is_task) {
        return Vec::new();
    }
    // A simulation goes on a little after the last value, to see that no more come.
    let whole = used.iter().map(|stage| busy[*stage] + stalled[*stage]).fold(cycles, u64::max);
    let busiest = used.iter().copied().rev().max_by_key(|stage| busy[*stage]);
    let stage = |part: usize| Stage {
        part,
        title: parts[part].title.clone(),
        busy: (100 * busy[part] + whole / 2) / whole,
        stalled: (100 * stalled[part] + whole / 2) / whole,
        is_bottleneck: Some(part) == busiest,
    };
    used.into_iter().map(stage).collect()
}

/// The stage that runs `part`.
pub(super) fn find<'a>(stages: &'a [Stage], parts: &[Part], part: usize) -> Option<&'a Stage> {
    let outermost = stage_of(parts, part)?;
    stages.iter().find(|stage| stage.part == outermost)
}

impl Stage {
    pub(super) fn in_words(&self) -> String {
        format!("The bottleneck is the {}: it is busy in {}% of the cycles.", self.title, self.busy)
    }
}
