//! Removes the local variables that only carry bytes from a write to the reads just after it.
//!
//! LLVM leaves those whose integers are no whole number of bytes, such as the product of two `ap_fixed`. They would
//! become wires later anyway, but until then they hide the arithmetic of a loop and seem to tie its iterations together.
//!
//! ```text
//! *(i72 *)t = x; low = *(i64 *)t; high = *(i64 *)(t + 8);    =>    low = x[0..64]; high = x[64..72];
//! ```

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use crate::analysis::induction::split_constant;
use crate::base::logic::Value;
use crate::ir::operands::{self, ByteOperands};
use crate::ir::{Graph, ObjectId, Op, Origin, Rebuilder, Rewrite, rebuild};

/// None if there is no such variable.
pub(crate) fn forward(graph: &Graph) -> Option<Graph> {
    let mut by_object = BTreeMap::<ObjectId, Vec<Access>>::new();
    for node in operands::reads_and_writes(graph) {
        if let Some((object, access)) = Access::of(graph, node) {
            by_object.entry(object).or_default().push(access);
        }
    }
    let shown = with_address_shown(graph, &by_object);
    let mut forwarding = Forwarding::default();
    for (object, accesses) in by_object.iter().filter(|(object, _)| !shown.contains(object)) {
        let is_plain_local = matches!(graph.tables.objects[*object].origin, Origin::Local)
            && graph.tables.objects[*object].directives.is_empty();
        if is_plain_local && let Some(sources) = sources(graph, accesses) {
            forwarding.sources.extend(sources);
            forwarding.writes.extend(accesses.iter().filter(|it| it.is_write).map(|it| it.node));
        }
    }
    (!forwarding.sources.is_empty()).then(|| rebuild(graph, &mut forwarding))
}

/// A read or a write at a constant place in an object.
#[derive(Clone)]
struct Access {
    node: Value,
    is_write: bool,
    bytes: Range<i128>,
}

impl Access {
    fn of(graph: &Graph, node: Value) -> Option<(ObjectId, Self)> {
        let Some(Op::Read(promised) | Op::Write(promised)) = graph.other(node) else { return None };
        let ByteOperands { address, data, .. } = ByteOperands::new(&graph[node].inputs);
        let (object, start) = place(graph, address)?;
        let bytes = start..start + i128::from(operands::size(graph, node));
        let size = i128::from(graph.tables.objects[object].size?);
        (start >= 0 && bytes.end <= size && !promised.pointer && !promised.volatile)
            .then_some((object, Self { node, is_write: data.is_some(), bytes }))
    }
}

fn place(graph: &Graph, address: Value) -> Option<(ObjectId, i128)> {
    let (base, offset) = split_constant(graph, address);
    if let Some(&Op::Base(object)) = graph.other(base) { Some((object, offset)) } else { None }
}

/// The objects whose address is used for more than their `accesses`.
fn with_address_shown(graph: &Graph, accesses: &BTreeMap<ObjectId, Vec<Access>>) -> BTreeSet<ObjectId> {
    let plain: BTreeSet<Value> = accesses.values().flatten().map(|access| access.node).collect();
    let mut used: Vec<Value> = graph.outputs.iter().map(|(_, value)| *value).collect();
    for region in graph.regions.values() {
        used.extend(&region.next);
        for &node in region.nodes.iter().filter(|node| place(graph, **node).is_none()) {
            match plain.contains(&node) {
                true => used.extend(ByteOperands::new(&graph[node].inputs).data),
                false => used.extend(&graph[node].inputs),
            }
        }
    }
    used.into_iter().filter_map(|value| Some(place(graph, value)?.0)).collect()
}

/// A read, and the write that it gets its bytes from.
struct Source {
    read: Access,
    write: Access,
}

/// None unless one write is all there is, and it is sure to come before each read, in the same region.
fn sources(graph: &Graph, accesses: &[Access]) -> Option<Vec<(Value, Source)>> {
    let (write, reads) = accesses.split_first().filter(|(first, _)| first.is_write)?;
    let follows = |read: &Access| {
        let is_sure = graph.implies(operands::guard(graph, read.node), operands::guard(graph, write.node));
        !read.is_write
            && graph[read.node].scope == graph[write.node].scope
            && is_sure
            && read.bytes.start >= write.bytes.start
    };
    reads
        .iter()
        .map(|read| follows(read).then(|| (read.node, Source { read: read.clone(), write: write.clone() })))
        .collect()
}

#[derive(Default)]
struct Forwarding {
    sources: HashMap<Value, Source>,
    writes: BTreeSet<Value>,
}

impl Rewrite for Forwarding {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        if self.writes.contains(&node) {
            return rebuilder.new.int(0, 0);
        }
        let Some(Source { read, write }) = self.sources.get(&node) else { return rebuilder.copy(node) };
        let written = rebuilder.value(operands::data(rebuilder.old, write.node));
        // What lies beyond the written bytes is padding.
        let [start, end] = [read.bytes.start, read.bytes.end].map(|byte| 8 * (byte - write.bytes.start) as u32);
        let padded = rebuilder.new.resize(written, end);
        rebuilder.new.above(padded, start)
    }
}
