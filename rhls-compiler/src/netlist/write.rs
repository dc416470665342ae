//! Writes a kernel's `printf` calls as `$write` statements, which only a simulator sees.

use std::fmt::Write;

use super::expression::Expressions;
use super::{Print, Purpose};
use crate::base::logic::Value;
use crate::ir::{Conversion, Piece};

/// Prints a zero byte. Verilator would drop it, so `probes.h` in `rhls-templates` gets a line in its place.
const ZERO_BYTE: &str =
    "\n`ifdef RHLS_PROBES\n      $write(\"rhls-probe: zero\\n\");\n`else\n      $write(\"%c\", 8'd0);\n`endif\n      ";

pub(crate) fn prints(text: &mut String, expressions: &mut Expressions, prints: &[&Print]) {
    let mut body = String::new();
    for print in prints {
        if print.purpose == Purpose::Probe {
            body.push_str("`ifndef RHLS_PROBES\n    if (1'b0)\n`endif\n");
        }
        let _ = writeln!(body, "    if ({}) begin", expressions.whole(print.enable));
        let mut values = print.values.iter();
        for piece in print.pieces.iter() {
            let statement = match piece {
                Piece::Tally(counter) => format!("$c(\"void rhls_tally(unsigned); rhls_tally({counter});\");"),
                Piece::Text(bytes) => bytes.split(|byte| *byte == 0).map(literal).collect::<Vec<_>>().join(ZERO_BYTE),
                Piece::Value(how) => conversion(expressions, how, *values.next().expect("a value for each conversion")),
            };
            let _ = writeln!(body, "      {statement}");
        }
        body.push_str(if print.purpose == Purpose::Stop { "      $stop;\n    end\n" } else { "    end\n" });
    }
    let task = if body.contains("\n      print_integer(") { include_str!("print_integer.v") } else { "" };
    let _ = writeln!(text, "`ifndef SYNTHESIS\n{task}  always @(posedge ap_clk) begin\n{body}  end\n`endif");
}

fn literal(bytes: &[u8]) -> String {
    let escape = |byte: &u8| match byte {
        b'%' => "%%".to_owned(),
        b'\n' => "\\n".to_owned(),
        b' '..=b'~' if !b"\"\\`".contains(byte) => char::from(*byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("$write(\"{}\");", bytes.iter().map(escape).collect::<String>())
}

fn conversion(expressions: &mut Expressions, how: &Conversion, value: Value) -> String {
    let (has, bits) = (|flag: char| how.flags.contains(flag), expressions.netlist.width(value));
    let operand = expressions.operand(value);
    let base = match how.letter {
        'd' | 'i' | 'u' => 10,
        'o' => 8,
        'x' | 'X' => 16,
        'c' => {
            let padding = " ".repeat(how.width.saturating_sub(1) as usize);
            let (before, after) = if has('-') { ("", &*padding) } else { (&*padding, "") };
            let letter = expressions.part(value, 0, 8);
            let zero = format!("$write(\"{before}\");{ZERO_BYTE}$write(\"{after}\");");
            return format!("if (|{letter}) $write(\"{before}%c{after}\", {letter}); else begin {zero} end");
        }
        letter => {
            let width = if how.width > 0 { how.width.to_string() } else { String::new() };
            return format!(
                "$write(\"%{}{width}.{}{letter}\", $bitstoreal({operand}));",
                how.flags,
                how.precision.unwrap_or(6)
            );
        }
    };
    let (sign, is_signed) = (expressions.part(value, bits - 1, 1), matches!(how.letter, 'd' | 'i'));
    let magnitude = if is_signed { format!("{sign} ? -{operand} : {operand}") } else { operand.clone() };
    let magnitude = if bits < 64 { format!("{{{}'d0, {magnitude}}}", 64 - bits) } else { magnitude };
    let letters = |text: &str| format!("16'd{}", text.bytes().fold(0, |all, letter| all << 8 | u32::from(letter)));
    let mut precision = how.precision.unwrap_or(1).to_string();
    let prefix = match how.letter {
        _ if is_signed => format!(
            "{sign} ? {} : {}",
            letters("-"),
            letters(["+", " "].into_iter().find(|it| how.flags.contains(it)).unwrap_or(""))
        ),
        'x' | 'X' if has('#') => format!("|{operand} ? {} : 16'd0", letters(&format!("0{}", how.letter))),
        // The marker of octal is a leading zero, which the precision may have given already.
        'o' if has('#') => {
            let digits = how.precision.unwrap_or(1).max(1);
            precision = digits.to_string();
            format!("|({operand} >> {}) ? {} : 16'd0", 3 * (digits - 1), letters("0"))
        }
        _ => letters(""),
    };
    let [upper, left, zeros] =
        [how.letter == 'X', has('-'), has('0') && !has('-') && how.precision.is_none()].map(u8::from);
    format!(
        "print_integer({magnitude}, 64'd{base}, 1'b{upper}, {prefix}, {}, {precision}, 1'b{left}, 1'b{zeros});",
        how.width
    )
}
