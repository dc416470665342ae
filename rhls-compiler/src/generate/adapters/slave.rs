//! The ports of the control bus, and the adapter that turns its transfers into accesses of words.

use super::buffer;
use super::top::{Signals, Top};
use crate::generate::Net;
use crate::netlist::adapter::AdapterModule;
use crate::spec::interface::Direction::{self, Input, Output};
use crate::spec::shell::Family;

const ACCESS: &str = "access__";

/// The access that is under way. `access.v` defines each net.
#[derive(Clone, Copy)]
pub(super) struct AccessNets {
    pub(super) reads: Net,
    pub(super) writes: Net,
    pub(super) writing: Net,
    pub(super) step: Net,
    pub(super) index: Net,
    pub(super) data: Net,
    pub(super) mask: Net,
}

/// What the registers and buffers give back to the bus.
#[derive(Default)]
pub(super) struct Replies {
    /// An access reads the union of these.
    pub(super) answers: Vec<Net>,
    /// For each buffer, whether it holds the bus up.
    pub(super) waits: Vec<Net>,
}

impl AccessNets {
    pub(super) fn declare(top: &mut Top<'_>) -> Self {
        Self {
            reads: top.wire(ACCESS, "reads", 1),
            writes: top.wire(ACCESS, "writes", 1),
            writing: top.wire(ACCESS, "writing", 1),
            step: top.wire(ACCESS, "step", buffer::STEPS),
            index: top.wire(ACCESS, "index", 32),
            data: top.wire(ACCESS, "data", 32),
            mask: top.wire(ACCESS, "mask", 4),
        }
    }
}

/// Gives the prefix of the ports.
pub(super) fn build(
    top: &mut Top<'_>,
    family: Family,
    name: &str,
    address_bits: u32,
    nets: AccessNets,
    replies: &Replies,
) -> String {
    let (adapter, prefix) = match family {
        Family::Axi => (AdapterModule::AxiSlave { address_bits }, format!("s_axi_{name}")),
        Family::Wishbone => (AdapterModule::WishboneSlave { address_bits }, format!("s_wb_{name}")),
    };
    let steps = if replies.waits.is_empty() { 1 } else { buffer::STEPS };
    let mut slave = top.clocked(ACCESS, adapter).input("writing", nets.writing);
    let mut access = top.clocked(ACCESS, AdapterModule::Access { address_bits, steps });

    // The directions are those at `access.v`.
    let between: [(Direction, u32, &str); 7] = [
        (Input, 1, "starts"),
        (Input, 1, "is_write"),
        (Input, address_bits - 2, "word"),
        (Input, 32, "write_data"),
        (Input, 4, "strobe"),
        (Output, 1, "ends"),
        (Output, 32, "read_data"),
    ];
    for (direction, width, port) in between {
        let wire = top.wire(ACCESS, port, width);
        access = access.connect(direction, port, wire);
        slave = if direction == Input { slave.output(port, wire) } else { slave.input(port, wire) };
    }
    let slave = top.bus_ports(slave, &prefix, &signals(family, address_bits));
    top.net.add_instance(slave);

    let mut answer = top.zeros(32);
    for &part in &replies.answers {
        answer = top.net.or(answer, part);
    }
    let access = access
        .input("waits", top.net.any(&replies.waits))
        .input("answer", answer)
        .output("reads", nets.reads)
        .output("writes", nets.writes)
        .output("writing", nets.writing)
        .output("step", nets.step)
        .output("index", nets.index)
        .output("data", nets.data)
        .output("mask", nets.mask);
    top.net.add_instance(access);
    prefix
}

fn signals(family: Family, address: u32) -> Vec<Signals> {
    match family {
        Family::Axi => vec![
            Signals(Input, 1, "AWVALID WVALID BREADY ARVALID RREADY"),
            Signals(Input, address, "AWADDR ARADDR"),
            Signals(Input, 32, "WDATA"),
            Signals(Input, 4, "WSTRB"),
            Signals(Output, 1, "AWREADY WREADY BVALID ARREADY RVALID"),
            Signals(Output, 2, "BRESP RRESP"),
            Signals(Output, 32, "RDATA"),
        ],
        Family::Wishbone => vec![
            Signals(Input, 1, "cyc stb we"),
            Signals(Input, address - 2, "adr"),
            Signals(Input, 32, "dat_w"),
            Signals(Input, 4, "sel"),
            Signals(Output, 1, "ack err"),
            Signals(Output, 32, "dat_r"),
        ],
    }
}
