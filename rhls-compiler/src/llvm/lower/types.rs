//! LLVM's types as flat bits. Structs and arrays are as in memory; the lanes of a vector are packed.

use crate::llvm::api::{Layout, Ty};
use crate::operator::Format;

pub(super) fn width(layout: Layout, ty: Ty) -> u32 {
    match ty.lanes() {
        Some((lane, count)) => width(layout, lane) * count as u32,
        None => ty.int_bits().unwrap_or_else(|| (layout.size(ty) * 8) as u32),
    }
}

/// The type of a member of a struct, an array or a vector, and its first bit.
pub(super) fn member(layout: Layout, ty: Ty, index: usize) -> (Ty, u64) {
    match (ty.sequence(), ty.lanes()) {
        (_, Some((lane, _))) => (lane, index as u64 * u64::from(width(layout, lane))),
        (Some((element, _)), _) => (element, index as u64 * layout.size(element) * 8),
        _ => (ty.parts()[index], layout.field_offset(ty, index) * 8),
    }
}

pub(super) fn member_count(ty: Ty) -> usize {
    ty.sequence().map_or_else(|| ty.parts().len(), |(_, length)| length as usize)
}

pub(super) fn holds_pointer(ty: Ty) -> bool {
    ty.is_pointer() || ty.parts().into_iter().any(holds_pointer)
}

/// The format of a float of `width` bits. Preparing refuses all but these.
pub(super) fn format(width: u32) -> Format {
    match width {
        16 => Format::HALF,
        32 => Format::SINGLE,
        _ => Format::DOUBLE,
    }
}
