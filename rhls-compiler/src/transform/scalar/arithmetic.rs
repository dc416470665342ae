//! Replaces products and quotients with what the device does best: adders for sparse constants, reciprocals for
//! constant divisors, and DSP-sized partial products for the rest.

use std::collections::HashMap;

use cranelift_entity::SecondaryMap;
use num_bigint::{BigInt, BigUint};

use crate::base::bits::Bits;
use crate::base::logic::{Pure, Scope, Value};
use crate::ir::{Graph, Op, Rebuilder, Rewrite, Stated, rebuild};
use crate::operator::Operator;
use crate::operator::multiply::{self, Term};
use crate::operator::pair::{Factor, fits_block};
use crate::spec::directive::{Operation, OperatorStyle, Request};

/// How products and quotients are to be built.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    /// Whether the products of several DSP blocks take turns on multipliers.
    pub(crate) shares_wide_products: bool,
    /// A constant factor with more nonzero digits gets DSP blocks.
    pub(crate) most_digits: usize,
    /// A wider dividend gets a divider even if its divisor is constant.
    pub(crate) widest_reciprocal: u32,
    /// A product of LUTs with a narrower factor is plain logic, and no unit.
    pub(crate) narrowest_fabric_unit: u32,
    /// A dividend of so many bits takes two turns on a divider of half the size.
    pub(crate) narrowest_halved: u32,
}

/// The DSP blocks that the products of integers would take, if none were shared but by a directive.
pub(crate) fn blocks_wanted(graph: &Graph) -> usize {
    let unlimited = products(graph).filter(|product| !product.is_limited);
    unlimited.map(|product| tiles(graph, product.left, product.right)).sum()
}

pub(crate) fn reduce(graph: &Graph, choice: Choice) -> Graph {
    let mut widest_limited = 1;
    for Product { left, right, .. } in products(graph).filter(|product| product.is_limited) {
        widest_limited = widest_limited.max(graph.signed_width(left)).max(graph.signed_width(right));
    }
    let mut reduction = Reduction {
        choice,
        usual: if choice.shares_wide_products { Sharing::Wide } else { Sharing::None },
        limited: Sharing::All(widest_limited),
        free_blocks: graph.tables.resources.dsp_blocks,
        uses: graph.use_counts(),
        bindings: graph.bindings(),
    };
    rebuild(graph, &mut reduction)
}

struct Product {
    left: Value,
    right: Value,
    /// By an `allocation` directive.
    is_limited: bool,
}

fn products(graph: &Graph) -> impl Iterator<Item = Product> {
    graph.regions.values().flat_map(|region| &region.nodes).filter_map(|&node| {
        let [left, right] = graph.operands(node, &Pure::Mul)?;
        Some(Product { left, right, is_limited: limits_products(graph, graph[node].scope) })
    })
}

/// Whether an `allocation` directive limits the multipliers of `region`, or of one around it.
pub(super) fn limits_products(graph: &Graph, region: Scope) -> bool {
    let is_limit = |stated: &Stated| {
        matches!(&stated.directive.request, Request::Allocation { operation: Operation::Multiply, .. })
    };
    graph.regions[region].facts.directives.iter().any(is_limit)
        || region != Scope::TOP && limits_products(graph, graph.regions[region].parent)
}

/// Which products take turns on multipliers.
#[derive(Clone, Copy)]
enum Sharing {
    None,
    Wide,
    /// On signed multipliers of this width.
    All(u32),
}

struct Reduction<'a> {
    choice: Choice,
    usual: Sharing,
    /// Under an `allocation` directive.
    limited: Sharing,
    /// The DSP blocks that no product has yet taken for itself.
    free_blocks: usize,
    uses: SecondaryMap<Value, u32>,
    bindings: HashMap<Value, &'a Request>,
}

/// A product of gates and adders alone.
fn multiply_in_fabric(graph: &mut Graph, left: Value, right: Value) -> Value {
    let width = graph.width(left);
    let (signed, [first, second]) = reading(graph, left, right);
    let factors = [graph.resize(left, first), graph.resize(right, second)];
    multiply::in_fabric(graph, signed, factors[0], factors[1], width)
}

/// A product for which no DSP block is left. A large one is a unit, which is written once and can be shared.
fn multiply_without_blocks(graph: &mut Graph, narrowest_unit: u32, left: Value, right: Value) -> Value {
    let (signed, [first, second]) = reading(graph, left, right);
    let wanted = graph.width(left);
    let factors = [graph.resize(left, first), graph.resize(right, second)];
    if first.min(second) < narrowest_unit {
        return multiply::in_fabric(graph, signed, factors[0], factors[1], wanted);
    }
    let width = wanted.min(first + second);
    let product =
        graph.operator(Operator::Multiply { tile: None, signed, left: first, right: second, width }, &factors);
    graph.extend(signed, product, wanted)
}

