//! Makes the board's clock of its oscillator, with the PLL that the FPGA's own tools set up.

use std::path::Path;

use rhls_build::internal::{Family, Result, Tool, read, remove, run};
use rhls_compiler::{Device, Diagnostic};

use super::description::Description;

/// In place of a PLL: where the oscillator has the right frequency, and in simulation.
pub(super) const DIRECT: &str = "module rhls__clock (input wire oscillator, output wire clk, is_locked);
  assign {clk, is_locked} = {oscillator, 1'b1};
endmodule
";

/// The share by which a PLL may miss the clock that is asked for.
const TOLERANCE: f64 = 0.05;
/// The share by which the UART may miss its rate.
const BAUD_TOLERANCE: f64 = 0.02;
const FEWEST_CYCLES_IN_BIT: u32 = 8;

pub(super) struct Clock {
    pub(super) mhz: f64,
    /// Defines the module `rhls__clock`.
    pub(super) verilog: String,
}

impl Clock {
    /// The nearest to `mhz` that `board` can make.
    pub(super) fn of(board: &Description, mhz: f64, work: &Path) -> Result<Self> {
        if mhz == board.oscillator_mhz {
            return Ok(Self { mhz, verilog: DIRECT.to_owned() });
        }
        let (tool, options, before_mhz): (_, &[&str], _) = match Family::of(board.device)? {
            Family::Ecp5 => (Tool::EcpPll, &["-n", "rhls__pll"], "output clkout0, //"),
            Family::Ice40 if board.pll_takes_pad => {
                (Tool::IcePll, &["-m", "-p", "-n", "rhls__pll"], "Achieved output frequency:")
            }
            Family::Ice40 => (Tool::IcePll, &["-m", "-n", "rhls__pll"], "Achieved output frequency:"),
            Family::Gowin if board.device == Device::Gw1nr9 => {
                (Tool::GowinPll, &["-m", "rhls__pll", "-d", "GW1NR-9 C6/I5"], "Achieved output frequency:")
            }
            Family::Gowin => {
                (Tool::GowinPll, &["-m", "rhls__pll", "-d", "GW2AR-18 C8/I7"], "Achieved output frequency:")
            }
            Family::Xc7 => return Err(Diagnostic::error("rhls makes no bitstream for `xc7`").into()),
        };
        let (file, frequencies) = (work.join("pll.v"), [board.oscillator_mhz, mhz].map(|mhz| mhz.to_string()));
        remove(&file)?;
        let mut command = tool.command()?;
        run(command.current_dir(work).args(options).args([
            "-f",
            "pll.v",
            "-i",
            &frequencies[0],
            "-o",
            &frequencies[1],
        ]))?;

        let pll = String::from_utf8_lossy(&read(&file)?).into_owned();
        let achieved =
            pll.split_once(before_mhz).and_then(|(_, rest)| rest.split_whitespace().next()?.parse::<f64>().ok());
        let Some(achieved) = achieved.filter(|achieved| (achieved / mhz - 1.0).abs() <= TOLERANCE) else {
            let error = Diagnostic::error(format!("the PLL cannot make {mhz} MHz of {} MHz", board.oscillator_mhz));
            return Err(error.help("choose another `--clock-mhz`").into());
        };
        let wrapper = "module rhls__clock (input wire oscillator, output wire clk, is_locked);\n  \
                       rhls__pll pll (oscillator, clk, is_locked);\nendmodule\n";
        Ok(Self { mhz: achieved, verilog: format!("{pll}\n{wrapper}") })
    }

    pub(super) fn cycles_in_bit(&self, baud: u32) -> Result<u32, Diagnostic> {
        let exact = 1e6 * self.mhz / f64::from(baud);
        let cycles = exact.round() as u32;
        if cycles >= FEWEST_CYCLES_IN_BIT && (f64::from(cycles) / exact - 1.0).abs() <= BAUD_TOLERANCE {
            return Ok(cycles);
        }
        let error = Diagnostic::error(format!("a clock of {} MHz cannot make {baud} baud", self.mhz));
        Err(error.help(format!(
            "choose a clock that is a multiple of the rate, and at least {FEWEST_CYCLES_IN_BIT} times it"
        )))
    }
}
