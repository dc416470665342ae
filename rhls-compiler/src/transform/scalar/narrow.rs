//! Computes and stores only the bits that vary and that something uses.
//!
//! Ranges say which high bits follow from the others. A backward analysis says how many low bits of each value are
//! used; the rest may be anything, since no user's used bits depend on them.

use cranelift_entity::SecondaryMap;

use crate::analysis::range::Ranges;
use crate::base::interval::Interval;
use crate::base::logic::{Kind, Pure, Scope, Value};
use crate::ir::{Fill, Graph, MemoryId, Op, Rebuilder, Rewrite, Shape, rebuild};
use crate::operator::Operator;

pub(crate) fn run(graph: &Graph) -> Graph {
    let mut narrowing = Narrowing { ranges: Ranges::of(graph), used: SecondaryMap::new(), loaded: SecondaryMap::new() };
    narrowing.find_used(graph);
    rebuild(graph, &mut narrowing)
}

struct Narrowing {
    ranges: Ranges,
    used: SecondaryMap<Value, u32>,
    /// The bits used of each memory's words.
    loaded: SecondaryMap<MemoryId, u32>,
}

/// The shape of a value of `width` bits in `interval`, of which the low `used` matter.
fn shape_of(interval: Interval, width: u32, used: u32) -> Shape {
    let (unsigned, signed_bits) = (interval.read(false, width), interval.read(true, width).signed_bits());
    let (high, fill) = if unsigned.varying_bits() <= signed_bits {
        (unsigned.varying_bits(), Fill::Like(unsigned.low as u128))
    } else {
        (signed_bits, Fill::Sign)
    };
    if high < used { Shape { low: 0, high, fill } } else { Shape::whole(used) }
}

impl Narrowing {
    fn value_shape(&self, graph: &Graph, value: Value) -> Shape {
        shape_of(self.ranges.get(value), graph.width(value), self.used[value])
    }

    fn word_shape(&self, graph: &Graph, id: MemoryId) -> Shape {
        let memory = &graph.tables.memories[id];
        if memory.is_outside() || memory.strobes > 1 {
            return Shape::whole(memory.width);
        }
        let shape = shape_of(self.ranges.memories[id], memory.width, self.loaded[id]);
        Shape { high: shape.high.max(1), ..shape }
    }

    /// The bits used of each input of `node`.
    fn uses(&self, graph: &Graph, node: Value) -> Vec<u32> {
        let inputs = &graph[node].inputs;
        let (used, kept) = (self.used[node], self.value_shape(graph, node).high);
        let mut widths: Vec<u32> = inputs.iter().map(|input| graph.width(*input)).collect();
        match &graph[node].kind {
            Kind::Pure(Pure::Add | Pure::Sub | Pure::Mul | Pure::And | Pure::Or | Pure::Xor | Pure::Not) => {
                widths.fill(kept)
            }
            Kind::Pure(Pure::Shl) => widths[0] = kept,
            Kind::Pure(Pure::Select) => widths[1..].fill(kept),
            Kind::Pure(Pure::OneHot) => widths.chunks_mut(2).for_each(|arm| arm[1] = kept),
            Kind::Pure(Pure::Extract(low)) => widths[0] = if used == 0 { 0 } else { low + used },
            Kind::Pure(Pure::Sext) => widths[0] = widths[0].min(used),
            Kind::Pure(Pure::Concat) => {
                let mut rest = used;
                for width in &mut widths {
                    (*width, rest) = (rest.min(*width), rest.saturating_sub(*width));
                }
            }
            Kind::Other(Op::Final) => widths[1] = kept,
            Kind::Other(Op::Store(memory, _)) => widths[3] = self.word_shape(graph, *memory).high,
            // Arguments are used through the variables that they give values to.
            Kind::Other(Op::Loop(_) | Op::Call(_)) => widths[1..].fill(0),
            _ => {}
        }
        widths
    }

