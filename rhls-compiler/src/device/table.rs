//! The delays and areas of small circuits on each FPGA, as the `calibrate` benchmark command has measured them.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::spec::Device;

#[derive(Deserialize)]
pub(super) struct Table {
    /// By kind of circuit, then by size.
    circuits: BTreeMap<String, BTreeMap<u32, Entry>>,
}

#[derive(Deserialize)]
pub(super) struct Entry {
    /// From flip-flop to flip-flop.
    pub(super) ns: f64,
    pub(super) luts: f64,
}

/// One figure of one kind of circuit, by its size.
#[derive(Clone)]
pub(super) struct Curve(Vec<Point>);

#[derive(Clone)]
struct Point {
    size: f64,
    figure: f64,
}

impl Table {
    pub(super) fn of(device: Device) -> Self {
        let text = match device {
            // The ECP5 parts have the same cells.
            Device::Ecp5_25k | Device::Ecp5_45k | Device::Ecp5_85k => include_str!("ecp5-85k.json"),
            Device::Gw1nr9 => include_str!("gw1nr-9.json"),
            Device::Gw2ar18 => include_str!("gw2ar-18.json"),
            Device::Xc7 => include_str!("xc7.json"),
            Device::Ice40Hx8k => include_str!("ice40-hx8k.json"),
            Device::Ice40Up5k => include_str!("ice40-up5k.json"),
        };
        serde_json::from_str(text).expect("written by `calibrate`")
    }

    pub(super) fn entry(&self, kind: &str, size: u32) -> &Entry {
        &self.circuits[kind][&size]
    }

    pub(super) fn has(&self, kind: &str) -> bool {
        self.circuits.contains_key(kind)
    }

    pub(super) fn curve(&self, kind: &str, figure: impl Fn(&Entry) -> f64) -> Curve {
        let point = |(size, entry): (&u32, &Entry)| Point { size: f64::from(*size), figure: figure(entry) };
        Curve(self.circuits[kind].iter().map(point).collect())
    }
}

impl Curve {
    /// Straight between the measured sizes, and beyond them.
    pub(super) fn at(&self, size: u32) -> f64 {
        let size = f64::from(size);
        let segments = || self.0.windows(2);
        match segments().find(|segment| size <= segment[1].size).or(segments().last()) {
            Some([from, to]) => from.figure + (to.figure - from.figure) * (size - from.size) / (to.size - from.size),
            _ => self.0[0].figure,
        }
    }
}
