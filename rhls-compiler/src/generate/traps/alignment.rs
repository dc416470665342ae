//! Holds a request back, and traps, if its address is less aligned than its type.

use super::Traps;
use crate::generate::Net;
use crate::generate::circuit::Circuit;
use crate::ir::MemoryId;

/// High if a request with these `strobes` must not be made.
pub(crate) fn is_misaligned(circuit: &mut Circuit, port: MemoryId, strobes: Net) -> Net {
    let net = &mut circuit.net;
    let mut causes = Vec::new();
    if let Some(check) = circuit.graph.tables.alignment_checks.get(&port) {
        for (&object, bytes) in &check.bases {
            let low_bits = net.resize(circuit.values.inputs().net(object), bytes.ilog2());
            causes.push(net.nonzero(low_bits));
        }
        if check.checks_strobes {
            causes.push(net.eq_int(strobes, 0));
        }
    }
    net.any(&causes)
}

pub(crate) fn check(circuit: &mut Circuit, traps: &mut Traps, port: MemoryId, has_request: Net, is_misaligned: Net) {
    if let Some(check) = circuit.graph.tables.alignment_checks.get(&port) {
        let is_raised = circuit.net.and(has_request, is_misaligned);
        traps.raise(is_raised, check.site);
    }
}
