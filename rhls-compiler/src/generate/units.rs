//! Builds the operators that take several cycles.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::Net;
use super::circuit::Circuit;
use crate::base::logic::{Kind, Scope, Value};
use crate::device::timing::BlockProduct;
use crate::netlist::Netlist;
use crate::operator::Operator;
use crate::operator::unit::{Operand, Stages, Unit};
use crate::schedule::{Resource, UnitKind};

/// The units that operations take turns on.
#[derive(Default)]
pub(crate) struct Units {
    shared: IndexMap<UnitId, SharedUnit>,
}

/// Each task has units of its own.
#[derive(PartialEq, Eq, Hash)]
struct UnitId {
    kind: UnitKind,
    number: u32,
    task: Scope,
}

struct SharedUnit {
    users: Vec<Value>,
    /// The wire that will carry its result.
    result: Net,
}

impl Units {
    /// The result of `node`. A unit of its own is built at once, and a shared one by [`Self::build`].
    pub(crate) fn operate(&mut self, circuit: &mut Circuit, node: Value, operator: Operator) -> Net {
        let graph = circuit.graph;
        let task = graph.task_of(graph[node].scope);
        let Some(resource) = graph.resource(node) else {
            let unit = graph.unit(UnitKind::own(operator));
            let operands = circuit.operands(node);
            let controls = Controls::build(circuit, unit, task, &[node]);
            return build_unit(&mut circuit.net, unit, &operands, &controls);
        };
        let Resource::Unit(kind, number) = resource else { unreachable!("an operator runs on a unit") };
        let shared = self.shared.entry(UnitId { kind, number, task }).or_insert_with(|| {
            let result = circuit.net.wire(&operator.to_string(), operator.width());
            SharedUnit { users: Vec::new(), result }
        });
        shared.users.push(node);
        shared.result
    }

    /// Builds each shared unit as a module, with multiplexers in front of it.
    pub(crate) fn build(self, circuit: &mut Circuit) {
        let graph = circuit.graph;
        for (UnitId { kind, task, .. }, SharedUnit { users, result }) in self.shared {
            let unit = graph.unit(kind);
            circuit.net.scope = circuit.net[result].scope;
            circuit.net.span = circuit.net[result].span.clone();
            let mut operands = Vec::new();
            for (position, width) in kind.operator.operand_widths().into_iter().enumerate() {
                operands.push(circuit.multiplex(&users, position, width));
            }
            let controls = Controls::build(circuit, unit, task, &users);

            let net = &mut circuit.net;
            net.scope = net.unit(&kind.operator.to_string());
            let output = build_unit(net, unit, &operands, &controls);
            net.assign(result, output);
        }
    }
}

/// What the state machine tells a unit.
struct Controls {
    /// High while it is given operands.
    start: Net,
    /// The enable of its task.
    run: Net,
    /// The enable of the registers that end each of its cycles.
    enables: Vec<Net>,
}

impl Controls {
    fn build(circuit: &mut Circuit, unit: &Unit, task: Scope, users: &[Value]) -> Self {
        let graph = circuit.graph;
        let of_users: Vec<Net> = users.iter().map(|user| circuit.tasks.run_in(graph[*user].scope)).collect();
        let run = if of_users.iter().all(|run| *run == of_users[0]) { of_users[0] } else { circuit.tasks.run(task) };
        let starts: Vec<Net> = users.iter().map(|user| circuit.starts(*user)).collect();
        let start = circuit.net.any(&starts);
        let mut enables = Vec::new();
        for cycle in 1..=unit.latency() {
            // The registers keep what they have while the user that has reached them is stalled.
            let mut stalls = Vec::new();
            for &user in users {
                stalls.push(circuit.states.is_frozen(&mut circuit.net, graph[user].scope, graph.start(user) + cycle));
            }
            let is_stalled = circuit.net.any(&stalls);
            enables.push(circuit.net.and_not(run, is_stalled));
        }
        Self { start, run, enables }
    }
}

/// A unit is a pipeline. In an iterative one that only gives the first state, which is then stepped in every cycle.
fn build_unit(net: &mut Netlist, unit: &Unit, operands: &[Net], controls: &Controls) -> Net {
    let Controls { start, run, ref enables } = *controls;
    let first = instantiate(net, &unit.begin, operands, enables);
    let Some(iteration) = &unit.iteration else { return first[0] };

    let mut load = start;
    for _ in 0..unit.begin.latency {
        load = net.delayed("load", run, load);
    }
    let state: Vec<Net> = first.iter().map(|value| net.register("state", net.width(*value))).collect();
    let stepped = instantiate(net, &iteration.step, &state, enables);
    for ((&register, first), stepped) in state.iter().zip(first).zip(stepped) {
        let is_invariant = stepped == register;
        if is_invariant {
            let enable = net.and(load, run);
            net.drive(register, enable, first);
        } else {
            let next = net.select(load, first, stepped);
            net.drive(register, run, next);
        }
    }
    instantiate(net, &iteration.end, &state, enables)[0]
}

/// Copies `stages` into the netlist, and gives their outputs.
fn instantiate(net: &mut Netlist, stages: &Stages, inputs: &[Net], enables: &[Net]) -> Vec<Net> {
    let mut copy = UnitCopy { stages, inputs, enables, nets: HashMap::new() };
    // In order, so that the recursion stays shallow.
    for value in stages.logic.values().filter(|value| stages.used.contains(*value)) {
        copy.value_in(net, value, stages.cycle_of(value));
    }
    stages.outputs.iter().map(|output| copy.value_in(net, *output, stages.latency)).collect()
}

struct UnitCopy<'a> {
    stages: &'a Stages,
    inputs: &'a [Net],
    enables: &'a [Net],
    /// By value and cycle.
    nets: HashMap<(Value, u32), Net>,
}

impl UnitCopy<'_> {
    fn value_in(&mut self, net: &mut Netlist, value: Value, cycle: u32) -> Net {
        if let Some(known) = self.nets.get(&(value, cycle)) {
            return *known;
        }
        let node = &self.stages.logic[value];
        let is_computed_now = cycle == self.stages.cycle_of(value);
        let registers = self.stages.inner_registers[value];
        let built = match &node.kind {
            _ if is_computed_now && let Some(block) = BlockProduct::of(&self.stages.logic, value, registers) => {
                let start = cycle - registers;
                let factors = [0, 1].map(|at| self.value_in(net, node.inputs[at], start));
                net.block_product(block, self.enables[start as usize], factors, node.width)
            }
            Kind::Pure(op) if op.is_wiring() || is_computed_now => {
                let inputs: Vec<Net> = node.inputs.iter().map(|input| self.value_in(net, *input, cycle)).collect();
                net.apply(op, node.width, &inputs)
            }
            Kind::Other(Operand(position)) if is_computed_now => self.inputs[*position],
            _ => {
                let before = self.value_in(net, value, cycle - 1);
                net.delayed(&format!("stage{cycle}"), self.enables[cycle as usize - 1], before)
            }
        };
        self.nets.insert((value, cycle), built);
        built
    }
}
