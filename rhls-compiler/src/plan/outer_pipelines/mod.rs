//! Makes one pipeline of a loop whose iterations are independent, by unrolling all the loops inside it.
//!
//! The rounds of a block cipher wait for each other, so lanes do nothing for them, and the loop over the blocks has to
//! drain their pipeline each time. Once the rounds are unrolled, many blocks are under way at once. The scheduler then
//! shares the ports of the tables among the rounds, as far as the interval allows.
//!
//! The kernel is built both ways, and the pipeline is kept if it fits the budget and gains as much as lanes must.

mod candidates;

use std::collections::BTreeSet;

use self::candidates::Candidate;
use super::budget::{self, Phases};
use super::manager::{Context, Manager};
use super::nests::{Amount, Baseline};
use super::overlap::has_same_ports;
use super::passes::{SHARE_ADDRESSES, UNROLL_INNER_LOOPS};
use super::thresholds::weighed_cycles;
use super::{baseline, work};
use crate::analysis::range::Ranges;
use crate::base::logic::Scope;
use crate::base::{Diagnostic, Diagnostics};
use crate::ir::{Graph, Op};
use crate::spec::nest::Nest;
use crate::transform::call::inline::{self, Calls};
use crate::transform::nest::unroll::{self, Factors};
use crate::transform::pipeline::invariants;

/// As [`budget::spend`], and with such pipelines where they are better.
pub(crate) fn spend(manager: &mut Manager<'_>, phases: &Phases) -> Result<Vec<Nest>, Diagnostics> {
    let mut start = manager.save();
    let nests = budget::spend(manager, phases)?;
    let options = manager.options();
    if options.budget == 0.0 || !options.optimize {
        return Ok(nests);
    }
    let mut candidates = candidates::find(&start.graph, options);
    if candidates.is_empty() {
        return Ok(nests);
    }
    let rolled = manager.save();
    let schedule = super::schedule(&rolled.graph, options);
    let mut before = baseline::of(&rolled.graph, &schedule, Amount::default());
    candidates.retain(|candidate| candidate.may_gain(&before));
    if candidates.is_empty() {
        return Ok(nests);
    }
    before.area = (phases.area)(&rolled.graph, &schedule)?.into();

    mark(&mut start.graph, &candidates);
    manager.restore(start);
    manager.context().baseline.portings.clone_from(&before.portings);
    // The kernel must not fail for a change that nobody asked for.
    let built = build(manager, phases).ok();

    let device = Amount::from(options.device.capacity());
    let room = Amount::budget(options, 1.0).zip(before.area, f64::max);
    let weight = |it: &Baseline| weighed_cycles(it.cycles, it.area.share_of(device));
    let pays =
        |after: &Baseline| after.area.fits(room) && after.cycles < before.cycles && weight(after) < weight(&before);
    match built {
        Some((mut nests, after)) if pays(&after) && has_same_ports(manager.graph(), &rolled.graph) => {
            candidates.iter().for_each(|candidate| describe(candidate, &mut nests));
            // The warnings are about the source, and its copies would only repeat them.
            manager.context().warnings = rolled.warnings;
            Ok(nests)
        }
        _ => {
            manager.restore(rolled);
            Ok(nests)
        }
    }
}

fn build(manager: &mut Manager<'_>, phases: &Phases) -> Result<(Vec<Nest>, Baseline), Diagnostics> {
    manager.run(&UNROLL_INNER_LOOPS)?;
    manager.run(&SHARE_ADDRESSES)?;
    let nests = budget::spend(manager, phases)?;
    let graph = manager.graph();
    let schedule = super::schedule(graph, manager.options());
    Ok((nests, baseline::of(graph, &schedule, (phases.area)(graph, &schedule)?.into())))
}

fn describe(candidate: &Candidate, nests: &mut Vec<Nest>) {
    let position = nests.iter().position(|nest| candidate.is_in(nest)).unwrap_or_else(|| {
        let position = nests.partition_point(|nest| nest.span < candidate.span);
        nests.insert(position, Nest::plain(candidate.span.clone(), ""));
        position
    });
    let nest = &mut nests[position];
    if nest.is_plain() {
        let line = candidate.span.as_ref().map_or(0, |span| span.line);
        nest.limit = format!("The loop at line {line} is one pipeline, with all its inner loops unrolled.");
    }
    nest.lanes *= candidate.most_copies;
    nest.unrolled.extend(candidate.unrolled.iter().cloned());
}

fn mark(graph: &mut Graph, candidates: &[Candidate]) {
    for candidate in candidates {
        graph.regions[candidate.region].facts.is_unrolled_inside = true;
    }
}

/// The loops that have been marked.
fn chosen(graph: &Graph) -> Vec<Scope> {
    graph.usual_regions().filter(|region| graph.regions[*region].facts.is_unrolled_inside).collect()
}

/// Inlines the calls and unrolls the loops inside the chosen loops. The caller's RAMs keep the ports that they had.
///
/// If the pass is run by itself, all loops that suit are chosen.
pub(super) fn unroll_inner_loops(graph: &Graph, context: &mut Context<'_>) -> Option<Graph> {
    let mut graph = graph.clone();
    if chosen(&graph).is_empty() {
        let candidates = candidates::find(&graph, context.options);
        mark(&mut graph, &candidates);
    }
    if chosen(&graph).is_empty() {
        return None;
    }
    let inside = |graph: &Graph| -> Vec<Scope> { chosen(graph).iter().flat_map(|it| graph.nest(*it)).collect() };
    loop {
        let nodes = inside(&graph).into_iter().flat_map(|region| &graph.regions[region].nodes);
        let calls: Calls = nodes.copied().filter(|node| matches!(graph.other(*node), Some(Op::Call(_)))).collect();
        if calls.is_empty() {
            break;
        }
        graph = inline::apply(&graph, &calls);
    }

    let ranges = Ranges::of_bytes(&graph);
    let mut factors = Factors::new();
    for inner in chosen(&graph).into_iter().flat_map(|outer| graph.nest(outer).split_off(1)) {
        factors.insert(inner, ranges.facts(&graph, inner).trip_count?);
    }
    let mut unrolled = unroll::apply(&graph, &factors);
    context.baseline.fix_ports(&mut unrolled);
    Some(unrolled)
}

/// Unrolling has made the indices of the chosen loops constant that followed only the inner ones, as those of round keys.
///
/// Constants have now been folded too, so a loop that is still far too large is given up before it is scheduled.
pub(super) fn hoist_invariants(graph: &Graph, context: &Context<'_>) -> Result<Option<Graph>, Diagnostics> {
    let loops: BTreeSet<Scope> = chosen(graph).into_iter().filter(|it| graph.is_innermost(*it)).collect();
    let work: u64 = loops.iter().map(|region| work::of_nodes(graph, &graph.regions[*region].nodes)).sum();
    if work > candidates::most_work(context.options) {
        return Err(Diagnostic::error("the unrolled loops do not fit the budget").into());
    }
    Ok((!loops.is_empty()).then(|| invariants::hoist(graph, &loops)))
}
