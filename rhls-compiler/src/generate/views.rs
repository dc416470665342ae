//! Where a value is at a given moment: on the wire that computes it, or in a register that has kept it since.

use super::{Generator, Net};
use crate::analysis::demand::Literal;
use crate::graph::Op;
use crate::logic::{Kind, Scope, Value};
use crate::schedule::{Control, Pipeline};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Moment {
    /// In this step of this region.
    During(Scope, u32),
    /// In the last cycle before this step, which may be the region's end. Any earlier step may be the one running.
    Before(Scope, u32),
    /// In the last cycle of the value's region, or later.
    AtOrAfterEnd,
    /// In a cycle after the value's own.
    Later,
}

impl Generator<'_> {
    /// The last cycle of `region`.
    pub(super) fn end_of(&self, region: Scope) -> Moment {
        let body = self.schedule.body(region);
        match body.control {
            Control::Steps(_) => Moment::Before(region, body.len()),
            Control::Pipeline(_) => Moment::During(region, body.len() - 1),
        }
    }

    /// The net that holds `value` at `moment`. At any other, it may hold another value.
    pub(super) fn view(&mut self, value: Value, moment: Moment) -> Net {
        self.notes.uses.push((value, moment));
        self.find(value, moment)
    }

    fn find(&mut self, value: Value, moment: Moment) -> Net {
        let graph = self.graph;
        if let Some(holds) = self.known(value, moment) {
            return self.net.flag(holds);
        }
        let moment = match moment {
            // A region's first step always runs, so whatever came from outside has reached its register.
            Moment::During(region, _) | Moment::Before(region, _) if region != graph[value].scope => Moment::Later,
            own => own,
        };
        if let Some(known) = self.views.get(&(value, moment)) {
            return *known;
        }
        let user = (self.net.scope, self.run);
        self.enter(graph[value].scope);
        let net = match (&graph[value].kind, &self.schedule.body(graph[value].scope).control) {
            (Kind::Pure(op), _) if self.schedule.floating.contains(value) => {
                let inputs: Vec<Net> = graph[value].inputs.iter().map(|input| self.find(*input, moment)).collect();
                self.net.apply(op, graph.width(value), &inputs)
            }
            (Kind::Other(Op::Input(object)), Control::Pipeline(pipeline)) => {
                self.view_input(pipeline, value, self.inputs[object].0, moment)
            }
            (Kind::Other(Op::Input(object)), _) => self.inputs[object].0,
            (Kind::Other(Op::Final), _) => self.view_final(value, moment),
            (_, Control::Pipeline(pipeline)) => self.view_in_pipeline(pipeline, value, moment),
            (Kind::Other(Op::Variable), _) => self.wires[&value],
            _ => self.view_in_steps(value, self.schedule.slot(graph, value).finish, self.wires[&value], moment),
        };
        (self.net.scope, self.run) = user;
        self.views.insert((value, moment), net);
        net
    }

    /// What a condition must be for the step to run at all.
    fn known(&self, value: Value, moment: Moment) -> Option<bool> {
        let (Moment::During(region, step), 1) = (moment, self.graph.width(value)) else { return None };
        let Control::Steps(steps) = &self.schedule.body(region).control else { return None };
        let is_required = |holds: &bool| {
            steps[step as usize].when.iter().all(|cube| cube.contains(&Literal { value, holds: *holds }))
        };
        [false, true].into_iter().find(is_required)
    }

    /// `moment`, reduced to whether the step `finish` that computes `value` is running: yes, no, or perhaps.
    fn is_running(&self, value: Value, finish: u32, moment: Moment) -> Option<bool> {
        let body = self.schedule.body(self.graph[value].scope);
        let is_settled = |step: u32| body.settled.get(&value).is_some_and(|settled| *settled <= step);
        match moment {
            Moment::During(_, step) => {
                assert!(finish <= step, "{} is used before it is computed", self.graph.describe(value));
                Some(step == finish)
            }
            // If the step was skipped, nothing needs the value.
            Moment::Before(_, step) if step == finish + 1 => Some(true),
            Moment::Before(_, step) => is_settled(step).then_some(false),
            Moment::AtOrAfterEnd => is_settled(body.len()).then_some(false),
            Moment::Later => Some(false),
        }
    }

    fn view_in_steps(&mut self, value: Value, finish: u32, wire: Net, moment: Moment) -> Net {
        let state = self.states[self.graph[value].scope][finish as usize];
        match self.is_running(value, finish, moment) {
            Some(true) => wire,
            Some(false) => self.keep(value, 1, state, wire),
            None => {
                let kept = self.keep(value, 1, state, wire);
                self.net.select(state, wire, kept)
            }
        }
    }

    fn view_final(&mut self, value: Value, moment: Moment) -> Net {
        let [site, inner] = self.graph[value].inputs[..] else { unreachable!("a site and a value") };
        let (body, step) = (self.graph.entered(site), self.schedule.slot(self.graph, site).finish);
        if self.graph.regions[body].sites.len() > 1 {
            // The next call overwrites the function's registers.
            let returned = self.view(inner, self.end_of(body));
            return self.view_in_steps(value, step, returned, moment);
        }
        let moment = match self.is_running(value, step, moment) {
            _ if self.schedule.tasks.contains(body) => Moment::Later,
            Some(true) => self.end_of(body),
            Some(false) => Moment::Later,
            None => Moment::AtOrAfterEnd,
        };
        self.find(inner, moment)
    }

    /// The register number `count` that keeps `value`, loaded from `source` in `state`.
    fn keep(&mut self, value: Value, count: u32, state: Net, source: Net) -> Net {
        if let Some(known) = self.kept.get(&(value, count)) {
            return *known;
        }
        let (name, enable) = (format!("{}_r", self.name_of(value)), self.running(state));
        let register = match self.seats.get(&value) {
            _ if self.net.bits(source).is_some() => return source,
            Some(&seat) => self.shared_register(seat, enable, source),
            None => self.net.delayed(&name, enable, source),
        };
        self.notes.sources.entry(value).or_insert((source, state));
        self.kept.insert((value, count), register);
        register
    }

    /// A value moves on to another register each interval, as the next iteration takes its place.
    fn view_in_pipeline(&mut self, pipeline: &Pipeline, value: Value, moment: Moment) -> Net {
        let (region, interval) = (self.graph[value].scope, i64::from(pipeline.interval));
        // A variable is the previous iteration's value, and its own register is the first to keep that.
        let (born, first) = match pipeline.updates.get(&value) {
            Some(update) => (i64::from(*update) - interval, 1),
            None => (i64::from(self.schedule.slot(self.graph, value).finish), 0),
        };
        let count_at = |step: u32| {
            assert!(born <= step.into(), "{} is used before it is computed", self.graph.describe(value));
            ((i64::from(step) - born + interval - 1) / interval) as u32
        };
        // Iterations begun in vain must never load the register that outlasts the loop.
        let lasting = count_at((pipeline.exit + 1).max(born.max(0) as u32)).max(first + 1);
        let loaded_at = |count: u32| (born + i64::from(count - 1) * interval) as usize;
        let count = if let Moment::During(_, step) = moment { count_at(step) } else { lasting };
        if count < first {
            return self.bypass(value, pipeline.updates[&value]);
        }
        let (mut before, mut net) = (self.wires[&value], self.wires[&value]);
        for count in first + 1..=count {
            (before, net) = (net, self.keep(value, count, self.states[region][loaded_at(count)], net));
        }
        if moment == Moment::AtOrAfterEnd && loaded_at(count) + 1 == pipeline.depth as usize {
            return self.net.select(self.states[region][loaded_at(count)], before, net);
        }
        net
    }

    /// The caller of a pipelined kernel holds its inputs for one interval only.
    fn view_input(&mut self, pipeline: &Pipeline, value: Value, port: Net, moment: Moment) -> Net {
        let Moment::During(_, step) = moment else { unreachable!("a pipelined kernel is one region") };
        let state = |this: &Self, count: u32| this.states[Scope::TOP][(count * pipeline.interval - 1) as usize];
        (1..=step / pipeline.interval).fold(port, |net, count| self.keep(value, count, state(self, count), net))
    }

    /// A variable in the cycle in which the previous iteration, if there is one, computes it.
    fn bypass(&mut self, variable: Value, update: u32) -> Net {
        let (name, net) = (format!("{}_next", self.name_of(variable)), &mut self.net);
        let next = *self.bypasses.entry(variable).or_insert_with(|| net.wire(&name, self.graph.width(variable)));
        self.net.select(self.states[self.graph[variable].scope][update as usize], next, self.wires[&variable])
    }
}
