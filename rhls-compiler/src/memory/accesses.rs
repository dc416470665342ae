//! Lists the reads and writes of each place.

use std::collections::BTreeMap;

use super::Layout;
use super::words::granule;
use crate::analysis::interval::Interval;
use crate::analysis::points_to::{PointsTo, Target};
use crate::analysis::range::Ranges;
use crate::graph::{Graph, Object, ObjectId, Op, Origin};
use crate::logic::Value;
use crate::signature::Type;
use crate::{Diagnostic, Diagnostics};

#[derive(Clone, Copy)]
pub(super) struct Use {
    pub(super) node: Value,
    pub(super) writes: bool,
    /// In bytes.
    pub(super) size: u64,
    align: u32,
    /// Of its first byte from the start of the object.
    pub(super) offsets: Interval,
}

impl Use {
    /// The read or write `node`, as a use of `object` at its virtual address, or else of real memory.
    pub(super) fn new(
        graph: &Graph,
        points_to: &PointsTo,
        ranges: &Ranges,
        layout: &Layout,
        node: Value,
        object: Option<ObjectId>,
    ) -> Option<Self> {
        let inputs = &graph[node].inputs;
        let (access, writes, width) = match graph.other(node)? {
            Op::Read(access) => (access, false, graph.width(node)),
            Op::Write(access) => (access, true, graph.width(inputs[2])),
            _ => return None,
        };
        let from_base = |object| ranges.get(inputs[1]).add(Interval::exactly(-(layout.base(object) as i128)));
        let offsets = object.map_or(Interval::ANY, |object| from_base(object).read(true, graph.tables.pointer_width));
        let size = u64::from(width / 8);
        let objects = points_to.get(inputs[1]).objects().map(|object| &graph.tables.objects[object]);
        let believed = objects.filter_map(|object| packing(object, size)).fold(access.align, u32::min);
        // A known offset says more than the source promised, or less if the object itself is not aligned.
        let align = offsets.single().map_or(believed, |offset| 1 << offset.trailing_zeros().min(16));
        Some(Self { node, writes, size, align, offsets })
    }

    /// The size of the parts that it is made in, none of which crosses a word.
    pub(super) fn piece(&self, word: u32) -> u32 {
        granule(self.size, self.align.min(word))
    }

    /// Whether it is sure to stay within the first `size` bytes.
    pub(super) fn within(&self, size: u64) -> bool {
        self.offsets.low >= 0 && self.offsets.high <= i128::from(size) - i128::from(self.size)
    }
}

/// The alignment of the records in `object`, if it has any that `size` bytes can be a member of.
///
/// A pointer to a member of a packed struct claims more. That is undefined, but works on most processors.
fn packing(object: &Object, size: u64) -> Option<u32> {
    let align = match &object.origin {
        Origin::Outside { ty, .. } if let Type::Struct { align, .. } = ty.innermost() => *align,
        _ => *object.strides.last().filter(|stride| **stride > size)?,
    };
    Some(1 << align.trailing_zeros().min(16))
}

pub(super) struct Accesses(BTreeMap<Target, Vec<Use>>);

impl Accesses {
    pub(super) fn of(&self, place: Target) -> &[Use] {
        self.0.get(&place).map_or(&[], Vec::as_slice)
    }
}

pub(super) fn collect(
    graph: &Graph,
    points_to: &PointsTo,
    ranges: &Ranges,
    layout: &Layout,
) -> Result<Accesses, Diagnostics> {
    let (mut all, mut errors) = (BTreeMap::<Target, Vec<Use>>::new(), Vec::new());
    for (node, _) in graph.operations().filter(|(_, op)| matches!(op, Op::Read(_) | Op::Write(_))) {
        let targets = points_to.get(graph[node].inputs[1]);
        for place in targets.places() {
            let object = if let Target::Object(object) = place { Some(object) } else { None };
            let found = Use::new(graph, points_to, ranges, layout, node, object).expect("a read or a write");
            all.entry(place).or_default().push(found);
        }
        if targets.places().next().is_none() && (targets.contains(Target::Number) || targets.contains(Target::Forged)) {
            errors.push(
                Diagnostic::error("this address is made from an integer, so no memory of the kernel holds it")
                    .at(graph[node].span.clone(), "accessed here")
                    .help("pass the address as a pointer argument"),
            );
        }
    }
    Diagnostics::check(errors).map(|()| Accesses(all))
}
