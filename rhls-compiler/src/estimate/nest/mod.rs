//! Works out the cycles and the area of a nest in some shape, without building it.
//!
//! A loop with no loop left inside it is a pipeline, whose interval is set by its busiest memory or by a recurrence.
//! The others run step by step. This is quick enough for a thousand shapes, and rough: the best are built and measured.

mod operations;
mod paths;
mod run;
mod traffic;

use cranelift_entity::{EntityRef, SecondaryMap};

use self::operations::Operations;
use self::paths::Paths;
use self::run::Run;
use self::traffic::Traffic;
pub(crate) use self::traffic::{Ports, Storage};
use crate::analysis::nest::{ArrayId, Factors, LoopId, Nest, Order, Shape, Sweep};
use crate::analysis::range::Ranges;
use crate::device::timing::Timing;
use crate::device::{Area, Prices};
use crate::ir::{Graph, ObjectId};
use crate::spec::{Options, Schedule};

/// Each further array that may get a buffer doubles the work.
const MOST_BUFFERS: usize = 5;

/// What a model must know besides its nest.
pub(crate) struct Setting<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) ranges: &'a Ranges,
    pub(crate) options: &'a Options,
    pub(crate) storage: &'a SecondaryMap<ObjectId, Storage>,
    pub(crate) windows: Windows,
}

/// How far a pipeline keeps the words that it has read for later iterations.
#[derive(Clone, Copy)]
pub(crate) struct Windows {
    pub(crate) longest_delay: u64,
    pub(crate) most_accesses: usize,
}

#[derive(Clone)]
pub(crate) struct Cost {
    pub(crate) shape: Shape,
    pub(crate) cycles: f64,
    /// Without `units`.
    pub(crate) area: Area,
    /// Floating-point units and dividers, which nests that run in turn share.
    pub(crate) units: Area,
    pub(crate) bound: Bound,
}

/// What takes most of the cycles.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bound {
    Lanes,
    Ports(ArrayId),
    Recurrence,
}

pub(crate) struct Model<'a> {
    pub(crate) nest: &'a Nest,
    setting: &'a Setting<'a>,
    prices: Prices,
    operations: Operations,
    paths: Paths,
}

/// A loop that is left in a shape, with the straight code that the loops inside it have become.
struct Body<'a> {
    id: LoopId,
    /// If it is the loop over the columns of that.
    sweep: Option<&'a Sweep>,
    blocks: f64,
    parent: Option<LoopId>,
    is_pipeline: bool,
    /// The cycles from the start of a block to its end, if nothing waits for a port or a unit.
    depth: f64,
    /// The least interval that its recurrences allow.
    recurrence: f64,
    /// For each kind of unit, its uses in one block.
    unit_uses: Vec<u64>,
}

impl<'a> Model<'a> {
    pub(crate) fn new(nest: &'a Nest, order: &Order, setting: &'a Setting<'a>) -> Self {
        let (prices, timing) = (Prices::of(setting.options.device), Timing::new(setting.options));
        let operations = Operations::of(nest, setting, &prices, &timing);
        let paths = Paths::of(nest, order, setting, &operations, &timing);
        Self { nest, setting, prices, operations, paths }
    }

    /// The cost with `factors` and no buffer, and then with each set of the buffers that would help.
    pub(crate) fn costs(&self, factors: &Factors) -> Vec<Cost> {
        let mut costs = self.costs_with(factors, &[]);
        let sweep = |id| Sweep::of(self.setting.graph, self.nest, factors, id);
        let sweeps: Vec<Sweep> = self.nest.loops.keys().filter_map(sweep).collect();
        if !sweeps.is_empty() {
            costs.extend(self.costs_with(factors, &sweeps));
        }
        costs
    }

    fn costs_with(&self, factors: &Factors, sweeps: &[Sweep]) -> Vec<Cost> {
        let bodies = self.bodies(factors, sweeps);
        let logic = self.operations.logic(self.nest, factors);
        let direct: Vec<Traffic> = self.nest.arrays.keys().map(|id| self.direct(id, factors, &bodies)).collect();
        let may_gain = |direct: &&Traffic| direct.is_crowded() && !sweeps.iter().any(|it| it.serves(direct.array));
        let buffers = direct.iter().filter(may_gain).map(|it| self.buffered(it.array, factors, &bodies));
        let buffers: Vec<Vec<Traffic>> = buffers.filter(|all| !all.is_empty()).take(MOST_BUFFERS).collect();

        // For each choice without a buffer for an array, there is one with each that it can have.
        let mut choices: Vec<Vec<&Traffic>> = vec![direct.iter().collect()];
        for of_array in &buffers {
            for without in choices.clone() {
                for buffer in of_array {
                    let mut with = without.clone();
                    with[buffer.array.index()] = buffer;
                    choices.push(with);
                }
            }
        }
        let cost = |traffic: &Vec<&Traffic>| {
            let buffered = traffic.iter().filter_map(|it| Some((it.array, it.sharing?))).collect();
            let swept = sweeps.iter().map(|sweep| sweep.columns).collect();
            self.cost(Shape { factors: factors.clone(), buffered, swept }, logic, &bodies, traffic)
        };
        choices.iter().map(cost).collect()
    }

