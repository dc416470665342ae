//! A LiteX module around the kernel.

use rhls_compiler::interface::{Connection, Direction, Hardware, Interface, StreamPort};
use rhls_compiler::shell::{Adapter, Family, Shell};

use super::quoted;

const TEMPLATE: &str = include_str!("litex.py");
/// Those of a LiteX system. A master that is built for wider pointers leaves its high bits open.
const ADDRESS_BITS: u32 = 32;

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

/// The entry of a stream argument in the template's `STREAMS`.
fn stream(interface: &Interface, connection: &Connection) -> Option<String> {
    let (direction, valid, ready, mut data): (_, _, _, Vec<&String>) = match &connection.hardware {
        Hardware::Stream { port: Some(StreamPort { direction: Direction::Input, data, possible, strobe, .. }) } => {
            (Direction::Input, Some(possible), Some(strobe), vec![data])
        }
        Hardware::Stream { port: Some(StreamPort { data, possible, strobe, .. }) } => {
            (Direction::Output, Some(strobe), Some(possible), vec![data])
        }
        Hardware::Adapter(Adapter::Stream { direction, signals, valid, ready, .. }) => {
            (*direction, valid.as_ref(), ready.as_ref(), signals.iter().map(|signal| &signal.port).collect())
        }
        _ => return None,
    };
    data.dedup();
    let fields = interface.ports.iter().filter(|port| data.contains(&&port.name)).map(|port| {
        // `TDATA` and `TLAST` of AXI4-Stream are an endpoint's `data` and `last`.
        let side_channel = port.name.rsplit_once("_T").filter(|_| data.len() > 1);
        let field = side_channel.map_or("data".to_owned(), |(_, signal)| signal.to_lowercase());
        format!("{}: ({}, {})", quoted(&field), quoted(&port.name), port.width)
    });
    let [valid, ready] = [valid, ready].map(|port| quoted(port.map_or("", String::as_str)));
    let is_input = if direction == Direction::Input { "True" } else { "False" };
    let fields = fields.collect::<Vec<_>>().join(", ");
    Some(format!("    ({}, {is_input}, {valid}, {ready}, {{{fields}}}),\n", quoted(&connection.name)))
}

pub(super) fn text(name: &str, interface: &Interface, shell: &Shell) -> String {
    // LiteX gives a slave whole addresses, of which the module takes the low bits.
    let slaves: String = shell.control.iter().map(|it| bus(it.family, &it.prefix, ADDRESS_BITS, 4, None)).collect();
    let masters = shell.masters.iter().map(|it| {
        let ids = it.clients.len().next_power_of_two().ilog2().max(1);
        bus(it.family, &it.prefix, ADDRESS_BITS, it.beat_bytes, Some(ids))
    });
    let ports = interface.ports.iter().map(|port| {
        let direction = if port.direction == Direction::Input { "i" } else { "o" };
        format!("    (\"{direction}\", {}, {}),\n", quoted(&port.name), port.width)
    });
    let size = shell.control.as_ref().map_or(0, |control| 1_u64 << control.address_bits);
    format!(
        "\"\"\"A LiteX module for a kernel. Written by rhls.\"\"\"\n\nfrom pathlib import Path\nfrom typing import Any\n\n\
         from litex.soc.integration.soc import SoCRegion\nfrom litex.soc.interconnect import axi, stream, wishbone  # noqa: F401\n\
         from migen import ClockSignal, Instance, Module, ResetSignal, Signal\n\n\
         MODULE = {}\nSOURCE = Path(__file__).with_name({})\nSIZE = {size:#x}\nPORTS = [\n{}]\nSTREAMS: list[Any] = [\n{}]\n\n\n\
         def buses() -> tuple[dict[str, Any], dict[str, Any]]:\n    return {{{slaves}}}, {{{}}}\n\n\n{TEMPLATE}",
        quoted(&interface.module),
        quoted(&format!("{name}.v")),
        ports.collect::<String>(),
        interface.arguments.iter().filter_map(|connection| stream(interface, connection)).collect::<String>(),
        masters.collect::<Vec<_>>().join(", "),
    )
}
