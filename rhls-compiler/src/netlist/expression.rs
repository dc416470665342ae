//! Writes nets as Verilog expressions, and notes which bits of which nets one module reads.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use cranelift_entity::EntitySet;

use super::names::Names;
use super::{Leaf, Netlist, RamId};
use crate::base::logic::{Pure, Scope, Value};

/// A wider comparison gets a carry chain.
const WIDEST_PLAIN_COMPARISON: u32 = 4;
/// Yosys would give a counter of these widths a carry chain, whose ends take more LUTs than it saves.
const SMALL_COUNTER: RangeInclusive<u32> = 5..=7;

/// The forms in which arithmetic is written, which decide what synthesis makes of it.
impl Netlist {
    /// Whether the sum `net` is written as gates.
    pub(crate) fn is_small_counter(&self, net: Value) -> bool {
        let Some([_, step]) = self.operands(net, &Pure::Add) else { return false };
        SMALL_COUNTER.contains(&self.width(net)) && self.bits(step).is_some_and(|step| step.log2() == Some(0))
    }

    /// Whether the comparison `net` is written as a difference.
    pub(crate) fn compares_by_borrow(&self, net: Value) -> bool {
        self.width(self[net].inputs[0]) > WIDEST_PLAIN_COMPARISON
    }

    /// Whether the product `net` is written as signed. Synthesis drops the repeated sign bits only of such a one.
    pub(crate) fn is_signed_product(&self, net: Value) -> bool {
        self[net].inputs.iter().any(|factor| self.signed_width(*factor) < self.unsigned_width(*factor))
    }
}

pub(super) struct Expressions<'a> {
    pub(crate) netlist: &'a Netlist,
    /// The other nets are written out where they are used.
    declared: &'a EntitySet<Value>,
    module: Scope,
    /// Each module has names of its own, so that equal modules have the same text.
    pub(super) names: Names,
    net_names: HashMap<Value, String>,
    ram_names: HashMap<RamId, String>,
    pub(super) read: BTreeMap<Value, Vec<bool>>,
}

/// The range of a declaration, with the space after it.
pub(super) fn range(width: u32) -> String {
    if width == 1 { String::new() } else { format!("[{}:0] ", width - 1) }
}

/// `width` bits from `low` up of the net `name`, which has `whole` bits.
pub(super) fn slice(name: &str, whole: u32, low: u32, width: u32) -> String {
    match width {
        _ if width == whole => name.to_owned(),
        1 => format!("{name}[{low}]"),
        _ => format!("{name}[{}:{low}]", low + width - 1),
    }
}

/// LLVM tells the copies of a variable apart by a dot and a number.
fn without_copy_number(name: &str) -> &str {
    name.rsplit_once('.').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(name, |(stem, _)| stem)
}

/// Tools limit the tokens of one line.
pub(super) fn join(items: &[String], separator: &str) -> String {
    let lines: Vec<String> = items.chunks(8).map(|line| line.join(separator)).collect();
    lines.join(&format!("{}\n      ", separator.trim_end()))
}

impl<'a> Expressions<'a> {
    pub(super) fn new(netlist: &'a Netlist, declared: &'a EntitySet<Value>, module: Scope) -> Self {
        let names = if module == Scope::TOP { netlist.names.clone() } else { Names::default() };
        Self {
            netlist,
            declared,
            module,
            names,
            net_names: HashMap::new(),
            ram_names: HashMap::new(),
            read: BTreeMap::new(),
        }
    }

    /// What this module calls a declared net.
    pub(super) fn name(&mut self, net: Value) -> String {
        let (netlist, node) = (self.netlist, &self.netlist[net]);
        let is_clock_or_reset = net == netlist.clock() || net == netlist.reset();
        let name = self.net_names.entry(net).or_insert_with(|| match (netlist.other(net), &node.name) {
            (Some(Leaf::Input(port)), _) if self.module == Scope::TOP || is_clock_or_reset => {
                netlist.ports[*port].port.clone()
            }
            (_, Some(name)) if netlist.exactly_named.contains(net) => name.to_string(),
            _ if netlist.modules[self.module].is_unit && node.scope != self.module => self.names.numbered("in"),
            (Some(Leaf::Input(port)), _) => self.names.numbered(&netlist.ports[*port].port),
            (_, Some(name)) if netlist.modules[self.module].is_unit => self.names.numbered(without_copy_number(name)),
            (_, Some(name)) => self.names.numbered(name),
            (_, None) => {
                self.names.numbered(&netlist.pure(net).map(|op| format!("{op:?}").to_lowercase()).unwrap_or_default())
            }
        });
        name.clone()
    }

    pub(super) fn ram_name(&mut self, ram: RamId) -> String {
        self.ram_names
            .entry(ram)
            .or_insert_with(|| self.names.numbered(without_copy_number(&self.netlist.rams[ram].name)))
            .clone()
    }

    /// An expression that needs no parentheses.
    pub(super) fn operand(&mut self, net: Value) -> String {
        self.part(net, 0, self.netlist.width(net))
    }

