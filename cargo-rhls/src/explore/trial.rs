//! Measures one design with ordinary commands, whose results stay on disk for a search that is resumed.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rhls_build::internal::{FILE_NAME, IoContext, Request, Result, read, write};
use rhls_compiler::Diagnostic;
use rhls_compiler::report::{Area, Nest};
use serde::Deserialize;
use serde_json::{Value, json};

use super::launched;
use super::point::Point;
use super::settings::Settings;
use crate::report::remedy::Remedy;

pub(super) struct Trial {
    pub(super) point: Point,
    /// Its name within the search's folder.
    folder: String,
    pub(super) area: Option<Area>,
    pub(super) is_measured: bool,
    /// The clock that it runs at: the one planned for, unless routing has shown less.
    clock_mhz: f64,
    pub(super) cycles: Option<u64>,
    pub(super) loops: Vec<Loop>,
    /// Whether the planner has given a nest lanes or buffers.
    pub(super) has_lanes: bool,
    pub(super) is_over_limits: bool,
    /// Why it could not be compiled or simulated.
    pub(super) failure: Option<String>,
}

/// An entry of `loops` in the output of `report --json`.
#[derive(Clone, Deserialize)]
pub(super) struct Loop {
    pub(super) line: Option<u32>,
    cycles: Option<u64>,
    stalls: Option<u64>,
    pub(super) ii: Option<u32>,
    pub(super) remedies: Vec<Remedy>,
}

impl Loop {
    pub(super) fn busy_cycles(&self) -> u64 {
        self.cycles.unwrap_or(0) - self.stalls.unwrap_or(0)
    }
}

impl Trial {
    /// In microseconds.
    pub(super) fn time(&self) -> Option<f64> {
        self.cycles.map(|cycles| cycles as f64 / self.clock_mhz)
    }

    pub(super) fn is_eligible(&self) -> bool {
        self.cycles.is_some() && !self.is_over_limits && self.failure.is_none()
    }

    pub(super) fn problem(&self) -> Option<&str> {
        let failure = self.failure.as_deref().and_then(|failure| failure.lines().next());
        failure.or(self.is_over_limits.then_some("over the limits"))
    }

    pub(super) fn summary(&self, start: &Point) -> Value {
        json!({
            "description": self.point.describe(start), "folder": self.folder, "cycles": self.cycles,
            "microseconds": self.time(), "clock_mhz": self.clock_mhz, "area": self.area, "is_measured": self.is_measured,
            "problem": self.problem(),
        })
    }
}

/// What the command lines of all designs share.
pub(super) struct Commands {
    /// The launcher's words, then this program.
    program: Vec<OsString>,
    options: Vec<OsString>,
    arguments: Vec<OsString>,
    /// Has been fed all that a result depends on, but the design.
    identity: DefaultHasher,
}

impl Commands {
    pub(super) fn new(
        launcher: Vec<String>,
        options: Vec<OsString>,
        arguments: Vec<OsString>,
        script: &Request,
        sources: &[PathBuf],
    ) -> Result<Self> {
        let own = std::env::current_exe().cannot("find", "cargo-rhls".as_ref())?;
        let mut identity = DefaultHasher::new();
        (own.metadata().and_then(|it| it.modified()).cannot("read", &own)?, &options, &arguments).hash(&mut identity);
        format!("{script:?}").hash(&mut identity);
        // An argument may name the test bench's data. The headers of rhls have no file any more.
        let files = sources.iter().map(PathBuf::as_path).chain(arguments.iter().map(Path::new));
        let mut contents: Vec<Vec<u8>> = files.filter(|file| file.is_file()).map(read).collect::<Result<_>>()?;
        contents.sort();
        contents.hash(&mut identity);
        let program = launcher.into_iter().map(Into::into).chain([own.into()]).collect();
        Ok(Self { program, options, arguments, identity })
    }
}

pub(super) struct Runner<'a> {
    pub(super) folder: &'a Path,
    pub(super) settings: &'a Settings,
    pub(super) commands: Commands,
    pub(super) limits: Area,
}

