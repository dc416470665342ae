//! The processes above this one, as Linux shows them.

use std::path::{Path, PathBuf};

pub(crate) struct Process {
    /// Its folder under `/proc`.
    entry: PathBuf,
    pub(crate) program: PathBuf,
}

impl Process {
    fn at(entry: PathBuf) -> Option<Self> {
        Some(Self { program: entry.join("exe").read_link().ok()?, entry })
    }

    fn parent(&self) -> Option<Self> {
        let status = std::fs::read_to_string(self.entry.join("status")).ok()?;
        let id = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
        Self::at(Path::new("/proc").join(id.trim()))
    }

    fn is_cargo(&self) -> bool {
        self.program.ends_with("cargo")
    }

    pub(crate) fn folder(&self) -> Option<PathBuf> {
        self.entry.join("cwd").read_link().ok()
    }

    /// Without the program's name.
    pub(crate) fn arguments(&self) -> Option<Vec<String>> {
        let bytes = std::fs::read(self.entry.join("cmdline")).ok()?;
        Some(String::from_utf8_lossy(&bytes).split_terminator('\0').skip(1).map(str::to_owned).collect())
    }
}

/// This process and those above it, the nearest first.
fn ancestors() -> impl Iterator<Item = Process> {
    std::iter::successors(Process::at("/proc/self".into()), Process::parent)
}

/// The Cargo that has started this process, directly or not.
pub(crate) fn cargo() -> Option<Process> {
    ancestors().find(Process::is_cargo)
}

/// The build script that has started this process, or that this process is.
pub fn build_script() -> Option<PathBuf> {
    let started_by_cargo = ancestors().take_while(|process| !process.is_cargo()).last()?;
    let name = started_by_cargo.program.file_name()?.to_str()?;
    name.replace('_', "-").starts_with("build-script").then_some(started_by_cargo.program)
}
