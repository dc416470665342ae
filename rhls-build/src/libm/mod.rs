//! The math library of kernels: the `libm` crate, which the build script has compiled to bitcode.

use rhls_compiler::signature::Kernel;
use rhls_compiler::{Diagnostic, LlvmModule, ir};

use crate::error::Result;

const BITCODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libm.bc"));
/// Why there is no bitcode; empty if there is.
const FAILURE: &str = include_str!(concat!(env!("OUT_DIR"), "/libm.error"));

/// Adds the math library to `modules` if one of `kernels` calls it, and says whether it did.
///
/// Linking points every call of such a function at it, so software made from the same modules agrees bit for bit.
pub fn supply_libm(modules: &mut Vec<LlvmModule>, kernels: &[Kernel]) -> Result<bool> {
    if !ir::needs_libm(modules, kernels)? {
        return Ok(false);
    }
    if BITCODE.is_empty() {
        let message = format!("the kernel needs the math library, which could not be built with rhls:\n{FAILURE}");
        return Err(Diagnostic::error(message).help("remove the cause, then build rhls again from clean").into());
    }
    modules.push(LlvmModule { name: "libm".to_owned(), bytes: BITCODE.to_vec() });
    Ok(true)
}
