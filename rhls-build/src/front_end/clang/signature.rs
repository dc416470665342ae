//! Finds the functions of a source file and states a kernel's signature.

#![allow(non_upper_case_globals)]

use clang_sys::*;
use rhls_compiler::signature::{Argument, ENTRY_PREFIX, Kernel};
use rhls_compiler::{Diagnostic, Diagnostics};

use super::libclang::Cursor;
use super::types::{self, Parameter, Unsupported};
use super::{direct_ports, stream_parts};

/// What `RHLS_KERNEL` expands to.
pub(super) const KERNEL_ANNOTATION: &str = "rhls-kernel";
/// What `RHLS_MAY_ALIAS` expands to.
const MAY_ALIAS_ANNOTATION: &str = "rhls-may-alias";

/// Every declaration of a function or function template in `scope`, apart from those in system headers.
pub(super) fn functions(scope: Cursor<'_>) -> Vec<Cursor<'_>> {
    let within = |child: Cursor<'_>| {
        matches!(
            child.kind(),
            CXCursor_Namespace
                | CXCursor_LinkageSpec
                // How an older libclang shows `extern "C"`.
                | CXCursor_UnexposedDecl
                | CXCursor_StructDecl
                | CXCursor_ClassDecl
                | CXCursor_ClassTemplate
        )
    };
    let mut found = Vec::new();
    for child in scope.children().into_iter().filter(|child| !child.is_in_system_header()) {
        match child.kind() {
            CXCursor_FunctionDecl | CXCursor_FunctionTemplate | CXCursor_CXXMethod => found.push(child),
            _ if within(child) => found.extend(functions(child)),
            _ => {}
        }
    }
    found
}

/// The name with its C++ namespaces in front.
pub(super) fn qualified_name(function: Cursor) -> String {
    let mut names: Vec<String> = std::iter::successors(Some(function), |inner| inner.owner())
        .filter(|scope| scope.kind() != CXCursor_LinkageSpec)
        .map(Cursor::name)
        .filter(|name| !name.is_empty())
        .collect();
    names.reverse();
    names.join("::")
}

/// The kernel that the definition `function` is.
pub(super) fn kernel(function: Cursor) -> Result<Kernel, Diagnostics> {
    let (name, span) = (function.name(), function.span());
    let refuse = |what: &str, remedy: &str| {
        let message = format!("`{name}` cannot be a kernel, because it {what}");
        Diagnostic::error(message).at(span.clone(), "defined here").help(remedy)
    };
    let wrap = "call it from a plain function, and make that the kernel";
    match function.kind() {
        CXCursor_FunctionTemplate => return Err(refuse("is a template", wrap).into()),
        CXCursor_CXXMethod => return Err(refuse("is a member function", wrap).into()),
        _ if name.contains(|c: char| c.is_ascii_punctuation() && c != '_' && c != '$') => {
            return Err(refuse("is an operator", wrap).into());
        }
        _ if function.ty().is_variadic() => return Err(refuse("takes a variable number of arguments", wrap).into()),
        _ => {}
    }

    let mut errors = Vec::new();
    let mut arguments = Vec::new();
    let mut directives = Vec::new();
    for (index, declaration) in function.arguments().into_iter().enumerate() {
        let span = declaration.span();
        let name = Some(declaration.name()).filter(|name| !name.is_empty()).unwrap_or(format!("unnamed_{index}"));
        directives.extend(direct_ports::directives(declaration, &name));
        match arguments_of(declaration, name) {
            Ok(described) => arguments.extend(described),
            Err(Unsupported { what, remedy }) => errors
                .push(Diagnostic::error(format!("a kernel cannot take {what}")).at(span, "declared here").help(remedy)),
        }
    }
    if let Some(clash) = stream_parts::clash(&arguments) {
        errors.push(clash);
    }
    let returned = function.ty().result().canonical();
    let result = (returned.kind() != CXType_Void).then(|| types::value(returned)).transpose().unwrap_or_else(|error| {
        errors.push(refuse(&format!("returns {}", error.what), error.remedy));
        None
    });
    Diagnostics::check(errors)?;

    let (entry, symbol) = (format!("{ENTRY_PREFIX}{name}"), Some(function.symbol()));
    Ok(Kernel { name, entry, symbol, arguments, result, directives, span })
}

/// One argument, unless the parameter is an array or a struct of streams.
fn arguments_of(declaration: Cursor, name: String) -> Result<Vec<Argument>, Unsupported> {
    if let Some(streams) = stream_parts::split(declaration, &name) {
        return streams;
    }
    let Parameter { passing, ty, read_only } = types::parameter(declaration.ty())?;
    let may_alias = declaration.has_annotation(MAY_ALIAS_ANNOTATION);
    Ok(vec![Argument { name, ty, passing, read_only, may_alias, span: declaration.span(), part: None }])
}
