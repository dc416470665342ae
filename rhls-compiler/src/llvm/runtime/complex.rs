//! The functions that clang calls to multiply and divide complex numbers.
//!
//! Hardware gets those of the libm module. Software keeps the compiler's own, so that co-simulation checks them.

use inkwell::module::Module;

use super::math::LIBM_PREFIX;
use crate::llvm::api::{Builder, ModuleExt, Opcode, Value};
use crate::llvm::legalize::inline::Policy;

/// Each takes the real and imaginary parts of two numbers. In the libm module the address of the result follows.
const FUNCTIONS: [&str; 4] = ["__mulsc3", "__muldc3", "__divsc3", "__divdc3"];

pub(super) fn is_runtime_function(function: Value) -> bool {
    function.is_declaration() && FUNCTIONS.contains(&function.name().as_str())
}

pub(crate) fn redirect(module: &Module<'_>) {
    for function in module.functions().into_iter().filter(|function| is_runtime_function(*function)) {
        let name = function.name();
        let Some(replacement) = module.function(&format!("{LIBM_PREFIX}{}", name.trim_start_matches('_'))) else {
            continue;
        };
        if name.starts_with("__mul") {
            // Its products are those that the caller has just computed.
            Policy::Always.set(replacement);
        }
        let part = replacement.parameters()[0].ty();
        for call in function.calls().into_iter().filter(|call| call.is(Opcode::LLVMCall)) {
            let (builder, arguments) = (Builder::before(call), call.arguments());
            let (addresses, parts): (Vec<Value>, Vec<Value>) = arguments.iter().partition(|it| it.ty().is_pointer());
            if parts.len() != 4 || parts.iter().any(|value| value.ty() != part) {
                continue;
            }
            // The target's ABI returns the pair through an address, or as a vector, a struct or an integer.
            let result = addresses.first().copied().unwrap_or_else(|| call.function().add_local(call.ty()));
            builder.call(replacement, &[parts, vec![result]].concat());
            if call.ty().is_void() {
                call.erase();
            } else {
                call.replace(builder.load(call.ty(), result));
            }
        }
    }
}
