//! Leads each of the core's memory ports to its AXI4 or Wishbone master, or to the outside as it is.

use indexmap::IndexMap;

use super::top::{Signals, Top};
use crate::base::bits::index_width;
use crate::generate::Net;
use crate::ir::{Exposure, MemoryId};
use crate::netlist::Instance;
use crate::netlist::adapter::{self, AdapterModule, Bursts};
use crate::plan::ports::hazards::Hazards;
use crate::plan::ports::{Member, Plan, Treatment};
use crate::schedule::Schedule;
use crate::spec::interface::Direction::{self, Input, Output};
use crate::spec::interface::{Bus, Hardware, Interface};
use crate::spec::shell::{Client, Family, Master};

/// What has become of a memory port.
#[derive(Clone, Copy)]
pub(super) enum Route {
    /// It is this one of the top module's.
    Port(usize),
    Client {
        master: usize,
        client: usize,
    },
    /// `handshake` builds it.
    Sequence,
}

impl Route {
    pub(crate) fn port(self) -> Option<usize> {
        if let Self::Port(index) = self { Some(index) } else { None }
    }

    pub(crate) fn client(self) -> Option<(usize, usize)> {
        if let Self::Client { master, client } = self { Some((master, client)) } else { None }
    }
}

pub(super) struct Masters {
    pub(super) masters: Vec<Master>,
    /// For each of the core's memory ports.
    pub(super) routes: Vec<Route>,
}

/// A memory port of the core that goes to a master.
struct CorePort<'a> {
    memory: MemoryId,
    bus: &'a Bus,
    hazards: Hazards,
}

/// The ports that stay as they are go in `plain`.
pub(super) fn build(plan: &Plan<'_>, schedule: &Schedule, top: &mut Top<'_>, plain: &mut Vec<Bus>) -> Masters {
    let core = top.core;
    let mut bundles: IndexMap<(Family, &str), Vec<CorePort<'_>>> = IndexMap::new();
    let mut routes = Vec::new();
    for (index, bus) in core.buses.iter().enumerate() {
        let member = member_on(plan, core, index);
        let memory = match member.map(|member| member.exposure) {
            Some(Exposure::Memory(memory)) => memory,
            _ => plan.graph.tables.world,
        };
        if let Some(memory) = memory
            && let Some(routing) = plan.routings.get(&memory)
        {
            let entry = bundles.entry((routing.family, &routing.bundle));
            let master = entry.index();
            let clients = entry.or_default();
            routes.push(Route::Client { master, client: clients.len() });
            clients.push(CorePort { memory, bus, hazards: Hazards::of(plan.graph, schedule, memory) });
        } else if member.is_some_and(|member| matches!(member.treatment, Treatment::Handshake(_))) {
            routes.push(Route::Sequence);
        } else {
            pass_port(top, bus);
            routes.push(Route::Port(plain.len()));
            plain.push(bus.clone());
        }
    }
    let masters = bundles.values().map(|clients| build_master(plan, top, clients)).collect();
    Masters { masters, routes }
}

/// The first argument or global that the core's memory port number `index` reaches.
fn member_on<'p, 'a>(plan: &'p Plan<'a>, core: &Interface, index: usize) -> Option<&'p Member<'a>> {
    for (connection, member) in core.connections().zip(&plan.members) {
        if matches!(connection.hardware, Hardware::Memory { bus: Some(bus), .. } if bus == index) {
            return Some(member);
        }
    }
    None
}

/// Makes a memory port of the core one of the top module.
fn pass_port(top: &mut Top<'_>, bus: &Bus) {
    let mut ports = vec![&bus.request_valid, &bus.request_ready, &bus.address, &bus.strobe];
    if let Some(write) = &bus.write {
        ports.extend([&write.write, &write.write_data, &write.write_done]);
    }
    if let Some(read) = &bus.read {
        ports.extend([&read.read_valid, &read.read_data]);
    }
    for port in ports {
        top.pass(port);
    }
}

