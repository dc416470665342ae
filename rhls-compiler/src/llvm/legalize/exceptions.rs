//! Refuses a `catch` or a `catch_unwind` that a throw or a panic can reach. In hardware those are traps. A
//! destructor that unwinding would run counts as a handler too, if the caller could tell.
//!
//! What a handler guards is inlined until each throw in it is in sight, and each then gets a call of [`CAUGHT`]. A
//! throw that optimisation shows to be impossible takes that call with it, so only real ones are left to refuse.

use std::collections::{HashSet, VecDeque};

use indexmap::IndexSet;
use inkwell::module::Module;

use super::{indirect, reachable, traps, unwinding};
use crate::base::{Diagnostic, Diagnostics, Span};
use crate::llvm::api::cfg::CallGraph;
use crate::llvm::api::{Builder, Effects, ModuleExt, Opcode, Slot, Value, debug};
use crate::llvm::import::extract::is_rust_symbol;

/// `void (i32 handler)`: what follows is a throw that this handler would catch.
const CAUGHT: &str = "__rhls_caught";
/// How deep the calls under a handler are inlined. A deeper throw counts as possible.
const DEEPEST: usize = 32;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Handler {
    span: Option<Span>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Catch,
    CatchUnwind,
    Destructor,
}

/// The handlers that a throw may reach, by number.
pub(super) struct Handlers(IndexSet<Handler>);

/// A call that may throw, under a handler.
struct Guarded {
    call: Value,
    handler: Handler,
}

/// Marks the throws that would be caught, and removes all handlers and unwinding from the kernel.
pub(crate) fn lower(module: &Module<'_>, entry: Value) -> Handlers {
    for _ in 0..DEEPEST {
        let mut calls: Vec<Value> = guarded_calls(entry).into_iter().map(|guarded| guarded.call).collect();
        let recursive: Vec<Value> = if calls.is_empty() { Vec::new() } else { CallGraph::of(module).cycles().concat() };
        calls.retain(|call| call.callee().is_some_and(|it| !traps::unwinds(it) && !recursive.contains(&it)));
        if calls.is_empty() {
            break;
        }
        calls.iter().for_each(|call| call.add_flags(&["alwaysinline"]));
        module.run("always-inline");
    }

    let mut handlers = IndexSet::new();
    for Guarded { call, handler } in guarded_calls(entry) {
        let (number, _) = handlers.insert_full(handler);
        let marker = module.declared(CAUGHT, module.void().function(&[module.int(32)], false));
        marker.set_effects(Effects::HiddenState);
        marker.add_flags(&["nounwind", "willreturn", "nomerge"]);
        Builder::before(start_of_throw(call)).call(marker, &[module.int(32).int(number as i64)]);
    }

    // Software keeps the blocks of its handlers, since they may use globals.
    module.run("function(lower-invoke)");
    for function in reachable(vec![entry], &[]) {
        if function.is_function() && function.instructions().iter().any(|it| it.is(Opcode::LLVMLandingPad)) {
            module.run_on(function, "unreachableblockelim");
        }
    }
    Handlers(handlers)
}

impl Handlers {
    /// Fails for each handler that a throw can still reach in the optimised module.
    pub(crate) fn check(&self, module: &Module<'_>) -> Result<(), Diagnostics> {
        let mut errors = Vec::new();
        let mut refused = HashSet::new();
        for marker in module.calls_of(CAUGHT) {
            let number = marker.operand(0).unsigned().unwrap_or(0) as usize;
            if !refused.insert(number) {
                continue;
            }
            let Handler { span, kind } = self.0[number].clone();
            let (message, cause, help) = match kind {
                Kind::CatchUnwind => (
                    "hardware cannot catch a panic, and one can reach this `catch_unwind`",
                    "this may panic",
                    "return the error as a value, as `checked_div` and `get` do, or let the panic be a trap",
                ),
                Kind::Catch => (
                    "hardware cannot catch an exception, and one can reach this `catch`",
                    "this may throw",
                    "return the error as a value, such as a `std::optional`, or let the exception be a trap",
                ),
                Kind::Destructor => (
                    "an exception is a trap in hardware, and would not run the destructor that writes here",
                    "this may throw",
                    "return the error as a value, or throw before the object is made",
                ),
            };
            let error = Diagnostic::error(message).at(span, "").at(debug::blame(marker), cause).help(help);
            errors.push(error);
        }
        Diagnostics::check(errors)
    }
}

