//! Builds the counters of a profile, which only the simulator sees.

use super::{Generator, Net};
use crate::graph::Piece;
use crate::insight::{Event, Probe};
use crate::netlist::Print;

impl Generator<'_> {
    pub(super) fn build_probes(&mut self, probes: &[Probe]) {
        for (number, probe) in probes.iter().enumerate() {
            self.enter(probe.region);
            let states: Vec<Net> = probe.steps.iter().map(|step| self.states[probe.region][*step as usize]).collect();
            let active = self.net.any(&states);
            let enable = match probe.event {
                Event::Any => active,
                Event::Waits => self.net.and_not(active, self.run),
                Event::Advances => self.running(active),
            };
            let pieces = [Piece::Tally(number)].into();
            self.net.prints.push(Print { scope: self.net.scope, enable, pieces, values: Vec::new(), stops: false });
        }
    }
}
