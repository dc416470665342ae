//! What the circuit checks of the requests on its memory ports. A failed check is a trap, and no check costs a step.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{MemoryId, ObjectId, Tables};
use crate::spec::interface::TrapSite;

/// A port moves whole words, so it would drop the low bits of an address that is less aligned than the source says.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct AlignmentCheck {
    /// The objects whose accesses are aligned if their own address is, each with the bytes that it must be aligned to.
    pub(crate) bases: BTreeMap<ObjectId, u32>,
    /// Whether any other access is checked by itself. It has no strobe if it is misaligned.
    pub(crate) checks_strobes: bool,
    pub(crate) site: u32,
}

/// No request on `rival` may fall among those on `port`, once either has written.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct OverlapCheck {
    pub(crate) port: MemoryId,
    /// The only object on `port`.
    pub(crate) object: ObjectId,
    pub(crate) rival: MemoryId,
    pub(crate) site: u32,
}

impl Tables {
    /// The number of `site`, which is added if it is new.
    pub(crate) fn trap_site(&mut self, site: TrapSite) -> u32 {
        let position = self.trap_sites.iter().position(|known| *known == site).unwrap_or_else(|| {
            self.trap_sites.push(site);
            self.trap_sites.len() - 1
        });
        position as u32 + 1
    }
}
