//! Refuses a Rust kernel that shares a static with another kernel or with software, if any of them writes it.
//!
//! A static is inside its kernel's module, where nobody else can reach it. Only the whole crate shows who else uses
//! it, but only the kernels that are compiled should fail. So the errors travel in an attribute of the kernel's entry.

use indexmap::IndexSet;
use inkwell::module::Module;

use super::keep_only;
use crate::base::{Diagnostic, Diagnostics, Span};
use crate::llvm::api::{Linkage, ModuleExt, Slot, Value, debug};
use crate::llvm::legalize::{Uses, is_entry, is_mutable, reachable};

const ERRORS: &str = "rhls.shared-statics";

/// Fails with what [`note_shared`] has found for the kernel of `entry`.
pub(crate) fn check(entry: Value) -> Result<(), Diagnostics> {
    let errors = entry.tag(Slot::Function, ERRORS).and_then(|text| serde_json::from_str(&text).ok());
    Diagnostics::check(errors.unwrap_or_default())
}

/// `described` has the symbol of each kernel's entry, and its description.
pub(super) fn note_shared(module: &Module<'_>, described: &[(String, Vec<u8>)]) {
    for (symbol, description) in described {
        let description: serde_json::Value = serde_json::from_slice(description).unwrap_or_default();
        let Some(entry) = module.function(symbol) else { continue };
        let errors = shared(module, entry, description["name"].as_str().unwrap_or_default());
        if !errors.is_empty() {
            entry.set_tag(ERRORS, &serde_json::to_string(&errors).expect("it is plain data"));
        }
    }
}

fn shared(module: &Module<'_>, entry: Value, kernel: &str) -> Vec<Diagnostic> {
    let hardware = reachable(vec![entry], &[]);
    let mut statics: Vec<Value> = hardware.iter().copied().filter(|global| is_mutable(*global)).collect();
    if statics.is_empty() {
        return Vec::new();
    }
    let is_top = |callee: &Value| debug::source_name(*callee) == kernel;
    let top = entry.instructions().into_iter().filter_map(Value::callee).find(is_top).unwrap_or(entry);
    let is_users = |function: &Value| debug::span(*function).is_some_and(|span| !debug::is_library(&span.file));
    let mut others = module.definitions();
    others.retain(|function| !hardware.contains(function) && (is_entry(*function) || is_users(function)));

    // A kernel that calls this one has a copy of it. Software that does is the reason for having hardware.
    let in_kernels = reachable(others.iter().copied().filter(|it| is_entry(*it)).collect(), &[]);
    let mut elsewhere = reachable(others.clone(), &[entry, top]);
    elsewhere.extend(&in_kernels);
    statics.retain(|variable| elsewhere.contains(variable));
    if statics.is_empty() {
        return Vec::new();
    }

    let ours = optimized(module, &[entry], &statics, None);
    let theirs = optimized(module, &others, &statics, (!in_kernels.contains(&top)).then_some(top));
    let mut errors = Vec::new();
    for variable in statics {
        let uses = |module: &Module<'_>| module.variable(&variable.name()).filter(|it| it.is_used()).map(Uses::of);
        let (Some(our_uses), Some(their_uses)) = (uses(&ours), uses(&theirs)) else { continue };
        if our_uses.may_change() || their_uses.may_change() {
            let name = source_name(variable);
            let other = if in_kernels.contains(&variable) { "another kernel" } else { "software" };
            errors.push(
                Diagnostic::error(format!("the kernel `{kernel}` shares the static `{name}` with {other}"))
                    .at(place(variable, &hardware).or(debug::span(top)), "the module has a copy of its own")
                    .at(place(variable, &elsewhere.difference(&hardware).copied().collect()), "which this cannot reach")
                    .help("pass the value as a `&mut` argument, or let one kernel do all the work on it"),
            );
        }
    }
    errors
}

/// A copy of what `roots` use, short of `barrier`, in which addresses can be followed.
fn optimized<'ctx>(module: &Module<'ctx>, roots: &[Value], statics: &[Value], barrier: Option<Value>) -> Module<'ctx> {
    let copy = module.clone();
    if let Some(barrier) = barrier.and_then(|function| copy.function(&function.name())) {
        copy.drop_body(barrier);
    }
    let kept: IndexSet<String> = roots.iter().chain(statics).map(|global| global.name()).collect();
    for global in copy.globals().into_iter().filter(|it| !it.is_declaration() && kept.contains(&it.name())) {
        global.set_linkage(Linkage::LLVMExternalLinkage);
    }
    keep_only(&copy, |symbol| kept.contains(symbol));
    copy.run("default<O1>");
    copy
}

/// Where one of `functions` names `variable`.
fn place(variable: Value, functions: &IndexSet<Value>) -> Option<Span> {
    let instructions = functions.iter().filter(|it| it.is_function()).flat_map(|function| function.instructions());
    instructions.filter(|it| it.operands().iter().any(|operand| operand.base() == variable)).find_map(debug::blame)
}

/// rustc records only lines, so the name comes from the symbol.
fn source_name(variable: Value) -> String {
    let path = format!("{:#}", rustc_demangle::demangle(&variable.name()));
    path.rsplit("::").next().unwrap_or_default().to_owned()
}
