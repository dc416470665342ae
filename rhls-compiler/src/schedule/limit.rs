//! Says what keeps a loop's iterations from starting more often.

use super::model::Model;
use super::order::Order;
use super::{Body, Resource};
use crate::graph::Op;
use crate::insight::Cause;
use crate::logic::Value;

/// Why an interval is too short.
#[derive(Clone, Copy)]
pub(super) enum Limit {
    /// The job found its resource taken in every step.
    Resource(usize),
    /// The job waits for an earlier iteration: for its value, its access or its exit test.
    Variable(usize),
    Memory(usize),
    Exit(usize),
    /// The job would be under way while its iteration waits.
    Wait(usize),
}

impl Limit {
    /// `body`, with this as the reason that it is no faster.
    pub(super) fn blame(self, model: &Model, order: &Order, body: Body) -> Body {
        let (cause, job) = match self {
            Limit::Resource(job) | Limit::Wait(job) => (Cause::Resource, job),
            Limit::Variable(job) => (Cause::Variable, job),
            Limit::Memory(job) => (Cause::Memory, job),
            Limit::Exit(job) => (Cause::Exit, job),
        };
        let node = order.jobs[job].node;
        Body { limit: Some(self.explain(model, node)), blame: Some((cause, node)), ..body }
    }

    fn explain(self, model: &Model, node: Value) -> String {
        let (graph, op) = (model.graph, model.graph.other(node));
        let memory = op.and_then(Op::memory).map(|memory| &graph.tables.memories[memory].name);
        let name = memory.or_else(|| Some(&graph.tables.channels[op?.channel()?].name));
        let place = name.map_or_else(|| "the printed text".to_owned(), |name| format!("`{name}`"));
        match (self, model.cost(node, true, |_| 1).resources.first()) {
            (Limit::Resource(_), Some(Resource::Unit(kind, _))) => {
                format!("the unit `{}` is busy for several cycles", kind.operator)
            }
            (Limit::Resource(_), _) => format!("the ports of {place}"),
            (Limit::Variable(_), _) => match &graph[node].name {
                Some(name) => format!("the recurrence through `{name}`"),
                None => "the recurrence through a variable".to_owned(),
            },
            (Limit::Memory(_), _) => format!("the recurrence through {place}, which an earlier iteration may write"),
            (Limit::Wait(_), _) => "an operation that is under way where an iteration may have to wait".to_owned(),
            (Limit::Exit(_), _) => format!("the exit test, which the next access of {place} must wait for"),
        }
    }
}
