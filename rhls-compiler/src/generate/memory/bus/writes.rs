//! The data of a memory port's writes, and the count of those that have yet to be acknowledged.

use super::Request;
use super::clients::Client;
use crate::base::bits::{Bits, index_width};
use crate::base::logic::Scope;
use crate::generate::Net;
use crate::generate::circuit::Circuit;
use crate::generate::scheduled::operand::DATA;
use crate::ir::Memory;
use crate::spec::interface::BusWrite;

pub(super) struct WriteSide {
    /// None if the port never writes.
    pub(super) description: Option<BusWrite>,
    /// High while no more writes can be counted.
    pub(super) is_full: Net,
    /// High while any has yet to be acknowledged.
    pub(super) is_unanswered: Net,
}

/// How many writes may be unacknowledged. An AXI master, which always plans for 8 cycles or more, answers whole bursts
/// at once.
fn most_outstanding(port: &Memory) -> u64 {
    if port.latency < 8 { 32 } else { 4096 }
}

pub(super) fn build(circuit: &mut Circuit, memory: &Memory, clients: &[Client], request: Request) -> WriteSide {
    let name = |suffix: &str| format!("{}_{suffix}", memory.name);
    let never = circuit.net.flag(false);
    let mut words = Vec::new();
    for client in clients.iter().filter(|client| !client.accesses.stores.is_empty()) {
        words.push((client.granted, circuit.multiplex(&client.accesses.stores, DATA, memory.width)));
    }
    if words.is_empty() {
        return WriteSide { description: None, is_full: never, is_unanswered: never };
    }

    let net = &mut circuit.net;
    let data = net.one_hot(memory.width, &words);
    let write = net.output(&name("write"), request.writes);
    let write_data = net.output(&name("write_data"), data);
    let (is_acknowledged, write_done) = net.input(&name("write_done"), 1);
    let is_issued = net.and(request.taken, request.writes);
    let count = count_writes(circuit, &name("unacknowledged"), most_outstanding(memory), is_issued, is_acknowledged);
    let (is_full, is_unanswered) = (circuit.net.sign(count), circuit.net.nonzero(count));
    WriteSide { description: Some(BusWrite { write, write_data, write_done }), is_full, is_unanswered }
}

/// Keeps the kernel's last step waiting for all acknowledgements. Gives how many are due.
fn count_writes(circuit: &mut Circuit, name: &str, most: u64, is_issued: Net, is_acknowledged: Net) -> Net {
    let net = &mut circuit.net;
    let width = index_width(most) + 1;
    let count = net.reset_register(name, Bits::zero(width));
    let changes = net.xor(is_issued, is_acknowledged);
    // One adder counts both ways: the step is -1 for an acknowledgement, and +1 otherwise.
    let high_bits = net.extend(true, is_acknowledged, width - 1);
    let low_bit = net.flag(true);
    let step = net.concat(&[low_bit, high_bits]);
    let next = net.add(count, step);
    let acknowledged_now = net.resize(is_acknowledged, width);
    net.drive(count, changes, next);

    let is_drained = net.eq(count, acknowledged_now);
    let is_not_returning = net.not(circuit.states.kernel_returns());
    let may_go_on = net.or(is_not_returning, is_drained);
    circuit.tasks.run_only_if(Scope::TOP, may_go_on);
    count
}
