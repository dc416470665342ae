//! What OpenCL C needs beyond C: built-in functions, and a loop over the work-items.

mod built_in;
mod range;

use clang_sys::{CXCursor_CallExpr, CXCursor_FunctionDecl};

pub(super) use built_in::define_built_ins;
pub(super) use range::{run_over_range, work_item_symbol};

use super::libclang::Cursor;

/// Each call in the body of `function`, with the function it calls.
fn calls(function: Cursor<'_>) -> Vec<(Cursor<'_>, Cursor<'_>)> {
    let calls = function.descendants().into_iter().filter(|node| node.kind() == CXCursor_CallExpr);
    calls.filter_map(|call| Some((call, call.referenced().filter(|it| it.kind() == CXCursor_FunctionDecl)?))).collect()
}
