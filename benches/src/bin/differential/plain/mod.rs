//! Builds a program with ordinary compilers and nothing of rhls. What it prints is the expected result.

use std::path::Path;
use std::process::Command;

use rhls_build::internal::{Result, Tool, scratch, write};

use crate::trial::{Failure, Kind, Trial, output};

const STREAMS_IN_C: &str = include_str!("rhls.h");

const STREAMS_IN_RUST: &str = "
mod rhls {
    pub struct Stream<T>(std::collections::VecDeque<T>);
    impl<T> Stream<T> {
        pub fn with_depth(_: usize) -> Self { Self(Default::default()) }
        pub fn write(&mut self, value: T) { self.0.push_back(value) }
        pub fn read(&mut self) -> T { self.0.pop_front().unwrap() }
    }
}
";

/// Ends a run that takes too many steps. Unlike a time limit, this chooses the same programs on every machine.
const STEP_LIMIT: &str = r#"
void _Exit(int);
__attribute__((no_sanitize("coverage"))) void __sanitizer_cov_trace_pc(void) {
    static int steps;
    if (++steps > MOST_STEPS) _Exit(1);
}
"#;

/// What the program prints. It fails if it does not end soon, or has undefined behaviour that clang can find.
pub(crate) fn run(trial: &Trial) -> Result<Result<String, Failure>> {
    let folder = scratch()?;
    let mut commands = Vec::new();
    let mut clang = Tool::Clang.command()?;
    for (name, text) in &trial.files {
        if name.ends_with(".rs") {
            commands.push(rustc(text, &trial.rust_exports, folder.path())?);
        } else {
            write(&folder.path().join(name), text)?;
            clang.args((!name.ends_with(".h")).then_some(name));
        }
    }
    if !commands.is_empty() {
        clang.arg("libkernel.a");
    }
    write(&folder.path().join("rhls.h"), STREAMS_IN_C)?;
    write(&folder.path().join("step_limit.c"), STEP_LIMIT)?;
    clang.args(&trial.preprocessor).arg(format!("-DMOST_STEPS={}", trial.most_steps));
    clang.args(["-I.", "step_limit.c", "-lm", "-o", "plain", "-Werror=uninitialized", "-Werror=return-type"]);
    clang.args(["-fsanitize=undefined", "-fsanitize-trap=all", "-fno-sanitize-link-runtime"]);
    // With clang 16 this check needs the C++ runtime. No generator calls through a pointer.
    clang.arg("-fno-sanitize=function");
    // Nothing links the C++ library.
    clang.args(["-fno-threadsafe-statics", "-fno-sanitize=vptr", "-fno-exceptions"]);
    clang.arg("-fsanitize-coverage=bb,no-prune,trace-pc");
    commands.extend([clang, Command::new(folder.path().join("plain"))]);

    let mut printed = Vec::new();
    for mut command in commands {
        let ended = output(command.current_dir(&folder))?;
        if !ended.status.success() {
            let name = Path::new(command.get_program()).file_name().unwrap_or_default().display();
            let (summary, log) =
                (format!("`{name}` failed ({})", ended.status), String::from_utf8_lossy(&ended.stderr));
            return Ok(Err(Failure { kind: Kind::UnsoundProgram, summary, log: log.into_owned() }));
        }
        printed = ended.stdout;
    }
    Ok(Ok(String::from_utf8_lossy(&printed).into_owned()))
}

/// The command that makes `libkernel.a` of a Rust kernel without its attributes, each of which has its own line.
fn rustc(kernel: &str, exports: &str, folder: &Path) -> Result<Command> {
    let lines: Vec<&str> = kernel.lines().filter(|line| !line.trim_start().starts_with("#[")).collect();
    write(&folder.join("kernel.rs"), lines.join("\n") + STREAMS_IN_RUST + exports)?;
    let mut rustc = Tool::Rustc.command()?;
    rustc.args(["kernel.rs", "--edition=2024", "--crate-type=staticlib", "-Cpanic=abort"]);
    Ok(rustc)
}
