//! Reads the typed pointers of old IR.

use inkwell::context::Context;

use crate::llvm::api::{self, ModuleExt, Ty, Value};
use crate::spec::LlvmModule;

/// What each parameter points at, in text from before LLVM 15. Parsing forgets it, so the `define` line is scanned,
/// and LLVM then reads each type as that of a variable.
pub(super) fn typed_pointees(context: &Context, source: &LlvmModule, symbol: &str) -> Vec<Option<Ty>> {
    let text = String::from_utf8_lossy(&source.bytes);
    let parameters = text.lines().filter(|line| line.trim_start().starts_with("define")).find_map(|line| {
        let (_, rest) = line.split_once(&format!("@{symbol}(")).or(line.split_once(&format!("@\"{symbol}\"(")))?;
        Some(&text[rest.as_ptr() as usize - text.as_ptr() as usize..])
    });
    let pointees = parameters.map(pointee_texts).unwrap_or_default();
    if pointees.iter().all(Option::is_none) {
        return Vec::new();
    }
    let variable = |index: usize| format!("rhls.pointee.{index}");
    let mut probe = text.trim_start_matches('\u{feff}').to_owned();
    for (index, pointee) in pointees.iter().enumerate() {
        probe.extend(pointee.map(|pointee| format!("\n@{} = external global {pointee}", variable(index))));
    }
    let Ok(probe) = api::parse(context, &source.name, probe.as_bytes()) else { return Vec::new() };
    (0..pointees.len()).map(|index| probe.variable(&variable(index)).map(Value::content_type)).collect()
}

/// For each parameter in a list that starts at `text`, what stands before its last `*`. Function types give none.
fn pointee_texts(text: &str) -> Vec<Option<&str>> {
    let mut pointees = Vec::new();
    let (mut depth, mut quoted, mut start, mut star) = (0, false, 0, None);
    for (position, character) in text.char_indices() {
        match character {
            '"' => quoted = !quoted,
            _ if quoted => {}
            '*' if depth == 0 => star = Some(position),
            ',' | ')' if depth == 0 => {
                let pointee = star.take().map(|star| text[start..star].trim());
                let pointee = pointee
                    .map(|ty| ty.rsplit_once("addrspace(").filter(|_| ty.ends_with(')')).map_or(ty, |(ty, _)| ty));
                pointees.push(pointee.filter(|ty| !ty.ends_with(')')));
                start = position + 1;
                if character == ')' {
                    break;
                }
            }
            '(' | '[' | '{' | '<' => depth += 1,
            ')' | ']' | '}' | '>' => depth -= 1,
            _ => {}
        }
    }
    pointees
}
