//! Builds products of adders, of DSP blocks or of LUTs, on multipliers of their own or on shared ones.

use std::collections::HashMap;

use super::arithmetic::Choice;
use crate::base::bits::Bits;
use crate::base::logic::{Logic, Pure, Scope, Value};
use crate::device::TILE;
use crate::ir::{Graph, Op};
use crate::operator::Operator;
use crate::operator::multiply::{self, Term};
use crate::operator::pair::{Factor, fits_block};
use crate::spec::directive::{Operation, Request};

/// Which products take turns on multipliers.
#[derive(Clone, Copy)]
pub(crate) enum Sharing {
    None,
    /// Those of several DSP blocks.
    Wide,
    /// All, on multipliers of a few sizes.
    BySize,
    /// All, each slice of them on a multiplier of one DSP block.
    ByBlock,
    /// All, on signed multipliers of this width.
    All(u32),
}

/// The DSP blocks that the products of integers would take, if none were shared but by a directive.
pub(crate) fn blocks_wanted(graph: &Graph) -> usize {
    let unlimited = products(graph).filter(|product| !product.is_limited);
    unlimited.map(|product| tiles(graph, product.left, product.right)).sum()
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
        Some(Product { left, right, is_limited: is_limited(graph, node) })
    })
}

/// What the directives of the region of `node`, and those of a function that has been inlined there, ask.
fn requests(graph: &Graph, node: Value) -> impl Iterator<Item = &Request> {
    let stated = graph.regions[graph[node].scope].facts.directives.iter().map(|stated| &stated.directive.request);
    stated.chain(graph.rations(node).map(|ration| &ration.directive.request))
}

/// Whether an `allocation` directive limits the multipliers of `node`.
fn is_limited(graph: &Graph, node: Value) -> bool {
    let is_limit = |request: &Request| matches!(request, Request::Allocation { operation: Operation::Multiply, .. });
    let parent = |region: &Scope| (*region != Scope::TOP).then(|| graph.regions[*region].parent);
    let around = std::iter::successors(parent(&graph[node].scope), parent);
    let stated_around = around.flat_map(|region| &graph.regions[region].facts.directives);
    requests(graph, node).chain(stated_around.map(|stated| &stated.directive.request)).any(is_limit)
}

/// Whether a directive gives `node` several cycles for each use of its multiplier.
fn has_long_interval(graph: &Graph, node: Value) -> bool {
    requests(graph, node).any(|request| matches!(request, Request::Pipeline { ii: Some(2..), off: false }))
}

/// Whether a directive has the product `node` take turns with others.
pub(super) fn is_shared_by_directive(graph: &Graph, node: Value) -> bool {
    is_limited(graph, node) || has_long_interval(graph, node)
}

/// Hands out the DSP blocks, in the order of the products.
pub(super) struct Multipliers {
    choice: Choice,
    /// Under an `allocation` directive.
    limited: Sharing,
    free_blocks: usize,
    /// How many of each kind of unit have been given blocks.
    units: HashMap<Operator, u32>,
}

impl Multipliers {
    pub(super) fn new(graph: &Graph, choice: Choice) -> Self {
        let mut widest_limited = 1;
        for Product { left, right, .. } in products(graph).filter(|product| product.is_limited) {
            widest_limited = widest_limited.max(graph.signed_width(left)).max(graph.signed_width(right));
        }
        let free_blocks = choice.blocks_for_all.unwrap_or(graph.tables.resources.dsp_blocks);
        Self { choice, limited: Sharing::All(widest_limited), free_blocks, units: HashMap::new() }
    }

    pub(super) fn sharing(&self, graph: &Graph, node: Value) -> Sharing {
        match self.choice.sharing {
            _ if is_limited(graph, node) => self.limited,
            Sharing::None | Sharing::Wide if has_long_interval(graph, node) => Sharing::BySize,
            usual => usual,
        }
    }

    pub(super) fn multiply(&mut self, graph: &mut Graph, sharing: Sharing, left: Value, right: Value) -> Value {
        let digits = graph.bits(right).map(Bits::signed_digits);
        if let Some(digits) = digits.as_ref().filter(|digits| digits.len() <= self.choice.most_digits) {
            return by_digits(graph, left, digits);
        }
        if let Some(product) = self.with_blocks(graph, sharing, left, right) {
            return product;
        }
        match (digits, sharing) {
            (_, Sharing::All(bits)) if fits_signed(graph, left, right, bits) => {
                on_signed_unit(graph, None, bits, left, right)
            }
            (Some(digits), _) if !self.choice.has_slow_products => by_digits(graph, left, &digits),
            _ => self.without_blocks(graph, sharing, left, right),
        }
    }

