//! The ports of the control bus, and the adapter that turns its transfers into accesses of words.

use super::Family;
use super::top::{Instance, Top, reduce};
use crate::interface::Direction::{self, Input, Output};

/// The prefix of the nets of the access that is under way.
pub(super) const ACCESS: &str = "access__";

/// Gives the prefix of the ports. An access takes `steps` cycles, and reads the union of `answers`.
pub(super) fn build(
    top: &mut Top<'_>,
    family: Family,
    name: &str,
    address: u32,
    steps: u32,
    answers: &[String],
) -> String {
    let (prefix, adapter, signals): (_, _, &[(Direction, u32, &str)]) = match family {
        Family::Axi => (
            format!("s_axi_{name}"),
            "axi_slave",
            &[
                (Input, 1, "AWVALID WVALID BREADY ARVALID RREADY"),
                (Input, address, "AWADDR ARADDR"),
                (Input, 32, "WDATA"),
                (Input, 4, "WSTRB"),
                (Output, 1, "AWREADY WREADY BVALID ARREADY RVALID"),
                (Output, 2, "BRESP RRESP"),
                (Output, 32, "RDATA"),
            ],
        ),
        Family::Wishbone => (
            format!("s_wb_{name}"),
            "wishbone_slave",
            &[
                (Input, 1, "cyc stb we"),
                (Input, address - 2, "adr"),
                (Input, 32, "dat_w"),
                (Input, 4, "sel"),
                (Output, 1, "ack err"),
                (Output, 32, "dat_r"),
            ],
        ),
    };
    const FRONT: &str = "starts is_write word write_data strobe ends writing read_data";
    top.flags(ACCESS, "starts is_write ends reads writes writing");
    let nets = [("word", address - 2), ("write_data", 32), ("strobe", 4), ("read_data", 32), ("step", 5)];
    for (net, width) in nets.into_iter().chain([("index", 32), ("data", 32), ("mask", 4)]) {
        top.net(&format!("{ACCESS}{net}"), width);
    }
    let slave = Instance::new(adapter).set("ADDRESS", address).clocked().wires(ACCESS, FRONT);
    let slave = top.bus_ports(slave, &prefix, signals);
    top.add(ACCESS, slave);
    let access = Instance::new("access").set("ADDRESS", address).set("STEPS", steps).clocked().wires(ACCESS, FRONT);
    top.add(ACCESS, access.wires(ACCESS, "reads writes step index data mask").wire("answer", reduce('|', answers)));
    prefix
}
