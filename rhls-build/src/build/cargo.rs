//! All that a build script learns from Cargo and tells it.

use std::env;
use std::path::{Path, PathBuf};

use rhls_compiler::Diagnostic;

use crate::error::{IoContext, Result};
use crate::tools::Tool;

pub(super) struct Environment {
    pub(super) package: String,
    /// The package's.
    pub(super) folder: PathBuf,
    pub(super) out_dir: PathBuf,
    pub(super) target: String,
    /// Whether the package is itself being compiled for synthesis, where it has no bindings.
    pub(super) in_synthesis: bool,
    /// The `--cfg` options among the rustflags.
    pub(super) cfgs: Vec<String>,
    pub(super) jobs: usize,
}

impl Environment {
    pub(super) fn read() -> Result<Self> {
        let (Some(out_dir), Ok(target)) = (env::var_os("OUT_DIR"), env::var("TARGET")) else {
            return Err(Diagnostic::error("`Build::compile` needs OUT_DIR and TARGET, which Cargo sets")
                .help("call it from build.rs, or use `cargo rhls synth`")
                .into());
        };
        for variable in [Tool::Clang.variable(), Tool::Verilator.variable(), "CXX", "CXXFLAGS"] {
            println!("cargo::rerun-if-env-changed={variable}");
        }
        let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().replace("--cfg\x1f", "--cfg=");
        Ok(Self {
            package: env::var("CARGO_PKG_NAME").unwrap_or_default(),
            folder: env::current_dir().cannot("find", Path::new("."))?,
            out_dir: out_dir.into(),
            target,
            in_synthesis: env::var_os("CARGO_CFG_RHLS_SYNTHESIS").is_some(),
            cfgs: flags.split('\x1f').filter_map(|flag| flag.strip_prefix("--cfg=")).map(str::to_owned).collect(),
            jobs: env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok()).unwrap_or(1),
        })
    }

    /// Whether the bindings need simulators. The build script of `rhls` tells if its feature `sim` is on.
    pub(super) fn simulates(&self) -> Result<bool> {
        let Ok(sim) = env::var("DEP_RHLS_SIM") else {
            return Err(Diagnostic::error("this package does not depend on `rhls`, which the bindings need")
                .help("add `rhls` under `[dependencies]`; to simulate, also under `[dev-dependencies]` with the feature `sim`")
                .into());
        };
        if sim == "true" && env::var("HOST").is_ok_and(|host| host != self.target) {
            warn(&Diagnostic::warning(format!("kernels are simulated only on the host, not on `{}`", self.target)));
            return Ok(false);
        }
        Ok(sim == "true")
    }

    /// Runs the build script again when `path` changes, or appears.
    pub(super) fn watch_if_present(&self, path: &Path) -> Result<()> {
        if path.exists() {
            watch(path);
            return Ok(());
        }
        // Cargo takes a missing file for a changed one, but in a watched folder it passes over a dangling link.
        #[cfg(unix)]
        {
            let folder = self.out_dir.join("rhls-awaited");
            let link = || {
                std::fs::create_dir_all(&folder)?;
                let link = folder.join(path.file_name().unwrap_or_default());
                // The package may have moved since an earlier link was made.
                let _ = std::fs::remove_file(&link);
                std::os::unix::fs::symlink(std::path::absolute(path)?, link)?;
                std::fs::File::open(&folder)?.set_modified(std::time::UNIX_EPOCH)
            };
            link().cannot("write", &folder)?;
            watch(&folder);
        }
        Ok(())
    }
}

pub(super) fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

pub(super) fn warn(warning: &Diagnostic) {
    // Cargo puts "warning:" before each line.
    for line in warning.to_string().trim_start_matches("warning: ").lines() {
        println!("cargo::warning={line}");
    }
}

pub(super) fn set_variable(name: &str, value: &str) {
    println!("cargo::rustc-env={name}={value}");
}

pub(super) fn search_libraries_in(folder: &Path) {
    println!("cargo::rustc-link-search=native={}", folder.display());
}