    /// None if there are too few.
    fn with_blocks(&mut self, graph: &mut Graph, sharing: Sharing, left: Value, right: Value) -> Option<Value> {
        let (width, blocks) = (graph.width(left), tiles(graph, left, right));
        let tile = graph.tables.resources.dsp_width;
        let Reading { signed, widths: [first, second] } = reading(graph, left, right);
        match sharing {
            Sharing::All(bits) if fits_signed(graph, left, right, bits) => {
                let has_blocks = self.take_unit(graph, signed_unit(Some(tile), bits));
                has_blocks.then(|| on_signed_unit(graph, Some(tile), bits, left, right))
            }
            Sharing::Wide | Sharing::BySize if blocks > 1 || matches!(sharing, Sharing::BySize) => {
                let unit = sized_unit(graph, left, right);
                self.take_unit(graph, unit).then(|| on_unit(graph, left, right))
            }
            Sharing::ByBlock => {
                let is_signed = signed || graph.tables.resources.is_dsp_signed_only;
                let unit = Operator::Multiply {
                    tile: Some(tile),
                    signed: is_signed,
                    left: tile,
                    right: tile,
                    width: 2 * tile,
                };
                let has_blocks = (0..blocks).all(|_| self.take_unit(graph, unit));
                let extra = u32::from(is_signed && !signed);
                let factors = [(left, first), (right, second)].map(|(factor, bits)| {
                    let narrow = graph.resize(factor, bits);
                    graph.resize(narrow, bits + extra)
                });
                let on_block = |logic: &mut Logic<Op>, left: &Term, right: &Term, bits| {
                    let slices = [left, right].map(|slice| logic.extend(slice.signed, slice.value, tile));
                    let product = logic.shared(Op::Operator(unit), 2 * tile, &slices);
                    logic.resize(product, bits)
                };
                has_blocks.then(|| multiply::tiled_by(graph, tile, is_signed, factors, width, on_block))
            }
            _ => {
                self.free_blocks = self.free_blocks.checked_sub(blocks)?;
                let (left, right) = (graph.resize(left, first), graph.resize(right, second));
                let tile = tile_for(graph, signed, [first, second]);
                Some(multiply::tiled(graph, tile, signed, left, right, width))
            }
        }
    }

    /// Whether one more operation can run on a `unit` of DSP blocks. At worst it needs one more such unit.
    fn take_unit(&mut self, graph: &Graph, unit: Operator) -> bool {
        if graph.tables.resources.dsp_blocks == 0 {
            return false;
        }
        let count = self.units.entry(unit).or_default();
        if self.choice.blocks_for_all.is_none() || Some(*count) == self.choice.most_units {
            return true;
        }
        let Some(left) = self.free_blocks.checked_sub(unit.dsp_blocks()) else { return false };
        (self.free_blocks, *count) = (left, *count + 1);
        true
    }

    /// The multiplier of floats that stands for `operator`. None if that is something else.
    pub(super) fn float_unit(&mut self, graph: &Graph, operator: Operator, is_bound: bool) -> Option<Operator> {
        let with_tile = |tile| match operator {
            Operator::FloatMultiply(format, _) => Some(Operator::FloatMultiply(format, tile)),
            Operator::FloatMultiplyAdd(format, _) => Some(Operator::FloatMultiplyAdd(format, tile)),
            _ => None,
        };
        let of_blocks = with_tile(Some(TILE.min(graph.tables.resources.dsp_width)))?;
        if self.take_unit(graph, of_blocks) || is_bound { Some(of_blocks) } else { with_tile(None) }
    }

    /// A large product of LUTs is a unit, which is written once and can be shared.
    fn without_blocks(&self, graph: &mut Graph, sharing: Sharing, left: Value, right: Value) -> Value {
        let Reading { signed, widths } = reading(graph, left, right);
        let wanted = graph.width(left);
        let mut factors = [graph.resize(left, widths[0]), graph.resize(right, widths[1])];
        if widths[0].min(widths[1]) < self.choice.narrowest_fabric_unit {
            return multiply::in_fabric(graph, signed, factors[0], factors[1], wanted);
        }
        if self.choice.has_slow_products || matches!(sharing, Sharing::BySize | Sharing::ByBlock) {
            // Few sizes of unit serve more products.
            factors = factors.map(|factor| {
                let size = graph.width(factor).next_multiple_of(self.choice.narrowest_fabric_unit);
                graph.extend(signed, factor, size)
            });
            factors.sort_by_key(|factor| std::cmp::Reverse(graph.width(*factor)));
        }
        let [left, right] = factors.map(|factor| graph.width(factor));
        let width = wanted.min(left + right);
        let unit = if self.choice.has_slow_products {
            Operator::MultiplyInSteps { signed, left, right, width: left + right }
        } else {
            Operator::Multiply { tile: None, signed, left, right, width }
        };
        let product = graph.operator(unit, &factors);
        graph.extend(signed, product, wanted)
    }
}

