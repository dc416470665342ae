//! The middle of the compiler: from LLVM modules to the optimised graph of word accesses.

mod compare;
mod limits;
mod loops;
#[cfg(test)]
mod tests;
mod tune;

use self::compare::Comparison;
use crate::graph::{Graph, Op};
use crate::logic::Scope;
use crate::signature::Kernel;
use crate::{Diagnostic, Diagnostics, LlvmModule, Options, Stage, llvm, memory, optimize};

/// If this is set in the environment, the graph is interpreted after each pass, to find the one that miscompiles.
const COMPARE_PASSES: &str = "RHLS_COMPARE_PASSES";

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
    mut graph: Graph,
    options: &Options,
    warnings: &mut Vec<Diagnostic>,
    mut watch: impl FnMut(&str, &Graph),
) -> Result<Graph, Diagnostics> {
    graph.tables.resources = options.device.resources();
    watch("lower", &graph);
    limits::check(&graph)?;
    let graph = optimize::align::run(&graph);
    watch("align variables", &graph);
    let split = optimize::choices::run(&graph, options).inspect(|split| watch("split choices", split));
    let graph = split.unwrap_or(graph);
    let mut graph = memory::lower(&graph, options, warnings)?;
    watch("lower memory", &graph);
    for (name, pass) in optimize::PASSES {
        graph = pass(&graph);
        watch(name, &graph);
    }
    let graph = loops::improve(graph, options, &mut watch);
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
