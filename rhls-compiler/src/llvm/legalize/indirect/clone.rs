//! Copies of functions for their direct callers, which only `cargo rhls opt` makes.

use inkwell::module::Module;

use super::address_uses;
use crate::llvm::api::{self, Linkage, ModuleExt, Value};

/// Gives each function that unknown code may call an internal copy, `NAME_direct`, for its known callers.
///
/// The copy's callers are all in sight, so it can be specialised for them. A kernel needs none, because all of its
/// functions are internal and [`super::number_functions`] leaves no address taken.
pub(crate) fn clone_for_direct_callers(module: &Module<'_>) {
    let is_open = |function: &Value| !function.is_local() || !address_uses(*function).is_empty();
    // A weak definition may be replaced at link time, and its callers must follow.
    let is_final =
        |function: &Value| !matches!(function.linkage(), Linkage::LLVMWeakAnyLinkage | Linkage::LLVMLinkOnceAnyLinkage);
    let wanted = |function: &Value| is_open(function) && is_final(function) && !function.calls().is_empty();
    let originals: Vec<Value> = module.definitions().into_iter().filter(wanted).collect();
    if originals.is_empty() {
        return;
    }
    // The C API cannot copy a function, but it can copy a module and link a part of it back. For that time every
    // symbol must be visible and have a name.
    let globals: Vec<Value> = module.globals().into_iter().chain(module.aliases()).collect();
    let hidden: Vec<(Value, Linkage, String)> = globals
        .iter()
        .filter(|global| global.is_local())
        .map(|global| (*global, global.linkage(), global.name()))
        .collect();
    for (global, _, name) in &hidden {
        global.set_linkage(Linkage::LLVMExternalLinkage);
        global.set_name(if name.is_empty() { "unnamed" } else { name });
    }
    let copy = module.clone();
    let mut names = Vec::new();
    for original in &originals {
        let name = module.new_function(&format!("{}_direct", original.name()), original.content_type()).name();
        let clone = copy.function(&original.name()).expect("the copy has every function");
        clone.set_name(&name);
        clone.set_linkage(Linkage::LLVMExternalLinkage);
        clone.replace_uses(copy.new_function(&original.name(), original.content_type()));
        names.push(name);
    }
    copy.variables().into_iter().filter(|table| table.name().starts_with("llvm.")).for_each(Value::delete);
    for global in copy.globals().into_iter().chain(copy.aliases()) {
        if !global.is_declaration() && !names.contains(&global.name()) {
            global.set_linkage(Linkage::LLVMLinkOnceAnyLinkage);
        }
    }
    api::link_into(module, copy).expect("a module's own parts do not conflict with it");
    for (global, linkage, name) in hidden {
        global.set_linkage(linkage);
        global.set_name(&name);
    }
    for (original, name) in originals.into_iter().zip(names) {
        let clone = module.function(&name).expect("it was linked in");
        clone.set_linkage(Linkage::LLVMInternalLinkage);
        original.calls().into_iter().for_each(|call| call.set_called(clone));
    }
}
