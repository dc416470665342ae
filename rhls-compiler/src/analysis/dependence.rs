//! Which loads and stores may touch the same word, by their footprints and by what directives promise.

use std::collections::BTreeMap;

use crate::base::logic::{Scope, Value};
use crate::ir::footprint::Footprint;
use crate::ir::{FootprintId, Graph, MemoryId, MemoryKind, Op};
use crate::spec::directive::{Hazard, Request};

/// What a `dependence` directive says of a pair of accesses.
#[derive(Clone, Copy, PartialEq)]
enum Promise {
    Independent,
    /// They are at least this many iterations apart.
    Distance(u64),
}

/// Which dependences of a loop are meant.
#[derive(Clone, Copy, PartialEq)]
enum Iterations {
    Same,
    Different,
}

impl Graph {
    pub(crate) fn is_store(&self, node: Value) -> bool {
        matches!(self.other(node), Some(Op::Store(..)))
    }

    /// The memory that `node` accesses, if any.
    pub(crate) fn memory_of(&self, node: Value) -> Option<MemoryId> {
        self.other(node)?.memory()
    }

    /// The loads and stores among a region's own nodes, in order.
    pub(crate) fn accesses(&self, region: Scope) -> BTreeMap<MemoryId, Vec<Value>> {
        let mut all = BTreeMap::<MemoryId, Vec<Value>>::new();
        for &node in &self.regions[region].nodes {
            if let Some(memory) = self.memory_of(node) {
                all.entry(memory).or_default().push(node);
            }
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

    /// The key of two accesses in the facts of their region.
    pub(crate) fn pair(&self, earlier: Value, later: Value) -> Option<[FootprintId; 2]> {
        Some([self.footprint_id(earlier)?, self.footprint_id(later)?])
    }

    pub(crate) fn memory_name(&self, access: Value) -> &str {
        &self.tables.memories[self.memory_of(access).expect("an access")].name
    }

    /// As [`Self::collide`], by footprints alone.
    pub(crate) fn may_meet(&self, first: Option<FootprintId>, second: Option<FootprintId>) -> bool {
        let (Some(first), Some(second)) = (first, second) else { return true };
        self.tables.footprints[first].may_meet(&self.tables.footprints[second])
    }

    /// Whether what is known of a load with the footprint `own` would still hold if it also served one with `other`.
    ///
    /// A load of the kernel's own memory may have lost its guard, and its footprint tells only where it goes when that
    /// was true. So two loads can have one index and yet be ordered against different stores.
    pub(crate) fn covers(&self, own: Option<FootprintId>, other: Option<FootprintId>) -> bool {
        let footprints = &self.tables.footprints;
        own.is_none_or(|own| other.is_some_and(|other| footprints[own].is_like(&footprints[other])))
    }

    /// Whether two accesses of one memory may touch the same word in one run of their region.
    pub(crate) fn collide(&self, earlier: Value, later: Value) -> bool {
        let region = self[earlier].scope;
        if !self.may_meet(self.footprint_id(earlier), self.footprint_id(later)) {
            return false;
        }
        if let Some(pair) = self.pair(earlier, later)
            && self.regions[region].facts.overtaken.contains(&pair)
        {
            return false;
        }
        let is_denied = self[later].scope == region
            && self.promises(region, earlier, later, Iterations::Same).contains(&Promise::Independent);
        !is_denied
    }

    /// The fewest iterations of their loop, above zero, after which `later` may touch a word that `earlier` did.
    pub(crate) fn distance(&self, earlier: Value, later: Value) -> Option<u64> {
        let region = self[earlier].scope;
        if let Some(pair) = self.pair(earlier, later)
            && let Some(known) = self.regions[region].facts.distances.get(&pair)
        {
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
        let mut distance = match (self.footprint(earlier), self.footprint(later)) {
            (Some(first), Some(second)) => prove(first, second, self.loop_depth(region))?,
            _ => 1,
        };
        for promise in self.promises(region, earlier, later, Iterations::Different) {
            match promise {
                Promise::Independent => return None,
                Promise::Distance(promised) => distance = distance.max(promised),
            }
        }
        let loop_ends_sooner = self.regions[region].facts.trip_count.is_some_and(|most| most <= distance);
        if loop_ends_sooner { None } else { Some(distance) }
    }

    /// What the `dependence` directives of `region` say of two accesses of one memory.
    fn promises(&self, region: Scope, earlier: Value, later: Value, iterations: Iterations) -> Vec<Promise> {
        let memory = self.memory_of(earlier).map(|memory| &self.tables.memories[memory]);
        // A promise is about elements, but the ports of a RAM collide at a word, which may hold several.
        let fills_word = |access: Value| self.is_store(access) && self.is_whole(access);
        let is_memory_port = memory.is_some_and(|memory| memory.kind == MemoryKind::Bus);
        if !(is_memory_port || fills_word(earlier) || fills_word(later)) {
            return Vec::new();
        }

        let object = memory.map(|memory| memory.object);
        let own_hazard = match (self.is_store(earlier), self.is_store(later)) {
            (true, true) => Hazard::WriteAfterWrite,
            (true, false) => Hazard::ReadAfterWrite,
            (false, _) => Hazard::WriteAfterRead,
        };
        let mut promises = Vec::new();
        for stated in &self.regions[region].facts.directives {
            let Request::Dependence { intra, hazard, distance, dependent } = stated.directive.request else { continue };
            let covers_object = stated.object.is_none() || stated.object == object;
            let covers_hazard = hazard.is_none_or(|hazard| hazard == own_hazard);
            let covers_iterations = intra == (iterations == Iterations::Same);
            if covers_object && covers_hazard && covers_iterations {
                promises.push(if dependent {
                    Promise::Distance(distance.unwrap_or(1).into())
                } else {
                    Promise::Independent
                });
            }
        }
        promises
    }
}
