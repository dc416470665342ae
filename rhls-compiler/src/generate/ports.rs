//! The module's ports, under the names that Vitis gives them.

use std::collections::HashMap;

use super::memories::{DATA, INDEX};
use super::{Generator, Net};
use crate::graph::{Banking, Exposure, MemoryId, MemoryKind, ObjectId, Op, Origin, Output, Owner};
use crate::interface::{Connection, Hardware, Interface, RamPort, SharedGlobal};
use crate::logic::Scope;
use crate::netlist::Netlist;
use crate::schedule::Resource;
use crate::signature::Passing;

pub(super) struct Handshake {
    pub(super) start: Net,
    pub(super) done: Net,
    pub(super) idle: Net,
    pub(super) ready: Net,
}

impl Handshake {
    pub(super) fn add(net: &mut Netlist) -> Self {
        let start = net.input("ap_start", 1).0;
        let [done, idle, ready] = ["done", "idle", "ready"].map(|name| {
            let wire = net.wire(name, 1);
            net.output(&format!("ap_{name}"), wire);
            wire
        });
        Self { start, done, idle, ready }
    }
}

impl Generator<'_> {
    fn output(&mut self, wanted: Output) -> Option<Net> {
        let value = self.graph.outputs.iter().find(|output| output.0 == wanted)?.1;
        Some(self.view(value, self.end_of(Scope::TOP))).filter(|net| self.net.width(*net) > 0)
    }

    /// Adds the inputs that the graph reads as values.
    pub(super) fn add_inputs(&mut self) {
        let graph = self.graph;
        let read: Vec<ObjectId> = graph
            .operations()
            .filter_map(|(_, op)| if let Op::Input(object) = op { Some(*object) } else { None })
            .collect();
        for (id, object) in &graph.tables.objects {
            let (Origin::Outside { ty, passing, owner, .. }, Some((exposure, _))) =
                (&object.origin, graph.tables.exposures[id])
            else {
                continue;
            };
            let width = match exposure {
                Exposure::Memory(_) => graph.tables.pointer_width,
                Exposure::Wires if *owner != Owner::Result && (*passing == Passing::Value || read.contains(&id)) => {
                    ty.port_width() as u32
                }
                _ => 0,
            };
            if width > 0 {
                let is_written = graph.outputs.iter().any(|output| output.0 == Output::Value(id));
                let input = self.net.input(&format!("{}{}", object.name, if is_written { "_i" } else { "" }), width);
                self.inputs.insert(id, input);
            }
        }
    }

    pub(super) fn build_interface(&mut self, handshake: &Handshake) -> Interface {
        self.enter(Scope::TOP);
        let (tables, mut interface) = (&self.graph.tables, Interface::default());
        let mut buses = HashMap::new();
        for (id, _) in tables.memories.iter().filter(|(_, memory)| memory.kind == MemoryKind::Bus) {
            if let Some(bus) = self.add_bus(id) {
                buses.insert(id, interface.buses.len());
                interface.buses.push(bus);
            }
        }
        self.build_abort();
        self.finish_tasks();
        self.report_deadlock();

        let mut arguments = Vec::new();
        for (id, object) in &tables.objects {
            let (Origin::Outside { owner, ty, .. }, Some((exposure, reason))) = (&object.origin, tables.exposures[id])
            else {
                continue;
            };
            if *owner == Owner::Result {
                interface.result = self.output(Output::Value(id)).map(|value| self.net.output("ap_return", value));
                continue;
            }
            let input = self.inputs.get(&id).map(|input| input.1.clone());
            let hardware = match exposure {
                Exposure::Wires => self.add_wires(id, input, handshake.done),
                Exposure::Ram(memory) => self.add_ram(memory),
                Exposure::Stream => Hardware::Stream { port: self.channels.ports.swap_remove(&id) },
                Exposure::Memory(bus) => Hardware::Memory {
                    address: input.expect("an address input"),
                    bus: bus.and_then(|bus| buses.get(&bus).copied()),
                },
            };
            let connection = Connection { name: object.name.clone(), hardware, reason: reason.to_owned() };
            match owner {
                Owner::Argument(position) => arguments.push((*position, connection)),
                Owner::Global(symbol) => {
                    interface.globals.push(SharedGlobal { symbol: symbol.clone(), ty: ty.clone(), connection })
                }
                Owner::Result => unreachable!("handled above"),
            }
        }
        arguments.sort_by_key(|argument| argument.0);
        interface.arguments = arguments.into_iter().map(|argument| argument.1).collect();
        interface.queues = std::mem::take(&mut self.channels.queues);
        (interface.free_running, interface.imprecise_traps) = (tables.is_free_running, self.abort.is_some());
        if let Some(site) = self.trap_site().filter(|site| !self.net.is_zero(*site)) {
            interface.trap = Some(self.net.output("ap_trap", site));
            interface.trap_sites.clone_from(&tables.trap_sites);
        }
        self.drive_bypasses();
        Interface { module: self.net.modules[Scope::TOP].clone(), ports: self.net.ports.clone(), ..interface }
    }

    fn trap_site(&mut self) -> Option<Net> {
        let (returned, Some(abort)) = (self.output(Output::Trap), &self.abort) else {
            return self.output(Output::Trap);
        };
        Some(returned.map_or(abort.site, |returned| self.net.select(abort.ends, abort.site, returned)))
    }

    fn add_wires(&mut self, object: ObjectId, input: Option<String>, done: Net) -> Hardware {
        let Some((value, written)) = self.output(Output::Value(object)).zip(self.output(Output::Written(object)))
        else {
            return Hardware::Wires { input, output: None, output_valid: None };
        };
        let name = format!("{}{}", self.graph.tables.objects[object].name, if input.is_some() { "_o" } else { "" });
        let done = self.abort.as_ref().map_or(done, |abort| self.net.and_not(done, abort.ends));
        let (output, valid) = (self.net.output(&name, value), self.net.and(done, written));
        Hardware::Wires {
            input,
            output: Some(output),
            output_valid: Some(self.net.output(&format!("{name}_ap_vld"), valid)),
        }
    }

    fn add_ram(&mut self, id: MemoryId) -> Hardware {
        let memory = &self.graph.tables.memories[id];
        let banks = if memory.banks.is_empty() { &[id][..] } else { &memory.banks };
        let ports = banks.iter().zip(0..).flat_map(|(id, bank)| self.add_ram_ports(*id, bank)).collect();
        let Banking { run, count } = memory.banking.unwrap_or(Banking { run: 1, count: 1 });
        let (word_bytes, reshaped) = (memory.width / 8, memory.is_reshaped);
        Hardware::Ram { word_bytes, depth: memory.depth, banks: count, run, reshaped, ports }
    }

    fn add_ram_ports(&mut self, id: MemoryId, bank: u32) -> Vec<RamPort> {
        let (graph, mut ports) = (self.graph, Vec::new());
        let memory = &graph.tables.memories[id];
        while let Some(shared) = self.shared.get(&(Resource::Port(id, ports.len() as u32), Scope::TOP)) {
            let (users, result, number) = (shared.users.clone(), shared.result, ports.len());
            let (name, (loads, stores)) =
                (|part: &str| format!("{}_{part}{number}", memory.name), self.loads_and_stores(&users));
            let width =
                users.iter().map(|user| graph.width(graph[*user].inputs[INDEX])).fold(memory.address_width(), u32::max);
            let (index, enable) = (self.steered(&users, INDEX, width), self.any_commits(&users));
            let (address, enable) = (self.net.output(&name("address"), index), self.net.output(&name("ce"), enable));
            let mut port = RamPort { bank, address, enable, write_enable: None, write_data: None, read_data: None };
            if !stores.is_empty() {
                let (enables, data) =
                    (self.write_enables(&stores, memory.strobes), self.steered(&stores, DATA, memory.width));
                port.write_enable = Some(self.net.output(&name("we"), enables));
                port.write_data = Some(self.net.output(&name("d"), data));
            }
            if !loads.is_empty() {
                let (word, read_data) = self.net.input(&name("q"), memory.width);
                self.net.assign(result, word);
                port.read_data = Some(read_data);
            }
            ports.push(port);
        }
        ports
    }
}
