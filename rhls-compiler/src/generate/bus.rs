//! Request/response memory ports.
//!
//! The schedule says in which step each answer is taken. An early answer waits in a queue; a late one, or a request
//! that is not taken, stops the task. So any latency gives the same result.

use indexmap::IndexMap;

use super::channels::Inlet;
use super::memories::{DATA, INDEX, STROBES};
use super::queues::Ring;
use super::views::Moment;
use super::{Generator, Net};
use crate::bits::{Bits, index_width};
use crate::graph::{ChannelId, MemoryId, Op};
use crate::interface::{Bus, BusRead, BusWrite};
use crate::logic::{Scope, Value};
use crate::schedule::Resource;

/// One task's use of a port, for at most one request in each of its cycles.
struct Client {
    task: Scope,
    loads: Vec<Value>,
    stores: Vec<Value>,
    /// Will be high while the port carries its request.
    granted: Net,
    /// High while it has a request to make.
    asks: Net,
    index: Net,
    strobes: Net,
}

/// Where the answers to some of a client's reads go.
struct Reader {
    /// High while the port carries one of them.
    asks: Net,
    inlet: Inlet,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Destination {
    Channel(ChannelId),
    Wire(Net),
}

impl Generator<'_> {
    /// The port of `id`, unless nothing uses it.
    pub(super) fn add_bus(&mut self, id: MemoryId) -> Option<Bus> {
        let (tables, memory) = (&self.graph.tables, &self.graph.tables.memories[id]);
        let is_own = |key: &(Resource, Scope)| matches!(key.0, Resource::Port(memory, _) if memory == id);
        let keys: Vec<(Resource, Scope)> = self.shared.keys().copied().filter(is_own).collect();
        keys.first()?;
        let (name, word_bytes) = (|suffix: &str| format!("{}_{suffix}", memory.name), memory.width / 8);
        let valid = self.net.wire(&name("requests"), 1);
        let request_valid = self.net.output(&name("request_valid"), valid);
        let (ready, request_ready) = self.net.input(&name("request_ready"), 1);
        let clients: Vec<Client> = keys.into_iter().map(|key| self.add_client(id, key, ready)).collect();

        let index = self.granted(&clients, |_, client| client.index);
        let (address, strobes) =
            (self.net.scaled(index, word_bytes.ilog2()), self.granted(&clients, |_, client| client.strobes));
        let (address, strobe) =
            (self.net.output(&name("request_address"), address), self.net.output(&name("strobe"), strobes));
        let (taken, writes) =
            (self.net.and(valid, ready), self.granted(&clients, |this, client| this.any_happens(&client.stores)));
        let [mut full, mut answered] = [self.net.flag(false); 2];
        let writers: Vec<&Client> = clients.iter().filter(|client| !client.stores.is_empty()).collect();
        let write = (!writers.is_empty()).then(|| {
            let word = |writer: &&Client| (writer.granted, self.steered(&writer.stores, DATA, memory.width));
            let words: Vec<(Net, Net)> = writers.iter().map(word).collect();
            let data = self.net.one_hot(memory.width, &words);
            let (write, write_data) =
                (self.net.output(&name("write"), writes), self.net.output(&name("write_data"), data));
            let ((done, write_done), issued) = (self.net.input(&name("write_done"), 1), self.net.and(taken, writes));
            full = self.count_writes(&name("unacknowledged"), issued, done);
            answered = done;
            BusWrite { write, write_data, write_done }
        });
        let any = self.arbitrate(&clients, ready, full);
        self.net.assign(valid, any);
        let readers: Vec<Reader> = self.add_readers(&name("answers"), &clients);
        let read = (!readers.is_empty()).then(|| {
            let ((arrives, read_valid), (word, read_data)) =
                (self.net.input(&name("read_valid"), 1), self.net.input(&name("read_data"), memory.width));
            let issued = self.net.and_not(taken, writes);
            self.hand_out(&name("owners"), &readers, issued, arrives, word);
            answered = self.net.or(answered, arrives);
            BusRead { read_valid, read_data }
        });
        let most = readers.iter().map(|reader| reader.inlet.depth).sum::<u64>() + self.most_writes();
        self.outlast_requests([valid, taken, answered], most);
        let follows_pointers = tables.world == Some(id);
        Some(Bus { word_bytes, follows_pointers, request_valid, request_ready, address, strobe, read, write })
    }

