//! The ports of the control bus, and the adapter that turns its transfers into accesses of words.

use super::buffer;
use super::top::{Instance, Top, any};
use crate::spec::interface::Direction::{self, Input, Output};
use crate::spec::shell::Family;

/// The prefix of the nets of the access that is under way.
pub(super) const ACCESS: &str = "access__";
/// The nets between the adapter of the bus and `access.v`.
const FRONT: &str = "starts is_write word write_data strobe ends writing read_data";

/// Gives the prefix of the ports. An access reads the union of `answers`. Each buffer has one of `waits`.
pub(super) fn build(
    top: &mut Top<'_>,
    family: Family,
    name: &str,
    address: u32,
    answers: &[String],
    waits: &[String],
) -> String {
    let (adapter, prefix) = match family {
        Family::Axi => ("axi_slave", format!("s_axi_{name}")),
        Family::Wishbone => ("wishbone_slave", format!("s_wb_{name}")),
    };
    declare_access(top, address);
    let slave = Instance::new(adapter).set("ADDRESS", address).clocked().wires(ACCESS, FRONT);
    let slave = top.bus_ports(slave, &prefix, &signals(family, address));
    top.add(ACCESS, slave);

    let steps = if waits.is_empty() { 1 } else { buffer::STEPS };
    let access = Instance::new("access")
        .set("ADDRESS", address)
        .set("STEPS", steps)
        .clocked()
        .wires(ACCESS, FRONT)
        .wire("waits", any(waits))
        .wires(ACCESS, "reads writes step index data mask")
        .wire("answer", any(answers));
    top.add(ACCESS, access);
    prefix
}

fn declare_access(top: &mut Top<'_>, address: u32) {
    top.flags(ACCESS, "starts is_write ends reads writes writing");
    let nets = [
        ("word", address - 2),
        ("write_data", 32),
        ("strobe", 4),
        ("read_data", 32),
        ("step", 5),
        ("index", 32),
        ("data", 32),
        ("mask", 4),
    ];
    for (net, width) in nets {
        top.net(&format!("{ACCESS}{net}"), width);
    }
}

/// The signals of the bus, as [`Top::bus_ports`] takes them.
fn signals(family: Family, address: u32) -> Vec<(Direction, u32, &'static str)> {
    match family {
        Family::Axi => vec![
            (Input, 1, "AWVALID WVALID BREADY ARVALID RREADY"),
            (Input, address, "AWADDR ARADDR"),
            (Input, 32, "WDATA"),
            (Input, 4, "WSTRB"),
            (Output, 1, "AWREADY WREADY BVALID ARREADY RVALID"),
            (Output, 2, "BRESP RRESP"),
            (Output, 32, "RDATA"),
        ],
        Family::Wishbone => vec![
            (Input, 1, "cyc stb we"),
            (Input, address - 2, "adr"),
            (Input, 32, "dat_w"),
            (Input, 4, "sel"),
            (Output, 1, "ack err"),
            (Output, 32, "dat_r"),
        ],
    }
}
