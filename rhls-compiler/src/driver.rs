//! The phases of the compiler, and the passes over the graph, in their order.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use crate::analysis::orders::ProvedOrders;
use crate::base::{Diagnostic, Diagnostics, Severity};
use crate::device::Area;
use crate::estimate::{self, AreaByLine};
use crate::generate::{self, adapters};
use crate::ir::{self, Graph};
use crate::llvm::api::debug;
use crate::llvm::{self, Variant};
use crate::netlist::origin::Origins;
use crate::netlist::verilog::{self, Printed};
use crate::plan::budget::Phases;
use crate::plan::calls::Overlapped;
use crate::plan::fit::{self, Terms};
use crate::plan::manager::{Addressing, Manager, PassRun, Snapshot};
use crate::plan::overlap::{Build, Compiler, Source};
use crate::plan::settle::Calls;
use crate::plan::{self, passes, ports};
use crate::report::insight::{self, Insight, Profile};
use crate::report::{Report, summary};
use crate::schedule::Schedule;
use crate::spec::directive::did_you_mean;
use crate::spec::economy::Economy;
use crate::spec::signature::Kernel;
use crate::spec::{LlvmModule, Options, Stage};

/// A compiled kernel.
#[derive(Clone, Debug)]
pub struct Design {
    /// Self-contained Verilog-2005.
    pub verilog: String,
    /// What its nets stand for.
    pub origins: Origins,
    /// The contents of `report.json`.
    pub report: Report,
    /// What the user should know, although it did not stop the compiler.
    pub warnings: Vec<Diagnostic>,
    /// The text of each stage named in [`Options::emit`].
    pub dumps: Vec<(Stage, String)>,
    /// If [`Options::profile`] is set.
    pub insight: Option<Insight>,
}

/// Links `modules` and compiles `kernel` to hardware.
pub fn compile(modules: &[LlvmModule], kernel: &Kernel, options: &Options) -> Result<Design, Diagnostics> {
    plan::limits::check_options(options)?;
    let proved_orders = &ProvedOrders::default();
    let smallest = fit::choose(options, |terms| Sources { modules, kernel, terms, proved_orders }.compile())?;
    let Compiled { build, schedule, overlapped, profile, hardware: Hardware { module, lines }, unmet } = smallest;
    let Build { source, graph, warnings, history, nests, .. } = build;
    let generate::Module { netlist, interface } = module;

    let excess = fit::explain_excess(&kernel.name, &graph, &lines, options);
    let (errors, over_device) = excess.into_iter().partition(|message| message.severity == Severity::Error);
    Diagnostics::check(errors)?;
    let too_fast = Vec::from_iter(plan::clock::check(&kernel.name, &netlist, &schedule.timing, options));
    let warnings = [source.warnings, warnings, schedule.warnings(&graph), unmet, over_device, too_fast].concat();
    let warnings = Diagnostics::distinct(warnings);

    let mut dumps = Vec::new();
    for &stage in &options.emit {
        let text = match stage {
            Stage::Llvm => source.text.clone().expect("it was asked for"),
            Stage::Passes => text_of_passes(&history),
            Stage::Graph => graph.to_string(),
            Stage::Schedule => schedule.text(&graph),
            Stage::Netlist => netlist.text(),
        };
        dumps.push((stage, text));
    }

    let Printed { text, origins } = verilog::print(&netlist, options.device);
    let verilog = text + &graph.tables.verilog;
    let mut report = summary::report(&kernel.name, &graph, &schedule, nests, interface, lines.total(), options);
    if let Some(overlapped) = &overlapped {
        summary::restate(&mut report, overlapped);
    }
    let insight = options.profile.then(|| {
        let functions = insight::by_function(&lines, &source.functions);
        insight::of(&graph, &schedule, &profile, functions)
    });
    Ok(Design { verilog, origins, report, warnings, dumps, insight })
}

