//! Makes a lasting process of each stage of a kernel, so that successive calls overlap.
//!
//! ```text
//! kernel(k) { for i { t[i] = in[i] }  for i { out[i] = t[i] * k } }
//!
//! kernel(k) { push(first); push(second, k); pop(has_read) }
//! loop { pop(first);       for i { t[half][i] = in[i] };      push(ended); push(has_read) }
//! loop { k = pop(second);  for i { out[i] = t[half][i] * k };  pop(ended);  push(completion) }
//! ```
//!
//! The kernel's own region only starts a call, and waits until that has done with the caller's inputs. Each stage takes the
//! calls in their order and shares nothing but channels and ping-pong buffers, so each call computes what it did alone.

mod scripts;
mod stages;

use self::scripts::{Action, Script, Scripts, Transfer};
pub(crate) use self::stages::{Stages, Terms};
use super::ping_pong::{PingPong, Side};
use crate::analysis::overlap::Reach;
use crate::base::logic::{Scope, Value};
use crate::ir::{Channel, ChannelId, ChannelKind, Completion, Facts, Graph, Op, Rebuilder, Rewrite, Role};

pub(crate) fn overlap(graph: &Graph, reach: &Reach, stages: &Stages) -> Graph {
    let scripts = scripts::write(graph, reach, stages);
    let mut new = Graph::new(graph.regions[Scope::TOP].facts.clone(), graph.tables.clone());
    // The end of a call must not empty what the next has begun to fill.
    for channel in new.tables.channels.values_mut().filter(|channel| channel.kind == ChannelKind::Local) {
        channel.kind = ChannelKind::Static;
    }
    let links = Links::add(&mut new, graph, stages, &scripts);
    let buffers = stages.buffers.iter().map(|buffer| PingPong::add(&mut new, buffer.memory)).collect();
    let mut builder = Builder { rebuilder: Rebuilder::new(graph, new), stages, scripts: &scripts, links, buffers };

    builder.start_call();
    for stage in 0..stages.count {
        builder.build_process(stage);
    }
    let Builder { rebuilder: Rebuilder { mut new, .. }, links, .. } = builder;
    for channel in links.has_read.into_iter().flatten() {
        new.receive(channel);
    }
    // `ap_done` must not come before `ap_ready`.
    let always = new.flag(true);
    new.unique(Op::Fence, 0, &[always]);
    new.send(links.accepted, &[]);
    new.finish()
}

/// The channels that join the stages of a call.
struct Links {
    /// For each stage, with the inputs that it needs.
    calls: Vec<ChannelId>,
    /// From each stage that reads an array of the caller's.
    has_read: Vec<Option<ChannelId>>,
    /// From the kernel's own region to the last stage.
    accepted: ChannelId,
    /// From each stage but the last, to that.
    ended: Vec<ChannelId>,
    transfers: Vec<ChannelId>,
    completion: ChannelId,
}

impl Links {
    fn add(new: &mut Graph, old: &Graph, stages: &Stages, scripts: &Scripts) -> Self {
        // A call is in as many stages as a channel passes, and then one more can be waiting.
        let mut add = |name: String, values: &[Value], stages_passed: usize| {
            let width = values.iter().map(|value| old.width(*value)).sum();
            new.tables.channels.push(Channel { name, kind: ChannelKind::Added, width, slots: stages_passed as u64 + 1 })
        };
        let (mut calls, mut has_read, mut ended, mut transfers) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (stage, script) in scripts.of_stages.iter().enumerate() {
            let name = |role: &str| format!("stage{}_{role}", stage + 1);
            calls.push(add(name("calls"), &script.inputs, stage));
            has_read.push(stages.borrowers.contains(&stage).then(|| add(name("has_read"), &[], 0)));
            if stage + 1 < stages.count {
                ended.push(add(name("ended"), &[], stages.count - stage));
            }
        }
        for Transfer { values, from, to } in &scripts.transfers {
            transfers.push(add(format!("stage{}_to_stage{}", from + 1, to + 1), values, to - from));
        }
        let accepted = add("accepted".to_owned(), &[], stages.count);
        let outputs: Vec<Value> = old.outputs.iter().map(|(_, value)| *value).collect();
        let completion = add("completion".to_owned(), &outputs, 0);
        new.tables.completion = Some(Completion {
            channel: completion,
            outputs: old.outputs.iter().map(|(output, value)| (*output, old.width(*value))).collect(),
            // The last stage's queue of calls has two spare slots and is rounded up, and one call is past that queue.
            most_calls: (stages.count as u64 + 2).next_power_of_two() + 1,
        });
        Self { calls, has_read, accepted, ended, transfers, completion }
    }
}

struct Builder<'a> {
    rebuilder: Rebuilder<'a>,
    stages: &'a Stages,
    scripts: &'a Scripts,
    links: Links,
    buffers: Vec<PingPong>,
}

