//! Makes a simulator say who waits for what once every task waits. It costs no logic.

use super::probes::{PROBE, text};
use super::{Generator, Net};
use crate::graph::Op;
use crate::logic::Value;
use crate::netlist::Purpose;

#[derive(Default)]
pub(super) struct Waits {
    /// Each with its description.
    for_channels: Vec<(Net, String)>,
    /// Until an answer has come, a guard that depends on it means nothing.
    pub(super) for_answers: Vec<Net>,
    /// Only the test bench knows whether more will come.
    pub(super) for_input: Vec<Net>,
}

impl Generator<'_> {
    /// Notes that the task of `user` is stuck while it `waits` for its channel, which is in this state.
    pub(super) fn note_wait(&mut self, user: Value, waits: Net, state: &str) {
        let graph = self.graph;
        let channel = &graph.tables.channels[graph.other(user).and_then(Op::channel).expect("a use of a channel")];
        let place = graph[user].span.as_ref().map_or("a loop".to_owned(), |span| {
            format!("{}:{}", span.file.rsplit('/').next().unwrap_or_default(), span.line)
        });
        self.tasks[&self.task_of[graph[user].scope]].stuck.push(waits);
        self.waits.for_channels.push((waits, format!("{place} waits for `{}`, which is {state}", channel.name)));
    }

    pub(super) fn report_deadlock(&mut self) {
        let Waits { for_channels: causes, for_answers, for_input } = std::mem::take(&mut self.waits);
        if causes.is_empty() {
            return;
        }
        let mut stuck: Vec<Net> = self.tasks.values().map(|task| self.net.any(&task.stuck)).collect();
        stuck.extend(for_answers.into_iter().map(|waits| self.net.not(waits)));
        // A value takes one more cycle to come out of its channel.
        let (now, before, always) = (self.net.all(&stuck), self.flag_register("all_wait"), self.net.flag(true));
        self.net.drive(before, always, now);
        let (all_wait, lacks_input) = (self.net.and(now, before), self.net.any(&for_input));
        let (deadlock, starves) = (self.net.and_not(all_wait, lacks_input), self.net.and(all_wait, lacks_input));
        self.net.print(Purpose::Text, deadlock, &[text("the hardware is deadlocked")], &[]);
        for (waits, cause) in causes {
            let [in_deadlock, in_need] = [deadlock, starves].map(|state| self.net.and(state, waits));
            self.net.print(Purpose::Text, in_deadlock, &[text(format!("\n  {cause}"))], &[]);
            if !for_input.is_empty() {
                self.net.print(Purpose::Probe, in_need, &[text(format!("{PROBE}{cause}\n"))], &[]);
            }
        }
        self.net.print(
            Purpose::Stop,
            deadlock,
            &[text("\n  give the full channel more slots, or empty it sooner")],
            &[],
        );
    }
}
