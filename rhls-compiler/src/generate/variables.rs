//! Loads the registers of loop variables and function parameters.

use cranelift_entity::EntitySet;

use super::control::Tokens;
use super::views::Moment;
use super::{Generator, Net};
use crate::graph::Op;
use crate::logic::{Pure, Scope, Value};
use crate::schedule::Control;

impl Generator<'_> {
    pub(super) fn drive_variables(&mut self, tokens: &Tokens) {
        let (graph, outlasting) = (self.graph, self.outlasting());
        for region in graph.live_regions() {
            for (at, &variable) in graph.regions[region].variables.iter().enumerate() {
                self.enter(region);
                let first = |site: &Value| self.first_value(*site, graph[*site].inputs[at + 1], tokens);
                let mut arms: Vec<(Net, Net)> = graph.regions[region].sites.iter().map(first).collect();
                let loads = arms[0].0;
                if let Some(&next) = graph.regions[region].next.get(at) {
                    let (enable, moment) = match &self.schedule.body(region).control {
                        Control::Pipeline(pipeline) => {
                            let update = pipeline.updates[&variable];
                            (self.states[region][update as usize], Moment::During(region, update))
                        }
                        Control::Steps(_) => {
                            (self.repeats(region, outlasting.contains(variable), tokens), self.end_of(region))
                        }
                    };
                    arms.push((enable, self.view(next, moment)));
                    // The first arm's condition steers a choice between two, so it should be one that is known early.
                    if self.net.pure(arms[0].0).is_some() {
                        arms.reverse();
                    }
                }
                let enables: Vec<Net> = arms.iter().map(|arm| arm.0).collect();
                let enable = match self.schedule.tasks.contains(region) {
                    // A task is loaded by the one that starts it.
                    true => {
                        let outer = self.run_of(graph.regions[region].parent);
                        let each = enables
                            .iter()
                            .map(|it| self.net.and(*it, if *it == loads { outer } else { self.run }))
                            .collect::<Vec<_>>();
                        self.net.any(&each)
                    }
                    false => {
                        let any = self.net.any(&enables);
                        self.running(any)
                    }
                };
                let value = self.net.one_hot(graph.width(variable), &arms);
                self.net.drive(self.wires[&variable], enable, value);
            }
        }
    }

    /// Drives the wires of [`Generator::bypasses`]. Doing so may call for more of them.
    pub(super) fn drive_bypasses(&mut self) {
        let mut done = 0;
        while let Some((&variable, &wire)) = self.bypasses.get_index(done) {
            let (scope, region) = (self.graph[variable].scope, &self.graph.regions[self.graph[variable].scope]);
            let Control::Pipeline(pipeline) = &self.schedule.body(scope).control else {
                unreachable!("only pipelines bypass")
            };
            let at = self.graph.variable_index(scope, variable).expect("a variable of its region");
            let next = self.view(region.next[at], Moment::During(scope, pipeline.updates[&variable]));
            self.net.assign(wire, next);
            done += 1;
        }
    }

    /// High at the end of an iteration; not of the last, if the variable `outlasts` the loop.
    fn repeats(&mut self, region: Scope, outlasts: bool, tokens: &Tokens) -> Net {
        if !outlasts {
            return tokens.ends[&region];
        }
        let again = self.view(self.graph.regions[region].again.expect("a loop"), self.end_of(region));
        self.net.and(tokens.ends[&region], again)
    }

    /// The values that are read straight from their registers after their region has ended.
    fn outlasting(&self) -> EntitySet<Value> {
        let (graph, mut found) = (self.graph, EntitySet::new());
        let mut pending: Vec<Value> =
            graph.operations().filter(|(_, op)| **op == Op::Final).map(|(node, _)| graph[node].inputs[1]).collect();
        while let Some(value) = pending.pop() {
            if found.insert(value) && self.schedule.floating.contains(value) {
                pending.extend(&graph[value].inputs);
            }
        }
        found
    }

    /// When to load a variable on the way into `site`, and from where.
    fn first_value(&mut self, site: Value, value: Value, tokens: &Tokens) -> (Net, Net) {
        let (graph, outer) = (self.graph, self.graph[site].scope);
        // The register of a loop's variable is free until the loop runs, so it can take the value as that is made.
        if let Some(step) = self.made_in(value, outer).filter(|_| graph.regions[graph.entered(site)].sites.len() == 1) {
            return (self.states[outer][step as usize], self.view(value, Moment::During(outer, step)));
        }
        let moment = if self.schedule.tasks.contains(graph.entered(site)) { Moment::During } else { Moment::Before };
        (tokens.enters[&site], self.view(value, moment(outer, self.schedule.slot(graph, site).start)))
    }

    /// The step of `region` that completes `value`, if that is one cycle and sure to run when the value is needed.
    fn made_in(&self, value: Value, region: Scope) -> Option<u32> {
        let graph = self.graph;
        match (graph.pure(value), graph.other(value)) {
            _ if graph[value].scope != region => Some(0),
            (_, Some(Op::Variable | Op::Input(_))) => Some(0),
            _ if !self.schedule.floating.contains(value) => Some(self.schedule.slot(graph, value).finish),
            (Some(op), _) if op.is_wiring() || *op == Pure::Not => {
                graph[value].inputs.iter().try_fold(0, |latest, input| Some(latest.max(self.made_in(*input, region)?)))
            }
            _ => None,
        }
    }
}
