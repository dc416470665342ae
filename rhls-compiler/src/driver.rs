//! Runs the stages in order.

use crate::insight::{self, Insight};
use crate::netlist::verilog;
use crate::report::Report;
use crate::signature::Kernel;
use crate::{Diagnostic, Diagnostics, Options, Stage, bus, generate, middle, schedule, summary};

/// One LLVM module, as text or bitcode.
#[derive(Clone, Debug)]
pub struct LlvmModule {
    /// What messages call it: the path of the file it came from.
    pub name: String,
    /// The contents of a `.ll` or `.bc` file.
    pub bytes: Vec<u8>,
}

/// A compiled kernel.
#[derive(Clone, Debug)]
pub struct Design {
    /// Self-contained Verilog-2005.
    pub verilog: String,
    /// The contents of `report.json`.
    pub report: Report,
    /// What the user should know, although it did not stop the compiler.
    pub warnings: Vec<Diagnostic>,
    /// The text of each stage named in [`Options::emit`].
    pub dumps: Vec<(Stage, String)>,
    /// If [`Options::profile`] is set.
    pub insight: Option<Insight>,
}

/// A pipeline gets a stage for each cycle that it waits for memory.
const MAX_MEMORY_LATENCY: u32 = 1024;

/// Links `modules` and compiles `kernel` to hardware.
pub fn compile(modules: &[LlvmModule], kernel: &Kernel, options: &Options) -> Result<Design, Diagnostics> {
    if options.memory_latency > MAX_MEMORY_LATENCY {
        let message = format!("cannot plan for a memory latency of more than {MAX_MEMORY_LATENCY} cycles");
        return Err(Diagnostic::error(message).help("plan for less: the hardware is right at any latency").into());
    }
    let (mut warnings, mut dumps) = (Vec::new(), Vec::new());
    let graph = middle::build(modules, kernel, options, &mut warnings, &mut dumps)?;
    let buses = bus::Plan::new(&graph, options, &mut warnings);
    let options =
        &Options { memory_latency: buses.as_ref().map_or(options.memory_latency, |it| it.latency), ..options.clone() };
    let core = buses.as_ref().map(|_| Kernel { name: bus::Plan::core_name(kernel), ..kernel.clone() });
    let schedule = schedule::run(&graph, options);
    schedule.check(&graph);
    warnings.extend(schedule.unmet_requests(&graph));
    if options.emit.contains(&Stage::Schedule) {
        dumps.push((Stage::Schedule, schedule.text(&graph)));
    }
    let probes = if options.profile { insight::probes(&graph, &schedule) } else { Vec::new() };
    let insight = options.profile.then(|| insight::of(&graph, &schedule, &probes));
    let (mut netlist, mut interface) =
        generate::run(&graph, &schedule, core.as_ref().unwrap_or(kernel), options, &probes);
    if options.emit.contains(&Stage::Netlist) {
        dumps.push((Stage::Netlist, netlist.text()));
    }
    let mut verilog = verilog::print(&netlist, options.device);
    if let Some(buses) = buses {
        let (adapters, outer) = buses.wrap(kernel, &interface)?;
        (verilog, interface) = (verilog + &adapters, outer);
    }
    let report = summary::report(&kernel.name, &graph, &schedule, interface, netlist.area(), options);
    verilog += &graph.tables.verilog;
    Ok(Design { verilog, report, warnings, dumps, insight })
}
