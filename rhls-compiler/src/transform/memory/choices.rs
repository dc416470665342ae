//! Turns an access through a choice between two of the caller's arrays into a choice between two accesses.
//!
//! The addresses on a memory port are real, so nothing in them tells the arrays apart, and both would share one port.
//!
//! ```text
//! x = (c ? a : b)[i];    =>    x = c ? a[i] : b[i];
//! ```

use crate::analysis::points_to::{PointsTo, Target, Targets};
use crate::base::logic::{Pure, Value};
use crate::ir::operands::{self, ByteOperands};
use crate::ir::{Graph, Op, Rebuilder, Rewrite, rebuild};
use crate::spec::signature::Passing;
use crate::spec::{Arrays, Options};

/// The most choices in a row that are taken apart.
const DEEPEST: u32 = 2;

/// None if there is no such access.
pub(crate) fn run(graph: &Graph, options: &Options) -> Option<Graph> {
    let addresses = operands::reads_and_writes(graph).map(|access| operands::address(graph, access));
    let choices: Vec<Choice> = addresses.filter_map(|address| Choice::behind(graph, address)).collect();
    if choices.is_empty() {
        return None;
    }
    let mut splitting = Splitting { points_to: PointsTo::of(graph), arrays: options.arrays };
    if !choices.iter().any(|choice| splitting.is_between_ports(graph, choice)) {
        return None;
    }
    Some(rebuild(graph, &mut splitting))
}

/// An address of the form `(condition ? then : otherwise) + distances`.
struct Choice {
    condition: Value,
    then: Value,
    otherwise: Value,
    /// The last to be added comes first.
    distances: Vec<Value>,
}

impl Choice {
    fn behind(graph: &Graph, mut address: Value) -> Option<Self> {
        let mut distances = Vec::new();
        while let (Some(Op::Offset), &[pointer, distance]) = (graph.other(address), &graph[address].inputs[..]) {
            distances.push(distance);
            address = pointer;
        }
        let [condition, then, otherwise] = graph.operands(address, &Pure::Select)?;
        Some(Self { condition, then, otherwise, distances })
    }
}

/// Where an access goes if `guard` holds: to `distance` past `old_pointer`. Only that is a value of the old graph.
#[derive(Clone, Copy)]
struct Arm {
    guard: Value,
    old_pointer: Value,
    distance: Value,
}

struct Splitting {
    points_to: PointsTo,
    arrays: Arrays,
}

impl Splitting {
    /// Whether the arms lead to different arguments, all of which are likely to get memory ports.
    fn is_between_ports(&self, graph: &Graph, choice: &Choice) -> bool {
        let gets_port = |place: Target| match place.object().and_then(|object| graph.tables.objects[object].passing()) {
            Some(Passing::Pointer | Passing::Slice) => true,
            Some(Passing::Array(_)) => self.arrays == Arrays::Memory,
            _ => false,
        };
        let is_on_ports = |targets: &Targets| targets.has_place() && targets.places().all(gets_port);
        let then = self.points_to.get(choice.then);
        let otherwise = self.points_to.get(choice.otherwise);
        !then.meets(otherwise) && is_on_ports(then) && is_on_ports(otherwise)
    }

    /// Builds the access `node` for `arm`, taking apart up to `depth` more choices.
    fn split(&self, rebuilder: &mut Rebuilder, node: Value, arm: Arm, depth: u32) -> Value {
        let old = rebuilder.old;
        let choice = match Choice::behind(old, arm.old_pointer) {
            Some(choice) if depth > 0 && self.is_between_ports(old, &choice) => choice,
            _ => return access(rebuilder, node, arm),
        };
        let mut distance = arm.distance;
        for &old_distance in &choice.distances {
            let more = rebuilder.value(old_distance);
            distance = rebuilder.new.add(distance, more);
        }
        let condition = rebuilder.value(choice.condition);
        let then = Arm { guard: rebuilder.new.and(arm.guard, condition), old_pointer: choice.then, distance };
        let otherwise =
            Arm { guard: rebuilder.new.and_not(arm.guard, condition), old_pointer: choice.otherwise, distance };
        let then = self.split(rebuilder, node, then, depth - 1);
        let otherwise = self.split(rebuilder, node, otherwise, depth - 1);
        let has_result = old.width(node) > 0;
        if has_result { rebuilder.new.select(condition, then, otherwise) } else { then }
    }
}

/// A copy of the read or write `node` that goes where `arm` says.
fn access(rebuilder: &mut Rebuilder, node: Value, arm: Arm) -> Value {
    let old = rebuilder.old;
    let pointer = rebuilder.value(arm.old_pointer);
    let mut inputs = vec![arm.guard, rebuilder.new.offset(pointer, arm.distance)];
    inputs.extend(ByteOperands::new(&rebuilder.inputs(node)).data);
    rebuilder.new.unique(old.other(node).expect("an access").clone(), old.width(node), &inputs)
}

impl Rewrite for Splitting {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let old = rebuilder.old;
        if !matches!(old.other(node), Some(Op::Read(_) | Op::Write(_))) {
            return rebuilder.copy(node);
        }
        let ByteOperands { guard, address, .. } = ByteOperands::new(&old[node].inputs);
        let distance = rebuilder.new.int(old.width(address), 0);
        let whole = Arm { guard: rebuilder.value(guard), old_pointer: address, distance };
        self.split(rebuilder, node, whole, DEEPEST)
    }
}
