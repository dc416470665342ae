//! The ports of the caller's RAMs, under the names that Vitis gives to those of `ap_memory` and `bram`.

use super::{Accesses, Memories, Port, write_enables};
use crate::base::logic::Value;
use crate::generate::circuit::Circuit;
use crate::generate::probes::{PROBE, text, unsigned};
use crate::generate::ring::{Arrival, Ring};
use crate::generate::scheduled::operand::{DATA, INDEX};
use crate::generate::{Net, flags};
use crate::ir::operands::word_index;
use crate::ir::{Banking, Memory, MemoryId, PortUse, Porting};
use crate::netlist::{Netlist, Purpose, Style};
use crate::spec::interface::{Hardware, RamPort};

/// The bits of a `bram` port's address.
const BYTE_ADDRESS_WIDTH: u32 = 32;

/// What the module asks of one port.
struct Request {
    index: Net,
    enable: Net,
    write: Option<Write>,
}

struct Write {
    enables: Net,
    data: Net,
}

/// A port that has been added, and the net of its read data.
struct Added {
    port: RamPort,
    word: Option<Net>,
}

/// Adds the ports of all banks of the array `id`.
pub(crate) fn add(circuit: &mut Circuit, memories: &Memories, id: MemoryId) -> Hardware {
    let graph = circuit.graph;
    let array = &graph.tables.memories[id];
    let banks = if array.banks.is_empty() { &[id][..] } else { &array.banks };
    let mut ports = Vec::new();
    for (bank, &bank_id) in (0..).zip(banks) {
        let memory = &graph.tables.memories[bank_id];
        for number in [0, 1] {
            let used = memories.ram_port(bank_id, number);
            // A `bram` always has its port A.
            let is_required = array.is_byte_addressed && number == 0;
            if used.is_some() || is_required || fixed_use(memory, number) != PortUse::default() {
                let port = add_port(circuit, memory, used, number, ports.len());
                ports.push(RamPort { bank, ..port });
            }
        }
    }
    let Banking { run, count } = array.banking.unwrap_or(Banking { run: 1, count: 1 });
    Hardware::Ram {
        word_bytes: array.width / 8,
        depth: array.depth,
        banks: count,
        run,
        reshaped: array.is_reshaped,
        volatile: array.is_volatile,
        ports,
    }
}

/// Adds the port `number` of `memory`, which the report lists at `position` among those of the whole array.
fn add_port(circuit: &mut Circuit, memory: &Memory, used: Option<&Port>, number: u32, position: usize) -> RamPort {
    let unused = Accesses::default();
    let accesses = used.map_or(&unused, |port| &port.accesses);
    let fixed = fixed_use(memory, number);
    let reads = !accesses.loads.is_empty();

    let mut request = build_request(circuit, memory, accesses);
    if fixed.writes && request.write.is_none() {
        request.write =
            Some(Write { enables: circuit.net.int(memory.strobes, 0), data: circuit.net.int(memory.width, 0) });
    }
    let request = prolong(&mut circuit.net, memory, request);
    let added = if memory.is_byte_addressed {
        add_byte_port(&mut circuit.net, memory, number, request)
    } else {
        add_word_port(&mut circuit.net, memory, number, request, reads || fixed.reads)
    };
    if reads
        && let Some(port) = used
        && let Some(word) = added.word
    {
        let word = keep_until_taken(circuit, memory, &accesses.loads, word);
        circuit.net.assign(port.word, word);
    }
    if memory.may_overrun {
        report_overruns(circuit, memory, &accesses.loads, 'r', position);
        report_overruns(circuit, memory, &accesses.stores, 'w', position);
    }
    added.port
}

/// The signals that the port `number` has even if no access needs them.
fn fixed_use(memory: &Memory, number: u32) -> PortUse {
    if let Porting::Fixed(uses) = memory.porting { uses[number as usize] } else { PortUse::default() }
}

fn build_request(circuit: &mut Circuit, memory: &Memory, accesses: &Accesses) -> Request {
    let index = circuit.multiplex(&accesses.all, INDEX, memory.address_width());
    let enable = circuit.any_commits(&accesses.all);
    if accesses.stores.is_empty() {
        return Request { index, enable, write: None };
    }
    let enables = write_enables(circuit, &accesses.stores, memory.strobes);
    let data = circuit.multiplex(&accesses.stores, DATA, memory.width);
    Request { index, enable, write: Some(Write { enables, data }) }
}

fn add_word_port(net: &mut Netlist, memory: &Memory, number: u32, request: Request, reads: bool) -> Added {
    let name = |part: &str| format!("{}_{part}{number}", memory.name);
    let address = net.output(&name("address"), request.index);
    let enable = net.output(&name("ce"), request.enable);
    let mut port = RamPort { address, enable, latency: memory.latency, ..RamPort::default() };
    if let Some(Write { enables, data }) = request.write {
        port.write_enable = Some(net.output(&name("we"), enables));
        port.write_data = Some(net.output(&name("d"), data));
    }
    if !reads {
        return Added { port, word: None };
    }
    let (word, read_data) = net.input(&name("q"), memory.width);
    port.read_data = Some(read_data);
    Added { port, word: Some(word) }
}

