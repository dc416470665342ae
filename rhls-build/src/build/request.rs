//! What `build.rs` or the command line asks for, and how that combines with `rhls.toml`.

use std::path::PathBuf;

use rhls_compiler::{Arrays, Device, Options, Schedule};
use serde::{Deserialize, Serialize};

use crate::closure::Closure;
use crate::config::{self, Config};
use crate::error::{Error, Result};
use crate::front_end::Sources;
use crate::front_end::target;
use crate::project::Project;

/// The cycles that one call may take unless the user says otherwise.
pub const DEFAULT_MAX_CYCLES: u64 = 200_000_000;

/// Sources, and the options that override those of `rhls.toml`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each option is described at the method of `Build` that sets it")]
pub struct Request {
    pub sources: Sources,
    pub config: Option<PathBuf>,
    pub clock_mhz: Option<f64>,
    pub device: Option<Device>,
    pub budget: Option<f64>,
    pub schedule: Option<Schedule>,
    pub arrays: Option<Arrays>,
    pub memory_latency: Option<u32>,
    pub recursion_depth: Option<u32>,
    pub optimize: Option<bool>,
    pub direct_calls_only: Option<bool>,
    pub max_cycles: Option<u64>,
    /// What Cargo builds the package for, unless that is the host. Any stated target overrides it.
    pub cargo_target: Option<String>,
}

/// A [`Request`] merged with its `rhls.toml`.
pub struct Job {
    /// For the front ends.
    pub sources: Sources,
    /// For the compiler.
    pub options: Options,
    /// The limit of a simulated call, if either states one.
    pub max_cycles: Option<u64>,
}

impl Request {
    /// The `rhls.toml` that applies. Unless it was named, it need not exist.
    pub fn config_path(&self) -> PathBuf {
        self.config.clone().unwrap_or_else(|| self.sources.rust.package.join(config::FILE_NAME))
    }

    /// Reads `rhls.toml` and any Vitis project, and checks the options.
    pub fn job(&self) -> Result<Job> {
        let (mut sources, mut options, path) = (self.sources.clone(), Options::default(), self.config_path());
        let config = (self.config.is_some() || path.exists()).then(|| Config::load(&path)).transpose()?;
        let project = Project::among(&sources.files)?;
        if let Some(project) = &project {
            project.set_options(&mut options);
        }
        if let Some(config) = &config {
            config.apply(&mut sources, &mut options);
        }
        if let Some(project) = project {
            project.add_to(&mut sources)?;
        }

        sources.closures = Closure::load(&Closure::path(&path))?;

        sources.target = sources.target.or(self.cargo_target.clone());
        options.target = target::check(sources.target.as_deref(), &sources.files)?;
        options.clock_mhz = config::check_clock(self.clock_mhz.unwrap_or(options.clock_mhz)).map_err(Error::new)?;
        options.device = self.device.unwrap_or(options.device);
        options.budget = config::check_budget(self.budget.unwrap_or(options.budget)).map_err(Error::new)?;
        options.schedule = self.schedule.unwrap_or(options.schedule);
        options.arrays = self.arrays.unwrap_or(options.arrays);
        options.memory_latency = self.memory_latency.unwrap_or(options.memory_latency);
        options.recursion_depth = self.recursion_depth.or(options.recursion_depth);
        options.optimize = self.optimize.unwrap_or(options.optimize);
        options.direct_calls_only = self.direct_calls_only.unwrap_or(options.direct_calls_only);
        let max_cycles = self.max_cycles.or_else(|| config?.max_cycles());
        for (option, is_zero) in [
            ("memory_latency", options.memory_latency == 0),
            ("recursion_depth", options.recursion_depth == Some(0)),
            ("max_cycles", max_cycles == Some(0)),
        ] {
            if is_zero {
                return Err(Error::new(format!("`{option}` must be at least 1")));
            }
        }
        Ok(Job { sources, options, max_cycles })
    }
}
