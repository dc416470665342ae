//! Gives functions small numbers for addresses, which mean nothing to software.

use inkwell::module::Module;

use super::{address_taken, boundary};
use crate::base::Diagnostics;
use crate::llvm::api::ModuleExt;
use crate::spec::signature::Kernel;

/// Replaces each function's address, now that addresses are only compared. Says whether there was one.
pub(crate) fn number_functions(module: &Module<'_>, kernel: &Kernel) -> Result<bool, Diagnostics> {
    let taken = address_taken(module);
    if taken.is_empty() {
        return Ok(false);
    }
    boundary::check(module, kernel)?;
    let word = module.int(module.layout().pointer_bytes() * 8);
    for (function, number) in taken.iter().zip(1..) {
        let calls = function.calls();
        // Even numbers, because a C++ pointer to a method uses its lowest bit to mean "virtual".
        function.replace_uses(function.ty().address(word.int(2 * number)));
        calls.into_iter().for_each(|call| call.set_called(*function));
    }
    Ok(true)
}
