//! Compiles a source file that belongs to no package, with rustc alone.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};

use rhls_compiler::Diagnostic;

use super::{Compilation, Library, option, prerequisites};
use crate::cache::{Cache, digest};
use crate::error::{IoContext, Result};
use crate::files;
use crate::tools::{self, Tool};

pub(super) fn build(compilation: &Compilation<'_>, file: &Path, folder: &Path) -> Result<Library> {
    if compilation.options.rhls_sources.is_empty() {
        return Err(Diagnostic::error(format!("the package of `{}` does not depend on `rhls`", file.display()))
            .help("add `rhls` under `[dependencies]` in its Cargo.toml")
            .into());
    }
    let rhls = rhls(compilation)?;
    std::fs::create_dir_all(folder).cannot("create", folder)?;
    let mut command = compilation.rustc(&compilation.flags_in(folder))?;
    command.arg(file).args(["--crate-name=kernels", "--crate-type=rlib", "--emit=link,dep-info", "--out-dir"]);
    command.arg(folder).arg(option("--extern=rhls=", &rhls.join("librhls.rlib"))).arg(option("-Ldependency=", &rhls));
    tools::run(&mut command)?;
    Ok(Library {
        rlib: folder.join("libkernels.rlib"),
        bitcode: vec![folder.join("kernels.bc"), rhls.join("rhls.bc")],
        search: vec![rhls],
        modules: vec!["kernels".to_owned()],
        files_read: prerequisites(&folder.join("kernels.d"))?,
    })
}

/// The folder of the compiled `rhls` crate and its macros, which are built once.
fn rhls(compilation: &Compilation<'_>) -> Result<PathBuf> {
    let Compilation { options, target, version, flags, cache_dir, .. } = compilation;
    Cache::open(cache_dir)?.entry("rhls", digest((&options.rhls_sources, target, version, flags)), |folder| {
        options.rhls_sources.iter().try_for_each(|(path, text)| files::write(&folder.join(path), text))?;
        let rustc = |name: &str, root: &str| {
            let mut command = Tool::Rustc.command()?;
            command.arg(folder.join(root)).args(["--edition=2024", "--crate-name", name, "--out-dir"]).arg(folder);
            Result::<_>::Ok(command)
        };
        let mut macros = rustc("rhls_macros", "rhls-macros/src/lib.rs")?;
        tools::run(macros.args(["--crate-type=proc-macro", "--extern=proc_macro"]))?;
        let mut library = rustc("rhls", "rhls/src/lib.rs")?;
        library.arg(option("--extern=rhls_macros=", &folder.join(format!("{DLL_PREFIX}rhls_macros{DLL_SUFFIX}"))));
        tools::run(library.args(flags).args(["--crate-type=rlib", "--emit=link", "--target", target])).map(drop)
    })
}
