//! Request/response memory ports.
//!
//! The schedule says in which step each answer is taken. An early answer waits in a queue; a late one, or a request
//! that is not taken, stops the task. So any latency gives the same result.

mod clients;
mod reads;
mod writes;

use indexmap::IndexMap;

use super::Memories;
use crate::base::logic::{Scope, Value};
use crate::generate::channels::Channels;
use crate::generate::circuit::Circuit;
use crate::generate::traps::{Traps, alignment};
use crate::generate::{Net, fences};
use crate::ir::{MemoryId, MemoryKind};
use crate::spec::interface::Bus;
use clients::Client;

/// The memory ports that are in use.
pub(crate) struct Buses {
    ports: IndexMap<MemoryId, BuiltBus>,
}

struct BuiltBus {
    description: Bus,
    request: Request,
}

/// What a memory port carries.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    /// High when the memory takes it.
    pub(crate) taken: Net,
    pub(crate) writes: Net,
    pub(crate) index: Net,
    pub(crate) strobes: Net,
}

impl Buses {
    pub(crate) fn build(circuit: &mut Circuit, memories: &Memories, channels: &Channels, traps: &mut Traps) -> Self {
        let graph = circuit.graph;
        circuit.enter(Scope::TOP);
        let mut ports = IndexMap::new();
        for (id, memory) in &graph.tables.memories {
            if memory.kind == MemoryKind::Bus && memories.ports.keys().any(|port| port.memory == id) {
                circuit.serve(memory.object);
                ports.insert(id, build_bus(circuit, memories, channels, traps, id));
            }
        }
        Self { ports }
    }

    pub(crate) fn request(&self, id: MemoryId) -> Request {
        self.ports[&id].request
    }

    /// Where `id` is among the descriptions, unless nothing uses it.
    pub(crate) fn position(&self, id: MemoryId) -> Option<usize> {
        self.ports.get_index_of(&id)
    }

    pub(crate) fn into_descriptions(self) -> Vec<Bus> {
        self.ports.into_values().map(|port| port.description).collect()
    }
}

fn build_bus(
    circuit: &mut Circuit,
    memories: &Memories,
    channels: &Channels,
    traps: &mut Traps,
    id: MemoryId,
) -> BuiltBus {
    let graph = circuit.graph;
    let memory = &graph.tables.memories[id];
    let name = |suffix: &str| format!("{}_{suffix}", memory.name);
    let word_bytes = memory.width / 8;

    // The handshake, and the tasks that compete for it.
    let valid = circuit.net.wire(&name("requests"), 1);
    let request_valid = circuit.net.output(&name("request_valid"), valid);
    let (has_room, request_ready) = circuit.net.input(&name("request_ready"), 1);
    let ready = circuit.net.wire(&name("takes"), 1);
    let mut clients = Vec::new();
    for (port_id, port) in memories.ports.iter().filter(|(port_id, _)| port_id.memory == id) {
        clients.push(Client::build(circuit, memory, port_id.task, &port.accesses, ready));
    }

    // The request of the one that is granted the port.
    let index = clients::of_granted(circuit, &clients, |_, client| client.index);
    let byte_address = circuit.net.scaled(index, word_bytes.ilog2());
    let strobes = clients::of_granted(circuit, &clients, |_, client| client.strobes);
    let is_misaligned = alignment::is_misaligned(circuit, id, strobes);
    let takes = circuit.net.and_not(has_room, is_misaligned);
    circuit.net.assign(ready, takes);
    let address = circuit.net.output(&name("request_address"), byte_address);
    let strobe = circuit.net.output(&name("strobe"), strobes);
    let taken = circuit.net.and(valid, ready);
    let writes = clients::of_granted(circuit, &clients, |circuit, client| circuit.any_happens(&client.accesses.stores));
    let request = Request { taken, writes, index, strobes };
    let write_side = writes::build(circuit, memory, &clients, request);

    // Which one that is.
    let has_request = clients::arbitrate(circuit, &clients, ready, write_side.is_full, traps.can_abort());
    let has_aligned_request = circuit.net.and_not(has_request, is_misaligned);
    circuit.net.assign(valid, has_aligned_request);
    alignment::check(circuit, traps, id, has_request, is_misaligned);

    // The answers.
    let mut is_unanswered = write_side.is_unanswered;
    let mut read = None;
    if let Some(read_side) = reads::build(circuit, channels, memory, &clients, request) {
        is_unanswered = circuit.net.or(is_unanswered, read_side.is_unanswered);
        read = Some(read_side.description);
    }

    // Fences and aborts wait for all of them.
    let waiting = fences::waiting_for_bus(graph, id);
    fences::wait_for_answers(circuit, &waiting, &all_accesses(&clients), is_unanswered);
    traps.delay_abort(valid);
    traps.delay_abort(is_unanswered);

    let description = Bus {
        word_bytes,
        follows_pointers: graph.tables.world == Some(id),
        volatile: memory.is_volatile,
        request_valid,
        request_ready,
        address,
        strobe,
        read,
        write: write_side.description,
    };
    BuiltBus { description, request }
}

fn all_accesses(clients: &[Client]) -> Vec<Value> {
    let mut accesses = Vec::new();
    for client in clients {
        accesses.extend(&client.accesses.loads);
        accesses.extend(&client.accesses.stores);
    }
    accesses
}
