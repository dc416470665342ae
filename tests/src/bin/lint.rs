//! Lints the Verilog file that is its argument, for the `RUN:` lines of tests.

use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let file = std::env::args_os().nth(1).expect("a file is given");
    let Err(report) = rhls_tests::lint(&mut Command::new("verilator"), file.as_ref()) else { return ExitCode::SUCCESS };
    eprintln!("{report}");
    ExitCode::FAILURE
}
