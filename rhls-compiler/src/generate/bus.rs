//! Request/response memory ports.
//!
//! The schedule says in which step each answer is taken. An early answer waits in a queue; a late one, or a request
//! that is not taken, stops the whole module. So any latency gives the same result.

use super::memories::{DATA, INDEX, STROBES};
use super::views::Moment;
use super::{Generator, Net};
use crate::bits::{Bits, index_width};
use crate::graph::MemoryId;
use crate::interface::{Bus, BusRead, BusWrite};
use crate::logic::{Scope, Value};
use crate::netlist::{Ram, RamWrite, Style};
use crate::schedule::Resource;

/// The conditions for the module to go on, collected from all its ports.
pub(super) struct Waits {
    /// Will be high if every answer due in this cycle is there. Requests may depend on them.
    answered: Net,
    answers: Vec<Net>,
    others: Vec<Net>,
}

impl Generator<'_> {
    pub(super) fn begin_waits(&mut self) -> Waits {
        Waits { answered: self.net.wire("answered", 1), answers: Vec::new(), others: Vec::new() }
    }

    pub(super) fn end_waits(&mut self, mut waits: Waits) {
        let answered = self.net.all(&waits.answers);
        self.net.assign(waits.answered, answered);
        waits.others.push(answered);
        if self.net.bits(self.run).is_none() {
            let run = self.net.all(&waits.others);
            self.net.assign(self.run, run);
        }
    }

    /// The port of `id`, unless nothing uses it.
    pub(super) fn add_bus(&mut self, id: MemoryId, waits: &mut Waits) -> Option<Bus> {
        let (tables, shared) = (&self.graph.tables, self.shared.get(&Resource::Port(id, 0))?);
        let (memory, users, result) = (&tables.memories[id], shared.users.clone(), shared.result);
        let ((loads, stores), word_bytes) = (self.loads_and_stores(&users), memory.width / 8);
        let name = |suffix: &str| format!("{}_{suffix}", memory.name);

        let (wants, valid) = (self.any_happens(&users), self.net.wire(&name("requests"), 1));
        let request_valid = self.net.output(&name("request_valid"), valid);
        let (ready, request_ready) = self.net.input(&name("request_ready"), 1);
        let index = self.steered(&users, INDEX, tables.pointer_width - word_bytes.ilog2());
        let (address, strobes) =
            (self.net.scaled(index, word_bytes.ilog2()), self.steered(&users, STROBES, word_bytes));
        let (address, strobe) =
            (self.net.output(&name("request_address"), address), self.net.output(&name("strobe"), strobes));

        // A request that is taken while the module waits for something else must not be made again.
        let (sent, taken) = (self.flag_register(&name("sent")), self.net.and(valid, ready));
        let (is_sent, always) = (self.net.or(sent, taken), self.net.flag(true));
        let (stays_sent, unsent) = (self.net.and_not(is_sent, self.run), self.net.and_not(wants, sent));
        self.net.drive(sent, always, stays_sent);
        let (mut may_send, idle) = (self.net.and(unsent, waits.answered), self.net.not(wants));
        waits.others.push(self.net.or(idle, is_sent));

        let write = (!stores.is_empty()).then(|| {
            let (writes, data) = (self.any_happens(&stores), self.steered(&stores, DATA, memory.width));
            let (write, write_data) =
                (self.net.output(&name("write"), writes), self.net.output(&name("write_data"), data));
            let ((done, write_done), issued) = (self.net.input(&name("write_done"), 1), self.net.and(taken, writes));
            let full = self.count_writes(&name("unacknowledged"), issued, done, waits);
            may_send = self.net.and_not(may_send, full);
            BusWrite { write, write_data, write_done }
        });
        self.net.assign(valid, may_send);
        let read = (!loads.is_empty()).then(|| {
            let ((arrives, read_valid), (word, read_data)) =
                (self.net.input(&name("read_valid"), 1), self.net.input(&name("read_data"), memory.width));
            let oldest = self.queue_answers(&name("answers"), &loads, arrives, word, waits);
            self.net.assign(result, oldest);
            BusRead { read_valid, read_data }
        });
        let follows_pointers = tables.world == Some(id);
        Some(Bus { word_bytes, follows_pointers, request_valid, request_ready, address, strobe, read, write })
    }

    /// Keeps the kernel's last step waiting for all acknowledgements. Gives whether no more writes can be counted.
    fn count_writes(&mut self, name: &str, issued: Net, done: Net, waits: &mut Waits) -> Net {
        let width = index_width(u64::from(self.options.memory_latency).max(8) * 2 + 2) + 1;
        let (net, last) = (&mut self.net, *self.states[Scope::TOP].last().expect("a first step"));
        let count = net.reset_register(name, Bits::zero(width));
        let (changes, down) = (net.xor(issued, done), net.extend(true, done, width - 1));
        let up = net.flag(true);
        let step = net.concat(&[up, down]);
        let (next, last_one) = (net.add(count, step), net.resize(done, width));
        net.drive(count, changes, next);
        let (drained, is_not_last) = (net.eq(count, last_one), net.not(last));
        waits.others.push(net.or(is_not_last, drained));
        net.sign(count)
    }

    /// Gives the oldest answer that the module has not taken, straight from the port if none is queued.
    fn queue_answers(&mut self, name: &str, loads: &[Value], arrives: Net, word: Net, waits: &mut Waits) -> Net {
        let takes = |load: &Value| {
            let (region, finish) = (self.graph[*load].scope, self.schedule.slot(self.graph, *load).finish);
            let guard = self.view(self.graph[*load].inputs[0], Moment::During(region, finish));
            self.net.and(self.states[region][finish as usize], guard)
        };
        let takers: Vec<Net> = loads.iter().map(takes).collect();
        let (net, run) = (&mut self.net, self.run);
        let due = net.any(&takers);
        // One request a step, and one more may be taken while the module waits.
        let bits = index_width(u64::from(self.options.memory_latency.max(1)) + 1);
        let mut position = |suffix: &str, moves: Net| {
            let position = net.reset_register(&format!("{name}_{suffix}"), Bits::zero(bits + 1));
            let next = net.add_int(position, 1);
            let enable = if suffix == "head" { net.and(moves, run) } else { moves };
            net.drive(position, enable, next);
            (position, net.resize(position, bits))
        };
        let (head, tail) = (position("head", due), position("tail", arrives));
        let writes = vec![RamWrite { enables: arrives, address: tail.1, data: word }];
        let queue = Ram {
            name: name.to_owned(),
            scope: Scope::TOP,
            style: Style::Lut,
            width: net.width(word),
            depth: 1 << bits,
            contents: None,
            writes,
        };
        net.rams.push(queue);
        let (queued, is_empty) = (net.read(net.rams.len() - 1, head.1, None), net.eq(head.0, tail.0));
        let missing = net.and_not(is_empty, arrives);
        let starved = net.and(due, missing);
        waits.answers.push(net.not(starved));
        net.select(is_empty, word, queued)
    }
}