    fn bodies<'s>(&self, factors: &Factors, sweeps: &'s [Sweep]) -> Vec<Body<'s>> {
        let nest = self.nest;
        let mut bodies = Vec::new();
        for id in nest.loops.keys().filter(|id| self.body_of(*id, factors) == *id) {
            let lead: u64 = sweeps.iter().map(|sweep| sweep.lead(id)).sum();
            let blocks = (factors.expected_blocks(nest, id) + lead) as f64;
            let is_innermost = factors.is_innermost(nest, id);
            bodies.push(Body {
                id,
                sweep: sweeps.iter().find(|sweep| sweep.columns == id),
                blocks,
                parent: nest.loops[id].parent,
                is_pipeline: is_innermost && factors.blocks(nest, id) > 1,
                depth: self.paths.depth(nest, factors, id),
                recurrence: self.paths.interval(id, factors.of(id)),
                unit_uses: self.operations.unit_uses(factors, |owner| self.body_of(owner, factors) == id),
            });
        }
        bodies
    }

    /// The loop whose body has that of `id` in it.
    fn body_of(&self, id: LoopId, factors: &Factors) -> LoopId {
        self.nest.around(id).find(|outer| !factors.is_straight(self.nest, *outer)).unwrap_or(LoopId::OUTERMOST)
    }

    fn cost(&self, shape: Shape, logic: Area, bodies: &[Body], traffic: &[&Traffic]) -> Cost {
        let run = Run::of(bodies, 0, traffic);
        let mut area = traffic.iter().fold(logic, |sum, array| sum + array.area);
        let mut units = Area::default();
        for (kind, (unit, &count)) in self.operations.units.iter().zip(&run.units).enumerate() {
            let uses: u64 = bodies.iter().map(|body| body.unit_uses[kind]).sum();
            units += unit.area * count;
            area += unit.operands * (uses - count);
        }

        // A pipeline has about as many flip-flops as LUTs.
        (area.ffs, units.ffs) = (area.luts, units.luts);

        let parts = self.parts(Part { cycles: run.cycles, bound: run.bound }, traffic);
        let longest = parts.iter().max_by(|left, right| left.cycles.total_cmp(&right.cycles));
        let bound = longest.map_or(Bound::Lanes, |part| part.bound);
        Cost { shape, cycles: parts.iter().map(|part| part.cycles).sum(), area, units, bound }
    }

    /// The stretches of a run of the whole nest, given that of `computing` one tile.
    fn parts(&self, computing: Part, traffic: &[&Traffic]) -> Vec<Part> {
        let is_of_tile = |it: &Traffic| self.nest.arrays[it.array].tile_step != 0;
        let mut parts = self.copying(traffic, |it| !is_of_tile(it));
        let mut in_turn = self.copying(traffic, |it| is_of_tile(it) && !it.has_two_halves);
        in_turn.push(computing);
        let beside = self.copying(traffic, |it| it.has_two_halves);

        // One tile goes through all stages, and each further one takes as long as the slowest.
        let further_tiles = self.nest.expected_tiles() as f64 - 1.0;
        let times = |part: &Part| Part { cycles: further_tiles * part.cycles, ..*part };
        let computing_cycles: f64 = in_turn.iter().map(|part| part.cycles).sum();
        match beside
            .iter()
            .filter(|part| part.cycles > computing_cycles)
            .max_by(|left, right| left.cycles.total_cmp(&right.cycles))
        {
            Some(slowest) => parts.push(times(slowest)),
            None => parts.extend(in_turn.iter().map(times)),
        }
        [parts, in_turn, beside].concat()
    }

    /// Filling the buffers that `count`, and writing them back. Loops that share nothing run side by side.
    fn copying(&self, traffic: &[&Traffic], count: impl Fn(&Traffic) -> bool) -> Vec<Part> {
        let mut parts = Vec::new();
        for cycles_of in [|it: &Traffic| it.loading, |it: &Traffic| it.storing] {
            let buffers = traffic.iter().filter(|it| count(it));
            let copies = buffers.map(|it| Part { cycles: cycles_of(it), bound: Bound::Ports(it.array) });
            if self.setting.options.schedule == Schedule::Static {
                parts.extend(copies);
            } else {
                parts.extend(copies.max_by(|left, right| left.cycles.total_cmp(&right.cycles)));
            }
        }
        parts
    }
}

/// A stretch of the time that a nest takes.
#[derive(Clone, Copy)]
struct Part {
    cycles: f64,
    bound: Bound,
}