    fn find_used(&mut self, graph: &Graph) {
        graph.outputs.iter().for_each(|output| self.used[output.1] = graph.width(output.1));
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for scope in graph.live_regions().rev() {
                let region = &graph.regions[scope];
                let mut wanted: Vec<(Value, u32)> = region.again.iter().map(|again| (*again, 1)).collect();
                for (at, variable) in region.variables.iter().enumerate() {
                    let kept = self.value_shape(graph, *variable).high;
                    wanted.extend(graph.sources(scope, at).map(|source| (source, kept)));
                }
                for node in region.nodes.iter().rev().map(Some).chain([None]) {
                    for (value, bits) in wanted.drain(..) {
                        changed |= self.used[value] < bits;
                        self.used[value] = self.used[value].max(bits);
                    }
                    let Some(&node) = node else { break };
                    if let Some(Op::Load(memory, _) | Op::Lookup(memory)) = graph.other(node) {
                        changed |= self.loaded[*memory] < self.used[node];
                        self.loaded[*memory] = self.loaded[*memory].max(self.used[node]);
                    }
                    wanted.extend(graph[node].inputs.iter().copied().zip(self.uses(graph, node)));
                }
            }
        }
    }

    /// The bits that hold either reading of `value`.
    fn bits(&self, graph: &Graph, signed: bool, value: Value) -> u32 {
        let interval = self.ranges.read(graph, signed, value);
        let bits = if signed { interval.signed_bits() } else { interval.hull(Interval::exactly(0)).varying_bits() };
        bits.clamp(1, graph.width(value).max(1))
    }

    fn compare(&self, rebuilder: &mut Rebuilder, op: &Pure, node: Value) -> Value {
        let (old, inputs) = (rebuilder.old, &rebuilder.old[node].inputs);
        let [unsigned, signed] = [false, true]
            .map(|signed| self.ranges.read(old, signed, inputs[0]).hull(self.ranges.read(old, signed, inputs[1])));
        // Where the high bits are the same on both sides, both orders are that of the low bits.
        let (op, bits) = if unsigned.varying_bits() < signed.signed_bits().min(old.width(inputs[0])) {
            (if *op == Pure::Slt { &Pure::Ult } else { op }, unsigned.varying_bits())
        } else {
            (op, signed.signed_bits().min(old.width(inputs[0])))
        };
        let narrow: Vec<Value> =
            rebuilder.inputs(node).iter().map(|input| rebuilder.new.resize(*input, bits)).collect();
        // A counter never passes its last value, and a test of equality needs no carry chain.
        let [left, right] = [0, 1].map(|at| self.ranges.read(old, old.pure(node) == Some(&Pure::Slt), inputs[at]));
        if *op != Pure::Eq && left.high <= right.low && left.high != Interval::ANY.high {
            let equal = rebuilder.new.eq(narrow[0], narrow[1]);
            return rebuilder.new.not(equal);
        }
        rebuilder.new.apply(op, 1, &narrow)
    }

    fn divide(&self, rebuilder: &mut Rebuilder, node: Value, signed: bool) -> Value {
        let (old, inputs) = (rebuilder.old, &rebuilder.old[node].inputs);
        let signed = signed && inputs.iter().any(|input| self.ranges.read(old, true, *input).low < 0);
        // The most negative dividend has a quotient of one bit more.
        let dividend = (self.bits(old, signed, inputs[0]) + u32::from(signed)).min(old.width(inputs[0]));
        let divisor = self.bits(old, signed, inputs[1]);
        let (operands, graph) = (rebuilder.inputs(node), &mut rebuilder.new);
        let operands = [graph.resize(operands[0], dividend), graph.resize(operands[1], divisor)];
        let both = graph.operator(Operator::Divide { signed, dividend, divisor }, &operands);
        let parts = [(0, dividend, inputs[0]), (dividend, divisor, inputs[1])].map(|(low, bits, like)| {
            let part = graph.extract(both, low, bits);
            graph.extend(signed, part, old.width(like))
        });
        graph.concat(&parts)
    }

    /// The low `kept` bits of a combinational node.
    fn compute(&self, rebuilder: &mut Rebuilder, op: &Pure, node: Value, kept: u32) -> Value {
        let (old, mut inputs) = (rebuilder.old, rebuilder.inputs(node));
        if matches!(op, Pure::Eq | Pure::Ult | Pure::Slt) {
            return self.compare(rebuilder, op, node);
        }
        let (graph, mut widths, mut width) = (&mut rebuilder.new, self.uses(old, node), kept);
        if matches!(op, Pure::Shl | Pure::Lshr | Pure::Ashr) {
            widths[1] = self.bits(old, false, old[node].inputs[1]).min(widths[1]);
        }
        if matches!(op, Pure::Lshr | Pure::Ashr) {
            width = self.bits(old, *op == Pure::Ashr, old[node].inputs[0]);
            widths[0] = width;
        }
        inputs.iter_mut().zip(widths).for_each(|(input, width)| *input = graph.resize(*input, width));
        let result = graph.apply(op, width, &inputs);
        graph.extend(*op == Pure::Ashr, result, kept)
    }
}

impl Rewrite for Narrowing {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let old = rebuilder.old;
        let (shape, width, mut inputs) = (self.value_shape(old, node), old.width(node), rebuilder.inputs(node));
        let whole = match &old[node].kind {
            Kind::Pure(op) if op.is_wiring() => return rebuilder.copy(node),
            Kind::Pure(_) if shape.high == 0 => rebuilder.new.int(0, 0),
            Kind::Pure(op) => self.compute(rebuilder, op, node, shape.high),
            Kind::Other(Op::Operator(Operator::Divide { signed, .. })) => return self.divide(rebuilder, node, *signed),
            Kind::Other(Op::Final) => {
                let inner = shape.pack(&mut rebuilder.new, inputs[1]);
                rebuilder.new.final_value(inputs[0], inner)
            }
            Kind::Other(op @ (Op::Load(memory, _) | Op::Lookup(memory))) => {
                let (word, graph) = (self.word_shape(old, *memory), &mut rebuilder.new);
                let packed = if op.is_effect() {
                    graph.unique(op.clone(), word.width(), &inputs)
                } else {
                    graph.lookup(*memory, inputs[0])
                };
                return word.unpack(graph, packed, width);
            }
            Kind::Other(op @ Op::Store(memory, _)) => {
                inputs[3] = self.word_shape(old, *memory).pack(&mut rebuilder.new, inputs[3]);
                return rebuilder.new.unique(op.clone(), 0, &inputs);
            }
            Kind::Other(_) => return rebuilder.copy(node),
        };
        let packed = shape.pack(&mut rebuilder.new, whole);
        shape.unpack(&mut rebuilder.new, packed, width)
    }

    fn shape(&mut self, old: &Graph, variable: Value) -> Shape {
        let shape = self.value_shape(old, variable);
        let most_low = shape.high - u32::from(shape.fill == Fill::Sign);
        Shape { low: self.ranges.trailing_zeros[variable].min(most_low), ..shape }
    }

    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        let graph = &mut rebuilder.new;
        let scope = graph.scope;
        self.ranges.record(region, &mut graph.regions[scope].facts);
        for (id, memory) in graph.tables.memories.iter_mut().filter(|_| region == Scope::TOP) {
            let width = self.word_shape(rebuilder.old, id).width();
            if width < memory.width {
                memory.width = width;
                memory.contents =
                    memory.contents.take().map(|words| words.iter().map(|word| word.extract(0, width)).collect());
            }
        }
    }
}
