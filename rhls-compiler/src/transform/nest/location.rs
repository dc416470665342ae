//! Builds the accesses of a nest's arrays from their indices.

use crate::analysis::nest::{Array, Invariant, PITCH, Split};
use crate::base::logic::Value;
use crate::ir::{Access, Graph, Op, Rebuilder};

/// The element `varying + fixed` of an array.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Location {
    /// The address of its element 0. In one nest, arrays with different starts do not overlap.
    pub(super) start: Value,
    pub(super) element_bytes: u32,
    pub(super) varying: Value,
    /// As the analysis counts, whose rows have a constant length.
    pub(super) fixed: i128,
    pub(super) steps: Steps,
}

/// Turns the numbers of elements that the analysis has into real ones.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Steps {
    pitch: Option<Value>,
}

impl Steps {
    pub(super) fn of(rebuilder: &mut Rebuilder, array: &Array) -> Self {
        let pitch = array.pitch.as_ref().map(|pitch| rebuilder.value(pitch.value));
        Self { pitch: pitch.map(|pitch| below(&mut rebuilder.new, pitch, PITCH as u64)) }
    }

    /// `sum`, and `count` times so many `elements`.
    pub(super) fn add(self, graph: &mut Graph, sum: Value, elements: i128, count: Value) -> Value {
        let Some(pitch) = self.pitch else { return add_multiple(graph, sum, elements, count) };
        let Split { rows, rest } = Split::of(elements);
        let (sum, of_rows) = (add_multiple(graph, sum, rest, count), graph.mul(count, pitch));
        add_multiple(graph, sum, rows, of_rows)
    }
}

impl Location {
    /// Of an array without a pitch.
    pub(super) fn at(start: Value, element_bytes: u32, index: Value) -> Self {
        Self { start, element_bytes, varying: index, fixed: 0, steps: Steps::default() }
    }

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
        let once = graph.int(width, 1);
        let index = self.steps.add(graph, self.varying, self.fixed, once);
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

/// `number` as an index, with only the bits that it needs if it is below `limit`.
pub(super) fn below(graph: &mut Graph, number: Value, limit: u64) -> Value {
    let narrow = graph.resize(number, limit.next_power_of_two().ilog2().max(1));
    let width = graph.tables.pointer_width;
    graph.resize(narrow, width)
}
