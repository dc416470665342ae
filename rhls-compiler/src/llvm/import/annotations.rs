//! The pass `annotations-to-attributes`.
//!
//! `__attribute__((annotate(...)))` lands in one array for the whole module, which keeps every annotated function alive
//! and looks like a use of its address. An attribute belongs to the function, and follows it through linking.

use inkwell::module::Module;

use crate::llvm::api::{Layout, Linkage, ModuleExt, Value, constant};

const ANNOTATIONS: &str = "llvm.global.annotations";

/// An annotation of a function that other modules can see.
pub(super) struct Exported {
    symbol: String,
    key: String,
    value: String,
}

/// Moves the annotations of functions to their attributes. Those of variables stay.
pub(super) fn to_attributes(module: &Module<'_>) -> Vec<Exported> {
    let Some(table) = module.variable(ANNOTATIONS) else { return Vec::new() };
    let (mut exported, mut kept) = (Vec::new(), Vec::new());
    for entry in table.initializer().into_iter().flat_map(Value::operands) {
        let Some((function, attributes)) = read(module.layout(), entry) else {
            kept.push(entry);
            continue;
        };
        for (key, value) in attributes {
            function.set_tag(&key, &value);
            if !function.is_local() {
                exported.push(Exported { symbol: function.name(), key, value });
            }
        }
    }
    table.delete();
    if let Some(first) = kept.first() {
        let entries = first.ty().array_of(&kept);
        let table = module.new_variable(ANNOTATIONS, entries.ty());
        table.set_initializer(Some(entries));
        table.set_linkage(Linkage::LLVMAppendingLinkage);
        module.get_global(ANNOTATIONS).expect("just added").set_section(Some("llvm.metadata"));
    }
    exported
}

/// Linking keeps the attributes of a function's definition only; this adds those of its declarations.
pub(crate) fn restore(linked: &Module<'_>, exported: &[Exported]) {
    for Exported { symbol, key, value } in exported {
        linked.function(symbol).into_iter().for_each(|function| function.set_tag(key, value));
    }
}

/// An entry is the annotated value, the text, a file, a line and, since LLVM 12, the further arguments.
fn read(layout: Layout, entry: Value) -> Option<(Value, Vec<(String, String)>)> {
    let fields = entry.operands();
    let function = Some(fields.first()?.base()).filter(|value| value.is_function())?;
    let mut attributes = split(&constant::text(layout, *fields.get(1)?)?);
    let arguments = fields.get(4).map(|field| field.base()).filter(|field| field.is_variable());
    if let Some(arguments) = arguments.and_then(Value::initializer)
        && let [(_, value)] = &mut attributes[..]
        && value.is_empty()
    {
        let written = |argument: Value| argument.signed().map(|n| n.to_string()).or(constant::text(layout, argument));
        let words: Vec<String> = match arguments.is_null() {
            true => arguments.ty().parts().iter().map(|_| "0".to_owned()).collect(),
            false => arguments.operands().into_iter().filter_map(written).collect(),
        };
        *value = words.join(",");
    }
    Some((function, attributes))
}

/// Reads `flag`, `key value`, or any number of flags and `key = value` pairs.
fn split(text: &str) -> Vec<(String, String)> {
    if !text.contains('=') {
        let mut words = text.split_whitespace();
        return words.next().map(|key| (key.to_owned(), words.collect::<Vec<_>>().join(" "))).into_iter().collect();
    }
    let tight = text.split('=').map(str::trim).collect::<Vec<_>>().join("=");
    let pairs = tight.split_whitespace().map(|word| word.trim_end_matches(',')).map(|word| {
        let (key, value) = word.split_once('=').unwrap_or((word, ""));
        (key.to_owned(), value.to_owned())
    });
    pairs.filter(|(key, _)| !key.is_empty()).collect()
}
