//! Lets processes take turns, in the order of their start.
//!
//! Each region is active once at most, so a process that has to wait only notes where it is in each of its regions.

use cranelift_entity::SecondaryMap;

use super::{Interpreter, Stop};
use crate::base::logic::{Scope, Value};
use crate::ir::IDLE_POLLS;

/// Where a region goes on.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub(super) iteration: u64,
    /// Among the region's nodes.
    pub(super) node: usize,
}

#[derive(Default)]
pub(super) struct Processes {
    /// The nodes of those that have started and not ended.
    running: Vec<Value>,
    /// Of each region that waits.
    pub(super) positions: SecondaryMap<Scope, Option<Position>>,
    /// Whether it is a process's turn, and not that of the kernel's own code.
    pub(super) has_turn: bool,
    /// Whether a value has moved, or a process has started or ended, in this round.
    pub(super) has_changed: bool,
}

impl Interpreter<'_> {
    pub(super) fn start_process(&mut self, site: Value) {
        if !self.processes.running.contains(&site) {
            self.processes.running.push(site);
            self.processes.has_changed = true;
        }
    }

    /// For the kernel's own code: runs the processes until they all wait, or only poll.
    pub(super) fn let_processes_run(&mut self) -> Result<(), Stop> {
        if self.processes.has_turn || self.processes.running.is_empty() {
            return Ok(());
        }
        self.processes.has_turn = true;
        let mut idle_rounds = 0;
        while idle_rounds < IDLE_POLLS && !self.processes.running.is_empty() {
            self.processes.has_changed = false;
            for site in self.processes.running.clone() {
                self.take_turn(site)?;
            }
            idle_rounds = if self.processes.has_changed { 0 } else { idle_rounds + 1 };
        }
        self.processes.has_turn = false;
        Ok(())
    }

    fn take_turn(&mut self, site: Value) -> Result<(), Stop> {
        let graph = self.graph;
        match self.enter(graph.entered(site), &graph[site].inputs[1..]) {
            Err(Stop::Starved(_)) => return Ok(()),
            outcome => outcome?,
        }
        self.processes.running.retain(|other| *other != site);
        self.processes.has_changed = true;
        Ok(())
    }

    /// At the end of `region`: waits for the processes that it has started, unless they are lasting ones.
    pub(super) fn join_processes(&mut self, region: Scope) -> Result<(), Stop> {
        let graph = self.graph;
        if !self.processes.running.iter().any(|site| graph[*site].scope == region) {
            return Ok(());
        }
        self.let_processes_run()?;
        let is_awaited =
            |site: &&Value| graph[**site].scope == region && !graph.regions[graph.entered(**site)].facts.is_lasting();
        self.processes.running.iter().find(is_awaited).map_or(Ok(()), |site| Err(Stop::Starved(*site)))
    }
}
