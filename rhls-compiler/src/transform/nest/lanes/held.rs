//! Keeps the elements that a stretch of straight code has touched, so that its lanes read and write each only once.
//!
//! ```text
//! c[j] += x; if (more) c[j] += y;    =>    t = c[j] + x; c[j] = more ? t + y : t;
//! ```

use indexmap::IndexMap;

use crate::base::Span;
use crate::base::logic::Value;
use crate::ir::{Access, Graph, Op};

/// The element `varying + fixed` of an array.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Location {
    /// The address of its element 0. In one nest, arrays with different starts do not overlap.
    pub(super) start: Value,
    pub(super) element_bytes: u32,
    pub(super) varying: Value,
    pub(super) fixed: i128,
}

impl Location {
    pub(super) fn read(self, graph: &mut Graph, guard: Value) -> Value {
        let address = self.address(graph);
        graph.unique(Op::Read(self.access()), 8 * self.element_bytes, &[guard, address])
    }

    pub(super) fn write(self, graph: &mut Graph, guard: Value, value: Value) {
        let address = self.address(graph);
        graph.unique(Op::Write(self.access()), 0, &[guard, address, value]);
    }

    fn access(self) -> Access {
        Access { align: self.element_bytes, pointer: false, volatile: false }
    }

    fn address(self, graph: &mut Graph) -> Value {
        let width = graph.tables.pointer_width;
        let index = graph.add_int(self.varying, self.fixed);
        let bytes = graph.scaled(index, self.element_bytes.ilog2());
        let bytes = graph.resize(bytes, width);
        graph.offset(self.start, bytes)
    }

    /// Whether the two may be one element, although they are not known to be.
    fn may_hide(self, other: Self) -> bool {
        self.start == other.start && self.varying != other.varying
    }
}

/// A value that an element has if `guard` holds.
#[derive(Clone, Copy)]
struct Guarded {
    guard: Value,
    value: Value,
}

#[derive(Default)]
pub(super) struct Held {
    /// What has been read from memory.
    read: IndexMap<Location, Vec<Guarded>>,
    /// What is still to be written, and where the source does that.
    unwritten: IndexMap<Location, (Guarded, Option<Span>)>,
}

impl Held {
    pub(super) fn read(&mut self, graph: &mut Graph, location: Location, guard: Value) -> Value {
        self.write_back(graph, |other| location.may_hide(other));
        let Some(&(newer, _)) = self.unwritten.get(&location) else { return self.in_memory(graph, location, guard) };
        if graph.implies(guard, newer.guard) {
            return newer.value;
        }
        let older = self.in_memory(graph, location, guard);
        graph.select(newer.guard, newer.value, older)
    }

    pub(super) fn write(&mut self, graph: &mut Graph, location: Location, guard: Value, value: Value) {
        self.write_back(graph, |other| location.may_hide(other));
        let merged = match self.unwritten.get(&location) {
            Some(&(older, _)) if !graph.implies(older.guard, guard) => {
                let either = if graph.implies(guard, older.guard) { older.guard } else { graph.or(older.guard, guard) };
                Guarded { guard: either, value: graph.select(guard, value, older.value) }
            }
            _ => Guarded { guard, value },
        };
        self.unwritten.insert(location, (merged, graph.span.clone()));
    }

    /// Ends the stretch.
    pub(super) fn finish(&mut self, graph: &mut Graph) {
        self.write_back(graph, |_| true);
        self.read.clear();
    }

    fn in_memory(&mut self, graph: &mut Graph, location: Location, guard: Value) -> Value {
        let earlier = self.read.entry(location).or_default();
        if let Some(known) = earlier.iter().find(|known| graph.implies(guard, known.guard)) {
            return known.value;
        }
        let value = location.read(graph, guard);
        earlier.push(Guarded { guard, value });
        value
    }

    fn write_back(&mut self, graph: &mut Graph, is_due: impl Fn(Location) -> bool) {
        let own_span = graph.span.clone();
        for (location, (Guarded { guard, value }, span)) in self.unwritten.extract_if(.., |it, _| is_due(*it)) {
            graph.span = span;
            location.write(graph, guard, value);
            self.read.retain(|other, _| *other != location && !location.may_hide(*other));
        }
        graph.span = own_span;
    }
}
