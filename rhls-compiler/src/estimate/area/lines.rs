//! Keeps apart the area that each line of the source takes.

use std::collections::BTreeMap;

use crate::base::Span;
use crate::device::Area;
use crate::spec::Device;

#[derive(Default)]
pub(crate) struct AreaByLine {
    /// The adapters, and whatever else has no place, are under none.
    lines: BTreeMap<Option<Span>, Area>,
    /// Those that no LUT drives alone.
    pub(super) lone_flip_flops: u64,
}

impl AreaByLine {
    pub(super) fn add(&mut self, place: Option<&Span>, area: Area) {
        *self.lines.entry(place.map(Span::whole_line)).or_default() += area;
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Option<&Span>, &Area)> {
        self.lines.iter().map(|(line, area)| (line.as_ref(), area))
    }

    pub(crate) fn total(&self) -> Area {
        self.lines.values().fold(Area::default(), |total, area| total + *area)
    }

    /// What must be within the limits. Where a flip-flop can be reached only through a LUT, those count as whole cells.
    pub(crate) fn to_be_placed(&self, device: Device) -> Area {
        let total = self.total();
        if device.has_joint_cells() { Area { ffs: total.luts + self.lone_flip_flops, ..total } } else { total }
    }
}
