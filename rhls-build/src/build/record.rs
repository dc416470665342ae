//! Tells the command line what a package's `build.rs` compiles.
//!
//! The script sets a variable for each set of kernels, and Cargo reports it whether or not the script runs again.

use std::io::{IsTerminal, stderr};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use rhls_compiler::Diagnostic;
use rhls_compiler::signature::Kernel;
use serde::{Deserialize, Serialize};

use super::Request;
use crate::cargo;
use crate::error::{Error, IoContext, Result};
use crate::front_end::kernel_name;
use crate::target::{check_rust_library, is_host};
use crate::tools::Tool;

/// The variable's name, before that of the set.
const PREFIX: &str = "RHLS_BUILD_";

#[derive(Serialize, Deserialize)]
struct Record {
    package: String,
    folder: PathBuf,
    kernels: Vec<String>,
    request: Request,
}

pub(super) fn publish(name: &str, cargo: &cargo::Environment, request: &Request, kernels: &[Kernel]) {
    let kernels = kernels.iter().map(|kernel| kernel.name.clone()).collect();
    let record =
        Record { package: cargo.package.clone(), folder: cargo.folder.clone(), kernels, request: request.clone() };
    // JSON cannot hold a path that is not UTF-8, which is no reason to fail a build.
    if let Ok(text) = serde_json::to_string(&record) {
        cargo::set_variable(&format!("{PREFIX}{name}"), &text);
    }
}

impl Request {
    /// What the `build.rs` of `package` asks for. Of several sets of kernels, that which has `top`.
    ///
    /// The script runs as under a Cargo command with the options in `selection`, for `target`.
    pub fn of_package(package: &str, selection: &[String], target: Option<&str>, top: Option<&str>) -> Result<Self> {
        let mut records = records(package, selection, target)?;
        let has_top = |record: &Record| record.kernels.iter().any(|name| top.map(kernel_name) == Some(name));
        let Some(chosen) = records.iter().position(has_top).or((records.len() == 1).then_some(0)) else {
            let names: Vec<&str> = records.iter().flat_map(|record| &record.kernels).map(String::as_str).collect();
            return Err(Diagnostic::error(format!("`{package}` has several sets of kernels"))
                .help(format!("choose a kernel with `--top`: `{}`", names.join("`, `")))
                .into());
        };
        let Record { folder, mut request, .. } = records.swap_remove(chosen);

        let here = std::env::current_dir().cannot("find", Path::new("."))?;
        let folder = folder.strip_prefix(here).unwrap_or(&folder);
        let sources = &mut request.sources;
        for path in sources.files.iter_mut().chain(&mut sources.include_dirs).chain(&mut request.config) {
            *path = folder.join(&*path);
        }
        sources.rust.package = folder.to_owned();
        Ok(request)
    }
}

/// There is at least one.
fn records(package: &str, selection: &[String], target: Option<&str>) -> Result<Vec<Record>> {
    #[derive(Deserialize)]
    struct ScriptOutput {
        env: Vec<(String, String)>,
    }
    let mut cargo = Tool::Cargo.command()?;
    // The package itself need not compile.
    cargo.args(["check", "--keep-going", "--message-format=json-render-diagnostics"]).args(selection);
    // Kernels in C need no Rust for their target.
    match target.filter(|target| !is_host(target) && check_rust_library(target).is_ok()) {
        Some(target) => cargo.args(["--target", target]),
        // The script's run is then the one that `cargo test` uses.
        None => cargo.arg("--tests"),
    };
    cargo.args((!stderr().is_terminal()).then_some("--quiet"));
    let output = cargo.stdin(Stdio::null()).stderr(stderr()).output().cannot("run", Path::new(Tool::Cargo.name()))?;

    let messages = String::from_utf8_lossy(&output.stdout);
    let scripts = messages.lines().filter_map(|line| serde_json::from_str::<ScriptOutput>(line).ok());
    let variables = scripts.flat_map(|script| script.env).filter(|(name, _)| name.starts_with(PREFIX));
    let read = |(_, text): (String, String)| {
        serde_json::from_str::<Record>(&text).map_err(|error| {
            Diagnostic::error(format!("cannot read what `build.rs` recorded: {error}"))
                .help("use the same version of `rhls-build` and of `cargo-rhls`")
        })
    };
    let mut records = variables.map(read).collect::<Result<Vec<_>, _>>()?;
    records.retain(|record| record.package == package);
    match (records.is_empty(), output.status.success()) {
        (false, _) => Ok(records),
        (true, false) => Err(Error::new(format!("Cargo cannot run the `build.rs` of `{package}`"))),
        (true, true) => Err(Diagnostic::error(format!("`{package}` has no `build.rs` that compiles kernels"))
            .help("call `rhls_build::Build::compile` there, or name the source files")
            .into()),
    }
}
