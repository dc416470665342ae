//! Request/response memory ports.
//!
//! The schedule says in which step each answer is taken. An early answer waits in a queue; a late one, or a request
//! that is not taken, stops the task. So any latency gives the same result.

use super::memories::{DATA, INDEX, STROBES};
use super::views::Moment;
use super::{Generator, Net};
use crate::bits::{Bits, index_width};
use crate::graph::MemoryId;
use crate::interface::{Bus, BusRead, BusWrite};
use crate::logic::{Scope, Value};
use crate::netlist::{Netlist, Ram, RamWrite, Style};
use crate::schedule::Resource;

/// One task's use of a port.
struct Client {
    task: Scope,
    loads: Vec<Value>,
    stores: Vec<Value>,
    /// The wire of the word that its loads get.
    result: Net,
    /// Will be high while the port carries its request.
    granted: Net,
    /// High while it has a request to make.
    asks: Net,
    index: Net,
    strobes: Net,
}

/// A queue that is never full. Gives its oldest word, and whether it is empty.
fn queue(net: &mut Netlist, name: &str, depth: u64, (push, word): (Net, Net), pop: Net) -> (Net, Net) {
    let bits = index_width(depth);
    let [head, tail] = [("head", pop), ("tail", push)].map(|(end, moves)| {
        let position = net.reset_register(&format!("{name}_{end}"), Bits::zero(bits + 1));
        let next = net.add_int(position, 1);
        net.drive(position, moves, next);
        (position, net.resize(position, bits))
    });
    let (name, width, writes) =
        (name.to_owned(), net.width(word), vec![RamWrite { enables: push, address: tail.1, data: word }]);
    net.rams.push(Ram { name, scope: Scope::TOP, style: Style::Lut, width, depth: 1 << bits, contents: None, writes });
    (net.read(net.rams.len() - 1, head.1, None), net.eq(head.0, tail.0))
}

