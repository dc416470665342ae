//! Runs one program, and says how it failed.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use rhls_build::internal::{IoContext, Result, Tool, scratch, write};

use crate::plain;

/// A program whose plain build ends in time needs far fewer.
const MAX_CYCLES: u64 = 20_000_000;
const MAX_SECONDS: &str = "300";
/// There are three limits, and raising one may change what the smallest design needs of another.
const MOST_RAISED_LIMITS: u32 = 6;
/// The exit statuses of `timeout` and of a diagnosed error.
const TIMED_OUT: i32 = 124;
const DIAGNOSED: i32 = 1;

/// Ends the line that a program prints before a call whose arguments overlap.
pub(crate) const OVERLAPS: &str = " overlaps";
/// Starts the message of the trap that hardware may answer such a call with.
const OVERLAP_TRAP: &str = "arguments overlap";

/// A program, and how to compile it.
#[derive(Clone)]
pub(crate) struct Trial {
    /// The name and text of each. The first holds the kernel.
    pub(crate) files: Vec<(&'static str, String)>,
    pub(crate) top: &'static str,
    /// `-I` and `-D`.
    pub(crate) preprocessor: Vec<String>,
    pub(crate) options: Vec<String>,
    /// What the plain build adds to a Rust kernel, for `main` to call.
    pub(crate) rust_exports: String,
    /// The most basic blocks that the plain build may run.
    pub(crate) most_steps: u32,
    /// Whether overlapping arguments have accesses whose ranges are not affine, and so may trap.
    pub(crate) may_trap: bool,
    /// What the plain build prints, once it has run.
    pub(crate) expected: Option<String>,
}

/// How a run has ended.
pub(crate) enum Verdict {
    Passed,
    /// The hardware was right up to a call whose arguments overlap, which it refused.
    Trapped,
    Failed(Failure),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Mismatch,
    EndlessHardware,
    BadVerilog,
    Crash,
    Timeout,
    Refusal,
    NeedlessTrap,
    UnsoundProgram,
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
            Kind::NeedlessTrap => "needless trap",
            Kind::UnsoundProgram => "unsound program",
        })
    }
}

pub(crate) struct Failure {
    pub(crate) kind: Kind,
    /// The first line about it.
    pub(crate) summary: String,
    pub(crate) log: String,
}

