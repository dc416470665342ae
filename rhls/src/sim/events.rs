//! What the surroundings do to the hardware in the middle of a call.

use std::format;
use std::string::String;
use std::vec::Vec;

use super::abi;
use super::region::{Extent, Region};
use crate::Value;

/// The events of the next call.
#[derive(Debug, Default)]
pub(super) struct Events {
    /// Counted from 1.
    pub(super) reset_cycle: Option<u64>,
    /// By cycle.
    changes: Vec<Change>,
}

/// New values for the first elements of an argument or a shared global.
#[derive(Debug)]
struct Change {
    cycle: u64,
    name: String,
    values: Region,
}

impl Events {
    pub(super) fn is_empty(&self) -> bool {
        self.reset_cycle.is_none() && !self.has_changes()
    }

    pub(super) fn add_change<T: Value>(&mut self, cycle: u64, name: &str, values: &[T]) {
        let place = self.changes.partition_point(|change| change.cycle <= cycle);
        self.changes.insert(place, Change { cycle, name: name.into(), values: Region::of(&Region::RESULT, values) });
    }

    pub(super) fn has_changes(&self) -> bool {
        !self.changes.is_empty()
    }

    /// The changes as the simulator takes them, given the regions of the call and where they have been `lent`.
    pub(super) fn changes(&self, regions: &[Region], lent: &[abi::Region]) -> Result<Vec<abi::Change>, String> {
        let mut changes = Vec::new();
        for Change { cycle, name, values } in &self.changes {
            let is_named = |region: &Region| region.role.name == name && region.role.extent != Extent::Stream;
            let Some(index) = regions.iter().position(is_named) else {
                return Err(format!(
                    "`change_at` names `{name}`, but no argument or global that can change has that name"
                ));
            };
            let (region, bytes) = (&regions[index], values.bytes());
            if values.layout.size != region.layout.size || bytes.len() > region.bytes().len() {
                return Err(format!(
                    "`change_at` has {} values of {} bytes for `{name}`, which has {} of {} bytes",
                    values.len(),
                    values.layout.size,
                    region.len(),
                    region.layout.size
                ));
            }
            let address = lent[index].address;
            changes.push(abi::Change { cycle: *cycle, address, value: bytes.as_ptr(), bytes: bytes.len() });
        }
        Ok(changes)
    }
}
