//! Source places and names, from debug information.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use inkwell::module::Module;

use crate::base::Span;
use crate::llvm::api::cfg::{Loop, Loops};
use crate::llvm::api::{Block, Kind, ModuleExt, Node, Opcode, Value};

/// Where an instruction, function or global variable is written.
///
/// For an instruction inlined from a standard library or a crate, that is the call in the user's own code.
pub(crate) fn span(value: Value) -> Option<Span> {
    let node = value.debug_node()?;
    match value.kind() {
        Kind::LLVMInstructionValueKind => location_span(node),
        Kind::LLVMFunctionValueKind => {
            Some(Span { file: path(node.file()?)?, line: node.subprogram_line(), column: 0 })
        }
        _ => variable_span(node),
    }
}

/// Like [`span`] for an instruction, but also leaves library functions that were not inlined, for one of their calls.
pub(crate) fn blame(instruction: Value) -> Option<Span> {
    let mut visited = HashSet::new();
    let mut current = instruction;
    loop {
        let function = current.function();
        if let Some(found) = span(current).or_else(|| span(function)).filter(|found| !is_library(&found.file)) {
            return Some(found);
        }
        visited.insert(function);
        match function.calls().into_iter().rfind(|call| !visited.contains(&call.function())) {
            Some(call) => current = call,
            None => return span(instruction),
        }
    }
}

/// The place of an instruction, and then those of the calls that it has been inlined at, from the inside out.
pub(crate) fn frames(instruction: Value) -> impl Iterator<Item = Span> {
    std::iter::successors(instruction.debug_node(), |frame| frame.operand(1)).filter_map(|frame| {
        let (line, column) = frame.line_and_column()?;
        Some(Span { file: path(frame.operand(0)?.file()?)?, line, column })
    })
}

/// Whether the line of an instruction itself is a library's, wherever it has been inlined.
pub(crate) fn is_written_in_library(instruction: Value) -> bool {
    let file = instruction.debug_node().and_then(|location| path(location.operand(0)?.file()?));
    file.is_some_and(|file| is_library(&file))
}

/// Where a loop starts.
pub(crate) fn loop_span(target: &Loop) -> Option<Span> {
    let stated = target.properties().into_iter().find_map(location_span);
    // Merging blocks can drop the properties. The test of a rotated loop is its head's, and has not been moved.
    // Unrolling by a factor may leave it in the middle.
    let leaves = |block: &&Block| target.way_out(**block).is_some();
    let tests = target.latches.iter().chain(target.blocks.iter().filter(leaves)).filter(|it| it.condition().is_some());
    let test = || tests.into_iter().find_map(|it| span(it.terminator()));
    stated.or_else(test).or_else(|| target.header.instructions().into_iter().find_map(span))
}

/// Records where each loop starts, which rustc does not. Optimisation moves other code to the top of a loop.
pub(crate) fn locate_loops(module: &Module<'_>) {
    for target in Loops::in_module(module) {
        let properties = target.properties();
        let mut locations = target.header.instructions().into_iter().filter_map(Value::debug_node);
        if !properties.iter().any(|item| location_span(*item).is_some())
            && let Some(start) = locations.find(|location| location_span(*location).is_some())
        {
            target.set_properties(&[vec![start], properties].concat());
        }
    }
}

/// The declaration of a `DILocalVariable` or `DIGlobalVariable`.
pub(super) fn variable_span(variable: Node) -> Option<Span> {
    Some(Span { file: path(variable.operand(2)?)?, line: variable.variable_line(), column: 0 })
}

/// The function of the source that each line with an instruction is in.
pub(crate) fn functions_of_lines(module: &Module<'_>) -> BTreeMap<Span, String> {
    /// `DW_TAG_subprogram`. The other scopes of a location are blocks, whose second operand is the scope around them.
    const SUBPROGRAM: u16 = 0x2e;
    let mut functions = BTreeMap::new();
    for (frame, span) in module.instructions().into_iter().filter_map(|it| own_frame(it.debug_node()?)) {
        let scopes = std::iter::successors(frame.operand(0), |scope| scope.operand(1));
        let mut names = scopes.filter(|scope| scope.tag() == SUBPROGRAM).filter_map(|it| it.operand(2)?.string());
        if let Entry::Vacant(line) = functions.entry(span.whole_line())
            // The entry that a front end has written stands on the kernel's own line.
            && let Some(name) = names.next().filter(|name| !name.starts_with("__rhls"))
        {
            line.insert(name);
        }
    }
    functions
}

