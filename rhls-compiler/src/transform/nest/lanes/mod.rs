//! Gives a regular nest another shape, by unroll and jam. Its dependences must allow that shape.
//!
//! ```text
//! for (j = 0; j < 64; j++) {            copy b to b0 and b1, its even and its odd columns;
//!     s = 0;                            for (J = 0; J < 32; J++) {
//!     for (k = 0; k < 64; k++)              s0 = s1 = 0;
//!         s += a[k] * b[k][j];    =>        for (k = 0; k < 64; k++)
//!     c[j] = s;                                 x = a[k], s0 += x * b0[k][J], s1 += x * b1[k][J];
//! }                                         c[2 * J] = s0, c[2 * J + 1] = s1;
//!                                       }
//! ```
//!
//! Each sum still gets its terms in the order of the source, so floats keep their bits.

mod buffer;
mod copy;
mod held;
mod jam;
mod lines;

use std::collections::{BTreeMap, BTreeSet};

use self::buffer::Buffer;
use self::jam::Jam;
use crate::analysis::nest::{Array, ArrayId, Invariant, Nest, Shape};
use crate::base::logic::{Scope, Value};
use crate::ir::rebuild::Finals;
use crate::ir::{Facts, Graph, Rebuilder, Rewrite, rebuild};

pub(crate) struct Reshaping<'a> {
    pub(crate) nest: &'a Nest,
    pub(crate) shape: Shape,
    /// The arrays that can be read, and those that can be written, twice in a cycle.
    pub(crate) read_in_pairs: BTreeSet<ArrayId>,
    pub(crate) written_in_pairs: BTreeSet<ArrayId>,
}

pub(crate) fn apply(graph: &Graph, reshapings: &[Reshaping]) -> Graph {
    let by_region = reshapings.iter().map(|reshaping| (reshaping.nest.region(), reshaping)).collect();
    rebuild(graph, &mut Lanes { by_region, finals: Finals::of(graph) })
}

struct Lanes<'a> {
    by_region: BTreeMap<Scope, &'a Reshaping<'a>>,
    finals: Finals,
}

impl Rewrite for Lanes<'_> {
    fn replace_loop(&mut self, rebuilder: &mut Rebuilder, site: Value) -> Option<Value> {
        let region = rebuilder.old.entered(site);
        let Reshaping { nest, shape, read_in_pairs, written_in_pairs } = *self.by_region.get(&region)?;
        let guard = rebuilder.guard(site);
        let facts = &rebuilder.old.regions[region].facts;

        let mut buffers = BTreeMap::new();
        for &array in shape.buffered.keys() {
            let start = start_of(rebuilder, &nest.arrays[array]);
            let buffer = Buffer::add(&mut rebuilder.new, nest, array, start, shape);
            copy::load(&mut rebuilder.new, &buffer, facts, guard, read_in_pairs.contains(&array));
            buffers.insert(array, buffer);
        }
        let results = Jam::new(rebuilder, nest, shape, &buffers, &self.finals, guard).run();
        for (array, buffer) in &buffers {
            copy::store(&mut rebuilder.new, buffer, facts, guard, written_in_pairs.contains(array));
        }
        Some(rebuilder.replace_finals(self.finals.after(site), &results))
    }
}

/// A new loop that is being built, with a counter from zero.
struct CountedLoop {
    counter: Value,
    is_last: Value,
}

impl CountedLoop {
    /// It takes its place in the source from `facts`.
    fn open(graph: &mut Graph, facts: &Facts, trips: u64) -> Self {
        let facts = Facts { trip_count: Some(trips), is_counted: true, unroll_factor: Some(1), ..facts.clone() };
        graph.span.clone_from(&facts.span);
        let (parent, width) = (graph.scope, graph.tables.pointer_width);
        graph.open(parent, facts);
        let counter = graph.variable(width);
        Self { counter, is_last: graph.eq_int(counter, trips - 1) }
    }

    /// Gives the loop's node. `others` are the first and next values of the variables that were added to it.
    fn close(self, graph: &mut Graph, guard: Value, others: &[(Value, Value)]) -> Value {
        let counter = (graph.int_like(self.counter, 0), graph.add_int(self.counter, 1));
        let again = graph.not(self.is_last);
        graph.close_loop(guard, &[&[counter], others].concat(), again)
    }
}

/// The address of the element with the index zero.
fn start_of(rebuilder: &mut Rebuilder, array: &Array) -> Value {
    let object = rebuilder.new.base(array.object);
    let mut bytes = rebuilder.new.int_like(object, 0);
    for &Invariant { value, is_signed, coefficient } in &array.start {
        let (value, width) = (rebuilder.value(value), rebuilder.new.width(object));
        let extended = rebuilder.new.extend(is_signed, value, width);
        bytes = add_multiple(&mut rebuilder.new, bytes, coefficient, extended);
    }
    rebuilder.new.offset(object, bytes)
}

/// `sum + factor * value`.
fn add_multiple(graph: &mut Graph, sum: Value, factor: i128, value: Value) -> Value {
    let factor = graph.int_like(value, factor);
    let product = graph.mul(value, factor);
    graph.add(sum, product)
}
