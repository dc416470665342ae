//! Compiles software to object code, so that no compiler has to read the IR of this LLVM.

use inkwell::OptimizationLevel;
use inkwell::module::Module;

use crate::base::{Diagnostic, Diagnostics};
use crate::llvm::api::{self, Linkage, ModuleExt, Value};

/// Unoptimised code does what the source says even where that is undefined, as real programs expect.
pub(super) fn unoptimized(module: &Module<'_>) -> Result<Vec<u8>, Diagnostics> {
    module.run("default<O0>");
    emit(module, OptimizationLevel::None)
}

pub(super) fn optimized(module: &Module<'_>) -> Result<Vec<u8>, Diagnostics> {
    module.run("default<O1>");
    emit(module, OptimizationLevel::Less)
}

fn emit(module: &Module<'_>, level: OptimizationLevel) -> Result<Vec<u8>, Diagnostics> {
    if !cfg!(target_vendor = "apple") {
        list_in_section(module, "llvm.global_ctors", ".init_array");
        list_in_section(module, "llvm.global_dtors", ".fini_array");
    }
    api::object_code(module, level)
        .map_err(|cause| Diagnostic::error(format!("LLVM cannot compile the software: {cause}")).into())
}

/// An element of `llvm.global_ctors` or `llvm.global_dtors`.
struct Entry {
    priority: Option<u64>,
    function: Value,
}

/// Moves the functions of the list `name` to `section`. Through the C API, LLVM would use `.ctors`, which not every linker
/// runs.
fn list_in_section(module: &Module<'_>, name: &str, section: &str) {
    let Some(list) = module.variable(name) else { return };
    let mut entries = Vec::new();
    for element in list.initializer().into_iter().flat_map(Value::operands) {
        if let [priority, function, ..] = element.operands()[..]
            && !function.is_null()
        {
            entries.push(Entry { priority: priority.unsigned(), function });
        }
    }
    entries.sort_by_key(|entry| entry.priority);
    let functions: Vec<Value> = entries.iter().map(|entry| entry.function).collect();
    let array = module.pointer().array_of(&functions);
    let variable = module.new_variable("__rhls_listed", array.ty());
    variable.set_initializer(Some(array));
    variable.set_linkage(Linkage::LLVMInternalLinkage);
    variable.set_section(section);
    variable.set_alignment(module.layout().pointer_bytes());
    list.delete();
}
