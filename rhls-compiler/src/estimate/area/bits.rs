//! Takes each net apart into bits, as synthesis does: logic becomes gates, and the rest becomes their sources.

use std::collections::HashMap;

use cranelift_entity::SecondaryMap;

use super::gates::{Bit, Gate, Gates, ONE, ZERO};
use super::rom::Rom;
use crate::base::logic::{Kind, Pure, Value};
use crate::device::Prices;
use crate::netlist::live::Live;
use crate::netlist::order::{self, Step};
use crate::netlist::{Leaf, Netlist, RamId};

/// The operands of a cell that does arithmetic, without the bits that it does not need.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Arithmetic {
    /// The operands are equally wide.
    Chain {
        left: Vec<Bit>,
        right: Vec<Bit>,
        subtracts: bool,
    },
    Product {
        left: Vec<Bit>,
        right: Vec<Bit>,
        signed: bool,
    },
}

/// All that makes two bits of registers the same flip-flop.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FlipFlop {
    pub(super) data: Bit,
    pub(super) enable: Value,
    /// The condition under which it takes a constant, and that.
    pub(super) clear: Option<(Value, bool)>,
    pub(super) power_up: Option<bool>,
    pub(super) resets: bool,
}

impl FlipFlop {
    pub(super) fn is_constant(self) -> bool {
        let others = [self.power_up, self.clear.map(|(_, value)| value)];
        self.data.is_constant() && others.into_iter().flatten().all(|value| Bit::constant(value) == self.data)
    }
}

pub(super) struct BitLevel<'a> {
    pub(super) netlist: &'a Netlist,
    prices: &'a Prices,
    pub(super) gates: Gates,
    /// For each gate, the net that first needed it.
    pub(super) origins: Vec<Value>,
    /// Of each net, the lowest first.
    pub(super) bits: SecondaryMap<Value, Vec<Bit>>,
    /// Of each net whose sources are the outputs of such a cell.
    pub(super) arithmetic: HashMap<Value, Arithmetic>,
    pub(super) roms: HashMap<RamId, Rom>,
    /// What each cell gives, so that equal cells are one.
    flip_flops: HashMap<FlipFlop, Bit>,
    sums: HashMap<Arithmetic, Vec<Bit>>,
}

impl<'a> BitLevel<'a> {
    pub(super) fn of(netlist: &'a Netlist, live: &Live, prices: &'a Prices) -> Self {
        let mut level = Self {
            netlist,
            prices,
            gates: Gates::new(),
            origins: Vec::new(),
            bits: SecondaryMap::new(),
            arithmetic: HashMap::new(),
            roms: Rom::all(netlist, live, prices),
            flip_flops: HashMap::new(),
            sums: HashMap::new(),
        };
        for Step { net, is_early } in order::of(netlist, live) {
            level.bits[net] = match &netlist[net].kind {
                _ if is_early => level.sources(net, netlist.width(net)),
                Kind::Pure(op) => level.logic(net, op),
                Kind::Other(leaf) => level.leaf(net, leaf),
            };
            level.claim_new_gates(net);
        }
        level
    }

    pub(super) fn claim_new_gates(&mut self, net: Value) {
        self.origins.resize(self.gates.all.len(), net);
    }

    fn sources(&mut self, net: Value, count: u32) -> Vec<Bit> {
        (0..count).map(|position| self.gates.source(net, position)).collect()
    }

    pub(super) fn flip_flop(&self, register: Value, position: u32) -> FlipFlop {
        let node = &self.netlist[register];
        let Kind::Other(Leaf::Register { power_up, resets }) = &node.kind else { unreachable!("a register") };
        let (enable, data, clear) = match node.inputs[..] {
            [enable, data] => (enable, data, None),
            [enable, data, condition, constant] => {
                (enable, data, self.netlist.bits(constant).map(|constant| (condition, constant.bit(position))))
            }
            _ => unreachable!("a register has one or two pairs of inputs"),
        };
        let power_up = power_up.as_ref().map(|value| value.bit(position));
        FlipFlop { data: self.bits[data][position as usize], enable, clear, power_up, resets: *resets }
    }

