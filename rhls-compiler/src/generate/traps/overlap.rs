//! Watches the requests on the memory ports, and traps if arguments overlap.
//!
//! The requests of a port with one object span a range. Those of a rival may be scattered round it, so only the two that
//! come nearest to the object's address are remembered, one on each side. Neither may lie in the range, unless all the
//! rival's requests are on one side of it:
//!
//! ```text
//!     rival ... below      lowest ... base ... highest      above ... rival
//! ```

use std::collections::HashMap;

use super::Traps;
use crate::base::logic::Scope;
use crate::generate::circuit::Circuit;
use crate::generate::memory::{Buses, Request};
use crate::generate::{Net, flags};
use crate::ir::{Graph, MemoryId, OverlapCheck};
use crate::netlist::Netlist;

/// `done` ends a call, and so clears what has been seen.
pub(crate) fn check(circuit: &mut Circuit, buses: &Buses, traps: &mut Traps, done: Net) {
    let graph = circuit.graph;
    if graph.tables.overlap_checks.is_empty() {
        return;
    }
    circuit.enter(Scope::TOP);
    let net = &mut circuit.net;
    // The fallback keeps the order of the source, so nothing is wrong with an overlap there.
    let fallback = graph.live_regions().find(|region| graph.regions[*region].facts.is_fallback);
    let falls_back = match fallback {
        Some(region) => flags::sticky(net, "falls_back", circuit.states.completes(region, 0), done),
        None => net.flag(false),
    };

    let mut monitor = Monitor { graph, buses, done, taken: HashMap::new(), ranges: HashMap::new() };
    let mut requests = Vec::new();
    for check in &graph.tables.overlap_checks {
        let own = monitor.taken(net, check.port);
        let rival = monitor.taken(net, check.rival);
        let overlaps = monitor.overlaps(net, check, circuit.values.inputs().net(check.object));
        let has_written = net.or(own.has_written, rival.has_written);
        let conflicts = net.and(overlaps, has_written);
        let is_raised = net.and_not(conflicts, falls_back);
        traps.raise(is_raised, check.site);
        requests.extend([own.is_valid, rival.is_valid]);
    }
    wait_for_checks(circuit, &requests);
}

/// Keeps the call from ending until the last of the `requests` has been through the checks.
fn wait_for_checks(circuit: &mut Circuit, requests: &[Net]) {
    let is_noted = circuit.net.any(requests);
    let is_compared = flags::delayed(&mut circuit.net, "is_compared", is_noted);
    let is_pending = circuit.net.or(is_noted, is_compared);
    let waits = circuit.delay_return(is_pending);
    circuit.waits.note_answer(waits);
}

/// A request in the cycle after it was taken, which keeps the comparators off the paths that compute addresses.
#[derive(Clone, Copy)]
struct Taken {
    is_valid: Net,
    /// Whether the port has written in this call.
    has_written: Net,
    first_byte: Net,
    last_byte: Net,
}

/// The least or the greatest of the addresses seen in this call.
#[derive(Clone, Copy)]
struct Extreme {
    is_set: Net,
    address: Net,
}

#[derive(Clone, Copy)]
enum Keep {
    Least,
    Greatest,
}

/// The addresses of a port in this call.
#[derive(Clone, Copy)]
struct AddressRange {
    lowest: Extreme,
    highest: Extreme,
}

/// The registers of each port, which all checks of that port share.
struct Monitor<'a> {
    graph: &'a Graph,
    buses: &'a Buses,
    done: Net,
    taken: HashMap<MemoryId, Taken>,
    ranges: HashMap<MemoryId, AddressRange>,
}

