//! Builds the counters of a profile, which only the simulator sees.

use super::{Generator, Net};
use crate::graph::Piece;
use crate::insight::{Event, Probe};
use crate::netlist::{Print, Purpose};

impl Generator<'_> {
    pub(super) fn build_probes(&mut self, probes: &[Probe]) {
        for (number, probe) in probes.iter().enumerate() {
            self.enter(probe.region);
            let tokens: Vec<Net> = probe.steps.iter().map(|step| self.token(probe.region, *step)).collect();
            let states: Vec<Net> = probe.steps.iter().map(|step| self.states[probe.region][*step as usize]).collect();
            let (active, moves) = (self.net.any(&tokens), self.net.any(&states));
            let advances = self.running(moves);
            let enable = match probe.event {
                Event::Any => active,
                Event::Waits => self.net.and_not(active, advances),
                Event::Advances => advances,
            };
            let pieces = [Piece::Tally(number)].into();
            self.net.prints.push(Print {
                scope: self.net.scope,
                enable,
                pieces,
                values: Vec::new(),
                purpose: Purpose::Text,
            });
        }
    }
}
