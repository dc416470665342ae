//! Runs a kernel once for each work-item, one after another.
//!
//! OpenCL allows that order unless work-items wait for each other, so barriers are refused.

use rhls_compiler::signature::{Argument, Kernel};
use rhls_compiler::{Diagnostic, Diagnostics};

use super::super::libclang::Cursor;
use super::super::shim::{Callee, Spelling, parameter_list};
use super::super::types;
use super::{built_in, calls};

/// The name that the kernel's own body is given, so that the loop around it can take the kernel's.
pub(in super::super) fn work_item_symbol(kernel: &str) -> String {
    format!("__rhls_item_{kernel}")
}

/// What a kernel asks about its range.
#[derive(Default)]
struct Range {
    dimensions: usize,
    has_groups: bool,
    /// The result type of the work-item functions.
    size_type: Option<rhls_compiler::signature::Type>,
}

/// Looks through everything that `kernel` calls.
fn range(kernel: Cursor) -> Result<Range, Diagnostics> {
    let (mut range, mut errors) = (Range::default(), Vec::new());
    let (mut reached, mut visited) = (vec![kernel], 0);
    while let Some(&function) = reached.get(visited) {
        visited += 1;
        for (call, callee) in calls(function) {
            let name = callee.name();
            let refuse =
                |message: String, remedy| Diagnostic::error(message).at(call.span(), "called here").help(remedy);
            let is_global = matches!(name.as_str(), "get_global_id" | "get_global_size" | "get_global_offset");
            let is_group =
                matches!(name.as_str(), "get_local_id" | "get_local_size" | "get_group_id" | "get_num_groups");
            if is_global || is_group {
                let dimension = call.arguments().first().and_then(|argument| argument.integer());
                range.dimensions = range.dimensions.max(dimension.map_or(3, |it| it.clamp(0, 2) as usize + 1));
                range.has_groups |= is_group;
                range.size_type = types::value(callee.ty().result()).ok();
            } else if name.ends_with("barrier") && built_in::is_missing(callee) {
                errors.push(refuse(
                    format!("`{name}` is not supported: work-items run one after another"),
                    "split the kernel in two at the barrier, or write the work-group as loops in one work-item",
                ));
            } else if built_in::is_missing(callee) {
                errors.push(refuse(format!("the OpenCL built-in `{name}` is not supported"), "write it in OpenCL C"));
            } else if let Some(definition) = callee.definition() {
                if !reached.contains(&definition) && !definition.is_in_system_header() {
                    reached.push(definition);
                }
            } else if !built_in::is_built_in(callee) && !name.starts_with("__") && name != "printf" {
                errors.push(refuse(
                    format!("`{name}` is not defined in the kernel's file"),
                    "define it here or in a header, so that rhls can see which work-item functions it calls",
                ));
            }
        }
    }
    Diagnostics::check(errors).map(|()| range)
}

/// Writes the function that loops over the range, and adds the range's sizes to the arguments of `kernel`.
pub(in super::super) fn run_over_range(function: Cursor, kernel: &mut Kernel) -> Result<Callee, Diagnostics> {
    let Range { dimensions, has_groups, size_type } = range(function)?;
    let mut types: Vec<String> = function.arguments().iter().map(|it| it.ty().spelling()).collect();
    let mut names: Vec<String> = (0..types.len()).map(|index| format!("__rhls_{index}")).collect();
    let mut body = format!("{}({});", work_item_symbol(&kernel.name), names.join(", "));

    for level in ["global", "local"].into_iter().take(1 + usize::from(has_groups)) {
        for (dimension, ty) in (0..dimensions).zip(size_type.iter().cycle().cloned()) {
            let (name, span) = (format!("{level}_size_{dimension}"), kernel.span.clone());
            names.push(format!("__rhls_{name}_given"));
            types.push("size_t".to_owned());
            kernel.arguments.push(Argument::range_size(name, ty, span));
        }
    }
    let loops: &[&str] = if has_groups { &["ITEM_IN_GROUP", "GROUP"] } else { &["ITEM"] };
    for kind in loops {
        for dimension in 0..dimensions {
            body = format!("__RHLS_EACH_{kind}({dimension}) {body}");
        }
    }

    let parameters: Vec<String> =
        types.iter().zip(&names).map(|(ty, name)| format!("__typeof__({ty}) {name}")).collect();
    let name = &kernel.name;
    let preamble = format!("void {name}({}) {{ {body} }}", parameter_list(&parameters));
    kernel.symbol = Some(name.clone());
    let parameters = types.into_iter().map(Spelling::new).collect();
    Ok(Callee { function: name.clone(), parameters, result: "void".to_owned(), preamble })
}
