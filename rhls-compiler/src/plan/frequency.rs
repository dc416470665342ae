//! Guesses how often the body of each region runs in a call.

use cranelift_entity::SecondaryMap;

use crate::base::logic::Scope;
use crate::ir::{Graph, Region, TYPICAL_TRIPS};

/// A higher bound on a trip count is likely to come from the counter's type alone.
const LONGEST_BELIEVED: u64 = 4096;

pub(super) struct Frequencies<'a> {
    graph: &'a Graph,
    known: SecondaryMap<Scope, Option<f64>>,
}

impl<'a> Frequencies<'a> {
    pub(super) fn new(graph: &'a Graph) -> Self {
        Self { graph, known: SecondaryMap::new() }
    }

    pub(super) fn of(&mut self, region: Scope) -> f64 {
        if let Some(frequency) = self.known[region] {
            return frequency;
        }
        let graph = self.graph;
        let Region { facts, sites, .. } = &graph.regions[region];
        let trips = match facts.trip_count {
            _ if !graph.is_loop(region) => 1,
            Some(most) if facts.is_counted => most,
            _ if facts.expected_trips.is_some() => facts.typical_trips() as u64,
            Some(most) if most <= LONGEST_BELIEVED => most,
            _ => TYPICAL_TRIPS,
        };
        let entries: f64 = sites.iter().map(|site| self.of(graph[*site].scope)).sum();
        let frequency = entries.max(1.0) * trips as f64;
        self.known[region] = Some(frequency);
        frequency
    }
}
