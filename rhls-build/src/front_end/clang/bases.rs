//! Finds the bases of a class with a libclang before 20, which shows only those written in the source and no offsets.

use clang_sys::{CXCursor_CXXBaseSpecifier, CXCursor_CXXMethod, CXCursor_Destructor};

use super::libclang::{Cursor, Type};

/// The bases that have members, each with its offset. None where that is not certain.
pub(super) fn without_offsets(class: Type<'_>) -> Option<Vec<(Type<'_>, u64)>> {
    let members = members(class.declaration());
    let bases: Vec<Cursor> = members.iter().copied().filter(|it| it.kind() == CXCursor_CXXBaseSpecifier).collect();
    // A base with members would come before the first field.
    let starts_with_field = class.fields().first().is_some_and(|field| field.field_bit_offset() == Some(0));
    let is_dynamic = |member: &Cursor| {
        [CXCursor_CXXBaseSpecifier, CXCursor_CXXMethod, CXCursor_Destructor].contains(&member.kind())
            && member.is_virtual()
    };
    if bases.is_empty() {
        return Some(Vec::new());
    }
    if members.iter().any(is_dynamic) {
        return None;
    }
    if starts_with_field {
        return Some(Vec::new());
    }
    // A base that depends on a template's parameter has no size.
    let [only] = bases[..] else { return None };
    let base = only.ty().canonical();
    base.size().map(|_| vec![(base, 0)])
}

/// Whether `class` only wraps a base that depends on a template's parameter. That base may be a number or a stream.
pub(super) fn wraps_dependent_base(class: Type<'_>) -> bool {
    let is_dependent_base =
        |it: &Cursor| it.kind() == CXCursor_CXXBaseSpecifier && it.ty().canonical().size().is_none();
    class.bases().is_none()
        && class.fields().is_empty()
        && !class.declaration().is_in_system_header()
        && members(class.declaration()).iter().any(is_dependent_base)
}

/// An instance of a template shows none of its own.
fn members(class: Cursor<'_>) -> Vec<Cursor<'_>> {
    let own = class.children();
    match class.template() {
        Some(template) if own.is_empty() => template.definition().unwrap_or(template).children(),
        _ => own,
    }
}