    fn add_client(&mut self, id: MemoryId, key @ (_, task): (Resource, Scope), ready: Net) -> Client {
        let (tables, shared) = (&self.graph.tables, &self.shared[&key]);
        let (users, memory) = (shared.users.clone(), &tables.memories[id]);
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
        Client { task, loads, stores, granted, asks, index, strobes: self.steered(&users, STROBES, word_bytes) }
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
        // A request stays even if its task then finds that it must wait, or another asks.
        let may_change = clients.len() > 1 || !self.elastic.is_empty() || self.abort.is_some();
        let hold = |_| if may_change { self.flag_register("holds_port") } else { self.net.flag(false) };
        let holds: Vec<Net> = clients.iter().map(hold).collect();
        let net = &mut self.net;
        let (mut is_taken, always) = (net.any(&holds), net.flag(true));
        for (client, &holds) in clients.iter().zip(&holds).rev() {
            let asks = net.and_not(client.asks, closed);
            let wins = net.and_not(asks, is_taken);
            let granted = net.or(holds, wins);
            is_taken = net.or(is_taken, asks);
            net.assign(client.granted, granted);
            if may_change {
                let is_refused = net.and_not(granted, ready);
                net.drive(holds, always, is_refused);
            }
        }
        is_taken
    }

    /// How many writes may be unacknowledged.
    fn most_writes(&self) -> u64 {
        (u64::from(self.options.memory_latency).max(8) * 2 + 2).next_power_of_two()
    }

    /// Keeps the kernel's last step waiting for all acknowledgements. Gives whether no more writes can be counted.
    fn count_writes(&mut self, name: &str, issued: Net, done: Net) -> Net {
        let width = index_width(self.most_writes()) + 1;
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

    /// One for each channel that is fetched into, and one for each wire that loads get their word on.
    fn add_readers(&mut self, name: &str, clients: &[Client]) -> Vec<Reader> {
        let mut readers = IndexMap::<Destination, Reader>::new();
        for client in clients {
            let mut groups = IndexMap::<Destination, Vec<Value>>::new();
            for &load in &client.loads {
                let channel = self.graph.other(load).and_then(Op::channel);
                let destination = channel.map_or(Destination::Wire(self.wires[&load]), Destination::Channel);
                groups.entry(destination).or_default().push(load);
            }
            let is_mixed = groups.len() > 1;
            for (destination, loads) in groups {
                let is_own = if is_mixed { self.any_happens(&loads) } else { self.net.flag(true) };
                let asks = self.net.and(client.granted, is_own);
                let inlet = match destination {
                    Destination::Channel(channel) => self.channels.inlets[&channel],
                    Destination::Wire(result) => self.queue_answers(name, client.task, &loads, result),
                };
                let reader = readers.entry(destination).or_insert(Reader { asks, inlet });
                reader.asks = self.net.or(reader.asks, asks);
            }
        }
        readers.into_values().collect()
    }

    fn hand_out(&mut self, name: &str, readers: &[Reader], issued: Net, arrives: Net, word: Net) {
        let net = &mut self.net;
        let askers = net.concat(&readers.iter().map(|reader| reader.asks).collect::<Vec<_>>());
        let ring = Ring::new(name, readers.iter().map(|reader| reader.inlet.depth).sum());
        let owners = if readers.len() > 1 { ring.build(net, (issued, askers), arrives).0 } else { net.flag(true) };
        for (reader, at) in readers.iter().zip(0..) {
            let is_owner = net.bit(owners, at);
            let is_own = net.and(arrives, is_owner);
            net.assign(reader.inlet.arrives, is_own);
            net.assign(reader.inlet.word, word);
        }
    }

    /// Gives `loads` the oldest answer that they have not taken, straight from the port if none is queued.
    fn queue_answers(&mut self, name: &str, task: Scope, loads: &[Value], result: Net) -> Inlet {
        // One request a step, and one more may be taken while the task waits.
        let depth = u64::from(self.options.memory_latency.max(1)) + 1;
        let (arrives, word) = (self.net.wire("arrives", 1), self.net.wire(name, self.net.width(result)));
        let (mut wanted, mut taken) = (Vec::new(), Vec::new());
        for &load in loads {
            let (region, finish) = (self.graph[load].scope, self.schedule.slot(self.graph, load).finish);
            let (guard, token) =
                (self.view(self.graph[load].inputs[0], Moment::During(region, finish)), self.token(region, finish));
            wanted.push(self.net.and(token, guard));
            taken.push(self.net.and(self.states[region][finish as usize], guard));
        }
        let (run, net) = (self.run_of(task), &mut self.net);
        let (due, moves) = (net.any(&wanted), net.any(&taken));
        let leaves = net.and(moves, run);
        let (queued, is_empty) = Ring::new(name, depth).build(net, (arrives, word), leaves);
        let (missing, oldest) = (net.and_not(is_empty, arrives), net.select(is_empty, word, queued));
        net.assign(result, oldest);
        let waits = self.wait_while(task, due, missing);
        self.waits.for_answers.push(waits);
        Inlet { arrives, word, depth }
    }
}
