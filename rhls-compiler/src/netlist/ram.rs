//! Writes a RAM in the form that synthesis recognises.

use std::fmt::Write;

use super::expression::{Expressions, range, slice};
use super::{Ram, Style};
use crate::bits::Bits;

/// The declaration and the contents at power-up. `counter` is a free name.
pub(super) fn declare(text: &mut String, ram: &Ram, name: &str, counter: &str) {
    let attribute = match ram.style {
        // The schedule never reads a word in the cycle that writes it.
        Style::Block => "no_rw_check",
        Style::Lut => "ram_style = \"distributed\"",
        Style::Logic => "rom_style = \"logic\"",
    };
    // One word needs an address bit all the same.
    let depth = ram.depth.max(2);
    let _ = writeln!(text, "  (* {attribute} *) reg {}{name} [0:{}];", range(ram.width), depth - 1);
    let clear = |from: u64, to: u64| {
        format!(
            "initial for ({counter} = {from}; {counter} < {to}; {counter} = {counter} + 1) {name}[{counter}] = {}'d0;",
            ram.width
        )
    };
    let Some(contents) = &ram.contents else {
        let _ = writeln!(text, "`ifndef SYNTHESIS\n  integer {counter};\n  {}\n`endif", clear(0, depth));
        return;
    };
    // The time that Yosys takes over an `initial` block grows with the square of its length.
    let (zero, length, mut is_declared) = (Bits::zero(ram.width), (depth / 1024).max(64), false);
    for from in (0..depth).step_by(length as usize) {
        let to = (from + length).min(depth);
        let words: Vec<&Bits> = (from..to).map(|at| contents.get(at as usize).unwrap_or(&zero)).collect();
        if words.iter().all(|word| word.is_zero()) {
            if !std::mem::replace(&mut is_declared, true) {
                let _ = writeln!(text, "  integer {counter};");
            }
            let _ = writeln!(text, "  {}", clear(from, to));
            continue;
        }
        for line in
            words.iter().zip(from..).map(|(word, at)| format!("{name}[{at}] = {word};")).collect::<Vec<_>>().chunks(8)
        {
            let _ = writeln!(text, "  initial begin {} end", line.join(" "));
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
