//! Lists what each stage does in a call.
//!
//! A stage has its effects in program order, and computes for itself whatever needs none of another's. What it takes from
//! another stage is sent at the place where the source first uses it. So no stage waits for more than the source did.

use std::collections::{BTreeMap, HashSet};

use super::stages::{self, Stages};
use crate::analysis::overlap::Reach;
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, Op, operands};
use crate::transform::process::ping_pong::Side;

/// Values on their way from one stage to a later one.
pub(super) struct Transfer {
    pub(super) values: Vec<Value>,
    pub(super) from: usize,
    pub(super) to: usize,
}

/// Transfers and buffers are given by their numbers.
#[derive(Clone, Copy)]
pub(super) enum Action {
    Node(Value),
    Send(usize),
    Receive(usize),
    Begin(usize, Side),
    /// The writer's end. The reader's is that of its stage.
    Announce(usize),
}

#[derive(Default)]
pub(super) struct Script {
    /// The input ports that it needs, as they were when the call began.
    pub(super) inputs: Vec<Value>,
    pub(super) actions: Vec<Action>,
    known: HashSet<Value>,
}

pub(super) struct Scripts {
    pub(super) of_stages: Vec<Script>,
    pub(super) transfers: Vec<Transfer>,
}

pub(super) fn write(graph: &Graph, reach: &Reach, stages: &Stages) -> Scripts {
    let of_stages = (0..stages.count).map(|_| Script::default()).collect();
    let mut writer = Writer { graph, reach, stages, scripts: Scripts { of_stages, transfers: Vec::new() } };
    for &node in &graph.regions[Scope::TOP].nodes {
        if let Some(&stage) = stages.owners.get(&node) {
            writer.add_effect(stage, node);
        }
    }
    writer.provide(stages.count - 1, graph.outputs.iter().map(|(_, value)| *value).collect());
    writer.scripts
}

struct Writer<'a> {
    graph: &'a Graph,
    reach: &'a Reach,
    stages: &'a Stages,
    scripts: Scripts,
}

impl Writer<'_> {
    fn add(&mut self, stage: usize, action: Action) {
        self.scripts.of_stages[stage].actions.push(action);
    }

    fn add_effect(&mut self, stage: usize, effect: Value) {
        self.provide(stage, stages::operands(self.graph, self.reach, effect));
        for (number, buffer) in self.stages.buffers.iter().enumerate() {
            if buffer.first_writer == effect {
                self.add(stage, Action::Begin(number, Side::Writer));
            } else if buffer.first_reader == effect {
                self.add(self.stages.owners[&buffer.first_writer], Action::Announce(number));
                self.add(stage, Action::Begin(number, Side::Reader));
            }
        }
        self.add(stage, Action::Node(effect));
        self.scripts.of_stages[stage].known.insert(effect);
    }

    /// The stage that alone can give `value`, if that is the result of an effect or of a loop.
    fn owner(&self, value: Value) -> Option<usize> {
        let is_final = self.graph.other(value) == Some(&Op::Final);
        let effect = if is_final { operands::site_of_final(self.graph, value) } else { value };
        self.stages.owners.get(&effect).copied()
    }

    /// Adds the actions that give `stage` the `pending` values.
    fn provide(&mut self, stage: usize, mut pending: Vec<Value>) {
        let graph = self.graph;
        let (mut computed, mut received) = (Vec::new(), BTreeMap::<usize, Vec<Value>>::new());
        while let Some(value) = pending.pop() {
            if graph.bits(value).is_some() || !self.scripts.of_stages[stage].known.insert(value) {
                continue;
            }
            if let Some(owner) = self.owner(value).filter(|owner| *owner != stage) {
                received.entry(owner).or_default().push(value);
            } else if matches!(graph.other(value), Some(Op::Input(_))) {
                self.scripts.of_stages[stage].inputs.push(value);
            } else {
                computed.push(value);
                pending.extend(stages::operands(graph, self.reach, value));
            }
        }
        for (from, values) in received {
            self.provide(from, values.clone());
            let number = self.scripts.transfers.len();
            self.scripts.transfers.push(Transfer { values, from, to: stage });
            self.add(from, Action::Send(number));
            self.add(stage, Action::Receive(number));
        }
        computed.sort_unstable();
        self.scripts.of_stages[stage].actions.extend(computed.into_iter().map(Action::Node));
    }
}
