//! The module's ports, under the names that Vitis gives them, and their description for the report.

mod inputs;
mod live_wires;
mod outputs;

pub(crate) use self::inputs::Inputs;
use super::Net;
use super::channels::Channels;
use super::circuit::Circuit;
use super::memory::{Buses, Memories, rams};
use super::traps::Traps;
use crate::base::logic::Scope;
use crate::ir::{Aliasing, Exposure, Origin, Owner};
use crate::netlist::Netlist;
use crate::spec::interface::{Connection, Hardware, Interface, SharedGlobal};

/// The ports that start and end a call. The state machine drives the outputs.
pub(crate) struct Handshake {
    /// `ap_start`.
    pub(crate) requested: Net,
    /// The same, but only once a reset has had all its effects.
    pub(crate) start: Net,
    pub(crate) done: Net,
    pub(crate) idle: Net,
    pub(crate) ready: Net,
}

impl Handshake {
    pub(crate) fn add(net: &mut Netlist) -> Self {
        let (requested, _) = net.input("ap_start", 1);
        let mut add_output = |name: &str| {
            let wire = net.wire(name, 1);
            net.output(&format!("ap_{name}"), wire);
            wire
        };
        let done = add_output("done");
        let idle = add_output("idle");
        let ready = add_output("ready");
        let reset = net.reset();
        Self { requested, start: net.and_not(requested, reset), done, idle, ready }
    }
}

/// Adds the ports that are still missing, which are those of outputs and of RAMs, and describes all of them.
pub(crate) fn build(
    circuit: &mut Circuit,
    memories: &Memories,
    buses: Buses,
    mut channels: Channels,
    traps: &Traps,
    done: Net,
) -> Interface {
    let tables = &circuit.graph.tables;
    circuit.enter(Scope::TOP);
    let mut interface = Interface::default();
    let mut arguments = Vec::new();
    for (id, object) in &tables.objects {
        let Origin::Outside { owner, ty, .. } = &object.origin else { continue };
        let Some(exposure) = object.exposure else { continue };
        circuit.serve(id);
        if *owner == Owner::Result {
            interface.result = outputs::add_result(circuit, id, done);
            continue;
        }
        let hardware = match exposure {
            Exposure::Wires => match live_wires::add(circuit, memories, id) {
                Some(live_wires) => live_wires,
                None => outputs::add_wires(circuit, traps, id, done),
            },
            Exposure::Ram(memory) => rams::add(circuit, memories, memory),
            Exposure::Stream => Hardware::Stream { port: channels.take_port(id) },
            Exposure::Memory(bus) => Hardware::Memory {
                address: circuit.values.inputs().name(id).expect("an address input"),
                bus: bus.and_then(|bus| buses.position(bus)),
            },
        };
        let restrict = object.aliasing() == Aliasing::Never;
        let connection = Connection { name: object.name.clone(), hardware, reason: object.reason.clone(), restrict };
        match owner {
            Owner::Argument(position) => arguments.push((*position, connection)),
            Owner::Global(symbol) => {
                interface.globals.push(SharedGlobal { symbol: symbol.clone(), ty: ty.clone(), connection })
            }
            Owner::Result => unreachable!("handled above"),
        }
    }
    circuit.enter(Scope::TOP);
    arguments.sort_by_key(|(position, _)| *position);

    interface.trap = outputs::add_trap(circuit, traps);
    if interface.trap.is_some() {
        interface.trap_sites.clone_from(&tables.trap_sites);
    }
    Interface {
        module: circuit.net.module_name().to_owned(),
        ports: circuit.net.ports(),
        arguments: arguments.into_iter().map(|(_, connection)| connection).collect(),
        buses: buses.into_descriptions(),
        queues: channels.into_queues(),
        free_running: tables.is_free_running,
        calls_overlap: tables.completion.is_some(),
        processes: tables.processes,
        omits_text: tables.omits_text,
        imprecise_traps: traps.are_imprecise(),
        ..interface
    }
}
