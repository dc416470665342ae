//! Works out whether a call ends, and how soon, if its queues have given depths.
//!
//! `trace` lists the pushes and pops of each task, as far as they follow from constants, with the cycles that its
//! schedule gives them. This file plays them against each other. A pop waits for its push, a push for the pop that
//! frees its slot, and a wait delays all that follows in the task.
//!
//! What is not known is taken not to hold anything up: ports are always ready, and so is the far end of a queue once
//! its trace has ended in doubt. So a deadlock here is one in the hardware, but not the other way round.

mod trace;

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::ir::{Channel, ChannelId};

/// The slots of each channel.
pub(crate) type Depths = SecondaryMap<ChannelId, u64>;

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Push,
    Pop,
}

#[derive(Clone, Copy)]
struct Event {
    side: Side,
    link: u32,
    /// How many come before it on that side of the link.
    number: u32,
    /// Counted in its task, if that never waits.
    cycle: u64,
}

#[derive(Clone, Copy, Default)]
struct End {
    events: u32,
    /// Whether more may follow, of which nothing is known.
    is_in_doubt: bool,
}

/// A channel, or the signal that a task is to start or has ended.
#[derive(Clone, Copy, Default)]
struct Link {
    pushes: End,
    pops: End,
}

#[derive(Default)]
struct Task {
    events: Vec<Event>,
    /// When it ends, if it never waits.
    last_cycle: u64,
}

/// What the tasks of one call do with their channels.
pub(crate) struct Traffic {
    /// The kernel itself is the first.
    tasks: Vec<Task>,
    /// The channels come first, by their ids.
    links: Vec<Link>,
    channels: usize,
}

impl Traffic {
    /// Whether `channel` may get more values than have been traced, and `slots` would be needed for just those.
    ///
    /// A backlog that nears the deepest queue has only stopped growing since the trace has ended.
    pub(crate) fn may_outgrow(&self, channel: ChannelId, slots: u64) -> bool {
        let End { events, is_in_doubt } = self.links[channel.index()].pushes;
        is_in_doubt && slots >= u64::from(events).min(Channel::MOST_SLOTS / 2)
    }

    /// Whether a call is sure to take all that it puts in `channel`.
    pub(crate) fn drains(&self, channel: ChannelId) -> bool {
        let Link { pushes, pops } = self.links[channel.index()];
        !pushes.is_in_doubt && !pops.is_in_doubt && pushes.events == pops.events
    }

    /// The cycles until all tasks have ended. None if they deadlock.
    pub(crate) fn cycles(&self, depths: &Depths) -> Option<u64> {
        let mut run = Run { traffic: self, depths, links: vec![LinkState::default(); self.links.len()] };
        let mut progress = vec![Progress::default(); self.tasks.len()];
        let mut ready: Vec<usize> = (0..self.tasks.len()).collect();
        while let Some(task) = ready.pop() {
            run.advance(task, &mut progress[task], &mut ready);
        }
        let mut last = 0;
        for (task, Progress { done, delay }) in self.tasks.iter().zip(progress) {
            if done < task.events.len() {
                return None;
            }
            last = last.max(task.last_cycle + delay);
        }
        Some(last)
    }
}

#[derive(Clone, Copy, Default)]
struct Progress {
    /// Of the task's events.
    done: usize,
    /// The cycles that it has waited.
    delay: u64,
}

#[derive(Clone, Default)]
struct LinkState {
    /// The cycle of each so far.
    pushes: Vec<u64>,
    pops: Vec<u64>,
    /// The tasks that cannot go on until there is another.
    waiting: Vec<usize>,
}

struct Run<'a> {
    traffic: &'a Traffic,
    depths: &'a Depths,
    links: Vec<LinkState>,
}

impl Run<'_> {
    /// Runs `task` until it has to wait for another, and adds those that have waited for it to `ready`.
    fn advance(&mut self, task: usize, progress: &mut Progress, ready: &mut Vec<usize>) {
        for event in &self.traffic.tasks[task].events[progress.done..] {
            let earliest = self.earliest(event);
            let link = &mut self.links[event.link as usize];
            let Some(earliest) = earliest else { return link.waiting.push(task) };
            progress.delay = progress.delay.max(earliest.saturating_sub(event.cycle));
            progress.done += 1;
            let cycles = if event.side == Side::Push { &mut link.pushes } else { &mut link.pops };
            cycles.push(event.cycle + progress.delay);
            ready.append(&mut link.waiting);
        }
    }

    /// The first cycle in which the other end allows `event`. None if that is yet to come.
    fn earliest(&self, event: &Event) -> Option<u64> {
        let index = event.link as usize;
        let (link, state) = (&self.traffic.links[index], &self.links[index]);
        if event.side == Side::Pop {
            // A static stream may have the value from an earlier call.
            let is_traced = event.number < link.pushes.events;
            return if is_traced { Some(state.pushes.get(event.number as usize)? + 1) } else { Some(0) };
        }
        let slots = if index < self.traffic.channels { self.depths[ChannelId::new(index)] } else { u64::MAX };
        match u64::from(event.number).checked_sub(slots) {
            Some(pop) if pop < link.pops.events.into() || !link.pops.is_in_doubt => {
                Some(state.pops.get(pop as usize)? + 1)
            }
            _ => Some(0),
        }
    }
}
