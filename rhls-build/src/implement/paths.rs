//! Puts nextpnr's timing report in the terms of the source.

use std::collections::HashMap;

use rhls_compiler::{Origin, Origins};
use serde::{Deserialize, Serialize};

use super::netlist::Netlist;

/// A part of a path that belongs to one place in the source.
#[derive(Clone, Debug, Serialize)]
pub struct Stretch {
    /// From the clock's edge to its end.
    pub ns: f64,
    /// The part of its own time that wires take.
    pub wires_ns: f64,
    /// What it computes, or the register that it ends in.
    #[serde(flatten)]
    pub origin: Origin,
}

/// A register or a block that gets an input too late.
#[derive(Clone, Debug)]
pub struct Late {
    /// By so much.
    pub ns: f64,
    /// The register, or the net that leads to it.
    pub origin: Origin,
}

/// What nextpnr writes for `--report` with `--detailed-timing-report`.
#[derive(Deserialize)]
pub(super) struct Report {
    pub(super) utilization: serde_json::Value,
    fmax: HashMap<String, Clock>,
    critical_paths: Vec<Path>,
    #[serde(default)]
    detailed_net_timings: Vec<NetTiming>,
}

#[derive(Deserialize)]
struct Clock {
    achieved: f64,
}

#[derive(Deserialize)]
struct Path {
    /// The edges of the clock at its ends, or `<async>` at a pin.
    from: String,
    to: String,
    path: Vec<Segment>,
}

#[derive(Deserialize)]
struct Segment {
    delay: f64,
    to: Pin,
    /// Only a wire has one.
    net: Option<String>,
}

#[derive(Deserialize)]
struct Pin {
    cell: String,
}

#[derive(Deserialize)]
struct NetTiming {
    net: String,
    endpoints: Vec<Endpoint>,
}

#[derive(Deserialize)]
struct Endpoint {
    cell: String,
    delay: Arrival,
}

/// Versions before 0.8 give only the latest.
#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
enum Arrival {
    Latest(f64),
    Range([f64; 2]),
}

impl Arrival {
    fn latest(self) -> f64 {
        let (Self::Latest(ns) | Self::Range([_, ns])) = self;
        ns
    }
}

/// Synthesis renames most nets, but keeps the old names beside the new ones.
pub(super) struct Finder<'a> {
    netlist: &'a Netlist,
    origins: Option<&'a Origins>,
    by_bit: HashMap<u64, Origin>,
}

impl<'a> Finder<'a> {
    /// With no `origins`, as for the user's own Verilog, a net is known by its name in that.
    pub(super) fn new(netlist: &'a Netlist, origins: Option<&'a Origins>) -> Self {
        let mut by_bit = HashMap::<u64, Origin>::new();
        for (name, bits) in netlist.declared_wires() {
            let Some(origin) = origin_of(name, origins) else { continue };
            for bit in bits {
                if by_bit.get(&bit).is_none_or(|known| known.span.is_none() && origin.span.is_some()) {
                    by_bit.insert(bit, origin.clone());
                }
            }
        }
        Self { netlist, origins, by_bit }
    }

    fn of_net(&self, net: &str) -> Option<&Origin> {
        self.by_bit.get(&self.netlist.bit_of(net)?)
    }

    fn of_cell(&self, cell: &str) -> Option<&Origin> {
        self.netlist.outputs_of(cell).find_map(|bit| self.by_bit.get(&bit))
    }

    /// The RAM that `cell` is a block of. Yosys calls those of `table` such as `table.0.1`.
    fn of_block(&self, cell: &str) -> Option<&Origin> {
        let (rest, _column) = cell.rsplit_once('.')?;
        let (ram, _row) = rest.rsplit_once('.')?;
        self.origins?.get(ram)
    }
}

fn origin_of(wire: &str, origins: Option<&Origins>) -> Option<Origin> {
    let Some(origins) = origins else { return Some(Origin { name: wire.to_owned(), span: None }) };
    let outermost_instance = wire.split('.').next()?;
    origins.get(wire).or(origins.get(outermost_instance)).cloned()
}

impl Report {
    pub(super) fn fmax_mhz(&self) -> Option<f64> {
        self.fmax.values().map(|clock| clock.achieved).reduce(f64::min)
    }

    /// The longest path. Logic that synthesis has left no name for counts for the next net that has one.
    pub(super) fn critical_path(&self, finder: &Finder) -> Vec<Stretch> {
        let length = |path: &&Path| path.path.iter().map(|segment| segment.delay).sum::<f64>();
        let clocked = self.critical_paths.iter().filter(|path| path.from != "<async>" && path.to != "<async>");
        let Some(longest) = clocked.max_by(|left, right| length(left).total_cmp(&length(right))) else {
            return Vec::new();
        };
        let (mut stretches, mut ns, mut wires_ns) = (Vec::<Stretch>::new(), 0.0, 0.0);
        let unnamed = Origin { name: "a register".to_owned(), span: None };
        for (position, segment) in longest.path.iter().enumerate() {
            ns += segment.delay;
            wires_ns += if segment.net.is_some() { segment.delay } else { 0.0 };
            let origin = match &segment.net {
                Some(net) => finder.of_net(net),
                None if position + 1 == longest.path.len() => {
                    Some(finder.of_cell(&segment.to.cell).unwrap_or(&unnamed))
                }
                None if position == 0 => finder.of_block(&segment.to.cell),
                None => None,
            };
            let Some(origin) = origin else { continue };
            let earlier = stretches.pop_if(|last| last.origin == *origin).map_or(0.0, |last| last.wires_ns);
            stretches.push(Stretch { ns, wires_ns: earlier + std::mem::take(&mut wires_ns), origin: origin.clone() });
        }
        stretches
    }

    /// All that misses a cycle of `period_ns`.
    pub(super) fn late(&self, finder: &Finder, period_ns: f64) -> Vec<Late> {
        let mut late = Vec::new();
        for NetTiming { net, endpoints } in &self.detailed_net_timings {
            for Endpoint { cell, delay } in endpoints.iter().filter(|endpoint| endpoint.delay.latest() > period_ns) {
                let origins = finder.of_net(net).into_iter().chain(finder.of_cell(cell));
                late.extend(origins.map(|origin| Late { ns: delay.latest() - period_ns, origin: origin.clone() }));
            }
        }
        late
    }

    /// When the last input of each cell arrives.
    pub(super) fn arrivals(&self) -> HashMap<&str, f64> {
        let mut arrivals = HashMap::<&str, f64>::new();
        for Endpoint { cell, delay } in self.detailed_net_timings.iter().flat_map(|net| &net.endpoints) {
            let latest = arrivals.entry(cell).or_default();
            *latest = latest.max(delay.latest());
        }
        arrivals
    }
}