fn location_span(location: Node) -> Option<Span> {
    own_frame(location).map(|(_, span)| span)
}

/// The innermost of the calls that have been inlined at `location` that is not a library's, and its place.
fn own_frame(location: Node) -> Option<(Node, Span)> {
    location.line_and_column()?;
    let mut frames = std::iter::successors(Some(location), |frame| frame.operand(1)).filter_map(|frame| {
        let (line, column) = frame.line_and_column().filter(|(line, _)| *line > 0)?;
        Some((frame, Span { file: path(frame.operand(0)?.file()?)?, line, column }))
    });
    let (mut best, mut best_span) = frames.next()?;
    while is_library(&best_span.file)
        && let Some((frame, span)) = frames.next()
    {
        // A crate's line says more than one of the standard library that it calls.
        if !is_library(&span.file) || is_crate(&span.file) && !is_crate(&best_span.file) {
            (best, best_span) = (frame, span);
        }
    }
    Some((best, best_span))
}

/// Compilers split a path in two. The directory is left out where it is the current one, as the user would.
fn path(file: Node) -> Option<std::sync::Arc<str>> {
    let name = file.operand(0)?.string()?;
    let directory = file.operand(1).and_then(Node::string).unwrap_or_default();
    let here = directory == "." || std::env::current_dir().is_ok_and(|current| current == Path::new(&directory));
    Some(if here { name.into() } else { Path::new(&directory).join(name).to_string_lossy().into() })
}

/// Whether a file belongs to a toolchain or a downloaded crate.
pub(crate) fn is_library(file: &str) -> bool {
    ["/rustc/", "/rust/deps/", "library/", "/usr/lib/", "<rhls>/"].iter().any(|start| file.starts_with(start))
        || is_crate(file)
        || [
            "/rustlib/src/",
            "/usr/include/",
            "/include/c++/",
            "/lib/clang/",
            "rhls/src/stream",
            "rhls/src/process",
            "rhls/src/live",
        ]
        .iter()
        .any(|part| file.contains(part))
}

fn is_crate(file: &str) -> bool {
    file.contains("/registry/src/")
}

/// The name of a function or global variable in the source, or else its symbol.
pub(crate) fn source_name(global: Value) -> String {
    let operand = if global.is_function() { 2 } else { 1 };
    global.debug_node().and_then(|node| node.operand(operand)?.string()).unwrap_or_else(|| global.name())
}

/// The source variable that each instruction or parameter of `function` holds, or is the address of.
pub(crate) fn source_names(function: Value) -> HashMap<Value, String> {
    let mut names = HashMap::new();
    for (value, variable) in function.instructions().into_iter().flat_map(Value::debug_records) {
        // The first record is the assignment; later ones are copies, such as the parameters of inlined functions.
        if !value.is_constant()
            && let Some(name) = variable.operand(1).and_then(Node::string)
        {
            names.entry(value).or_insert(name);
        }
    }
    // rustc records only lines, but a variable that leaves memory gives its name to the values that replace it.
    if names.is_empty() {
        names.extend(function.instructions().into_iter().filter_map(|value| Some((value, promoted_variable(value)?))));
    }
    names
}

/// `sum` for `%sum.i.sroa.0.0`, or for the phi `%sum.i.0`. The names of rustc's temporaries start with `_`.
fn promoted_variable(value: Value) -> Option<String> {
    let name = value.name();
    let (stem, suffixes) = name.split_once('.')?;
    let is_part = suffixes.split('.').any(|suffix| suffix == "sroa");
    let is_whole = value.is(Opcode::LLVMPHI) && suffixes.split('.').any(|suffix| suffix.parse::<u32>().is_ok());
    ((is_part || is_whole) && stem.starts_with(char::is_alphabetic)).then(|| stem.to_owned())
}
