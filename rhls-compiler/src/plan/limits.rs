//! Bounds the work of the planner, and refuses what asks for more steps than a state machine should have.

use crate::base::{Diagnostic, Diagnostics};
use crate::ir::Graph;
use crate::spec::Options;
use crate::spec::directive::Request;

/// Each cycle of an interval or a latency is a flip-flop, or a register for each value that waits.
const MOST_CYCLES: u32 = 4096;
/// A pipeline gets a stage for each cycle that it waits for memory.
const MOST_MEMORY_LATENCY: u32 = 1024;
/// How often the stages of a nest are searched for smaller nests to cut.
pub(crate) const MOST_CUTS: u32 = 3;

pub(crate) fn check_options(options: &Options) -> Result<(), Diagnostic> {
    if options.memory_latency > MOST_MEMORY_LATENCY {
        let message = format!("cannot plan for a memory latency of more than {MOST_MEMORY_LATENCY} cycles");
        return Err(Diagnostic::error(message).help("plan for less: the hardware is right at any latency"));
    }
    Ok(())
}

pub(crate) fn check(graph: &Graph) -> Result<(), Diagnostics> {
    let stated = graph.regions.values().flat_map(|region| &region.facts.directives);
    let refusals = stated.map(|stated| &stated.directive).filter_map(|directive| {
        let (Request::Pipeline { ii: cycles, .. }
        | Request::Latency { min: cycles, .. }
        | Request::BindOp { latency: cycles, .. }) = directive.request
        else {
            return None;
        };
        let message = format!("{} cycles pass the limit of {MOST_CYCLES}", cycles.filter(|it| *it > MOST_CYCLES)?);
        Some(Diagnostic::error(message).at(directive.span.clone(), "requested here").help("ask for fewer"))
    });
    Diagnostics::check(refusals.collect())
}
