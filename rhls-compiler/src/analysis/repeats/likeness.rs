//! How much two nodes are alike.

use std::collections::HashMap;
use std::hash::Hash;

use crate::base::logic::{Kind, Pure, Value};
use crate::ir::{Graph, Op};

/// Numbers that two nodes share if they are alike in some respect.
#[derive(Clone, Copy)]
pub(super) struct Likeness {
    /// One piece of hardware could do both.
    operation: usize,
    /// That is worth multiplexers for all its operands.
    is_costly: bool,
    /// The operations of the first two operands, if those are in the stretch.
    operands: [Option<usize>; 2],
    /// All their operands are alike too.
    pub(super) near: usize,
    /// And with the operands of those.
    pub(super) far: usize,
    /// They are copies of one expression of the source.
    place: usize,
}

/// Numbers its keys in the order in which they come.
struct Numbers<K>(HashMap<K, usize>);

impl<K: Hash + Eq> Numbers<K> {
    fn new() -> Self {
        Self(HashMap::new())
    }

    fn of(&mut self, key: K) -> usize {
        let next = self.0.len();
        *self.0.entry(key).or_insert(next)
    }
}

impl Likeness {
    /// For each of `nodes`, which are in their order.
    pub(super) fn of_all(graph: &Graph, nodes: &[Value]) -> Vec<Self> {
        let (mut operations, mut shapes, mut places) = (Numbers::new(), Numbers::new(), Numbers::new());
        let mut known = HashMap::<Value, Self>::new();
        for &node in nodes {
            let inputs = &graph[node].inputs;
            let widths: Vec<u32> = inputs.iter().map(|input| graph.width(*input)).collect();
            let operation = operations.of((without_footprint(&graph[node].kind), graph.width(node), widths));
            let mut shape = |part: fn(&Self) -> usize| {
                let mut operands: Vec<Option<usize>> = inputs.iter().map(|it| known.get(it).map(part)).collect();
                if graph.pure(node).is_some_and(|op| op.is_commutative()) {
                    operands.sort_unstable();
                }
                shapes.of((operation, operands))
            };
            let (near, far) = (shape(|it| it.operation), shape(|it| it.near));
            let operands = [0, 1].map(|at| Some(known.get(inputs.get(at)?)?.operation));
            let is_costly = matches!(graph.pure(node), None | Some(Pure::Mul | Pure::Shl | Pure::Lshr | Pure::Ashr));
            known.insert(node, Self { operation, is_costly, operands, near, far, place: places.of(&graph[node].span) });
        }
        nodes.iter().map(|node| known[node]).collect()
    }

    /// How well the two would do in one column. None if they cannot share one, or would gain nothing by that.
    pub(super) fn score(self, other: Self) -> Option<u32> {
        if self.operation != other.operation {
            return None;
        }
        let has_like_operand = self.operands.iter().any(|it| it.is_some() && other.operands.contains(it));
        let reasons = [self.is_costly, has_like_operand, self.near == other.near, self.far == other.far];
        let score = reasons.into_iter().map(u32::from).sum::<u32>() + 2 * u32::from(self.place == other.place);
        (score > 0).then_some(score)
    }
}

/// What an access may touch is a fact about one row, and not about the column.
pub(crate) fn without_footprint(kind: &Kind<Op>) -> Kind<Op> {
    match kind {
        Kind::Other(Op::Load(memory, _)) => Kind::Other(Op::Load(*memory, None)),
        Kind::Other(Op::Store(memory, _)) => Kind::Other(Op::Store(*memory, None)),
        kind => kind.clone(),
    }
}