/// Such a port has all its signals, used or not, and a word whose bytes number a power of two.
fn add_byte_port(net: &mut Netlist, memory: &Memory, number: u32, request: Request) -> Added {
    let letter = if number == 0 { 'A' } else { 'B' };
    let name = |part: &str| format!("{}_{part}_{letter}", memory.name);
    let bytes = (memory.width / 8).next_power_of_two();
    let write = match request.write {
        Some(Write { enables, data }) => Write { enables: net.extend(true, enables, memory.width / 8), data },
        None => Write { enables: net.flag(false), data: net.flag(false) },
    };
    let enables = net.resize(write.enables, bytes);
    let data = net.resize(write.data, bytes * 8);
    let index = net.resize(request.index, BYTE_ADDRESS_WIDTH);
    let byte_address = net.scaled(index, bytes.ilog2());
    let byte_address = net.resize(byte_address, BYTE_ADDRESS_WIDTH);

    let address = net.output(&name("Addr"), byte_address);
    let enable = net.output(&name("EN"), request.enable);
    let write_enable = net.output(&name("WEN"), enables);
    let write_data = net.output(&name("Din"), data);
    let (word, read_data) = net.input(&name("Dout"), bytes * 8);
    let clock = net.output(&name("Clk"), net.clock());
    let reset = net.output(&name("Rst"), net.reset());
    let port = RamPort {
        bank: 0,
        address,
        address_shift: bytes.ilog2(),
        enable,
        write_enable: Some(write_enable),
        write_data: Some(write_data),
        read_data: Some(read_data),
        latency: memory.latency,
        clock: Some(clock),
        reset: Some(reset),
    };
    Added { port, word: Some(net.resize(word, memory.width)) }
}

/// `flag`, as it was one cycle ago, two cycles ago, and so on.
fn history(net: &mut Netlist, name: &str, mut flag: Net, cycles: u32) -> Vec<Net> {
    let mut history = Vec::new();
    for _ in 0..cycles {
        flag = flags::delayed(net, name, flag);
        history.push(flag);
    }
    history
}

/// Keeps the port enabled, and reading the same word, until an access has passed through all the RAM's registers.
/// Those of Vitis's own RAMs move only while the port is enabled.
fn prolong(net: &mut Netlist, memory: &Memory, request: Request) -> Request {
    if memory.latency == 1 || net.is_zero(request.enable) {
        return request;
    }
    let recent = history(net, &format!("{}_accessed", memory.name), request.enable, memory.latency - 1);
    let is_under_way = net.any(&recent);
    let last = net.delayed(&format!("{}_last", memory.name), request.enable, request.index);
    Request {
        index: net.select(request.enable, request.index, last),
        enable: net.or(request.enable, is_under_way),
        write: request.write,
    }
}

/// Whether the task or the iteration of `load` ever waits.
fn may_wait(circuit: &Circuit, load: Value) -> bool {
    let region = circuit.graph[load].scope;
    !circuit.net.is_ones(circuit.tasks.run(region)) || circuit.states.can_stall(region)
}

/// The word for whichever of `loads` is finishing.
///
/// A RAM of latency 1 keeps its word while the task waits, but a slower one gives each for just one cycle. So a read
/// takes the next slot of a ring, which its word goes to, and the number of that slot follows the load's steps.
fn keep_until_taken(circuit: &mut Circuit, memory: &Memory, loads: &[Value], word: Net) -> Net {
    if memory.latency == 1 || !loads.iter().any(|load| may_wait(circuit, *load)) {
        return word;
    }
    let ring = Ring::new(&memory.name, memory.latency.into());
    let reads = circuit.any_commits(loads);
    let recent = history(&mut circuit.net, &format!("{}_read", memory.name), reads, memory.latency);
    let arrives = recent[recent.len() - 1];
    let asked = ring.counter(&mut circuit.net, "asked", reads);
    let answered = ring.counter(&mut circuit.net, "answered", arrives);

    let mut slot = ring.slot(&mut circuit.net, asked);
    for offset in 0..memory.latency {
        let advances = circuit.any_advances(loads, offset);
        slot = circuit.net.delayed(&format!("{}_slot", memory.name), advances, slot);
    }
    let net = &mut circuit.net;
    let kept = ring.storage(net, Style::Lut, Arrival { valid: arrives, word }, answered, slot);
    let next_slot = ring.slot(net, answered);
    let is_next = net.eq(next_slot, slot);
    let comes_now = net.and(arrives, is_next);
    net.select(comes_now, word, kept)
}

/// Tells the simulator of an index past the end, whose high bit the address port lacks. It costs no logic.
fn report_overruns(circuit: &mut Circuit, memory: &Memory, accesses: &[Value], letter: char, position: usize) {
    let graph = circuit.graph;
    let Some(widest) = accesses.iter().map(|access| graph.width(word_index(graph, *access))).max() else { return };
    let width = widest.max(memory.address_width()) + 1;
    let index = circuit.multiplex(accesses, INDEX, width);
    let commits = circuit.any_commits(accesses);

    let net = &mut circuit.net;
    let depth = net.int(width, memory.depth);
    let is_inside = net.ult(index, depth);
    let overruns = net.and_not(commits, is_inside);
    if net.is_zero(overruns) {
        return;
    }
    let pieces = [
        text(format!("{PROBE}overrun {letter} of ")),
        unsigned(),
        text(format!(" at port {position} of {}\n", graph.tables.objects[memory.object].name)),
    ];
    net.print(Purpose::Probe, overruns, &pieces, &[index]);
}
