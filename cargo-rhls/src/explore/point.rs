//! One design of the search, and the `rhls.toml` that states it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rhls_build::internal::compiler::{Diagnostic, Options, Schedule};
use rhls_build::internal::{IoContext, Result, read};
use serde_json::json;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

use crate::report::remedy::Remedy;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Point {
    pub(super) clock_mhz: f64,
    pub(super) schedule: Schedule,
    /// The directives of the loop on a line, or of the kernel, each under its subject.
    directives: BTreeMap<(Option<u32>, String), String>,
}

/// A directive's name, and the array that it is about. Of two with the same subject, only one can hold.
fn subject(directive: &str) -> String {
    let mut words = directive.split_whitespace();
    let name = words.next().unwrap_or_default().to_lowercase();
    words.find(|word| word.starts_with("variable=")).map_or(name.clone(), |variable| format!("{name} {variable}"))
}

fn factor(directive: &str) -> Option<u64> {
    directive.split_whitespace().find_map(|word| word.strip_prefix("factor=")?.parse().ok())
}

impl Point {
    pub(super) fn new(clock_mhz: f64, schedule: Schedule) -> Self {
        Self { clock_mhz, schedule, directives: BTreeMap::new() }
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
        ];
        let directives = self.directives.iter().map(|((line, _), directive)| match line {
            Some(line) => format!("line {line}: {directive}"),
            None => directive.clone(),
        });
        let changes: Vec<String> = options.into_iter().flatten().chain(directives).collect();
        if changes.is_empty() { "none".to_owned() } else { changes.join("; ") }
    }

    fn schedule_name(&self) -> String {
        json!(self.schedule).as_str().expect("a name").to_owned()
    }
}

/// The user's `rhls.toml`, with its comments and layout.
pub(super) struct Settings {
    path: PathBuf,
    kernel: String,
    document: DocumentMut,
}

impl Settings {
    pub(super) fn read(path: &Path, kernel: &str) -> Result<Self> {
        let text = if path.exists() { read(path)? } else { b"version = 1\n".to_vec() };
        let document = String::from_utf8_lossy(&text).parse::<DocumentMut>();
        let document = document.map_err(|error| Diagnostic::error(format!("`{}`: {error}", path.display())))?;
        Ok(Self { path: path.to_owned(), kernel: kernel.to_owned(), document })
    }

    fn directive(&self, (line, about): &(Option<u32>, String)) -> Option<&str> {
        let kernel = self.document.get("kernels")?.get(&self.kernel)?;
        let list = line.map_or(kernel.get("directives"), |line| kernel.get("loops")?.get(line.to_string()))?;
        list.as_array()?.iter().filter_map(|entry| entry.as_str()).find(|entry| subject(entry) == *about)
    }

    /// The file with the options and directives of `point` in place of those that they contradict.
    pub(super) fn with(&self, point: &Point) -> DocumentMut {
        let (mut document, defaults) = (self.document.clone(), Options::default());
        let stated_clock =
            document.get("clock-mhz").and_then(|it| it.as_float().or_else(|| Some(it.as_integer()? as f64)));
        if stated_clock.unwrap_or(defaults.clock_mhz) != point.clock_mhz {
            document["clock-mhz"] = value(point.clock_mhz);
        }
        let stated_schedule = document.get("schedule").and_then(Item::as_str);
        if stated_schedule.map_or(point.schedule != defaults.schedule, |name| name != point.schedule_name()) {
            document["schedule"] = value(point.schedule_name());
        }
        for ((line, about), directive) in &point.directives {
            let kernel = table(table(document.as_table_mut(), "kernels"), &self.kernel);
            let (owner, key) = match line {
                Some(line) => (table(kernel, "loops"), line.to_string()),
                None => (kernel, "directives".to_owned()),
            };
            let list = owner.entry(&key).or_insert(value(Array::new())).as_array_mut().expect("the file was checked");
            list.retain(|entry| entry.as_str().is_none_or(|entry| subject(entry) != *about));
            list.push(directive);
        }
        document
    }

    /// Like [`Self::with`], for a file in another folder.
    pub(super) fn moved_with(&self, point: &Point) -> Result<String> {
        let (mut document, path) = (self.with(point), std::path::absolute(&self.path).cannot("find", &self.path)?);
        for folder in
            document.get_mut("include-dirs").and_then(Item::as_array_mut).into_iter().flat_map(Array::iter_mut)
        {
            *folder = path.with_file_name("").join(folder.as_str().unwrap_or_default()).display().to_string().into();
        }
        Ok(document.to_string())
    }
}

fn table<'a>(parent: &'a mut dyn TableLike, key: &str) -> &'a mut dyn TableLike {
    let mut new = Table::new();
    new.set_implicit(true);
    parent.entry(key).or_insert(new.into()).as_table_like_mut().expect("the file was checked")
}