/// Each graph under a line that names the pass it went into, in the form that LLVM's `split-file` takes apart.
fn text_of_passes(history: &[PassRun]) -> String {
    let mut text = String::new();
    for (number, PassRun { pass, before }) in history.iter().enumerate() {
        text += &format!("//--- {number:02}-{pass}.graph\n{}\n", before.as_deref().unwrap_or_default());
    }
    text
}

/// The names of the passes that [`run_passes`] knows.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    passes::ALL.iter().map(|pass| pass.name)
}

/// Reads the graph `text` of `file`, and gives its text after the passes of these `names`, and their warnings.
pub fn run_passes(
    file: &str,
    text: &str,
    names: &[String],
    options: &Options,
) -> Result<(String, Vec<Diagnostic>), Diagnostics> {
    plan::limits::check_options(options)?;
    let mut manager = Manager::new(ir::text::parse(file, text)?, options);
    for name in names {
        let Some(pass) = passes::ALL.iter().find(|pass| pass.name == name) else {
            let error = Diagnostic::error(format!("`{name}` is not a pass over a graph"));
            return Err(error.help(did_you_mean(name, pass_names())).into());
        };
        if !pass.takes.suits(manager.graph()) {
            let (message, help) = match pass.takes {
                Addressing::Bytes => ("still bytes", "take the graph from before `lower-memory`"),
                Addressing::Words => ("in words", "run `lower-memory` before it"),
            };
            return Err(Diagnostic::error(format!("`{name}` needs a graph whose memory is {message}"))
                .help(help)
                .into());
        }
        manager.run(pass)?;
    }
    let Snapshot { graph, warnings, .. } = manager.finish();
    Ok((graph.to_string(), [warnings, graph.tables.ledger.unmet_so_far()].concat()))
}

struct Sources<'a> {
    modules: &'a [LlvmModule],
    kernel: &'a Kernel,
    terms: &'a Terms,
    proved_orders: &'a ProvedOrders,
}

/// The kernel as it is built on some terms.
struct Compiled {
    build: Build,
    schedule: Schedule,
    /// What the module is made from, if its calls overlap.
    overlapped: Option<Overlapped>,
    profile: Profile,
    hardware: Hardware,
    /// A warning for each directive that it does not meet.
    unmet: Vec<Diagnostic>,
}

struct Hardware {
    module: generate::Module,
    lines: AreaByLine,
}

impl fit::Built for Compiled {
    fn build(&self) -> &Build {
        &self.build
    }

    fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    fn lines(&self) -> &AreaByLine {
        &self.hardware.lines
    }

    fn unmet(&self) -> &[Diagnostic] {
        &self.unmet
    }
}

