//! The `cargo rhls` command.

mod board;
mod config_file;
mod cosim;
mod depths;
mod doctor;
mod explore;
mod html;
mod implement;
mod job;
mod new;
mod opt;
mod progress;
mod report;
mod shared;
mod summary;
mod synth;
mod text;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use rhls_build::internal::Result;

/// High-level synthesis: C, C++, OpenCL C, Rust and LLVM IR to Verilog.
#[derive(Parser)]
#[command(name = "cargo-rhls", bin_name = "cargo rhls", version)]
enum Command {
    Synth(synth::Synth),
    Cosim(cosim::Cosim),
    Impl(implement::Impl),
    Board(board::Board),
    Report(report::Report),
    Explore(explore::Explore),
    Opt(opt::Opt),
    New(new::New),
    Doctor(doctor::Doctor),
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        match self {
            Command::Synth(command) => command.run(),
            Command::Cosim(command) => command.run(),
            Command::Impl(command) => command.run(),
            Command::Board(command) => command.run(),
            Command::Report(command) => command.run(),
            Command::Explore(command) => command.run(),
            Command::Opt(command) => command.run(),
            Command::New(command) => command.run(),
            Command::Doctor(command) => command.run(),
        }
    }
}

/// Prints a command's result. A reader that has gone away, such as `head`, is no failure.
pub(crate) fn print(text: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

fn main() -> ExitCode {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    // Cargo repeats the name of the subcommand.
    if words.get(1).is_some_and(|word| word == "rhls") {
        words.remove(1);
    }
    let json = words.iter().take_while(|word| *word != "--").any(|word| word == "--json");
    Command::parse_from(words).run().unwrap_or_else(|error| {
        eprintln!("{error}");
        if json {
            print(serde_json::json!({ "passed": false, "error": error.to_string() }));
        }
        ExitCode::FAILURE
    })
}
