//! The arithmetic of a nest: what each operation takes of the device, and which loops need a copy of it in each lane.

use std::collections::HashMap;

use cranelift_entity::{EntityRef, EntitySet};

use super::Setting;
use crate::analysis::nest::{Factors, LoopId, Nest};
use crate::base::bits::index_width;
use crate::base::logic::{Extension, Logic, Pure, Value};
use crate::device::timing::Timing;
use crate::device::{Area, Prices};
use crate::ir::operands::ByteOperands;
use crate::ir::{Graph, Op};
use crate::operator::Operator;
use crate::operator::pair::{Factor, products_in_block};
use crate::operator::unit::Unit;

/// A constant factor with more nonzero digits is taken to need DSP blocks.
const MOST_DIGITS: usize = 3;

/// The adders that put two narrow factors together, and take their products apart.
const LUTS_OF_PAIR: u64 = 24;

pub(super) struct Operations {
    all: Vec<Operation>,
    pub(super) units: Vec<UnitPrice>,
}

struct Operation {
    owner: LoopId,
    varies_with: Loops,
    hardware: Hardware,
}

enum Hardware {
    Logic(Area),
    /// A product of which two take one DSP block, if they are in lanes of one of these loops.
    Product(Area, Loops),
    /// A use of the unit of this number.
    Unit(usize),
}

pub(super) struct UnitPrice {
    operator: Operator,
    pub(super) area: Area,
    /// The multiplexers of each further user.
    pub(super) operands: Area,
    latency: u32,
}

/// A bit for each loop.
#[derive(Clone, Copy, Default)]
struct Loops(u32);

impl Loops {
    fn of(loops: impl Iterator<Item = LoopId>) -> Self {
        Self(loops.fold(0, |bits, id| bits | 1 << id.index()))
    }

    fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    fn members(self) -> impl Iterator<Item = LoopId> {
        (0..u32::BITS - self.0.leading_zeros()).filter(move |index| self.0 >> index & 1 == 1).map(LoopId::from_u32)
    }

    fn copies(self, factors: &Factors) -> u64 {
        self.members().map(|id| factors.of(id)).product()
    }
}

impl Operations {
    pub(super) fn of(nest: &Nest, setting: &Setting, prices: &Prices, timing: &Timing) -> Self {
        let graph = setting.graph;
        let data = data(graph, nest);
        let mut variations = HashMap::new();
        vary(graph, nest, LoopId::OUTERMOST, &mut variations);

        let mut operations = Self { all: Vec::new(), units: Vec::new() };
        for (owner, body) in &nest.loops {
            let region = &graph.regions[body.region];
            for &variable in region.variables.iter().filter(|variable| data.contains(**variable)) {
                let hardware = Hardware::Logic(prices.multiplexer(2, width_of(setting, variable)));
                operations.all.push(Operation { owner, varies_with: Loops::of(nest.around(owner).skip(1)), hardware });
            }
            for &node in region.nodes.iter().filter(|node| data.contains(**node)) {
                let width = |value: Value| width_of(setting, value);
                let hardware = match graph.other(node) {
                    Some(Op::Operator(Operator::Divide { dividend, .. })) if has_constant_operand(graph, node) => {
                        Hardware::Logic(prices.product([width(graph[node].inputs[0]); 2], false, 2 * dividend))
                    }
                    Some(&Op::Operator(operator)) => Hardware::Unit(operations.unit(operator, prices, timing)),
                    _ => match (price(prices, graph, node, width), pairing_loops(setting, &variations, node)) {
                        (area, Some(loops)) if area.dsps == 1 => Hardware::Product(area, loops),
                        (area, _) => Hardware::Logic(area),
                    },
                };
                operations.all.push(Operation { owner, varies_with: variations[&node], hardware });
            }
        }
        operations
    }

    /// The area of all that has no unit.
    pub(super) fn logic(&self, nest: &Nest, factors: &Factors) -> Area {
        let mut sum = Area::default();
        for operation in &self.all {
            let copies = operation.varies_with.copies(factors);
            // An idle lane may have an unknown factor, which a simulator would spread to its partner.
            let gives_pairs = |id: LoopId| factors.of(id).is_multiple_of(2) && !factors.has_remainder(nest, id);
            sum += match operation.hardware {
                Hardware::Product(area, loops) if loops.members().any(gives_pairs) => {
                    (area + Area::luts(LUTS_OF_PAIR)) * (copies / 2)
                }
                Hardware::Logic(area) | Hardware::Product(area, _) => area * copies,
                Hardware::Unit(_) => Area::default(),
            };
        }
        sum
    }

    /// For each unit, the copies of its operations in the loops that are `counted`.
    pub(super) fn unit_uses(&self, factors: &Factors, counted: impl Fn(LoopId) -> bool) -> Vec<u64> {
        let mut uses = vec![0; self.units.len()];
        for operation in &self.all {
            if let Hardware::Unit(unit) = operation.hardware
                && counted(operation.owner)
            {
                uses[unit] += operation.varies_with.copies(factors);
            }
        }
        uses
    }

    pub(super) fn latency(&self, operator: Operator) -> Option<u32> {
        self.units.iter().find(|unit| unit.operator == operator).map(|unit| unit.latency)
    }

