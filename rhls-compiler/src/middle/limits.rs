//! Refuses directives that ask for more steps than a state machine should have.

use crate::directive::Request;
use crate::graph::Graph;
use crate::{Diagnostic, Diagnostics};

/// Each cycle of an interval or a latency is a flip-flop, or a register for each value that waits.
const MOST_CYCLES: u32 = 4096;

pub(super) fn check(graph: &Graph) -> Result<(), Diagnostics> {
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
