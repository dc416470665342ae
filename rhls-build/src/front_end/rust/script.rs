//! Learns what a package's build script tells Cargo, and what Cargo tells it.

use std::env;
use std::io::{IsTerminal, stderr};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use rhls_cargo::{Invocation, RECORD_VARIABLE};
use serde::Deserialize;

use super::manifest::Package;
use crate::cargo::REHEARSAL_VARIABLE;
use crate::error::{Error, IoContext, Result};
use crate::{files, tools};

/// What a build script gives its package's compiler, as in Cargo's message `build-script-executed`.
#[derive(Clone, Debug, Default, Deserialize)]
pub(super) struct ScriptOutput {
    package_id: String,
    pub(super) cfgs: Vec<String>,
    env: Vec<(String, String)>,
    pub(super) out_dir: Option<PathBuf>,
}

impl ScriptOutput {
    fn all_in(messages: &[u8]) -> Vec<Self> {
        String::from_utf8_lossy(messages).lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// The source of a build script that gives another crate the same, and the folders of `package`.
    pub(super) fn replay(&self, package: &Package) -> String {
        let mut variables = vec![
            ("CARGO_MANIFEST_DIR".to_owned(), package.folder().display().to_string()),
            ("CARGO_MANIFEST_PATH".to_owned(), package.manifest_path.display().to_string()),
        ];
        variables.extend(self.out_dir.iter().map(|folder| ("OUT_DIR".to_owned(), folder.display().to_string())));
        variables.extend(self.env.iter().filter(|(name, _)| !name.starts_with(RECORD_VARIABLE)).cloned());
        let mut lines = "cargo::rerun-if-changed=build.rs\n".to_owned();
        for cfg in &self.cfgs {
            lines += &format!("cargo::rustc-cfg={cfg}\n");
        }
        for (name, value) in variables {
            lines += &format!("cargo::rustc-env={name}={value}\n");
        }
        format!("fn main() {{ print!(\"{{}}\", {lines:?}); }}\n")
    }
}

/// The output of the running build script, which cannot read back what it has printed, nor know what it will print.
///
/// So it runs once more, with `Build::compile` doing nothing. That run may fail for want of the hardware. If it has
/// then left out something that the kernels use, the macros find the difference.
pub(super) fn rehearse(package: &Package) -> Result<ScriptOutput> {
    static OUTPUT: OnceLock<ScriptOutput> = OnceLock::new();
    if let Some(output) = OUTPUT.get() {
        return Ok(output.clone());
    }
    let mut command = match rhls_cargo::build_script() {
        Some(script) => Command::new(script),
        None => Command::new(env::current_exe().cannot("find", Path::new("the build script"))?),
    };
    command.current_dir(package.folder()).env(REHEARSAL_VARIABLE, "1").stdin(Stdio::null());
    let printed = command.output().cannot("run", Path::new("the build script"))?.stdout;

    let mut output = ScriptOutput { out_dir: env::var_os("OUT_DIR").map(PathBuf::from), ..ScriptOutput::default() };
    for line in String::from_utf8_lossy(&printed).lines().map(str::trim) {
        // Cargo takes one colon or two.
        let Some(instruction) = line.strip_prefix("cargo::").or(line.strip_prefix("cargo:")) else { continue };
        if let Some(cfg) = instruction.strip_prefix("rustc-cfg=") {
            output.cfgs.push(cfg.to_owned());
        } else if let Some((name, value)) = instruction.strip_prefix("rustc-env=").and_then(|it| it.split_once('=')) {
            output.env.push((name.to_owned(), value.to_owned()));
        }
    }
    Ok(OUTPUT.get_or_init(|| output).clone())
}

/// Has Cargo run the build script of `package`, if that can matter.
pub(super) fn run(
    package: &Package,
    invocation: &Invocation,
    target: &str,
    target_dir: Option<&Path>,
) -> Result<ScriptOutput> {
    if !may_configure(package)? {
        return Ok(ScriptOutput::default());
    }
    let mut cargo = invocation.command_in_workspace("check");
    // The package itself need not compile.
    cargo.args(&invocation.selection).args(["--keep-going", "--message-format=json-render-diagnostics"]);
    cargo.args(["--target", target]);
    if let Some(folder) = target_dir {
        cargo.arg("--target-dir").arg(folder).env("CARGO_BUILD_BUILD_DIR", folder);
    }
    cargo.args((!stderr().is_terminal()).then_some("--quiet"));
    let output = cargo.stderr(stderr()).output().cannot("run", &invocation.cargo)?;
    let own = ScriptOutput::all_in(&output.stdout).into_iter().find(|script| script.package_id == package.id);
    own.ok_or_else(|| {
        Error::new(format!(
            "Cargo cannot run the `build.rs` of `{}`, which may set `cfg`s for the kernels",
            package.name
        ))
    })
}

/// False for a build script that plainly does no more than call `Build`. It takes minutes to compile.
fn may_configure(package: &Package) -> Result<bool> {
    let Some(script) = package.build_script() else { return Ok(false) };
    let text = String::from_utf8_lossy(&files::read(script)?).into_owned();
    let signs = ["cargo:", "OUT_DIR", "mod ", "include!", "Command"];
    Ok(signs.iter().any(|sign| text.contains(sign)) || package.build_dependencies().any(|name| name != "rhls-build"))
}

/// The value of `CARGO_ENCODED_RUSTFLAGS` that Cargo works out from its variables and configuration files.
pub(super) fn rustflags(invocation: &Invocation, target: &str, folder: &Path) -> Result<String> {
    const SCRIPT: &str = r#"fn main() {
        println!("cargo::rerun-if-changed=build.rs");
        println!("cargo::rustc-env=FLAGS={}", std::env::var("CARGO_ENCODED_RUSTFLAGS").unwrap());
    }"#;
    files::update(&folder.join("Cargo.toml"), "[workspace]\n[package]\nname = 'flags'\nedition = '2021'\n")?;
    files::update(&folder.join("build.rs"), SCRIPT)?;
    files::update(&folder.join("src/lib.rs"), "#![no_std]\n")?;
    let mut cargo = invocation.command("check");
    cargo.args(["--quiet", "--message-format=json-render-diagnostics", "--target", target]);
    cargo.arg("--manifest-path").arg(folder.join("Cargo.toml")).arg("--target-dir").arg(folder.join("target"));
    let output = tools::run(cargo.env("CARGO_BUILD_BUILD_DIR", folder.join("target")))?;
    let variables = ScriptOutput::all_in(&output.stdout).into_iter().flat_map(|script| script.env);
    Ok(variables.map(|(_, flags)| flags).collect())
}
