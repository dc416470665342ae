//! Leads each of the core's memory ports to its AXI4 or Wishbone master, or to the outside as it is.

use indexmap::IndexMap;

use super::call::CALL;
use super::top::{Instance, Top, inner, zeros};
use crate::base::bits::index_width;
use crate::ir::{Exposure, MemoryId};
use crate::plan::ports::{Member, Plan, Treatment};
use crate::spec::interface::Direction::{self, Input, Output};
use crate::spec::interface::{Bus, Hardware, Interface};
use crate::spec::shell::{Client, Family, Master};

/// With fewer, scattered accesses would not fill the bus at a usual latency.
const DEFAULT_OUTSTANDING: u32 = 32;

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
}

/// The ports that stay as they are go in `plain`.
pub(super) fn build(plan: &Plan<'_>, top: &mut Top<'_>, plain: &mut Vec<Bus>) -> Masters {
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
            clients.push(CorePort { memory, bus });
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

/// Connects the ports that `axi_port.v` and `wishbone_port.v` have in common.
fn connect_to_core(top: &mut Top<'_>, instance: Instance, scope: &str, bus: &Bus) -> Instance {
    let width = bus.word_bytes * 8;
    let mut spare = |name: &str, width| top.net(&format!("{scope}{name}"), width);
    let [read_valid, read_data] = match &bus.read {
        Some(read) => [inner(&read.read_valid), inner(&read.read_data)],
        None => [spare("read_valid", 1), spare("read_data", width)],
    };
    let [write, write_data, write_done] = match &bus.write {
        Some(write) => [inner(&write.write), inner(&write.write_data), inner(&write.write_done)],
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

/// What a master and the adapters of its clients must agree on.
struct Bundle {
    family: Family,
    /// Of the bus's ports.
    prefix: String,
    /// The prefix of the nets between the master and its clients.
    scope: String,
    address_bits: u32,
    beat_bytes: u32,
    id_bits: u32,
}

/// A signal between a master and its clients.
struct Link {
    name: &'static str,
    /// The bits that each client has of it.
    width: u32,
}

fn build_master(plan: &Plan<'_>, top: &mut Top<'_>, clients: &[CorePort<'_>]) -> Master {
    let routing = &plan.routings[&clients[0].memory];
    let count = clients.len() as u32;
    let (adapter, prefix) = match routing.family {
        Family::Axi => ("axi_master", "m_axi"),
        Family::Wishbone => ("wishbone_master", "m_wb"),
    };
    let bundle = Bundle {
        family: routing.family,
        prefix: format!("{prefix}_{}", routing.bundle),
        scope: top.scope(&routing.bundle),
        address_bits: plan.graph.tables.pointer_width,
        beat_bytes: plan.beat_bytes(routing),
        id_bits: index_width(count.into()),
    };
    for (position, client) in (0..).zip(clients) {
        bundle.add_client(plan, top, client, position);
    }

    let scope = &bundle.scope;
    let mut master = bundle.instance(adapter).set("CLIENTS", count).set("ID", bundle.id_bits).clocked();
    for Link { name, width } in bundle.links() {
        master = master.wire(name, top.net(&format!("{scope}{name}"), count * width));
    }
    let fault = top.net(&format!("{scope}fault"), 1);
    let master = top.bus_ports(master.wire("fault", &fault), &bundle.prefix, &bundle.signals());
    top.add(scope, master);
    top.bus_errors.push(fault);
    if bundle.family == Family::Wishbone {
        top.drained.push(format!("!bus__{}_cyc", bundle.prefix));
    }

    let Bundle { family, prefix, address_bits, beat_bytes, .. } = bundle;
    Master { family, prefix, address_bits, beat_bytes, clients: clients.iter().map(describe_client).collect() }
}

fn describe_client(CorePort { bus, .. }: &CorePort<'_>) -> Client {
    Client { word_bytes: bus.word_bytes, follows_pointers: bus.follows_pointers, volatile: bus.volatile }
}

impl Bundle {
    fn instance(&self, adapter: &'static str) -> Instance {
        Instance::new(adapter).set("ADDRESS", self.address_bits).set("BEAT", self.beat_bytes)
    }

    /// Adds the adapter between `client` and its part of the links.
    fn add_client(&self, plan: &Plan<'_>, top: &mut Top<'_>, client: &CorePort<'_>, position: u32) {
        let Self { prefix, scope, .. } = self;
        let mut port = match self.family {
            Family::Axi => {
                let port = if client.bus.volatile {
                    self.instance("axi_volatile_port").wires(CALL, "halted")
                } else {
                    axi_options(plan, self.instance("axi_port"), client.memory, client.bus, self.beat_bytes)
                };
                port.wire("is_last", format!("{prefix}_RLAST")).wire("read_beat", format!("{prefix}_RDATA"))
            }
            Family::Wishbone => self.instance("wishbone_port").wire("read_beat", format!("{prefix}_dat_r")),
        };
        for Link { name, width } in self.links() {
            port = port.wire(name, format!("{scope}{name}[{} +: {width}]", position * width));
        }
        let own_scope = top.scope("port");
        let port = connect_to_core(top, port, &own_scope, client.bus);
        top.add(&own_scope, port);
    }

    fn links(&self) -> Vec<Link> {
        let Self { address_bits: address, beat_bytes: beat, .. } = *self;
        let by_width: &[(u32, &str)] = match self.family {
            Family::Axi => &[
                (1, "read_asks read_room write_asks read_granted arrives write_granted beat_taken confirmed"),
                (address + 12, "read_burst write_burst"),
                (9 * beat + 1, "write_beat"),
            ],
            Family::Wishbone => &[(1, "asks granted arrives confirmed"), (address + 9 * beat + 1, "transfer")],
        };
        let mut links = Vec::new();
        for &(width, names) in by_width {
            links.extend(names.split(' ').map(|name| Link { name, width }));
        }
        links
    }

    /// The signals of the bus, as [`Top::bus_ports`] takes them.
    fn signals(&self) -> Vec<(Direction, u32, &'static str)> {
        let Self { address_bits: address, beat_bytes: beat, id_bits: id, .. } = *self;
        match self.family {
            Family::Axi => vec![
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
            Family::Wishbone => vec![
                (Output, 1, "cyc stb we"),
                (Output, address - beat.ilog2(), "adr"),
                (Output, beat, "sel"),
                (Output, 8 * beat, "dat_w"),
                (Input, 8 * beat, "dat_r"),
                (Input, 1, "ack err"),
            ],
        }
    }
}

fn axi_options(plan: &Plan<'_>, port: Instance, memory: MemoryId, bus: &Bus, beat: u32) -> Instance {
    let routing = &plan.routings[&memory];
    // A wide beat takes several cycles to hand out, and must not keep the other ports' beats waiting meanwhile.
    let beats = if beat > bus.word_bytes { 16 } else { 2 };
    port.flag("READS", bus.read.is_some())
        .flag("WRITES", bus.write.is_some())
        .set("READ_BURST", routing.read_burst())
        .set("WRITE_BURST", routing.write_burst())
        .set("GATHER", plan.graph.tables.memories[memory].gather)
        .set("READS_OUTSTANDING", routing.option(|it| it.reads_outstanding).unwrap_or(DEFAULT_OUTSTANDING))
        .set("WRITES_OUTSTANDING", routing.option(|it| it.writes_outstanding).unwrap_or(DEFAULT_OUTSTANDING))
        .set("WORD_BITS", index_width(u64::from(plan.graph.tables.memories[memory].latency) + 1))
        .set("BEAT_BITS", index_width(beats))
}
