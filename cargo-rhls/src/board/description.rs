//! Reads the file that describes a board.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use rhls_build::internal::{Pin, Result, check_clock, read};
use rhls_compiler::directive::did_you_mean;
use rhls_compiler::{Device, Diagnostic};
use serde::Deserialize;

const VERSION: u32 = 1;
const DEFAULT_BAUD: u32 = 1_000_000;
const DEFAULT_STANDARD: &str = "LVCMOS33";

const BUILT_IN: [(&str, &str); 4] = [
    ("icebreaker", include_str!("boards/icebreaker.toml")),
    ("tang-nano-20k", include_str!("boards/tang-nano-20k.toml")),
    ("tang-nano-9k", include_str!("boards/tang-nano-9k.toml")),
    ("ulx3s-85f", include_str!("boards/ulx3s-85f.toml")),
];

/// `docs/boards.md` has the meaning of each key.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Description {
    version: u32,
    pub(super) device: Device,
    pub(super) package: String,
    pub(super) oscillator_mhz: f64,
    #[serde(default)]
    pub(super) pll_takes_pad: bool,
    pub(super) clock_mhz: f64,
    pub(super) memory_kib: u32,
    baud: Option<u32>,
    #[serde(default)]
    pub(super) loader: Vec<String>,
    link: Link,
    #[serde(default)]
    pins: BTreeMap<String, Place>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Link {
    clock: Place,
    uart_rx: Place,
    uart_tx: Place,
    spi_sck: Place,
    spi_mosi: Place,
    spi_miso: Place,
    spi_cs: Place,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a pin's location in quotes, or a table of `location` and `standard`")]
enum Place {
    Plain(String),
    WithStandard { location: String, standard: String },
}

impl Place {
    fn pin(&self, port: &str, is_pulled_up: bool) -> Pin {
        let (location, standard) = match self {
            Self::Plain(location) => (location.clone(), DEFAULT_STANDARD.to_owned()),
            Self::WithStandard { location, standard } => (location.clone(), standard.clone()),
        };
        Pin { port: port.to_owned(), location, standard, is_pulled_up }
    }
}

impl Description {
    /// `name` is that of a board that rhls knows, or else the path of a file.
    pub(super) fn load(name: &str) -> Result<Self> {
        let text = match BUILT_IN.iter().find(|(known, _)| *known == name) {
            Some((_, text)) => (*text).to_owned(),
            None if Path::new(name).is_file() => String::from_utf8_lossy(&read(Path::new(name))?).into_owned(),
            None => {
                let error = Diagnostic::error(format!("`{name}` is neither a board that rhls knows nor a file"));
                return Err(error.help(did_you_mean(name, BUILT_IN.map(|(known, _)| known))).into());
            }
        };
        let unreadable = |cause: String| Diagnostic::error(format!("cannot read the board `{name}`: {cause}"));
        let this: Self = toml::from_str(&text).map_err(|error| unreadable(error.to_string()))?;
        if this.version != VERSION {
            return Err(unreadable(format!("this rhls reads version {VERSION}, not {}", this.version)).into());
        }
        check_clock(this.oscillator_mhz).and(check_clock(this.clock_mhz)).map_err(unreadable)?;
        Ok(this)
    }

    pub(super) fn baud(&self) -> u32 {
        self.baud.unwrap_or(DEFAULT_BAUD)
    }

    /// Those of the top level's own ports. A line that nothing is joined to stays idle.
    pub(super) fn link_pins(&self) -> Vec<Pin> {
        let Link { clock, uart_rx, uart_tx, spi_sck, spi_mosi, spi_miso, spi_cs } = &self.link;
        vec![
            clock.pin("clock", false),
            uart_rx.pin("uart_rx", true),
            uart_tx.pin("uart_tx", false),
            spi_sck.pin("spi_sck", false),
            spi_mosi.pin("spi_mosi", false),
            spi_miso.pin("spi_miso", false),
            spi_cs.pin("spi_cs_n", true),
        ]
    }

    /// Puts `port` on the pin that the file calls `name`.
    pub(super) fn pin(&self, name: &str, port: &str) -> Result<Pin, Diagnostic> {
        let unknown = || {
            let known = self.pins.keys().map(String::as_str);
            Diagnostic::error(format!("the board has no pin `{name}`")).help(did_you_mean(name, known))
        };
        Ok(self.pins.get(name).ok_or_else(unknown)?.pin(port, false))
    }
}

/// Fails unless each pin is used once, and its words can go into a file of constraints as they are.
pub(super) fn check_pins(pins: &[Pin]) -> Result<(), Diagnostic> {
    let mut taken = HashSet::new();
    for Pin { location, standard, .. } in pins {
        let is_plain =
            |word: &&String| !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        if let Some(word) = [location, standard].into_iter().find(|word| !is_plain(word)) {
            return Err(
                Diagnostic::error(format!("`{word}` cannot name a pin or its standard")).help("use letters and digits")
            );
        }
        if !taken.insert(location) {
            return Err(
                Diagnostic::error(format!("the pin `{location}` is used twice")).help("give each signal its own")
            );
        }
    }
    Ok(())
}
