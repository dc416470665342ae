//! Collects the accesses of each memory, and builds the memories that are inside the module.

mod bus;
pub(crate) mod rams;
mod restore;

use std::collections::HashMap;

use indexmap::IndexMap;

pub(crate) use self::bus::{Buses, Request};
pub(crate) use self::restore::Sweep;
use super::circuit::Circuit;
use super::scheduled::ScheduledGraph;
use super::scheduled::operand::{DATA, INDEX, STROBES, TABLE_INDEX};
use super::{Net, traps};
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, Memory, MemoryId, MemoryKind, Op};
use crate::netlist::{Netlist, Ram, RamId, RamWrite, Style};
use crate::schedule::Resource;

#[derive(Default)]
pub(crate) struct Memories {
    ports: IndexMap<MemoryPortId, Port>,
    /// The memories of one word, which any number of accesses can use at once.
    registers: IndexMap<MemoryId, Port>,
    /// The number of each among the netlist's RAMs.
    rams: HashMap<MemoryId, RamId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct MemoryPortId {
    memory: MemoryId,
    number: u32,
    /// Each task has its own way to a bus. RAMs are the kernel's, and only one task uses each at a time.
    task: Scope,
}

pub(crate) struct Port {
    pub(crate) accesses: Accesses,
    /// The net that carries the word of a load.
    pub(crate) word: Net,
}

#[derive(Default)]
pub(crate) struct Accesses {
    pub(crate) all: Vec<Value>,
    pub(crate) loads: Vec<Value>,
    pub(crate) stores: Vec<Value>,
}

impl Port {
    fn new(word: Net) -> Self {
        Self { accesses: Accesses::default(), word }
    }

    fn add(&mut self, graph: &Graph, access: Value) {
        self.accesses.all.push(access);
        if graph.is_store(access) {
            self.accesses.stores.push(access);
        } else {
            self.accesses.loads.push(access);
        }
    }
}

impl Memories {
    /// The word that `node` reads from a constant table.
    pub(crate) fn look_up(&mut self, circuit: &mut Circuit, node: Value, table: MemoryId) -> Net {
        let graph = circuit.graph;
        let ram = self.ram(&mut circuit.net, graph, table);
        let index = circuit.operand(node, TABLE_INDEX);
        let address = circuit.net.resize(index, graph.tables.memories[table].address_width());
        circuit.net.read(ram, address, None)
    }

    /// Notes a load or store, and gives the word that a load gets.
    pub(crate) fn access(&mut self, circuit: &mut Circuit, node: Value, id: MemoryId) -> Net {
        let graph = circuit.graph;
        let net = &mut circuit.net;
        let module_of_user = net.scope;
        net.scope = Scope::TOP;
        let word = match graph.resource(node) {
            Some(Resource::Port(memory, number)) => self.access_port(net, graph, node, memory, number),
            Some(other) => unreachable!("an access runs on a port, not on {other:?}"),
            None => self.access_register(net, graph, node, id),
        };
        net.scope = module_of_user;
        word
    }

    fn access_port(
        &mut self,
        net: &mut Netlist,
        graph: &ScheduledGraph,
        node: Value,
        id: MemoryId,
        number: u32,
    ) -> Net {
        let memory = &graph.tables.memories[id];
        let is_bus = memory.kind == MemoryKind::Bus;
        let task = if is_bus { graph.task_of(graph[node].scope) } else { Scope::TOP };
        let port = self.ports.entry(MemoryPortId { memory: id, number, task });
        let port = port.or_insert_with(|| Port::new(net.wire(&memory.name, memory.width)));
        port.add(graph, node);
        if is_bus && may_be_overtaken(graph, node) {
            // Its answers are taken out of turn, so they get a queue of their own.
            return net.wire(&memory.name, memory.width);
        }
        port.word
    }

    fn access_register(&mut self, net: &mut Netlist, graph: &Graph, node: Value, id: MemoryId) -> Net {
        let memory = &graph.tables.memories[id];
        let register = self.registers.entry(id).or_insert_with(|| match &memory.contents {
            Some(words) => Port::new(net.reset_register(&memory.name, words[0].clone())),
            None => Port::new(net.register(&memory.name, memory.width)),
        });
        register.add(graph, node);
        register.word
    }

    /// The port `number` of a RAM, unless nothing uses it.
    pub(crate) fn ram_port(&self, memory: MemoryId, number: u32) -> Option<&Port> {
        self.ports.get(&MemoryPortId { memory, number, task: Scope::TOP })
    }

    /// Builds the registers and the RAMs inside the module.
    pub(crate) fn build(&mut self, circuit: &mut Circuit, sweep: Option<&Sweep>) {
        let graph = circuit.graph;
        circuit.enter(Scope::TOP);
        for (&id, register) in &self.registers {
            circuit.serve(graph.tables.memories[id].object);
            let stores = &register.accesses.stores;
            let enable = write_enables(circuit, stores, 1);
            let word = circuit.multiplex(stores, DATA, graph.tables.memories[id].width);
            // A static keeps its value through a trap.
            traps::drive_through_abort(&mut circuit.net, register.word, enable, word);
        }
        let ids: Vec<MemoryPortId> = self.ports.keys().copied().collect();
        for id in ids {
            let memory = &graph.tables.memories[id.memory];
            if !memory.is_outside() {
                circuit.serve(memory.object);
                let ram = self.ram(&mut circuit.net, graph, id.memory);
                build_ram_port(circuit, memory, ram, &self.ports[&id], sweep);
            }
        }
    }

