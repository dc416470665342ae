//! Makes a simulator stop, and say who waits for what, once every task waits for another. It costs no logic.

use super::{Generator, Net};
use crate::graph::Piece;
use crate::logic::Scope;
use crate::netlist::Print;

#[derive(Default)]
pub(super) struct Waits {
    /// Each with its description.
    pub(super) for_channels: Vec<(Net, String)>,
    /// Until an answer has come, a guard that depends on it means nothing.
    pub(super) for_answers: Vec<Net>,
}

impl Generator<'_> {
    pub(super) fn report_deadlock(&mut self) {
        let Waits { for_channels: causes, for_answers } = std::mem::take(&mut self.waits);
        if causes.is_empty() {
            return;
        }
        let mut stuck: Vec<Net> = self.tasks.values().map(|task| self.net.any(&task.stuck)).collect();
        stuck.extend(for_answers.into_iter().map(|waits| self.net.not(waits)));
        // A value takes one more cycle to come out of its channel.
        let (now, before, always) = (self.net.all(&stuck), self.flag_register("all_wait"), self.net.flag(true));
        self.net.drive(before, always, now);
        let deadlock = self.net.and(now, before);
        let causes = causes.into_iter().map(|(waits, text)| (waits, format!("\n  {text}"), false));
        let heading = (always, "the hardware is deadlocked".to_owned(), false);
        let advice = (always, "\n  give the full channel more slots, or empty it sooner".to_owned(), true);
        for (condition, text, stops) in [heading].into_iter().chain(causes).chain([advice]) {
            let (enable, pieces) = (self.net.and(deadlock, condition), [Piece::Text(text.into_bytes())].into());
            self.net.prints.push(Print { scope: Scope::TOP, enable, pieces, values: Vec::new(), stops });
        }
    }
}
