//! Virtual addresses for the objects whose real address the hardware does not know.
//!
//! Each has a window of its own, so a pointer's high bits say which object and its low bits where in it. The base is in
//! the middle, which leaves room on both sides, and the windows are at the very top, clear of real addresses.

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::base::Diagnostic;
use crate::base::bits::index_width;
use crate::base::interval::Interval;
use crate::ir::{Graph, ObjectId};

pub(crate) struct Layout {
    pointer_width: u32,
    /// The bits of a position within a window.
    pub(crate) window: u32,
    /// The bits above those that tell windows apart.
    pub(crate) tag: u32,
}

/// The high bits that are all ones in a virtual address.
const PREFIX: u32 = 4;
/// An object fills an eighth of its window at most.
const SPARE: u32 = 3;

impl Layout {
    pub(crate) fn of(graph: &Graph) -> Result<Self, Diagnostic> {
        const USUAL_WINDOW: u32 = 26;
        let (objects, pointer_width) = (&graph.tables.objects, graph.tables.pointer_width);
        let tag = index_width(objects.len() as u64);
        let room = pointer_width.saturating_sub(PREFIX + tag);
        let mut window = USUAL_WINDOW.min(room);
        for object in objects.values() {
            window = window.max(index_width(object.size.unwrap_or(0)) + SPARE);
            if window > room {
                return Err(Diagnostic::error(format!(
                    "`{}` is too large for {pointer_width}-bit pointers",
                    object.name
                ))
                .at(object.span.clone(), "declared here")
                .help("pass it as a slice or a pointer, which gets a memory port"));
            }
        }
        Ok(Self { pointer_width, window, tag })
    }

    pub(crate) fn base(&self, object: ObjectId) -> u128 {
        ((1 << PREFIX) - 1) << (self.pointer_width - PREFIX)
            | (object.index() as u128) << self.window
            | 1 << (self.window - 1)
    }

    /// The size up to which an object of unstated size fits its window.
    pub(crate) fn largest_object(&self) -> u64 {
        1 << (self.window - SPARE)
    }

    pub(crate) fn bases(
        &self,
        graph: &Graph,
        is_virtual: impl Fn(ObjectId) -> bool,
    ) -> SecondaryMap<ObjectId, Interval> {
        let mut bases = SecondaryMap::new();
        for object in graph.tables.objects.keys().filter(|object| is_virtual(*object)) {
            bases[object] = Interval::exactly(self.base(object) as i128);
        }
        bases
    }
}
