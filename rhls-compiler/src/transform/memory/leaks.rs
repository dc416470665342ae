//! Finds the caller's objects whose address the kernel keeps in its own memory, and reads back as a number.
//!
//! The points-to analysis ignores fields, so to it every integer beside a pointer may be that pointer. Here a read
//! holds an address only if its bytes may be those that an address was written to.
//!
//! With `struct { int *p; long n; } s = { a, 4 }`, using `s.n` as a number is harmless. Copying the bytes of `s.p`
//! into a number shows the address of `a`, which must then be the real one.

use std::collections::{BTreeSet, HashMap};

use cranelift_entity::SecondaryMap;

use super::accesses::{Accesses, Use};
use crate::analysis::linear::Footprints;
use crate::analysis::points_to::{PointsTo, Target};
use crate::analysis::range::Ranges;
use crate::base::interval::Interval;
use crate::base::logic::{Kind, Pure, Value};
use crate::ir::form::Residue;
use crate::ir::layout::Layout;
use crate::ir::operands;
use crate::ir::{ChannelId, Graph, ObjectId, Op, Origin};

type Objects = BTreeSet<ObjectId>;

/// Some bytes of one of the kernel's own objects, over all runs of an access.
#[derive(Clone, Copy)]
struct Bytes {
    object: ObjectId,
    offsets: Interval,
    residue: Residue,
    size: u64,
}

impl Bytes {
    fn may_overlap(&self, other: &Self) -> bool {
        let starts_before_end =
            |own: &Self, other: &Self| own.offsets.low < other.offsets.high.saturating_add(other.size.into());
        self.object == other.object
            && starts_before_end(self, other)
            && starts_before_end(other, self)
            && self.residue.may_overlap(self.size, other.residue, other.size)
    }
}

struct Finder<'a> {
    graph: &'a Graph,
    points_to: &'a PointsTo,
    /// Of each access of an own object that may hold one of the caller's addresses.
    touched: HashMap<Value, Vec<Bytes>>,
    /// The addresses in initialisers.
    initial: Vec<(Bytes, ObjectId)>,
    /// The caller's objects that each value has a part of the address of. For a write, those of its data.
    holds: SecondaryMap<Value, Objects>,
    queued: SecondaryMap<ChannelId, Objects>,
}

pub(super) fn find(
    graph: &Graph,
    points_to: &PointsTo,
    ranges: &Ranges,
    layout: &Layout,
    accesses: &Accesses,
) -> Objects {
    let mut finder = Finder {
        graph,
        points_to,
        touched: HashMap::new(),
        initial: Vec::new(),
        holds: SecondaryMap::new(),
        queued: SecondaryMap::new(),
    };
    let mut footprints = Footprints::new(graph, ranges);
    for (id, object) in &graph.tables.objects {
        let uses = accesses.of(Target::Object(id));
        let may_read_address = |access: &Use| !access.writes && !finder.outside_targets(access.node).is_empty();
        if object.has_address_outside() || !uses.iter().any(may_read_address) {
            continue;
        }
        for access in uses {
            let footprint = footprints.of(operands::address(graph, access.node), 1);
            let residue = footprint.moved(-(layout.base(id) as i128)).residue();
            let bytes = Bytes { object: id, offsets: access.offsets, residue, size: access.size };
            finder.touched.entry(access.node).or_default().push(bytes);
        }
        finder.note_initialiser(id);
    }
    if finder.touched.is_empty() {
        return Objects::new();
    }
    while finder.sweep() {}
    finder.used_as_numbers()
}

