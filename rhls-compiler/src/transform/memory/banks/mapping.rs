//! Which bank each word of a split memory is in, and where.
//!
//! With runs of 2 words and 2 banks, words 0, 1, 4 and 5 are in bank 0, and words 2, 3, 6 and 7 in bank 1. A round
//! gives each bank one run. So word 7 is in run 3, which is that of bank 1 in round 1, and has the index 3 there.

use std::cell::OnceCell;

use crate::analysis::range::Ranges;
use crate::base::bits::index_width;
use crate::base::logic::Value;
use crate::ir::operands;
use crate::ir::{Banking, Graph, Memory};
use crate::operator::Operator;
use crate::spec::interface::bank_depth;
use crate::transform::memory::ram_kind;

/// Tells the bank of an access at compile time.
pub(crate) struct Locator<'a> {
    pub(crate) graph: &'a Graph,
    ranges: OnceCell<Ranges>,
}

impl<'a> Locator<'a> {
    pub(crate) fn new(graph: &'a Graph) -> Self {
        Self { graph, ranges: OnceCell::new() }
    }

    /// The bank of `access`, if it is always the same.
    pub(crate) fn bank(&self, banking: Banking, access: Value) -> Option<u32> {
        let graph = self.graph;
        if let Some(footprint) = graph.footprint(access)
            && let Some(bank) = footprint.bank(banking.run, banking.count)
        {
            return Some(bank);
        }
        // More may be known of the index by now than was of the address.
        let ranges = self.ranges.get_or_init(|| Ranges::of(graph));
        let index = ranges.read(graph, false, operands::word_index(graph, access));
        let first_run = index.low / i128::from(banking.run);
        let last_run = index.high / i128::from(banking.run);
        (first_run == last_run).then(|| (first_run % i128::from(banking.count)) as u32)
    }
}

pub(super) struct Position {
    pub(super) bank: Value,
    /// Within that bank.
    pub(super) index: Value,
}

/// Builds the logic that finds word `index` at run time. Each bank is like `bank`.
pub(super) fn locate(graph: &mut Graph, banking: Banking, bank: &Memory, index: Value) -> Position {
    let Division { quotient: run, remainder: within_run } = divide(graph, index, banking.run);
    let Division { quotient: round, remainder: bank_number } = divide(graph, run, banking.count.into());

    let mut width = bank.address_width();
    if bank.is_outside() {
        // The simulator can tell an index past the end from a valid one.
        width = width.max(graph.width(index).saturating_sub(banking.count.ilog2()));
    }
    let round = graph.resize(round, width);
    let within_run = graph.resize(within_run, width);
    let run_length = graph.int(width, banking.run);
    let start_of_run = graph.mul(round, run_length);
    let bank = graph.resize(bank_number, index_width(banking.count.into()));
    Position { bank, index: graph.add(start_of_run, within_run) }
}

struct Division {
    quotient: Value,
    remainder: Value,
}

fn divide(graph: &mut Graph, dividend: Value, divisor: u64) -> Division {
    let width = graph.width(dividend);
    if divisor.is_power_of_two() {
        let shift = divisor.ilog2().min(width);
        return Division { quotient: graph.above(dividend, shift), remainder: graph.resize(dividend, shift) };
    }
    let dividend_width = width.max(1);
    let divisor_width = index_width(divisor + 1);
    let operands = [graph.resize(dividend, dividend_width), graph.int(divisor_width, divisor)];
    let divider = Operator::Divide { signed: false, dividend: dividend_width, divisor: divisor_width };
    let both = graph.operator(divider, &operands);
    Division { quotient: graph.resize(both, width), remainder: graph.above(both, dividend_width) }
}

/// The low `width` bits of the quotient, if there is no remainder.
///
/// An odd divisor has an inverse modulo a power of two: 3 * 171 is 1 modulo 256, so 12 * 171 is 4 there.
pub(super) fn divide_exactly(graph: &mut Graph, dividend: Value, divisor: u32, width: u32) -> Value {
    let twos = divisor.trailing_zeros();
    let odd = u64::from(divisor >> twos);
    // Each step of Newton's method doubles the bits that are right.
    let inverse = (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))));
    let dividend = graph.resize(dividend, width + twos);
    let (multiple, inverse) = (graph.above(dividend, twos), graph.int(width, inverse & ((1 << width) - 1)));
    graph.mul(multiple, inverse)
}

/// The bank `number` of `whole`.
pub(super) fn bank(graph: &Graph, whole: &Memory, banking: Banking, number: u64) -> Memory {
    let depth = bank_depth(whole.depth, banking.count, banking.run);
    let index_in_whole = |index: u64| {
        let round = index / banking.run;
        let run = round * u64::from(banking.count) + number;
        (run * banking.run + index % banking.run) as usize
    };
    let contents = whole.contents.as_ref().map(|words| {
        // If the contents stop short, the last word stands for the rest.
        let word = |index: u64| words[index_in_whole(index).min(words.len() - 1)].clone();
        (0..depth).take(words.len()).map(word).collect()
    });
    let kind = if whole.is_outside() || whole.is_bound { whole.kind } else { ram_kind(graph.tables.resources, depth) };
    Memory { name: format!("{}_{number}", whole.name), kind, depth, contents, banking: None, ..whole.clone() }
}
