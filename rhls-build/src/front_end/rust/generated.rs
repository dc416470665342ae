//! Writes a crate that is configured as a package's software is, and has Cargo build it for synthesis.

use std::path::Path;
use std::process::Command;

use super::artifacts::{self, Artifacts};
use super::manifest::{Package, table};
use super::software::{Software, Used};
use super::workspace::Workspace;
use super::{Compilation, Library};
use crate::error::{IoContext, Result};
use crate::files;
use crate::tools;

/// The name of the generated crate.
pub(super) const CRATE: &str = "rhls_kernels";
/// The name and the folder of its dependency that stands for all else that turns features on.
const FEATURES: &str = "rhls_features";

/// What Cargo sets for a build script alone. They would mislead the kernels, and the scripts of dependencies.
const SCRIPT_VARIABLES: [&str; 7] = ["DEBUG", "HOST", "NUM_JOBS", "OPT_LEVEL", "OUT_DIR", "PROFILE", "TARGET"];
const SCRIPT_PREFIXES: [&str; 3] = ["CARGO_FEATURE_", "CARGO_CFG_", "DEP_"];

pub(super) struct Generated<'a> {
    compilation: &'a Compilation<'a>,
    package: &'a Package,
    software: Software,
    workspace: Workspace,
    folder: &'a Path,
}

impl<'a> Generated<'a> {
    pub(super) fn new(compilation: &'a Compilation<'a>, package: &'a Package, folder: &'a Path) -> Result<Self> {
        let software = Software::of(package, compilation, folder)?;
        let workspace = Workspace::read(&software.workspace_root)?;
        Ok(Self { compilation, package, software, workspace, folder })
    }

    /// Builds the crate from the file `root`, with the dependencies that it `uses`, for the kernels in `modules`.
    ///
    /// The inner error is what Cargo and rustc printed.
    pub(super) fn build(
        &mut self,
        root: &Path,
        uses: &dyn Fn(&str) -> bool,
        modules: Vec<String>,
    ) -> Result<Result<Library, String>> {
        let dependencies = self.package.used_packages(uses);
        let used = Used { crates: self.software.crates(self.package, &dependencies)?, dependencies };
        self.write(root, uses, &used)?;

        let output = self.command()?.output().cannot("run", &self.software.invocation.cargo)?;
        let messages = String::from_utf8_lossy(&output.stdout);
        let watched = artifacts::watched_variables(&messages, &self.folder.join("watched.txt"))?;
        if !output.status.success() {
            return Ok(Err(artifacts::errors(&messages, &String::from_utf8_lossy(&output.stderr))));
        }
        let Artifacts { rlib, bitcode, search, mut inputs } = Artifacts::read(&messages, CRATE, self.folder)?;
        inputs.variables.extend(watched);
        if self.software.is_building {
            self.software.publish(&inputs, &used, self.compilation.work_dir)?;
            // To watch what the build script itself writes would run it for every command.
            let out_dir = self.software.script.out_dir.as_deref();
            inputs.files.retain(|file| out_dir.is_none_or(|folder| !file.starts_with(folder)));
        }
        let mut files_read = inputs.files;
        files_read.push(self.package.manifest_path.clone());
        files_read.extend(self.software.manifests());
        files_read.extend(self.workspace.lock_file());
        Ok(Ok(Library { rlib, bitcode, search, modules, files_read }))
    }

    fn write(&self, root: &Path, uses: &dyn Fn(&str) -> bool, used: &Used) -> Result<()> {
        let Self { package, workspace, folder, .. } = self;
        let mut manifest = package.manifest(CRATE, root, uses);
        manifest.extend(workspace.patches().map(|patches| ("patch".to_owned(), patches)));
        let release = workspace.release_profile(package, &used.crates);
        table(&mut manifest, "profile").insert("release".to_owned(), release.into());
        if !used.crates.is_empty() {
            table(table(&mut manifest, "dependencies"), FEATURES).insert("path".to_owned(), FEATURES.into());
            files::update(
                &folder.join(FEATURES).join("Cargo.toml"),
                workspace.features_manifest(FEATURES, &used.crates)?,
            )?;
            files::update(&folder.join(FEATURES).join("lib.rs"), "#![no_std]\n")?;
        }
        files::update(&folder.join("Cargo.toml"), manifest.to_string())?;
        files::update(&folder.join("build.rs"), self.software.script.replay(package))?;
        if let Some(lock_file) = workspace.lock_file() {
            files::write(&folder.join("Cargo.lock"), files::read(&lock_file)?)?;
        }
        Ok(())
    }

    fn command(&self) -> Result<Command> {
        let Self { compilation, software, folder, .. } = self;
        let target_dir = folder.join("target");
        let mut command = software.invocation.command("build");
        // Only `-vv` shows which variables the build scripts watch.
        command.args(["-vv", "--color=never", "--message-format=json"]);
        command.args(["--profile=rhls", "--target", &compilation.target]);
        command.arg("--manifest-path").arg(folder.join("Cargo.toml")).arg("--target-dir").arg(&target_dir);
        command.args(["--no-default-features", "--features", &software.features.join(",")]);
        let flags = [software.rustflags.clone(), compilation.flags_in(folder)].concat();
        command.env("CARGO_BUILD_BUILD_DIR", &target_dir).env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        command.env_remove("RUSTC_WORKSPACE_WRAPPER").env("CARGO_TERM_QUIET", "false");
        if software.is_building {
            // The Cargo that runs this build script has downloaded all that is needed.
            command.arg("--offline");
            for name in SCRIPT_VARIABLES {
                command.env_remove(name);
            }
        }
        tools::pin_rustc(&mut command)?;
        for (name, _) in std::env::vars_os() {
            if SCRIPT_PREFIXES.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        Ok(command)
    }
}