    /// Whether `bit` comes from a product, at once or through one register.
    pub(super) fn is_of_product(&self, bit: Bit) -> bool {
        let source = |bit: Bit| match self.gates.all[bit.gate] {
            Gate::Source { net, position } if !bit.is_inverted => Some((net, position)),
            _ => None,
        };
        let driver = match source(bit) {
            Some((net, position)) if matches!(self.netlist.other(net), Some(Leaf::Register { .. })) => {
                source(self.flip_flop(net, position).data)
            }
            other => other,
        };
        driver.is_some_and(|(net, _)| self.netlist.pure(net) == Some(&Pure::Mul))
    }

    fn leaf(&mut self, net: Value, leaf: &Leaf) -> Vec<Bit> {
        let (width, first_input) = (self.netlist.width(net), self.netlist[net].inputs.first());
        match (leaf, first_input) {
            (Leaf::Setting(value), _) => vec![Bit::constant(*value)],
            (Leaf::Wire, Some(driver)) => self.bits[*driver].clone(),
            (Leaf::Register { .. }, _) => (0..width).map(|position| self.register_bit(net, position)).collect(),
            (Leaf::Read(ram), Some(address)) if let Some(rom) = self.roms.get(ram).filter(|rom| rom.is_gates()) => {
                (0..width).map(|position| rom.read(&mut self.gates, &self.bits[*address], position)).collect()
            }
            (Leaf::Read(ram) | Leaf::LateRead(ram), _) if self.roms.contains_key(ram) => {
                let sources = self.sources(net, width);
                self.roms[ram].word(&sources)
            }
            _ => self.sources(net, width),
        }
    }

    fn register_bit(&mut self, register: Value, position: u32) -> Bit {
        let flip_flop = self.flip_flop(register, position);
        if flip_flop.is_constant() {
            return flip_flop.data;
        }
        *self.flip_flops.entry(flip_flop).or_insert_with(|| self.gates.source(register, position))
    }

    fn logic(&mut self, net: Value, op: &Pure) -> Vec<Bit> {
        let width = self.netlist.width(net) as usize;
        let operands: Vec<Vec<Bit>> = self.netlist[net].inputs.iter().map(|input| self.bits[*input].clone()).collect();
        let gates = &mut self.gates;
        match (op, &operands[..]) {
            (Pure::Const(bits), _) => (0..width as u32).map(|at| Bit::constant(bits.bit(at))).collect(),
            (Pure::Extract(low), [whole]) => whole[*low as usize..][..width].to_vec(),
            (Pure::Concat, parts) => parts.concat(),
            (Pure::Sext, [narrow]) => extended(narrow, true, width),
            (Pure::Not, [value]) => inverse(value),
            (Pure::And, [left, right]) => (0..width).map(|at| gates.and(left[at], right[at])).collect(),
            (Pure::Or, [left, right]) => (0..width).map(|at| gates.or(left[at], right[at])).collect(),
            (Pure::Xor, [left, right]) => (0..width).map(|at| gates.xor(left[at], right[at])).collect(),
            (Pure::Select, [condition, then, otherwise]) => {
                (0..width).map(|at| gates.select(condition[0], then[at], otherwise[at])).collect()
            }
            (Pure::OneHot, arms) => (0..width).map(|at| one_hot(gates, arms, at)).collect(),
            (Pure::Eq, [left, right]) => {
                let differences = left.iter().zip(right).map(|(left, right)| gates.xor(*left, *right)).collect();
                vec![!gates.any(differences)]
            }
            (Pure::Lshr, [value, amount]) => gates.shift_down(value.clone(), amount, ZERO),
            (Pure::Ashr, [value, amount]) => gates.shift_down(value.clone(), amount, value[width - 1]),
            (Pure::Shl, [value, amount]) => {
                let mirrored = gates.shift_down(value.iter().rev().copied().collect(), amount, ZERO);
                mirrored.into_iter().rev().collect()
            }
            (Pure::Add, [left, right]) if self.netlist.is_small_counter(net) => {
                gates.add(left, right, ZERO)[..width].to_vec()
            }
            (Pure::Add | Pure::Sub, [left, right]) => self.sum(net, left, right, *op == Pure::Sub),
            (Pure::Ult | Pure::Slt, [left, right]) => vec![self.less(net, left, right, *op == Pure::Slt)],
            (Pure::Mul, [left, right]) => self.product(net, left, right),
            _ => unreachable!("the widths of {op:?} have been checked"),
        }
    }

