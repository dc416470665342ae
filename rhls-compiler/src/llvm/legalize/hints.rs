//! Removes what the source says for the sake of a processor or its compiler.

use inkwell::module::Module;

use super::inline::Policy;
use super::ordering;
use crate::llvm::api::{Builder, ModuleExt, Opcode, Slot, Value};

/// The intrinsics that compute nothing, by the start of what follows `llvm.`.
const INTRINSICS: &str = "assume lifetime. invariant. experimental.noalias.scope.decl stackrestore prefetch donothing \
    sideeffect var.annotation fake.use x86.sse2.pause";

/// Removes the attributes that tune code for a processor, and those that would let LLVM load where the source does not.
pub(super) fn remove_attributes(module: &Module<'_>) {
    let forget_sizes = |value: Value, count: usize| {
        for slot in (0..count).map(Slot::Parameter).chain([Slot::Result]) {
            ["dereferenceable", "dereferenceable_or_null", "writable"]
                .iter()
                .for_each(|name| value.remove_attribute(slot, name));
        }
    };
    for function in module.functions().into_iter().filter(|function| !function.is_intrinsic()) {
        forget_sizes(function, function.parameters().len());
        function.forget_processor();
        for name in ["optnone", "noinline", "optsize", "minsize", "convergent", "noduplicate"] {
            function.remove_attribute(Slot::Function, name);
        }
        // With `nodebug` as well, it is an operator in all but name, such as those of `ap_int.h`.
        if function.debug_node().is_some() || Policy::of(function).is_some() {
            function.remove_attribute(Slot::Function, "alwaysinline");
        }
        // LLVM must not bring in library calls, nor fold them with the host's own library.
        function.set_tag("no-builtins", "");
        for instruction in function.instructions() {
            if let Some(assembly) = instruction.is_call().then(|| instruction.called().assembly()).flatten() {
                drop_barrier(module, instruction, &assembly);
            } else if instruction.is_call() {
                forget_sizes(instruction, instruction.arguments().len());
                for name in ["noinline", "alwaysinline", "convergent", "builtin"] {
                    instruction.remove_attribute(Slot::Function, name);
                }
            } else if instruction.is(Opcode::LLVMLoad) {
                ["dereferenceable", "dereferenceable_or_null"]
                    .iter()
                    .for_each(|name| instruction.set_metadata(name, None));
            }
        }
    }
    module.run("always-inline");
}

/// Empty assembly only hides values from a compiler, as in `black_box`. With no value it is meant as a fence.
fn drop_barrier(module: &Module<'_>, call: Value, assembly: &str) {
    let is_empty = assembly.trim().is_empty() || assembly.starts_with("/*") && assembly.ends_with("*/");
    match call.arguments()[..] {
        _ if !is_empty || !call.is(Opcode::LLVMCall) => {}
        [] if call.ty().is_void() => {
            ordering::add_fence(module, &Builder::before(call));
            call.erase();
        }
        _ if call.ty().is_void() => call.erase(),
        [value] if value.ty() == call.ty() => call.replace(value),
        _ => {}
    }
}

/// Removes the calls of [`INTRINSICS`], once optimisation has learnt what it can from them.
pub(super) fn remove_calls(module: &Module<'_>) {
    let is_hint = |name: &str| INTRINSICS.split(' ').any(|hint| name.starts_with(hint));
    let hints = module.functions().into_iter().filter(|it| it.name().strip_prefix("llvm.").is_some_and(is_hint));
    hints.flat_map(Value::calls).for_each(Value::erase);
}