impl Runner<'_> {
    /// Compiles `point`, and co-simulates it if it fits the limits or if `always`.
    pub(super) fn try_point(&self, point: &Point, always: bool) -> Result<Trial> {
        let (config, mut identity) = (self.settings.moved_with(point)?, self.commands.identity.clone());
        (&config, point.clock_mhz.to_bits(), point.schedule_name()).hash(&mut identity);
        let mut trial = Trial {
            point: point.clone(),
            folder: format!("{:016x}", identity.finish()),
            area: None,
            is_measured: false,
            clock_mhz: point.clock_mhz,
            cycles: None,
            loops: Vec::new(),
            has_lanes: false,
            is_over_limits: false,
            failure: None,
        };
        write(&self.folder.join(&trial.folder).join(FILE_NAME), config)?;
        let Some(built) = self.step(&mut trial, "synth", "verilog", &[])? else { return Ok(trial) };
        self.set_area(&mut trial, &built["estimated_area"]);
        trial.has_lanes = Vec::<Nest>::deserialize(&built["nests"]).unwrap_or_default().iter().any(|it| !it.is_plain());
        if trial.is_over_limits && !always {
            return Ok(trial);
        }
        let rest = [&["--no-advice".into(), "--".into()], &self.commands.arguments[..]].concat();
        if let Some(run) = self.step(&mut trial, "report", "report.html", &rest)? {
            (trial.cycles, trial.loops) = (run["cycles"].as_u64(), Vec::deserialize(&run["loops"]).unwrap_or_default());
        }
        Ok(trial)
    }

    /// Replaces the estimates of `trial` by what Yosys and nextpnr find.
    pub(super) fn implement(&self, trial: &mut Trial) -> Result<()> {
        trial.is_measured = true;
        if let Some(measured) = self.step(trial, "impl", "impl", &[])? {
            self.set_area(trial, &measured);
            trial.clock_mhz = measured["fmax_mhz"].as_f64().map_or(trial.clock_mhz, |fmax| fmax.min(trial.clock_mhz));
        }
        Ok(())
    }

    fn set_area(&self, trial: &mut Trial, area: &Value) {
        let (area, most) = (Area::deserialize(area).unwrap_or_default(), self.limits);
        trial.is_over_limits =
            area.luts > most.luts || area.ffs > most.ffs || area.dsps > most.dsps || area.brams > most.brams;
        trial.area = Some(area);
    }

    /// The result of one command, now or from an earlier search. If it failed, `trial` gets the reason.
    fn step(&self, trial: &mut Trial, name: &str, output: &str, rest: &[OsString]) -> Result<Option<Value>> {
        let folder = self.folder.join(&trial.folder);
        let (saved, log) = (folder.join(format!("{name}.json")), folder.join(format!("{name}.log")));
        if let Some(result) = std::fs::read(&saved).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok(Some(result));
        }
        let option = |name: &str, file: &str| [name.into(), folder.join(file).into_os_string()].join("=".as_ref());
        let Commands { program, options, .. } = &self.commands;
        let mut command = Command::new(&program[0]);
        command.args(&program[1..]).args([name, "--json"]).args(options);
        // Only the command line overrides `build.rs`.
        command.arg(format!("--clock-mhz={}", trial.point.clock_mhz));
        command.arg(format!("--schedule={}", trial.point.schedule_name()));
        command.arg(option("--config", FILE_NAME)).arg(option("--output", output)).args(rest).stdin(Stdio::null());
        let ended = command.output().cannot("run", program[0].as_ref())?;
        write(&log, [format!("{command:?}\n").as_bytes(), &ended.stderr].concat())?;

        let results = launched::results(&String::from_utf8_lossy(&ended.stdout));
        let result = results.first().cloned().unwrap_or_default();
        // A failure is not saved, since its cause may be a lost machine or a missing tool.
        trial.failure = match result["error"].as_str() {
            Some(error) => Some(error.to_owned()),
            None if result.is_null() || !ended.status.success() => {
                let said = launched::last_words(&String::from_utf8_lossy(&ended.stderr));
                let error = Diagnostic::error(format!("`{name}` gave no result ({}){said}", ended.status));
                Some(error.help(format!("see {}", log.display())).to_string())
            }
            // The copies have written the same files at the same time.
            None if results[1..].contains(&result) => {
                let error = Diagnostic::error(format!("the launcher ran `{name}` more than once"));
                Some(error.help("make it start one task, as `srun --ntasks 1` does").to_string())
            }
            None => return write(&saved, result.to_string()).map(|()| Some(result)),
        };
        Ok(None)
    }
}
