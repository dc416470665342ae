//! How much of a device a kernel may take.

use serde::{Deserialize, Serialize};

/// The limits that the user states. Where there is none, a kernel may take what the device can route.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// The most LUTs.
    pub luts: Option<u64>,
    /// The most DSP blocks.
    pub dsps: Option<u64>,
    /// The most block RAMs.
    pub brams: Option<u64>,
}

impl Limits {
    /// These limits, and those of `other` where there is none.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self { luts: self.luts.or(other.luts), dsps: self.dsps.or(other.dsps), brams: self.brams.or(other.brams) }
    }
}
