//! Decides which functions are kernels.

use rhls_compiler::{Diagnostic, Diagnostics};

use super::libclang::Cursor;
use super::signature::{KERNEL_ANNOTATION, functions, qualified_name};
use super::{Source, pragma};
use crate::error::Result;
use crate::front_end::{Sources, kernel_name};

/// A function's definition.
struct Definition<'a> {
    /// An index into the sources.
    source: usize,
    function: Cursor<'a>,
    is_marked: bool,
}

/// The definitions of the kernels in each source. The names of all functions are added to `names`.
pub(super) fn kernels<'a>(
    sources: &'a [Source],
    tops: &[String],
    names: &mut Vec<String>,
) -> Result<Vec<Vec<Cursor<'a>>>> {
    let definitions = definitions(sources)?;
    names.extend(definitions.iter().map(|definition| definition.function.name()));

    let mut chosen: Vec<&Definition> = definitions.iter().filter(|definition| definition.is_marked).collect();
    for top in tops {
        let is_named = |definition: &&Definition| {
            definition.function.name() == *top || qualified_name(definition.function) == top.trim_start_matches("::")
        };
        // A mark settles which of several overloads is meant.
        if !chosen.iter().any(is_named) {
            chosen.extend(definitions.iter().filter(is_named));
        }
    }

    let mut kernels = vec![Vec::new(); sources.len()];
    for (index, Definition { source, function, .. }) in chosen.iter().enumerate() {
        match chosen[..index].iter().find(|other| other.function.name() == function.name()) {
            None => kernels[*source].push(*function),
            // One definition, in a header that several files include.
            Some(other) if other.source != *source && is_same_place(other.function, *function) => {}
            Some(other) => {
                return Err(Diagnostic::error(format!("two kernels are named `{}`", function.name()))
                    .at(function.span(), "one is defined here")
                    .at(other.function.span(), "and one here")
                    .help("mark only one of them with RHLS_KERNEL, or rename one")
                    .into());
            }
        }
    }
    Ok(kernels)
}

/// Whether `source` has a `main` or is a project's test bench, and has no kernel.
pub(super) fn is_test_bench(source: &Source, sources: &Sources) -> bool {
    let defined: Vec<Cursor> = functions(source.unit.root()).into_iter().filter(|it| it.is_definition()).collect();
    let defines = |name: &str| defined.iter().any(|function| function.name() == name);
    let has_kernel = defined.iter().any(|function| function.has_annotation(KERNEL_ANNOTATION))
        || sources.tops.iter().any(|top| defines(kernel_name(top)));
    !has_kernel && (defines("main") || sources.test_bench.files.contains(&source.path))
}

fn is_same_place(first: Cursor, second: Cursor) -> bool {
    let place = |function: Cursor| function.span().map(|span| (std::fs::canonicalize(&*span.file).ok(), span.line));
    place(first) == place(second)
}

fn definitions(sources: &[Source]) -> Result<Vec<Definition<'_>>> {
    let mut definitions = Vec::new();
    let mut marked_elsewhere = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        let top_pragmas = pragma::tops(source)?;
        for function in functions(source.unit.root()) {
            let is_annotated = function.has_annotation(KERNEL_ANNOTATION);
            if function.is_definition() {
                let has_pragma = top_pragmas.iter().any(|pragma| function.contains(pragma));
                definitions.push(Definition { source: index, function, is_marked: is_annotated || has_pragma });
            } else if is_annotated {
                marked_elsewhere.push(function);
            }
        }
    }

    let mut errors = Vec::new();
    for declaration in marked_elsewhere {
        let is_its = |function: Cursor| match declaration.definition() {
            Some(definition) => definition == function,
            None => function.is_external() && function.symbol() == declaration.symbol(),
        };
        match definitions.iter_mut().find(|definition| is_its(definition.function)) {
            Some(definition) => definition.is_marked = true,
            None => errors.push(
                Diagnostic::error(format!("the kernel `{}` is not defined in the sources", declaration.name()))
                    .at(declaration.span(), "declared here")
                    .help("add the file that defines it"),
            ),
        }
    }
    Diagnostics::check(errors)?;
    Ok(definitions)
}
