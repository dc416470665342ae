//! Calls of the functions that were not inlined. Each is one shared region.

use std::collections::HashSet;

use inkwell::module::Module;

use super::body::Frame;
use super::{Lowering, types};
use crate::base::logic::{Scope, Value};
use crate::ir::{Facts, Op};
use crate::llvm::api::{self, ModuleExt, debug};
use crate::llvm::legalize::TRAP;
use crate::llvm::legalize::inline::Policy;

pub(super) const SITE_WIDTH: u32 = 32;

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

/// [`TRAP`], and the functions that call it, directly or not.
pub(super) fn trapping(module: &Module<'_>) -> HashSet<api::Value> {
    let (mut found, mut pending) = (HashSet::new(), Vec::from_iter(module.function(TRAP)));
    while let Some(function) = pending.pop() {
        if found.insert(function) {
            pending.extend(function.calls().into_iter().map(api::Value::function));
        }
    }
    found
}

impl Lowering<'_> {
    /// A call of [`TRAP`] or of a function with a body.
    pub(super) fn call(&mut self, frame: &Frame, call: api::Value, guard: Value) -> Outcome {
        let mut inputs = vec![guard];
        inputs.extend(call.arguments().into_iter().map(|argument| self.operand(frame, argument)));
        let nothing = self.graph.int(types::width(self.layout, call.ty()), 0);
        let callee = call.called();
        if callee.is_declaration() {
            return Outcome { result: nothing, trap: inputs[1] };
        }
        let Instance { region, outcome } = self.instance(callee);
        // Nothing reads the extra arguments of a variadic function.
        inputs.truncate(1 + callee.parameters().len());
        let site = self.graph.unique(Op::Call(region), 0, &inputs);
        let [result, trap] = [outcome.result, outcome.trap].map(|value| self.graph.final_value(site, value));
        Outcome { result, trap }
    }

    fn instance(&mut self, function: api::Value) -> Instance {
        if let Some(known) = self.instances.get(&function) {
            return *known;
        }
        let (caller, place) = (self.graph.scope, self.graph.span.clone());
        let is_shared = Policy::of(function) == Some(Policy::Never);
        let facts =
            Facts { name: debug::source_name(function), span: debug::span(function), is_shared, ..Facts::default() };
        let region = self.graph.open(Scope::TOP, facts);
        let widths = function.parameters().into_iter().map(|parameter| types::width(self.layout, parameter.ty()));
        let parameters = widths.map(|width| self.graph.variable(width)).collect();
        let instance = Instance { region, outcome: self.function(function, parameters) };
        (self.graph.scope, self.graph.span) = (caller, place);
        self.instances.insert(function, instance);
        instance
    }
}