impl Finder<'_> {
    fn note_initialiser(&mut self, object: ObjectId) {
        let tables = &self.graph.tables;
        let Origin::Static { pointers, .. } = &tables.objects[object].origin else { return };
        for &(offset, target, _distance) in pointers {
            if tables.objects[target].has_address_outside() {
                let bytes = Bytes {
                    object,
                    offsets: Interval::exactly(offset.into()),
                    residue: Residue { remainder: offset.into(), modulus: 0 },
                    size: (tables.pointer_width / 8).into(),
                };
                self.initial.push((bytes, target));
            }
        }
    }

    fn outside_targets(&self, value: Value) -> Objects {
        self.points_to.get(value).objects().filter(|it| self.graph.tables.objects[*it].has_address_outside()).collect()
    }

    fn values(&self) -> impl Iterator<Item = Value> + use<'_> {
        self.graph.regions.values().flat_map(|region| region.variables.iter().chain(&region.nodes)).copied()
    }

    fn held_by_any(&self, values: impl IntoIterator<Item = Value>) -> Objects {
        values.into_iter().flat_map(|value| self.holds[value].iter().copied()).collect()
    }

    /// What the bytes of `read` may have been given.
    fn stored_under(&self, read: Value) -> Objects {
        let mut found = Objects::new();
        for bytes in self.touched.get(&read).into_iter().flatten() {
            for (&access, touched) in &self.touched {
                let is_write = self.graph.width(access) == 0;
                if is_write && !self.holds[access].is_empty() && touched.iter().any(|other| other.may_overlap(bytes)) {
                    found.extend(&self.holds[access]);
                }
            }
            for (pointer, target) in &self.initial {
                if pointer.may_overlap(bytes) {
                    found.insert(*target);
                }
            }
        }
        found
    }

    /// Says whether anything new was found.
    fn sweep(&mut self) -> bool {
        let graph = self.graph;
        let mut changed = false;
        for value in self.values().collect::<Vec<_>>() {
            let found = match (&graph[value].kind, &graph[value].inputs[..]) {
                (Kind::Other(Op::Read(access)), _) if !access.pointer => self.stored_under(value),
                (Kind::Other(Op::Base(_) | Op::Read(_)), _) => self.outside_targets(value),
                (Kind::Other(Op::Offset), &[pointer, _distance]) => self.holds[pointer].clone(),
                (Kind::Other(Op::Write(_)), &[_guard, _address, data]) => self.holds[data].clone(),
                (Kind::Other(Op::Pop(channel)), _) => self.queued[*channel].clone(),
                (Kind::Other(Op::Push(channel)), &[_guard, data]) => {
                    self.queued[*channel].extend(&self.holds[data]);
                    self.holds[data].clone()
                }
                (Kind::Other(Op::Variable), _) => {
                    let scope = graph[value].scope;
                    let position = graph.variable_index(scope, value).expect("a variable of its region");
                    self.held_by_any(graph.sources(scope, position))
                }
                (Kind::Other(Op::Final), inputs) => self.held_by_any(inputs.iter().copied()),
                (Kind::Pure(op), inputs) if only_moves_bits(op) => self.held_by_any(inputs.iter().copied()),
                _ => continue,
            };
            changed |= !found.is_subset(&self.holds[value]);
            self.holds[value].extend(found);
        }
        changed
    }

    /// Whether `node` does more with its input number `at` than to move it or to follow it.
    fn looks_at(&self, node: Value, at: usize) -> bool {
        const DATA_OF_WRITE: usize = 2;
        const DISTANCE_OF_OFFSET: usize = 1;
        let graph = self.graph;
        match &graph[node].kind {
            Kind::Pure(op) => !only_moves_bits(op),
            Kind::Other(Op::Write(_)) => {
                let is_visible = |place| match place {
                    Target::Object(object) => graph.tables.objects[object].passing().is_some(),
                    _ => true,
                };
                at == DATA_OF_WRITE && self.points_to.accessed_by(graph, node).places().any(is_visible)
            }
            Kind::Other(Op::Push(channel)) => graph.tables.channels[*channel].port().is_some(),
            Kind::Other(Op::Offset) => at == DISTANCE_OF_OFFSET,
            Kind::Other(op) => matches!(op, Op::Operator(_) | Op::Module { .. } | Op::Print(_)),
        }
    }

    /// The uses of what is sure to be an address are judged elsewhere, and more finely.
    fn used_as_numbers(&self) -> Objects {
        let mut found = Objects::new();
        for node in self.values() {
            for (at, &input) in self.graph[node].inputs.iter().enumerate() {
                let is_whole = self.graph.width(input) == self.graph.tables.pointer_width;
                let is_address = is_whole && !self.points_to.get(input).contains(Target::Number);
                if !is_address && !self.holds[input].is_empty() && self.looks_at(node, at) {
                    found.extend(&self.holds[input]);
                }
            }
        }
        found
    }
}

fn only_moves_bits(op: &Pure) -> bool {
    matches!(op, Pure::Select | Pure::OneHot | Pure::Concat | Pure::Extract(_))
}
