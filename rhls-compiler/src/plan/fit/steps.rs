//! The steps by which a kernel shrinks, and when each is worth a build.

use crate::base::logic::{Pure, Scope};
use crate::device::Area;
use crate::ir::{Graph, Op};
use crate::operator::Operator;
use crate::plan::thresholds::{FEWEST_IDLE_PRODUCTS, LEAST_FREE_SAVING_BY_ROLLING};
use crate::plan::{pools, roll};
use crate::schedule::{Resource, Schedule, requests};
use crate::spec::Options;
use crate::spec::economy::{Economy, Multipliers, Rows, Store};

/// Each sets the fields of an [`Economy`] that it is named after.
#[derive(Clone, Copy)]
pub(super) enum Step {
    NoBudget,
    ShareProducts,
    /// So many multipliers of one DSP block do all products.
    BlockMultipliers(u32),
    DspBlocks(usize),
    Roll(Rows),
    RollCalls,
    PoolArrays,
    KeepCalls,
    PlainAccesses,
    KeepArrays,
    MostUnits(u32),
    SlowUnits,
    NoTasks,
    NoPipelines,
    StoreIn(Store),
}

impl Step {
    pub(super) fn added_to(self, economy: Economy) -> Economy {
        // A product is a unit only once it is shared.
        let shared = Economy { shares_products: economy.shares_products.or(Some(Multipliers::BySize)), ..economy };
        match self {
            Self::NoBudget => Economy { has_no_budget: true, ..economy },
            Self::ShareProducts => shared,
            Self::BlockMultipliers(count) => Economy {
                shares_products: Some(Multipliers::OfOneBlock),
                most_units: Some(economy.most_units.map_or(count, |most| most.min(count))),
                dsp_blocks: None,
                ..economy
            },
            Self::DspBlocks(blocks) => Economy { dsp_blocks: Some(blocks), ..economy },
            Self::Roll(rows) => Economy { rolls: Some(rows), ..economy },
            Self::RollCalls => {
                Economy { keeps_calls: true, rolls_calls: true, rolls: economy.rolls.or(Some(Rows::Wide)), ..economy }
            }
            Self::PoolArrays => Economy { pools_arrays: true, ..economy },
            Self::KeepCalls => Economy { keeps_calls: true, rolls_calls: false, ..economy },
            Self::PlainAccesses => Economy { has_plain_accesses: true, ..economy },
            Self::KeepArrays => Economy { keeps_calls: true, keeps_arrays: true, ..economy },
            Self::MostUnits(most) => Economy { most_units: Some(most), ..shared },
            Self::SlowUnits => Economy { has_slow_units: true, ..economy },
            Self::NoTasks => Economy { has_no_tasks: true, ..economy },
            Self::NoPipelines => Economy { has_no_pipelines: true, ..economy },
            Self::StoreIn(store) => Economy { stores_in: Some(store), ..economy },
        }
    }
}

/// The best build so far.
pub(super) struct Situation<'a> {
    /// Its graph before the passes, and after them.
    pub(super) bytes: &'a Graph,
    pub(super) graph: &'a Graph,
    pub(super) schedule: &'a Schedule,
    pub(super) options: &'a Options,
    pub(super) economy: Economy,
    /// By how much it passes its limits.
    pub(super) over: Area,
}

/// It is asked again after each of its steps that is taken.
type Proposal = fn(&Situation) -> Option<Step>;

/// In the order of the speed that they usually cost.
pub(super) const LADDER: [Proposal; 18] = [
    move_arrays,
    share_products,
    products_in_luts,
    halve_units_for_blocks,
    roll_wide_rows,
    roll_calls,
    pool_arrays,
    roll_narrow_rows,
    keep_calls,
    plain_accesses,
    halve_units,
    multipliers_of_one_block,
    halve_units,
    keep_arrays,
    no_tasks,
    slow_units,
    no_pipelines,
    products_in_luts,
];

/// Those that may cost no cycle.
pub(super) const FREE: [Proposal; 2] = [share_idle_multipliers, roll_repeats];

impl Situation<'_> {
    fn lacks_logic(&self) -> bool {
        self.over.luts > 0 || self.over.ffs > 0
    }

    fn lacks_arithmetic(&self) -> bool {
        self.lacks_logic() || self.over.dsps > 0
    }

    fn has_operator(&self, suits: impl Fn(Operator) -> bool) -> bool {
        self.graph.operations().any(|(_, op)| matches!(op, Op::Operator(operator) if suits(*operator)))
    }

    fn has_products(&self) -> bool {
        let mut nodes = self.graph.regions.values().flat_map(|region| &region.nodes);
        self.has_operator(|operator| matches!(operator, Operator::Multiply { .. } | Operator::MultiplyInSteps { .. }))
            || nodes.any(|node| self.graph.pure(*node) == Some(&Pure::Mul))
    }
}

fn move_arrays(now: &Situation) -> Option<Step> {
    let store = if now.over.brams > 0 { Store::Luts } else { Store::BlockRams };
    let has_tables = now.graph.operations().any(|(_, op)| matches!(op, Op::Lookup(_)));
    (now.economy.stores_in.is_none() && (now.over.brams > 0 || now.lacks_logic() && has_tables))
        .then_some(Step::StoreIn(store))
}

fn share_products(now: &Situation) -> Option<Step> {
    (now.economy.shares_products.is_none() && now.lacks_arithmetic() && now.has_products())
        .then_some(Step::ShareProducts)
}

fn multipliers_of_one_block(now: &Situation) -> Option<Step> {
    let blocks = u32::try_from(now.graph.tables.resources.dsp_blocks).unwrap_or(u32::MAX);
    let is_new = now.economy.shares_products != Some(Multipliers::OfOneBlock);
    (is_new && blocks > 0 && now.lacks_arithmetic() && now.has_products()).then_some(Step::BlockMultipliers(blocks))
}

