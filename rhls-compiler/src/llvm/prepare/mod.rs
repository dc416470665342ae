//! Links the modules and reduces them to the subset of LLVM IR that lowering accepts.

use inkwell::context::Context;
use inkwell::module::Module;

use crate::interface::TrapSite;
use crate::signature::{Kernel, Type};
use crate::{Diagnostic, Diagnostics, LlvmModule, Options};

/// The function `void(i32 site) noreturn` that stands for every panic, failed assertion, `abort` and `exit`.
pub(crate) const TRAP: &str = "__rhls_trap";

/// A module that is ready for lowering.
///
/// It holds the kernel's entry function, whose parameters are as [`Kernel::entry`] describes, and the functions worth
/// sharing between their callers. Control flow is reducible, and every call is a direct `call` of a defined function,
/// an intrinsic, [`TRAP`] or `printf`. Arithmetic is on scalars. Globals with an initialiser belong to the kernel alone.
pub(crate) struct Prepared<'ctx> {
    pub(crate) module: Module<'ctx>,
    /// The globals left as declarations, because software owns them.
    pub(crate) shared: Vec<Shared>,
    /// Site `n` of [`TRAP`] is entry `n - 1`. The argument need not be a constant: LLVM merges calls.
    pub(crate) trap_sites: Vec<TrapSite>,
    pub(crate) warnings: Vec<Diagnostic>,
}

/// A global that software also uses.
pub(crate) struct Shared {
    pub(crate) symbol: String,
    /// As in the source.
    pub(crate) name: String,
    pub(crate) ty: Type,
}

pub(crate) fn prepare<'ctx>(
    _context: &'ctx Context,
    _modules: &[LlvmModule],
    _kernel: &Kernel,
    _options: &Options,
) -> Result<Prepared<'ctx>, Diagnostics> {
    Err(Diagnostic::error("the LLVM stage is missing").into())
}
