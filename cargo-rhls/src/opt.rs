//! `cargo rhls opt`

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use rhls_build::internal::{Result, read, read_module};
use rhls_compiler::{Device, Options, Schedule, modules, pass_names, run_passes};

use crate::print;
use crate::shared::{clock, named};

/// Print LLVM IR or a region graph after passes of rhls
#[derive(clap::Args)]
pub(crate) struct Opt {
    /// The passes to run, in order
    #[arg(long, value_name = "P,Q", value_delimiter = ',', value_parser = known_passes())]
    passes: Vec<String>,
    /// A .ll, .bc or .graph file
    file: PathBuf,
    /// For LLVM IR: make taking a function's address an error
    #[arg(long)]
    direct_calls_only: bool,
    /// For a graph: the clock to plan for
    #[arg(long, value_name = "F", value_parser = clock, default_value_t = Options::default().clock_mhz)]
    clock_mhz: f64,
    /// For a graph: the FPGA whose delays are planned for
    #[arg(long, value_name = "D", value_parser = named::<Device>)]
    device: Option<Device>,
    /// For a graph: auto, static or dynamic
    #[arg(long, value_name = "S", value_parser = named::<Schedule>)]
    schedule: Option<Schedule>,
    /// For a graph: the cycles that a memory port takes to answer
    #[arg(long, value_name = "N", default_value_t = Options::default().memory_latency)]
    memory_latency: u32,
}

fn known_passes() -> PossibleValuesParser {
    PossibleValuesParser::new(modules::PASSES.into_iter().chain(pass_names()))
}

impl Opt {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let usual = Options::default();
        let options = Options {
            direct_calls_only: self.direct_calls_only,
            clock_mhz: self.clock_mhz,
            device: self.device.unwrap_or(usual.device),
            schedule: self.schedule.unwrap_or(usual.schedule),
            memory_latency: self.memory_latency,
            ..usual
        };
        let name = self.file.display().to_string();
        // `--emit graph` gives its file the second ending.
        let text = if name.ends_with(".graph") || name.ends_with(".graph.txt") {
            let (text, warnings) =
                run_passes(&name, &String::from_utf8_lossy(&read(&self.file)?), &self.passes, &options)?;
            for warning in warnings {
                eprintln!("{warning}");
            }
            text
        } else {
            modules::opt(&read_module(&self.file)?, &self.passes, &options)?
        };
        print(text.trim_end());
        Ok(ExitCode::SUCCESS)
    }
}
