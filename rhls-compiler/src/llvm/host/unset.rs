//! Makes the native kernel keep track of the bits that it has never set.
//!
//! Padding, the rest of a union and members that the source leaves alone may hold anything, and are copied along. No
//! type or value tells them from a wrong result, so LLVM's MemorySanitizer follows them. `unset.h` in `rhls-templates`
//! is its run time.

use inkwell::module::Module;

use super::{block_bytes, call_runtime};
use crate::llvm::api::{Builder, ModuleExt, Opcode, Slot, Value};

/// The library functions that write memory or give it back, and what stands in for each.
const STAND_INS: [(&str, &str); 8] = [
    ("memcpy", "__msan_memcpy"),
    ("memmove", "__msan_memmove"),
    ("memset", "__msan_memset"),
    ("strcpy", "__rhls_unset_strcpy"),
    ("strncpy", "__rhls_unset_strncpy"),
    ("strcat", "__rhls_unset_strcat"),
    ("realloc", "__rhls_unset_realloc"),
    ("free", "__rhls_unset_free"),
];

/// `kernel` has the functions that the kernel runs. Nothing may be added to them afterwards.
pub(super) fn track(module: &Module<'_>, kernel: &[Value]) {
    for function in module.definitions() {
        function.add_flags(&["disable_sanitizer_instrumentation"]);
    }
    for &function in kernel.iter().filter(|function| !function.is_declaration()) {
        function.remove_attribute(Slot::Function, "disable_sanitizer_instrumentation");
        function.add_flags(&["sanitize_memory"]);
        // Each access of memory costs a call, and most are of scalar variables.
        module.run_on(function, "mem2reg");
        for call in function.instructions().into_iter().filter(|instruction| instruction.is_call()) {
            track_library_call(module, call);
        }
    }
    // In this mode the run time decides where shadows lie, so the program needs no special layout.
    module.run("msan<kernel;recover>");
}

fn track_library_call(module: &Module<'_>, call: Value) {
    let Some(callee) = call.callee().filter(|callee| callee.is_declaration()) else { return };
    let name = callee.name();
    if let Some((_, stand_in)) = STAND_INS.iter().find(|(original, _)| *original == name) {
        call.set_called(module.declared(stand_in, callee.content_type()));
    } else if call.is(Opcode::LLVMCall) {
        let builder = Builder::after(call);
        if let Some(bytes) = block_bytes(module, &builder, call) {
            let is_set = module.int(32).int(i64::from(name == "calloc"));
            call_runtime(module, &builder, "__rhls_unset_block", &[call, bytes, is_set]);
        }
    }
}