impl Sources<'_> {
    fn compile(&self) -> Result<Compiled, Diagnostics> {
        let options = self.options();
        let build = plan::overlap::choose(self)?;
        let graph = &build.graph;
        let mut ledger = graph.tables.ledger.clone();
        plan::settle::after_passes(&build.bytes, graph, &mut ledger);
        let buses = ports::Plan::new(graph, &mut ledger);
        let schedule = plan::schedule(graph, options);
        schedule.check(graph);
        let profile = if options.profile { insight::profile(graph, &schedule) } else { Profile::default() };
        let (overlapped, mut hardware) = match self.overlap_calls(graph, &schedule, buses.as_ref())? {
            Some((overlapped, hardware)) => (Some(overlapped), hardware),
            None => (None, self.generate(graph, &schedule, buses.as_ref(), &profile)?),
        };
        // A profile is of one call at a time, and its probes are in the plain form.
        if options.profile && overlapped.is_some() {
            hardware.module = self.generate(graph, &schedule, buses.as_ref(), &profile)?.module;
        }
        let calls = match &buses {
            _ if overlapped.is_some() => Calls::InStages,
            Some(buses) if !buses.keeps_pipeline_full() => Calls::OneAtATime,
            _ => Calls::Directly,
        };
        plan::settle::after_schedule(graph, &schedule, calls, &mut ledger);
        Ok(Compiled { build, schedule, overlapped, profile, hardware, unmet: ledger.close() })
    }

    /// None if calls cannot overlap, or the module would then pass a limit.
    fn overlap_calls(
        &self,
        graph: &Graph,
        schedule: &Schedule,
        buses: Option<&ports::Plan>,
    ) -> Result<Option<(Overlapped, Hardware)>, Diagnostics> {
        let options = self.options();
        let Some(overlapped) = plan::calls::overlap(graph, schedule, buses, options) else { return Ok(None) };
        overlapped.schedule.check(&overlapped.graph);
        let hardware = self.generate(&overlapped.graph, &overlapped.schedule, buses, &Profile::default())?;
        let fits = fit::explain_excess(&self.kernel.name, graph, &hardware.lines, options).is_empty();
        Ok(fits.then_some((overlapped, hardware)))
    }

    /// Builds the module, with the adapters of its `buses` around it.
    fn generate(
        &self,
        graph: &Graph,
        schedule: &Schedule,
        buses: Option<&ports::Plan>,
        profile: &Profile,
    ) -> Result<Hardware, Diagnostics> {
        let Self { modules, kernel, terms: Terms { options, .. }, .. } = *self;
        let name = if buses.is_some() { ports::Plan::core_name(kernel) } else { kernel.name.clone() };
        let core = generate::run(graph, schedule, &name, &profile.probes, options.device);
        let module = match buses {
            Some(buses) => {
                let source = adapters::Source { modules, kernel, device: options.device, schedule, core: core.netlist };
                buses.wrap(source, &core.interface)?
            }
            None => core,
        };
        Ok(Hardware { lines: estimate::area_by_line(&module.netlist, options.device), module })
    }

    fn area(&self, graph: &Graph, schedule: &Schedule) -> Result<Area, Diagnostics> {
        let buses = ports::Plan::new(graph, &mut graph.tables.ledger.clone());
        Ok(self.generate(graph, schedule, buses.as_ref(), &Profile::default())?.lines.total())
    }
}

impl Compiler for Sources<'_> {
    fn options(&self) -> &Options {
        &self.terms.options
    }

    fn build(&self, variant: &Variant) -> Result<Build, Diagnostics> {
        let context = inkwell::context::Context::create();
        let options = self.options();
        let Economy { keeps_arrays, keeps_calls, .. } = self.terms.economy;
        let variant = Variant { keeps_arrays, merges_twins: keeps_calls, ..variant.clone() };
        let legal = llvm::legalize(&context, self.modules, self.kernel, options, &variant)?;
        let mut graph = llvm::lower(&legal, self.kernel)?;
        plan::endless::note(&mut graph);
        let unknown_streams = plan::stated_depths::impose(&mut graph, options)?;
        let is_emitted = options.emit.contains(&Stage::Llvm);
        let source = Source {
            text: is_emitted.then(|| legal.module.print_to_string().to_string_lossy().into_owned()),
            has_function_pointers: legal.has_function_pointers,
            functions: if options.profile { debug::functions_of_lines(&legal.module) } else { BTreeMap::new() },
            warnings: [legal.warnings, unknown_streams].concat(),
        };
        self.refine(graph, source)
    }

    fn refine(&self, mut graph: Graph, source: Source) -> Result<Build, Diagnostics> {
        self.terms.impose(&mut graph);
        plan::limits::check(&graph)?;
        let mut manager = Manager::new(graph, self.options());
        manager.share(self.proved_orders);
        manager.run(&passes::SPLIT_CHOICES)?;
        let bytes = manager.graph().clone();
        let phases = Phases { before: prepare, after: optimize, area: &|graph, schedule| self.area(graph, schedule) };
        let nests = ports::beats::spend(&mut manager, &phases)?;
        let Snapshot { graph, mut warnings, history } = manager.finish();
        warnings.extend(plan::effect::warn_if_none(&graph));
        Ok(Build { source, bytes, graph, warnings, history, nests })
    }
}

