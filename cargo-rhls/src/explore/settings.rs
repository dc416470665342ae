//! Writes a design into the user's `rhls.toml`.

use std::path::PathBuf;

use rhls_build::internal::{IoContext, Program, Request, Result};
use rhls_compiler::signature::Kernel;
use rhls_compiler::{Options, Schedule};
use toml_edit::{Array, DocumentMut, Item, value};

use super::point::{Point, subject};
use crate::config_file::{self, table};
use crate::job::Job;

/// The file, with its comments and layout.
pub(super) struct Settings {
    path: PathBuf,
    kernel: String,
    document: DocumentMut,
    /// What a build has as it is, which the file need not be told.
    clock_mhz: f64,
    schedule: Schedule,
    budget: f64,
}

impl Settings {
    pub(super) fn read(job: &Job, program: &Program, kernel: &Kernel) -> Result<Self> {
        let Job { config: path, script, .. } = job;
        let mut document = config_file::read(path)?;
        let build = Request { config: path.exists().then(|| path.clone()), ..script.clone() };
        let build = build.job()?;
        let Options { clock_mhz, schedule, budget, limits, .. } =
            build.sources.options_of(program, kernel, &build.options);

        // A design is what it is only under the limits of the search.
        let asked = job.sources.options_of(program, kernel, &job.options).limits;
        for (key, asked, usual) in [
            ("max-luts", asked.luts, limits.luts),
            ("max-dsps", asked.dsps, limits.dsps),
            ("max-brams", asked.brams, limits.brams),
        ] {
            if let Some(most) = asked.filter(|_| asked != usual) {
                let most = value(i64::try_from(most).unwrap_or(i64::MAX));
                table(table(document.as_table_mut(), "kernels"), &kernel.name).insert(key, most);
            }
        }
        Ok(Self { path: path.clone(), kernel: kernel.name.clone(), document, clock_mhz, schedule, budget })
    }

    pub(super) fn directive(&self, (line, about): &(Option<u32>, String)) -> Option<&str> {
        let kernel = self.document.get("kernels")?.get(&self.kernel)?;
        let list = line.map_or(kernel.get("directives"), |line| kernel.get("loops")?.get(line.to_string()))?;
        list.as_array()?.iter().filter_map(|entry| entry.as_str()).find(|entry| subject(entry) == *about)
    }

    /// The file with the options and directives of `point` in place of those that they contradict.
    pub(super) fn with(&self, point: &Point) -> DocumentMut {
        let mut document = self.document.clone();
        if point.clock_mhz != self.clock_mhz {
            document["clock-mhz"] = value(point.clock_mhz);
        }
        if point.schedule != self.schedule {
            document["schedule"] = value(point.schedule_name());
        }
        if point.budget != self.budget {
            table(table(document.as_table_mut(), "kernels"), &self.kernel).insert("budget", value(point.budget));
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
