//! Turns a loop that fills one row after another into one fill. Rust clears an array of arrays in that way.
//!
//! ```text
//! for (i = 0; i < 8; i++) memset(a + 16 * i, 0, 16);    =>    memset(a, 0, 128);
//! ```
//!
//! Also makes a fill of each copy from a local that is only ever filled, which is how Rust clears a third dimension. And it
//! drops the fill of a local array that is all written again before it is read, as Rust has to write one.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::analysis::arrays::Touch;
use crate::analysis::linear::Footprints;
use crate::analysis::range::Ranges;
use crate::analysis::{arrays, induction};
use crate::base::logic::{Scope, Value};
use crate::ir::form::AtomId;
use crate::ir::rebuild::{Finals, Splice};
use crate::ir::{Graph, Op, Origin, Rebuilder, Rewrite, operands, rebuild};

/// None if there is no such loop.
pub(crate) fn merge(graph: &Graph) -> Option<Graph> {
    let candidates: Vec<(Scope, Value)> =
        graph.live_regions().filter_map(|it| Some((it, only_fill(graph, it)?))).collect();
    if candidates.is_empty() {
        return None;
    }
    let (ranges, finals) = (Ranges::of_bytes(graph), Finals::of(graph));
    let mut footprints = Footprints::new(graph, &ranges);
    let mut lengths = BTreeMap::new();
    for (body, fill) in candidates {
        if finals.after(operands::loop_node(graph, body)).is_empty() {
            lengths.extend(whole_length(graph, &ranges, &mut footprints, fill).map(|length| (body, length)));
        }
    }
    (!lengths.is_empty()).then(|| rebuild(graph, &mut Merging { lengths }))
}

/// None if there is no such local.
pub(crate) fn forward(graph: &Graph) -> Option<Graph> {
    graph.operations().find(|(_, op)| matches!(op, Op::Fill { .. }))?;
    let mut forwarding = Forwarding { bytes: HashMap::new(), dropping: Dropping { dead: HashSet::new() } };
    for (id, touches) in arrays::touches(graph).iter() {
        let (writes, reads): (Vec<&Touch>, Vec<&Touch>) = touches.iter().partition(|touch| touch.is_write);
        let Some(byte) = writes.first().and_then(|first| constant_byte(graph, first.node)) else { continue };
        let is_copy = |read: &&Touch| matches!(graph.other(read.node), Some(Op::Copy { volatile: false, .. }));
        if matches!(graph.tables.objects[id].origin, Origin::Local)
            && touches.iter().all(|touch| touch.is_exclusive)
            && writes.iter().all(|write| constant_byte(graph, write.node) == Some(byte))
            && reads.iter().all(is_copy)
        {
            forwarding.bytes.extend(reads.iter().map(|read| (read.node, byte)));
            forwarding.dropping.dead.extend(writes.iter().map(|write| write.node));
        }
    }
    (!forwarding.bytes.is_empty()).then(|| rebuild(graph, &mut forwarding))
}

/// What `write` fills memory with, if it does.
fn constant_byte(graph: &Graph, write: Value) -> Option<u64> {
    match (graph.other(write), &graph[write].inputs[..]) {
        (Some(Op::Fill { volatile: false, .. }), &[_guard, _address, byte, _length]) => {
            Some(graph.bits(byte)?.saturated())
        }
        _ => None,
    }
}

struct Forwarding {
    /// By copy.
    bytes: HashMap<Value, u64>,
    dropping: Dropping,
}

impl Rewrite for Forwarding {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let (Some(&byte), Some(&Op::Copy { align, .. }), &[guard, destination, _source, length]) =
            (self.bytes.get(&node), rebuilder.old.other(node), &rebuilder.inputs(node)[..])
        else {
            return self.dropping.node(rebuilder, node);
        };
        let byte = rebuilder.new.int(8, byte);
        rebuilder.new.unique(Op::Fill { align, volatile: false }, 0, &[guard, destination, byte, length])
    }
}

/// None if there is no such fill.
pub(crate) fn drop_overwritten(graph: &Graph) -> Option<Graph> {
    graph.operations().find(|(_, op)| matches!(op, Op::Fill { .. }))?;
    let touches = arrays::touches(graph);
    let locals = touches.iter().filter(|(id, _)| matches!(graph.tables.objects[*id].origin, Origin::Local));
    let dead: HashSet<Value> = locals.flat_map(|(id, touches)| arrays::needless_fills(graph, id, touches)).collect();
    (!dead.is_empty()).then(|| rebuild(graph, &mut Dropping { dead }))
}

/// Leaves out writes that nothing reads.
pub(crate) struct Dropping {
    pub(crate) dead: HashSet<Value>,
}

impl Rewrite for Dropping {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        // The source of a copy may be `volatile`.
        let is_watched = matches!(rebuilder.old.other(node), Some(Op::Copy { volatile: true, .. }));
        if self.dead.contains(&node) && !is_watched { rebuilder.new.int(0, 0) } else { rebuilder.copy(node) }
    }
}

/// The fill that is all that the loop `body` does.
fn only_fill(graph: &Graph, body: Scope) -> Option<Value> {
    let mut effects = graph.regions[body].nodes.iter().filter(|node| graph.other(**node).is_some_and(Op::is_effect));
    let fill = *effects.next().filter(|_| {
        graph.is_loop(body) && !graph.holds_process(body) && graph.regions[body].facts.directives.is_empty()
    })?;
    (matches!(graph.other(fill), Some(Op::Fill { volatile: false, .. })) && effects.next().is_none()).then_some(fill)
}

/// The bytes of all iterations, if each starts where the one before has ended.
fn whole_length(graph: &Graph, ranges: &Ranges, footprints: &mut Footprints, fill: Value) -> Option<u64> {
    let (body, &[guard, target, byte, length]) = (graph[fill].scope, &graph[fill].inputs[..]) else { return None };
    let length = graph.bits(length)?.saturated();
    let form = footprints.form_of(target);
    let mut step = 0;
    for (atom, coefficient) in &form.terms {
        let AtomId::Value(value) = atom.id else { return None };
        if graph[value].scope == body {
            step += coefficient * induction::counters(graph, body).find(|it| it.variable == value && !atom.wraps)?.step;
        }
    }
    let is_plain = graph.is_ones(guard) && graph[byte].scope != body && form.bits >= graph.tables.pointer_width;
    ranges.facts(graph, body).exact_trip_count()?.checked_mul(length).filter(|_| is_plain && step == length.into())
}

struct Merging {
    lengths: BTreeMap<Scope, u64>,
}

impl Rewrite for Merging {
    fn replace_loop(&mut self, rebuilder: &mut Rebuilder, site: Value) -> Option<Value> {
        let region = Some(rebuilder.old.entered(site)).filter(|body| self.lengths.contains_key(body))?;
        let inputs = rebuilder.inputs(site);
        rebuilder.splice(self, Splice { region, guard: inputs[0], arguments: &inputs[1..], wanted: &[] });
        Some(rebuilder.replace_finals(&[], &[]))
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let mut inputs = rebuilder.inputs(node);
        if let (Some(Op::Fill { .. }), Some(whole), [.., length]) =
            (rebuilder.old.other(node), self.lengths.get(&rebuilder.old[node].scope), &mut inputs[..])
        {
            *length = rebuilder.new.int_like(*length, *whole);
        }
        rebuilder.copy_with(node, inputs)
    }
}
