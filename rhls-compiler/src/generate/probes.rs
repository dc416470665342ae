//! Builds what only the simulator sees: the counters of a profile, and how full the queues get.

use super::Net;
use super::circuit::Circuit;
use crate::base::bits::Bits;
use crate::base::logic::Scope;
use crate::ir::{Conversion, Piece};
use crate::netlist::{Netlist, Purpose};

/// Counts the cycles in which any of some steps of a region is running.
pub(crate) struct Probe {
    pub(crate) region: Scope,
    pub(crate) steps: Vec<u32>,
    pub(crate) event: Event,
}

/// Which of those cycles count.
#[derive(Clone, Copy)]
pub(crate) enum Event {
    Any,
    Waits,
    Advances,
}

/// Starts each line that `probes.h` in `rhls-templates` reads.
pub(super) const PROBE: &str = "rhls-probe: ";

pub(super) fn text(text: impl Into<String>) -> Piece {
    Piece::Text(text.into().into_bytes())
}

/// Prints a value as `%u` does.
pub(super) fn unsigned() -> Piece {
    Piece::Value(Conversion { letter: 'u', ..Conversion::default() })
}

pub(super) fn build_counters(circuit: &mut Circuit, probes: &[Probe]) {
    for (number, probe) in probes.iter().enumerate() {
        let region = probe.region;
        circuit.enter(region);
        let valid: Vec<Net> = probe.steps.iter().map(|step| circuit.states.valid(region, *step)).collect();
        let completing: Vec<Net> = probe.steps.iter().map(|step| circuit.states.completes(region, *step)).collect();
        let is_active = circuit.net.any(&valid);
        let completes = circuit.net.any(&completing);
        let advances = circuit.while_running(region, completes);
        let enable = match probe.event {
            Event::Any => is_active,
            Event::Waits => circuit.net.and_not(is_active, advances),
            Event::Advances => advances,
        };
        circuit.net.print(Purpose::Text, enable, &[Piece::Tally(number)], &[]);
    }
}

/// Reports each new record of a queue's `occupancy`, which rises only when it is `filled`.
pub(super) fn report_occupancy(net: &mut Netlist, queue: usize, filled: Net, occupancy: Net) {
    let highest = net.reset_register("highest_fill", Bits::zero(net.width(occupancy)));
    let is_higher = net.ult(highest, occupancy);
    let is_record = net.and(filled, is_higher);
    net.drive(highest, is_record, occupancy);
    let pieces = [text(format!("{PROBE}queue {queue} holds ")), unsigned(), text("\n")];
    net.print(Purpose::Probe, is_record, &pieces, &[occupancy]);
}