    fn unit(&mut self, operator: Operator, prices: &Prices, timing: &Timing) -> usize {
        if let Some(known) = self.units.iter().position(|unit| unit.operator == operator) {
            return known;
        }
        let unit = Unit::pipelined(operator, timing);
        let logic = &unit.begin.logic;
        let mut area = Area::default();
        for node in logic.values().filter(|node| unit.begin.used.contains(*node)) {
            area += price(prices, logic, node, |value| logic.unsigned_width(value));
        }
        // Lanes have one of their operands in common, as a rule.
        let operands = prices.multiplexer(2, operator.width());
        // The last stage of one unit and the first of the next take a cycle each.
        self.units.push(UnitPrice { operator, area, operands, latency: unit.latency() + 1 });
        self.units.len() - 1
    }
}

fn has_constant_operand<E: Extension>(logic: &Logic<E>, node: Value) -> bool {
    logic[node].inputs.last().is_some_and(|operand| logic.bits(*operand).is_some())
}

/// The bits that `value` needs, with a sign or without.
/// If `node` is a product, the loops whose lanes share one factor of it, and have their own that fit a block in pairs.
fn pairing_loops(setting: &Setting, variations: &HashMap<Value, Loops>, node: Value) -> Option<Loops> {
    let [left, right] = setting.graph.operands(node, &Pure::Mul)?;
    let factor = |value: Value| Factor { width: width_of(setting, value), signed: true };
    let varies_with = |value: Value| variations.get(&value).copied().unwrap_or_default();
    let mut loops = Loops::default();
    for (shared, own) in [(left, right), (right, left)] {
        if products_in_block(setting.graph.tables.resources, factor(shared), factor(own)) == 2 {
            loops = loops.union(varies_with(own).without(varies_with(shared)));
        }
    }
    Some(loops)
}

fn width_of(setting: &Setting, value: Value) -> u32 {
    let bits = |signed: bool| setting.ranges.read(setting.graph, signed, value).signed_bits();
    bits(true).min(bits(false).saturating_sub(1)).clamp(1, setting.graph.width(value).max(1))
}

/// The area of a combinational `node`, given the bits that each value needs.
fn price<E: Extension>(prices: &Prices, logic: &Logic<E>, node: Value, width: impl Fn(Value) -> u32) -> Area {
    let inputs = &logic[node].inputs;
    let Some(op) = logic.pure(node) else { return Area::default() };
    match op {
        Pure::Const(_) | Pure::Extract(_) | Pure::Concat | Pure::Sext | Pure::Not => Area::default(),
        Pure::And | Pure::Or | Pure::Xor if has_constant_operand(logic, node) => Area::default(),
        // A LUT holds two gates.
        Pure::And | Pure::Or | Pure::Xor => prices.gates(width(node).div_ceil(2), 2),
        Pure::Add | Pure::Sub => prices.adder(width(node)),
        Pure::Ult | Pure::Slt => prices.adder(width(inputs[0])),
        Pure::Eq => prices.gates(1, width(inputs[0])),
        Pure::Select => prices.multiplexer(2, width(node)),
        Pure::OneHot => prices.multiplexer(inputs.len() as u64 / 2, width(node)),
        Pure::Shl | Pure::Lshr | Pure::Ashr => {
            prices.multiplexer(2, width(node)) * u64::from(index_width(width(node).into()).div_ceil(2))
        }
        Pure::Mul => match logic.bits(inputs[1]).map(|factor| factor.signed_digits().len()) {
            Some(digits @ 1..=MOST_DIGITS) => prices.adder(width(node)) * (digits as u64 - 1),
            _ => prices.product([width(inputs[0]), width(inputs[1])], false, logic.width(node)),
        },
    }
}

/// The values of the nest that more than counting and regular addresses depend on.
fn data(graph: &Graph, nest: &Nest) -> EntitySet<Value> {
    let mut pending = Vec::new();
    for access in &nest.accesses {
        let ByteOperands { guard, address, data } = ByteOperands::new(&graph[access.node].inputs);
        pending.extend([guard].into_iter().chain(data).chain(access.element.is_none().then_some(address)));
    }
    for body in nest.loops.values() {
        for carried in body.carried(graph) {
            pending.extend([carried.first, carried.next]);
        }
    }
    let mut found = EntitySet::new();
    while let Some(value) = pending.pop() {
        let is_effect = graph.other(value).is_some_and(Op::is_effect);
        if nest.loop_of(graph[value].scope).is_some() && found.insert(value) && !is_effect {
            pending.extend(&graph[value].inputs);
        }
    }
    found
}

/// Finds the loops whose lanes differ in each value of the loop `id`.
fn vary(graph: &Graph, nest: &Nest, id: LoopId, found: &mut HashMap<Value, Loops>) {
    let body = &nest.loops[id];
    let all = Loops::of(nest.around(id));
    let known = |found: &HashMap<Value, Loops>, value: &Value| found.get(value).copied().unwrap_or_default();
    for &variable in &graph.regions[body.region].variables {
        let of_counter = body.counter(variable).map(|it| Loops::of([id].into_iter()).union(known(found, &it.first)));
        found.insert(variable, of_counter.unwrap_or(all));
    }
    for &node in &graph.regions[body.region].nodes {
        let unchanging = nest.access(node).filter(|it| !it.is_conditional && !nest.arrays[it.array].is_written);
        let loops = match (graph.other(node), unchanging.and_then(|access| access.element.as_ref())) {
            (_, Some(element)) => Loops::of(element.terms.keys().copied()),
            (Some(&Op::Loop(inner)), _) => {
                vary(graph, nest, nest.loop_of(inner).expect("a loop of the nest"), found);
                all
            }
            (Some(Op::Read(_) | Op::Write(_) | Op::Final), _) => all,
            _ => graph[node].inputs.iter().map(|input| known(found, input)).fold(Loops::default(), Loops::union),
        };
        found.insert(node, loops);
    }
}