impl Trial {
    pub(crate) fn new(files: Vec<(&'static str, String)>, top: &'static str) -> Self {
        Self {
            files,
            top,
            preprocessor: Vec::new(),
            options: Vec::new(),
            rust_exports: String::new(),
            most_steps: 100_000_000,
            may_trap: false,
            expected: None,
        }
    }

    /// Co-simulates the program with the `cargo-rhls` at `binary`, and compares what it prints with its plain build.
    pub(crate) fn run(&mut self, binary: &Path) -> Result<Verdict> {
        if self.expected.is_none() {
            match plain::run(self)? {
                Ok(printed) => self.expected = Some(printed),
                Err(failure) => return Ok(Verdict::Failed(failure)),
            }
        }
        for _ in 0..MOST_RAISED_LIMITS {
            let verdict = self.run_with(binary, &[])?;
            if !matches!(&verdict, Verdict::Failed(failure) if self.raise_limit(&failure.summary)) {
                return Ok(verdict);
            }
        }
        self.run_with(binary, &[])
    }

    /// If `error` says what the smallest design needs, allows just that, and says so. That design is then tested.
    fn raise_limit(&mut self, error: &str) -> bool {
        let need = error.split_once(" needs about ").and_then(|(_, rest)| rest.split_once(" at its smallest"));
        let Some((amount, resource)) = need.and_then(|(need, _)| need.split_once(' ')) else { return false };
        let option = match resource {
            "LUTs" => "--max-luts=",
            "DSP blocks" => "--max-dsps=",
            _ => "--max-brams=",
        };
        self.options.retain(|it| !it.starts_with(option));
        self.options.push(format!("{option}{amount}"));
        true
    }

    /// Which stage made the hardware wrong, as far as interpreting the graph after each pass can tell.
    pub(crate) fn suspect(&self, binary: &Path) -> Result<String> {
        Ok(match self.run_with(binary, &[("RHLS_COMPARE_PASSES", "1")])? {
            Verdict::Failed(Failure { kind: Kind::Crash, summary, .. }) => summary,
            Verdict::Failed(Failure { log, .. }) if log.contains("passes were not compared") => "unknown".to_owned(),
            _ => "one before or after the graph's passes, which agree in the interpreter".to_owned(),
        })
    }

    fn run_with(&self, binary: &Path, environment: &[(&str, &str)]) -> Result<Verdict> {
        let folder = scratch()?;
        self.write_sources(folder.path())?;
        let binary = std::path::absolute(binary).cannot("find", binary)?;
        let mut command = Command::new("timeout");
        command.current_dir(&folder).arg(MAX_SECONDS).arg(binary).args(self.arguments()).args(["-o", "."]);
        // These runs are short, so building the simulator is what takes the time.
        command.env("CXXFLAGS", "-O0").env(Tool::Verilator.variable(), verilator()?);
        let output = output(command.envs(environment.iter().copied()))?;
        let verilog = folder.path().join(format!("{}.v", self.top));
        let verdict = self.judge(&output, verilog.exists());
        if matches!(verdict, Verdict::Failed(_)) {
            return Ok(verdict);
        }
        let Err(log) = rhls_tests::lint(&mut Command::new(verilator()?), &verilog) else { return Ok(verdict) };
        let summary = log.lines().next().unwrap_or_default().to_owned();
        Ok(Verdict::Failed(Failure { kind: Kind::BadVerilog, summary, log }))
    }

    /// `is_compiled` says whether rhls has come as far as Verilog.
    fn judge(&self, output: &Output, is_compiled: bool) -> Verdict {
        let (printed, log) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        let expected = self.expected.as_deref().expect("the plain build has run");
        let failed = |kind, summary| Verdict::Failed(Failure { kind, summary, log: log.clone().into_owned() });
        // Warnings come first, and may use any words.
        let error = log.strip_prefix("error").or(log.split_once("\nerror").map(|(_, rest)| rest)).unwrap_or_default();
        let has_trapped = is_compiled && error.contains(OVERLAP_TRAP);
        if !output.status.success() && !has_trapped {
            return failed(kind_of(output, error, is_compiled), summary(output, &log));
        }
        if printed != expected && !(has_trapped && expected.starts_with(&*printed)) {
            return failed(Kind::Mismatch, first_difference(&printed, expected));
        }
        if !has_trapped {
            return Verdict::Passed;
        }
        let call = printed.lines().rfind(|line| line.starts_with("call ")).unwrap_or_default();
        if !call.ends_with(OVERLAPS) {
            return failed(Kind::NeedlessTrap, format!("the arguments do not overlap in {call}"));
        }
        if !self.may_trap {
            return failed(Kind::NeedlessTrap, "the accesses are affine, so the result must be right".to_owned());
        }
        Verdict::Trapped
    }

    /// Writes the sources, what rhls printed, what the program should print, and a script that runs it again.
    pub(crate) fn save(&self, folder: &Path, failure: &Failure) -> Result<()> {
        self.write_sources(folder)?;
        write(&folder.join("log.txt"), &failure.log)?;
        write(&folder.join("expected.txt"), self.expected.as_deref().unwrap_or_default())?;
        write(&folder.join("run.sh"), format!("cargo rhls {} \"$@\"\n", self.arguments().join(" ")))
    }

    fn write_sources(&self, folder: &Path) -> Result<()> {
        self.files.iter().try_for_each(|(name, text)| write(&folder.join(name), text))
    }

    fn arguments(&self) -> Vec<String> {
        let mut words = vec!["cosim".to_owned()];
        words.extend(self.files.iter().map(|(name, _)| name.to_string()).filter(|name| !name.ends_with(".h")));
        words.extend([format!("--top={}", self.top), format!("--max-cycles={MAX_CYCLES}")]);
        [words, self.preprocessor.clone(), self.options.clone()].concat()
    }
}

/// The program behind the `verilator` script, which takes longer to start than a small design takes to compile.
fn verilator() -> Result<PathBuf> {
    let script = Tool::Verilator.find()?;
    Ok(Some(script.with_file_name("verilator_bin")).filter(|program| program.exists()).unwrap_or(script))
}

fn kind_of(output: &Output, error: &str, is_compiled: bool) -> Kind {
    match output.status.code() {
        Some(TIMED_OUT) => Kind::Timeout,
        Some(DIAGNOSED) if !is_compiled => Kind::Refusal,
        Some(DIAGNOSED) if error.contains("did not finish") => Kind::EndlessHardware,
        Some(DIAGNOSED) if error.contains("`verilator` failed") || error.contains("`verilator_bin` failed") => {
            Kind::BadVerilog
        }
        Some(DIAGNOSED) => Kind::Mismatch,
        _ => Kind::Crash,
    }
}

fn summary(output: &Output, log: &str) -> String {
    // A panic's place names the stage, and its message is on the next line.
    let panic = log.split_once("panicked at ").map(|(_, rest)| rest.lines().take(2).collect::<Vec<_>>().join(" "));
    let first = log.lines().find(|line| line.to_lowercase().contains("error")).map(str::to_owned);
    panic.or(first).unwrap_or_else(|| output.status.to_string())
}

fn first_difference(printed: &str, expected: &str) -> String {
    let same = printed.lines().zip(expected.lines()).take_while(|(printed, expected)| printed == expected).count();
    let [printed, expected] = [printed, expected].map(|text| text.lines().nth(same).unwrap_or_default());
    format!("the program prints `{printed}` in line {}, but its plain build prints `{expected}`", same + 1)
}

pub(crate) fn output(command: &mut Command) -> Result<Output> {
    command.output().cannot("run", Path::new(command.get_program()))
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;

    use super::*;

    fn verdict(may_trap: bool, printed: &str, error: &str) -> String {
        let expected = Some("call 1\n7\ncall 2 overlaps\n8\n".to_owned());
        let status = ExitStatus::from_raw(if error.is_empty() { 0 } else { DIAGNOSED << 8 });
        let output = Output { status, stdout: printed.into(), stderr: error.into() };
        match (Trial { may_trap, expected, ..Trial::new(Vec::new(), "kernel") }).judge(&output, true) {
            Verdict::Passed => "passed".to_owned(),
            Verdict::Trapped => "trapped".to_owned(),
            Verdict::Failed(failure) => failure.kind.to_string(),
        }
    }

    #[test]
    fn only_the_plain_builds_text_or_a_trap_on_overlap_will_do() {
        let trap = "error: the hardware trapped: arguments overlap";
        assert_eq!(verdict(true, "call 1\n7\ncall 2 overlaps\n8\n", ""), "passed");
        assert_eq!(verdict(true, "call 1\n7\ncall 2 overlaps\n9\n", ""), "mismatch");
        assert_eq!(verdict(true, "call 1\n7\n", ""), "mismatch");
        assert_eq!(verdict(true, "call 1\n7\ncall 2 overlaps\n", trap), "trapped");
        assert_eq!(verdict(true, "call 1\n6\ncall 2 overlaps\n", trap), "mismatch");
        assert_eq!(verdict(true, "call 1\n", trap), "needless trap");
        assert_eq!(verdict(false, "call 1\n7\ncall 2 overlaps\n", trap), "needless trap");
    }
}