    fn sum(&mut self, net: Value, left: &[Bit], right: &[Bit], subtracts: bool) -> Vec<Bit> {
        // No carry comes from the low bits in which one operand is zero, and none reaches far into high zeros.
        let mut sum = Vec::new();
        for (&left, &right) in left.iter().zip(right) {
            match (left, right) {
                (_, ZERO) => sum.push(left),
                (ZERO, _) if !subtracts => sum.push(right),
                _ => break,
            }
        }
        let (low, width) = (sum.len(), left.len());
        let longest = significant(left).max(significant(right));
        let high = if subtracts { width } else { (longest + 1).clamp(low, width) };

        let (left, right) = (&left[low..high], &right[low..high]);
        if left.len() >= self.prices.narrowest_chain as usize {
            let chain = Arithmetic::Chain { left: left.to_vec(), right: right.to_vec(), subtracts };
            let outputs = self.sums.get(&chain).cloned().unwrap_or_else(|| self.cell(net, chain.clone(), high - low));
            sum.extend(&outputs);
            self.sums.insert(chain, outputs);
        } else {
            let right = if subtracts { inverse(right) } else { right.to_vec() };
            sum.extend(&self.gates.add(left, &right, Bit::constant(subtracts))[..high - low]);
        }
        extended(&sum, false, width)
    }

    /// The sign of the difference.
    fn less(&mut self, net: Value, left: &[Bit], right: &[Bit], signed: bool) -> Bit {
        let width = left.len();
        let [left, right] = [left, right].map(|side| extended(side, signed, width + 1));
        if self.netlist.compares_by_borrow(net) {
            self.sum(net, &left, &right, true)[width]
        } else {
            self.gates.add(&left, &inverse(&right), ONE)[width]
        }
    }

    fn product(&mut self, net: Value, left: &[Bit], right: &[Bit]) -> Vec<Bit> {
        let (width, signed) = (left.len(), self.netlist.is_signed_product(net));
        // Synthesis chooses the DSP blocks before it knows which bits of a ROM are constant, and never takes them back.
        let [left, right] = [(0, left), (1, right)].map(|(position, bits)| {
            let factor = self.netlist[net].inputs[position];
            let width = if signed { self.netlist.signed_width(factor) } else { self.netlist.unsigned_width(factor) };
            bits[..width.max(1) as usize].to_vec()
        });
        let outputs = width.min(left.len() + right.len());
        extended(&self.cell(net, Arithmetic::Product { left, right, signed }, outputs), signed, width)
    }

    fn cell(&mut self, net: Value, cell: Arithmetic, outputs: usize) -> Vec<Bit> {
        self.arithmetic.insert(net, cell);
        self.sources(net, outputs as u32)
    }
}

/// One bit of the choice among `arms`, which are conditions and values in turn.
fn one_hot(gates: &mut Gates, arms: &[Vec<Bit>], position: usize) -> Bit {
    let terms = arms.chunks(2).map(|arm| gates.and(arm[0][0], arm[1][position])).collect();
    gates.any(terms)
}

fn inverse(bits: &[Bit]) -> Vec<Bit> {
    bits.iter().map(|bit| !*bit).collect()
}

fn extended(bits: &[Bit], signed: bool, width: usize) -> Vec<Bit> {
    let mut bits = bits.to_vec();
    bits.resize(width, if signed { bits[bits.len() - 1] } else { ZERO });
    bits
}

/// How many of `bits` are left without the zeros at the top.
fn significant(bits: &[Bit]) -> usize {
    bits.iter().rposition(|bit| *bit != ZERO).map_or(0, |last| last + 1)
}
