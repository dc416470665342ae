//! The math library of kernels: the `libm` crate, as bitcode.

mod package;

use std::env;
use std::path::{Path, PathBuf};

use rhls_compiler::signature::Kernel;
use rhls_compiler::{Diagnostic, LlvmModule, modules};

use crate::cache::{Cache, IN_OUT_DIR, digest, user_cache};
use crate::error::{Error, IoContext, Result};
use crate::files;
use crate::target::HOST;
use crate::tools::{self, Tool};

/// What the build script has compiled. It is empty if that failed.
const BITCODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libm/libm.bc"));

/// Adds the math library to `modules` if one of `kernels` calls it, and says whether it did.
///
/// Linking points every call of such a function at it, so software made from the same modules agrees bit for bit.
pub fn supply_libm(modules: &mut Vec<LlvmModule>, kernels: &[Kernel]) -> Result<bool> {
    if !modules::needs_libm(modules, kernels)? {
        return Ok(false);
    }
    let mut libm = LlvmModule { name: "libm".to_owned(), bytes: BITCODE.to_vec() };
    // An installed `cargo rhls` may run under an older Rust than built it, whose LLVM cannot read that one's bitcode.
    if BITCODE.is_empty() || libm.target().is_none() {
        let conclusion = Diagnostic::error("the kernel needs the math library, which cannot be compiled");
        libm.bytes = compile().map_err(|error| Error::quoting(&error.to_string(), conclusion))?;
    }
    modules.push(libm);
    Ok(true)
}

/// With the running Rust.
fn compile() -> Result<Vec<u8>> {
    let out_dir = env::var_os("OUT_DIR").map(PathBuf::from);
    let cache = match &out_dir {
        Some(folder) => Cache::open(&folder.join(IN_OUT_DIR))?,
        None => Cache::open(&user_cache()?)?,
    };
    let folder = cache.entry("libm", digest((package::FILES, Tool::Rustc.version()?)), |folder: &Path| {
        // The Cargo that runs a build script has downloaded all that is needed.
        let command = package::command(&Tool::Cargo.find()?, HOST, folder, out_dir.is_some());
        let mut command = command.cannot("write", folder)?;
        tools::pin_rustc(&mut command)?;
        tools::run(&mut command).map(drop)
    })?;
    files::read(&folder.join(package::OUTPUT))
}
