//! Reads Cargo's messages for what it has built, and from what. Where Cargo keeps its files is its own affair.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::prerequisites;
use crate::error::{Error, Result};
use crate::files;

/// The files of a library and its dependencies.
pub(super) struct Artifacts {
    pub(super) rlib: PathBuf,
    /// The LLVM module of each crate that is built for the target.
    pub(super) bitcode: Vec<PathBuf>,
    /// The folders of the crates.
    pub(super) search: Vec<PathBuf>,
    pub(super) inputs: Inputs,
}

/// What a library was made from.
#[derive(Default)]
pub(super) struct Inputs {
    /// Those of local dependencies too.
    pub(super) files: Vec<PathBuf>,
    /// The names of the variables that any crate or build script has read.
    pub(super) variables: BTreeSet<String>,
    pub(super) own_sources: Vec<PathBuf>,
    /// `NAME=VALUE`, or `NAME` for one that was not set.
    pub(super) own_variables: Vec<String>,
}

/// The message `compiler-artifact`.
#[derive(Deserialize)]
struct Artifact {
    target: Target,
    filenames: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
}

impl Artifact {
    /// A file that rustc has written beside the crate's metadata, which Cargo does not move.
    fn beside(&self, extension: &str) -> Option<PathBuf> {
        let metadata = self.with_extension("rmeta")?;
        let name = metadata.file_stem()?.to_str()?.strip_prefix("lib")?;
        Some(metadata.with_file_name(format!("{name}.{extension}"))).filter(|file| file.exists())
    }

    fn with_extension(&self, wanted: &str) -> Option<&PathBuf> {
        self.filenames.iter().find(|file| file.extension().is_some_and(|extension| extension == wanted))
    }
}

impl Artifacts {
    /// Reads the standard output of a build of the library `name`, whose package is in `folder`.
    pub(super) fn read(messages: &str, name: &str, folder: &Path) -> Result<Self> {
        let mut artifacts: Vec<Artifact> =
            messages.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        artifacts.retain(|artifact| artifact.target.kind != ["custom-build"]);
        // Cargo's order varies from run to run, and the order of linking decides names in the Verilog.
        artifacts.sort_by_key(|artifact| (artifact.target.name.clone(), artifact.filenames.clone()));
        let missing = || Error::new(format!("Cargo's messages do not name the files of `{name}`"));
        let own = artifacts.iter().find(|artifact| artifact.target.name == name).ok_or_else(missing)?;
        let rlib = own.with_extension("rlib").ok_or_else(missing)?.clone();

        let mut inputs = Inputs { files: prerequisites(&rlib.with_extension("d"))?, ..Inputs::default() };
        for dep_info in artifacts.iter().filter_map(|artifact| artifact.beside("d")) {
            for variable in variables(&dep_info)? {
                inputs.variables.insert(variable.split('=').next().unwrap_or_default().to_owned());
            }
        }
        let dep_info = own.beside("d").ok_or_else(missing)?;
        inputs.own_variables = variables(&dep_info)?;
        inputs.own_sources = prerequisites(&dep_info)?.into_iter().filter(|file| file.is_absolute()).collect();
        inputs.own_sources.retain(|file| !file.starts_with(folder));
        inputs.files.retain(|file| !file.starts_with(folder));

        let files = artifacts.iter().flat_map(|artifact| &artifact.filenames);
        let search: BTreeSet<PathBuf> = files.filter_map(|file| file.parent()).map(Path::to_owned).collect();
        let bitcode = artifacts.iter().filter_map(|artifact| artifact.beside("bc")).collect();
        Ok(Self { rlib, bitcode, search: search.into_iter().collect(), inputs })
    }
}

/// What a crate has read with `env!`, apart from what Cargo itself sets.
fn variables(dep_info: &Path) -> Result<Vec<String>> {
    let text = String::from_utf8_lossy(&files::read(dep_info)?).into_owned();
    let read = text.lines().filter_map(|line| line.strip_prefix("# env-dep:"));
    Ok(read.filter(|variable| !variable.starts_with("CARGO")).map(str::to_owned).collect())
}

/// The variables that the build scripts of dependencies watch.
///
/// `cargo -vv` shows a script's output only when the script runs, so the names are kept in the file `list`.
pub(super) fn watched_variables(messages: &str, list: &Path) -> Result<BTreeSet<String>> {
    let mut names: BTreeSet<String> =
        std::fs::read_to_string(list).unwrap_or_default().lines().map(str::to_owned).collect();
    for line in messages.lines().filter(|line| line.starts_with('[')) {
        if let Some((_, name)) = line.split_once(":rerun-if-env-changed=") {
            names.insert(name.trim().to_owned());
        }
    }
    files::update(list, names.iter().map(|name| format!("{name}\n")).collect::<String>())?;
    Ok(names)
}

/// What rustc and Cargo have said of a failed build, without the commands that `-vv` shows.
pub(super) fn errors(messages: &str, printed: &str) -> String {
    #[derive(Deserialize)]
    struct CompilerMessage {
        message: Rendered,
    }
    #[derive(Deserialize)]
    struct Rendered {
        rendered: String,
    }
    let compiler = messages.lines().filter_map(|line| serde_json::from_str::<CompilerMessage>(line).ok());
    let rendered: String = compiler.map(|it| it.message.rendered).collect();
    if rendered.lines().any(|line| line.starts_with("error")) {
        return rendered;
    }
    let own = printed.lines().skip_while(|line| !line.starts_with("error"));
    own.map(|line| format!("{line}\n")).collect()
}
