//! Reads and writes `rhls-timing.toml`: what `cargo rhls impl --close` has learnt.

use std::path::{Path, PathBuf};

use rhls_compiler::{Corrections, Device, Diagnostic, Options};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::files;

const FILE_NAME: &str = "rhls-timing.toml";

/// The newest format that this release reads.
const VERSION: u32 = 1;

/// How one kernel has met one clock on one device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Closure {
    /// The kernel's name.
    pub kernel: String,
    /// It holds only for this device.
    pub device: Device,
    /// And only for this clock.
    pub clock_mhz: f64,
    /// The placer's seed.
    pub seed: u32,
    /// For the scheduler.
    #[serde(default)]
    pub corrections: Corrections,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u32,
    #[serde(default)]
    closures: Vec<Closure>,
}

impl Closure {
    /// Where the file is, given the path of `rhls.toml`.
    pub fn path(config: &Path) -> PathBuf {
        config.with_file_name(FILE_NAME)
    }

    /// Whether it is about `kernel` under these `options`.
    pub fn is_for(&self, kernel: &str, options: &Options) -> bool {
        self.kernel == kernel && self.device == options.device && self.clock_mhz == options.clock_mhz
    }

    /// All in the file at `path`, which need not exist.
    pub(crate) fn load(path: &Path) -> Result<Vec<Self>> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        if !path.exists() {
            return Ok(Vec::new());
        }
        let text = String::from_utf8_lossy(&files::read(path)?).into_owned();
        let unreadable = |error: toml::de::Error| {
            Diagnostic::error(format!("cannot read `{}`: {}", path.display(), error.message()))
                .help("delete it, and run `cargo rhls impl --close` again")
        };
        // The version comes first, since a newer format has keys that are unknown here.
        let Header { version } = toml::from_str(&text).map_err(unreadable)?;
        if !(1..=VERSION).contains(&version) {
            let message = format!("this rhls reads version {VERSION} of `{}`, not {version}", path.display());
            return Err(Diagnostic::error(message).help("use a newer rhls").into());
        }
        Ok(toml::from_str::<File>(&text).map_err(unreadable)?.closures)
    }

    /// Adds it to the file at `path`, in place of any for the same kernel, device and clock.
    pub fn save(self, path: &Path) -> Result<()> {
        let mut closures = Self::load(path)?;
        let options = Options { device: self.device, clock_mhz: self.clock_mhz, ..Options::default() };
        match closures.iter_mut().find(|other| other.is_for(&self.kernel, &options)) {
            Some(earlier) => *earlier = self,
            None => closures.push(self),
        }
        let text = toml::to_string(&File { version: VERSION, closures }).expect("it is plain data");
        files::write(path, format!("# Written by `cargo rhls impl --close`. Keep it with the sources.\n{text}"))
    }
}
