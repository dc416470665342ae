//! Builds what only the simulator sees: the counters of a profile, and how full the queues get.

use super::{Generator, Net};
use crate::bits::Bits;
use crate::graph::{Conversion, Piece};
use crate::insight::{Event, Probe};
use crate::netlist::Purpose;

/// Starts each line that `probes.h` in `rhls-templates` reads.
pub(super) const PROBE: &str = "rhls-probe: ";

pub(super) fn text(text: impl Into<String>) -> Piece {
    Piece::Text(text.into().into_bytes())
}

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
            self.net.print(Purpose::Text, enable, &[Piece::Tally(number)], &[]);
        }
    }

    /// Reports each new record of `fill`, which rises only when the queue is `filled`.
    pub(super) fn report_fill(&mut self, queue: usize, filled: Net, fill: Net) {
        let highest = self.net.reset_register("highest_fill", Bits::zero(self.net.width(fill)));
        let is_higher = self.net.ult(highest, fill);
        let is_record = self.net.and(filled, is_higher);
        self.net.drive(highest, is_record, fill);
        let number = Piece::Value(Conversion { letter: 'u', ..Conversion::default() });
        let pieces = [text(format!("{PROBE}queue {queue} holds ")), number, text("\n")];
        self.net.print(Purpose::Probe, is_record, &pieces, &[fill]);
    }
}
