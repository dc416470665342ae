//! `cargo rhls cosim`

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::slice;

use rhls_build::internal::{Cosimulation, Outcome, Result, read, scratch};
use rhls_compiler::interface::Queue;
use serde_json::json;

use crate::job::{only_kernel, show_dumps, simulate, warn};
use crate::shared::{Shared, ending_in};
use crate::text::counted;
use crate::{depths, print, synth};

/// Run a program with its kernel done by the Verilog, and compare every call with the native function
#[derive(clap::Args)]
pub(crate) struct Cosim {
    #[command(flatten)]
    shared: Shared,
    /// Stall memory ports and streams, and vary the latency of memory, at random, from this seed
    #[arg(long, value_name = "N")]
    stall_seed: Option<u64>,
    /// Write the signals to this .fst or .vcd file
    #[arg(long, value_name = "FILE", value_parser = ending_in(&["fst", "vcd"]))]
    waveform: Option<PathBuf>,
    /// Simulate this Verilog in place of the generated one; its module must have the same name and ports
    #[arg(long, value_name = "FILE")]
    verilog: Option<PathBuf>,
    /// Also write NAME.v and report.json to this folder
    // With --verilog it could replace the very file that the user has edited.
    #[arg(short, long, value_name = "DIR", conflicts_with = "verilog")]
    output: Option<PathBuf>,
    /// If the hardware deadlocks, deepen its streams until it does not, and write their depths to rhls.toml
    #[arg(long, conflicts_with = "verilog")]
    write_depths: bool,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

impl Cosim {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let verilog = self.verilog.as_deref().map(read).transpose()?;
        let output = self.output.as_deref();
        output.map(|folder| synth::clear(folder, self.shared.top.as_deref())).transpose()?;

        let mut job = self.shared.load()?;
        job.check_runs_natively("co-simulate")?;
        job.prepare_for_software();
        let program = job.translate(scratch()?.path())?;
        let kernel = only_kernel(&program)?;
        loop {
            let design = job.compile(&program, kernel)?;
            match output {
                Some(folder) => drop(synth::save(folder, slice::from_ref(kernel), slice::from_ref(&design))?),
                None => show_dumps(&design),
            }
            let outcome = simulate(&Cosimulation {
                verilog: verilog.as_deref().unwrap_or(design.verilog.as_bytes()),
                arguments: &self.arguments,
                stall_seed: self.stall_seed,
                waveform: self.waveform.as_deref(),
                ..job.cosimulation(&program, kernel, &design)
            })?;
            let queues = &design.report.interface.queues;
            if self.write_depths && depths::deepen(&mut job.options.depths, queues, &outcome) {
                continue;
            }
            if self.write_depths && outcome.failure.is_none() {
                depths::save(&job, &kernel.name, &job.options.depths)?;
            }
            return Ok(conclude(&kernel.name, &outcome, queues, job.json));
        }
    }
}

fn conclude(kernel: &str, outcome: &Outcome, queues: &[Queue], json: bool) -> ExitCode {
    let Outcome { calls, cycles, agreed, failure, warnings, .. } = outcome;
    warn(warnings);
    let own = queues.iter().enumerate().filter(|(_, queue)| !queue.added);
    let fills: Vec<(&Queue, u64)> =
        own.map(|(at, queue)| (queue, outcome.fills.get(&at).copied().unwrap_or(0))).collect();
    for (Queue { name, depth, .. }, fill) in &fills {
        let advice =
            if fill < depth { format!("a depth of {} would do", fill.max(&1)) } else { "it was full".to_owned() };
        eprintln!("`{name}` held at most {fill} of {depth} values; {advice}");
    }
    match failure {
        Some(failure) => eprintln!("{failure}"),
        // Standard output is the program's.
        None => eprintln!("`{kernel}` passed: {}, {}", counted(*calls, "call"), counted(*cycles, "cycle")),
    }
    if json {
        let mut object = json!({ "passed": failure.is_none(), "agreed": agreed, "calls": calls, "cycles": cycles });
        if !fills.is_empty() {
            let entry = |(queue, fill): &(&Queue, u64)| json!({ "name": queue.name, "depth": queue.depth, "highest_fill": fill });
            object["queues"] = fills.iter().map(entry).collect();
        }
        if let Some(failure) = failure {
            object["error"] = failure.to_string().into();
        }
        print(object);
    }
    if failure.is_none() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
