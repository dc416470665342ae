//! Chooses the repeats that are rolled back into loops.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use super::thresholds::{LEAST_IN_COMMON_FOR_SIZE, LEAST_IN_COMMON_FOR_SPEED, LEAST_SAVING_BY_ROLLING};
use crate::analysis::repeats::routing::Routing;
use crate::analysis::repeats::{self, Repeat, order};
use crate::base::logic::{Scope, Value};
use crate::device::Prices;
use crate::device::timing::Timing;
use crate::estimate;
use crate::ir::Graph;
use crate::spec::Options;
use crate::spec::economy::Rows;
use crate::transform::nest::roll::{self, Rolling};
use crate::transform::scalar::{reorder, rewire};

/// Fewer nodes are not searched, since even adders of 32 bits could save too little.
const FEWEST_NODES: usize = 12;

pub(super) fn run(graph: &Graph, options: &Options) -> Option<Graph> {
    let rows = graph.tables.economy.rolls?;
    let orders: Vec<_> = stretches(graph).iter().map(|it| order::on_demand(graph, it)).collect();
    // The source's order keeps the statements that belong together, unless LLVM has moved some of them.
    let forms = [rewire::run(&reorder::apply(graph, &orders)), rewire::run(graph)];
    let choices = forms.iter().map(|form| (form, choose(form, rows, options)));
    let merit = |chosen: &[Candidate]| chosen.iter().map(|candidate| candidate.merit).sum::<f64>();
    let (form, chosen) = choices.max_by(|(_, first), (_, second)| merit(first).total_cmp(&merit(second)))?;
    let rollings: Vec<Rolling> = chosen.into_iter().map(|candidate| candidate.rolling).collect();
    (!rollings.is_empty()).then(|| roll::apply(form, &rollings))
}

/// About how many LUTs it would save to roll what repeats in the finished `graph`.
pub(super) fn saving(graph: &Graph, options: &Options) -> f64 {
    choose(graph, Rows::Wide, options).iter().map(|it| it.saving).sum()
}

/// Those that no directive wants as they are.
fn stretches(graph: &Graph) -> Vec<Vec<Value>> {
    let bindings = graph.bindings();
    let unrolled: BTreeSet<_> = graph.tables.unrolled.iter().flatten().map(|span| (&span.file, span.line)).collect();
    let may_move = |node: Value| {
        let is_unrolled = graph[node].span.as_ref().is_some_and(|span| unrolled.contains(&(&span.file, span.line)));
        !is_unrolled && !bindings.contains_key(&node)
    };
    let regions = graph.live_regions().filter(|region| !has_stated_pace(graph, *region));
    let all = regions.flat_map(|region| repeats::stretches(graph, region, may_move));
    all.filter(|stretch| stretch.len() >= FEWEST_NODES).collect()
}

fn choose(graph: &Graph, rows: Rows, options: &Options) -> Vec<Candidate> {
    let mut stretches = stretches(graph);
    let chooser = LazyCell::new(|| Chooser {
        graph,
        rows,
        uses: graph.use_counts(),
        prices: Prices::of(options.device),
        timing: Timing::new(options),
    });
    let mut chosen = Vec::new();
    while let Some(stretch) = stretches.pop() {
        let Some(best) = (stretch.len() >= FEWEST_NODES).then(|| chooser.best(&stretch)).flatten() else { continue };
        let (first, last) = (best.rolling.repeat.first(), best.rolling.repeat.last());
        stretches.push(stretch.iter().copied().filter(|node| *node < first).collect());
        stretches.push(stretch.iter().copied().filter(|node| *node > last).collect());
        chosen.push(best);
    }
    chosen
}

/// Whether a directive asks for a speed that a loop inside `region` would rule out.
fn has_stated_pace(graph: &Graph, region: Scope) -> bool {
    let mut stated = graph.outwards_from(region).flat_map(|outer| &graph.regions[outer].facts.directives);
    stated.any(|it| it.directive.request.asks_for_speed())
}

struct Chooser<'a> {
    graph: &'a Graph,
    rows: Rows,
    uses: SecondaryMap<Value, u32>,
    prices: Prices,
    timing: Timing,
}

struct Candidate {
    rolling: Rolling,
    saving: f64,
    merit: f64,
}

impl Chooser<'_> {
    fn best(&self, stretch: &[Value]) -> Option<Candidate> {
        let in_common = if self.rows == Rows::Wide { LEAST_IN_COMMON_FOR_SPEED } else { LEAST_IN_COMMON_FOR_SIZE };
        let candidates = repeats::candidates(self.graph, stretch, in_common).into_iter().map(|it| self.weigh(it));
        let worthwhile = candidates.filter(|candidate| candidate.saving >= LEAST_SAVING_BY_ROLLING);
        worthwhile.max_by(|first, second| first.merit.total_cmp(&second.merit))
    }

    fn weigh(&self, repeat: Repeat) -> Candidate {
        let routing = Routing::of(self.graph, &repeat, &self.uses);
        let saving = estimate::rolling::saving(self.graph, &repeat, &routing, &self.prices);
        let merit = match self.rows {
            Rows::Wide => saving / estimate::rolling::slowdown(self.graph, &repeat, &self.timing),
            Rows::Narrow => saving,
        };
        Candidate { rolling: Rolling { repeat, routing }, saving, merit }
    }
}
