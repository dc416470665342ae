//! Expands `memcpy`, `memmove` and `memset` into reads and writes of whole words.
//!
//! ```text
//! memcpy(a, b, 8);        =>    x = b[0]; y = b[1]; a[0] = x; a[1] = y;
//! memcpy(a, b, 4 * n);    =>    for (i = 0; i < n; i++) a[i] = b[i];
//! ```

use super::Storage;
use super::placement::LARGEST_ON_WIRES;
use super::words::{WordSizes, granule};
use crate::analysis::points_to::{PointsTo, Target, Targets, may_be_in_world};
use crate::base::bits::Bits;
use crate::base::logic::Value;
use crate::ir::{Access, Aliasing, Facts, Graph, Op, Rebuilder, Rewrite, rebuild};
use crate::spec::signature::Passing;

pub(super) fn expand(graph: &Graph, points_to: &PointsTo, word_sizes: &WordSizes, storage: Storage) -> Graph {
    rebuild(graph, &mut Expander { points_to, word_sizes, storage })
}

struct Expander<'a> {
    storage: Storage,
    points_to: &'a PointsTo,
    word_sizes: &'a WordSizes,
}

/// One copy or fill, in the new graph.
struct Transfer {
    destination: Value,
    source: Source,
    /// The bytes that one access moves.
    chunk: u32,
    access: Access,
}

#[derive(Clone, Copy)]
enum Source {
    Address(Value),
    Byte(Value),
}

impl Transfer {
    fn read(&self, graph: &mut Graph, guard: Value, offset: Value) -> Value {
        match self.source {
            Source::Byte(byte) => graph.concat(&vec![byte; self.chunk as usize]),
            Source::Address(start) => {
                let address = graph.offset(start, offset);
                graph.unique(Op::Read(self.access), self.chunk * 8, &[guard, address])
            }
        }
    }

    fn write(&self, graph: &mut Graph, guard: Value, offset: Value, value: Value) {
        let address = graph.offset(self.destination, offset);
        graph.unique(Op::Write(self.access), 0, &[guard, address, value]);
    }

    /// Reading everything first makes overlap harmless.
    fn unrolled(&self, graph: &mut Graph, guard: Value, count: u64) {
        let offsets: Vec<Value> =
            (0..count).map(|at| graph.int_like(self.destination, at * u64::from(self.chunk))).collect();
        let values: Vec<Value> = offsets.iter().map(|offset| self.read(graph, guard, *offset)).collect();
        for (offset, value) in offsets.into_iter().zip(values) {
            self.write(graph, guard, offset, value);
        }
    }

    fn looped(&self, graph: &mut Graph, guard: Value, count: Value, may_overlap: bool) {
        let is_not_empty = graph.nonzero(count);
        let always = graph.flag(true);
        let guard = graph.and(guard, is_not_empty);
        // A move to higher addresses starts at the end, so that it reads each word before it overwrites it.
        let backwards = match self.source {
            Source::Address(source) if may_overlap => graph.ult(source, self.destination),
            _ => graph.flag(false),
        };
        let parent = graph.scope;
        let span = graph.span.clone();
        let name = graph.regions[parent].facts.name.clone();
        graph.open(parent, Facts { name, span, ..Facts::default() });

        let done = graph.variable(graph.width(count));
        let next = graph.add_int(done, 1);
        let from_end = graph.sub(count, next);
        let index = graph.select(backwards, from_end, done);
        let offset = graph.scaled(index, self.chunk.ilog2());
        let value = self.read(graph, always, offset);
        self.write(graph, always, offset, value);
        let again = graph.ult(next, count);
        let first = graph.int_like(count, 0);
        graph.close_loop(guard, &[(first, next)], again);
    }
}

/// Whether other names may lead to the same memory as `targets`.
fn may_have_aliases(graph: &Graph, targets: &Targets) -> bool {
    targets.places().any(|place| match place {
        Target::Object(object) => {
            let object = &graph.tables.objects[object];
            matches!(object.aliasing(), Aliasing::Possible | Aliasing::Declared) || may_be_in_world(&object.origin)
        }
        _ => true,
    })
}

impl Rewrite for Expander<'_> {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let old = rebuilder.old;
        let Some(op @ &(Op::Copy { align, volatile, .. } | Op::Fill { align, volatile })) = old.other(node) else {
            return rebuilder.copy(node);
        };
        let [_, old_destination, old_source, _] = old[node].inputs[..] else { unreachable!("four inputs") };
        let to = self.points_to.get(old_destination);
        let from = self.points_to.get(old_source);
        let [guard, destination, source, length] = rebuilder.inputs(node)[..] else { unreachable!("four inputs") };
        let graph = &mut rebuilder.new;

        let divides_length = 1 << graph.trailing_zeros(length).min(8);
        let chunk = granule(divides_length, align.min(self.word_sizes.smallest(to)));
        let count = graph.above(length, chunk.ilog2());
        let transfer = Transfer {
            destination,
            source: if matches!(op, Op::Copy { .. }) { Source::Address(source) } else { Source::Byte(source) },
            chunk,
            access: Access { align: chunk, pointer: false, volatile },
        };

        let is_watched = volatile || old.tables.has_endless_loop;
        let is_on_ports =
            to.objects().chain(from.objects()).any(|it| old.tables.objects[it].passing() == Some(Passing::Value));
        let most_unrolled =
            if is_on_ports { self.storage.longest_unrolled_copy_on_ports } else { self.storage.longest_unrolled_copy };
        if is_watched && let Some(bytes @ 1..=LARGEST_ON_WIRES) = graph.bits(length).map(Bits::saturated) {
            // Others may watch a small value on wires, and must not see half of it assigned.
            Transfer { chunk: bytes as u32, ..transfer }.unrolled(graph, guard, 1);
        } else if let Some(count) = graph.bits(count).map(Bits::saturated)
            && count <= most_unrolled
        {
            transfer.unrolled(graph, guard, count);
        } else {
            let is_move = matches!(op, Op::Copy { overlaps: true, .. });
            let may_share_memory = to.meets(from) || may_have_aliases(old, to) && may_have_aliases(old, from);
            transfer.looped(graph, guard, count, is_move && may_share_memory);
        }
        graph.int(0, 0)
    }
}
