//! Turns a function's control flow into guards, choices and nested loops.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::calls::{Outcome, SITE_WIDTH};
use super::flow::{EXIT, Flow, Run};
use super::paths::{Passed, Paths};
use super::{Lowering, types};
use crate::base::logic::Value;
use crate::ir::Facts;
use crate::llvm::api::{self, Opcode, debug};
use crate::llvm::legalize::{Place, unroll};
use crate::spec::directive::Request;

/// A function, while it is being built.
pub(super) struct Frame {
    pub(super) function: api::Value,
    /// Each as it is inside the loop that defines it.
    pub(super) values: HashMap<api::Value, Value>,
    pub(super) names: HashMap<api::Value, String>,
}

/// A way out of a run or a region.
struct Edge {
    to: usize,
    condition: Value,
    values: Passed,
}

impl Lowering<'_> {
    /// Builds `function` in the current region.
    pub(super) fn function(&mut self, function: api::Value, parameters: Vec<Value>) -> Outcome {
        let flow = Flow::of(function, |callee| self.trapping.contains(&callee));
        let mut frame = Frame { function, values: HashMap::new(), names: debug::source_names(function) };
        for (position, (parameter, value)) in function.parameters().into_iter().zip(parameters).enumerate() {
            let value = self.copy_if_by_value(&frame, position, value);
            self.define(&mut frame, parameter, value);
        }
        // Allocas come first, because the directives of any loop may name them.
        for local in function.locals() {
            let object = self.add_local(&frame, local);
            self.objects.insert(local, object);
            frame.values.insert(local, self.graph.base(object));
        }
        self.state_directives(|attached| attached.place == Place::Function(function));

        let exit = self.region(&mut frame, &flow, None, Vec::new()).pop();
        let [result, trap] = [0, 1].map(|at| exit.as_ref().and_then(|exit| exit.values[at]));
        let width = types::width(self.layout, function.result_type());
        Outcome {
            result: result.unwrap_or_else(|| self.graph.int(width, 0)),
            trap: trap.unwrap_or_else(|| self.graph.int(SITE_WIDTH, 0)),
        }
    }

    fn define(&mut self, frame: &mut Frame, source: api::Value, value: Value) {
        if let Some(name) = frame.names.get(&source).filter(|_| self.graph.bits(value).is_none()) {
            // rustc's name for the state of any `for`.
            let of_loop = self.graph.regions[self.graph.scope]
                .facts
                .span
                .as_ref()
                .filter(|_| name.trim_end_matches(char::is_numeric) == "iter");
            let name = of_loop.map_or_else(|| name.clone(), |span| format!("counter_of_line{}", span.line));
            self.graph.name(value, name);
        }
        frame.values.insert(source, value);
    }

    /// The value of `source` where the current region can see it.
    pub(super) fn operand(&mut self, frame: &Frame, source: api::Value) -> Value {
        let Some(&(mut value)) = frame.values.get(&source) else { return self.constant(frame, source) };
        while let Some(site) = self.sites[self.graph[value].scope] {
            value = self.graph.final_value(site, value);
        }
        value
    }

    /// Builds a loop's body or the function's, and gives one edge for each place that it can lead to.
    fn region(&mut self, frame: &mut Frame, flow: &Flow, region: Option<usize>, variables: Passed) -> Vec<Edge> {
        let items = flow.items(region);
        // The first item has no edge into it: a back edge ends the region like any exit.
        let mut places: IndexSet<usize> = items[1..].iter().map(|item| item.first).collect();
        let mut ends: Vec<usize> = items.iter().flat_map(|item| item.successors.clone()).collect();
        ends.sort_unstable();
        places.extend(ends);
        let node_of = |place: &usize| 1 + places.get_index_of(place).expect("every successor is a place");
        let mut successors: Vec<Vec<usize>> =
            items.iter().map(|it| it.successors.iter().map(node_of).collect()).collect();
        successors.resize(places.len() + 1, Vec::new());

        let always = self.graph.flag(true);
        let (mut paths, mut start) = (Paths::new(successors, always), Some((always, variables)));
        for (node, item) in items.iter().enumerate() {
            let (guard, phis) = start.take().unwrap_or_else(|| paths.enter(&mut self.graph, node));
            let edges = match item.inner_loop {
                Some(inner) if flow.loops[inner].latches.is_empty() => self.process(frame, flow, inner, guard),
                Some(inner) => self.inner_loop(frame, flow, inner, guard, phis),
                None => self.run(frame, flow, item.first, guard, phis),
            };
            for Edge { to, condition, values } in edges {
                paths.add_edge(node, node_of(&to), condition, values);
            }
        }
        let leave = |node: usize| {
            let (condition, values) = paths.enter(&mut self.graph, node);
            Edge { to: places[node - 1], condition, values }
        };
        (items.len()..=places.len()).map(leave).collect()
    }

    fn inner_loop(&mut self, frame: &mut Frame, flow: &Flow, index: usize, guard: Value, firsts: Passed) -> Vec<Edge> {
        let (target, parent) = (&flow.loops[index], self.graph.scope);
        let (header, span) = (flow.starts[&target.header], debug::loop_span(target).or(self.graph.span.clone()));
        let name = self.graph.regions[parent].facts.name.clone();
        self.graph.span.clone_from(&span);
        let body = self
            .graph
            .open(parent, Facts { name, span, unroll_factor: unroll::factor_left(target), ..Facts::default() });
        self.state_directives(|attached| attached.place == Place::Loop(target.header));
        let phis = &flow.runs[header].phis;
        let variables: Vec<Value> =
            phis.iter().map(|it| self.graph.variable(types::width(self.layout, it.ty()))).collect();

        let mut exits = self.region(frame, flow, Some(index), variables.iter().copied().map(Some).collect());
        let back = exits.remove(exits.iter().position(|edge| edge.to == header).expect("a loop has a back edge"));
        let pair = |((variable, first), next): ((Value, Option<Value>), Option<Value>)| {
            (first.unwrap_or_else(|| self.graph.int_like(variable, 0)), next.unwrap_or(variable))
        };
        let pairs: Vec<_> = variables.into_iter().zip(firsts).zip(back.values).map(pair).collect();
        let site = self.graph.close_loop(guard, &pairs, back.condition);
        self.sites[body] = Some(site);

        for exit in &mut exits {
            exit.condition = self.graph.final_value(site, exit.condition);
            exit.values.iter_mut().flatten().for_each(|value| *value = self.graph.final_value(site, *value));
        }
        match &mut exits[..] {
            [only] => only.condition = self.graph.flag(true),
            [first, second] => second.condition = self.graph.not(first.condition),
            _ => {}
        }
        exits
    }

    fn process(&mut self, frame: &mut Frame, flow: &Flow, index: usize, guard: Value) -> Vec<Edge> {
        let process = &flow.processes[&flow.loops[index].header];
        let tables = self.open_process(process.role, debug::blame(process.start).or(self.graph.span.clone()));
        let mut exits = self.region(frame, flow, Some(index), Vec::new());
        let site = self.close_process(guard, tables);
        assert!(exits.len() <= 1, "a process has one end");

        let after = flow.starts[&process.after];
        let unset = vec![None; flow.runs[after].phis.len()];
        let (to, mut values) = exits.pop().map_or((after, unset), |exit| (exit.to, exit.values));
        values.iter_mut().flatten().for_each(|value| *value = self.graph.final_value(site, *value));
        vec![Edge { to, condition: self.graph.flag(true), values }]
    }

    fn run(&mut self, frame: &mut Frame, flow: &Flow, index: usize, guard: Value, phis: Passed) -> Vec<Edge> {
        let run = &flow.runs[index];
        for (&phi, value) in run.phis.iter().zip(phis) {
            let value = value.unwrap_or_else(|| self.graph.int(types::width(self.layout, phi.ty()), 0));
            self.define(frame, phi, value);
        }
        for &instruction in run.body.iter().filter(|instruction| !instruction.is(Opcode::LLVMAlloca)) {
            self.locate(instruction);
            self.state_directives(|attached| {
                attached.variable == Some(instruction) && matches!(attached.directive.request, Request::BindOp { .. })
            });
            let value = self.instruction(frame, instruction, guard);
            self.define(frame, instruction, value);
        }
        self.locate(run.end);
        let mut edges = self.leave(frame, flow, index, guard);
        edges.retain(|edge| run.successors.contains(&edge.to));
        if let [only] = &mut edges[..] {
            only.condition = self.graph.flag(true);
        }
        edges
    }

    /// An instruction with no place of its own keeps that of the one before.
    fn locate(&mut self, instruction: api::Value) {
        if let Some(span) = debug::span(instruction) {
            self.graph.span = Some(span);
        }
    }

    fn leave(&mut self, frame: &mut Frame, flow: &Flow, index: usize, guard: Value) -> Vec<Edge> {
        let run = &flow.runs[index];
        match run.end.opcode() {
            Some(Opcode::LLVMCall) => {
                let Outcome { result, trap } = self.call(frame, run.end, guard);
                self.define(frame, run.end, result);
                let (returned, trapped) = (self.graph.eq_int(trap, 0), self.graph.nonzero(trap));
                vec![
                    Edge { to: index + 1, condition: returned, values: Vec::new() },
                    Edge { to: EXIT, condition: trapped, values: vec![None, Some(trap)] },
                ]
            }
            Some(Opcode::LLVMRet) => {
                let result = run.end.operands().first().and_then(|result| self.defined_operand(frame, *result));
                let values = vec![result, Some(self.graph.int(SITE_WIDTH, 0))];
                vec![Edge { to: EXIT, condition: self.graph.flag(true), values }]
            }
            _ => {
                let ways = self.ways(frame, run);
                let edge = |(target, conditions): (api::Block, Vec<Value>)| {
                    let passed = flow.passed.get(&(run.block, target)).into_iter().flatten();
                    let values = passed.map(|value| self.defined_operand(frame, *value)).collect();
                    Edge { to: flow.starts[&target], condition: self.graph.any(&conditions), values }
                };
                ways.into_iter().map(edge).collect()
            }
        }
    }

    fn defined_operand(&mut self, frame: &Frame, source: api::Value) -> Option<Value> {
        (!source.is_undefined()).then(|| self.operand(frame, source))
    }

    /// The targets of a branch, each with the conditions that lead there.
    fn ways(&mut self, frame: &Frame, run: &Run) -> IndexMap<api::Block, Vec<Value>> {
        let targets = run.block.successors();
        let mut tested = Vec::new();
        if let Some(condition) = run.block.condition() {
            tested.push((targets[0], self.operand(frame, condition)));
        } else if run.end.is(Opcode::LLVMSwitch) {
            let subject = self.operand(frame, run.end.operand(0));
            for (label, target) in run.end.cases() {
                let label = self.operand(frame, label);
                tested.push((target, self.graph.eq(subject, label)));
            }
        }
        let mut ways = IndexMap::<api::Block, Vec<Value>>::new();
        let otherwise = if run.end.is(Opcode::LLVMSwitch) { targets.first() } else { targets.last() };
        let Some(&otherwise) = otherwise else { return ways };
        tested.retain(|(target, _)| *target != otherwise);
        tested.iter().for_each(|(target, condition)| ways.entry(*target).or_default().push(*condition));
        let taken = self.graph.any(&tested.iter().map(|way| way.1).collect::<Vec<_>>());
        ways.insert(otherwise, vec![self.graph.not(taken)]);
        ways
    }
}
