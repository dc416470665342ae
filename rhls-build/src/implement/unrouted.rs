//! Times a 7-series netlist, which no open router here knows, by the delays in Yosys's models of its cells.

use std::path::Path;

use super::Flow;
use super::part::{Clock, FlipFlop, Part};
use crate::error::{Error, Result};
use crate::files;
use crate::tools::{Tool, run};

/// What Yosys itself allows for a wire when it maps to this family.
const WIRE_PS: u32 = 300;
const FLIP_FLOP: FlipFlop = FlipFlop { cell: "FDRE", clock: "C", data: "D", parameters: &[] };
/// The cells that reach the next in their slice without a wire.
const IN_SLICE: [&str; 3] = ["LUT", "MUXF", "CARRY"];

impl Flow<'_> {
    /// The nanoseconds of the longest path through `verilog`, from a flip-flop to a flip-flop.
    pub fn unrouted_delay(&self, verilog: impl AsRef<[u8]>, folder: &Path) -> Result<f64> {
        let netlist = self.synthesize(verilog.as_ref(), Part::of(self.device)?.synthesis, folder)?;
        let surrounded = netlist.between_flip_flops(self.clock_port, &FLIP_FLOP, Clock::Inside)?;
        files::write(&folder.join("surrounded.json"), surrounded.to_string())?;
        let script = "read_json surrounded.json; hierarchy -auto-top; read_verilog -lib -specify +/xilinx/cells_sim.v; hierarchy; sta";
        run(Tool::Yosys.command()?.current_dir(folder).args(["-q", "-l", "sta.log", "-p", script]))?;
        let log = String::from_utf8_lossy(&files::read(&folder.join("sta.log"))?).into_owned();
        let picoseconds = with_wires(&log).ok_or_else(|| Error::new("cannot find the longest path in Yosys's log"))?;
        Ok(f64::from(picoseconds) / 1e3)
    }
}

/// The picoseconds of the path that `sta` lists, last cell first, each as `(TYPE.INPUT->OUTPUT)`.
fn with_wires(log: &str) -> Option<u32> {
    let path = log.split_once("Latest arrival time in")?.1;
    let cells: u32 = path.lines().next()?.rsplit_once(" is ")?.1.trim_end_matches(':').parse().ok()?;
    let arcs: Vec<&str> = path.lines().filter(|it| it.contains("->")).filter_map(|it| it.rsplit('(').next()).collect();
    let is_in_slice = |arc: &str| IN_SLICE.iter().any(|cell| arc.starts_with(cell));
    let is_wired = |pair: &&[&str]| {
        let is_cascade =
            pair[0].contains(".PCIN") || !pair[0].starts_with("LUT") && is_in_slice(pair[0]) && is_in_slice(pair[1]);
        !is_cascade
    };
    let wires = arcs.windows(2).filter(is_wired).count() + usize::from(!is_in_slice(arcs.first()?));
    Some(cells + WIRE_PS * wires as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_hops_between_slices_are_wires() {
        let log = |arcs: &[&str]| {
            let lines: String = arcs.iter().map(|arc| format!("  0 cell ({arc})\n")).collect();
            format!("Latest arrival time in 'probe' is 1000:\n{lines}")
        };
        let sum = ["CARRY4.CI->O", "CARRY4.S->CO", "LUT2.I0->O", "FDRE.C->Q"];
        assert_eq!(with_wires(&log(&sum)), Some(1000 + WIRE_PS));
        assert_eq!(with_wires(&log(&["DSP48E1.A->P", "LUT2.I0->O", "FDRE.C->Q"])), Some(1000 + 3 * WIRE_PS));
    }
}
