//! Where a value is at a given moment: on the wire that computes it, or in a register that has kept it since.

mod registers;
pub(crate) mod sharing;
pub(crate) mod variables;

use std::collections::HashMap;

use indexmap::IndexMap;

use super::Net;
use super::control::States;
use super::interface::Inputs;
use super::scheduled::{Final, ScheduledGraph};
use crate::analysis::demand::Literal;
use crate::base::logic::{Kind, Scope, Value};
use crate::ir::Op;
use crate::netlist::Netlist;
use crate::schedule::{Control, Pipeline};
use registers::{Link, Registers};
use sharing::RegisterBinding;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Moment {
    /// In this step of this region.
    During(Scope, u32),
    /// In the last cycle before this step, which may be the region's end. Any earlier step may be the one running.
    Before(Scope, u32),
    /// In the last cycle of the value's region, or later.
    AtOrAfterEnd,
    /// In a cycle after the value's own.
    Later,
}

impl Moment {
    /// The last cycle of `region`.
    pub(crate) fn end_of(graph: &ScheduledGraph, region: Scope) -> Self {
        let body = graph.body(region);
        match body.control {
            Control::Steps(_) => Moment::Before(region, body.len()),
            Control::Pipeline(_) => Moment::During(region, body.len() - 1),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Use {
    value: Value,
    moment: Moment,
}

/// Where a value of a list of steps is.
enum Location {
    Wire,
    Register,
    /// That depends on which steps were skipped.
    Either,
}

pub(crate) struct Values<'a> {
    graph: &'a ScheduledGraph<'a>,
    inputs: Inputs,
    /// Each scheduled node's result in the step that finishes it, and each variable's register.
    wires: HashMap<Value, Net>,
    registers: Registers<'a>,
    /// The wire of each variable's next value, where the next iteration uses that at once.
    bypasses: IndexMap<Value, Net>,
    /// All that has been asked for, which gives the lifetimes.
    uses: Vec<Use>,
    found: HashMap<Use, Net>,
}

impl<'a> Values<'a> {
    pub(crate) fn new(graph: &'a ScheduledGraph<'a>, inputs: Inputs, binding: RegisterBinding) -> Self {
        Self {
            graph,
            inputs,
            wires: HashMap::new(),
            registers: Registers::new(graph, binding),
            bypasses: IndexMap::new(),
            uses: Vec::new(),
            found: HashMap::new(),
        }
    }

    pub(crate) fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    pub(crate) fn define(&mut self, node: Value, wire: Net) {
        self.wires.insert(node, wire);
    }

    /// The result of `node` in the step that finishes it, or the register of a variable.
    pub(crate) fn wire(&self, node: Value) -> Net {
        self.wires[&node]
    }

    /// The net that holds `value` at `moment`. At any other, it may hold another value.
    pub(crate) fn at(&mut self, net: &mut Netlist, states: &States, value: Value, moment: Moment) -> Net {
        self.uses.push(Use { value, moment });
        self.find(net, states, value, moment)
    }

    /// Drives the wires of the bypasses. Doing so may call for more of them.
    pub(crate) fn drive_bypasses(&mut self, net: &mut Netlist, states: &States) {
        let graph = self.graph;
        let mut driven = 0;
        while let Some((&variable, &wire)) = self.bypasses.get_index(driven) {
            let region = graph[variable].scope;
            let update = graph.pipeline(region).expect("only pipelines bypass").updates[&variable];
            let position = graph.variable_index(region, variable).expect("a variable of its region");
            let next = self.at(net, states, graph.regions[region].next[position], Moment::During(region, update));
            net.assign(wire, next);
            driven += 1;
        }
    }

    pub(crate) fn drive_shared_registers(&self, net: &mut Netlist) {
        self.registers.drive_shared(net);
    }

    /// Which values could share registers, given all the uses so far.
    pub(crate) fn bind_registers(&self) -> RegisterBinding {
        sharing::bind(self.graph, self.registers.sources(), &self.uses)
    }

    /// As [`Self::at`], without noting a use.
    fn find(&mut self, net: &mut Netlist, states: &States, value: Value, moment: Moment) -> Net {
        if let Some(holds) = self.implied_by_step(value, moment) {
            return net.flag(holds);
        }
        let home = self.graph[value].scope;
        let moment = match moment {
            // A region's first step always runs, so whatever came from outside has reached its register.
            Moment::During(region, _) | Moment::Before(region, _) if region != home => Moment::Later,
            own => own,
        };
        if let Some(found) = self.found.get(&Use { value, moment }) {
            return *found;
        }
        let module_of_user = std::mem::replace(&mut net.scope, states.module(home));
        let origin_of_user = std::mem::replace(&mut net.span, self.graph.origin(value));
        let found = self.build(net, states, value, moment);
        net.scope = module_of_user;
        net.span = origin_of_user;
        self.found.insert(Use { value, moment }, found);
        found
    }

    /// What the condition `value` must be for the step of `moment` to run at all.
    fn implied_by_step(&self, value: Value, moment: Moment) -> Option<bool> {
        if self.graph.width(value) != 1 {
            return None;
        }
        let Moment::During(region, step) = moment else { return None };
        let Control::Steps(steps) = &self.graph.body(region).control else { return None };
        let reasons = &steps[step as usize].when;
        [false, true].into_iter().find(|&holds| reasons.iter().all(|reason| reason.contains(&Literal { value, holds })))
    }

    fn build(&mut self, net: &mut Netlist, states: &States, value: Value, moment: Moment) -> Net {
        let graph = self.graph;
        let node = &graph[value];
        match (&node.kind, graph.pipeline(node.scope)) {
            (Kind::Pure(op), _) if graph.is_rematerialized(value) => {
                let inputs: Vec<Net> = node.inputs.iter().map(|input| self.find(net, states, *input, moment)).collect();
                net.apply(op, node.width, &inputs)
            }
            (Kind::Other(Op::Input(object)), Some(pipeline)) => {
                self.input_of_pipeline(net, states, pipeline, value, self.inputs.net(*object), moment)
            }
            (Kind::Other(Op::Input(object)), None) => self.inputs.net(*object),
            (Kind::Other(Op::Final), _) => self.final_value(net, states, value, moment),
            (_, Some(pipeline)) => self.in_pipeline(net, states, pipeline, value, moment),
            (Kind::Other(Op::Variable), None) => self.wire(value),
            (_, None) => self.in_steps(net, states, value, graph.finish(value), self.wire(value), moment),
        }
    }

    /// Where `value`, which the step `finish` computes, is at `moment`.
    fn locate(&self, value: Value, finish: u32, moment: Moment) -> Location {
        let body = self.graph.body(self.graph[value].scope);
        let before = |step: u32| match body.settled.get(&value) {
            Some(&settled) if settled <= step => Location::Register,
            _ => Location::Either,
        };
        match moment {
            Moment::During(_, step) => {
                assert!(finish <= step, "{} is used before it is computed", self.graph.describe(value));
                if step == finish { Location::Wire } else { Location::Register }
            }
            // If the step was skipped, nothing needs the value.
            Moment::Before(_, step) if step == finish + 1 => Location::Wire,
            Moment::Before(_, step) => before(step),
            Moment::AtOrAfterEnd => before(body.len()),
            Moment::Later => Location::Register,
        }
    }

    /// A value that is on `wire` in the step `finish`, and in one register from then on.
    fn in_steps(
        &mut self,
        net: &mut Netlist,
        states: &States,
        value: Value,
        finish: u32,
        wire: Net,
        moment: Moment,
    ) -> Net {
        let link = Link { value, position: 1 };
        match self.locate(value, finish, moment) {
            Location::Wire => wire,
            Location::Register => self.registers.keep(net, states, link, finish, wire),
            Location::Either => {
                let register = self.registers.keep(net, states, link, finish, wire);
                net.select(states.completes(self.graph[value].scope, finish), wire, register)
            }
        }
    }

    /// The result of a loop or a call, which stays in that region's own registers if it can.
    fn final_value(&mut self, net: &mut Netlist, states: &States, value: Value, moment: Moment) -> Net {
        let graph = self.graph;
        let Final { site, inner } = graph.as_final(value).expect("a final value");
        let region = graph.entered(site);
        let finish = graph.finish(site);
        if graph.regions[region].sites.len() > 1 {
            // The next call overwrites the function's registers.
            let returned = self.at(net, states, inner, Moment::end_of(graph, region));
            return self.in_steps(net, states, value, finish, returned, moment);
        }
        let inner_moment = match self.locate(value, finish, moment) {
            _ if graph.is_forked(region) => Moment::Later,
            Location::Wire => Moment::end_of(graph, region),
            Location::Register => Moment::Later,
            Location::Either => Moment::AtOrAfterEnd,
        };
        self.find(net, states, inner, inner_moment)
    }

    /// A value moves on to another register each interval, as the next iteration takes its place.
    fn in_pipeline(
        &mut self,
        net: &mut Netlist,
        states: &States,
        pipeline: &Pipeline,
        value: Value,
        moment: Moment,
    ) -> Net {
        let chain = Chain::of(self.graph, pipeline, value);
        let wanted = match moment {
            Moment::During(_, step) => {
                assert!(chain.born <= step.into(), "{} is used before it is computed", self.graph.describe(value));
                chain.position_in(step)
            }
            _ => chain.position_after_loop(pipeline),
        };
        if wanted < chain.own_position {
            return self.bypass(net, states, value, pipeline.updates[&value]);
        }

        let mut previous = self.wire(value);
        let mut current = previous;
        for position in chain.own_position + 1..=wanted {
            previous = current;
            current = self.registers.keep(net, states, Link { value, position }, chain.loaded_in(position), previous);
        }
        // In the loop's last cycle, a register that the last step loads does not have the value yet.
        if moment == Moment::AtOrAfterEnd && chain.loaded_in(wanted) + 1 == pipeline.depth {
            let is_loading = states.completes(self.graph[value].scope, chain.loaded_in(wanted));
            return net.select(is_loading, previous, current);
        }
        current
    }

    /// The caller of a pipelined kernel holds its inputs for one interval only.
    fn input_of_pipeline(
        &mut self,
        net: &mut Netlist,
        states: &States,
        pipeline: &Pipeline,
        value: Value,
        port: Net,
        moment: Moment,
    ) -> Net {
        let Moment::During(_, step) = moment else { unreachable!("a pipelined kernel is one region") };
        let mut current = port;
        for position in 1..=step / pipeline.interval {
            let loaded_in = position * pipeline.interval - 1;
            current = self.registers.keep(net, states, Link { value, position }, loaded_in, current);
        }
        current
    }

    /// A variable in the cycle in which the previous iteration, if there is one, computes it.
    fn bypass(&mut self, net: &mut Netlist, states: &States, variable: Value, update: u32) -> Net {
        let graph = self.graph;
        let name = format!("{}_next", graph.name_of(variable));
        let next = *self.bypasses.entry(variable).or_insert_with(|| net.wire(&name, graph.width(variable)));
        net.select(states.completes(graph[variable].scope, update), next, self.wire(variable))
    }
}

/// The registers that a value of a pipeline passes through, one each interval. Position 0 is the wire that computes it.
///
/// With an interval of 2, a value that is born in step 3 is at position 1 in steps 4 and 5, and at position 2 in steps
/// 6 and 7. Steps 3 and 5 load those registers.
struct Chain {
    /// The step that computes the value. For a variable the previous iteration does, so it may be negative.
    born: i64,
    interval: i64,
    /// The position of [`Values::wire`]. A variable's own register is the first of its chain.
    own_position: u32,
}

impl Chain {
    fn of(graph: &ScheduledGraph, pipeline: &Pipeline, value: Value) -> Self {
        let interval = i64::from(pipeline.interval);
        match pipeline.updates.get(&value) {
            Some(&update) => Self { born: i64::from(update) - interval, interval, own_position: 1 },
            None => Self { born: graph.finish(value).into(), interval, own_position: 0 },
        }
    }

    fn position_in(&self, step: u32) -> u32 {
        let age = i64::from(step) - self.born;
        ((age + self.interval - 1) / self.interval) as u32
    }

    /// The register that outlasts the loop. Iterations begun in vain must never load it.
    fn position_after_loop(&self, pipeline: &Pipeline) -> u32 {
        let born = self.born.max(0) as u32;
        let confirmed = (pipeline.exit + 1).max(born);
        self.position_in(confirmed).max(self.own_position + 1)
    }

    /// The step that loads the register at `position`.
    fn loaded_in(&self, position: u32) -> u32 {
        (self.born + i64::from(position - 1) * self.interval) as u32
    }
}