/// The passes before `add-lanes`. The planner may take their changes back, and then runs all the passes again.
fn prepare(manager: &mut Manager<'_>) -> Result<(), Diagnostics> {
    while manager.options().optimize && manager.run(&passes::INLINE)? {
        manager.run(&passes::FOLD_SHIFTS)?;
    }
    manager.run(&passes::FORWARD_TEMPORARIES)?;
    manager.run(&passes::REMOVE_FIRST_FLAGS)?;
    manager.repeat(&passes::FORWARD_FILLS)?;
    manager.run(&passes::DROP_FILLS)?;
    manager.run(&passes::SPLIT_FIELDS)?;
    manager.run(&passes::QUEUE_ARRAYS)?;
    manager.run(&passes::FIND_BUFFERS)?;
    manager.run(&passes::POOL_ARRAYS)?;
    Ok(())
}

/// Turns a graph's memory into words, and improves it. A pass relies on the earlier ones only for better results.
fn optimize(manager: &mut Manager<'_>) -> Result<(), Diagnostics> {
    use passes::*;

    // Loops.
    if manager.options().optimize {
        manager.run(&UNROLL_DATA_MOVERS)?;
    }
    if manager.run(&UNROLL)? {
        manager.run(&SHARE_ADDRESSES)?;
    }

    // Memory.
    manager.run(&ALIGN_VARIABLES)?;
    manager.run(&LOWER_MEMORY)?;
    plan::processes::check_registers(manager.graph())?;
    for pass in [
        PROMOTE_REGISTERS,
        DROP_STORES,
        MERGE_ACCESSES,
        FORWARD_LOADS,
        FOLD_TABLES,
        SPACE_ROTATIONS,
        NARROW,
        HOIST_INVARIANTS,
        SPLIT_BANKS,
    ] {
        manager.run(&pass)?;
    }

    if manager.run(&ROLL)? {
        manager.run(&NARROW)?;
    }

    // Scalars.
    for pass in [PAIR_PRODUCTS, REDUCE_STRENGTH, NARROW, BALANCE, NARROW] {
        manager.run(&pass)?;
    }

    // From here on passes weigh cycles, so they must know how long each port takes.
    manager.run(&PLAN_PORTS)?;

    // Pipelines. These come late, because they hide from the analyses what a loop counts.
    let Graph { tables, regions, .. } = manager.graph();
    let has_ping_pong = regions.values().any(|region| !region.facts.fresh.is_empty());
    let has_stages = tables.is_dataflow || has_ping_pong || tables.longest_bus_latency().is_some();
    if manager.run(&REUSE_LOADS)? {
        // The words that are now loaded in front of a loop may just have been stored.
        manager.run(&FORWARD_LOADS)?;
    }
    manager.run(&COPY_TABLES)?;
    manager.run(&REGROUP_SUMS)?;
    manager.run(&BYPASS_STORES)?;
    manager.run(&FETCH_INTO_CHANNELS)?;
    manager.run(&INTERLEAVE)?;
    manager.repeat(&FLATTEN_STATICALLY)?;

    // Processes.
    if has_stages {
        manager.repeat(&FLATTEN)?;
        manager.run(&PEEL_SEARCHES)?;
        manager.run(&HOIST_READS)?;
        let mut cuts = 0;
        while cuts < plan::limits::MOST_CUTS && manager.run(&DECOUPLE)? {
            manager.run(&FETCH_INTO_CHANNELS)?;
            cuts += 1;
        }
        if cuts > 0 {
            manager.repeat(&FLATTEN)?;
        }
    }
    manager.run(&WAIT_FOR_RARE_UPDATES)?;
    manager.repeat(&WRAP_STAGES)?;
    manager.run(&CAPTURE_VALUES)?;
    plan::processes::check(manager.graph())?;
    manager.run(&SPLIT_SLOW)?;
    manager.run(&SIZE_QUEUES)?;
    Ok(())
}
