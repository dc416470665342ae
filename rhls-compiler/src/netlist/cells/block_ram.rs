//! Writes a RAM as `DP16KD` cells with their output registers. Pins and contents are laid out as Yosys does for that cell.

use std::fmt::Write;

use num_bigint::BigUint;

use super::MACRO;
use crate::base::logic::Value;
use crate::device::tiling::{Byte, Tiling};
use crate::netlist::expression::{Expressions, join, range, slice};
use crate::netlist::live::Live;
use crate::netlist::{Leaf, Netlist, RamId, RamWrite, ram};
use crate::spec::Device;

const ADDRESS_PINS: u32 = 14;
/// Of one side of a cell. In the widest form a word takes those of both.
const DATA_PINS: u32 = 18;
/// The contents are stated in so many parameters, each of 16 slots of 20 bits that hold 18.
const ROWS: u64 = 64;

/// One side of a RAM. Its word comes after two cycles in which it is enabled.
#[derive(Clone, Copy)]
struct Port<'a> {
    word: Option<Value>,
    write: Option<&'a RamWrite>,
}

/// The ports that are in use, one that writes first.
fn ports<'a>(netlist: &'a Netlist, live: &Live, id: RamId) -> Vec<Port<'a>> {
    let mut words: Vec<Value> =
        live.nets.iter().filter(|net| netlist.other(*net) == Some(&Leaf::LateRead(id))).collect();
    let mut ports = Vec::new();
    for write in &netlist.rams[id].writes {
        let word = words.iter().position(|word| Some(*word) == write.word).map(|at| words.remove(at));
        ports.push(Port { word, write: Some(write) });
    }
    ports.extend(words.into_iter().map(|word| Port { word: Some(word), write: None }));
    ports
}

pub(crate) fn tiling(netlist: &Netlist, live: &Live, id: RamId) -> Tiling {
    let (ram, ports) = (&netlist.rams[id], ports(netlist, live, id));
    // The enables of a write of whole words are copies of one.
    let lanes = ram.writes.iter().map(|write| write.enables).filter(|enables| netlist.signed_width(*enables) > 1);
    let lanes = lanes.map(|enables| netlist.width(enables)).max().unwrap_or(1);
    let readers = ports.iter().filter(|port| port.word.is_some()).count();
    let is_one_way = readers <= 1 && ram.writes.len() <= 1 && readers + ram.writes.len() == ports.len();
    Tiling::of(ram.depth, ram.width, lanes, is_one_way)
}

/// The cells and their twin, which drive the wires of the RAM's words.
pub(in crate::netlist) fn write(
    text: &mut String,
    expressions: &mut Expressions,
    live: &Live,
    id: RamId,
    device: Device,
) {
    let netlist = expressions.netlist;
    let (ports, tiling) = (ports(netlist, live, id), tiling(netlist, live, id));
    let _ = writeln!(text, "`ifdef {MACRO}");
    for bytes in &tiling.blocks {
        write_cell(text, expressions, id, &ports, &tiling, bytes);
    }
    text.push_str("`else\n");
    let (ram, name) = (&netlist.rams[id], expressions.ram_name(id));
    ram::declare(text, ram, &name, &mut expressions.names, device);
    ram::write_ports(text, expressions, ram, &name);
    for word in ports.iter().filter_map(|port| port.word) {
        let [address, enable] = [0, 1].map(|at| expressions.whole(netlist[word].inputs[at]));
        let [first, second] = [(); 2].map(|()| expressions.names.numbered(&format!("{name}_stage")));
        let _ = writeln!(text, "  reg {}{first}, {second};", range(ram.width));
        let _ = writeln!(text, "  always @(posedge ap_clk) if ({enable}) {first} <= {name}[{address}];");
        let _ = writeln!(text, "  always @(posedge ap_clk) if ({enable}) {second} <= {first};");
        let _ = writeln!(text, "  assign {} = {second};", expressions.name(word));
    }
    text.push_str("`endif\n");
}

