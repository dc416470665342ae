//! The figures by which the planner chooses, each with its reason.

use crate::device::Area;

/// A shared register is further from its users, which slows the clock. So sharing must save one of these shares.
const LEAST_LUTS_SAVED: f64 = 0.02;
const LEAST_FLIP_FLOPS_SAVED: f64 = 0.2;

/// Whether values are to share registers.
pub(crate) fn sharing_pays(unshared: Area, shared: Area) -> bool {
    let saved = |before: u64, after: u64| 1.0 - after as f64 / before.max(1) as f64;
    saved(unshared.luts, shared.luts) >= LEAST_LUTS_SAVED || saved(unshared.ffs, shared.ffs) >= LEAST_FLIP_FLOPS_SAVED
}
