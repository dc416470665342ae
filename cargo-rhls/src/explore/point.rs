//! One design of the search.

use std::collections::BTreeMap;

use rhls_compiler::{Options, Schedule};
use serde_json::json;

use super::settings::Settings;
use crate::report::remedy::Remedy;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Point {
    pub(super) clock_mhz: f64,
    pub(super) schedule: Schedule,
    /// The percentage of the device that lanes may fill.
    pub(super) budget: f64,
    /// The directives of the loop on a line, or of the kernel, each under its subject.
    pub(super) directives: BTreeMap<(Option<u32>, String), String>,
}

/// A directive's name, and the array that it is about. Of two with the same subject, only one can hold.
pub(super) fn subject(directive: &str) -> String {
    let mut words = directive.split_whitespace();
    let name = words.next().unwrap_or_default().to_lowercase();
    words.find(|word| word.starts_with("variable=")).map_or(name.clone(), |variable| format!("{name} {variable}"))
}

fn factor(directive: &str) -> Option<u64> {
    directive.split_whitespace().find_map(|word| word.strip_prefix("factor=")?.parse().ok())
}

impl Point {
    pub(super) fn new(options: &Options) -> Self {
        let Options { clock_mhz, schedule, budget, .. } = *options;
        Self { clock_mhz, schedule, budget, directives: BTreeMap::new() }
    }

    pub(super) fn with(&self, line: Option<u32>, directive: String) -> Self {
        let mut point = self.clone();
        point.directives.insert((line, subject(&directive)), directive);
        point
    }

    /// This point with `remedy` on top of what it and the user's `settings` already do. A promise is the user's to make.
    pub(super) fn remedied(&self, remedy: &Remedy, settings: &Settings) -> Option<Self> {
        let key = (remedy.line(), subject(&remedy.directive()));
        let so_far = self.directives.get(&key).map(String::as_str).or_else(|| settings.directive(&key));
        let remedy = match (remedy.clone(), so_far.and_then(factor)) {
            (Remedy::Independent { .. }, _) => return None,
            (Remedy::Unroll { line, factor }, Some(before)) => Remedy::Unroll { line, factor: factor * before },
            (remedy, _) => remedy,
        };
        Some(self.with(remedy.line(), remedy.directive()))
    }

    /// How it differs from `start`.
    pub(super) fn describe(&self, start: &Self) -> String {
        let options = [
            (self.clock_mhz != start.clock_mhz).then(|| format!("{} MHz", self.clock_mhz)),
            (self.schedule != start.schedule).then(|| format!("{} schedule", self.schedule_name())),
            (self.budget != start.budget).then(|| format!("budget {}", self.budget)),
        ];
        let directives = self.directives.iter().map(|((line, _), directive)| match line {
            Some(line) => format!("line {line}: {directive}"),
            None => directive.clone(),
        });
        let changes: Vec<String> = options.into_iter().flatten().chain(directives).collect();
        if changes.is_empty() { "as it is".to_owned() } else { changes.join("; ") }
    }

    pub(super) fn schedule_name(&self) -> String {
        json!(self.schedule).as_str().expect("a name").to_owned()
    }
}
