//! Support for the end-to-end tests.

pub mod replay;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use libtest_mimic::Failed;
use serde::de::DeserializeOwned;

/// Cargo builds a binary only for the tests of its own package, so these ask for it.
static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut build = Command::new(env!("CARGO"));
    // With `--workspace` the dependencies have the features that `cargo test --workspace` has built them with.
    build.current_dir(root()).args(["build", "--workspace", "--bin", "cargo-rhls", "--message-format=json"]);
    let output = build.args((!cfg!(debug_assertions)).then_some("--release")).output().expect("cargo runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    messages.flatten().find_map(|message| message["executable"].as_str().map(PathBuf::from)).expect("a binary is built")
});

/// The folder of this package.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The path of an up-to-date `cargo-rhls`.
pub fn binary() -> &'static Path {
    &BINARY
}

/// A command that runs `cargo-rhls`.
pub fn cargo_rhls() -> Command {
    Command::new(binary())
}

/// Runs `command` and gives all that it printed, as an error unless it succeeded.
pub fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    let printed = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    if output.status.success() { Ok(printed) } else { Err(printed) }
}

/// Runs `command`, and fails with what it printed unless it succeeds.
pub fn succeeds(command: &mut Command) -> Result<(), Failed> {
    run(command).map(drop).map_err(|printed| format!("{command:?} failed:\n{printed}").into())
}

/// Runs `command`, a `cargo rhls` with `--json`, and gives what it printed.
pub fn json<T: DeserializeOwned>(command: &mut Command) -> Result<T, String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr)));
    }
    serde_json::from_slice(&output.stdout).map_err(|error| format!("{command:?}: {error}"))
}

/// Fails with Verilator's report unless `file` is clean under `-Wall`.
pub fn lint(verilator: &mut Command, file: &Path) -> Result<(), String> {
    // Registers have a value at power-up, and ports keep the source's names. Older versions know neither rule.
    const ALLOWED: [&str; 2] = ["PROCASSINIT", "SIMILARNAME"];
    let output = verilator.args(["--lint-only", "-Wall", "-Wno-fatal"]).arg(file).output();
    let output = output.map_err(|error| format!("verilator: {error}"))?;
    let report = String::from_utf8_lossy(&output.stderr).into_owned();
    let mut rules = report.lines().filter_map(|line| line.strip_prefix("%Warning-")?.split(':').next());
    if output.status.success() && rules.all(|rule| ALLOWED.contains(&rule)) { Ok(()) } else { Err(report) }
}

/// The files in `folder` and below it, in order.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let paths = entries.map(|entry| entry.expect("the folder can be listed").path());
    let mut files: Vec<_> = paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect();
    files.sort();
    files
}
