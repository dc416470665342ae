//! Chooses what simulation counts, so that every cycle is charged to one line.
//!
//! A pipeline's lines all work at once, so its cycles go to the loop's own line. Any other step goes to the line of its
//! slowest operation.

use indexmap::IndexMap;

use super::{Class, Counted, operations};
use crate::base::Span;
use crate::base::logic::Scope;
use crate::generate::{Event, Probe};
use crate::ir::Graph;
use crate::schedule::{Body, Control, Schedule, Step};

/// The counters of a profile, and what each of them means.
#[derive(Default)]
pub(crate) struct Profile {
    pub(crate) probes: Vec<Probe>,
    pub(super) meanings: Vec<Counted>,
}

pub(crate) fn profile(graph: &Graph, schedule: &Schedule) -> Profile {
    let mut profile = Profile::default();
    for region in graph.live_regions() {
        let (body, own) = (schedule.body(region), &graph.regions[region].facts.span);
        let (lines, marker) = match &body.control {
            // Iterations that were begun in vain never reach the last step.
            Control::Pipeline(pipeline) => {
                (IndexMap::from([(own.clone(), (0..pipeline.depth).collect())]), pipeline.depth - 1)
            }
            Control::Steps(steps) => (steps_by_line(graph, region, body, steps), 0),
        };
        let mut add = |steps, event, meaning| {
            profile.probes.push(Probe { region, steps, event });
            profile.meanings.push(meaning);
        };
        add(vec![marker], Event::Advances, Counted::Runs);
        add(lines.values().flatten().copied().collect(), Event::Waits, Counted::Stalls);
        lines.into_iter().for_each(|(line, steps)| add(steps, Event::Any, Counted::Cycles(line)));
    }
    profile
}

fn steps_by_line(graph: &Graph, region: Scope, body: &Body, steps: &[Step]) -> IndexMap<Option<Span>, Vec<u32>> {
    let mut slowest: Vec<Option<(_, &Span)>> = vec![None; steps.len()];
    for node in &graph.regions[region].nodes {
        let (Some(slot), Some(span)) = (body.slots.get(node), &graph[*node].span) else { continue };
        let Some((_, class)) = operations::describe(graph, *node) else { continue };
        let rank = (slot.finish.saturating_sub(slot.start), class == Class::Memory, class == Class::Arithmetic);
        let running = slowest.iter_mut().take(slot.finish as usize + 1).skip(slot.start as usize);
        running.for_each(|best| *best = (*best).max(Some((rank, span))));
    }
    let mut lines: IndexMap<Option<Span>, Vec<u32>> = IndexMap::new();
    for (at, best) in slowest.into_iter().enumerate().filter(|(at, _)| steps[*at].site.is_none()) {
        let span = best.map(|it| it.1).or(graph.regions[region].facts.span.as_ref());
        lines.entry(span.map(|span| Span { column: 0, ..span.clone() })).or_default().push(at as u32);
    }
    lines
}
