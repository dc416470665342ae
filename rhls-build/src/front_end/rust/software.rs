//! Learns how Cargo builds a package as software, so that its hardware can be compiled alike.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use rhls_cargo::{COMMAND_VARIABLE, Crate, Invocation, RECORD_VARIABLE, Record, Tree};
use rhls_compiler::Diagnostic;

use super::Compilation;
use super::artifacts::Inputs;
use super::manifest::Package;
use super::script::{self, ScriptOutput};
use crate::cache::digest;
use crate::cargo;
use crate::error::{Error, IoContext, Result};
use crate::files;
use crate::tools::Tool;

/// The options of rustc, besides `--cfg`, that set a `cfg` or change what the code does.
const MEANINGFUL_CODEGEN: [&str; 4] = ["debug-assertions", "overflow-checks", "target-cpu", "target-feature"];

/// One build of a package.
pub(super) struct Software {
    pub(super) invocation: Invocation,
    /// That of the invocation, which is another than the package's if the package is a dependency.
    pub(super) workspace_root: PathBuf,
    /// In alphabetical order.
    pub(super) features: Vec<String>,
    /// Those that bear on the hardware.
    pub(super) rustflags: Vec<String>,
    pub(super) script: ScriptOutput,
    /// Whether this process is the package's build script.
    pub(super) is_building: bool,
    /// Whether `invocation` is the one that builds the software, and not a stand-in.
    is_certain: bool,
    target: String,
    tree: Option<Tree>,
}

impl Software {
    /// `folder` is for intermediate files.
    pub(super) fn of(package: &Package, compilation: &Compilation<'_>, folder: &Path) -> Result<Self> {
        match package.active_features() {
            Some(features) => Self::being_built(package, features),
            None => Self::as_cargo_would_build(package, compilation, folder),
        }
    }

    fn being_built(package: &Package, features: Vec<String>) -> Result<Self> {
        let running = Invocation::running();
        let is_certain = running.is_some();
        let invocation = running.unwrap_or(Invocation::build_in(&Tool::Cargo.find()?, package.folder()));
        Ok(Self {
            workspace_root: invocation.workspace_root().map_err(cargo_failed)?,
            invocation,
            features,
            rustflags: meaningful_flags(&env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default()),
            script: script::rehearse(package)?,
            is_building: true,
            is_certain,
            target: env::var("TARGET").unwrap_or_default(),
            tree: None,
        })
    }

    /// The build that `cargo build` makes in the current folder, or else in that of the package.
    fn as_cargo_would_build(package: &Package, compilation: &Compilation<'_>, folder: &Path) -> Result<Self> {
        let (program, target) = (Tool::Cargo.find()?, &compilation.target);
        let selection = compilation.options.selection.clone();
        let in_build_script = env::var_os("CARGO_CFG_FEATURE").is_some();
        let mut candidates = Vec::from_iter(in_build_script.then(Invocation::running).flatten());
        if compilation.current_dir.ancestors().any(|folder| folder.join("Cargo.toml").is_file()) {
            let here = Invocation::build_in(&program, &compilation.current_dir);
            candidates.push(Invocation { selection: selection.clone(), ..here });
        }
        let mut alone = Invocation { selection, ..Invocation::build_in(&program, package.folder()) };
        alone.selection.retain(|option| !option.starts_with("--package="));
        candidates.push(alone);

        let mut failure = format!("`cargo tree` does not list `{}`", package.name);
        for invocation in candidates {
            let tree = match invocation.tree(target, in_build_script) {
                Ok(tree) => tree,
                Err(printed) => {
                    failure = printed;
                    continue;
                }
            };
            let Some(own) = tree.find(&package.name, &package.version, None) else { continue };
            // The Cargo that runs a build script has locked its target folder.
            let target_dir = in_build_script.then(|| folder.join("software"));
            return Ok(Self {
                workspace_root: invocation.workspace_root().map_err(cargo_failed)?,
                features: own.features.clone(),
                rustflags: meaningful_flags(&script::rustflags(&invocation, target, &folder.join("flags"))?),
                script: script::run(package, &invocation, target, target_dir.as_deref())?,
                invocation,
                is_building: false,
                is_certain: true,
                target: target.clone(),
                tree: Some(tree),
            });
        }
        Err(cargo_failed(failure))
    }

