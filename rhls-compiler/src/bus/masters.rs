//! Leads each of the core's memory ports to its AXI4 or Wishbone master, or to the outside as it is.

use indexmap::IndexMap;

use super::call::CALL;
use super::plan::{Plan, Treatment};
use super::top::{Instance, Top, inner, zeros};
use super::{Client, Family, Master};
use crate::bits::index_width;
use crate::graph::{Exposure, MemoryId};
use crate::interface::Direction::{Input, Output};
use crate::interface::{Bus, Hardware};

/// With fewer, scattered accesses would not fill the bus at a usual latency.
const DEFAULT_OUTSTANDING: u32 = 32;

/// What has become of a memory port.
#[derive(Clone, Copy)]
pub(super) enum Route {
    /// It is this one of the top module's.
    Port(usize),
    Client(usize, usize),
    /// `handshake` builds it.
    Sequence,
}

impl Route {
    pub(super) fn port(self) -> Option<usize> {
        if let Self::Port(index) = self { Some(index) } else { None }
    }

    pub(super) fn client(self) -> Option<(usize, usize)> {
        if let Self::Client(master, client) = self { Some((master, client)) } else { None }
    }
}

/// Gives the masters, and the route of each of the core's ports. Those that stay as they are go in `plain`.
pub(super) fn build(plan: &Plan<'_>, top: &mut Top<'_>, plain: &mut Vec<Bus>) -> (Vec<Master>, Vec<Route>) {
    let core = top.core;

    let mut bundles: IndexMap<(Family, &str), Vec<(MemoryId, &Bus)>> = IndexMap::new();
    let mut routes = Vec::new();
    for (index, bus) in core.buses.iter().enumerate() {
        let member = core.connections().zip(&plan.members).find_map(|(connection, member)| {
            matches!(connection.hardware, Hardware::Memory { bus: Some(bus), .. } if bus == index).then_some(member)
        });
        let memory = match member.map(|member| member.exposure) {
            Some(Exposure::Memory(memory)) => memory,
            _ => plan.graph.tables.world,
        };
        routes.push(if let Some((memory, routing)) = memory.and_then(|it| plan.routings.get_key_value(&it)) {
            let entry = bundles.entry((routing.family, &routing.bundle));
            let (master, clients) = (entry.index(), entry.or_default());
            clients.push((*memory, bus));
            Route::Client(master, clients.len() - 1)
        } else if member.is_some_and(|member| matches!(member.treatment, Treatment::Handshake(_))) {
            Route::Sequence
        } else {
            let read = bus.read.iter().flat_map(|read| [&read.read_valid, &read.read_data]);
            let write = bus.write.iter().flat_map(|write| [&write.write, &write.write_data, &write.write_done]);
            let request = [&bus.request_valid, &bus.request_ready, &bus.address, &bus.strobe];
            request.into_iter().chain(write).chain(read).for_each(|port| _ = top.pass(port));
            plain.push(bus.clone());
            Route::Port(plain.len() - 1)
        });
    }
    (bundles.values().map(|clients| bundle(plan, top, clients)).collect(), routes)
}

/// Connects the ports that `axi_port.v` and `wishbone_port.v` have in common.
fn requests(top: &mut Top<'_>, instance: Instance, scope: &str, bus: &Bus) -> Instance {
    let width = bus.word_bytes * 8;
    let mut spare = |name: &str, width| top.net(&format!("{scope}{name}"), width);
    let [read_valid, read_data] = match &bus.read {
        Some(read) => [inner(&read.read_valid), inner(&read.read_data)],
        None => [spare("read_valid", 1), spare("read_data", width)],
    };
    let [write, write_data, write_done] = match &bus.write {
        Some(write) => [&write.write, &write.write_data, &write.write_done].map(|port| inner(port)),
        None => [zeros(1), zeros(width), spare("write_done", 1)],
    };
    let idle = spare("idle", 1);
    top.drained.push(idle.clone());
    instance
        .set("WORD", bus.word_bytes)
        .clocked()
        .wire("idle", idle)
        .wire("request_valid", inner(&bus.request_valid))
        .wire("request_ready", inner(&bus.request_ready))
        .wire("request_address", inner(&bus.address))
        .wire("strobe", inner(&bus.strobe))
        .wire("write", write)
        .wire("write_data", write_data)
        .wire("write_done", write_done)
        .wire("read_valid", read_valid)
        .wire("read_data", read_data)
}

