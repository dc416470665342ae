//! Calls of the functions that were not inlined. Each is one shared region; a recursive one has a copy for each depth.

use std::collections::{HashMap, HashSet};

use inkwell::module::Module;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::body::Frame;
use super::{Lowering, types};
use crate::graph::{Facts, Op};
use crate::interface::TrapSite;
use crate::llvm::prepare::ir::{self, ModuleExt};
use crate::llvm::prepare::{TRAP, debug};
use crate::logic::{Scope, Value};

pub(super) const SITE_WIDTH: u32 = 32;
/// The most copies of the functions in one cycle of recursion.
const DEEPEST_RECURSION: u32 = 256;

/// How a call ended.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    pub(super) result: Value,
    /// The trap site, or 0 if it returned.
    pub(super) trap: Value,
}

#[derive(Clone, Copy)]
pub(super) struct Instance {
    region: Scope,
    outcome: Outcome,
}

#[derive(Default)]
pub(super) struct CallGraph {
    trapping: HashSet<ir::Value>,
    /// For a recursive function, one member of its cycle and their number.
    cycles: HashMap<ir::Value, (ir::Value, u32)>,
}

impl CallGraph {
    pub(super) fn of(module: &Module<'_>) -> Self {
        let mut graph = DiGraphMap::<ir::Value, ()>::new();
        for callee in module.functions() {
            callee.calls().into_iter().for_each(|call| _ = graph.add_edge(call.function(), callee, ()));
        }
        let mut found = Self::default();
        // Callees come first.
        for group in kosaraju_scc(&graph) {
            let is_recursive = group.len() > 1 || graph.contains_edge(group[0], group[0]);
            if is_recursive {
                found.cycles.extend(group.iter().map(|function| (*function, (group[0], group.len() as u32))));
            }
            if is_recursive || group[0].name() == TRAP || graph.neighbors(group[0]).any(|callee| found.may_trap(callee))
            {
                found.trapping.extend(group);
            }
        }
        found
    }

    pub(super) fn may_trap(&self, function: ir::Value) -> bool {
        self.trapping.contains(&function)
    }
}

impl Lowering<'_> {
    /// A call of [`TRAP`] or of a function with a body.
    pub(super) fn call(&mut self, frame: &Frame, call: ir::Value, guard: Value) -> Outcome {
        let mut inputs = vec![guard];
        inputs.extend(call.arguments().into_iter().map(|argument| self.operand(frame, argument)));
        let nothing = self.graph.int(types::width(self.layout, call.ty()), 0);
        let callee = call.called();
        if callee.is_declaration() {
            return Outcome { result: nothing, trap: inputs[1] };
        }
        let Some(depth) = self.depth_of_call(frame, callee) else {
            return Outcome { result: nothing, trap: self.too_deep(callee) };
        };
        let Instance { region, outcome } = self.instance(callee, depth);
        // Nothing reads the extra arguments of a variadic function.
        inputs.truncate(1 + callee.parameters().len());
        let site = self.graph.unique(Op::Call(region), 0, &inputs);
        let [result, trap] = [outcome.result, outcome.trap].map(|value| self.graph.final_value(site, value));
        Outcome { result, trap }
    }

    /// None if the call is past the stated depth.
    fn depth_of_call(&mut self, frame: &Frame, callee: ir::Value) -> Option<u32> {
        let [from, to] = [frame.function, callee].map(|function| self.calls.cycles.get(&function).copied());
        let Some((_, members)) = to.filter(|_| from == to) else { return Some(0) };
        let name = debug::source_name(callee);
        // A chain of calls this long has some member in it more often than the depth allows.
        match self.recursion_depth.map(|depth| depth.saturating_mul(members)) {
            Some(limit) if limit <= DEEPEST_RECURSION => return Some(frame.depth + 1).filter(|depth| *depth < limit),
            Some(_) => self.refuse(
                format!("the recursion of `{name}` would take more than {DEEPEST_RECURSION} copies of hardware"),
                "lower `recursion_depth`, or use a loop and an explicit stack",
            ),
            None => self.refuse(
                format!("this call of `{name}` is recursion, and hardware has no stack"),
                "use a loop, or state the deepest recursion as `recursion_depth` in `rhls.toml`",
            ),
        }
        None
    }

    /// The number of the trap site for a call that goes too deep.
    fn too_deep(&mut self, callee: ir::Value) -> Value {
        let message = format!("the recursion of `{}` went deeper than `recursion_depth`", debug::source_name(callee));
        let site = TrapSite { message, span: self.graph.span.clone() };
        let sites = &mut self.graph.tables.trap_sites;
        let index = sites.iter().position(|known| *known == site).unwrap_or_else(|| {
            sites.push(site);
            sites.len() - 1
        });
        self.graph.int(SITE_WIDTH, index as i128 + 1)
    }

    fn instance(&mut self, function: ir::Value, depth: u32) -> Instance {
        if let Some(known) = self.instances.get(&(function, depth)) {
            return *known;
        }
        let (caller, place) = (self.graph.scope, self.graph.span.clone());
        let facts = Facts { name: debug::source_name(function), span: debug::span(function), ..Facts::default() };
        let region = self.graph.open(Scope::TOP, facts);
        let widths = function.parameters().into_iter().map(|parameter| types::width(self.layout, parameter.ty()));
        let parameters = widths.map(|width| self.graph.variable(width)).collect();
        let instance = Instance { region, outcome: self.function(function, depth, parameters) };
        (self.graph.scope, self.graph.span) = (caller, place);
        self.instances.insert((function, depth), instance);
        instance
    }
}
