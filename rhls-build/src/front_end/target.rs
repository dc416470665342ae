//! Checks that the sources can be compiled for the target.

use std::path::{Path, PathBuf};

use rhls_compiler::{Diagnostic, ModuleTarget};

use super::{Language, ir};
use crate::error::Result;
use crate::target::{HOST, is_host, layout_of};

/// Checks that `files` can be compiled for `triple`, and gives the name that the report states.
pub(crate) fn check(triple: Option<&str>, files: &[PathBuf]) -> Result<String> {
    let is_ir = |file: &&PathBuf| Language::of(file).is_ok_and(|language| language == Language::LlvmIr);
    let stated = |file: &Path| ir::read_module(file).ok()?.target();
    let Some(triple) = triple else {
        // IR has its layout already, and the first source decides that of the program.
        let own = files.first().filter(is_ir).and_then(|file| stated(file));
        return Ok(own.filter(names_a_processor).map_or(HOST.to_owned(), |own| own.triple));
    };
    if is_host(triple) && !files.iter().any(|file| is_ir(&file)) {
        return Ok(triple.to_owned());
    }
    let wanted = layout_of(triple)?;
    for file in files.iter().filter(is_ir) {
        let Some(own) = stated(file) else { continue };
        // The text of a layout changes between versions of LLVM.
        let fits = own.data_layout == wanted.data_layout || architecture(&own) == architecture(&wanted);
        let takes_the_hosts = !names_a_processor(&own) && is_host(triple);
        if !(takes_the_hosts || fits && !own.data_layout.is_empty()) {
            return Err(Diagnostic::error(format!("`{}` is not LLVM IR for `{triple}`", file.display()))
                .help(format!(
                    "IR keeps the sizes and offsets that it was made with; make it for that target, so that it has \
                     `target triple = \"{}\"` and `target datalayout = \"{}\"`",
                    wanted.triple, wanted.data_layout
                ))
                .into());
        }
    }
    Ok(triple.to_owned())
}

fn names_a_processor(target: &ModuleTarget) -> bool {
    !target.data_layout.is_empty() && !["", "fpga32", "fpga64", "spir", "spir64"].contains(&architecture(target))
}

fn architecture(target: &ModuleTarget) -> &str {
    target.triple.split('-').next().unwrap_or_default()
}
