//! Bounds the counters that start again at a limit, and those that count how often they do.
//!
//! In `if (++column == 16) column = 0, row++;` the column takes a step only when that leaves it below 16, so it stays there.
//! If the loop has 64 iterations, running both shows that the row is at most 3.

use std::collections::{BTreeSet, HashMap};

use super::{Bound, Comparison, comparisons, split_constant};
use crate::analysis::evaluate::evaluate;
use crate::base::bits::Bits;
use crate::base::interval::Interval;
use crate::base::logic::{Pure, Scope, Value};
use crate::ir::Graph;
use crate::ir::operands::{self, LoopVariable};

/// These bound the time that it takes.
const DEEPEST_CHOICE: u32 = 6;
const MOST_TRIPS: u64 = 1024;
const MOST_NODES: usize = 32;

/// Each value that `value` may be, with the comparisons that hold when it is chosen.
fn choices(
    graph: &Graph,
    value: Value,
    known: &[(Value, bool)],
    depth: u32,
    found: &mut Vec<(Value, Vec<Comparison>)>,
) {
    let mut follow = |arm: Value, condition: Value, holds: bool| {
        choices(graph, arm, &[known, &[(condition, holds)]].concat(), depth - 1, found);
    };
    match (graph.pure(value).filter(|_| depth > 0), &graph[value].inputs[..]) {
        (Some(Pure::Select), &[condition, then, otherwise]) => {
            follow(then, condition, true);
            follow(otherwise, condition, false);
        }
        (Some(Pure::OneHot), arms) => arms.chunks(2).for_each(|arm| follow(arm[1], arm[0], true)),
        _ => found.push((value, known.iter().flat_map(|(it, holds)| comparisons(graph, *it, *holds)).collect())),
    }
}

/// The greatest value that `variable + 1` can have under `comparison`, if `variable` is never above that either.
fn limit_of_step(graph: &Graph, variable: Value, comparison: &Comparison) -> Option<i128> {
    let [Bound::Value(left), right] = comparison.sides else { return None };
    let bound = match right {
        Bound::Number(number) => number,
        Bound::Value(right) => graph.bits(right)?.to_i128()?,
    };
    let (base, added) = split_constant(graph, left);
    let is_below = comparison.signed.is_some() == comparison.holds;
    (base == variable && is_below && (0..=1).contains(&added)).then_some(bound - added)
}

/// The range of a variable that only stays, takes a step of 1 below a limit, or starts again at a constant.
pub(super) fn by_limit(graph: &Graph, LoopVariable { variable, first, next }: LoopVariable) -> Option<Interval> {
    let mut all = Vec::new();
    choices(graph, next, &[], DEEPEST_CHOICE, &mut all);
    let (mut starts, mut limits) = (vec![graph.bits(first)?.to_i128()?], BTreeSet::new());
    for (value, known) in all.into_iter().filter(|(value, _)| *value != variable) {
        match graph.bits(value) {
            Some(constant) => starts.push(constant.to_i128()?),
            None if split_constant(graph, value) == (variable, 1) => {
                limits.insert(known.iter().find_map(|it| limit_of_step(graph, variable, it))?);
            }
            None => return None,
        }
    }
    let limit = limits.pop_first().filter(|_| limits.is_empty())?;
    // Below the sign bit, both orders agree and no step wraps.
    let fits = graph.width(variable) < 127 && limit + 1 < 1 << (graph.width(variable) - 1);
    (fits && starts.iter().all(|start| (0..=limit).contains(start))).then(|| Interval::new(0, limit))
}

