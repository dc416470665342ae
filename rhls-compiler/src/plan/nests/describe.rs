//! Says what has become of each nest, and why no more.

use std::collections::BTreeSet;

use crate::analysis;
use crate::analysis::nest::{Banks, Irregular, Shape};
use crate::base::logic::Scope;
use crate::estimate::nest::{Bound, Cost};
use crate::ir::Graph;
use crate::plan::thresholds::LEAST_GAIN_BY_LANES;
use crate::spec::nest::{Buffer, Iterations, Nest, Unrolled};

pub(super) fn sorted(mut nests: Vec<Nest>) -> Vec<Nest> {
    nests.sort_by(|left, right| left.span.cmp(&right.span));
    nests.dedup();
    nests
}

pub(super) fn irregular(graph: &Graph, loops: &[(Scope, Irregular)]) -> Vec<Nest> {
    let describe = |&(region, cause): &(Scope, Irregular)| {
        let limit = match cause {
            Irregular::Directive => "It is built as its directives state.",
            Irregular::Stages => "The kernel has stages that run at the same time.",
            Irregular::UnknownTrips => "One of its loops has no known length, or may end early, as by a failed check.",
            Irregular::LastValue => "It uses a value from the last iteration of a loop of unknown length.",
            Irregular::Call => "It calls a function that is not inlined.",
            Irregular::Copy => "It copies or fills a block of memory.",
            Irregular::OrderedEffect => "It has streams, output or volatile accesses, whose order must stay.",
            Irregular::SeveralArrays => "Its pointers may lead to more than one array.",
            Irregular::Overlap => "Its arguments may overlap.",
            Irregular::Overrun => "It runs past the end of an array.",
            Irregular::TooLarge => "It is too large to be searched.",
        };
        Nest::plain(graph.regions[region].facts.span.clone(), limit)
    };
    loops.iter().map(describe).collect()
}

/// The share of a nest's cycles that twice the budget would save, and that no bound at all would.
#[derive(Clone, Copy)]
pub(super) struct Savings {
    pub(super) with_more: f64,
    pub(super) with_any: f64,
}

pub(super) fn regular(graph: &Graph, nest: &analysis::nest::Nest, cost: &Cost, savings: Savings) -> Nest {
    let Shape { factors, buffered, .. } = &cost.shape;
    let span = |region: Scope| graph.regions[region].facts.span.clone();
    let name = |array| graph.tables.objects[nest.arrays[array].object].name.clone();

    let mut unrolled = Vec::new();
    for (id, body) in nest.loops.iter().filter(|(id, _)| factors.of(*id) > 1) {
        unrolled.push(Unrolled { span: span(body.region), trip_count: nest.whole_trips(id), factor: factors.of(id) });
    }
    let mut buffers = Vec::new();
    for (&array, &sharing) in buffered {
        let banks = Banks::of(nest, array, factors, sharing).expect("it has a buffer").count() * sharing.copies();
        buffers.push(Buffer { name: name(array), banks });
    }
    let stencils = cost.shape.sweeps(graph, nest).into_iter().flat_map(|sweep| sweep.stencils);
    let line_buffers = stencils.map(|stencil| stencil.array).collect::<BTreeSet<_>>().into_iter().map(name).collect();

    let limit = match cost.bound {
        _ if savings.with_more >= LEAST_GAIN_BY_LANES => {
            format!("The budget is spent. Twice as much might save {:.0}% of its cycles.", 100.0 * savings.with_more)
        }
        _ if savings.with_any >= LEAST_GAIN_BY_LANES => "More lanes would not fit the budget.".to_owned(),
        Bound::Ports(array) if nest.arrays[array].grid.is_none() => {
            format!("It waits for the ports of `{}`, which can have no buffer.", name(array))
        }
        Bound::Ports(array) => format!("It waits for the ports of `{}`.", name(array)),
        Bound::Recurrence => "Each iteration waits for the one before.".to_owned(),
        Bound::Lanes => "More lanes would add more area than speed.".to_owned(),
    };
    let mut described = Nest {
        lanes: factors.lanes(nest),
        unrolled,
        buffers,
        line_buffers,
        ..Nest::plain(span(nest.region()), &limit)
    };
    let part = |id, iterations| Iterations { span: span(nest.loops[id].region), iterations };
    described.tile = nest.tile.map(|tile| part(tile.of, nest.loops[tile.of].trips));
    if !described.is_plain() {
        let checked = nest.loops.iter().filter(|(_, body)| body.exit.as_ref().is_some_and(|exit| exit.is_checked));
        described.built_for = checked.map(|(id, _)| part(id, nest.whole_trips(id))).collect();
    }
    described
}

/// Why lanes that were built have been taken back.
#[derive(Clone, Copy)]
pub(in crate::plan) enum Failure {
    TooLarge,
    TooSlow,
    OtherPorts,
    Refused,
}

pub(in crate::plan) fn taken_back(mut nests: Vec<Nest>, failure: Failure) -> Vec<Nest> {
    let limit = match failure {
        Failure::TooLarge => "More lanes would not fit the budget.",
        Failure::TooSlow => "More lanes would add more area than speed.",
        Failure::Refused => "With lanes it could not be made into hardware.",
        Failure::OtherPorts => "Lanes would change the ports of the module.",
    };
    for nest in nests.iter_mut().filter(|nest| !nest.is_plain()) {
        *nest = Nest::plain(nest.span.clone(), limit);
    }
    nests
}