impl Builder<'_> {
    fn values(&self, old: &[Value]) -> Vec<Value> {
        old.iter().map(|value| self.rebuilder.value(*value)).collect()
    }

    fn send(&mut self, channel: ChannelId, values: &[Value]) {
        let parts = self.values(values);
        self.rebuilder.new.send(channel, &parts);
    }

    fn receive(&mut self, channel: ChannelId, values: &[Value]) {
        let word = self.rebuilder.new.receive(channel);
        let mut low = 0;
        for &value in values {
            let width = self.rebuilder.old.width(value);
            let part = self.rebuilder.new.extract(word, low, width);
            self.rebuilder.define(value, part);
            low += width;
        }
    }

    fn start_call(&mut self) {
        let old = self.rebuilder.old;
        for &node in &old.regions[Scope::TOP].nodes {
            if old.bits(node).is_some() || matches!(old.other(node), Some(Op::Input(_))) {
                self.rebuilder.node(&mut (), node);
            }
        }
        for (stage, script) in self.scripts.of_stages.iter().enumerate() {
            self.send(self.links.calls[stage], &script.inputs);
        }
    }

    fn open(&mut self, facts: Facts) {
        let new = &mut self.rebuilder.new;
        new.span.clone_from(&facts.span);
        new.open(new.scope, facts);
    }

    fn close_block(&mut self) -> Value {
        let new = &mut self.rebuilder.new;
        let (always, never) = (new.flag(true), new.flag(false));
        new.close_loop(always, &[], never)
    }

    fn build_process(&mut self, stage: usize) {
        let script = &self.scripts.of_stages[stage];
        let Facts { name, span, .. } = self.rebuilder.old.regions[Scope::TOP].facts.clone();
        let block = Facts::block(name.clone(), span.clone());
        self.open(Facts { role: Some(Role::Task), ..block.clone() });
        self.open(Facts { name, span, ..Facts::default() });
        let half = self.rebuilder.new.variable(1);
        self.receive(self.links.calls[stage], &script.inputs);

        // Nothing in a block can start before what stands in front of it.
        self.open(block);
        self.follow(script, stage, half);
        let site = self.close_block();
        self.end_call(stage, site);

        let new = &mut self.rebuilder.new;
        let (always, first_half, other_half) = (new.flag(true), new.flag(false), new.not(half));
        new.close_loop(always, &[(first_half, other_half)], always);
        self.close_block();
    }

    fn follow(&mut self, script: &Script, stage: usize, half: Value) {
        let transfers = &self.scripts.transfers;
        for &action in &script.actions {
            match action {
                Action::Node(node) => {
                    let mut halves = Halves { stages: self.stages, buffers: &self.buffers, stage, half };
                    self.rebuilder.node(&mut halves, node);
                }
                Action::Send(number) => self.send(self.links.transfers[number], &transfers[number].values),
                Action::Receive(number) => self.receive(self.links.transfers[number], &transfers[number].values),
                Action::Begin(number, side) => self.buffers[number].begin(&mut self.rebuilder.new, side),
                Action::Announce(number) => self.buffers[number].end(&mut self.rebuilder.new, Side::Writer),
            }
        }
    }

    /// Adds what `stage` does after its part of a call, which is the block `site`.
    fn end_call(&mut self, stage: usize, site: Value) {
        let is_last = stage + 1 == self.stages.count;
        let outputs = self.rebuilder.old.outputs.iter().filter(|_| is_last);
        let outputs: Vec<Value> = outputs.map(|(_, value)| self.rebuilder.value(*value)).collect();
        let new = &mut self.rebuilder.new;
        let always = new.flag(true);
        for &(channel, _) in self.stages.leftovers.iter().filter(|(_, owner)| *owner == stage) {
            new.unique(Op::Clear(channel), 0, &[always]);
        }
        for (buffer, hardware) in self.stages.buffers.iter().zip(&self.buffers) {
            if self.stages.owners[&buffer.first_reader] == stage {
                hardware.end(new, Side::Reader);
            }
        }
        if is_last {
            for &channel in self.links.ended.iter().chain([&self.links.accepted]) {
                new.receive(channel);
            }
        }
        new.unique(Op::Fence, 0, &[always]);
        if is_last {
            let outputs: Vec<Value> = outputs.into_iter().map(|value| new.final_value(site, value)).collect();
            return new.send(self.links.completion, &outputs);
        }
        new.send(self.links.ended[stage], &[]);
        if let Some(channel) = self.links.has_read[stage] {
            new.send(channel, &[]);
        }
    }
}

/// Leads the accesses of a stage to its half of each buffer.
struct Halves<'a> {
    stages: &'a Stages,
    buffers: &'a [PingPong],
    stage: usize,
    half: Value,
}

impl Rewrite for Halves<'_> {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        for (buffer, hardware) in self.stages.buffers.iter().zip(self.buffers) {
            let side = if self.stages.owners[&buffer.first_reader] == self.stage { Side::Reader } else { Side::Writer };
            if let Some(access) = hardware.access(rebuilder, node, side, self.half) {
                return access;
            }
        }
        rebuilder.copy(node)
    }
}
