//! Lists the reads and writes of each place.

use std::collections::BTreeMap;

use super::words::granule;
use crate::analysis::points_to::{PointsTo, Target};
use crate::analysis::range::Ranges;
use crate::base::interval::Interval;
use crate::base::logic::Value;
use crate::base::{Diagnostic, Diagnostics};
use crate::ir::layout::Layout;
use crate::ir::operands::{self, ByteOperands};
use crate::ir::{Graph, Object, ObjectId, Op, Origin};
use crate::spec::signature::Type;

/// A read or a write, as one of the places that it may reach sees it.
#[derive(Clone, Copy)]
pub(super) struct Use {
    pub(super) node: Value,
    pub(super) writes: bool,
    pub(super) volatile: bool,
    /// In bytes.
    pub(crate) size: u64,
    pub(super) align: u32,
    /// Its own strobes, if it is of an [`Op::Block`].
    pub(super) strobes: Option<Value>,
    /// Of its first byte from the start of the object.
    pub(super) offsets: Interval,
}

impl Use {
    /// The read or write `node`, as a use of `object` at its virtual address, or else of real memory.
    pub(crate) fn new(
        graph: &Graph,
        points_to: &PointsTo,
        ranges: &Ranges,
        layout: &Layout,
        node: Value,
        object: Option<ObjectId>,
    ) -> Self {
        let Some(Op::Read(access) | Op::Write(access)) = graph.other(node) else { unreachable!("a read or a write") };
        let ByteOperands { address, data, .. } = ByteOperands::new(&graph[node].inputs);
        let size = u64::from(operands::size(graph, node));
        let offsets = match object {
            Some(object) => {
                let from_base = ranges.get(address).add(Interval::exactly(-(layout.base(object) as i128)));
                from_base.read(true, graph.tables.pointer_width)
            }
            None => Interval::ANY,
        };
        let strobes = operands::block_strobes(graph, node);
        let align = match offsets.single() {
            _ if strobes.is_some() => access.align,
            // A known offset says more than the source promised, or less if the object itself is not aligned.
            Some(offset) => 1 << offset.trailing_zeros().min(16),
            None => {
                let objects = points_to.get(address).objects().map(|object| &graph.tables.objects[object]);
                objects.filter_map(|object| packing(object, size)).fold(access.align, u32::min)
            }
        };
        Self { node, writes: data.is_some(), volatile: access.volatile, size, align, strobes, offsets }
    }

    /// The size of the parts that it is made in, none of which crosses a word.
    pub(super) fn part_bytes(&self, word_bytes: u32) -> u32 {
        // No word is smaller than a block.
        if self.strobes.is_some() { self.size as u32 } else { granule(self.size, self.align.min(word_bytes)) }
    }

    /// Whether it is sure to stay within the first `size` bytes.
    pub(crate) fn within(&self, size: u64) -> bool {
        self.offsets.low >= 0 && self.offsets.high <= i128::from(size) - i128::from(self.size)
    }
}

/// The alignment of the records in `object`, if it has any that `size` bytes can be a member of.
///
/// A pointer to a member of a packed struct claims more. That is undefined, but works on most processors.
pub(super) fn packing(object: &Object, size: u64) -> Option<u32> {
    let align = match &object.origin {
        Origin::Outside { ty, .. } if let Type::Struct { align, .. } = ty.innermost() => *align,
        _ => *object.strides.last().filter(|stride| **stride > size)?,
    };
    Some(1 << align.trailing_zeros().min(16))
}

pub(super) struct Accesses {
    by_place: BTreeMap<Target, Vec<Use>>,
}

impl Accesses {
    pub(crate) fn of(&self, place: Target) -> &[Use] {
        self.by_place.get(&place).map_or(&[], Vec::as_slice)
    }
}

pub(super) fn collect(
    graph: &Graph,
    points_to: &PointsTo,
    ranges: &Ranges,
    layout: &Layout,
) -> Result<Accesses, Diagnostics> {
    let mut by_place = BTreeMap::<Target, Vec<Use>>::new();
    let mut errors = Vec::new();
    for node in operands::reads_and_writes(graph) {
        let targets = points_to.accessed_by(graph, node);
        for place in targets.places() {
            by_place.entry(place).or_default().push(Use::new(graph, points_to, ranges, layout, node, place.object()));
        }
        if !targets.has_place() && (targets.contains(Target::Number) || targets.contains(Target::Forged)) {
            errors.push(
                Diagnostic::error("this address is made from an integer, so no memory of the kernel holds it")
                    .at(graph[node].span.clone(), "accessed here")
                    .help("pass the address as a pointer argument"),
            );
        }
    }
    Diagnostics::check(errors)?;
    Ok(Accesses { by_place })
}
