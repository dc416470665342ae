//! Makes a simulator say who waits for what once every task waits. It costs no logic.

use cranelift_entity::SecondaryMap;

use super::Tasks;
use crate::base::logic::{Scope, Value};
use crate::generate::probes::{PROBE, text};
use crate::generate::scheduled::ScheduledGraph;
use crate::generate::{Net, flags};
use crate::ir::Op;
use crate::netlist::{Netlist, Purpose};

/// What the tasks wait for.
#[derive(Default)]
pub(crate) struct Waits {
    /// For each task, the conditions under which only another task can make it go on.
    blocked: SecondaryMap<Scope, Vec<Net>>,
    for_channels: Vec<ChannelWait>,
    for_answers: Vec<Net>,
    for_input: Vec<Net>,
}

struct ChannelWait {
    waits: Net,
    description: String,
}

impl Waits {
    /// Notes that only another task can make `task` go on while `condition` is high.
    pub(crate) fn note_blocked(&mut self, task: Scope, condition: Net) {
        self.blocked[task].push(condition);
    }

    /// Notes that the task of `user` is blocked while it `waits` for its channel, which is in this `state`.
    pub(crate) fn note_channel(&mut self, graph: &ScheduledGraph, user: Value, waits: Net, state: &str) {
        let channel = &graph.tables.channels[graph.other(user).and_then(Op::channel).expect("a use of a channel")];
        let place = graph.place_of(user).unwrap_or("a loop".to_owned());
        let description = format!("{place} waits for `{}`, which is {state}", channel.name);
        self.note_blocked(graph.task_of(graph[user].scope), waits);
        // The compiler's own channels are never the cause.
        if !channel.is_added() {
            self.for_channels.push(ChannelWait { waits, description });
        }
    }

    /// Notes a wait that ends by itself. Until an answer has come, a guard that depends on it means nothing.
    pub(crate) fn note_answer(&mut self, waits: Net) {
        self.for_answers.push(waits);
    }

    /// Notes a wait for a stream argument. Only the test bench knows whether more will come.
    pub(crate) fn note_input(&mut self, waits: Net) {
        self.for_input.push(waits);
    }

    pub(crate) fn report_deadlock(&self, net: &mut Netlist, tasks: &Tasks, has_processes: bool) {
        if self.for_channels.is_empty() {
            return;
        }
        let all_wait = self.all_wait(net, tasks);
        let lacks_input = net.any(&self.for_input);
        let is_deadlocked = net.and_not(all_wait, lacks_input);
        let is_starved = net.and(all_wait, lacks_input);

        net.print(Purpose::Text, is_deadlocked, &[text("the hardware is deadlocked")], &[]);
        for ChannelWait { waits, description } in &self.for_channels {
            let waits_in_deadlock = net.and(is_deadlocked, *waits);
            let waits_in_starvation = net.and(is_starved, *waits);
            net.print(Purpose::Text, waits_in_deadlock, &[text(format!("\n  {description}"))], &[]);
            if !self.for_input.is_empty() {
                net.print(Purpose::Probe, waits_in_starvation, &[text(format!("{PROBE}{description}\n"))], &[]);
            }
        }
        let help = text(if has_processes {
            "\n  give a full channel more slots, or a ring of processes a first value"
        } else {
            "\n  give the full channel more slots, or empty it sooner"
        });
        net.print(Purpose::Stop, is_deadlocked, &[help], &[]);
    }

    /// High once every task has been blocked for two cycles, with no answer on its way.
    fn all_wait(&self, net: &mut Netlist, tasks: &Tasks) -> Net {
        let mut conditions = Vec::new();
        for task in tasks.all() {
            conditions.push(net.any(&self.blocked[task]));
        }
        for &waits in &self.for_answers {
            conditions.push(net.not(waits));
        }
        let now = net.all(&conditions);
        // A value takes one more cycle to come out of its channel.
        let before = flags::delayed(net, "all_wait", now);
        net.and(now, before)
    }
}
