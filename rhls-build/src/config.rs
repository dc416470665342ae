//! Reads `rhls.toml`: options and directives that leave the source as it is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rhls_compiler::directive::{Directive, LoopName, Placed, did_you_mean};
use rhls_compiler::{Arrays, Device, Diagnostic, Limits, Options, Schedule, Span};
use serde::Deserialize;
use toml::Spanned;

use crate::error::Result;
use crate::files;
use crate::front_end::{KernelSettings, Sources};

/// The name that the file is looked for under.
pub const FILE_NAME: &str = "rhls.toml";

/// The newest format that this release reads.
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct File {
    #[serde(rename = "version")]
    _version: Option<u32>,
    clock_mhz: Option<Spanned<f64>>,
    device: Option<Device>,
    budget: Option<Spanned<f64>>,
    max_luts: Option<u64>,
    max_dsps: Option<u64>,
    max_brams: Option<u64>,
    target: Option<String>,
    schedule: Option<Schedule>,
    memory_latency: Option<Spanned<u32>>,
    arrays: Option<Arrays>,
    optimize: Option<bool>,
    direct_calls_only: Option<bool>,
    recursion_depth: Option<Spanned<u32>>,
    max_cycles: Option<Spanned<u64>>,
    include_dirs: Vec<PathBuf>,
    defines: Vec<String>,
    kernels: BTreeMap<Spanned<String>, KernelTable>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct KernelTable {
    budget: Option<Spanned<f64>>,
    max_luts: Option<u64>,
    max_dsps: Option<u64>,
    max_brams: Option<u64>,
    depths: BTreeMap<String, u64>,
    may_alias: Vec<Spanned<String>>,
    directives: Vec<Spanned<String>>,
    loops: BTreeMap<String, Vec<Spanned<String>>>,
    functions: BTreeMap<String, FunctionTable>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FunctionTable {
    directives: Vec<Spanned<String>>,
    loops: BTreeMap<String, Vec<Spanned<String>>>,
}

/// The contents of an `rhls.toml`.
#[derive(Clone, Debug)]
pub(crate) struct Config {
    path: Arc<str>,
    text: String,
    file: File,
}

impl Config {
    /// Reads and checks the file.
    pub(crate) fn load(path: &Path) -> Result<Self> {
        let text = String::from_utf8_lossy(&files::read(path)?).into_owned();
        Ok(Self::parse(text, path.to_string_lossy().into())?)
    }

    fn parse(text: String, path: Arc<str>) -> Result<Self, Diagnostic> {
        #[derive(Deserialize)]
        struct Header {
            version: Option<Spanned<u32>>,
        }
        let mut config = Self { path, text, file: File::default() };
        // The version comes first, since a newer format has keys that are unknown here.
        let Header { version } = toml::from_str(&config.text).map_err(|error| config.explain(&error))?;
        if let Some(version) = version.filter(|version| !(1..=VERSION).contains(version.get_ref())) {
            return Err(Diagnostic::error(format!("this rhls reads version {VERSION} of {FILE_NAME}, not {version}"))
                .at(config.span(version.span().start), "")
                .help("use a newer rhls"));
        }
        config.file = toml::from_str(&config.text).map_err(|error| config.explain(&error))?;
        config.check_ranges().map(|()| config)
    }

    fn check_ranges(&self) -> Result<(), Diagnostic> {
        let File { clock_mhz, memory_latency, recursion_depth, max_cycles, .. } = &self.file;
        let refuse = |message: &str, offset| Err(Diagnostic::error(message).at(self.span(offset), ""));
        if let Some(clock) = clock_mhz
            && let Err(message) = check_clock(*clock.get_ref())
        {
            return refuse(&message, clock.span().start);
        }
        for budget in self.file.budget.iter().chain(self.file.kernels.values().flat_map(|kernel| &kernel.budget)) {
            if let Err(message) = check_budget(*budget.get_ref()) {
                return refuse(&message, budget.span().start);
            }
        }
        let counts = [memory_latency, recursion_depth].into_iter().flatten().filter(|count| *count.get_ref() == 0);
        let cycles = max_cycles.iter().filter(|count| *count.get_ref() == 0);
        match counts.map(Spanned::span).chain(cycles.map(Spanned::span)).next() {
            Some(zero) => refuse("this must be at least 1", zero.start),
            None => Ok(()),
        }
    }

    fn span(&self, offset: usize) -> Span {
        let before = &self.text.as_bytes()[..offset.min(self.text.len())];
        let lines = before.split(|byte| *byte == b'\n');
        let column = lines.clone().next_back().map_or(0, <[u8]>::len) as u32 + 1;
        Span { file: self.path.clone(), line: lines.count() as u32, column }
    }

    fn explain(&self, error: &toml::de::Error) -> Diagnostic {
        explain_unknown_name(error.message()).at(error.span().map(|range| self.span(range.start)), "")
    }

    /// The limit on the cycles of one simulated call, if the file sets one.
    pub(crate) fn max_cycles(&self) -> Option<u64> {
        self.file.max_cycles.clone().map(Spanned::into_inner)
    }

    /// Sets what the file states, and leaves the rest.
    pub(crate) fn apply(&self, sources: &mut Sources, options: &mut Options) {
        let file = self.file.clone();
        options.clock_mhz = file.clock_mhz.map_or(options.clock_mhz, Spanned::into_inner);
        options.device = file.device.unwrap_or(options.device);
        options.budget = file.budget.map_or(options.budget, Spanned::into_inner);
        options.limits = Limits { luts: file.max_luts, dsps: file.max_dsps, brams: file.max_brams }.or(options.limits);
        options.schedule = file.schedule.unwrap_or(options.schedule);
        options.memory_latency = file.memory_latency.map_or(options.memory_latency, Spanned::into_inner);
        options.arrays = file.arrays.unwrap_or(options.arrays);
        options.optimize = file.optimize.unwrap_or(options.optimize);
        options.direct_calls_only = file.direct_calls_only.unwrap_or(options.direct_calls_only);
        options.recursion_depth = file.recursion_depth.map(Spanned::into_inner).or(options.recursion_depth);

        sources.target = sources.target.take().or(file.target);
        let folder = Path::new(&*self.path).parent().unwrap_or(Path::new(""));
        sources.include_dirs.extend(file.include_dirs.iter().map(|relative| folder.join(relative)));
        // Of two definitions the later one holds, and that should be the caller's.
        sources.defines.splice(0..0, file.defines);
        for (name, table) in &file.kernels {
            sources.settings.insert(name.to_string(), self.settings(name, table));
        }
    }

    fn settings(&self, name: &Spanned<String>, table: &KernelTable) -> KernelSettings {
        let located = |text: &Spanned<String>| (text.to_string(), self.span(text.span().start));
        let functions = table.functions.iter().map(|(name, it)| (Some(name), &it.directives, &it.loops));
        let mut directives = Vec::new();
        for (function, own, loops) in [(None, &table.directives, &table.loops)].into_iter().chain(functions) {
            let name = |key: &String| key.parse().map_or_else(|_| LoopName::Label(key.clone()), LoopName::Line);
            for (loop_, texts) in [(None, own)].into_iter().chain(loops.iter().map(|(key, it)| (Some(name(key)), it))) {
                directives.extend(texts.iter().map(located).map(|(text, span)| {
                    let directive = Directive::parse(&text, Some(span))?;
                    Ok(Placed { function: function.cloned(), loop_: loop_.clone(), directive })
                }));
            }
        }
        KernelSettings {
            span: Some(located(name).1),
            budget: table.budget.clone().map(Spanned::into_inner),
            limits: Limits { luts: table.max_luts, dsps: table.max_dsps, brams: table.max_brams },
            depths: table.depths.clone(),
            may_alias: table.may_alias.iter().map(located).collect(),
            directives,
        }
    }
}

/// Accepts a clock frequency that can be planned for.
pub fn check_clock(mhz: f64) -> Result<f64, String> {
    if (0.001..=10_000.0).contains(&mhz) {
        Ok(mhz)
    } else {
        Err("the clock must be between 0.001 and 10000 MHz".into())
    }
}

/// Accepts a budget.
pub fn check_budget(percent: f64) -> Result<f64, String> {
    if (0.0..=100.0).contains(&percent) {
        Ok(percent)
    } else {
        Err("the budget must be between 0 and 100 percent".into())
    }
}

/// Adds the nearest match to serde's "unknown field `x`, expected one of `a`, `b`".
pub fn explain_unknown_name(message: &str) -> Diagnostic {
    let mut names = message.split('`').skip(1).step_by(2);
    let what = if message.starts_with("unknown field") { "key" } else { "value" };
    match names.next().filter(|_| message.starts_with("unknown ")) {
        None => Diagnostic::error(message),
        Some(name) => Diagnostic::error(format!("unknown {what} `{name}`")).help(did_you_mean(name, names)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Config, Diagnostic> {
        Config::parse(text.to_owned(), "sub/rhls.toml".into())
    }

    #[test]
    fn a_file_saved_on_windows_is_read() {
        let text = "\u{feff}version = 1\r\nclock-mhz = 50\r\ninclude-dirs = ['inc']\r\n\
                    [kernels.fir.functions.step]\r\nloops.12 = ['unroll factor=2']\r\n";
        let (mut sources, mut options) = (Sources::default(), Options::default());
        parse(text).unwrap().apply(&mut sources, &mut options);
        assert_eq!(options, Options { clock_mhz: 50.0, ..Options::default() });
        assert_eq!(sources.include_dirs, [Path::new("sub/inc")]);
        let placed = sources.settings["fir"].directives[0].clone().unwrap();
        assert_eq!((placed.function.as_deref(), placed.loop_), (Some("step"), Some(LoopName::Line(12))));
        assert_eq!(placed.directive.span.unwrap().line, 5);
    }

    #[test]
    fn mistakes_have_a_line_and_a_cause() {
        for (text, line, expected) in [
            ("\nclock_mhz = 5", 2, "did you mean `clock-mhz`?"),
            ("[kernels.a]\n\ndirective = []", 3, "did you mean `directives`?"),
            ("arrays = 'rom'", 1, "did you mean `ram`?"),
            ("schedule = 'dynamc'", 1, "did you mean `dynamic`?"),
            ("clock-mhz = nan", 1, "between"),
            ("\nmemory-latency = 0", 2, "at least 1"),
            ("novelty = 1\nversion = 2", 2, "newer rhls"),
        ] {
            let error = parse(text).unwrap_err();
            assert!(error.to_string().contains(expected), "{error}");
            assert_eq!(error.labels[0].0.line, line, "{text}");
        }
    }
}
