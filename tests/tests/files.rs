//! Runs the tests that carry their own commands, in the manner of LLVM's lit.
//!
//! Each `RUN:` line of a file under `files/` is a bash command that must succeed; a `\` at its end joins the next one.
//! `%s` is the file, `%S` its folder and `%t` a path that does not exist yet. Commands start in an empty folder, and
//! can use LLVM's `FileCheck`, `not` and `split-file`, and this package's `lint`. A folder named `inputs` holds no tests.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};
use rhls_tests::{binary, files_in, root};

fn main() -> ExitCode {
    let folder = root().join("files");
    let tests = files_in(&folder).into_iter().filter_map(|file| {
        let name = file.strip_prefix(&folder).ok()?.to_owned();
        name.iter().all(|part| part != "inputs").then(|| Trial::test(name.display().to_string(), move || run(&file)))
    });
    libtest_mimic::run(&Arguments::from_args(), tests.collect()).exit_code()
}

fn run(file: &Path) -> Result<(), Failed> {
    let text = String::from_utf8_lossy(&std::fs::read(file)?).into_owned();
    let lines: Vec<&str> = text.lines().filter_map(|line| Some(line.split_once("RUN:")?.1.trim())).collect();
    if lines.is_empty() {
        return Err("the file has no RUN line".into());
    }
    let scratch = tempfile::tempdir()?;
    for command in lines.join("\n").replace("\\\n", " ").lines() {
        let script = [("cargo rhls", "cargo-rhls"), ("%s", r#""$s""#), ("%S", r#""$S""#), ("%t", r#""$t""#)]
            .iter()
            .fold(command.to_owned(), |script, (from, to)| script.replace(from, to));
        let mut shell = Command::new("bash");
        shell.args(["-e", "-o", "pipefail", "-c", &script]).current_dir(&scratch).env("PATH", search_path()?);
        shell.envs([("s", file), ("S", file.parent().unwrap_or(file)), ("t", &scratch.path().join("out"))]);
        rhls_tests::run(&mut shell).map_err(|printed| format!("$ {command}\n{printed}"))?;
    }
    Ok(())
}

/// `PATH`, with the binary under test and the tools of the tests in front.
fn search_path() -> Result<OsString, Failed> {
    let file_check = which::which("FileCheck-22").or_else(|_| which::which("FileCheck"));
    let file_check = file_check.map_err(|_| "install LLVM's FileCheck (Debian: `apt install llvm-22-tools`)")?;
    let programs = [binary().to_owned(), env!("CARGO_BIN_EXE_lint").into(), file_check.canonicalize()?];
    let first = programs.iter().filter_map(|program| program.parent().map(PathBuf::from));
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    Ok(std::env::join_paths(first.chain(std::env::split_paths(&inherited)))?)
}
