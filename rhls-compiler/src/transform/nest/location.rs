//! Builds the accesses of a nest's arrays from their indices.

use crate::analysis::nest::{Array, Invariant};
use crate::base::logic::Value;
use crate::ir::{Access, Graph, Op, Rebuilder};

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

    pub(super) fn write(self, graph: &mut Graph, guard: Value, value: Value) -> Value {
        let address = self.address(graph);
        graph.unique(Op::Write(self.access()), 0, &[guard, address, value])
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
    pub(super) fn may_hide(self, other: Self) -> bool {
        self.start == other.start && self.varying != other.varying
    }
}

/// The address of the element with the index zero, in the first tile if there are any.
pub(super) fn first_element(rebuilder: &mut Rebuilder, array: &Array) -> Value {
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
pub(super) fn add_multiple(graph: &mut Graph, sum: Value, factor: i128, value: Value) -> Value {
    let factor = graph.int_like(value, factor);
    let product = graph.mul(value, factor);
    graph.add(sum, product)
}
