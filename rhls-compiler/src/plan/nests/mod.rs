//! Chooses the shape of each loop nest: where lanes and buffers gain most for the area that the budget leaves.

mod amount;
mod combine;
mod describe;
mod search;

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::SecondaryMap;

pub(super) use self::amount::Amount;
use self::combine::{Choices, Total};
use self::describe::Others;
pub(super) use self::describe::{Failure, taken_back};
use super::frequency::Frequencies;
use super::manager::Context;
use super::thresholds::{LEAST_SAVING_BY_LANES, REUSE};
use crate::analysis::nest::{self, ArrayId, Nest, Order, Shape};
use crate::analysis::range::Ranges;
use crate::base::Span;
use crate::estimate::nest::{Model, Ports, Setting, Storage, Windows};
use crate::ir::{Graph, ObjectId, Porting};
use crate::spec;
use crate::transform::nest::lanes::{self, Reshaping};
use crate::transform::pipeline::reuse;

/// Only so many nests, the longest, are searched.
const MOST_NESTS: usize = 12;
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
    pub(super) shapes: Vec<Shape>,
    /// By the model, without any correction.
    pub(super) added: Amount,
    pub(super) nests: Vec<spec::nest::Nest>,
}

/// A nest that runs long enough to be searched.
struct Subject<'a> {
    nest: &'a Nest,
    /// How often it runs in a call.
    runs: f64,
}

/// What the report says if no nest runs long enough to be searched. None if one does.
pub(super) fn all_left_alone(graph: &Graph) -> Option<Vec<spec::nest::Nest>> {
    let found = nest::find(graph, &Ranges::of_bytes(graph), &BTreeSet::new());
    longest(graph, &found.regular).is_empty().then(|| describe::sorted(describe::irregular(graph, &found.irregular)))
}

pub(super) fn run(graph: &Graph, context: &mut Context<'_>) -> Option<Graph> {
    let (options, baseline) = (context.options, &context.baseline);
    let ranges = Ranges::of_bytes(graph);
    let is_on_bus = |object: &ObjectId| matches!(baseline.storage[*object], Storage::Bus { .. });
    let found = nest::find(graph, &ranges, &graph.tables.objects.keys().filter(is_on_bus).collect());
    let windows = Windows { longest_delay: REUSE.longest_delay, most_accesses: reuse::MOST_ACCESSES };
    let setting = Setting { graph, ranges: &ranges, options, storage: &baseline.storage, windows };

    let subjects = longest(graph, &found.regular);
    let place = |nest: &Nest| &graph.regions[nest.region()].facts.span;
    let places: BTreeSet<_> = subjects.iter().map(|it| place(it.nest)).collect();
    let in_subjects: f64 = places.into_iter().filter_map(|place| baseline.cycles_of_loops.get(place)).sum();
    let total = Total::new(options, baseline, (baseline.cycles - in_subjects).max(0.0));

    let mut choices = Vec::new();
    for Subject { nest, runs } in &subjects {
        let order = Order::of(graph, nest);
        let model = Model::new(nest, &order, &setting);
        let mut costs = search::run(&model, &order, graph, &total);
        // The later passes may do more for the nest as it is than the model knows of.
        if let Some(measured) = baseline.cycles_of_loops.get(place(nest)) {
            let all_runs: f64 = subjects.iter().filter(|it| place(it.nest) == place(nest)).map(|it| it.runs).sum();
            costs[0].cycles = costs[0].cycles.min(measured / all_runs);
        }
        choices.push(Choices { costs, runs: *runs });
    }
    let chosen = total.best(&choices, 1.0);
    let with_more = total.best(&choices, if options.budget * LARGER_BUDGET <= 100.0 { LARGER_BUDGET } else { 1.0 });
    let with_any = total.best(&choices, ANY_BUDGET);

    let mut nests = describe::irregular(graph, &found.irregular);
    let mut reshapings = Vec::new();
    for (position, (subject, cost)) in subjects.iter().zip(&chosen.costs).enumerate() {
        let others = Others { with_more: with_more.costs[position], with_any: with_any.costs[position] };
        nests.push(describe::regular(graph, subject, cost, others));
        if cost.shape != Shape::plain(subject.nest) {
            reshapings.push(reshaping(subject.nest, cost.shape.clone(), baseline));
        }
    }
    let reshaped = (!reshapings.is_empty()).then(|| {
        let mut reshaped = lanes::apply(graph, &reshapings);
        for &(object, porting) in &baseline.portings {
            reshaped.tables.objects[object].porting = Some(porting);
        }
        reshaped
    });
    let shapes = chosen.costs.iter().map(|cost| cost.shape.clone()).collect();
    context.outcome = Outcome { shapes, added: chosen.added, nests: describe::sorted(nests) };
    reshaped
}

/// The nests that are worth a search, the longest first.
fn longest<'a>(graph: &Graph, nests: &'a [Nest]) -> Vec<Subject<'a>> {
    let mut frequencies = Frequencies::new(graph);
    let mut found = Vec::new();
    for nest in nests {
        let runs = frequencies.of(graph.regions[nest.region()].parent);
        if runs * nest.iterations() > LEAST_SAVING_BY_LANES {
            found.push(Subject { nest, runs });
        }
    }
    let iterations = |subject: &Subject| subject.runs * subject.nest.iterations();
    found.sort_by(|left, right| iterations(right).total_cmp(&iterations(left)));
    found.truncate(MOST_NESTS);
    found
}

fn reshaping<'a>(nest: &'a Nest, shape: Shape, baseline: &Baseline) -> Reshaping<'a> {
    let with_two = |ports: fn(Ports) -> u64| {
        let has_two = |array: &ArrayId| ports(baseline.storage[nest.arrays[*array].object].ports()) > 1;
        nest.arrays.keys().filter(has_two).collect()
    };
    Reshaping { nest, shape, read_in_pairs: with_two(|it| it.reads), written_in_pairs: with_two(|it| it.writes) }
}