fn write_cell(
    text: &mut String,
    expressions: &mut Expressions,
    id: RamId,
    ports: &[Port],
    tiling: &Tiling,
    bytes: &[Byte],
) {
    let is_widest = tiling.block_width > DATA_PINS;
    let mut parameters = vec![".GSR(\"AUTO\")".to_owned()];
    let mut pins = Vec::new();
    let mut sides = [ports.first(), ports.get(1)];
    if is_widest && sides[0].is_some_and(|port| port.write.is_none()) {
        // Only side B can then read.
        sides.reverse();
    }
    for (side, port) in ['A', 'B'].into_iter().zip(sides) {
        parameters.push(format!(".DATA_WIDTH_{side}({})", tiling.block_width));
        parameters.push(format!(".REGMODE_{side}(\"OUTREG\")"));
        pins.push(format!(
            ".CLK{side}(ap_clk), .RST{side}(1'b0), .CS{side}0(1'b0), .CS{side}1(1'b0), .CS{side}2(1'b0)"
        ));
        let unused = Port { word: None, write: None };
        // In the widest form the output registers of both sides hold the one word that is read.
        let reader = if is_widest { sides[1] } else { port };
        let word = reader.and_then(|port| port.word);
        let output_enable =
            word.map_or("1'b0".to_owned(), |word| expressions.whole(expressions.netlist[word].inputs[1]));
        pins.push(format!(".OCE{side}({output_enable})"));
        pins.extend(control_pins(expressions, side, port.unwrap_or(&unused), tiling, bytes));
        pins.extend(data_pins(expressions, side, port.unwrap_or(&unused), is_widest, bytes));
    }
    parameters.extend(contents(expressions.netlist, id, tiling, bytes));
    let name = expressions.ram_name(id);
    let instance = expressions.names.numbered(&format!("{name}_block"));
    let _ = writeln!(text, "  DP16KD #({})\n    {instance} ({});", parameters.join(",\n      "), join(&pins, ", "));
}

fn control_pins(
    expressions: &mut Expressions,
    side: char,
    port: &Port,
    tiling: &Tiling,
    bytes: &[Byte],
) -> Vec<String> {
    let netlist = expressions.netlist;
    let byte_enables: Vec<String> = match port.write {
        Some(write) => bytes.iter().map(|byte| expressions.part(write.enables, byte.lane, 1)).collect(),
        None => Vec::new(),
    };
    let writes = if byte_enables.is_empty() { "1'b0".to_owned() } else { byte_enables.join(" | ") };
    // The enable of a port that reads is also high whenever that writes.
    let enable = port.word.map_or(writes.clone(), |word| expressions.whole(netlist[word].inputs[1]));
    let mut pins = vec![format!(".CE{side}({enable})"), format!(".WE{side}({writes})")];

    // The address pins below a word of several bytes are their enables.
    let mut address_pins = if tiling.block_width >= DATA_PINS { byte_enables } else { Vec::new() };
    address_pins.resize(tiling.address_shift as usize, "1'b0".to_owned());
    if let Some(address) = port.write.map(|write| write.address).or(port.word.map(|word| netlist[word].inputs[0])) {
        address_pins.extend((0..netlist.width(address)).map(|bit| expressions.part(address, bit, 1)));
    }
    address_pins.resize(ADDRESS_PINS as usize, "1'b0".to_owned());
    pins.extend(address_pins.iter().enumerate().map(|(pin, bit)| format!(".AD{side}{pin}({bit})")));
    pins
}

fn data_pins(expressions: &mut Expressions, side: char, port: &Port, is_widest: bool, bytes: &[Byte]) -> Vec<String> {
    let mut pins = Vec::new();
    for (pin, bit) in Tiling::pins(bytes) {
        let side = if is_widest { ['A', 'B'][(pin / DATA_PINS) as usize] } else { side };
        if let Some(write) = port.write {
            pins.push(format!(".DI{side}{}({})", pin % DATA_PINS, expressions.part(write.data, bit, 1)));
        }
        if let Some(word) = port.word {
            let wire = slice(&expressions.name(word), expressions.netlist.width(word), bit, 1);
            pins.push(format!(".DO{side}{}({wire})", pin % DATA_PINS));
        }
    }
    pins
}

/// The parameters for the rows that are not all zeros.
fn contents(netlist: &Netlist, id: RamId, tiling: &Tiling, bytes: &[Byte]) -> Vec<String> {
    let mut rows = vec![BigUint::ZERO; ROWS as usize];
    for (word, index) in netlist.rams[id].contents.iter().flat_map(|words| words.iter()).zip(0..) {
        for (pin, _) in Tiling::pins(bytes).filter(|(_, bit)| word.bit(*bit)) {
            let position = tiling.position(index) + u64::from(pin);
            let (slot, bit) = (position / 18, position % 18);
            rows[slot as usize / 16].set_bit(slot % 16 * 20 + bit, true);
        }
    }
    let stated = rows.iter().enumerate().filter(|(_, row)| **row != BigUint::ZERO);
    stated.map(|(number, row)| format!(".INITVAL_{number:02X}(320'h{row:x})")).collect()
}
