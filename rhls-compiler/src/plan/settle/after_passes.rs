//! Settles the directives that the graph's passes answer for.

use crate::base::Diagnostic;
use crate::base::logic::Scope;
use crate::ir::Graph;
use crate::spec::directive::{Directive, Ledger, Operation, OperatorStyle, Request};

/// `before` is the graph that the passes started from.
pub(crate) fn after_passes(before: &Graph, graph: &Graph, ledger: &mut Ledger) {
    // The directives have been taken off the streams, and off the arrays of the kernel's own that it uses.
    for directive in graph.tables.objects.values().flat_map(|object| &object.directives) {
        if matches!(directive.request, Request::Stream { .. }) {
            let remedy = "remove it; for an argument, declare a stream or ask for `interface ap_fifo`";
            ledger.unmet(directive, directive.ignored("its variable is not used as a stream", remedy));
        }
    }
    let mut bindings = Vec::new();
    for region in graph.live_regions() {
        for stated in &graph.regions[region].facts.directives {
            let directive = &stated.directive;
            let outcome = match directive.request {
                Request::LoopFlatten { off: false } => Err(not_flattened(graph, region, directive)),
                Request::Unroll { factor: None } => Err(not_unrolled(graph, region, ledger.as_written(directive))),
                Request::BindOp { .. } if !bindings.contains(&directive) => {
                    bindings.push(directive);
                    implementation(before, directive)
                }
                _ => continue,
            };
            ledger.settle(directive, outcome);
        }
    }
}

fn not_unrolled(graph: &Graph, region: Scope, written: &Directive) -> Diagnostic {
    if matches!(written.request, Request::Pipeline { .. }) {
        return Diagnostic::warning("cannot pipeline this: a loop in it cannot be unrolled")
            .at(written.span.clone(), "requested here")
            .at(graph.regions[region].facts.span.clone(), "its trip count is not a constant")
            .help("pipeline that loop instead");
    }
    Diagnostic::warning("this loop cannot be unrolled")
        .at(written.span.clone(), "ignored")
        .help("its trip count is not a constant: unroll it by a `factor`")
}

fn not_flattened(graph: &Graph, region: Scope, directive: &Directive) -> Diagnostic {
    if graph.loop_depth(region) <= 1 && graph.is_innermost(region) {
        return directive.ignored("no loop is around this one", "remove it");
    }
    let cause = "the nest has other loops or calls in it, or would start its iterations less often";
    directive.ignored(cause, "leave the inner loop alone in the body of the outer one")
}

/// Whether a `bind_op` had an operation to build. A product that it has put in fabric is no longer one after the passes.
fn implementation(before: &Graph, directive: &Directive) -> Result<(), Diagnostic> {
    let Request::BindOp { operation, implementation, .. } = directive.request else { return Ok(()) };
    // A variable that is assigned in several places has a copy of the directive for each.
    let all = before.regions.values().flat_map(|region| &region.facts.directives);
    let mut copies = all.filter(|other| other.directive == *directive);
    if !copies.any(|copy| copy.bound(before).next().is_some()) {
        return Err(no_operation(directive, operation));
    }
    if implementation == Some(OperatorStyle::Dsp) && before.tables.resources.dsp_blocks == 0 {
        return Err(directive.ignored("this device has no DSP blocks", "write `impl=fabric`"));
    }
    Ok(())
}

pub(super) fn no_operation(directive: &Directive, operation: Operation) -> Diagnostic {
    let cause = format!("no `{operation}` is left to compute this variable");
    directive.ignored(&cause, "give the operation a variable of its own, or remove the directive")
}
