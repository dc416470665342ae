//! Chooses the shape of each loop nest: where lanes and buffers gain most for the area that the budget leaves.

mod amount;
mod combine;
mod describe;
pub(super) mod fusion;
mod search;
mod subjects;

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::SecondaryMap;

pub(super) use self::amount::Amount;
use self::combine::{Best, Choices, Total};
use self::describe::Savings;
pub(super) use self::describe::{Failure, taken_back};
use self::subjects::Subject;
use super::manager::Context;
use super::thresholds::REUSE;
use crate::analysis::induction;
use crate::analysis::nest::{ArrayId, Finder, Nest, Order, Shape};
use crate::analysis::overlap::Reach;
use crate::analysis::range::Ranges;
use crate::base::Span;
use crate::base::logic::Scope;
use crate::estimate::nest::{Model, Ports, Setting, Storage, Windows};
use crate::ir::rebuild::Finals;
use crate::ir::{Graph, ObjectId, Porting};
use crate::spec;
use crate::transform::nest::count;
use crate::transform::nest::distribute::{self, Parts};
use crate::transform::nest::lanes::{self, Reshaping};
use crate::transform::pipeline::reuse;

/// The report says what so many times the budget would buy.
const LARGER_BUDGET: f64 = 2.0;
/// So many times the budget rules out no shape.
const ANY_BUDGET: f64 = 1e9;

/// What is known of the kernel as it is without lanes. By default it is nothing but its nests, and takes no area.
#[derive(Clone, Default)]
pub(crate) struct Baseline {
    pub(super) cycles: f64,
    /// The part of those that the copies of each loop of the source take.
    pub(super) cycles_of_loops: BTreeMap<Option<Span>, f64>,
    pub(super) area: Amount,
    pub(super) storage: SecondaryMap<ObjectId, Storage>,
    /// The ports that it has for each of the caller's RAMs. Lanes get neither more nor fewer.
    pub(super) portings: Vec<(ObjectId, Porting)>,
    /// How many times the area that the model says lanes have turned out to take. None until that is measured.
    pub(super) correction: Option<Amount>,
}

/// What has been chosen.
#[derive(Clone, Default)]
pub(crate) struct Outcome {
    /// Each with the position of its subject.
    pub(super) shapes: Vec<(usize, Shape)>,
    /// Of a call, by the model.
    pub(super) cycles: f64,
    /// By the model, without any correction.
    pub(super) added: Amount,
    pub(super) nests: Vec<spec::nest::Nest>,
}

/// What the report says if no nest runs long enough to be searched. None if one does.
pub(super) fn all_left_alone(graph: &Graph) -> Option<Vec<spec::nest::Nest>> {
    let found = Finder::new(graph, &Ranges::of_bytes(graph), BTreeSet::new()).largest();
    let nests = describe::irregular(graph, &found.irregular);
    subjects::longest(graph, found.regular).is_empty().then(|| describe::sorted(nests))
}

/// What the report says of the loops that are no regular nests.
pub(super) fn irregular(graph: &Graph) -> Vec<spec::nest::Nest> {
    describe::irregular(graph, &Finder::new(graph, &Ranges::of_bytes(graph), BTreeSet::new()).largest().irregular)
}

/// Gives plain counters to the loops without directives whose length shows only when they are run.
pub(super) fn count_loops(graph: &Graph) -> Option<Graph> {
    let ranges = Ranges::of_bytes(graph);
    let is_uncounted = |region: &Scope| {
        let facts = ranges.facts(graph, *region);
        graph.is_loop(*region) && !facts.is_counted && facts.directives.is_empty() && facts.unroll_factor.is_none()
    };
    let simulated = |region: Scope| Some((region, induction::simulate(graph, region)?));
    let loops: BTreeMap<_, _> = graph.usual_regions().filter(is_uncounted).filter_map(simulated).collect();
    (!loops.is_empty()).then(|| count::apply(graph, &loops))
}

/// Tells each loop of unknown length in a regular nest how long its arrays suggest that it is. None if there is none.
pub(super) fn expect_trips(graph: &Graph) -> Option<Graph> {
    let ranges = Ranges::of_bytes(graph);
    let found = Finder::new(graph, &ranges, BTreeSet::new()).largest();
    let mut expecting = None;
    for body in found.regular.iter().flat_map(|nest| nest.loops.values()) {
        if ranges.facts(graph, body.region).exact_trip_count().is_none() {
            let graph: &mut Graph = expecting.get_or_insert_with(|| graph.clone());
            graph.regions[body.region].facts.expected_trips = Some(body.expected_trips());
        }
    }
    expecting
}

/// Cuts the outermost loop of each long nest wherever it can be cut. None if none can.
pub(super) fn distribute(graph: &Graph) -> Option<Graph> {
    let found = Finder::new(graph, &Ranges::of_bytes(graph), BTreeSet::new()).largest();
    let (reach, finals) = (Reach::of(graph), Finals::of(graph));
    let cut = |Subject { nest, .. }| (nest.region(), nest.parts(graph, &reach, &finals));
    let parts: Parts =
        subjects::longest(graph, found.regular).into_iter().map(cut).filter(|(_, all)| all.len() > 1).collect();
    (!parts.is_empty()).then(|| distribute::apply(graph, &parts))
}