fn build_master(plan: &Plan<'_>, top: &mut Top<'_>, clients: &[CorePort<'_>]) -> Master {
    let routing = &plan.routings[&clients[0].memory];
    let family = routing.family;
    let shape = adapter::Master {
        address_bits: plan.graph.tables.pointer_width,
        beat_bytes: plan.beat_bytes(routing),
        clients: clients.len() as u32,
        readers: clients.iter().filter(|client| client.bus.read.is_some()).count() as u32,
        writers: clients.iter().filter(|client| client.bus.write.is_some()).count() as u32,
        id_bits: index_width(clients.len() as u64),
    };
    let (adapter, prefix) = match family {
        Family::Axi => (AdapterModule::AxiMaster(shape), format!("m_axi_{}", routing.bundle)),
        Family::Wishbone => (AdapterModule::WishboneMaster(shape), format!("m_wb_{}", routing.bundle)),
    };
    let scope = top.scope(&routing.bundle);
    let fault = top.wire(&scope, "fault", 1);
    top.bus_errors.push(fault);
    let master = top.clocked(&scope, adapter).output("fault", fault);
    let mut master = top.bus_ports(master, &prefix, &signals(family, shape));
    if family == Family::Wishbone {
        top.drained.push(top.net.not(master.net("cyc")));
    }

    // The master has the links of all clients side by side.
    let links = links(family, shape);
    let ports: Vec<Instance> =
        clients.iter().map(|client| client_port(plan, top, client, &master, shape, &links)).collect();
    for link in &links {
        let of_clients: Vec<Net> = ports.iter().map(|port| port.net(link.name)).collect();
        if link.at_master == Input {
            master = master.input(link.name, top.net.concat(&of_clients));
        } else {
            let whole = top.wire(&scope, link.name, shape.clients * link.width);
            master = master.output(link.name, whole);
            for (wire, part) in of_clients.into_iter().zip(top.net.split(whole, link.width)) {
                top.net.assign(wire, part);
            }
        }
    }
    for instance in ports.into_iter().chain([master]) {
        top.net.add_instance(instance);
    }

    let adapter::Master { address_bits, beat_bytes, .. } = shape;
    Master { family, prefix, address_bits, beat_bytes, clients: clients.iter().map(describe_client).collect() }
}

fn describe_client(CorePort { bus, .. }: &CorePort<'_>) -> Client {
    Client { word_bytes: bus.word_bytes, follows_pointers: bus.follows_pointers, volatile: bus.volatile }
}

/// The adapter between `client` and `master`, with a wire of its own on each link.
fn client_port(
    plan: &Plan<'_>,
    top: &mut Top<'_>,
    client: &CorePort<'_>,
    master: &Instance,
    shape: adapter::Master,
    links: &[Link],
) -> Instance {
    let memory = &plan.graph.tables.memories[client.memory];
    let adapter::Master { address_bits, beat_bytes, .. } = shape;
    let shape = adapter::Client { address_bits, beat_bytes, word_bytes: client.bus.word_bytes };
    let scope = top.scope("port");
    let origin = plan.graph.tables.objects.get(memory.object).and_then(|object| object.span.clone());
    let mut port = match plan.routings[&client.memory].family {
        Family::Axi => {
            let port = if client.bus.volatile {
                top.clocked(&scope, AdapterModule::AxiVolatilePort(shape)).input("halted", top.call.halted)
            } else {
                top.clocked(&scope, AdapterModule::AxiPort(shape, bursts(plan, client, beat_bytes)))
            };
            port.input("is_last", master.net("RLAST")).input("read_beat", master.net("RDATA"))
        }
        Family::Wishbone => {
            top.clocked(&scope, AdapterModule::WishbonePort(shape)).input("read_beat", master.net("dat_r"))
        }
    };
    for link in links {
        let wire = top.wire(&scope, link.name, link.width);
        port = if link.at_master == Input { port.output(link.name, wire) } else { port.input(link.name, wire) };
    }
    Instance { origin, ..connect_to_core(top, port, &scope, client.bus) }
}

/// Connects the ports that the adapters of all clients have in common.
fn connect_to_core(top: &mut Top<'_>, instance: Instance, scope: &str, bus: &Bus) -> Instance {
    let width = bus.word_bytes * 8;
    let [read_valid, read_data] = match &bus.read {
        Some(read) => [top.inner(&read.read_valid), top.inner(&read.read_data)],
        None => [top.wire(scope, "read_valid", 1), top.wire(scope, "read_data", width)],
    };
    let [write, write_data, write_done] = match &bus.write {
        Some(write) => [top.inner(&write.write), top.inner(&write.write_data), top.inner(&write.write_done)],
        None => [top.zeros(1), top.zeros(width), top.wire(scope, "write_done", 1)],
    };
    let idle = top.wire(scope, "idle", 1);
    top.drained.push(idle);
    instance
        .input("request_valid", top.inner(&bus.request_valid))
        .input("request_address", top.inner(&bus.address))
        .input("strobe", top.inner(&bus.strobe))
        .input("write", write)
        .input("write_data", write_data)
        .output("request_ready", top.inner(&bus.request_ready))
        .output("write_done", write_done)
        .output("read_valid", read_valid)
        .output("read_data", read_data)
        .output("idle", idle)
}

fn bursts(plan: &Plan<'_>, client: &CorePort<'_>, beat_bytes: u32) -> Bursts {
    let routing = &plan.routings[&client.memory];
    let memory = &plan.graph.tables.memories[client.memory];
    // A wide beat takes several cycles to hand out, and must not keep the other ports' beats waiting meanwhile.
    let beats = if beat_bytes > client.bus.word_bytes { 16 } else { 2 };
    Bursts {
        reads: client.bus.read.is_some(),
        writes: client.bus.write.is_some(),
        reads_wait: client.hazards.read_after_write,
        writes_wait: client.hazards.write_after_read,
        longest_read: routing.read_burst(),
        longest_write: routing.write_burst(),
        gather: memory.gather,
        reads_outstanding: routing.reads_outstanding(),
        writes_outstanding: routing.writes_outstanding(),
        word_queue_bits: index_width(u64::from(memory.latency) + 1),
        beat_queue_bits: index_width(beats),
    }
}

/// A signal between a master and its clients.
struct Link {
    name: &'static str,
    at_master: Direction,
    /// The bits that each client has of it.
    width: u32,
}

fn links(family: Family, shape: adapter::Master) -> Vec<Link> {
    let adapter::Master { address_bits: address, beat_bytes: beat, .. } = shape;
    let groups = match family {
        Family::Axi => vec![
            Signals(Input, 1, "read_asks read_room write_asks"),
            Signals(Input, address + 12, "read_burst write_burst"),
            Signals(Input, 9 * beat, "write_beat"),
            Signals(Output, 1, "read_granted arrives write_granted beat_taken confirmed"),
        ],
        Family::Wishbone => vec![
            Signals(Input, 1, "asks"),
            Signals(Input, address + 9 * beat + 1, "transfer"),
            Signals(Output, 1, "granted arrives confirmed"),
        ],
    };
    let mut links = Vec::new();
    for Signals(at_master, width, names) in groups {
        links.extend(names.split(' ').map(|name| Link { name, at_master, width }));
    }
    links
}

/// The signals of the bus.
fn signals(family: Family, shape: adapter::Master) -> Vec<Signals> {
    let adapter::Master { address_bits: address, beat_bytes: beat, id_bits: id, .. } = shape;
    match family {
        Family::Axi => vec![
            Signals(Output, 1, "AWVALID AWLOCK AWUSER WVALID WLAST WUSER BREADY ARVALID ARLOCK ARUSER RREADY"),
            Signals(Output, address, "AWADDR ARADDR"),
            Signals(Output, id, "AWID WID ARID"),
            Signals(Output, 8, "AWLEN ARLEN"),
            Signals(Output, 3, "AWSIZE AWPROT ARSIZE ARPROT"),
            Signals(Output, 2, "AWBURST ARBURST"),
            Signals(Output, 4, "AWCACHE AWQOS AWREGION ARCACHE ARQOS ARREGION"),
            Signals(Output, 8 * beat, "WDATA"),
            Signals(Output, beat, "WSTRB"),
            Signals(Input, 1, "AWREADY WREADY BVALID BUSER ARREADY RVALID RLAST RUSER"),
            Signals(Input, id, "BID RID"),
            Signals(Input, 2, "BRESP RRESP"),
            Signals(Input, 8 * beat, "RDATA"),
        ],
        Family::Wishbone => vec![
            Signals(Output, 1, "cyc stb we"),
            Signals(Output, address - beat.ilog2(), "adr"),
            Signals(Output, beat, "sel"),
            Signals(Output, 8 * beat, "dat_w"),
            Signals(Input, 8 * beat, "dat_r"),
            Signals(Input, 1, "ack err"),
        ],
    }
}
