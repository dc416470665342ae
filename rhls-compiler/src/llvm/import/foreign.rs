//! IR made for other tools: Vitis's `fpga64` and OpenCL's `spir`.

use inkwell::module::Module;

use super::spir;
use crate::llvm::api::{Builder, Layout, ModuleExt, Slot, Value, constant};
use crate::spec::directive::MARKER;

pub(super) const C_CONVENTION: u32 = 0;
pub(super) const SPEC_TOP: &str = "_ssdm_op_SpecTopModule";

/// Whether the module names no processor. It then takes the target of the others, or the host's.
pub(super) fn has_foreign_target(module: &Module<'_>) -> bool {
    let triple = module.get_triple().as_str().to_string_lossy().into_owned();
    module.get_data_layout().as_str().is_empty() || ["fpga", "spir"].iter().any(|name| triple.starts_with(name))
}

/// An older clang lets one OpenCL kernel call another in a convention that LLVM no longer permits calls of.
pub(super) fn make_kernels_callable(module: &Module<'_>) {
    for kernel in module.functions().into_iter().filter(|function| function.is_spir_kernel()) {
        for call in kernel.calls() {
            call.set_convention(C_CONVENTION);
            kernel.set_convention(C_CONVENTION);
        }
    }
}

/// Rewrites what only the other tool understands.
pub(super) fn translate(module: &Module<'_>) {
    if has_foreign_target(module) {
        for function in module.functions() {
            function.set_convention(C_CONVENTION);
            let calls = function.instructions().into_iter().filter(|instruction| instruction.is_call());
            calls.for_each(|call| call.set_convention(C_CONVENTION));
            function.forget_processor();
        }
        spir::expand_built_ins(module);
    }
    for function in module.functions() {
        let name = function.name();
        let Some(operation) = name.strip_prefix("_ssdm_op_").or(name.strip_prefix("_ssdm_")) else { continue };
        for call in function.calls() {
            translate_call(module, operation, call);
        }
    }
    // Newer Vitis hangs its directives on this intrinsic. Each gets the warning for an unknown directive.
    for call in module.calls_of("llvm.sideeffect") {
        call.bundle_tags().iter().for_each(|tag| add_marker(module, &Builder::before(call), tag, None));
        if !call.bundle_tags().is_empty() {
            call.erase();
        }
    }
}

fn add_marker(module: &Module<'_>, builder: &Builder, text: &str, variable: Option<Value>) {
    let ty = module.void().function(&[module.pointer(); 2], true);
    let marker = module.declared(MARKER, ty);
    let variable = builder.pointer_cast(variable.unwrap_or(module.pointer().zero()), module.pointer());
    builder.call(marker, &[builder.string(text), variable]);
}

fn translate_call(module: &Module<'_>, operation: &str, call: Value) {
    let (builder, arguments) = (Builder::before(call), call.arguments());
    let is_plain = ["ap_auto", "ap_none", "ap_vld"].iter().any(|mode| operation.split('.').nth(1) == Some(mode));
    match (operation.split('.').next().unwrap_or_default(), &arguments[..]) {
        ("Read", [value]) if is_plain && value.ty() == call.ty() => call.replace(*value),
        ("Read", [port]) if is_plain && port.ty().is_pointer() && call.ty().is_sized() => {
            call.replace(builder.load(call.ty(), *port));
        }
        ("Write", [port, value]) if is_plain && port.ty().is_pointer() => {
            builder.store(*value, *port);
            call.erase();
        }
        (name, _) if name.starts_with("Spec") || ["Unroll", "InlineSelf", "InlineAll"].contains(&name) => {
            if let Some((text, variable)) = directive(module.layout(), name, &arguments) {
                add_marker(module, &builder, &text, variable);
            }
            // The result of `SpecRegionBegin` only pairs it with its `SpecRegionEnd`.
            call.erase();
        }
        _ => {}
    }
}

/// The directive that a call stands for, and its variable. Calls that only name or describe something give none.
fn directive(layout: Layout, name: &str, arguments: &[Value]) -> Option<(String, Option<Value>)> {
    let number = |key: &str, index: usize| {
        let value = arguments.get(index).and_then(|value| value.signed()).filter(|value| *value > 0);
        value.map(|value| format!(" {key}={value}")).unwrap_or_default()
    };
    let word = |key: &str, index: usize| {
        let text = arguments.get(index).filter(|value| value.ty().is_pointer());
        let text = text.and_then(|value| constant::text(layout, *value)).filter(|text| !text.is_empty());
        text.map(|text| format!(" {key}={text}")).unwrap_or_default()
    };
    let text = match name {
        "SpecTopModule" | "SpecBitsMap" | "SpecLoopName" | "SpecRegionBegin" | "SpecRegionEnd" => return None,
        // The signature has read it.
        "SpecArrayDimSize" => return None,
        "SpecInterface" => {
            let port = Some(*arguments.first()?).filter(|port| !port.is_constant());
            let name = port.map_or("return".to_owned(), |port| format!("\"{}\"", port.base().name()));
            let text = format!("interface port={name}{}{}{}", word("mode", 1), number("depth", 6), word("bundle", 7));
            return Some((text, port.filter(|port| port.ty().is_pointer())));
        }
        "SpecPipeline" if arguments.first()?.is_null() => "pipeline off".to_owned(),
        "SpecPipeline" => format!("pipeline{}", number("ii", 0)),
        "SpecLoopTripCount" => format!("loop_tripcount{}{}{}", number("min", 0), number("max", 1), number("avg", 2)),
        "SpecLatency" => format!("latency{}{}", number("min", 0), number("max", 1)),
        "Unroll" => format!("unroll{}", number("factor", 2)),
        "InlineSelf" | "InlineAll" => "inline".to_owned(),
        // It gets the warning for an unknown directive.
        other => format!("_ssdm_op_{other}"),
    };
    Some((text, None))
}

/// The number that an argument of a call of `_ssdm_NAME` states of a parameter.
fn stated(parameter: Value, name: &str, index: usize) -> Option<u64> {
    let is_named =
        |user: &Value| user.callee().is_some_and(|callee| callee.name().strip_prefix("_ssdm_") == Some(name));
    let mut calls = parameter.users().into_iter().filter(is_named);
    calls.find_map(|call| u64::try_from(call.arguments().get(index)?.signed()?).ok().filter(|number| *number > 0))
}

/// The `depth` of a parameter's interface: all of its elements, in however many dimensions.
pub(super) fn stated_depth(parameter: Value) -> Option<u64> {
    stated(parameter, "op_SpecInterface", 6)
}

/// The outermost extent of an array parameter that has decayed to a pointer.
pub(super) fn decayed_extent(function: Value, index: usize) -> Option<u64> {
    let hint = function.tag(Slot::Parameter(index), "fpga.decayed.dim.hint").and_then(|extent| extent.parse().ok());
    hint.or_else(|| stated(function.parameters()[index], "SpecArrayDimSize", 1))
}