/// The ranges of the variables that follow from constants alone, in a loop of at most `trips` iterations.
pub(in crate::analysis) fn by_running(graph: &Graph, body: Scope, trips: u64) -> Vec<(Value, Interval)> {
    let all: Vec<LoopVariable> = operands::loop_variables(graph, body).collect();
    let is_choice = |it: &LoopVariable| matches!(graph.pure(it.next), Some(Pure::Select | Pure::OneHot));
    if trips > MOST_TRIPS {
        return Vec::new();
    }
    let inputs =
        |it: &LoopVariable| graph.bits(it.first).and_then(|_| graph.variables_of(body, &[it.next], MOST_NODES));
    let mut closed: HashMap<usize, Vec<usize>> =
        all.iter().enumerate().filter_map(|(position, it)| Some((position, inputs(it)?))).collect();
    while let Some(open) = closed.keys().copied().find(|it| closed[it].iter().any(|input| !closed.contains_key(input)))
    {
        closed.remove(&open);
    }
    let variables: Vec<LoopVariable> = (0..all.len()).filter(|it| closed.contains_key(it)).map(|it| all[it]).collect();
    if variables.len() < 2 || variables.len() > MOST_NODES || !variables.iter().any(is_choice) {
        return Vec::new();
    }
    run(graph, &variables, trips).unwrap_or_default()
}

fn run(graph: &Graph, variables: &[LoopVariable], trips: u64) -> Option<Vec<(Value, Interval)>> {
    let mut values: Vec<Bits> = variables.iter().map(|it| graph.bits(it.first).cloned()).collect::<Option<_>>()?;
    let exactly = |value: &Bits| value.to_i128().map_or(Interval::ANY, Interval::exactly);
    let mut intervals: Vec<Interval> = values.iter().map(exactly).collect();
    for _ in 1..trips {
        let mut known = variables.iter().zip(&values).map(|(it, value)| (it.variable, Some(value.clone()))).collect();
        for ((it, value), interval) in variables.iter().zip(&mut values).zip(&mut intervals) {
            *value = evaluate(graph, it.next, &mut known)?;
            *interval = interval.hull(exactly(value));
        }
    }
    Some(variables.iter().map(|it| it.variable).zip(intervals).collect())
}

#[cfg(test)]
mod tests {
    use crate::analysis::range::Ranges;
    use crate::base::interval::Interval;
    use crate::base::logic::Scope;
    use crate::ir::text::parse;

    /// The ranges of the column and the row, if the column starts at `first` and the loop goes on while `again`.
    fn ranges(first: u32, again: &str) -> Vec<Interval> {
        let text = format!(
            "object o0 (name: \"x\")
             memory m0 (name: \"x\", object: \"o0\", kind: ram_port, width: 32, depth: 2)
             function kernel () {{
               each: 0 = loop(r1) 1'd1, 32'd{first}, 32'd0, 32'd0 () {{
                 column: 32 = variable
                 row: 32 = variable
                 step: 32 = variable
                 both: 32 = xor column, row
                 shown: 0 = store(m0) 1'd1, 1'd0, 1'd1, both
                 further: 32 = add column, 32'd1
                 wraps: 1 = eq further, 32'd12
                 next_column: 32 = select wraps, 32'd0, further
                 lower: 32 = add row, 32'd1
                 next_row: 32 = select wraps, lower, row
                 next_step: 32 = add step, 32'd1
                 more: 1 = ult next_step, 32'd48
                 again {again} with next_column, next_row, next_step
               }}
             }}"
        );
        let graph = parse("test", &text).expect("a valid graph");
        let (ranges, body) = (Ranges::of(&graph), graph.entered_from(Scope::TOP).next().expect("the loop"));
        graph.regions[body].variables[..2].iter().map(|it| ranges.read(&graph, false, *it)).collect()
    }

    #[test]
    fn a_counter_that_starts_below_its_limit_stays_there() {
        assert_eq!(ranges(0, "1'd1")[0], Interval::new(0, 11));
        assert!(ranges(12, "1'd1")[0].high > 12);
    }

    #[test]
    fn the_wraps_of_a_short_loop_are_counted() {
        assert_eq!(ranges(0, "more")[1], Interval::new(0, 3));
        assert_eq!(ranges(1, "more")[1], Interval::new(0, 4));
    }
}