fn roll_wide_rows(now: &Situation) -> Option<Step> {
    (now.economy.rolls.is_none() && now.lacks_arithmetic() && roll::saving(now.graph, now.options) > 0.0)
        .then_some(Step::Roll(Rows::Wide))
}

fn roll_narrow_rows(now: &Situation) -> Option<Step> {
    (now.economy.rolls != Some(Rows::Narrow) && now.lacks_arithmetic()).then_some(Step::Roll(Rows::Narrow))
}

fn roll_calls(now: &Situation) -> Option<Step> {
    let has_calls = now.bytes.operations().any(|(_, op)| matches!(op, Op::Call(_)));
    (!now.economy.keeps_calls && now.lacks_arithmetic() && has_calls).then_some(Step::RollCalls)
}

fn pool_arrays(now: &Situation) -> Option<Step> {
    (!now.economy.pools_arrays && !pools::choose(now.bytes).is_empty()).then_some(Step::PoolArrays)
}

/// The passes count a shared multiplier only roughly, so this may have to be asked again.
fn products_in_luts(now: &Situation) -> Option<Step> {
    let (limit, over) = (now.options.most_area().dsps as usize, now.over.dsps as usize);
    let blocks = now.economy.dsp_blocks.map_or(limit, |blocks| blocks.saturating_sub(over));
    (over > 0 && now.economy.dsp_blocks != Some(blocks)).then_some(Step::DspBlocks(blocks))
}

fn keep_calls(now: &Situation) -> Option<Step> {
    (!now.economy.keeps_calls || now.economy.rolls_calls).then_some(Step::KeepCalls)
}

fn plain_accesses(now: &Situation) -> Option<Step> {
    (!now.economy.has_plain_accesses).then_some(Step::PlainAccesses)
}

fn keep_arrays(now: &Situation) -> Option<Step> {
    (!now.economy.keeps_arrays && now.lacks_arithmetic()).then_some(Step::KeepArrays)
}

/// Fewer multipliers cost just the speed that they must, which rolling does not.
fn halve_units_for_blocks(now: &Situation) -> Option<Step> {
    halve_units(now).filter(|_| now.over.dsps > 0)
}

fn halve_units(now: &Situation) -> Option<Step> {
    let regions = || now.graph.live_regions().filter(|region| !requests::states_interval(now.graph, *region));
    let slots = regions().flat_map(|region| now.schedule.body(region).slots.values());
    let units = slots.filter_map(|slot| match slot.resource? {
        Resource::Unit(_, number) => Some(number + 1),
        _ => None,
    });
    let products = now.economy.shares_products.is_none().then(|| most_products_at_once(now, regions()));
    let most = units.chain(products).max()?.min(now.economy.most_units.unwrap_or(u32::MAX));
    // If only DSP blocks are short, their excess may show that more than half will do.
    let blocks = now.options.most_area().dsps;
    let in_proportion = if now.lacks_logic() { 0 } else { u64::from(most) * blocks / (blocks + now.over.dsps).max(1) };
    (most > 1 && now.lacks_arithmetic()).then_some(Step::MostUnits(most.div_ceil(2).max(in_proportion as u32)))
}

/// The multipliers that the busiest region would have if its products were shared.
fn most_products_at_once(now: &Situation, regions: impl Iterator<Item = Scope>) -> u32 {
    let at_once = |region| products_in(now.graph, region).div_ceil(cycles_of_iteration(now.schedule, region));
    regions.map(at_once).max().unwrap_or(0)
}

fn products_in(graph: &Graph, region: Scope) -> u32 {
    graph.regions[region].nodes.iter().filter(|node| graph.pure(**node) == Some(&Pure::Mul)).count() as u32
}

fn cycles_of_iteration(schedule: &Schedule, region: Scope) -> u32 {
    let body = schedule.body(region);
    body.pipeline().map_or(body.len(), |pipeline| pipeline.interval)
}

fn no_tasks(now: &Situation) -> Option<Step> {
    let waits = |region| now.schedule.body(region).pipeline().is_some_and(|it| !it.interlocks.is_empty());
    let interleaves = |region| now.graph.regions[region].facts.interleaved_runs.is_some();
    let overlaps_loops =
        !now.schedule.tasks.is_empty() || now.graph.live_regions().any(|it| waits(it) || interleaves(it));
    (!now.economy.has_no_tasks && overlaps_loops).then_some(Step::NoTasks)
}

fn slow_units(now: &Situation) -> Option<Step> {
    let may_be_slow = |operator: Operator| operator.can_iterate() || matches!(operator, Operator::Multiply { .. });
    (!now.economy.has_slow_units && now.lacks_logic() && now.has_operator(may_be_slow)).then_some(Step::SlowUnits)
}

fn no_pipelines(now: &Situation) -> Option<Step> {
    let has_pipeline = now.graph.live_regions().any(|region| now.schedule.body(region).pipeline().is_some());
    (!now.economy.has_no_pipelines && now.lacks_arithmetic() && has_pipeline).then_some(Step::NoPipelines)
}

/// If many multipliers stand idle for most of the time.
fn share_idle_multipliers(now: &Situation) -> Option<Step> {
    let products: u32 = now.graph.live_regions().map(|region| products_in(now.graph, region)).sum();
    let idle = products - most_products_at_once(now, now.graph.live_regions());
    (idle >= FEWEST_IDLE_PRODUCTS && 2 * idle >= products).then_some(Step::ShareProducts)
}

fn roll_repeats(now: &Situation) -> Option<Step> {
    (roll::saving(now.graph, now.options) >= LEAST_FREE_SAVING_BY_ROLLING).then_some(Step::Roll(Rows::Wide))
}