pub(super) fn run(graph: &Graph, context: &mut Context<'_>) -> Option<Graph> {
    let (options, baseline) = (context.options, &context.baseline);
    let ranges = Ranges::of_bytes(graph);
    let is_on_bus = |object: &ObjectId| matches!(baseline.storage[*object], Storage::Bus { .. });
    let mut finder = Finder::new(graph, &ranges, graph.tables.objects.keys().filter(is_on_bus).collect());
    let found = finder.largest();
    let subjects = subjects::of(graph, &mut finder, found.regular, options);

    let place = |subject: &Subject| &graph.regions[subject.nest.region()].facts.span;
    let outermost = || subjects.outermost.iter().map(|ways| &subjects.all[ways.whole]);
    let places: BTreeSet<_> = outermost().map(place).collect();
    let in_subjects: f64 = places.into_iter().filter_map(|place| baseline.cycles_of_loops.get(place)).sum();
    let total = Total::new(options, baseline, (baseline.cycles - in_subjects).max(0.0));

    let windows = Windows { longest_delay: REUSE.longest_delay, most_accesses: reuse::MOST_ACCESSES };
    let setting = Setting { graph, ranges: &ranges, options, storage: &baseline.storage, windows };
    let mut choices: Vec<Choices> = subjects.all.iter().map(|subject| choices(subject, &setting, &total)).collect();
    // The later passes may do more for a nest as it is than the model knows of. Its copies and parts have one place.
    let modelled: Vec<f64> = subjects.outermost.iter().map(|ways| choices[ways.whole].plain_cycles()).collect();
    for ways in &subjects.outermost {
        let own = place(&subjects.all[ways.whole]);
        if let Some(measured) = baseline.cycles_of_loops.get(own) {
            let of_place: f64 = outermost().zip(&modelled).filter(|(it, _)| place(it) == own).map(|(_, it)| it).sum();
            choices[ways.whole].costs[0].cycles *= (measured / of_place).min(1.0);
        }
    }

    let best = |times: f64| total.best(&subjects.outermost, &choices, times);
    let chosen = best(1.0);
    let with_more = best(if options.budget * LARGER_BUDGET <= 100.0 { LARGER_BUDGET } else { 1.0 });
    let with_any = best(ANY_BUDGET);

    let mut nests = describe::irregular(graph, &found.irregular);
    for ways in &subjects.outermost {
        let cycles = |best: &Best| best.combination.cycles_of(ways, &choices);
        let saved = |other: &Best| 1.0 - cycles(other) / cycles(&chosen);
        let savings = Savings { with_more: saved(&with_more), with_any: saved(&with_any) };
        let mut picks = chosen.combination.picks(ways);
        if picks.is_empty() {
            picks.push((ways.whole, &choices[ways.whole].costs[0]));
        }
        nests.extend(picks.iter().map(|(at, cost)| describe::regular(graph, &subjects.all[*at].nest, cost, savings)));
    }

    let shapes: Vec<_> = chosen.combination.costs.iter().map(|(at, cost)| (*at, cost.shape.clone())).collect();
    let reshaping = |(at, shape): &(usize, Shape)| reshaping(&subjects.all[*at].nest, shape.clone(), baseline);
    let reshapings: Vec<Reshaping> = shapes.iter().map(reshaping).collect();
    let reshaped = (!reshapings.is_empty()).then(|| {
        let mut reshaped = lanes::apply(graph, &reshapings);
        baseline.fix_ports(&mut reshaped);
        reshaped
    });
    context.outcome = Outcome { shapes, cycles: chosen.cycles, added: chosen.added, nests: describe::sorted(nests) };
    reshaped
}

impl Baseline {
    /// For another form of the kernel that `original` is about.
    pub(super) fn with_ports_of(mut self, original: &Self) -> Self {
        self.portings.clone_from(&original.portings);
        for &(object, _) in &original.portings {
            self.storage[object] = original.storage[object];
        }
        self
    }

    /// Gives the arguments of `graph` the ports that they have without lanes.
    pub(super) fn fix_ports(&self, graph: &mut Graph) {
        for &(object, porting) in &self.portings {
            graph.tables.objects[object].porting = Some(porting);
        }
    }
}

fn choices(subject: &Subject, setting: &Setting, total: &Total) -> Choices {
    let nest = &subject.nest;
    let order = Order::of(setting.graph, nest);
    let costs = search::run(&Model::new(nest, &order, setting), &order, setting.graph, total);
    Choices { costs, runs: subject.runs, keeps_source: nest.is_checked() }
}

fn reshaping<'a>(nest: &'a Nest, shape: Shape, baseline: &Baseline) -> Reshaping<'a> {
    let with_two = |ports: fn(Ports) -> u64| {
        let has_two = |array: &ArrayId| ports(baseline.storage[nest.arrays[*array].object].ports()) > 1;
        nest.arrays.keys().filter(has_two).collect()
    };
    Reshaping { nest, shape, read_in_pairs: with_two(|it| it.reads), written_in_pairs: with_two(|it| it.writes) }
}
