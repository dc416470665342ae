//! The middle of the compiler: from LLVM modules to the optimised graph of word accesses.

mod compare;
mod limits;
#[cfg(test)]
mod tests;
mod tune;

use self::compare::Comparison;
use crate::graph::{Graph, MemoryKind, Op};
use crate::logic::Scope;
use crate::signature::Kernel;
use crate::{Diagnostic, Diagnostics, LlvmModule, Options, Schedule, Stage, llvm, memory, optimize};

/// If this is set in the environment, the graph is interpreted after each pass, to find the one that miscompiles.
const COMPARE_PASSES: &str = "RHLS_COMPARE_PASSES";

/// How often the stages of a nest are searched for smaller nests to cut.
const MOST_CUTS: u32 = 3;

pub(crate) fn build(
    modules: &[LlvmModule],
    kernel: &Kernel,
    options: &Options,
    warnings: &mut Vec<Diagnostic>,
    dumps: &mut Vec<(Stage, String)>,
) -> Result<Graph, Diagnostics> {
    let context = inkwell::context::Context::create();
    let mut prepared = llvm::prepare(&context, modules, kernel, options)?;
    warnings.append(&mut prepared.warnings);
    if options.emit.contains(&Stage::Llvm) {
        dumps.push((Stage::Llvm, prepared.module.print_to_string().to_string_lossy().into_owned()));
    }
    let graph = llvm::lower(&prepared, kernel)?;
    let mut comparison = std::env::var_os(COMPARE_PASSES).map(|_| Comparison::default());
    let graph = refine(graph, options, warnings, |pass, graph| {
        if cfg!(debug_assertions) {
            graph.verify(pass);
        }
        comparison.iter_mut().for_each(|comparison| comparison.check(pass, graph));
    })?;
    if let Some(Err(stop)) = comparison.as_ref().map(Comparison::calls) {
        warnings.push(Diagnostic::warning(format!("the passes were not compared: invented inputs lead to {stop:?}")));
    }
    if options.emit.contains(&Stage::Graph) {
        dumps.push((Stage::Graph, graph.to_string()));
    }
    Ok(graph)
}

/// Runs the passes on a graph fresh from lowering. `watch` sees it first, and then the result of each.
fn refine(
    graph: Graph,
    options: &Options,
    warnings: &mut Vec<Diagnostic>,
    mut watch: impl FnMut(&str, &Graph),
) -> Result<Graph, Diagnostics> {
    watch("lower", &graph);
    limits::check(&graph)?;
    let graph = optimize::align::run(&graph);
    watch("align variables", &graph);
    let mut graph = memory::lower(&graph, options, warnings)?;
    watch("lower memory", &graph);
    for (name, pass) in optimize::PASSES {
        graph = pass(&graph);
        watch(name, &graph);
    }
    // What needs no waiting is tried first.
    let fixed = &Options { schedule: Schedule::Static, ..options.clone() };
    if let Some(faster) = tune::attempt(&graph, &optimize::REUSE, fixed) {
        // The words that are now loaded in front of a loop may just have been stored.
        graph = optimize::forward::run(&faster);
        watch(optimize::REUSE.name, &graph);
    }
    let mut apply = |name: &str, graph: &mut Graph, change: &dyn Fn(&Graph) -> Option<Graph>| {
        change(graph).map(|changed| *graph = changed).inspect(|()| watch(name, graph)).is_some()
    };
    let fetch = |graph: &Graph| optimize::fetch::run(graph, options.memory_latency);
    let flatten = |options| move |graph: &Graph| tune::attempt(graph, &optimize::FLATTEN, options);
    apply(optimize::BYPASS.name, &mut graph, &|graph| tune::attempt(graph, &optimize::BYPASS, options));
    apply("fetch into channels", &mut graph, &fetch);
    while apply(optimize::FLATTEN.name, &mut graph, &flatten(fixed)) {}
    let mut is_cut = false;
    for _ in 0..MOST_CUTS {
        if !apply("decouple", &mut graph, &|graph| optimize::decouple::run(graph, options)) {
            break;
        }
        is_cut = true;
        apply("fetch into channels", &mut graph, &fetch);
    }
    let may_wait = is_cut || graph.tables.memories.values().any(|memory| memory.kind == MemoryKind::Bus);
    while may_wait && apply(optimize::FLATTEN.name, &mut graph, &flatten(options)) {}
    apply(optimize::OCCASIONAL.name, &mut graph, &|graph| tune::attempt(graph, &optimize::OCCASIONAL, options));
    while apply("wrap stages", &mut graph, &optimize::blocks::run) {}
    warnings.extend(tune::unmet(&graph));
    warnings.extend(idleness(&graph));
    Ok(graph)
}

/// A warning if nothing can tell whether the kernel has run.
fn idleness(graph: &Graph) -> Option<Diagnostic> {
    let top = &graph.regions[Scope::TOP];
    let is_seen = |(_, op): (_, &Op)| match op {
        Op::Store(memory, _) => graph.tables.memories[*memory].is_outside(),
        Op::Push(channel) | Op::Pop(channel) => graph.tables.channels[*channel].port().is_some(),
        op => matches!(op, Op::Print(_) | Op::Abort),
    };
    (graph.outputs.is_empty() && !graph.operations().any(is_seen)).then(|| {
        Diagnostic::warning(format!("the kernel `{}` has no effect", top.facts.name))
            .at(top.facts.span.clone(), "it returns nothing and writes nothing that its caller can see")
            .help("return the result, or write it through an argument")
    })
}
