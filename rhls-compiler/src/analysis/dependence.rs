//! Which loads and stores may touch the same word, by their footprints and by what directives promise.

use std::collections::BTreeMap;

use super::footprint::Footprint;
use crate::directive::{Hazard, Request};
use crate::graph::{FootprintId, Graph, MemoryId, MemoryKind, Op};
use crate::logic::{Scope, Value};

impl Graph {
    pub(crate) fn is_store(&self, node: Value) -> bool {
        matches!(self.other(node), Some(Op::Store(..)))
    }

    /// The loads and stores among a region's own nodes, in order.
    pub(crate) fn accesses(&self, region: Scope) -> BTreeMap<MemoryId, Vec<Value>> {
        let mut all = BTreeMap::<MemoryId, Vec<Value>>::new();
        for &node in &self.regions[region].nodes {
            self.other(node)
                .and_then(Op::memory)
                .into_iter()
                .for_each(|memory| all.entry(memory).or_default().push(node));
        }
        all
    }

    pub(crate) fn footprint_id(&self, access: Value) -> Option<FootprintId> {
        match self.other(access)? {
            Op::Load(_, footprint) | Op::Store(_, footprint) | Op::Fetch(_, footprint, _) => *footprint,
            _ => None,
        }
    }

    pub(crate) fn footprint(&self, access: Value) -> Option<&Footprint> {
        self.footprint_id(access).map(|id| &*self.tables.footprints[id])
    }

    pub(crate) fn pair(&self, earlier: Value, later: Value) -> Option<[FootprintId; 2]> {
        Some([self.footprint_id(earlier)?, self.footprint_id(later)?])
    }

    pub(crate) fn memory_name(&self, access: Value) -> &str {
        &self.tables.memories[self.other(access).and_then(Op::memory).expect("an access")].name
    }

    /// As [`Self::collide`], by footprints alone.
    pub(crate) fn may_meet(&self, first: Option<FootprintId>, second: Option<FootprintId>) -> bool {
        let all = &self.tables.footprints;
        first.zip(second).is_none_or(|(first, second)| all[first].may_meet(&all[second]))
    }

    /// Whether two accesses of one memory may touch the same word in one run of their region.
    pub(crate) fn collide(&self, earlier: Value, later: Value) -> bool {
        let region = self[earlier].scope;
        let is_overtaken = |pair| self.regions[region].facts.overtaken.contains(&pair);
        self.may_meet(self.footprint_id(earlier), self.footprint_id(later))
            && !self.pair(earlier, later).is_some_and(is_overtaken)
            && (self[later].scope != region || !self.promises(region, earlier, later, true).any(|it| it.is_none()))
    }

    /// The fewest iterations of their loop, above zero, after which `later` may touch a word that `earlier` did.
    pub(crate) fn distance(&self, earlier: Value, later: Value) -> Option<u64> {
        let region = self[earlier].scope;
        let pair = self.pair(earlier, later);
        if let Some(known) = pair.and_then(|pair| self.regions[region].facts.distances.get(&pair)) {
            return *known;
        }
        self.distance_in(region, earlier, later, Footprint::distance)
    }

    /// As [`Self::distance`], in iterations of `outer`, a loop that has others inside it.
    pub(crate) fn outer_distance(&self, outer: Scope, earlier: Value, later: Value) -> Option<u64> {
        self.distance_in(outer, earlier, later, Footprint::outer_distance)
    }

    fn distance_in(
        &self,
        region: Scope,
        earlier: Value,
        later: Value,
        prove: fn(&Footprint, &Footprint, u32) -> Option<u64>,
    ) -> Option<u64> {
        let footprints = self.footprint(earlier).zip(self.footprint(later));
        let proved = footprints.map_or(Some(1), |(first, second)| prove(first, second, self.loop_depth(region)))?;
        let distance = self.promises(region, earlier, later, false).try_fold(proved, |all, it| Some(all.max(it?)))?;
        Some(distance).filter(|distance| self.regions[region].facts.trip_count.is_none_or(|most| *distance < most))
    }

    /// The distance that each `dependence` directive of `region` promises of a pair; none if it denies the dependence.
    fn promises(&self, region: Scope, earlier: Value, later: Value, within: bool) -> impl Iterator<Item = Option<u64>> {
        let memory = self.other(earlier).and_then(Op::memory).map(|memory| &self.tables.memories[memory]);
        let object = memory.map(|memory| memory.object);
        // A promise is about elements, but the ports of a RAM collide at a word, which may hold several.
        let fills_word = |access: Value| self.is_store(access) && self.is_whole(access);
        let is_exact = memory.is_some_and(|it| it.kind == MemoryKind::Bus) || fills_word(earlier) || fills_word(later);
        let order = match (self.is_store(earlier), self.is_store(later)) {
            (true, true) => Hazard::WriteAfterWrite,
            (true, false) => Hazard::ReadAfterWrite,
            (false, _) => Hazard::WriteAfterRead,
        };
        let stated = self.regions[region].facts.directives.iter();
        stated.filter(move |stated| stated.object.is_none() || stated.object == object).filter_map(move |stated| {
            let Request::Dependence { intra, hazard, distance, dependent } = stated.directive.request else {
                return None;
            };
            let applies = is_exact && intra == within && hazard.is_none_or(|hazard| hazard == order);
            applies.then(|| dependent.then(|| distance.unwrap_or(1).into()))
        })
    }
}