/// A product on a multiplier that others can use too. Few sizes of unit serve more products.
fn multiply_on_unit(graph: &mut Graph, left: Value, right: Value) -> Value {
    let (width, (signed, [first, second])) = (graph.width(left), reading(graph, left, right));
    let tile = graph.tables.resources.dsp_width;
    let size = |bits: u32| if bits <= tile { tile } else { bits.next_multiple_of(32) };
    let mut factors = [(left, first), (right, second)].map(|(factor, bits)| {
        let narrow = graph.resize(factor, bits);
        graph.extend(signed, narrow, size(bits))
    });
    factors.sort_by_key(|factor| graph.width(*factor));
    let [left, right] = factors.map(|factor| graph.width(factor));
    let product = graph.operator(
        Operator::Multiply { tile: Some(tile), signed, left, right, width: width.next_multiple_of(32) },
        &factors,
    );
    graph.resize(product, width)
}

/// Unsigned division in two turns. The first is skipped in the usual case that the high half is below the divisor.
fn divide_by_halves(graph: &mut Graph, dividend: Value, divisor: Value) -> Value {
    let (width, divisor_width) = (graph.width(dividend), graph.width(divisor));
    let half = width.div_ceil(2);
    let (operator, padded) =
        (Operator::DivideFurther { dividend: half, divisor: divisor_width }, graph.resize(dividend, 2 * half));
    let (low, high, zero) = (graph.resize(padded, half), graph.above(padded, half), graph.int(divisor_width, 0));
    let [left, right] = [high, divisor].map(|it| graph.resize(it, half.max(divisor_width)));
    let (is_below, kept) = (graph.ult(left, right), graph.resize(high, divisor_width));
    let (skipped, first) = (graph.scaled(kept, half), graph.operator(operator, &[high, divisor, zero]));
    let first = graph.select(is_below, skipped, first);
    let remainder = graph.above(first, half);
    let second = graph.operator(operator, &[low, divisor, remainder]);
    let parts = [graph.resize(second, half), graph.resize(first, width - half), graph.above(second, half)];
    graph.concat(&parts)
}

/// Whether `value << amount` is zero. A mask is several times smaller than a shifter.
fn shifts_to_zero(graph: &mut Graph, value: Value, amount: Value) -> Value {
    let ones = graph.int_like(value, -1);
    let mask = graph.lshr(ones, amount);
    let kept = graph.and(value, mask);
    graph.eq_int(kept, 0)
}

/// Whether to read the factors as signed, and their widths then.
fn reading(graph: &Graph, left: Value, right: Value) -> (bool, [u32; 2]) {
    let unsigned = (false, [left, right].map(|factor| graph.unsigned_width(factor).max(1)));
    let signed = (true, [left, right].map(|factor| graph.signed_width(factor)));
    let cost = |(signed, [first, second]): (bool, [u32; 2])| {
        let tile = tile_for(graph, signed, [first, second]);
        (multiply::tiles(tile, signed, first, second, graph.width(left)), first + second)
    };
    if cost(signed) < cost(unsigned) { signed } else { unsigned }
}

/// The width of the slices that factors of these `widths` are cut into. The longer side of a block may take a whole one.
fn tile_for(graph: &Graph, signed: bool, widths: [u32; 2]) -> u32 {
    let resources = graph.tables.resources;
    let [left, right] = widths.map(|width| Factor { width, signed });
    if fits_block(resources, left, right) { resources.dsp_long_width } else { resources.dsp_width }
}

/// How many DSP blocks a product takes.
fn tiles(graph: &Graph, left: Value, right: Value) -> usize {
    let (signed, [first, second]) = reading(graph, left, right);
    multiply::tiles(tile_for(graph, signed, [first, second]), signed, first, second, graph.width(left))
}