    /// The packages in `dependencies` and all that they need, each with the features that the software gives it.
    pub(super) fn crates(&mut self, package: &Package, dependencies: &[String]) -> Result<BTreeSet<Crate>> {
        if dependencies.is_empty() {
            return Ok(BTreeSet::new());
        }
        let unknown = || {
            Diagnostic::error("cannot tell which features this Cargo command gives the crates that the kernels use")
                .help(format!(
                    "set {COMMAND_VARIABLE} to the command as it would be run in `{}`, such as `test --workspace`",
                    package.folder().display()
                ))
        };
        if !self.is_certain {
            return Err(unknown().into());
        }
        let tree = match &mut self.tree {
            Some(tree) => tree,
            absent => absent.insert(self.invocation.tree(&self.target, true).map_err(cargo_failed)?),
        };
        let own = tree.find(&package.name, &package.version, Some(&self.features)).ok_or_else(unknown)?;
        Ok(tree.closure(own, dependencies))
    }

    /// The files that decide the features.
    pub(super) fn manifests(&self) -> Vec<PathBuf> {
        let local = self.tree.iter().flat_map(Tree::crates).filter_map(Crate::folder);
        local.chain([&*self.workspace_root]).map(|folder| folder.join("Cargo.toml")).collect()
    }

    /// Tells Cargo when the hardware is out of date, and leaves the record that the macros check the software against.
    pub(super) fn publish(&self, inputs: &Inputs, used: &Used, work_dir: &Path) -> Result<()> {
        for name in inputs.variables.iter().map(String::as_str).chain([COMMAND_VARIABLE]) {
            cargo::watch_variable(name);
        }
        let features = self.features.iter().map(|feature| format!("feature=\"{feature}\""));
        let flags = self.rustflags.iter().filter_map(|flag| flag.strip_prefix("--cfg=")).map(str::to_owned);
        let record = Record {
            target: self.target.clone(),
            features: self.features.clone(),
            cfgs: features.chain(flags).chain(self.script.cfgs.iter().cloned()).collect(),
            variables: inputs.own_variables.clone(),
            sources: inputs.own_sources.iter().map(|path| path.display().to_string()).collect(),
            dependencies: used.dependencies.clone(),
            crates: used.crates.iter().map(Crate::to_string).collect(),
        };
        // The macros know a record by its place in OUT_DIR, which Cargo may spell otherwise.
        let name = format!("{:x}", digest(work_dir));
        let path = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("rhls-work").join(format!("{name}.txt"));
        files::write(&path, "")?;
        cargo::watch(&record.write(&path).cannot("write", &path)?);
        cargo::set_variable(&format!("{RECORD_VARIABLE}{name}"), &path.to_string_lossy());

        // A wrapper such as sccache runs rustc apart from Cargo, where the macros cannot see the command.
        let wrapper = env::var("RUSTC_WRAPPER").unwrap_or_default();
        if !used.dependencies.is_empty() {
            cargo::watch_variable("RUSTC_WRAPPER");
            if !wrapper.is_empty() && !wrapper.contains("rust-analyzer") {
                cargo::watch(&path.with_extension("absent"));
            }
        }
        Ok(())
    }
}

/// What the kernels' crate depends on, apart from `rhls`.
pub(super) struct Used {
    /// The names of the packages that it depends on directly.
    pub(super) dependencies: Vec<String>,
    pub(super) crates: BTreeSet<Crate>,
}

fn cargo_failed(printed: String) -> Error {
    Error::quoting(&printed, Diagnostic::error("cannot learn from Cargo how it builds the software"))
}

/// Picks from the value of `CARGO_ENCODED_RUSTFLAGS`, and spells each flag as one word.
fn meaningful_flags(encoded: &str) -> Vec<String> {
    let mut flags = Vec::new();
    let mut words = encoded.split('\x1f');
    while let Some(word) = words.next() {
        let flag = match word {
            "--cfg" => format!("--cfg={}", words.next().unwrap_or_default()),
            "-C" | "--codegen" => format!("-C{}", words.next().unwrap_or_default()),
            _ => word.replacen("--codegen=", "-C", 1),
        };
        let codegen = flag.strip_prefix("-C").and_then(|option| option.split('=').next()).unwrap_or_default();
        if flag.starts_with("--cfg=") || MEANINGFUL_CODEGEN.contains(&&*codegen.replace('_', "-")) {
            flags.push(flag);
        }
    }
    flags
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_flags_that_change_the_meaning_reach_the_hardware() {
        let given = "--cfg a -C target-cpu=native -Clink-arg=-s --cfg=b=\"c\" --codegen=overflow_checks -Dwarnings";
        let kept = super::meaningful_flags(&given.replace(' ', "\x1f"));
        assert_eq!(kept, ["--cfg=a", "-Ctarget-cpu=native", "--cfg=b=\"c\"", "-Coverflow_checks"]);
    }
}
