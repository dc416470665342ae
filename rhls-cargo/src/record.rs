//! What a package's hardware was compiled with, and the check that its software has the same.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;
use std::{env, fs, io};

use crate::{Crate, Invocation};

/// A build script sets a variable with this prefix to the path of each record.
pub const RECORD_VARIABLE: &str = "RHLS_RECORD_";

/// What the Rust kernels of one `Build` were compiled with.
#[derive(Debug, Default)]
pub struct Record {
    /// The software's.
    pub target: String,
    /// The package's own, in alphabetical order.
    pub features: Vec<String>,
    /// From the features, the build script and the rustflags, as `--cfg` takes them.
    pub cfgs: Vec<String>,
    /// The variables that the kernels' crate read: `NAME=VALUE` as in rustc's dep-info, or `NAME` if it was not set.
    pub variables: Vec<String>,
    /// The files of that crate.
    pub sources: Vec<String>,
    /// The packages that it depends on directly.
    pub dependencies: Vec<String>,
    /// The text of each [`Crate`] in their closure.
    pub crates: Vec<String>,
}

impl Record {
    fn lists(&mut self) -> [(&'static str, &mut Vec<String>); 6] {
        [
            ("feature", &mut self.features),
            ("cfg", &mut self.cfgs),
            ("variable", &mut self.variables),
            ("source", &mut self.sources),
            ("dependency", &mut self.dependencies),
            ("crate", &mut self.crates),
        ]
    }

    /// Writes the record. Returns a file for Cargo to watch, which [`check`] removes if the hardware is out of date.
    pub fn write(mut self, path: &Path) -> io::Result<PathBuf> {
        let mut text = format!("target {}\n", self.target);
        for (key, values) in self.lists() {
            for value in values {
                text += &format!("{key} {value}\n");
            }
        }
        fs::write(path, text)?;
        // A file that is newer than the start of the build script would count as changed at once.
        fs::File::create(stamp(path))?.set_modified(UNIX_EPOCH)?;
        Ok(stamp(path))
    }

    fn read(path: &Path) -> io::Result<Self> {
        let mut record = Self::default();
        for line in fs::read_to_string(path)?.lines() {
            let (key, value) = line.split_once(' ').unwrap_or_default();
            if key == "target" {
                record.target = value.to_owned();
            } else if let Some((_, values)) = record.lists().into_iter().find(|(name, _)| *name == key) {
                values.push(value.to_owned());
            }
        }
        Ok(record)
    }

    fn check_cfgs(&self, software: &BTreeSet<&str>) -> Result<(), String> {
        let hardware: BTreeSet<&str> = self.cfgs.iter().map(String::as_str).collect();
        for cfg in software.symmetric_difference(&hardware) {
            let name = cfg.split('=').next().unwrap_or_default().trim();
            // Hardware is that of the software which is shipped, and not that of its tests.
            if name == "test" {
                continue;
            }
            if let Some(file) = self.sources.iter().find(|file| mentions(file, name)) {
                let side = if software.contains(cfg) { "software" } else { "hardware" };
                return Err(format!(
                    "`cfg({cfg})` is set only for the {side}, and `{file}` uses it\n\
                     help: set it in RUSTFLAGS, or have build.rs print it before it calls `Build::compile`"
                ));
            }
        }
        Ok(())
    }

    fn check_variables(&self) -> Result<(), String> {
        for hardware in &self.variables {
            let name = hardware.split('=').next().unwrap_or_default();
            let software = match env::var(name) {
                Ok(value) => format!("{name}={}", value.replace('\\', r"\\").replace('\n', r"\n").replace('\r', r"\r")),
                Err(_) => name.to_owned(),
            };
            if software != *hardware {
                return Err(format!(
                    "the kernels read the variable `{name}`, which has another value for the software than for the \
                     hardware\nhelp: have build.rs print it before it calls `Build::compile`, the same in every run"
                ));
            }
        }
        Ok(())
    }

    fn check_crates(&self, path: &Path) -> Result<(), String> {
        if self.dependencies.is_empty() {
            return Ok(());
        }
        // Behind a wrapper that hides Cargo, the build script runs for every command.
        let Some(invocation) = Invocation::running() else { return Ok(()) };
        let tree = invocation.tree(&self.target, true)?;
        let [name, version] = ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"].map(|name| env::var(name).unwrap_or_default());
        let package = tree.find(&name, &version, Some(&self.features));
        let closure = package.map(|package| tree.closure(package, &self.dependencies)).unwrap_or_default();
        let software: Vec<String> = closure.iter().map(Crate::to_string).collect();
        if software == self.crates {
            return Ok(());
        }
        // Another run of rustc may have removed it already.
        let _ = fs::remove_file(stamp(path));
        let mut message =
            "the hardware was compiled for a Cargo command that gives its crates other features\n".to_owned();
        for (side, own, other) in [("hardware", &self.crates, &software), ("software", &software, &self.crates)] {
            for only in own.iter().filter(|text| !other.contains(text)) {
                message += &format!("the {side} has {only}\n");
            }
        }
        Err(message
            + "help: run this command again, which compiles the hardware anew; to give every command the same \
               hardware, turn those features on under `[dependencies]`")
    }
}

fn stamp(record: &Path) -> PathBuf {
    record.with_extension("current")
}

fn mentions(file: &str, word: &str) -> bool {
    let text = fs::read_to_string(file).unwrap_or_default();
    text.split(|character: char| !character.is_alphanumeric() && character != '_').any(|found| found == word)
}

/// For a macro: fails if the crate being compiled has other features, `cfg`s or variables than its package's hardware.
pub fn check() -> Result<(), String> {
    let arguments = compiler_arguments();
    let values =
        |option: &'static str| arguments.windows(2).filter(move |pair| pair[0] == option).map(|pair| &*pair[1]);
    // An editor, rustdoc and `cargo check` make no software.
    let makes_code = values("--emit").any(|kinds| kinds.split(',').any(|kind| kind == "link"));
    let is_cargos = values("--crate-name").next() == env::var("CARGO_CRATE_NAME").ok().as_deref();
    let cfgs: BTreeSet<&str> = values("--cfg").collect();
    let Some(out_dir) = env::var_os("OUT_DIR").filter(|_| makes_code && is_cargos && !cfgs.contains("rhls_synthesis"))
    else {
        return Ok(());
    };
    for (name, path) in env::vars_os() {
        let path = Path::new(&path);
        // A program that Cargo runs inherits the variables, and may build another package.
        if name.to_string_lossy().starts_with(RECORD_VARIABLE) && path.starts_with(&out_dir) {
            let record = Record::read(path).map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
            record.check_cfgs(&cfgs)?;
            record.check_variables()?;
            record.check_crates(path)?;
        }
    }
    Ok(())
}

/// The arguments of this process, with `@file` expanded and `--name=value` as two words.
fn compiler_arguments() -> Vec<String> {
    let mut words = Vec::new();
    for argument in env::args_os() {
        let argument = argument.to_string_lossy().into_owned();
        let file = argument.strip_prefix('@').and_then(|path| fs::read_to_string(path).ok());
        for word in file.unwrap_or(argument).lines() {
            match word.split_once('=') {
                Some((name, value)) if name.starts_with("--") => words.extend([name.to_owned(), value.to_owned()]),
                _ => words.push(word.to_owned()),
            }
        }
    }
    words
}
