//! Expands `memcpy`, `memmove` and `memset` into reads and writes of whole words.

use super::words::{Words, granule};
use crate::analysis::points_to::PointsTo;
use crate::graph::{Access, Facts, Graph, Op, Pass, Rebuilder, rebuild};
use crate::logic::Value;
use crate::signature::Passing;

/// Longer copies become loops.
const MOST_WORDS_UNROLLED: u64 = 16;

pub(super) fn expand(graph: &Graph, points_to: &PointsTo, words: &Words) -> Graph {
    rebuild(graph, &mut Expander { points_to, words })
}

struct Expander<'a> {
    points_to: &'a PointsTo,
    words: &'a Words,
}

/// One copy or fill, in the new graph.
struct Transfer {
    destination: Value,
    /// An address if `copies`, else a byte.
    source: Value,
    copies: bool,
    chunk: u32,
}

impl Transfer {
    fn access(&self) -> Access {
        Access { align: self.chunk, pointer: false }
    }

    fn read(&self, graph: &mut Graph, guard: Value, offset: Value) -> Value {
        if !self.copies {
            return graph.concat(&vec![self.source; self.chunk as usize]);
        }
        let address = graph.offset(self.source, offset);
        graph.unique(Op::Read(self.access()), self.chunk * 8, &[guard, address])
    }

    fn write(&self, graph: &mut Graph, guard: Value, offset: Value, value: Value) {
        let address = graph.offset(self.destination, offset);
        graph.unique(Op::Write(self.access()), 0, &[guard, address, value]);
    }

    /// Reading everything first makes overlap harmless.
    fn unrolled(&self, graph: &mut Graph, guard: Value, count: u64) {
        let offsets: Vec<Value> =
            (0..count).map(|at| graph.int_like(self.destination, at * u64::from(self.chunk))).collect();
        let values: Vec<Value> = offsets.iter().map(|offset| self.read(graph, guard, *offset)).collect();
        offsets.into_iter().zip(values).for_each(|(offset, value)| self.write(graph, guard, offset, value));
    }

    fn looped(&self, graph: &mut Graph, guard: Value, count: Value, may_overlap: bool) {
        let (some, always) = (graph.nonzero(count), graph.flag(true));
        let guard = graph.and(guard, some);
        let backwards = if may_overlap { graph.ult(self.source, self.destination) } else { graph.flag(false) };
        let (parent, span) = (graph.scope, graph.span.clone());
        let name = graph.regions[parent].facts.name.clone();
        graph.open(parent, Facts { name, span, ..Facts::default() });

        let done = graph.variable(graph.width(count));
        let next = graph.add_int(done, 1);
        let from_end = graph.sub(count, next);
        let index = graph.select(backwards, from_end, done);
        let offset = graph.scaled(index, self.chunk.ilog2());
        let value = self.read(graph, always, offset);
        self.write(graph, always, offset, value);
        let (again, first) = (graph.ult(next, count), graph.int_like(count, 0));
        graph.close_loop(guard, &[(first, next)], again);
    }
}

impl Pass for Expander<'_> {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let old = rebuilder.old;
        let (align, copies, overlaps) = match old.other(node) {
            Some(&Op::Copy { align, overlaps }) => (align, true, overlaps),
            Some(&Op::Fill { align }) => (align, false, false),
            _ => return rebuilder.copy(node),
        };
        let [to, from] = [1, 2].map(|at| self.points_to.get(old[node].inputs[at]));
        let [guard, destination, source, length] = rebuilder.inputs(node)[..] else { unreachable!("four inputs") };
        let graph = &mut rebuilder.new;
        let chunk = granule(1 << graph.trailing_zeros(length).min(8), align.min(self.words.smallest(to)));
        let (transfer, count) = (Transfer { destination, source, copies, chunk }, graph.above(length, chunk.ilog2()));

        // A value on ports has all its words at hand at once.
        let on_ports =
            to.objects().chain(from.objects()).any(|it| old.tables.objects[it].passing() == Some(Passing::Value));
        let limit = if on_ports { 16 * MOST_WORDS_UNROLLED } else { MOST_WORDS_UNROLLED };
        match graph.bits(count).map(|count| count.saturated()).filter(|count| *count <= limit) {
            Some(count) => transfer.unrolled(graph, guard, count),
            None => transfer.looped(graph, guard, count, overlaps && to.meets(from)),
        }
        graph.int(0, 0)
    }
}
