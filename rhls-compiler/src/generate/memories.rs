//! Builds the memories inside the module, and the multiplexers in front of any memory's ports.

use super::{Generator, Net, Shared};
use crate::graph::{MemoryId, MemoryKind, Op};
use crate::logic::{Scope, Value};
use crate::netlist::{Ram, RamWrite, Style};
use crate::schedule::Resource;

/// The input of a load or store that holds each part of the request.
pub(super) const INDEX: usize = 1;
pub(super) const STROBES: usize = 2;
pub(super) const DATA: usize = 3;

impl Generator<'_> {
    fn ram(&mut self, id: MemoryId) -> usize {
        let id = self.graph.tables.memories[id].writer.unwrap_or(id);
        let (memory, rams) = (&self.graph.tables.memories[id], &mut self.net.rams);
        *self.rams.entry(id).or_insert_with(|| {
            let style = match memory.kind {
                MemoryKind::BlockRam => Style::Block,
                MemoryKind::LutRam
                    if self.graph.operations().any(|(_, op)| matches!(op, Op::Store(it, _) if *it == id)) =>
                {
                    Style::Lut
                }
                _ => Style::Logic,
            };
            let (name, contents) = (memory.name.clone(), memory.contents.clone());
            rams.push(Ram {
                name,
                scope: Scope::TOP,
                style,
                width: memory.width,
                depth: memory.depth,
                contents,
                writes: Vec::new(),
            });
            rams.len() - 1
        })
    }

    pub(super) fn look_up(&mut self, node: Value, table: MemoryId) -> Net {
        let (ram, index) = (self.ram(table), self.operand(node, 0));
        let address = self.net.resize(index, self.graph.tables.memories[table].address_width());
        self.net.read(ram, address, None)
    }

    /// Notes a load or store, and gives the word that a load gets.
    pub(super) fn access(&mut self, node: Value, id: MemoryId) -> Net {
        let memory = &self.graph.tables.memories[id];
        let user = std::mem::replace(&mut self.net.scope, Scope::TOP);
        let word = match self.schedule.slot(self.graph, node).resource {
            Some(port) => {
                let word = self.use_resource(port, node, &memory.name, memory.width);
                // Its answers are taken out of turn, so they get a queue of their own.
                let is_apart = memory.kind == MemoryKind::Bus && self.may_be_overtaken(node);
                if is_apart { self.net.wire(&memory.name, memory.width) } else { word }
            }
            None => {
                let net = &mut self.net;
                let register = self.registers.entry(id).or_insert_with(|| {
                    let result = match &memory.contents {
                        Some(words) => net.reset_register(&memory.name, words[0].clone()),
                        None => net.register(&memory.name, memory.width),
                    };
                    Shared { users: Vec::new(), result }
                });
                register.users.push(node);
                register.result
            }
        };
        self.net.scope = user;
        word
    }

    /// The loads and the stores among `users`.
    pub(super) fn loads_and_stores(&self, users: &[Value]) -> (Vec<Value>, Vec<Value>) {
        users.iter().partition(|user| !self.graph.is_store(**user))
    }

    /// One write enable for each strobe of the memory.
    pub(super) fn write_enables(&mut self, stores: &[Value], strobes: u32) -> Net {
        let (writes, chosen) = (self.any_commits(stores), self.steered(stores, STROBES, strobes));
        let all = self.net.extend(true, writes, strobes);
        self.net.and(all, chosen)
    }

    /// A RAM must keep its word while the task that read it waits.
    fn read_enable(&mut self, users: &[Value]) -> Net {
        if self.tasks.len() == 1 && users.iter().all(|user| !self.elastic.contains_key(&self.graph[*user].scope)) {
            return self.run;
        }
        let reads = |user: &Value| {
            let (region, start) = (self.graph[*user].scope, self.schedule.slot(self.graph, *user).start);
            let (state, run) = (self.states[region][start as usize], self.run_of(region));
            self.net.and(state, run)
        };
        let each: Vec<Net> = users.iter().map(reads).collect();
        self.net.any(&each)
    }

    pub(super) fn build_memories(&mut self) {
        self.enter(Scope::TOP);
        // A static keeps its value through a trap.
        let restart = self.net.restart.take();
        for (id, Shared { users, result }) in std::mem::take(&mut self.registers) {
            let (stores, width) = (self.loads_and_stores(&users).1, self.graph.tables.memories[id].width);
            let (enable, word) = (self.write_enables(&stores, 1), self.steered(&stores, DATA, width));
            self.net.drive(result, enable, word);
        }
        self.net.restart = restart;
        for at in 0..self.shared.len() {
            let Some((&(Resource::Port(id, _), _), shared)) = self.shared.get_index(at) else { continue };
            let (users, wire, memory) = (shared.users.clone(), shared.result, &self.graph.tables.memories[id]);
            if memory.is_outside() {
                continue;
            }
            let (ram, address) = (self.ram(id), self.steered(&users, INDEX, memory.address_width()));
            let stores = self.loads_and_stores(&users).1;
            if !stores.is_empty() {
                let (enables, data) =
                    (self.write_enables(&stores, memory.strobes), self.steered(&stores, DATA, memory.width));
                self.net.rams[ram].writes.push(RamWrite { enables, address, data });
            }
            let enable = (memory.kind == MemoryKind::BlockRam).then(|| self.read_enable(&users));
            let word = self.net.read(ram, address, enable);
            self.net.assign(wire, word);
        }
    }
}
