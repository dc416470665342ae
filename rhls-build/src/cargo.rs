//! All that a build script learns from Cargo and tells it.

use std::env;
use std::path::{Path, PathBuf};

use rhls_compiler::Diagnostic;

use crate::error::{IoContext, Result};
use crate::target::{HOST, is_host};
use crate::tools::Tool;

/// Is set while a build script runs a second time, to show what it prints.
pub(crate) const REHEARSAL_VARIABLE: &str = "RHLS_REHEARSAL";

pub(crate) struct Environment {
    pub(crate) package: String,
    /// The package's.
    pub(crate) folder: PathBuf,
    pub(crate) out_dir: PathBuf,
    pub(crate) target: String,
    /// Whether the script runs only for what else it does: in a rehearsal, or in a package that is itself being
    /// compiled for synthesis.
    pub(crate) skips_hardware: bool,
}

impl Environment {
    /// The folder that keeps compiled kernels from one build to the next.
    pub(crate) fn cache_dir(&self) -> PathBuf {
        self.out_dir.join(crate::cache::IN_OUT_DIR)
    }

    pub(crate) fn read() -> Result<Self> {
        let (Some(out_dir), Ok(target)) = (env::var_os("OUT_DIR"), env::var("TARGET")) else {
            return Err(Diagnostic::error("`Build::compile` needs OUT_DIR and TARGET, which Cargo sets")
                .help("call it from build.rs, or use `cargo rhls synth`")
                .into());
        };
        for variable in [Tool::Clang, Tool::Rustc, Tool::Verilator, Tool::Cxx].map(Tool::variable) {
            watch_variable(variable);
        }
        for variable in [rhls_llvm::VARIABLE, "LIBCLANG_PATH", "CXXFLAGS"] {
            watch_variable(variable);
        }
        Ok(Self {
            package: env::var("CARGO_PKG_NAME").unwrap_or_default(),
            folder: env::current_dir().cannot("find", Path::new("."))?,
            out_dir: out_dir.into(),
            target,
            skips_hardware: ["CARGO_CFG_RHLS_SYNTHESIS", REHEARSAL_VARIABLE]
                .iter()
                .any(|name| env::var_os(name).is_some()),
        })
    }

    /// Whether the bindings need simulators. The build script of `rhls` tells if its feature `sim` is on.
    pub(crate) fn simulates(&self, hardware_target: Option<&str>) -> Result<bool> {
        let Ok(sim) = env::var("DEP_RHLS_SIM") else {
            return Err(Diagnostic::error("this package does not depend on `rhls`, which the bindings need")
                .help("add `rhls` under `[dependencies]`; to simulate, also under `[dev-dependencies]` with the feature `sim`")
                .into());
        };
        if sim != "true" {
            return Ok(false);
        }
        if self.target != HOST {
            warn(&Diagnostic::warning(format!("kernels are simulated only on the host, not on `{}`", self.target)));
            return Ok(false);
        }
        if let Some(target) = hardware_target.filter(|target| !is_host(target)) {
            let message = format!("kernels with the layout of `{target}` cannot be simulated with the host's data");
            let help =
                "to simulate, state no target in build.rs or rhls.toml: the hardware then follows `cargo --target`";
            warn(&Diagnostic::warning(message).help(help));
            return Ok(false);
        }
        Ok(true)
    }

    /// Runs the build script again when `path` changes, or appears.
    pub(crate) fn watch_if_present(&self, path: &Path) -> Result<()> {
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

/// Up to `wanted` of Cargo's job slots beyond the script's own, for as long as the result lives.
///
/// It takes only those that are free now: scripts that waited for each other's would never end.
pub(crate) fn spare_jobs(wanted: usize) -> Vec<jobserver::Acquired> {
    // SAFETY: the descriptors that Cargo names stay open, since nothing here closes them, and they are only copied.
    let Ok(server) = unsafe { jobserver::Client::from_env_ext(true) }.client else { return Vec::new() };
    std::iter::from_fn(|| server.try_acquire().ok()?).take(wanted).collect()
}

pub(crate) fn watch_variable(name: &str) {
    println!("cargo::rerun-if-env-changed={name}");
}

pub(crate) fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

pub(crate) fn warn(warning: &Diagnostic) {
    // Cargo puts "warning:" before each line.
    for line in warning.to_string().trim_start_matches("warning: ").lines() {
        println!("cargo::warning={line}");
    }
}

pub(crate) fn set_variable(name: &str, value: &str) {
    println!("cargo::rustc-env={name}={value}");
}

pub(crate) fn search_libraries_in(folder: &Path) {
    println!("cargo::rustc-link-search=native={}", folder.display());
}