impl Reduction<'_> {
    fn multiply(&mut self, graph: &mut Graph, sharing: Sharing, left: Value, right: Value) -> Value {
        let (width, blocks) = (graph.width(left), tiles(graph, left, right));
        let tile = graph.tables.resources.dsp_width;
        let is_shared = matches!(sharing, Sharing::Wide) && blocks > 1 || matches!(sharing, Sharing::All(_));
        let lacks_blocks = blocks > self.free_blocks && !is_shared;
        if let Some(digits) = graph
            .bits(right)
            .map(Bits::signed_digits)
            .filter(|digits| digits.len() <= self.choice.most_digits || lacks_blocks)
        {
            let [added, subtracted] = [false, true].map(|negative| {
                let term = |digit: &(u32, bool)| Term {
                    value: graph.resize(left, width - digit.0),
                    signed: false,
                    shift: digit.0,
                };
                let terms: Vec<Term> = digits.iter().filter(|digit| digit.1 == negative).map(term).collect();
                if terms.is_empty() { graph.int(width, 0) } else { multiply::sum(graph, terms, width) }
            });
            return graph.sub(added, subtracted);
        }
        match sharing {
            _ if lacks_blocks => return multiply_without_blocks(graph, self.choice.narrowest_fabric_unit, left, right),
            Sharing::Wide if blocks > 1 => return multiply_on_unit(graph, left, right),
            Sharing::All(bits) if [left, right].iter().all(|factor| graph.signed_width(*factor) <= bits) => {
                let factors = [left, right].map(|factor| graph.extend(true, factor, bits));
                let product = graph.operator(
                    Operator::Multiply { tile: Some(tile), signed: true, left: bits, right: bits, width: 2 * bits },
                    &factors,
                );
                return graph.extend(true, product, width);
            }
            _ => {}
        }
        self.free_blocks = self.free_blocks.saturating_sub(blocks);
        let (signed, [first, second]) = reading(graph, left, right);
        let (left, right) = (graph.resize(left, first), graph.resize(right, second));
        let tile = tile_for(graph, signed, [first, second]);
        multiply::tiled(graph, tile, signed, left, right, width)
    }

    /// `dividend / divisor`, for unsigned numbers or for a signed dividend and a positive divisor.
    fn quotient(
        &mut self,
        graph: &mut Graph,
        sharing: Sharing,
        signed: bool,
        dividend: Value,
        divisor: &BigUint,
    ) -> Value {
        let (width, negative) = (graph.width(dividend), if signed { graph.sign(dividend) } else { graph.flag(false) });
        if divisor.count_ones() == 1 {
            let exponent = (divisor.bits() as u32 - 1).min(width);
            let (bias, wide) = (graph.extend(true, negative, exponent), graph.extend(signed, dividend, width + 1));
            let bias = graph.resize(bias, width + 1);
            let biased = graph.add(wide, bias);
            let high = graph.above(biased, exponent);
            return graph.extend(signed, high, width);
        }
        // Granlund and Montgomery: the least shift at which the rounded-up reciprocal is close enough.
        let magnitude = width - u32::from(signed);
        let reciprocal = |shift: u32| (BigUint::from(1u8) << shift) / divisor + 1u8;
        let is_exact = |shift: &u32| {
            (reciprocal(*shift) * divisor - (BigUint::from(1u8) << *shift)) << magnitude <= BigUint::from(1u8) << *shift
        };
        let shift = (magnitude..).find(is_exact).expect("the error shrinks as the shift grows");
        let product_width = (width + reciprocal(shift).bits() as u32).max(shift + 1);
        let (wide, factor) = (
            graph.extend(signed, dividend, product_width),
            graph.constant(Bits::new(product_width, reciprocal(shift))),
        );
        let product = self.multiply(graph, sharing, wide, factor);
        let high = graph.above(product, shift);
        let (floor, correction) = (graph.extend(signed, high, width), graph.resize(negative, width));
        graph.add(floor, correction)
    }

    fn divide(&mut self, graph: &mut Graph, sharing: Sharing, signed: bool, dividend: Value, divisor: &Bits) -> Value {
        let number: BigInt = if signed { divisor.to_signed() } else { divisor.unsigned().clone().into() };
        let quotient = self.quotient(graph, sharing, signed, dividend, number.magnitude());
        let (low_quotient, low_dividend) =
            (graph.extend(signed, quotient, divisor.width()), graph.extend(signed, dividend, divisor.width()));
        let magnitude = graph.constant(Bits::new(divisor.width(), number.magnitude().clone()));
        let (multiple, negative) =
            (self.multiply(graph, sharing, low_quotient, magnitude), graph.flag(signed && divisor.is_negative()));
        let parts = [graph.negate_if(negative, quotient), graph.sub(low_dividend, multiple)];
        graph.concat(&parts)
    }
}

impl Rewrite for Reduction<'_> {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let (old, inputs) = (rebuilder.old, rebuilder.inputs(node));
        let graph = &mut rebuilder.new;
        let sharing = if limits_products(old, old[node].scope) { self.limited } else { self.usual };
        if old.pure(node) == Some(&Pure::Mul) {
            return match self.bindings.get(&node) {
                Some(Request::BindOp { implementation: Some(OperatorStyle::Fabric), .. }) => {
                    multiply_in_fabric(graph, inputs[0], inputs[1])
                }
                Some(_) => multiply_on_unit(graph, inputs[0], inputs[1]),
                None => self.multiply(graph, sharing, inputs[0], inputs[1]),
            };
        }
        if let Some(&Op::Operator(Operator::Divide { signed, dividend, .. })) = old.other(node)
            && let Some(divisor) = graph.bits(inputs[1]).filter(|divisor| !divisor.is_zero()).cloned()
            && (dividend <= self.choice.widest_reciprocal || divisor.log2().is_some())
        {
            return self.divide(graph, sharing, signed, inputs[0], &divisor);
        }
        if let Some(Op::Operator(Operator::Divide { signed: false, dividend, .. })) = old.other(node)
            && *dividend >= self.choice.narrowest_halved
        {
            return divide_by_halves(graph, inputs[0], inputs[1]);
        }
        if let Some([tested, _]) = old.operands(node, &Pure::Eq).filter(|it| old.is_zero(it[1]))
            && let Some([value, amount]) = graph.operands(inputs[0], &Pure::Shl).filter(|_| self.uses[tested] == 1)
        {
            return shifts_to_zero(graph, value, amount);
        }
        rebuilder.copy(node)
    }
}
