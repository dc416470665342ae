//! Builds the operators that take several cycles.

use std::collections::HashMap;

use super::{Generator, Net};
use crate::logic::{Kind, Value};
use crate::netlist::Netlist;
use crate::operator::Operator;
use crate::operator::unit::{Operand, Stages};
use crate::schedule::{Resource, UnitKind};

/// One copy of [`Stages`] in the netlist.
struct Copy<'a> {
    stages: &'a Stages,
    inputs: &'a [Net],
    /// The enable of the registers that end each cycle.
    runs: &'a [Net],
    nets: HashMap<(Value, u32), Net>,
}

impl Copy<'_> {
    fn build(net: &mut Netlist, stages: &Stages, inputs: &[Net], runs: &[Net]) -> Vec<Net> {
        let mut copy = Copy { stages, inputs, runs, nets: HashMap::new() };
        // In order, so that the recursion stays shallow.
        for value in stages.logic.values().filter(|value| stages.used.contains(*value)) {
            copy.at(net, value, stages.times[value].0);
        }
        stages.outputs.iter().map(|output| copy.at(net, *output, stages.latency)).collect()
    }

    fn at(&mut self, net: &mut Netlist, value: Value, cycle: u32) -> Net {
        if let Some(known) = self.nets.get(&(value, cycle)) {
            return *known;
        }
        let (node, born) = (&self.stages.logic[value], self.stages.times[value].0);
        let built = match &node.kind {
            Kind::Pure(op) if op.is_wiring() || cycle == born => {
                let inputs: Vec<Net> = node.inputs.iter().map(|input| self.at(net, *input, cycle)).collect();
                net.apply(op, node.width, &inputs)
            }
            Kind::Other(Operand(at)) if cycle == born => self.inputs[*at],
            _ => {
                let before = self.at(net, value, cycle - 1);
                net.delayed(&format!("stage{cycle}"), self.runs[cycle as usize - 1], before)
            }
        };
        self.nets.insert((value, cycle), built);
        built
    }
}

impl Generator<'_> {
    pub(super) fn operate(&mut self, node: Value, operator: Operator) -> Net {
        if let Some(resource) = self.schedule.slot(self.graph, node).resource {
            return self.use_resource(resource, node, &operator.to_string(), operator.width());
        }
        let operands = self.operands(node);
        self.unit(UnitKind::own(operator), &operands, &[node])
    }

    pub(super) fn build_units(&mut self) {
        for at in 0..self.shared.len() {
            let Some((&(Resource::Unit(kind, _), task), shared)) = self.shared.get_index(at) else { continue };
            let (users, wire) = (shared.users.clone(), shared.result);
            (self.net.scope, self.run) = (self.net[wire].scope, self.run_of(task));
            let widths = kind.operator.operand_widths().into_iter().enumerate();
            let operands: Vec<Net> = widths.map(|(at, width)| self.steered(&users, at, width)).collect();
            let result = self.unit(kind, &operands, &users);
            self.net.assign(wire, result);
        }
    }

    /// High unless the registers that `users` reach after `cycle` cycles must keep what they have.
    fn advances(&mut self, users: &[Value], cycle: u32) -> Net {
        let held =
            |user: &Value| self.is_held(self.graph[*user].scope, self.schedule.slot(self.graph, *user).start + cycle);
        let each: Vec<Net> = users.iter().map(held).collect();
        let any = self.net.any(&each);
        self.net.and_not(self.run, any)
    }

    fn unit(&mut self, kind: UnitKind, operands: &[Net], users: &[Value]) -> Net {
        let unit = &self.schedule.units[&kind];
        let starts: Vec<Net> = users.iter().map(|user| self.starts(*user)).collect();
        let start = self.net.any(&starts);
        let runs: Vec<Net> = (1..=unit.latency()).map(|cycle| self.advances(users, cycle)).collect();
        if self.schedule.slot(self.graph, users[0]).resource.is_some() {
            self.net.scope = self.net.module(&kind.operator.to_string());
        }
        let (net, run) = (&mut self.net, self.run);
        let first = Copy::build(net, &unit.begin, operands, &runs);
        let Some(iteration) = &unit.iteration else { return first[0] };
        let load = (0..unit.begin.latency).fold(start, |earlier, _| net.delayed("load", run, earlier));
        let state: Vec<Net> = first.iter().map(|value| net.register("state", net.width(*value))).collect();
        let stepped = Copy::build(net, &iteration.step, &state, &runs);
        for ((register, first), stepped) in state.iter().zip(first).zip(stepped) {
            let (enable, next) = if stepped == *register {
                (net.and(load, run), first)
            } else {
                (run, net.select(load, first, stepped))
            };
            net.drive(*register, enable, next);
        }
        Copy::build(net, &iteration.end, &state, &runs)[0]
    }
}
