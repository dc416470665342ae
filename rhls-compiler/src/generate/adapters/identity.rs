//! What firmware must agree on with the hardware: the kernel itself, and how data lies in memory.

use std::collections::HashMap;

use super::Source;
use crate::netlist::verilog;
use crate::plan::ports::Plan;
use crate::spec::interface::{Hardware, Interface};
use crate::spec::shell::{DataLayout, NamedType};
use crate::spec::signature::Type;

/// A hash of the interface and of the core's circuit. It is FNV-1a, because firmware and bitstream may be built apart
/// and the standard library's hash may change.
pub(crate) fn id(plan: &Plan<'_>, source: &Source<'_>, outer: &Interface) -> u32 {
    let mut types = Vec::new();
    for member in &plan.members {
        types.push((member.ty, member.object.passing()));
    }
    let mut adapters = Vec::new();
    for connection in outer.connections() {
        let adapter = if let Hardware::Adapter(adapter) = &connection.hardware { Some(adapter) } else { None };
        adapters.push((&connection.name, adapter));
    }
    let circuits = [&verilog::print(&source.core, source.device).text, &*plan.graph.tables.verilog].map(anonymous);
    let kernel = source.kernel;
    let facts = (&kernel.name, types, adapters, &kernel.result, plan.protocol, outer.trap_sites.len(), circuits);
    let text = serde_json::to_vec(&facts).expect("it is plain data");
    fnv1a(&text) >> 1
}

fn fnv1a(bytes: &[u8]) -> u32 {
    let mut hash = 0x811c_9dc5_u32;
    for &byte in bytes {
        hash = (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    }
    hash
}

/// `verilog` without comments, strings and spacing, and with its names numbered as they appear. Those may come from
/// paths, lines and symbols, which differ between builds of one circuit.
pub fn anonymous(verilog: &str) -> String {
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || "_$'".contains(letter);
    let mut numbers = HashMap::new();
    let mut text = String::new();
    let mut rest = verilog.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if rest.starts_with("/*") {
            rest.find("*/").map_or(rest.len(), |end| end + 2)
        } else if first == '"' {
            string_length(rest)
        } else if is_in_word(first) {
            let word = rest.split(|letter| !is_in_word(letter)).next().unwrap_or(rest);
            if first.is_ascii_alphabetic() || first == '_' {
                let next = numbers.len();
                text += &format!("n{} ", numbers.entry(word).or_insert(next));
            } else {
                text += &format!("{word} ");
            }
            word.len()
        } else {
            text.push(first);
            first.len_utf8()
        };
        rest = rest[length..].trim_start();
    }
    text
}

/// The bytes of the string that `text` starts with, with both quotes.
fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    for (at, letter) in text.char_indices().skip(1) {
        if letter == '"' && !is_escaped {
            return at + 1;
        }
        is_escaped = letter == '\\' && !is_escaped;
    }
    text.len()
}

pub(crate) fn layout(plan: &Plan<'_>, source: &Source<'_>) -> DataLayout {
    let target = source.modules.first().and_then(|module| module.target());
    let (triple, text) = target.as_ref().map_or(("", ""), |target| (&*target.triple, &*target.data_layout));
    // An entry such as `f64:32:64` gives the type, its alignment in bits and the one that it prefers.
    let alignment = |ty: &str| {
        let entry = text.split('-').find_map(|entry| entry.strip_prefix(ty)?.strip_prefix(':'))?;
        entry.split(':').next()?.parse::<u32>().ok().map(|bits| bits / 8)
    };
    let pointer_bytes = plan.graph.tables.pointer_width / 8;

    let mut structs = Vec::new();
    let members = plan.members.iter().map(|member| (member.object.name.as_str(), member.ty));
    for (name, ty) in members.chain(source.kernel.result.iter().map(|ty| ("ap_return", ty))) {
        if let Type::Struct { .. } = ty.innermost() {
            structs.push(NamedType { name: name.to_owned(), ty: ty.innermost().clone() });
        }
    }
    DataLayout {
        pointer_bytes,
        long_bytes: if triple.contains("windows") { 4 } else { pointer_bytes },
        // Where a layout states nothing, these are LLVM's defaults.
        long_long_align: alignment("i64").unwrap_or(if text.is_empty() { 8 } else { 4 }),
        double_align: alignment("f64").unwrap_or(8),
        structs,
    }
}

#[cfg(test)]
mod tests {
    use super::anonymous;

    #[test]
    fn only_the_circuit_counts() {
        let circuit = anonymous("assign a = b + 8'hf0; // /home/x.c:3\n$write(\"a \\\" // b\", a);");
        assert_eq!(circuit, anonymous("assign sum=x+8'hf0; /* y.c:9 */ $write(\"\", sum);"));
        for other in ["a = b - 8'hf0", "a = b + 8'hf1", "a = a + 8'hf0"] {
            assert_ne!(circuit, anonymous(&format!("assign {other}; $write(\"\", a);")));
        }
    }
}