impl Generator<'_> {
    /// The port of `id`, unless nothing uses it.
    pub(super) fn add_bus(&mut self, id: MemoryId) -> Option<Bus> {
        let (tables, memory) = (&self.graph.tables, &self.graph.tables.memories[id]);
        let tasks: Vec<Scope> =
            self.shared.keys().filter(|key| key.0 == Resource::Port(id, 0)).map(|key| key.1).collect();
        tasks.first()?;
        let (name, word_bytes) = (|suffix: &str| format!("{}_{suffix}", memory.name), memory.width / 8);
        let valid = self.net.wire(&name("requests"), 1);
        let request_valid = self.net.output(&name("request_valid"), valid);
        let (ready, request_ready) = self.net.input(&name("request_ready"), 1);
        let clients: Vec<Client> = tasks.into_iter().map(|task| self.add_client(id, task, ready)).collect();

        let index = self.granted(&clients, |_, client| client.index);
        let (address, strobes) =
            (self.net.scaled(index, word_bytes.ilog2()), self.granted(&clients, |_, client| client.strobes));
        let (address, strobe) =
            (self.net.output(&name("request_address"), address), self.net.output(&name("strobe"), strobes));
        let (taken, writes) =
            (self.net.and(valid, ready), self.granted(&clients, |this, client| this.any_happens(&client.stores)));
        let mut full = self.net.flag(false);
        let stores: Vec<Value> = clients.iter().flat_map(|client| client.stores.clone()).collect();
        // A task that writes has the port to itself.
        let write = (!stores.is_empty()).then(|| {
            let data = self.steered(&stores, DATA, memory.width);
            let (write, write_data) =
                (self.net.output(&name("write"), writes), self.net.output(&name("write_data"), data));
            let ((done, write_done), issued) = (self.net.input(&name("write_done"), 1), self.net.and(taken, writes));
            full = self.count_writes(&name("unacknowledged"), issued, done);
            BusWrite { write, write_data, write_done }
        });
        let any = self.arbitrate(&clients, ready, full);
        self.net.assign(valid, any);
        let readers: Vec<&Client> = clients.iter().filter(|client| !client.loads.is_empty()).collect();
        let read = (!readers.is_empty()).then(|| {
            let ((arrives, read_valid), (word, read_data)) =
                (self.net.input(&name("read_valid"), 1), self.net.input(&name("read_data"), memory.width));
            let issued = self.net.and_not(taken, writes);
            self.hand_out(&name("answers"), &readers, issued, arrives, word);
            BusRead { read_valid, read_data }
        });
        let follows_pointers = tables.world == Some(id);
        Some(Bus { word_bytes, follows_pointers, request_valid, request_ready, address, strobe, read, write })
    }

    fn add_client(&mut self, id: MemoryId, task: Scope, ready: Net) -> Client {
        let (tables, shared) = (&self.graph.tables, &self.shared[&(Resource::Port(id, 0), task)]);
        let (users, result, memory) = (shared.users.clone(), shared.result, &tables.memories[id]);
        let (wants, granted) = (self.any_happens(&users), self.net.wire(&format!("{}_granted", memory.name), 1));
        // A request that is taken while the task waits for something else must not be made again.
        let (sent, taken) = (self.flag_register(&format!("{}_sent", memory.name)), self.net.and(granted, ready));
        let (net, state) = (&mut self.net, &mut self.tasks[&task]);
        let (is_sent, always) = (net.or(sent, taken), net.flag(true));
        let (stays_sent, unsent, idle) = (net.and_not(is_sent, state.run), net.and_not(wants, sent), net.not(wants));
        net.drive(sent, always, stays_sent);
        state.others.push(net.or(idle, is_sent));
        let asks = net.and(unsent, state.supplied);

        let ((loads, stores), word_bytes) = (self.loads_and_stores(&users), memory.width / 8);
        let index = self.steered(&users, INDEX, tables.pointer_width - word_bytes.ilog2());
        Client { task, loads, stores, result, granted, asks, index, strobes: self.steered(&users, STROBES, word_bytes) }
    }

    /// The `part` of the request that the port carries.
    fn granted(&mut self, clients: &[Client], part: fn(&mut Self, &Client) -> Net) -> Net {
        let arms: Vec<(Net, Net)> = clients.iter().map(|client| (client.granted, part(self, client))).collect();
        let width = self.net.width(arms[0].1);
        self.net.one_hot(width, &arms)
    }

    /// Grants the port to the client that has waited since the last cycle, or else to the last that asks, which is
    /// nearest to emptying the channels. Gives whether any has it.
    fn arbitrate(&mut self, clients: &[Client], ready: Net, closed: Net) -> Net {
        let hold = |_| if clients.len() > 1 { self.flag_register("holds_port") } else { self.net.flag(false) };
        let holds: Vec<Net> = clients.iter().map(hold).collect();
        let net = &mut self.net;
        let (mut is_taken, always) = (net.any(&holds), net.flag(true));
        for (client, &holds) in clients.iter().zip(&holds).rev() {
            let asks = net.and_not(client.asks, closed);
            let wins = net.and_not(asks, is_taken);
            let granted = net.or(holds, wins);
            is_taken = net.or(is_taken, asks);
            net.assign(client.granted, granted);
            if clients.len() > 1 {
                let is_refused = net.and_not(granted, ready);
                net.drive(holds, always, is_refused);
            }
        }
        is_taken
    }

    /// Keeps the kernel's last step waiting for all acknowledgements. Gives whether no more writes can be counted.
    fn count_writes(&mut self, name: &str, issued: Net, done: Net) -> Net {
        let width = index_width(u64::from(self.options.memory_latency).max(8) * 2 + 2) + 1;
        let (net, last) = (&mut self.net, *self.states[Scope::TOP].last().expect("a first step"));
        let count = net.reset_register(name, Bits::zero(width));
        let (changes, down) = (net.xor(issued, done), net.extend(true, done, width - 1));
        let up = net.flag(true);
        let step = net.concat(&[up, down]);
        let (next, last_one) = (net.add(count, step), net.resize(done, width));
        net.drive(count, changes, next);
        let (drained, is_not_last) = (net.eq(count, last_one), net.not(last));
        self.tasks[&Scope::TOP].others.push(net.or(is_not_last, drained));
        net.sign(count)
    }

    /// Gives each reader the oldest answer that it has not taken, straight from the port if none is queued.
    fn hand_out(&mut self, name: &str, readers: &[&Client], issued: Net, arrives: Net, word: Net) {
        // One request a step, and one more may be taken while the task waits.
        let depth = u64::from(self.options.memory_latency.max(1)) + 1;
        let askers = self.net.concat(&readers.iter().map(|reader| reader.granted).collect::<Vec<_>>());
        let owners = match readers.len() as u64 {
            1 => self.net.flag(true),
            count => queue(&mut self.net, &format!("{name}_owners"), count * depth, (issued, askers), arrives).0,
        };
        for (reader, at) in readers.iter().zip(0..) {
            let takes = |load: &Value| {
                let (region, finish) = (self.graph[*load].scope, self.schedule.slot(self.graph, *load).finish);
                let guard = self.view(self.graph[*load].inputs[0], Moment::During(region, finish));
                self.net.and(self.states[region][finish as usize], guard)
            };
            let takers: Vec<Net> = reader.loads.iter().map(takes).collect();
            let (run, net) = (self.run_of(reader.task), &mut self.net);
            let (due, is_owner) = (net.any(&takers), net.bit(owners, at));
            let (arrives, leaves) = (net.and(arrives, is_owner), net.and(due, run));
            let (queued, is_empty) = queue(net, name, depth, (arrives, word), leaves);
            let (missing, oldest) = (net.and_not(is_empty, arrives), net.select(is_empty, word, queued));
            net.assign(reader.result, oldest);
            let waits = self.wait_while(reader.task, due, missing);
            self.waits.for_answers.push(waits);
        }
    }
}
