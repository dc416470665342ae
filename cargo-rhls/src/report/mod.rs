//! `cargo rhls report`

mod advice;
mod flow;
mod invent;
mod listing;
mod profile;
pub(crate) mod remedy;
mod stages;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use minijinja::context;
use rhls_build::internal::{Cosimulation, Outcome, Program, Result, remove, scratch, write};
use rhls_compiler::signature::Kernel;
use rhls_compiler::{Design, Diagnostic, Severity};
use serde_json::json;

use self::profile::Profile;
use crate::job::{Job, only_kernel, show_dumps, simulate, warn};
use crate::shared::{Shared, ending_in};
use crate::text::counted;
use crate::{html, implement, print, summary};

/// Invented inputs may keep a kernel from ever ending.
const MOST_INVENTED_CYCLES: u64 = 20_000_000;
const NOT_SIMULATED: &str = "It was not simulated.";

/// Write an HTML page that shows where a kernel's cycles go, and what would make it faster
#[derive(clap::Args)]
pub(crate) struct Report {
    #[command(flatten)]
    shared: Shared,
    /// The page to write
    #[arg(short, long, value_name = "FILE.html", default_value = "report.html")]
    #[arg(value_parser = ending_in(&["html"]))]
    output: PathBuf,
    /// Also measure area and clock with Yosys and nextpnr
    #[arg(long = "impl")]
    implement: bool,
    /// Do not compile the kernel again to find the directives that help
    #[arg(long)]
    no_advice: bool,
    /// The arguments of the sources' `main`
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

/// The run that the cycles come from.
struct Run {
    /// A sentence on where its inputs came from.
    inputs: &'static str,
    outcome: Option<Outcome>,
    /// Why there is no outcome, or why it did not pass.
    problem: Option<Diagnostic>,
    is_failure: bool,
}

impl Report {
    pub(crate) fn run(self) -> Result<ExitCode> {
        remove(&self.output)?;
        let (mut job, work) = (self.shared.load()?, scratch()?);
        job.prepare_for_software();
        job.options.profile = true;
        let program = job.translate(work.path())?;
        let kernel = only_kernel(&program)?;
        let design = job.compile(&program, kernel)?;
        show_dumps(&design);
        let (insight, report) = (design.insight.as_ref().expect("it was asked for"), &design.report);

        let Run { inputs, outcome, problem, is_failure } = exercise(&job, &program, kernel, &design, &self.arguments)?;
        warn(problem.as_slice());
        let mut profile = Profile::new(kernel, insight, outcome.as_ref().map(|outcome| &outcome.counts[..]));
        if !self.no_advice {
            advice::add(&mut profile.parts, &job, &program, kernel, &design);
        }
        let (device, clock_mhz) = (report.device, report.clock_mhz);
        let measure = || implement::of_design(&design, &[implement::stored_seed(&job, &kernel.name)], work.path());
        let measured = self.implement.then(measure).transpose()?;
        if let Some(measured) = &measured {
            implement::warn_if_missed(&report.interface.module, measured, clock_mhz, true);
        }

        let (calls, cycles) = outcome.as_ref().map(|outcome| (outcome.calls, outcome.cycles)).unzip();
        let stages = stages::of(&profile.parts, cycles.unwrap_or(0));
        let bottleneck = stages.iter().find(|stage| stage.is_bottleneck).map(stages::Stage::in_words);
        let figures = json!({
            "stages": stages,
            "passed": !is_failure, "error": problem.as_ref().map(ToString::to_string), "name": kernel.name,
            "device": device, "clock_mhz": clock_mhz, "target": report.target,
            "inputs": inputs, "calls": calls, "cycles": cycles,
            "latency": report.latency, "estimated_area": report.estimated_area, "measured": measured,
            "functions": insight.functions, "lines": profile.lines, "loops": profile.parts.iter().map(|part| part.summary()).collect::<Vec<_>>(),
        });
        let found = outcome.iter().flat_map(|outcome| &outcome.warnings);
        let messages = problem.iter().chain(&program.warnings).chain(&design.warnings).chain(found);
        let page = context! {
            messages => messages.map(ToString::to_string).collect::<Vec<_>>(),
            has_overlap_copy => report.has_overlap_copy,
            capacity => device.capacity(),
            limits => job.sources.options_of(&program, kernel, &job.options).most_area(),
            files => listing::files(&mut profile),
            flow => flow::of(&profile.parts, &insight.stores, &stages),
            bottleneck => bottleneck,
            outline => profile.outline(),
            parts => profile.parts,
            ports => summary::ports(&report.interface).collect::<Vec<_>>(),
            memories => report.memories.iter().map(summary::memory_row).collect::<Vec<_>>(),
            ..minijinja::Value::from_serialize(&figures)
        };
        write(&self.output, html::render("report.html", page))?;

        if job.json {
            print(figures);
        } else {
            let took = calls.zip(cycles).map(|(calls, cycles)| (counted(cycles, "cycle"), counted(calls, "call")));
            took.iter()
                .for_each(|(cycles, calls)| print(format!("`{}` took {cycles} in {calls}. {inputs}", kernel.name)));
            bottleneck.iter().for_each(print);
            profile.parts.iter().filter_map(|part| part.advice_in_words()).for_each(print);
            print(format!("Wrote {}", self.output.display()));
        }
        Ok(if is_failure { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

/// Co-simulates with the sources' `main`, or else with invented inputs.
fn exercise(job: &Job, program: &Program, kernel: &Kernel, design: &Design, arguments: &[OsString]) -> Result<Run> {
    if let Err(error) = job.check_runs_natively("count cycles") {
        let problem = Some(Diagnostic { severity: Severity::Warning, ..error });
        return Ok(Run { inputs: NOT_SIMULATED, outcome: None, problem, is_failure: false });
    }
    let plain = job.cosimulation(program, kernel, design);
    if program.functions.iter().any(|name| name == "main") {
        let outcome = simulate(&Cosimulation { arguments, ..plain })?;
        warn(&outcome.warnings);
        let (problem, outcome) = (outcome.failure.clone(), Some(outcome).filter(|outcome| outcome.cycles > 0));
        return Ok(Run { inputs: "The inputs come from `main`.", is_failure: problem.is_some(), problem, outcome });
    }
    let without = |cause: String| Run {
        inputs: NOT_SIMULATED,
        outcome: None,
        problem: Some(
            Diagnostic::warning(format!("cannot count cycles: {cause}"))
                .help("add a C or C++ file whose `main` calls the kernel with real inputs"),
        ),
        is_failure: false,
    };
    let added = match invent::test_bench(kernel, &design.report.interface) {
        Ok(source) => invent::compile(&source)?,
        Err(cause) => return Ok(without(cause)),
    };
    let max_cycles = job.max_cycles.unwrap_or(MOST_INVENTED_CYCLES);
    let outcome = simulate(&Cosimulation { added: &added, max_cycles, ..plain })?;
    Ok(match &outcome.failure {
        Some(failure) => without(format!("with invented inputs, {}", failure.message)),
        None => Run { inputs: "The inputs are invented.", outcome: Some(outcome), problem: None, is_failure: false },
    })
}
