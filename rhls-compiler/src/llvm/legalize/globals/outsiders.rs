//! Finds code in other files that needs a variable which is inside the module.
//!
//! Those files cannot change the hardware, so all that is left is to say how the variable becomes a port.

use std::collections::HashSet;

use inkwell::context::Context;
use inkwell::module::Module;

use super::{Inside, constructors, is_entry, other_entries, reachable};
use crate::base::{Diagnostic, Diagnostics, Severity, Span};
use crate::llvm::api::{Linkage, ModuleExt, Slot, Value, debug};
use crate::llvm::import::files;
use crate::llvm::import::link::{Files, kernel_function};
use crate::llvm::legalize::escape::Uses;
use crate::llvm::legalize::hints;
use crate::spec::LlvmModule;
use crate::spec::signature::Kernel;

/// The attribute of a function that is in none of the kernel's own files.
const OUTSIDE: &str = "rhls.outside";

/// Another kernel's need is an error. That of software is one if it `is_run`, and else a warning.
pub(crate) fn check(
    sources: &[LlvmModule],
    kernel: &Kernel,
    inside: &[Inside],
    is_run: bool,
) -> Result<Vec<Diagnostic>, Diagnostics> {
    if inside.is_empty() || sources.len() == 1 {
        return Ok(Vec::new());
    }
    let context = Context::create();
    let parsed = Files::parse(&context, sources, &kernel.entry)?;
    if !others_name_more_than_kernel(&parsed, kernel) {
        return Ok(Vec::new());
    }
    let mut redefined = HashSet::new();
    parsed.own().for_each(constructors::forget);
    for module in parsed.others() {
        module.definitions().into_iter().for_each(|function| function.set_tag(OUTSIDE, ""));
        redefined.extend(module.variables().into_iter().filter(|it| files::is_strong(*it)).map(Value::name));
    }
    // Files that do not link are no program, and co-simulation says so.
    let Ok(module) = parsed.join_all(&context) else { return Ok(Vec::new()) };
    let in_other_kernels = keep_outsiders(&module, kernel, inside);

    let (mut errors, mut warnings) = (Vec::new(), Vec::new());
    for Inside { symbol, is_constant } in inside {
        let Some(variable) = module.variable(symbol) else { continue };
        let uses = Uses::of(variable);
        let mut accesses = uses.writers;
        if !is_constant {
            accesses.extend(variable_users(variable));
        }
        let is_in_other_kernel = in_other_kernels.contains(symbol) && !(*is_constant && accesses.is_empty());
        if accesses.is_empty() && !is_in_other_kernel && !redefined.contains(symbol) {
            continue;
        }
        let problem = problem(kernel, variable, accesses.first().copied(), is_in_other_kernel);
        if is_in_other_kernel || is_run {
            errors.push(problem);
        } else {
            warnings.push(Diagnostic { severity: Severity::Warning, ..problem });
        }
    }
    Diagnostics::check(errors)?;
    Ok(warnings)
}

/// Most test benches only call the kernel, and need not be linked.
fn others_name_more_than_kernel(parsed: &Files<'_, '_>, kernel: &Kernel) -> bool {
    let is_own = |name: &str| parsed.own().any(|module| files::definition(module, name).is_some());
    let has_kernel = |module: &Module<'_>| module.definitions().iter().any(|it| is_entry(*it));
    let names_more = |module: &Module<'_>| {
        let mut globals = module.globals();
        globals.retain(|global| !global.is_local() && !global.name().starts_with("llvm."));
        globals.into_iter().map(Value::name).any(|name| kernel.symbol.as_ref() != Some(&name) && is_own(&name))
    };
    parsed.others().any(|module| has_kernel(module) || names_more(module))
}

fn is_outside(function: Value) -> bool {
    function.tag(Slot::Function, OUTSIDE).is_some()
}

/// Leaves only what the other files run in software or in their kernels. Gives the symbols that those kernels use.
fn keep_outsiders(module: &Module<'_>, kernel: &Kernel, inside: &[Inside]) -> HashSet<String> {
    let entry = module.function(&kernel.entry).expect("the kernel was compiled");
    let mut entries = other_entries(module, entry);
    entries.retain(|other| is_outside(*other));
    let in_other_kernels = reachable(entries, &[]).into_iter().map(Value::name).collect();

    if let Some(top) = kernel_function(module, kernel).filter(|top| *top != entry) {
        module.drop_body(top);
    }
    module.forget_used();
    for global in [module.globals(), module.aliases()].concat() {
        if global.is_declaration() || global.name().starts_with("llvm.") {
            continue;
        }
        let is_root = global.is_function() && is_outside(global) && files::is_strong(global);
        let is_kept = is_root || inside.iter().any(|variable| variable.symbol == global.name());
        global.set_linkage(if is_kept { Linkage::LLVMExternalLinkage } else { Linkage::LLVMInternalLinkage });
    }
    module.run("globaldce");
    hints::remove_attributes(module);
    module.run("function(sroa<modify-cfg>)");
    in_other_kernels
}

/// The instructions that name `variable`, also through constants and the initialisers of other variables.
fn variable_users(variable: Value) -> Vec<Value> {
    let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::new(), variable.users());
    while let Some(user) = pending.pop() {
        if user.is_instruction() {
            found.push(user);
        } else if seen.insert(user) {
            pending.extend(user.users());
        }
    }
    found
}

/// The place in the other files that leads to `access`.
fn place_outside(access: Value) -> Option<Span> {
    let (mut seen, mut pending) = (HashSet::new(), vec![access]);
    while let Some(instruction) = pending.pop() {
        let function = instruction.function();
        if is_outside(function) {
            return debug::blame(instruction);
        }
        if seen.insert(function) {
            pending.extend(function.calls());
        }
    }
    debug::blame(access)
}

fn problem(kernel: &Kernel, variable: Value, access: Option<Value>, is_in_other_kernel: bool) -> Diagnostic {
    let name = debug::source_name(variable);
    let user = if is_in_other_kernel { "another kernel" } else { "software in another file" };
    let help = if kernel.is_rust() {
        "pass it to the kernel as an argument".to_owned()
    } else if variable.debug_node().is_some() {
        format!(
            "to make it a port, write `#pragma HLS interface port={name}` in the kernel; \
             or declare it `extern` there, and define it in the test bench's file"
        )
    } else {
        "to make it a port, only declare it in the kernel's file, and define it in the test bench's".to_owned()
    };
    Diagnostic::error(format!("{user} needs `{name}`, which is inside the module `{}`", kernel.name))
        .at(access.and_then(place_outside), "used here")
        .at(debug::span(variable), "defined here")
        .help(help)
}
