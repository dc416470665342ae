//! Keeps the elements that a stretch of straight code has touched, so that its lanes read and write each only once.
//!
//! ```text
//! c[j] += x; if (more) c[j] += y;    =>    t = c[j] + x; c[j] = more ? t + y : t;
//! ```

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::gate::gated;
use crate::base::Span;
use crate::base::logic::Value;
use crate::ir::Graph;
use crate::transform::nest::location::Location;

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
    /// The elements that have been asked for, by the start of their array.
    asked: HashMap<Value, IndexSet<Location>>,
}

impl Held {
    /// The value is `needed` only if `guard` holds too, and the memory is read whenever that does.
    pub(super) fn read(&mut self, graph: &mut Graph, location: Location, needed: Value, guard: Value) -> Value {
        self.write_back(graph, |other| location.may_hide(other));
        let Some(&(newer, _)) = self.unwritten.get(&location) else { return self.in_memory(graph, location, guard) };
        if graph.implies(needed, newer.guard) {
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
                Guarded { guard: either, value: gated(graph, guard, value, older.value) }
            }
            _ => Guarded { guard, value },
        };
        self.unwritten.insert(location, (merged, graph.span.clone()));
    }

    /// How many other elements of its array the stretch has asked for before `location`.
    pub(super) fn turn_of(&mut self, location: Location) -> usize {
        self.asked.entry(location.start).or_default().insert_full(location).0
    }

    /// Ends the stretch.
    pub(super) fn finish(&mut self, graph: &mut Graph) {
        self.write_back(graph, |_| true);
        self.read.clear();
        self.asked.clear();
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
