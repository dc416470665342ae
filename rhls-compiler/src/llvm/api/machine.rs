//! LLVM's back ends: the data layout of a processor, and object code for this one.

use inkwell::OptimizationLevel;
use inkwell::module::Module;
use inkwell::targets::{CodeModel, FileType, RelocMode, Target, TargetMachine, TargetTriple};

use super::module::{catching, context};

/// None if this LLVM has no back end for `triple`.
pub(crate) fn machine(triple: &TargetTriple, level: OptimizationLevel) -> Option<TargetMachine> {
    rhls_llvm::load().ok()?.register_targets();
    Target::from_triple(triple).ok()?.create_target_machine(triple, "", "", level, RelocMode::PIC, CodeModel::Default)
}

/// The contents of an object file. The error is LLVM's message.
pub(crate) fn object_code(module: &Module<'_>, level: OptimizationLevel) -> Result<Vec<u8>, String> {
    let triple = module.get_triple();
    let machine = machine(&triple, level).ok_or_else(|| format!("it has no back end for {triple}"))?;
    let (written, errors) = catching(context(module), || machine.write_to_memory_buffer(module, FileType::Object));
    if !errors.is_empty() {
        return Err(errors.join("\n"));
    }
    Ok(written.map_err(|error| error.to_string())?.as_slice().to_vec())
}
