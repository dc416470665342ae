//! Warns of what has come to nothing once the graph's passes have run: a directive, or the whole kernel.

use super::trials::asks_for_flattening;
use crate::base::Diagnostic;
use crate::base::logic::Scope;
use crate::ir::{Graph, Op};
use crate::spec::directive::Request;

pub(crate) fn warnings(graph: &Graph) -> Vec<Diagnostic> {
    let mut warnings = idle_directives(graph);
    warnings.extend(idle_kernel(graph));
    warnings
}

/// Warnings for the directives about nests, dependences and streams that have had no effect.
fn idle_directives(graph: &Graph) -> Vec<Diagnostic> {
    let about_objects = graph.tables.objects.values().flat_map(|object| &object.directives);
    let not_streams = about_objects.filter(|directive| matches!(directive.request, Request::Stream { .. }));
    let mut warnings: Vec<Diagnostic> = not_streams
        .map(|it| {
            it.ignored("its variable is not used as a stream").help("an array stays one; declare a stream for a FIFO")
        })
        .collect();
    for region in graph.live_regions() {
        let facts = &graph.regions[region].facts;
        if let Some(directive) = asks_for_flattening(facts) {
            let cause = match graph.loop_depth(region) {
                0 | 1 if graph.is_innermost(region) => "no loop is around this one",
                _ => "the nest has other loops or calls in it, or would start its iterations less often",
            };
            warnings.push(directive.ignored(cause));
        }
        let promises = facts.directives.iter().filter(|it| matches!(it.directive.request, Request::Dependence { .. }));
        let misplaced = promises.filter(|_| !graph.is_loop(region));
        warnings.extend(
            misplaced.map(|it| it.directive.ignored("it is in no loop").help("put it in the body of the loop")),
        );
    }
    warnings
}

/// A warning if nothing can tell whether the kernel has run.
fn idle_kernel(graph: &Graph) -> Option<Diagnostic> {
    let top = &graph.regions[Scope::TOP];
    let is_seen = |(_, op): (_, &Op)| match op {
        Op::Store(memory, _) => graph.tables.memories[*memory].is_outside(),
        Op::Push(channel) | Op::Pop(channel) => graph.tables.channels[*channel].port().is_some(),
        Op::Load(memory, _) => graph.tables.memories[*memory].is_volatile,
        op => matches!(op, Op::Print(_) | Op::Abort | Op::Fence),
    };
    (graph.outputs.is_empty() && !graph.operations().any(is_seen)).then(|| {
        Diagnostic::warning(format!("the kernel `{}` has no effect", top.facts.name))
            .at(top.facts.span.clone(), "it returns nothing and writes nothing that its caller can see")
            .help("return the result, or write it through an argument")
    })
}
