//! Which elements of an array a buffer may read, whether or not the source does.
//!
//! A C array argument may be null, shorter than declared or longer, as long as a condition keeps the kernel inside it. So
//! its declared extent counts only where little depends on that.

use super::{Access, ArrayId, Count, Exit, Nest};
use crate::base::interval::Interval;
use crate::base::logic::Value;
use crate::ir::{Graph, Op, operands};
use crate::spec::signature::Passing;

/// Elements that may be read at will. No access of the nest that happens is outside them.
#[derive(Clone, Copy)]
pub(crate) struct Readable {
    pub(crate) elements: Interval,
    /// Whether they are so only if the uniform loops have all their iterations, and else end as much sooner as the
    /// accesses do. With a pitch, they are so only in the columns that the nest uses.
    pub(crate) shrinks: bool,
}

impl Readable {
    pub(super) fn of(graph: &Graph, nest: &Nest, id: ArrayId) -> Option<Self> {
        let array = &nest.arrays[id];
        let object = &graph.tables.objects[array.object];
        let interval = |access: &Access| Some(access.element.as_ref()?.interval(&nest.loops));
        let all = nest.accesses_of(id).map(interval).collect::<Option<Vec<_>>>()?.into_iter().reduce(Interval::hull)?;

        let tests_only_counters =
            |access: &Access| follows_from_counters(graph, nest, operands::guard(graph, access.node));
        let is_whole = match object.passing() {
            None | Some(Passing::Value | Passing::Reference) => true,
            // Such tests keep a window inside an image, and a RAM has all its words anyway.
            Some(_) => !array.is_on_bus && nest.accesses_of(id).all(tests_only_counters),
        };
        if let Some(size) = object.size.filter(|_| is_whole && array.has_fixed_start()) {
            let elements = Interval::new(0, i128::from(size / u64::from(array.element_bytes)) - 1);
            return Some(Self { elements, shrinks: false });
        }

        // What lies between two elements of an object is part of it.
        let sure = nest.accesses_of(id).filter(|access| !access.is_conditional).filter_map(interval);
        let elements = sure.reduce(Interval::hull).filter(|sure| all.within(*sure))?;
        let sizes = common_sizes(nest, id).filter(|sizes| sizes.iter().all(|size| size.step > 0))?;
        Some(Self { elements, shrinks: array.pitch.is_some() || !sizes.is_empty() })
    }
}

impl Nest {
    /// Whether `access` may read its element for every number that its loops' iterations can have.
    pub(crate) fn can_always_read(&self, access: &Access) -> bool {
        let readable = self.arrays[access.array].readable.filter(|it| !it.shrinks);
        readable.zip(access.element.as_ref()).is_some_and(|(it, index)| index.interval(&self.loops).within(it.elements))
    }
}

/// A uniform loop, by what decides its iterations, and the elements that an access moves by in each.
#[derive(PartialEq)]
pub(super) struct Size<'a> {
    exit: Option<&'a Exit>,
    trips: u64,
    step: i128,
}

/// None unless all accesses of an array move alike with the uniform loops, as in `for (j < n) a[j]; for (k < n) a[k + 1]`.
pub(super) fn common_sizes(nest: &Nest, array: ArrayId) -> Option<Vec<Size<'_>>> {
    let sizes_of = |access: &Access| {
        let mut sizes = Vec::new();
        for (&id, &step) in access.element.iter().flat_map(|element| &element.terms) {
            let body = &nest.loops[id];
            if body.count == Count::Uniform {
                sizes.push(Size { exit: body.exit.as_ref(), trips: body.trips, step });
            }
        }
        sizes.sort_by_key(|size| size.step);
        sizes
    };
    let first = sizes_of(nest.accesses_of(array).next()?);
    nest.accesses_of(array).all(|access| sizes_of(access) == first).then_some(first)
}

fn follows_from_counters(graph: &Graph, nest: &Nest, value: Value) -> bool {
    let mut pending = vec![value];
    let mut seen = cranelift_entity::EntitySet::new();
    while let Some(value) = pending.pop() {
        match graph.other(value) {
            _ if nest.assumed.contains(&value) => {}
            None if seen.insert(value) => pending.extend(&graph[value].inputs),
            None => {}
            Some(Op::Variable) if nest.loops.values().any(|owner| owner.counter(value).is_some()) => {}
            Some(_) => return false,
        }
    }
    true
}