    /// An expression that stands alone.
    pub(super) fn whole(&mut self, net: Value) -> String {
        if self.declared.contains(net) || self.netlist.pure(net).is_some_and(Pure::is_wiring) {
            self.operand(net)
        } else {
            self.definition(net)
        }
    }

    /// `width` bits of `net` from `low` up.
    pub(super) fn part(&mut self, net: Value, low: u32, width: u32) -> String {
        let (netlist, inputs) = (self.netlist, &self.netlist[net].inputs);
        if self.declared.contains(net) {
            self.read.entry(net).or_insert_with(|| vec![false; netlist.width(net) as usize])[low as usize..]
                [..width as usize]
                .fill(true);
            return slice(&self.name(net), netlist.width(net), low, width);
        }
        match netlist.pure(net).expect("every leaf is declared") {
            Pure::Const(bits) => bits.extract(low, width).to_string(),
            Pure::Extract(from) => self.part(inputs[0], from + low, width),
            Pure::Concat => {
                let (mut parts, mut start) = (Vec::new(), 0);
                for &input in inputs {
                    let (from, to) = (low.max(start), (low + width).min(start + netlist.width(input)));
                    if from < to {
                        parts.push(self.part(input, from - start, to - from));
                    }
                    start += netlist.width(input);
                }
                parts.reverse();
                if parts.len() == 1 { parts.remove(0) } else { format!("{{{}}}", join(&parts, ", ")) }
            }
            Pure::Sext => {
                let narrow = netlist.width(inputs[0]);
                let kept = narrow.saturating_sub(low).min(width);
                let mut copies = || format!("{{{}{{{}}}}}", width - kept, self.part(inputs[0], narrow - 1, 1));
                match kept {
                    0 => copies(),
                    _ if kept == width => self.part(inputs[0], low, width),
                    _ => format!("{{{}, {}}}", copies(), self.part(inputs[0], low, kept)),
                }
            }
            Pure::Not => format!("(~{})", self.part(inputs[0], low, width)),
            _ => format!("({})", self.definition(net)),
        }
    }

    /// A sum or difference, one bit wider than its net.
    pub(super) fn with_carry(&mut self, net: Value) -> String {
        let [left, right] = [0, 1].map(|at| self.operand(self.netlist[net].inputs[at]));
        let sign = if self.netlist.pure(net) == Some(&Pure::Add) { '+' } else { '-' };
        format!("{{1'b0, {left}}} {sign} {{1'b0, {right}}}")
    }

    /// "Less than" as the sign of a difference. Yosys may turn `<` round, and then adds a slow test for equality.
    fn borrow(&mut self, net: Value) -> String {
        let (inputs, is_signed) = (&self.netlist[net].inputs, self.netlist.pure(net) == Some(&Pure::Slt));
        let width = self.netlist.width(inputs[0]);
        let [left, right] = [inputs[0], inputs[1]].map(|side| {
            let top = if is_signed { self.part(side, width - 1, 1) } else { "1'b0".to_owned() };
            format!("{{{top}, {}}}", self.operand(side))
        });
        format!("|(({left} - {right}) >> {width}) /* less than */")
    }

    /// What a net of combinational logic is.
    pub(super) fn definition(&mut self, net: Value) -> String {
        let (netlist, width) = (self.netlist, self.netlist.width(net));
        let inputs = &netlist[net].inputs;
        let operands: Vec<String> = inputs.iter().map(|input| self.operand(*input)).collect();
        let infix = |symbol: &str| format!("{} {symbol} {}", operands[0], operands[1]);
        let signed = |symbol: &str| format!("$signed({}) {symbol} $signed({})", operands[0], operands[1]);
        match netlist.pure(net).expect("combinational logic") {
            Pure::Add if netlist.is_small_counter(net) => {
                let carries: Vec<String> =
                    (1..width).rev().map(|bit| format!("&{}", self.part(inputs[0], 0, bit))).collect();
                format!("{} ^ {{{}, 1'b1}} /* plus one */", operands[0], carries.join(", "))
            }
            Pure::Add => infix("+"),
            Pure::Sub => infix("-"),
            Pure::Mul if netlist.is_signed_product(net) => signed("*"),
            Pure::Mul => infix("*"),
            Pure::And => infix("&"),
            Pure::Or => infix("|"),
            Pure::Xor => infix("^"),
            Pure::Not => format!("~{}", operands[0]),
            Pure::Shl => infix("<<"),
            Pure::Lshr => infix(">>"),
            Pure::Ashr => format!("$signed({}) >>> {}", operands[0], operands[1]),
            Pure::Eq => infix("=="),
            Pure::Ult | Pure::Slt if netlist.compares_by_borrow(net) => self.borrow(net),
            Pure::Ult => infix("<"),
            Pure::Slt => signed("<"),
            Pure::Select => format!("{} ? {} : {}", operands[0], operands[1], operands[2]),
            Pure::OneHot => {
                let arms = operands.chunks(2).map(|arm| format!("({{{width}{{{}}}}} & {})", arm[0], arm[1]));
                arms.collect::<Vec<_>>().join("\n      | ")
            }
            Pure::Const(_) | Pure::Extract(_) | Pure::Concat | Pure::Sext => unreachable!("wiring is never declared"),
        }
    }
}
