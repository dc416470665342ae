//! Turns an access through a choice between two of the caller's arrays into a choice between two accesses.
//!
//! The addresses on a memory port are real, so nothing in them tells the arrays apart, and both would share one port.

use crate::analysis::points_to::{PointsTo, Target};
use crate::graph::{Graph, Op, Pass, Rebuilder, rebuild};
use crate::logic::{Pure, Value};
use crate::signature::Passing;
use crate::{Arrays, Options};

/// The most choices in a row that are taken apart.
const DEEPEST: u32 = 2;

/// None if there is no such access.
pub(crate) fn run(graph: &Graph, options: &Options) -> Option<Graph> {
    let accesses = graph.operations().filter(|(_, op)| matches!(op, Op::Read(_) | Op::Write(_)));
    let mut addresses = accesses.map(|(node, _)| graph[node].inputs[1]).filter_map(|it| choice(graph, it)).peekable();
    addresses.peek()?;
    let mut splitting = Splitting { points_to: PointsTo::of(graph), arrays: options.arrays };
    addresses.any(|choice| splitting.is_apart(graph, choice)).then(|| rebuild(graph, &mut splitting))
}

/// The choice that `address` is an offset from.
fn choice(graph: &Graph, address: Value) -> Option<Value> {
    match graph.other(address) {
        Some(Op::Offset) => choice(graph, graph[address].inputs[0]),
        _ => (graph.pure(address) == Some(&Pure::Select)).then_some(address),
    }
}

struct Splitting {
    points_to: PointsTo,
    arrays: Arrays,
}

impl Splitting {
    fn is_apart(&self, graph: &Graph, choice: Value) -> bool {
        let is_on_port = |place: Target| match place {
            Target::Object(object) => match graph.tables.objects[object].passing() {
                Some(Passing::Array(_)) => self.arrays == Arrays::Memory,
                passing => matches!(passing, Some(Passing::Pointer | Passing::Slice)),
            },
            _ => false,
        };
        let arms = [1, 2].map(|at| self.points_to.get(graph[choice].inputs[at]));
        !arms[0].meets(arms[1]) && arms.iter().all(|arm| arm.places().next().is_some() && arm.places().all(is_on_port))
    }

    /// The access `node`, at `address` plus `distance`.
    fn access(
        &self,
        rebuilder: &mut Rebuilder,
        node: Value,
        [guard, address, distance]: [Value; 3],
        depth: u32,
    ) -> Value {
        let old = rebuilder.old;
        let Some(choice) = choice(old, address).filter(|choice| depth > 0 && self.is_apart(old, *choice)) else {
            let (mut inputs, base) = (rebuilder.inputs(node), rebuilder.value(address));
            (inputs[0], inputs[1]) = (guard, rebuilder.new.offset(base, distance));
            return rebuilder.new.unique(old.other(node).expect("an access").clone(), old.width(node), &inputs);
        };
        let offsets =
            std::iter::successors(Some(address), |it| Some(old[*it].inputs[0])).take_while(|it| *it != choice);
        let distance = offsets.fold(distance, |sum, offset| {
            let step = rebuilder.value(old[offset].inputs[1]);
            rebuilder.new.add(sum, step)
        });
        let condition = rebuilder.value(old[choice].inputs[0]);
        let guards = [rebuilder.new.and(guard, condition), rebuilder.new.and_not(guard, condition)];
        let [then, otherwise] = [0, 1]
            .map(|at| self.access(rebuilder, node, [guards[at], old[choice].inputs[at + 1], distance], depth - 1));
        if old.width(node) == 0 { then } else { rebuilder.new.select(condition, then, otherwise) }
    }
}

impl Pass for Splitting {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let old = rebuilder.old;
        if !matches!(old.other(node), Some(Op::Read(_) | Op::Write(_))) {
            return rebuilder.copy(node);
        }
        let (guard, address) = (rebuilder.value(old[node].inputs[0]), old[node].inputs[1]);
        let nothing = rebuilder.new.int(old.width(address), 0);
        self.access(rebuilder, node, [guard, address, nothing], DEEPEST)
    }
}
