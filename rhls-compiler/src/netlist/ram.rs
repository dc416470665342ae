//! Writes a RAM in the form that synthesis recognises.

use std::fmt::Write;

use super::expression::{Expressions, range, slice};
use super::{Ram, Style};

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
    let clear = format!(
        "for ({counter} = 0; {counter} < {depth}; {counter} = {counter} + 1) {name}[{counter}] = {}'d0;",
        ram.width
    );
    let Some(contents) = &ram.contents else {
        let _ = writeln!(text, "`ifndef SYNTHESIS\n  integer {counter};\n  initial {clear}\n`endif");
        return;
    };
    let is_sparse = contents.iter().filter(|word| word.is_zero()).count() > 16 || ram.depth < depth;
    let _ = match is_sparse {
        true => writeln!(text, "  integer {counter};\n  initial begin\n    {clear}"),
        false => writeln!(text, "  initial begin"),
    };
    let words = contents.iter().enumerate().filter(|(_, word)| !is_sparse || !word.is_zero());
    for line in words.map(|(at, word)| format!("{name}[{at}] = {word};")).collect::<Vec<_>>().chunks(4) {
        let _ = writeln!(text, "    {}", line.join(" "));
    }
    text.push_str("  end\n");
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
