//! Builds each channel as a queue, or as the ports of a stream argument. A task waits while one is empty or full.

mod front;
mod queue;
pub(super) mod slack;
mod stream;

use indexmap::IndexMap;

use super::Net;
use super::circuit::Circuit;
use super::ring::Arrival;
use crate::base::logic::{Scope, Value};
use crate::ir::{ChannelId, Graph, ObjectId, Op};
use crate::spec::interface::{Queue, StreamPort};

#[derive(Default)]
pub(crate) struct Channels {
    heads: IndexMap<ChannelId, Net>,
    inlets: IndexMap<ChannelId, Inlet>,
    ports: IndexMap<ObjectId, StreamPort>,
    queues: Vec<Queue>,
    controls: queue::Controls,
}

/// Wires for a memory port to drive with its answers.
#[derive(Clone, Copy)]
pub(crate) struct Inlet {
    pub(crate) arrival: Arrival,
    /// The most answers that can be due.
    pub(crate) depth: u64,
}

/// The nodes that use one channel.
#[derive(Default)]
struct Users {
    /// Pushes or fetches.
    fills: Vec<Value>,
    pops: Vec<Value>,
    tests: Vec<Value>,
    clears: Vec<Value>,
}

impl Channels {
    /// The wire that will carry the oldest value of a channel.
    pub(crate) fn head(&mut self, circuit: &mut Circuit, id: ChannelId) -> Net {
        let channel = &circuit.graph.tables.channels[id];
        let module_of_user = std::mem::replace(&mut circuit.net.scope, Scope::TOP);
        let head = *self.heads.entry(id).or_insert_with(|| circuit.net.wire(&channel.name, channel.width));
        circuit.net.scope = module_of_user;
        head
    }

    /// `done` ends a call, which empties the channels that are local to it.
    pub(crate) fn build(&mut self, circuit: &mut Circuit, done: Net) {
        let graph = circuit.graph;
        circuit.enter(Scope::TOP);
        for (id, users) in users_by_channel(graph) {
            if let Some(&first) = users.fills.first().or(users.pops.first()) {
                circuit.net.span = graph.origin(first);
            }
            if let Some(object) = graph.tables.channels[id].port() {
                let port = stream::build(circuit, self, id, object, &users);
                self.ports.insert(object, port);
            } else {
                let built = queue::build(circuit, self, id, &users, done);
                self.queues.push(built.description);
                if let Some(inlet) = built.inlet {
                    self.inlets.insert(id, inlet);
                }
            }
        }
    }

    /// The way into a channel that a memory port fills.
    pub(crate) fn inlet(&self, id: ChannelId) -> Inlet {
        self.inlets[&id]
    }

    /// The description of a stream argument's ports, unless nothing uses it.
    pub(crate) fn take_port(&mut self, object: ObjectId) -> Option<StreamPort> {
        self.ports.swap_remove(&object)
    }

    pub(crate) fn into_queues(self) -> Vec<Queue> {
        self.queues
    }

    /// Where the queue that is being built will be among the descriptions.
    fn next_queue_number(&self) -> usize {
        self.queues.len()
    }
}

fn users_by_channel(graph: &Graph) -> IndexMap<ChannelId, Users> {
    let mut all = IndexMap::<ChannelId, Users>::new();
    for (node, op) in graph.operations() {
        let Some(channel) = op.channel() else { continue };
        let users = all.entry(channel).or_default();
        match op {
            Op::Pop(_) => users.pops.push(node),
            Op::Test(..) => users.tests.push(node),
            Op::Clear(_) => users.clears.push(node),
            _ => users.fills.push(node),
        }
    }
    if let Some(completion) = &graph.tables.completion {
        all.swap_remove(&completion.channel);
    }
    all.sort_keys();
    all
}
