//! Which elements of an array a buffer may read, whether or not the source does.
//!
//! A C array argument may be null, shorter than declared or longer, as long as a condition keeps the kernel inside it. So
//! its declared extent counts only where little depends on that.

use super::{Access, ArrayId, Nest};
use crate::base::interval::Interval;
use crate::base::logic::Value;
use crate::ir::{Graph, Op, operands};
use crate::spec::signature::Passing;

/// None unless there is such a range that holds every access of the nest that happens.
pub(super) fn of(graph: &Graph, nest: &Nest, id: ArrayId, is_on_bus: bool) -> Option<Interval> {
    let array = &nest.arrays[id];
    let object = &graph.tables.objects[array.object];
    let interval = |access: &Access| Some(access.element.as_ref()?.interval(&nest.loops));
    let all = nest.accesses_of(id).map(interval).collect::<Option<Vec<_>>>()?.into_iter().reduce(Interval::hull)?;

    let tests_only_counters = |access: &Access| follows_from_counters(graph, nest, operands::guard(graph, access.node));
    let is_whole = match object.passing() {
        None | Some(Passing::Value | Passing::Reference) => true,
        // Such tests keep a window inside an image, and a RAM has all its words anyway.
        Some(_) => !is_on_bus && nest.accesses_of(id).all(tests_only_counters),
    };
    if let Some(size) = object.size.filter(|_| is_whole && array.start.is_empty()) {
        return Some(Interval::new(0, i128::from(size / u64::from(array.element_bytes)) - 1));
    }
    // What lies between two elements of an object is part of it.
    let sure = nest.accesses_of(id).filter(|access| !access.is_conditional).filter_map(interval);
    sure.reduce(Interval::hull).filter(|sure| all.within(*sure))
}

fn follows_from_counters(graph: &Graph, nest: &Nest, value: Value) -> bool {
    let mut pending = vec![value];
    let mut seen = cranelift_entity::EntitySet::new();
    while let Some(value) = pending.pop() {
        match graph.other(value) {
            None if seen.insert(value) => pending.extend(&graph[value].inputs),
            None => {}
            Some(Op::Variable) if nest.loops.values().any(|owner| owner.counter(value).is_some()) => {}
            Some(_) => return false,
        }
    }
    true
}