    /// The netlist's RAM for `id`, which is added at its first use.
    fn ram(&mut self, net: &mut Netlist, graph: &ScheduledGraph, id: MemoryId) -> RamId {
        let id = graph.tables.memories[id].writer.unwrap_or(id);
        *self.rams.entry(id).or_insert_with(|| add_ram(net, graph, id))
    }
}

/// Whether the iteration of `node` may wait after that has started.
fn may_be_overtaken(graph: &ScheduledGraph, node: Value) -> bool {
    let Some(pipeline) = graph.pipeline(graph[node].scope) else { return false };
    pipeline.cuts.last().is_some_and(|last_cut| graph.start(node) < *last_cut)
}

fn add_ram(net: &mut Netlist, graph: &ScheduledGraph, id: MemoryId) -> RamId {
    let memory = &graph.tables.memories[id];
    let is_written = || graph.operations().any(|(_, op)| matches!(op, Op::Store(target, _) if *target == id));
    let style = match memory.kind {
        MemoryKind::BlockRam if graph.is_registered(id) => Style::RegisteredBlock,
        MemoryKind::BlockRam => Style::Block,
        MemoryKind::LutRam if is_written() => Style::Lut,
        _ => Style::Logic,
    };
    net.rams.push(Ram {
        name: memory.name.clone(),
        scope: Scope::TOP,
        style,
        width: memory.width,
        depth: memory.depth,
        contents: memory.contents.clone(),
        writes: Vec::new(),
    })
}

fn build_ram_port(circuit: &mut Circuit, memory: &Memory, ram: RamId, port: &Port, sweep: Option<&Sweep>) {
    let Accesses { all, stores, .. } = &port.accesses;
    // The sweep borrows the first port that writes.
    let is_first_writer = !stores.is_empty() && circuit.net.rams[ram].writes.is_empty();
    let restoring = match sweep {
        Some(sweep) if is_first_writer => sweep.write_to(&mut circuit.net, memory),
        _ => None,
    };

    let mut addresses = circuit.multiplexer_arms(all, INDEX, memory.address_width());
    if let Some(restoring) = &restoring {
        addresses.insert(0, (restoring.is_active, restoring.address));
    }
    let address = circuit.net.one_hot(memory.address_width(), &addresses);

    let enable = match circuit.net.rams[ram].style {
        Style::Block => Some(read_enable(circuit, all)),
        Style::RegisteredBlock => Some(port_enable(circuit, all, restoring.as_ref().map(|it| it.enable))),
        Style::Lut | Style::Logic => None,
    };
    let word = circuit.net.read(ram, address, enable);
    circuit.net.assign(port.word, word);

    if !stores.is_empty() {
        let mut words = circuit.multiplexer_arms(stores, DATA, memory.width);
        if let Some(restoring) = &restoring {
            words.insert(0, (restoring.is_active, restoring.word));
        }
        let data = circuit.net.one_hot(memory.width, &words);
        let mut enables = write_enables(circuit, stores, memory.strobes);
        if let Some(restoring) = &restoring {
            let whole_word = circuit.net.extend(true, restoring.enable, memory.strobes);
            enables = circuit.net.or(enables, whole_word);
        }
        circuit.net.rams[ram].writes.push(RamWrite { enables, address, data, word: Some(word) });
    }
}

/// One write enable for each strobe of the memory.
fn write_enables(circuit: &mut Circuit, stores: &[Value], strobes: u32) -> Net {
    let writes = circuit.any_commits(stores);
    let selected = circuit.multiplex(stores, STROBES, strobes);
    let whole_word = circuit.net.extend(true, writes, strobes);
    circuit.net.and(whole_word, selected)
}

/// A RAM must keep its word while the task or the iteration that read it waits.
fn read_enable(circuit: &mut Circuit, accesses: &[Value]) -> Net {
    if all_wait_together(circuit, accesses) { circuit.tasks.run(Scope::TOP) } else { circuit.any_advances(accesses, 0) }
}

/// The one enable of a port with an output register: of its writes, and of both cycles of its reads.
fn port_enable(circuit: &mut Circuit, accesses: &[Value], sweeps: Option<Net>) -> Net {
    let mut reasons = Vec::from_iter(sweeps);
    reasons.push(read_enable(circuit, accesses));
    if !all_wait_together(circuit, accesses) {
        let loads: Vec<Value> = accesses.iter().copied().filter(|access| !circuit.graph.is_store(*access)).collect();
        reasons.push(circuit.any_advances(&loads, 1));
    }
    circuit.net.any(&reasons)
}

fn all_wait_together(circuit: &Circuit, accesses: &[Value]) -> bool {
    let can_stall = accesses.iter().any(|access| circuit.states.can_stall(circuit.graph[*access].scope));
    circuit.tasks.count() == 1 && !can_stall
}