fn bundle(plan: &Plan<'_>, top: &mut Top<'_>, clients: &[(MemoryId, &Bus)]) -> Master {
    let routing = &plan.routings[&clients[0].0];
    let (family, beat, address) = (routing.family, plan.beat_bytes(routing), plan.graph.tables.pointer_width);
    let (count, is_axi) = (clients.len() as u32, family == Family::Axi);
    let (scope, id) = (top.scope(&routing.bundle), index_width(count.into()));
    let prefix = format!("{}_{}", if is_axi { "m_axi" } else { "m_wb" }, routing.bundle);
    // The signals between the master and its clients, with the bits that each client has of them.
    let links: &[(u32, &str)] = match family {
        Family::Axi => &[
            (1, "read_asks read_room write_asks read_granted arrives write_granted beat_taken confirmed"),
            (address + 8, "read_burst write_burst"),
            (9 * beat + 1, "write_beat"),
        ],
        Family::Wishbone => &[(1, "asks granted arrives"), (address + 9 * beat + 1, "transfer")],
    };
    let links = links.iter().flat_map(|(width, names)| names.split(' ').map(|name| (name, *width)));

    let sized = |adapter| Instance::new(adapter).set("ADDRESS", address).set("BEAT", beat);
    for (&(memory, bus), at) in clients.iter().zip(0..) {
        let own = top.scope("port");
        let port = match family {
            Family::Axi => axi_options(plan, sized("axi_port"), memory, bus, beat)
                .wires(CALL, "finishing")
                .wire("is_last", format!("{prefix}_RLAST"))
                .wire("read_beat", format!("{prefix}_RDATA")),
            Family::Wishbone => sized("wishbone_port").wire("read_beat", format!("{prefix}_dat_r")),
        };
        let port = links
            .clone()
            .fold(port, |port, (name, width)| port.wire(name, format!("{scope}{name}[{} +: {width}]", at * width)));
        let port = requests(top, port, &own, bus);
        top.add(&own, port);
    }

    let master =
        sized(if is_axi { "axi_master" } else { "wishbone_master" }).set("CLIENTS", count).set("ID", id).clocked();
    let master = links
        .fold(master, |master, (name, width)| master.wire(name, top.net(&format!("{scope}{name}"), count * width)));
    let signals: &[_] = match family {
        Family::Axi => &[
            (Output, 1, "AWVALID AWLOCK AWUSER WVALID WLAST WUSER BREADY ARVALID ARLOCK ARUSER RREADY"),
            (Output, address, "AWADDR ARADDR"),
            (Output, id, "AWID WID ARID"),
            (Output, 8, "AWLEN ARLEN"),
            (Output, 3, "AWSIZE AWPROT ARSIZE ARPROT"),
            (Output, 2, "AWBURST ARBURST"),
            (Output, 4, "AWCACHE AWQOS AWREGION ARCACHE ARQOS ARREGION"),
            (Output, 8 * beat, "WDATA"),
            (Output, beat, "WSTRB"),
            (Input, 1, "AWREADY WREADY BVALID BUSER ARREADY RVALID RLAST RUSER"),
            (Input, id, "BID RID"),
            (Input, 2, "BRESP RRESP"),
            (Input, 8 * beat, "RDATA"),
        ],
        Family::Wishbone => &[
            (Output, 1, "cyc stb we"),
            (Output, address - beat.ilog2(), "adr"),
            (Output, beat, "sel"),
            (Output, 8 * beat, "dat_w"),
            (Input, 8 * beat, "dat_r"),
            (Input, 1, "ack err"),
        ],
    };
    let fault = top.net(&format!("{scope}fault"), 1);
    let master = top.bus_ports(master.wire("fault", &fault), &prefix, signals);
    top.add(&scope, master);
    top.bus_errors.push(fault);
    top.drained.extend((!is_axi).then(|| format!("!{prefix}_cyc")));
    let client =
        |(_, bus): &(MemoryId, &Bus)| Client { word_bytes: bus.word_bytes, follows_pointers: bus.follows_pointers };
    Master { family, prefix, address_bits: address, beat_bytes: beat, clients: clients.iter().map(client).collect() }
}

fn axi_options(plan: &Plan<'_>, port: Instance, memory: MemoryId, bus: &Bus, beat: u32) -> Instance {
    let routing = &plan.routings[&memory];
    // A wide beat takes several cycles to hand out, and must not keep the other ports' beats waiting meanwhile.
    let beats = if beat > bus.word_bytes { 16 } else { 2 };
    port.flag("READS", bus.read.is_some())
        .flag("WRITES", bus.write.is_some())
        .set("READ_BURST", routing.read_burst())
        .set("WRITE_BURST", routing.write_burst())
        .set("GATHER", plan.gather(memory))
        .set("READS_OUTSTANDING", routing.option(|it| it.reads_outstanding).unwrap_or(DEFAULT_OUTSTANDING))
        .set("WRITES_OUTSTANDING", routing.option(|it| it.writes_outstanding).unwrap_or(DEFAULT_OUTSTANDING))
        .set("WORD_BITS", index_width(u64::from(plan.latency) + 1))
        .set("BEAT_BITS", index_width(beats))
}
