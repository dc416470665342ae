//! Measures a device's delays and areas with Yosys and nextpnr, and writes the table that rhls plans with.
//!
//! ```text
//! cargo run -p rhls-benches --bin calibrate -- ecp5-85k
//! ```

use std::collections::BTreeMap;
use std::path::Path;

use clap::Parser;
use rhls_build::internal::{Family, Flow, Implementation, Result, Tool, scratch, write};
use rhls_compiler::Device;
use serde::Serialize;

/// Writes rhls-compiler/src/device/DEVICE.json
#[derive(Parser)]
struct Arguments {
    /// As for `--device`
    #[arg(value_parser = |name: &str| serde_json::from_value::<Device>(name.into()))]
    device: Device,
}

#[derive(Serialize)]
struct Table {
    device: Device,
    /// The versions of the programs that measured it.
    tools: Vec<String>,
    /// By kind of circuit, then by size.
    circuits: BTreeMap<&'static str, BTreeMap<u32, Entry>>,
}

#[derive(Serialize)]
struct Entry {
    /// From flip-flop to flip-flop, with the clock-to-output and setup times.
    ns: f64,
    luts: u64,
}

/// The kind of circuit, its size, and its module.
type Circuit = (&'static str, u32, String);

/// A module with the inputs `a`, `b` and `s` and the output `y`, of these widths.
fn module([a, b, y]: [u32; 3], body: &str) -> String {
    let (a, b, y) = (a - 1, b - 1, y - 1);
    format!(
        "module probe(input clk, input [{a}:0] a, input [{b}:0] b, input s, output [{y}:0] y);\n{body}\nendmodule\n"
    )
}

fn operators() -> Vec<Circuit> {
    let operator =
        |kind, width, b, y, value: &str| (kind, width, module([width, b, y], &format!("assign y = {value};")));
    let mut circuits = vec![operator("hop", 32, 1, 32, "a")];
    for width in [8, 16, 32, 64, 128] {
        circuits.extend([
            operator("add", width, width, width, "a + b"),
            operator("less", width, width, 1, &format!("|(({{1'b0, a}} - {{1'b0, b}}) >> {width})")),
            operator("shift", width, width.ilog2(), width, "a >> b"),
        ]);
    }
    circuits.extend([9, 18, 32].map(|width| operator("multiply", width, width, 2 * width, "a * b")));
    circuits
}

/// Rows of 16 LUTs, each fed by four of the row before. They are cells, so that synthesis cannot merge rows.
fn lut_levels(family: Family, levels: u32) -> Circuit {
    let (cell, inputs, output) = match family {
        Family::Ecp5 => ("LUT4 #(.INIT(16'h6996))", ["A", "B", "C", "D"], "Z"),
        Family::Gowin => ("LUT4 #(.INIT(16'h6996))", ["I0", "I1", "I2", "I3"], "F"),
        Family::Ice40 => ("SB_LUT4 #(.LUT_INIT(16'h6996))", ["I0", "I1", "I2", "I3"], "O"),
        Family::Xc7 => ("LUT4 #(.INIT(16'h6996))", ["I0", "I1", "I2", "I3"], "O"),
    };
    let mut body = "wire [15:0] row0 = a;\n".to_owned();
    for row in 1..=levels {
        body += &format!("wire [15:0] row{row};\n");
        for lut in 0..16 {
            let pins = inputs
                .iter()
                .zip([0, 1, 3, 7])
                .map(|(pin, by)| format!(".{pin}(row{}[{}]), ", row - 1, (lut + by) % 16));
            body += &format!("{cell} lut{row}_{lut}({}.{output}(row{row}[{lut}]));\n", pins.collect::<String>());
        }
    }
    ("lut_levels", levels, module([16, 1, 16], &format!("{body}assign y = row{levels};")))
}

/// Memories of 16-bit words.
fn memories() -> Vec<Circuit> {
    let memory = |kind, depth: u32, body: &str| {
        let body = format!("(* no_rw_check *) reg [15:0] words [0:{}];\n{body}", depth - 1);
        (kind, depth, module([depth.ilog2(), 16, 16], &body))
    };
    let write = "always @(posedge clk) if (s) words[a] <= b;";
    let late_read = "reg [15:0] word; always @(posedge clk) if (!s) word <= words[a]; assign y = word;";
    let mut circuits = vec![memory("block_ram", 1024, &format!("{write} {late_read}"))];
    circuits.extend([16, 64].map(|depth| memory("lut_ram", depth, &format!("{write} assign y = words[a];"))));
    let mut random = fastrand::Rng::with_seed(1);
    for depth in [16, 64, 256] {
        let contents: String =
            (0..depth).map(|index| format!("initial words[{index}] = {};\n", random.u16(..))).collect();
        circuits.push(memory("lut_rom", depth, &format!("{contents}assign y = words[a];")));
    }
    circuits
}

fn is_cell(kind: &str) -> bool {
    ["block_product", "registered_block_ram"].contains(&kind)
}

/// The hard blocks of an ECP5 with their inner registers. A product's size is the number of those.
fn cells(family: Family) -> Vec<Circuit> {
    if family != Family::Ecp5 {
        return Vec::new();
    }
    let pins = |bus: &str, net: &str, bits: std::ops::Range<u32>| -> String {
        bits.clone().map(|pin| format!(", .{bus}{pin}({net}[{}])", pin - bits.start)).collect()
    };
    let product = |registers, clock: &str| {
        let parameters = format!(r#".REG_INPUTA_CLK("{clock}"), .REG_INPUTB_CLK("{clock}"), .REG_OUTPUT_CLK("CLK0")"#);
        let pins = pins("A", "a", 0..18) + &pins("B", "b", 0..18) + &pins("P", "y", 0..36);
        (
            "block_product",
            registers,
            module([18, 18, 36], &format!("MULT18X18D #({parameters}) block(.CLK0(clk){pins});")),
        )
    };
    let pins = pins("ADA", "a", 4..14) + &pins("DIA", "b", 0..18) + &pins("DOA", "y", 0..18);
    let ram = format!(r#"DP16KD #(.REGMODE_A("OUTREG"), .REGMODE_B("OUTREG")) block(.CLKA(clk), .WEA(s){pins});"#);
    vec![product(1, "NONE"), product(2, "CLK0"), ("registered_block_ram", 1024, module([10, 18, 18], &ram))]
}

fn main() -> Result<()> {
    let Arguments { device } = Arguments::parse();
    let family = Family::of(device)?;
    let tools: &[Tool] = match family {
        Family::Ecp5 => &[Tool::Yosys, Tool::NextpnrEcp5],
        Family::Gowin => &[Tool::Yosys, Tool::NextpnrGowin],
        Family::Ice40 => &[Tool::Yosys, Tool::NextpnrIce40],
        Family::Xc7 => &[Tool::Yosys],
    };
    let tools = tools.iter().map(|tool| tool.version()).collect::<Result<_>>()?;
    let mut table = Table { device, tools, circuits: BTreeMap::new() };

    let levels = [1, 2, 4, 8].map(|levels| lut_levels(family, levels));
    for (kind, size, verilog) in levels.into_iter().chain(memories()).chain(operators()).chain(cells(family)) {
        // A clock that nothing reaches keeps the placer trying.
        let flow = Flow { top: "probe", clock_port: "clk", device, clock_mhz: 1000.0, seeds: &[1], origins: None };
        let Implementation { measurement, critical_path, .. } = flow.implement(&verilog, scratch()?.path())?;
        let ns = match measurement.fmax_mhz {
            // The ways to and from a registered block are wanted, and not the limit that lies inside it.
            Some(_) if is_cell(kind) => critical_path.last().map_or(0.0, |last| (last.ns * 1e3).round() / 1e3),
            Some(mhz) => (1e6 / mhz).round() / 1e3,
            None => flow.unrouted_delay(&verilog, scratch()?.path())?,
        };
        let entry = Entry { ns, luts: measurement.luts };
        eprintln!("{kind} {size}: {}", serde_json::json!(entry));
        table.circuits.entry(kind).or_default().insert(size, entry);
    }
    if family == Family::Xc7 {
        // Yosys has no delays for some cells, and then finds only the path round the flip-flops outside.
        let hop = table.circuits["hop"][&32].ns;
        let logic = table.circuits.iter_mut().filter(|(kind, _)| **kind != "hop");
        logic.for_each(|(_, sizes)| sizes.retain(|_, entry| entry.ns > hop));
    }

    let name = format!("{}.json", serde_json::json!(device).as_str().expect("a device has a name"));
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../rhls-compiler/src/device").join(name);
    write(&path, serde_json::to_string_pretty(&table).expect("the table is plain data") + "\n")
}
