//! Writes a RAM in the form that synthesis recognises.

use std::fmt::Write;
use std::ops::Range;

use super::expression::{Expressions, range, slice};
use super::names::Names;
use super::{Ram, Style};
use crate::base::bits::Bits;
use crate::spec::Device;

/// A simulator compiles one statement for each word that is listed, so the contents of a larger RAM are packed.
const MOST_LISTED_WORDS: usize = 8192;
/// Wider constants save Verilator time, and cost Yosys time.
const PACKED_BITS: u32 = 4096;

/// The declaration and the contents at power-up.
pub(super) fn declare(text: &mut String, ram: &Ram, name: &str, names: &mut Names, device: Device) {
    let attribute = match ram.style {
        // The schedule never reads a word in the cycle that writes it.
        Style::Block | Style::RegisteredBlock => "(* no_rw_check *) ",
        Style::Lut if device.resources().has_lut_ram() => "(* ram_style = \"distributed\" *) ",
        // Yosys fails if it is asked for a kind of RAM that the device lacks.
        Style::Lut => "",
        Style::Logic => "(* rom_style = \"logic\" *) ",
    };
    // One word needs an address bit all the same.
    let depth = ram.depth.max(2);
    let _ = writeln!(text, "  {attribute}reg {}{name} [0:{}];", range(ram.width), depth - 1);
    let mut filler = Filler { text, name, counter: names.numbered("word"), is_counter_declared: false };
    let zero = Bits::zero(ram.width);
    let Some(contents) = &ram.contents else {
        filler.text.push_str("`ifndef SYNTHESIS\n");
        filler.fill(0..depth, &zero.to_string());
        filler.text.push_str("`endif\n");
        return;
    };
    // The time that Yosys takes over an `initial` block grows with the square of its length.
    let length = (depth / 1024).max(64);
    for from in (0..depth).step_by(length as usize) {
        let block = from..(from + length).min(depth);
        let words: Vec<&Bits> = block.clone().map(|at| contents.get(at as usize).unwrap_or(&zero)).collect();
        if words.iter().all(|word| word.is_zero()) {
            filler.fill(block, &zero.to_string());
        } else if contents.len() <= MOST_LISTED_WORDS {
            filler.list(from, &words);
        } else {
            filler.pack(from, &words, names);
        }
    }
}

/// Writes the `initial` blocks of one RAM.
struct Filler<'a> {
    text: &'a mut String,
    name: &'a str,
    counter: String,
    is_counter_declared: bool,
}

impl Filler<'_> {
    /// Sets each of `addresses` to `word`, an expression that may use the counter.
    fn fill(&mut self, addresses: Range<u64>, word: &str) {
        let Self { text, name, counter, is_counter_declared } = self;
        if !*is_counter_declared {
            *is_counter_declared = true;
            let _ = writeln!(text, "  integer {counter};");
        }
        let Range { start, end } = addresses;
        let header = format!("for ({counter} = {start}; {counter} < {end}; {counter} = {counter} + 1)");
        let _ = writeln!(text, "  initial {header} {name}[{counter}] = {word};");
    }

    fn list(&mut self, from: u64, words: &[&Bits]) {
        let assignments: Vec<_> =
            words.iter().zip(from..).map(|(word, at)| format!("{}[{at}] = {word};", self.name)).collect();
        for line in assignments.chunks(8) {
            let _ = writeln!(self.text, "  initial begin {} end", line.join(" "));
        }
    }

    /// Joins the words into wide constants, and has loops take those apart.
    fn pack(&mut self, mut from: u64, words: &[&Bits], names: &mut Names) {
        let width = words[0].width();
        for group in words.chunks((PACKED_BITS / width).max(1) as usize) {
            let packed = group[1..].iter().fold(group[0].clone(), |low, word| low.concat(word));
            let constant = names.numbered("words");
            let _ = writeln!(self.text, "  localparam [{}:0] {constant} = {packed};", packed.width() - 1);
            let to = from + group.len() as u64;
            self.fill(from..to, &format!("{constant}[{width} * ({} - {from}) +: {width}]", self.counter));
            from = to;
        }
    }
}

pub(super) fn write_ports(text: &mut String, expressions: &mut Expressions, ram: &Ram, name: &str) {
    for write in &ram.writes {
        let parts = expressions.netlist.width(write.enables);
        let (word, width) = (format!("{name}[{}]", expressions.whole(write.address)), ram.width / parts);
        text.push_str("  always @(posedge ap_clk) begin\n");
        for part in 0..parts {
            let (enable, data) =
                (expressions.part(write.enables, part, 1), expressions.part(write.data, part * width, width));
            let _ = writeln!(text, "    if ({enable}) {} <= {data};", slice(&word, ram.width, part * width, width));
        }
        text.push_str("  end\n");
    }
}
