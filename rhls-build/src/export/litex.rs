//! A LiteX module around the kernel.

use rhls_compiler::interface::{Direction, Interface};
use rhls_compiler::shell::{Family, Shell};

use super::quoted;

const TEMPLATE: &str = include_str!("litex.py");

/// The key of a bus in the template's `buses`, and how to make its interface.
fn bus(family: Family, prefix: &str, address: u32, bytes: u32, ids: Option<u32>) -> String {
    let data = bytes * 8;
    let constructor = match (family, ids) {
        (Family::Wishbone, _) => {
            format!("wishbone.Interface(data_width={data}, adr_width={})", address - bytes.ilog2())
        }
        (Family::Axi, None) => format!("axi.AXILiteInterface(data_width={data}, address_width={address})"),
        (Family::Axi, Some(ids)) => {
            format!("axi.AXIInterface(data_width={data}, address_width={address}, id_width={ids})")
        }
    };
    format!("{}: {constructor}", quoted(prefix))
}

pub(super) fn text(name: &str, interface: &Interface, shell: &Shell) -> String {
    // LiteX gives a slave whole addresses, of which the module takes the low bits.
    let slaves: String = shell.control.iter().map(|it| bus(it.family, &it.prefix, 32, 4, None)).collect();
    let masters = shell.masters.iter().map(|it| {
        let ids = it.clients.len().next_power_of_two().ilog2().max(1);
        bus(it.family, &it.prefix, it.address_bits, it.beat_bytes, Some(ids))
    });
    let ports = interface.ports.iter().map(|port| {
        let direction = if port.direction == Direction::Input { "i" } else { "o" };
        format!("    (\"{direction}\", {}, {}),\n", quoted(&port.name), port.width)
    });
    let size = shell.control.as_ref().map_or(0, |control| 1_u64 << control.address_bits);
    format!(
        "\"\"\"A LiteX module for a kernel. Written by rhls.\"\"\"\n\nfrom pathlib import Path\nfrom typing import Any\n\n\
         from litex.soc.integration.soc import SoCRegion\nfrom litex.soc.interconnect import axi, wishbone  # noqa: F401\n\
         from migen import ClockSignal, Instance, Module, ResetSignal, Signal\n\n\
         MODULE = {}\nSOURCE = Path(__file__).with_name({})\nSIZE = {size:#x}\nPORTS = [\n{}]\n\n\n\
         def buses() -> tuple[dict[str, Any], dict[str, Any]]:\n    return {{{slaves}}}, {{{}}}\n\n\n{TEMPLATE}",
        quoted(&interface.module),
        quoted(&format!("{name}.v")),
        ports.collect::<String>(),
        masters.collect::<Vec<_>>().join(", "),
    )
}
