//! Chooses the calls that LLVM inlines: those that must go, and those that cost nothing and may free arrays from memory.
//!
//! Any other function becomes one shared piece of hardware, unless the planner then inlines it for speed.

use std::collections::HashMap;

use indexmap::IndexSet;
use inkwell::module::Module;

use super::tuning::{Copying, FUNCTION_IN_CYCLE, INLINE_LIMIT, SMALL_FUNCTION_INSTRUCTIONS, cost};
use super::{is_entry, reachable, traps, unroll};
use crate::base::Diagnostic;
use crate::llvm::api::cfg::{CallGraph, Loops};
use crate::llvm::api::{ModuleExt, Slot, Value, debug};
use crate::llvm::runtime::library;

/// What has been settled for a function, whatever it costs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Policy {
    Always,
    Never,
}

impl Policy {
    const ATTRIBUTE: &str = "rhls.inline";

    pub(crate) fn of(function: Value) -> Option<Self> {
        let word = function.tag(Slot::Function, Self::ATTRIBUTE)?;
        Some(if word == Self::Never.word() { Self::Never } else { Self::Always })
    }

    pub(crate) fn set(self, function: Value) {
        function.set_tag(Self::ATTRIBUTE, self.word());
    }

    fn word(self) -> &'static str {
        if self == Self::Never { "never" } else { "always" }
    }
}

/// The attribute of a function that an `allocation` allows one copy of, even if a pipeline calls it.
pub(super) const LIMITED: &str = "rhls.limited";

fn is_limited(function: Value) -> bool {
    function.tag(Slot::Function, LIMITED).is_some()
}

/// Which calls to inline.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    /// Only those whose case is clear before the code is simplified, which saves simplifying many tiny functions.
    Certain,
    Worthwhile,
}

/// What a function will be like once the calls chosen so far are inlined.
#[derive(Clone, Copy, Default)]
struct Summary {
    cost: u64,
    instructions: u64,
    /// It can be compiled only with its callers' constants.
    needs_inlining: bool,
    recursive: bool,
    calls: u64,
    /// The longest chain of chosen calls that starts in it.
    depth: u32,
}

/// LLVM copies a function again at each level of a chain of calls, so a longer chain is inlined in pieces.
const DEEPEST_CHAIN: u32 = 16;

/// What one sweep over the call graph has done.
struct Sweep {
    has_inlined: bool,
    has_cut_chain: bool,
}

/// Inlines the calls that are worth it, and says whether there were any.
pub(crate) fn run(module: &Module<'_>, extent: Extent, copying: Copying) -> Result<bool, Diagnostic> {
    let mut last = sweep(module, extent, copying)?;
    let has_inlined = last.has_inlined;
    while last.has_inlined && last.has_cut_chain {
        last = sweep(module, extent, copying)?;
    }
    Ok(has_inlined)
}

fn sweep(module: &Module<'_>, extent: Extent, copying: Copying) -> Result<Sweep, Diagnostic> {
    let graph = CallGraph::of(module);
    let mut summaries = HashMap::<Value, Summary>::new();
    let mut chosen = Vec::new();
    // Callees come first.
    for group in graph.groups() {
        let recursive = graph.is_cycle(&group);
        for function in &group {
            let summary = summarize(*function, extent, copying, &summaries, &mut chosen)?;
            summaries.insert(*function, Summary { recursive, ..summary });
        }
        // Shrinking a cycle of calls to one function lets its tail calls become a loop.
        let candidates = group.iter().filter(|function| recursive && !graph.calls_itself(**function));
        if let Some(callee) = candidates.min_by_key(|function| summaries[function].calls) {
            chosen.extend(
                callee
                    .calls()
                    .into_iter()
                    .filter(|call| group.contains(&call.function()) && summaries[callee].cost <= FUNCTION_IN_CYCLE),
            );
        }
    }
    chosen.iter().for_each(|call| call.add_attribute(Slot::Function, "alwaysinline", 0));
    let size = || module.instructions().len();
    if chosen.is_empty() {
        return Ok(Sweep { has_inlined: false, has_cut_chain: false });
    }
    let before = (size(), module.definitions().len());
    module.run("always-inline,globaldce");
    // LLVM declines some calls, such as those of variadic functions.
    let has_inlined = before != (size(), module.definitions().len());
    Ok(Sweep { has_inlined, has_cut_chain: summaries.values().any(|summary| summary.depth == DEEPEST_CHAIN) })
}

fn summarize(
    function: Value,
    extent: Extent,
    copying: Copying,
    callees: &HashMap<Value, Summary>,
    chosen: &mut Vec<Value>,
) -> Result<Summary, Diagnostic> {
    let (instructions, loops) = (function.instructions(), Loops::of(function));
    let needs_inlining =
        |call: &Value| call.is_call() && (traps::needs_inlining(*call) || library::needs_inlining(*call));
    let mut summary = Summary {
        cost: instructions.iter().map(|instruction| cost(*instruction)).sum(),
        instructions: instructions.len() as u64,
        needs_inlining: instructions.iter().any(needs_inlining),
        recursive: false,
        calls: function.calls().len() as u64,
        depth: 0,
    };
    for call in CallGraph::calls(function) {
        let Some(callee) = callees.get(&call.called()) else { continue };
        let inline = match Policy::of(call.called()) {
            _ if callee.recursive => false,
            Some(Policy::Always) => true,
            Some(Policy::Never) => !is_limited(call.called()) && is_part_of_pipeline(&loops, call),
            None if callee.cost <= copying.function && callee.instructions <= SMALL_FUNCTION_INSTRUCTIONS => true,
            None if extent == Extent::Certain => callee.calls == 1,
            None => {
                callee.needs_inlining || callee.calls == 1 || unroll::is_in_pipeline(function, &loops, call.block())
            }
        };
        if inline {
            summary.cost += callee.cost;
            summary.instructions += callee.instructions;
            if summary.instructions > INLINE_LIMIT {
                return Err(too_large(call));
            }
            if callee.depth < DEEPEST_CHAIN {
                summary.depth = summary.depth.max(callee.depth + 1);
                chosen.push(call);
            }
        }
    }
    Ok(summary)
}

/// Whether a directive asks for `call` to take new operands every few cycles, which a shared function cannot.
fn is_part_of_pipeline(loops: &Loops, call: Value) -> bool {
    let is_pipelined_kernel = is_entry(call.function()) && unroll::is_pipeline(call.function());
    is_pipelined_kernel || loops.around(call.block()).any(|around| around.has(unroll::PIPELINE))
}

/// The functions that are part of a pipeline, because it calls them, directly or not.
pub(super) fn in_pipelines(module: &Module<'_>) -> IndexSet<Value> {
    let mut called = Vec::new();
    for function in module.definitions() {
        let loops = Loops::of(function);
        called.extend(CallGraph::calls(function).filter(|call| is_part_of_pipeline(&loops, *call)).map(Value::called));
    }
    reachable(called, &[])
}

fn too_large(call: Value) -> Diagnostic {
    let (caller, callee) = (debug::source_name(call.function()), debug::source_name(call.called()));
    Diagnostic::error(format!("inlining `{callee}` takes `{caller}` past the limit of {INLINE_LIMIT} instructions"))
        .at(debug::blame(call), "inlined here")
        .help(format!("give `{callee}` the directive `inline off`, so that its callers share one copy"))
}
