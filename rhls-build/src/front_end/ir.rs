//! The front end of LLVM IR, which needs only entry functions.

use std::path::Path;

use rhls_compiler::{LlvmModule, modules};

use super::{Program, Sources};
use crate::error::Result;
use crate::files;

/// The module in a `.ll` or `.bc` file.
pub fn read_module(path: &Path) -> Result<LlvmModule> {
    crate::tools::load_llvm()?;
    Ok(LlvmModule { name: path.display().to_string(), bytes: files::read(path)? })
}

pub(super) fn translate(path: &Path, sources: &Sources) -> Result<Program> {
    let mut functions = Vec::new();
    let (module, kernels) = modules::add_entries(&read_module(path)?, &sources.tops, &mut functions)?;
    Ok(Program { modules: vec![module], kernels, functions, ..Program::default() })
}