/// `factor` times the number whose nonzero `digits` are these shifts, each with whether it is negative.
fn by_digits(graph: &mut Graph, factor: Value, digits: &[(u32, bool)]) -> Value {
    let width = graph.width(factor);
    let [added, subtracted] = [false, true].map(|wanted| {
        let shifts = digits.iter().filter(|(_, is_negative)| *is_negative == wanted);
        let term =
            |&(shift, _): &(u32, bool)| Term { value: graph.resize(factor, width - shift), signed: false, shift };
        let terms: Vec<Term> = shifts.map(term).collect();
        if terms.is_empty() { graph.int(width, 0) } else { multiply::sum(graph, terms, width) }
    });
    graph.sub(added, subtracted)
}

/// A product of gates and adders alone.
pub(super) fn in_fabric(graph: &mut Graph, left: Value, right: Value) -> Value {
    let width = graph.width(left);
    let Reading { signed, widths: [first, second] } = reading(graph, left, right);
    let factors = [graph.resize(left, first), graph.resize(right, second)];
    multiply::in_fabric(graph, signed, factors[0], factors[1], width)
}

/// Few sizes of unit serve more products.
fn unit_size(graph: &Graph, bits: u32) -> u32 {
    let tile = graph.tables.resources.dsp_width;
    if bits <= tile { tile } else { bits.next_multiple_of(32) }
}

/// Its narrower factor is on the left.
fn sized_unit(graph: &Graph, left: Value, right: Value) -> Operator {
    let Reading { signed, widths } = reading(graph, left, right);
    let [first, second] = widths.map(|bits| unit_size(graph, bits));
    let (tile, width) = (Some(graph.tables.resources.dsp_width), graph.width(left).next_multiple_of(32));
    Operator::Multiply { tile, signed, left: first.min(second), right: first.max(second), width }
}

/// A product on a multiplier that others can use too.
pub(super) fn on_unit(graph: &mut Graph, left: Value, right: Value) -> Value {
    let unit = sized_unit(graph, left, right);
    let Reading { signed, widths: [first, second] } = reading(graph, left, right);
    let mut factors = [(left, first), (right, second)].map(|(factor, bits)| {
        let (narrow, size) = (graph.resize(factor, bits), unit_size(graph, bits));
        graph.extend(signed, narrow, size)
    });
    factors.sort_by_key(|factor| graph.width(*factor));
    let (product, width) = (graph.operator(unit, &factors), graph.width(left));
    graph.resize(product, width)
}

fn fits_signed(graph: &Graph, left: Value, right: Value, bits: u32) -> bool {
    graph.signed_width(left).max(graph.signed_width(right)) <= bits
}

fn signed_unit(tile: Option<u32>, bits: u32) -> Operator {
    Operator::Multiply { tile, signed: true, left: bits, right: bits, width: 2 * bits }
}

fn on_signed_unit(graph: &mut Graph, tile: Option<u32>, bits: u32, left: Value, right: Value) -> Value {
    let factors = [left, right].map(|factor| graph.extend(true, factor, bits));
    let (product, width) = (graph.operator(signed_unit(tile, bits), &factors), graph.width(left));
    graph.extend(true, product, width)
}

/// How the two factors of a product are read.
#[derive(Clone, Copy)]
struct Reading {
    signed: bool,
    widths: [u32; 2],
}

/// The one that takes the fewest DSP blocks, and then the fewest bits.
fn reading(graph: &Graph, left: Value, right: Value) -> Reading {
    let unsigned = Reading { signed: false, widths: [left, right].map(|factor| graph.unsigned_width(factor).max(1)) };
    let signed = Reading { signed: true, widths: [left, right].map(|factor| graph.signed_width(factor)) };
    let cost = |Reading { signed, widths: [first, second] }| {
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
    let Reading { signed, widths: [first, second] } = reading(graph, left, right);
    multiply::tiles(tile_for(graph, signed, [first, second]), signed, first, second, graph.width(left))
}