impl Monitor<'_> {
    fn taken(&mut self, net: &mut Netlist, port: MemoryId) -> Taken {
        let name = &self.graph.tables.memories[port].name;
        *self.taken.entry(port).or_insert_with(|| register_request(net, name, self.buses.request(port), self.done))
    }

    fn range(&mut self, net: &mut Netlist, port: MemoryId) -> AddressRange {
        if let Some(range) = self.ranges.get(&port) {
            return *range;
        }
        let name = &self.graph.tables.memories[port].name;
        let taken = self.taken(net, port);
        let lowest = self.extreme(net, &format!("{name}_lowest"), Keep::Least, taken.is_valid, taken.first_byte);
        let highest = self.extreme(net, &format!("{name}_highest"), Keep::Greatest, taken.is_valid, taken.last_byte);
        let range = AddressRange { lowest, highest };
        self.ranges.insert(port, range);
        range
    }

    /// High once a request of the rival lies among those to the object at `base`.
    fn overlaps(&mut self, net: &mut Netlist, check: &OverlapCheck, base: Net) -> Net {
        let own_range = self.range(net, check.port);
        let rival_range = self.range(net, check.rival);

        let name = &self.graph.tables.memories[check.rival].name;
        let rival = self.taken(net, check.rival);
        let is_lower = net.ult(rival.first_byte, base);
        let is_below = net.and(rival.is_valid, is_lower);
        let is_above = net.and_not(rival.is_valid, is_lower);
        let below = self.extreme(net, &format!("{name}_below"), Keep::Greatest, is_below, rival.last_byte);
        let above = self.extreme(net, &format!("{name}_above"), Keep::Least, is_above, rival.first_byte);

        let below_reaches_range = is_at_most(net, own_range.lowest, below);
        let above_reaches_range = is_at_most(net, above, own_range.highest);
        let is_not_all_higher = is_at_most(net, rival_range.lowest, own_range.highest);
        let is_not_all_lower = is_at_most(net, own_range.lowest, rival_range.highest);
        let overlaps_below = net.and(below_reaches_range, is_not_all_higher);
        let overlaps_above = net.and(above_reaches_range, is_not_all_lower);
        net.or(overlaps_below, overlaps_above)
    }

    fn extreme(&self, net: &mut Netlist, name: &str, keep: Keep, is_seen: Net, seen: Net) -> Extreme {
        let is_set = flags::sticky(net, &format!("{name}_is_set"), is_seen, self.done);
        let address = net.register(name, net.width(seen));
        let is_beyond = match keep {
            Keep::Least => net.ult(seen, address),
            Keep::Greatest => net.ult(address, seen),
        };
        let is_first = net.not(is_set);
        let replaces = net.or(is_first, is_beyond);
        let enable = net.and(is_seen, replaces);
        net.drive(address, enable, seen);
        Extreme { is_set, address }
    }
}

/// Whether both are set, and `left` is at most `right`.
fn is_at_most(net: &mut Netlist, left: Extreme, right: Extreme) -> Net {
    let are_set = net.and(left.is_set, right.is_set);
    let is_greater = net.ult(right.address, left.address);
    net.and_not(are_set, is_greater)
}

fn register_request(net: &mut Netlist, name: &str, request: Request, done: Net) -> Taken {
    // Two priority encoders find the first and the last byte that has its strobe set.
    let bytes = net.width(request.strobes);
    let mut first_offset = net.int(bytes.ilog2(), 0);
    let mut last_offset = first_offset;
    for rising in 0..bytes {
        let falling = bytes - 1 - rising;
        let has_rising = net.bit(request.strobes, rising);
        let has_falling = net.bit(request.strobes, falling);
        last_offset = net.select_int(has_rising, rising, last_offset);
        first_offset = net.select_int(has_falling, falling, first_offset);
    }

    let always = net.flag(true);
    let word = net.delayed(&format!("{name}_last_word"), always, request.index);
    let mut byte_address = |offset: Net| {
        let offset = net.delayed(&format!("{name}_last_byte"), always, offset);
        net.concat(&[offset, word])
    };
    let first_byte = byte_address(first_offset);
    let last_byte = byte_address(last_offset);

    let writes = net.and(request.taken, request.writes);
    let is_valid = flags::delayed(net, &format!("{name}_was_taken"), request.taken);
    let has_written = flags::sticky(net, &format!("{name}_has_written"), writes, done);
    Taken { is_valid, has_written, first_byte, last_byte }
}
