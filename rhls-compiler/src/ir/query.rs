//! Questions about a finished graph's regions and nodes.

use cranelift_entity::SecondaryMap;

use super::{Facts, Graph, MemoryKind, Op, Region, Stated};
use crate::base::logic::{Scope, Value};
use crate::spec::Schedule;
use crate::spec::directive::Request;

impl Graph {
    pub(crate) fn is_loop(&self, region: Scope) -> bool {
        self.regions[region].again.is_some()
    }

    /// Whether `region` is a loop that may have several iterations, unlike a block.
    pub(crate) fn repeats(&self, region: Scope) -> bool {
        self.is_loop(region) && !self.regions[region].facts.is_block
    }

    /// How many loops of its own function are around the nodes of `region`.
    pub(crate) fn loop_depth(&self, region: Scope) -> u32 {
        let Region { facts, parent, .. } = &self.regions[region];
        if self.is_loop(region) { u32::from(!facts.is_block) + self.loop_depth(*parent) } else { 0 }
    }

    /// `region` and those around it, up to its function.
    pub(crate) fn outwards_from(&self, region: Scope) -> impl Iterator<Item = Scope> {
        std::iter::successors(Some(region), |inner| self.is_loop(*inner).then(|| self.regions[*inner].parent))
    }

    /// How `region` is to be scheduled: as the nearest directive asks, or else as the whole kernel is.
    pub(crate) fn mode(&self, region: Scope, usual: Schedule) -> Schedule {
        let Region { facts, parent, .. } = &self.regions[region];
        let asked =
            |stated: &Stated| if let Request::Schedule(mode) = stated.directive.request { Some(mode) } else { None };
        let outer = || if region == Scope::TOP { usual } else { self.mode(*parent, usual) };
        facts.directives.iter().find_map(asked).unwrap_or_else(outer)
    }

    /// Whether `region` is a loop that enters no other region.
    pub(crate) fn is_innermost(&self, region: Scope) -> bool {
        self.repeats(region) && self.entered_from(region).next().is_none()
    }

    /// The region that each of the loops and calls among the nodes of `region` enters.
    pub(crate) fn entered_from(&self, region: Scope) -> impl Iterator<Item = Scope> {
        self.regions[region].nodes.iter().filter_map(|node| self.other(*node)?.region())
    }

    /// The regions that can run, each after the one around it.
    pub(crate) fn live_regions(&self) -> impl DoubleEndedIterator<Item = Scope> {
        self.regions.keys().filter(|region| *region == Scope::TOP || !self.regions[*region].sites.is_empty())
    }

    /// The live regions but those that run only if arguments overlap.
    pub(crate) fn usual_regions(&self) -> impl Iterator<Item = Scope> {
        self.live_regions().filter(|region| !self.regions[*region].facts.is_fallback)
    }

    /// Every live node that is not combinational logic or a variable.
    pub(crate) fn operations(&self) -> impl Iterator<Item = (Value, &Op)> {
        let nodes = self.regions.values().flat_map(|region| &region.nodes);
        nodes.filter_map(|node| Some((*node, self.other(*node)?)))
    }

    /// Everything that may flow into variable number `index` of `region`.
    pub(crate) fn sources(&self, region: Scope, index: usize) -> impl Iterator<Item = Value> {
        let region = &self.regions[region];
        region.sites.iter().map(move |site| self[*site].inputs[index + 1]).chain(region.next.get(index).copied())
    }

    /// The loop `outermost` and those inside it, each before its inner ones.
    pub(crate) fn nest(&self, outermost: Scope) -> Vec<Scope> {
        let mut loops = vec![outermost];
        for inner in self.entered_from(outermost).filter(|inner| self.is_loop(*inner)) {
            loops.extend(self.nest(inner));
        }
        loops
    }

    /// The region that `node` is the first to enter. A walk that descends only there sees each region once.
    pub(crate) fn first_entered(&self, node: Value) -> Option<Scope> {
        self.other(node)?.region().filter(|body| self.regions[*body].sites[0] == node)
    }

    /// The number of `value` among the variables of `region`, if it is one.
    pub(crate) fn variable_index(&self, region: Scope, value: Value) -> Option<usize> {
        self.regions[region].variables.iter().position(|variable| *variable == value)
    }

    /// How many inputs, back edges and outputs use each value.
    pub(crate) fn use_counts(&self) -> SecondaryMap<Value, u32> {
        let mut uses = SecondaryMap::new();
        for region in self.regions.values() {
            let inputs = region.nodes.iter().flat_map(|node| &self[*node].inputs);
            inputs.chain(&region.next).chain(&region.again).for_each(|value| uses[*value] += 1);
        }
        self.outputs.iter().for_each(|(_, value)| uses[*value] += 1);
        uses
    }

    /// Whether a load or a store is sure to be of all the bytes of its word.
    pub(crate) fn is_whole(&self, access: Value) -> bool {
        self.is_ones(self[access].inputs[2])
    }

    /// Whether `node` is an operator or a read of a memory port, which may take many cycles.
    pub(crate) fn is_slow(&self, node: Value) -> bool {
        self.other(node).is_some_and(|op| match op {
            Op::Load(memory, _) => self.tables.memories[*memory].kind == MemoryKind::Bus,
            op => matches!(op, Op::Operator(_)),
        })
    }
}

/// Stands in for a trip count that varies.
pub(crate) const TYPICAL_TRIPS: u64 = 16;

impl Facts {
    /// The iterations that a run of the loop is expected to have.
    pub(crate) fn typical_trips(&self) -> f64 {
        let average = self.directives.iter().find_map(|stated| match stated.directive.request {
            Request::LoopTripcount { average, .. } => average.map(u64::from),
            _ => None,
        });
        let expected = self.expected_trips.filter(|trips| *trips > 0);
        let guess = expected.or(average).unwrap_or(TYPICAL_TRIPS).clamp(1, self.trip_count.unwrap_or(u64::MAX).max(1));
        self.exact_trip_count().unwrap_or(guess) as f64
    }
}
