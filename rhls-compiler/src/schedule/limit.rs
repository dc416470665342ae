//! Says what keeps a loop's iterations from starting more often.

use super::model::Model;
use super::order::Order;
use super::{Blame, Body, Cause, Resource};
use crate::base::logic::Value;
use crate::ir::operands;
use crate::ir::{Graph, Op};

/// Why an interval is too short.
#[derive(Clone, Copy)]
pub(super) enum Limit {
    /// The job found its resource taken in every step.
    Resource(usize),
    /// It could share that with an exclusive access, if both could start in one step.
    Sharing(usize),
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
            Limit::Resource(job) | Limit::Sharing(job) | Limit::Wait(job) => (Cause::Resource, job),
            Limit::Variable(job) => (Cause::Variable, job),
            Limit::Memory(job) => (Cause::Memory, job),
            Limit::Exit(job) => (Cause::Exit, job),
        };
        let node = order.node(job);
        Body { limit: Some(self.explain(model, node)), blame: Some(Blame { cause, node }), ..body }
    }

    fn explain(self, model: &Model, node: Value) -> String {
        let graph = model.graph;
        let place = place(graph, node);
        let has_fence = graph.regions[graph[node].scope].nodes.iter().any(|other| graph.is_fence(*other));
        match self {
            Limit::Resource(_) | Limit::Sharing(_) => match model.cost_with_least_area(node).resources.first() {
                Some(Resource::Unit(kind, _)) if model.rations.contains_key(&node) => {
                    format!("the units `{}` that the directives of an inlined function allow", kind.operator)
                }
                Some(Resource::Unit(kind, _)) if graph.tables.economy.most_units.is_some() => {
                    format!("the units `{}` that the limits on area leave", kind.operator)
                }
                Some(Resource::Unit(kind, _)) => {
                    format!("the unit `{}`, which is busy for several cycles", kind.operator)
                }
                _ => format!("the ports of {place}"),
            },
            Limit::Variable(_) => match &graph[node].name {
                Some(name) => format!("the recurrence through `{name}`"),
                None => {
                    let region = graph[node].scope;
                    let updated = operands::loop_variables(graph, region).find(|it| it.variable == node);
                    match updated.and_then(|it| graph[it.next].span.as_ref()) {
                        Some(span) => format!("the recurrence through what line {} computes", span.line),
                        None => "the recurrence through a variable".to_owned(),
                    }
                }
            },
            Limit::Memory(_) if graph.is_volatile(node) => format!("the order of the volatile accesses of {place}"),
            Limit::Memory(_) if has_fence && graph.obeys_fences(node) => "a fence".to_owned(),
            Limit::Memory(_) => format!("the recurrence through {place}, which an earlier iteration may write"),
            Limit::Wait(_) => "an operation that is under way where an iteration may have to wait".to_owned(),
            Limit::Exit(_) => format!("the exit test, which the next access of {place} must wait for"),
        }
    }
}

/// What the effect `node` acts on, in the words of a message.
fn place(graph: &Graph, node: Value) -> String {
    let op = graph.other(node);
    if let Some(memory) = op.and_then(Op::memory) {
        format!("`{}`", graph.tables.memories[memory].name)
    } else if let Some(channel) = op.and_then(Op::channel) {
        format!("`{}`", graph.tables.channels[channel].name)
    } else if graph.is_fence(node) {
        "a fence".to_owned()
    } else {
        "the printed text".to_owned()
    }
}
