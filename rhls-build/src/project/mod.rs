//! Reads a Vitis HLS project: a Tcl script or an `hls_config.cfg`.

mod cfg;
mod directive;
mod flags;
mod tcl;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rhls_compiler::directive::Placed;
use rhls_compiler::{Device, Diagnostic, Options, Span};

use crate::config::check_clock;
use crate::error::{IoContext, Result};
use crate::front_end::{Flags, KernelSettings, Language, Sources, TestBench, kernel_name};

/// As deep as Vitis's own folder for a simulation, since test benches climb out of that with `..`.
const RUN_FOLDER: &str = "target/rhls/csim/build";

/// What a project says of its first component.
#[derive(Default)]
pub(crate) struct Project {
    /// The files that describe it.
    scripts: Vec<PathBuf>,
    design: Vec<PathBuf>,
    test_bench: TestBench,
    flags: BTreeMap<PathBuf, Flags>,
    top: Option<(String, Span)>,
    clock_mhz: Option<f64>,
    has_part: bool,
    /// What rhls cannot follow is a warning.
    directives: Vec<Result<Placed, Diagnostic>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Design,
    TestBench,
}

impl Project {
    /// That among `files`, if there is one.
    pub(crate) fn among(files: &[PathBuf]) -> Result<Option<Self>> {
        let is_project = |file: &&PathBuf| Language::of(file).is_ok_and(|it| it == Language::VitisProject);
        let mut projects = files.iter().filter(is_project);
        let Some(path) = projects.next() else { return Ok(None) };
        if let Some(other) = projects.next() {
            let message = format!("both `{}` and `{}` are projects", path.display(), other.display());
            return Err(Diagnostic::error(message).help("name just one").into());
        }
        std::fs::File::open(path).cannot("read", path)?;
        let mut project = Self::default();
        if is_cfg(path) {
            cfg::read(path, &mut project)?
        } else {
            tcl::read(path, &mut project)?
        }
        if project.design.is_empty() {
            return Err(Diagnostic::error(format!("`{}` adds no source file", path.display()))
                .help("name the script that calls `add_files`, or the `.cfg` file that has `syn.file`")
                .into());
        }
        project.test_bench.folder = Some(path.with_file_name(RUN_FOLDER));
        Ok(Some(project))
    }

    /// Sets the options that the project states, for `rhls.toml` and the caller to override.
    pub(crate) fn set_options(&self, options: &mut Options) {
        options.clock_mhz = self.clock_mhz.unwrap_or(options.clock_mhz);
        if self.has_part {
            options.device = Device::Xc7;
        }
    }

    /// Its directives come before those that `sources` have.
    pub(crate) fn add_to(self, sources: &mut Sources) -> Result<()> {
        sources.files.extend(self.design);
        sources.also_read.extend(self.scripts);
        (sources.test_bench, sources.flags) = (self.test_bench, self.flags);
        let stated = self.top.as_ref().map(|(name, _)| name.clone());
        if sources.tops.is_empty() {
            (sources.only_tops, sources.tops) = (stated.is_some(), Vec::from_iter(stated));
        }
        let Some(top) = sources.tops.first().map(|top| kernel_name(top).to_owned()) else {
            return Err(Diagnostic::error("the project names no top function").help("pass `--top NAME`").into());
        };
        let mut directives = self.directives;
        for placed in directives.iter_mut().flatten() {
            placed.function.take_if(|function| *function == top);
        }
        let span = self.top.map(|(_, span)| span);
        let settings = sources.settings.entry(top).or_insert_with(|| KernelSettings { span, ..Default::default() });
        settings.directives.splice(0..0, directives);
        Ok(())
    }

    fn add_file(&mut self, path: PathBuf, role: Role, flags: Flags, span: &Span) -> Result<(), Diagnostic> {
        let is_source = Language::of(&path).is_ok_and(|it| it != Language::VitisProject) && !path.is_dir();
        if is_source && !path.exists() {
            return Err(
                Diagnostic::error(format!("`{}` does not exist", path.display())).at(span.clone(), "added here")
            );
        }
        match role {
            // Headers are found where they are.
            Role::Design if !is_source => return Ok(()),
            Role::TestBench if !path.exists() => {
                let warning = Diagnostic::warning(format!("`{}` does not exist", path.display()));
                self.directives.push(Err(warning.at(span.clone(), "added here")));
            }
            Role::TestBench if !is_source => self.test_bench.data.push(path.clone()),
            // A file in both roles is compiled as the design has it.
            Role::TestBench if self.design.contains(&path) => return Ok(()),
            Role::TestBench if !self.test_bench.files.contains(&path) => self.test_bench.files.push(path.clone()),
            Role::Design if !self.design.contains(&path) => {
                if self.test_bench.files.extract_if(.., |file| *file == path).count() > 0 {
                    self.flags.remove(&path);
                }
                self.design.push(path.clone());
            }
            Role::Design | Role::TestBench => {}
        }
        self.flags.entry(path).or_default().extend(flags);
        Ok(())
    }

    /// `period` is in nanoseconds, or has a unit.
    fn set_clock(&mut self, period: &str, span: &Span) -> Result<(), Diagnostic> {
        let period = period.trim().to_lowercase();
        let number = |text: &str| text.trim().parse::<f64>().ok();
        let mhz = match period.strip_suffix("mhz") {
            Some(frequency) => number(frequency),
            None => number(period.trim_end_matches("ns")).map(|nanoseconds| 1000.0 / nanoseconds),
        };
        let mhz = mhz.ok_or_else(|| format!("`{period}` is neither nanoseconds nor MHz")).and_then(check_clock);
        self.clock_mhz = Some(mhz.map_err(|cause| Diagnostic::error(cause).at(span.clone(), ""))?);
        Ok(())
    }

    fn set_arguments(&mut self, text: &str, span: &Span) -> Result<(), Diagnostic> {
        self.test_bench.arguments = flags::split(text, span)?;
        Ok(())
    }

    /// Warns that `setting` has no counterpart.
    fn ignore(&mut self, setting: &str, span: &Span) {
        let warning = Diagnostic::warning(format!("`{setting}` has no effect in rhls")).at(span.clone(), "ignored");
        self.directives.push(Err(warning));
    }
}

fn is_cfg(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("cfg"))
}

/// `name` as seen from `folder`, in the form in which messages show it.
fn resolve(folder: &Path, name: &str) -> PathBuf {
    let path = folder.join(name);
    let relative = std::env::current_dir().ok().and_then(|current| Some(path.strip_prefix(current).ok()?.to_owned()));
    match relative.unwrap_or(path).components().collect::<PathBuf>() {
        path if path.as_os_str().is_empty() => PathBuf::from("."),
        path => path,
    }
}
