//! Merges the copies of one function that several crates or files have each compiled for themselves.

use inkwell::module::Module;

use crate::llvm::api::{ModuleExt, debug};

/// LLVM merges only functions whose attributes are equal. So this keeps it from merging others that happen to be alike.
const IDENTITY: &str = "rhls.identity";

pub(super) fn merge(module: &Module<'_>) {
    for function in module.definitions() {
        let identity = match debug::span(function) {
            Some(span) if debug::is_library(&span.file) => format!("{span} {}", debug::source_name(function)),
            // The user's own may have directives, which each copy answers for.
            _ => function.name(),
        };
        function.set_tag(IDENTITY, &identity);
    }
    // Each copy has its own constants, which must be one before the copies are equal.
    module.run("constmerge,mergefunc,globaldce");
}