/// The trap of a `throw` is where its object is allocated.
fn start_of_throw(call: Value) -> Value {
    let is_throw = call.callee().is_some_and(|callee| callee.name() == "__cxa_throw");
    if is_throw && call.operand(0).is_call() { call.operand(0) } else { call }
}

fn guarded_calls(entry: Value) -> Vec<Guarded> {
    let functions: Vec<Value> = reachable(vec![entry], &[]).into_iter().filter(|it| it.is_function()).collect();
    let mut found = Vec::new();
    for &function in &functions {
        // With `panic=abort`, `catch_unwind` is a plain call of this.
        let name = function.name();
        let is_rust = traps::is_rust_std(&name) && name.contains("catch_unwind") && name.contains("do_call");
        for call in function.instructions().into_iter().filter(|it| it.is_call()) {
            if is_rust {
                let span = function.calls().into_iter().find_map(debug::blame);
                found.push(Guarded { call, handler: Handler { span, kind: Kind::CatchUnwind } });
            } else if let Some(handler) = call.is(Opcode::LLVMInvoke).then(|| handler_of(call)).flatten() {
                found.push(Guarded { call, handler });
            }
        }
    }
    if !found.is_empty() {
        let throwers = Throwers::among(&functions);
        found.retain(|guarded| throwers.may_throw(guarded.call));
    }
    found
}

/// The first `catch` that an exception from `invoke` comes to, unless that is a library's and only throws again. If
/// there is none, the first destructor on its way whose work could be seen.
fn handler_of(invoke: Value) -> Option<Handler> {
    let (mut seen, mut pending) = (HashSet::new(), VecDeque::from([invoke.block().successors()[1]]));
    let (mut in_library, mut destructor) = (None, None);
    while let Some(block) = pending.pop_front() {
        if !seen.insert(block) {
            continue;
        }
        let instructions = block.instructions();
        destructor = destructor.or_else(|| instructions.iter().find_map(|it| unwinding::visible_write(*it)));
        let starts_catch = |it: &Value| it.callee().is_some_and(|callee| callee.name() == "__cxa_begin_catch");
        if let Some(start) = instructions.into_iter().find(starts_catch) {
            let handler = Handler { span: debug::blame(start), kind: Kind::Catch };
            if !debug::is_written_in_library(start) {
                return Some(handler);
            }
            in_library.get_or_insert(handler);
        }
        if block.terminator().is(Opcode::LLVMRet) {
            return in_library;
        }
        pending.extend(block.successors());
    }
    destructor.map(|write| Handler { span: debug::blame(write), kind: Kind::Destructor })
}

/// The functions that an exception or a panic may leave.
struct Throwers {
    functions: HashSet<Value>,
    /// Whether an indirect call may be of one.
    has_address_taken: bool,
}

impl Throwers {
    fn among(functions: &[Value]) -> Self {
        let mut found = Self { functions: HashSet::new(), has_address_taken: false };
        loop {
            let known = found.functions.len();
            for &function in functions {
                // Rust is compiled to abort, so all of it claims not to unwind.
                let is_noexcept =
                    function.has_attribute(Slot::Function, "nounwind") && !is_rust_symbol(&function.name());
                let passes_on = || function.instructions().into_iter().any(|it| it.is_call() && found.may_throw(it));
                if !found.functions.contains(&function) && (traps::unwinds(function) || !is_noexcept && passes_on()) {
                    found.functions.insert(function);
                    found.has_address_taken |= indirect::is_address_taken(function);
                }
            }
            if found.functions.len() == known {
                return found;
            }
        }
    }

    fn may_throw(&self, call: Value) -> bool {
        match call.callee() {
            Some(callee) => self.functions.contains(&callee),
            None => self.has_address_taken && indirect::is_indirect_call(call),
        }
    }
}
