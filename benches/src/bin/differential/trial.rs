//! Runs one program, and says how it failed.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use rhls_build::internal::{IoContext, Result, Tool, scratch, write};
use serde_json::Value;

/// A program that passes [`Trial::is_sound`] needs far fewer.
const MAX_CYCLES: u64 = 20_000_000;
const MAX_SECONDS: &str = "300";
/// The exit statuses of `timeout` and of a diagnosed error.
const TIMED_OUT: i32 = 124;
const DIAGNOSED: i32 = 1;

/// Ends a native run that takes too many steps. Unlike a time limit, this chooses the same programs on every machine.
const STEP_LIMIT: &str = r#"
void _Exit(int);
__attribute__((no_sanitize("coverage"))) void __sanitizer_cov_trace_pc(void) {
    static int steps;
    if (++steps > 200000) _Exit(1);
}
"#;

/// A program, and how to compile it.
#[derive(Clone)]
pub(crate) struct Trial {
    /// The name and text of each. The first holds the kernel.
    pub(crate) files: Vec<(&'static str, String)>,
    pub(crate) top: &'static str,
    /// `-I` and `-D`.
    pub(crate) preprocessor: Vec<String>,
    pub(crate) options: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Mismatch,
    EndlessHardware,
    BadVerilog,
    Crash,
    Timeout,
    Refusal,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Kind::Mismatch => "mismatch",
            Kind::EndlessHardware => "endless hardware",
            Kind::BadVerilog => "bad Verilog",
            Kind::Crash => "crash",
            Kind::Timeout => "timeout",
            Kind::Refusal => "refusal",
        })
    }
}

pub(crate) struct Failure {
    pub(crate) kind: Kind,
    /// The first line about it.
    pub(crate) summary: String,
    log: String,
}

impl Trial {
    /// Whether the program ends soon, with no undefined behaviour that clang can find.
    pub(crate) fn is_sound(&self) -> Result<bool> {
        // The Rust programs have no `unsafe`, and every loop's limit is in its first line.
        if self.files.iter().any(|(name, _)| name.ends_with(".rs")) {
            return Ok(true);
        }
        let folder = scratch()?;
        self.write_sources(folder.path())?;
        write(&folder.path().join("step_limit.c"), STEP_LIMIT)?;
        let mut clang = Tool::Clang.command()?;
        clang.current_dir(&folder).args(self.files.iter().map(|(name, _)| name)).args(&self.preprocessor);
        clang.arg(concat!("-I", env!("CARGO_MANIFEST_DIR"), "/../templates/include"));
        clang.args(["step_limit.c", "-lm", "-o", "native", "-fwrapv", "-fno-sanitize-link-runtime"]);
        clang.args(["-Werror=uninitialized", "-Werror=return-type", "-fsanitize-coverage=bb,no-prune,trace-pc"]);
        clang.args([
            "-fsanitize=alignment,array-bounds,null,integer-divide-by-zero,float-cast-overflow",
            "-fsanitize-trap=all",
        ]);
        Ok(output(&mut clang)?.status.success()
            && output(&mut Command::new(folder.path().join("native")))?.status.success())
    }

    /// Co-simulates the program with the `cargo-rhls` at `binary`.
    pub(crate) fn run(&self, binary: &Path) -> Result<Option<Failure>> {
        self.run_with(binary, &[])
    }

    /// Which stage made the hardware wrong, as far as interpreting the graph after each pass can tell.
    pub(crate) fn suspect(&self, binary: &Path) -> Result<String> {
        Ok(match self.run_with(binary, &[("RHLS_COMPARE_PASSES", "1")])? {
            Some(Failure { kind: Kind::Crash, summary, .. }) => summary,
            Some(Failure { log, .. }) if log.contains("passes were not compared") => "unknown".to_owned(),
            _ => "one before or after the graph's passes, which agree in the interpreter".to_owned(),
        })
    }

    fn run_with(&self, binary: &Path, environment: &[(&str, &str)]) -> Result<Option<Failure>> {
        let folder = scratch()?;
        self.write_sources(folder.path())?;
        let binary = std::path::absolute(binary).cannot("find", binary)?;
        let mut command = Command::new("timeout");
        command.current_dir(&folder).arg(MAX_SECONDS).arg(binary).args(self.arguments()).args(["--json", "-o", "."]);
        // These runs are short, so building the simulator is what takes the time.
        command.env("CXXFLAGS", "-O0").env(Tool::Verilator.variable(), verilator()?);
        let output = output(command.envs(environment.iter().copied()))?;
        if output.status.success() { self.lint(folder.path()) } else { Ok(Some(judge(&output))) }
    }

    fn lint(&self, folder: &Path) -> Result<Option<Failure>> {
        let linted = rhls_tests::lint(&mut Command::new(verilator()?), &folder.join(format!("{}.v", self.top)));
        let summary = |log: &str| log.lines().next().unwrap_or_default().to_owned();
        Ok(linted.err().map(|log| Failure { kind: Kind::BadVerilog, summary: summary(&log), log }))
    }

    /// Writes the sources, what rhls printed, and a script that runs it again.
    pub(crate) fn save(&self, folder: &Path, failure: &Failure) -> Result<()> {
        self.write_sources(folder)?;
        write(&folder.join("log.txt"), &failure.log)?;
        write(&folder.join("run.sh"), format!("cargo rhls {} \"$@\"\n", self.arguments().join(" ")))
    }

    fn write_sources(&self, folder: &Path) -> Result<()> {
        self.files.iter().try_for_each(|(name, text)| write(&folder.join(name), text))
    }

    fn arguments(&self) -> Vec<String> {
        let mut words = vec!["cosim".to_owned()];
        words.extend(self.files.iter().map(|(name, _)| name.to_string()));
        words.extend([format!("--top={}", self.top), format!("--max-cycles={MAX_CYCLES}")]);
        [words, self.preprocessor.clone(), self.options.clone()].concat()
    }
}

/// The program behind the `verilator` script, which takes longer to start than a small design takes to compile.
fn verilator() -> Result<PathBuf> {
    let script = Tool::Verilator.find()?;
    Ok(Some(script.with_file_name("verilator_bin")).filter(|program| program.exists()).unwrap_or(script))
}

fn judge(output: &Output) -> Failure {
    let log = String::from_utf8_lossy(&output.stderr).into_owned();
    let result: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let error = result["error"].as_str().unwrap_or_default();
    let kind = match output.status.code() {
        Some(TIMED_OUT) => Kind::Timeout,
        Some(DIAGNOSED) if error.contains("did not finish") => Kind::EndlessHardware,
        Some(DIAGNOSED) if result["calls"].as_u64() > Some(0) => Kind::Mismatch,
        Some(DIAGNOSED) if error.contains("`verilator` failed") => Kind::BadVerilog,
        Some(DIAGNOSED) => Kind::Refusal,
        _ => Kind::Crash,
    };
    // A panic's place names the stage, and its message is on the next line.
    let panic = log.split_once("panicked at ").map(|(_, rest)| rest.lines().take(2).collect::<Vec<_>>().join(" "));
    let first = error.lines().find(|line| line.to_lowercase().contains("error")).map(str::to_owned);
    Failure { kind, summary: panic.or(first).unwrap_or_else(|| output.status.to_string()), log }
}

fn output(command: &mut Command) -> Result<Output> {
    command.output().cannot("run", Path::new(command.get_program()))
}
