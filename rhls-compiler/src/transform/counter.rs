//! Builds what follows from the counters of a loop.

use crate::analysis::induction::Test;
use crate::base::logic::Value;
use crate::ir::Graph;

/// `value` plus `distance`, as an address if it `is_pointer`.
pub(super) fn moved(graph: &mut Graph, value: Value, distance: Value, is_pointer: bool) -> Value {
    if is_pointer { graph.offset(value, distance) } else { graph.add(value, distance) }
}

pub(super) fn moved_by(graph: &mut Graph, value: Value, distance: i128, is_pointer: bool) -> Value {
    let distance = graph.int_like(value, distance);
    moved(graph, value, distance, is_pointer)
}

/// The iterations after the first of a loop that `test` ends, whose step is a power of two. All ones if it never ends.
///
/// `i = 3; do { .. } while ((i += 2) < 10)` has `tested` 5 first, which is 5 short of the bound. So 3 tests pass.
/// The result is one bit wider than `bound`.
pub(super) fn further_iterations(graph: &mut Graph, test: &Test, tested: Value, bound: Value) -> Value {
    let width = graph.width(bound);
    let tested = graph.extend(test.signed == Some(true), tested, width);
    let (low, high) = if test.counter.step > 0 { (tested, bound) } else { (bound, tested) };
    let (distance, step_bits) = (graph.sub(high, low), test.counter.step.unsigned_abs().ilog2());
    let steps_in = |graph: &mut Graph, distance: Value| {
        let steps = graph.above(distance, step_bits);
        graph.resize(steps, width + 1)
    };
    let Some(signed) = test.signed else {
        let steps = steps_in(graph, distance);
        if step_bits == 0 {
            return steps;
        }
        let rest = graph.resize(distance, step_bits);
        let skips_bound = graph.nonzero(rest);
        return graph.select_int(skips_bound, -1, steps);
    };

    let (fails_at_once, to_last_passing) = if test.inclusive {
        (graph.less(signed, high, low), distance)
    } else {
        let passes = graph.less(signed, low, high);
        (graph.not(passes), graph.add_int(distance, -1))
    };
    let steps = steps_in(graph, to_last_passing);
    let passing = graph.add_int(steps, 1);
    graph.select_int(fails_at_once, 0, passing)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::induction::{Bound, Counter};
    use crate::ir::text::parse;

    #[test]
    fn the_count_is_that_of_a_loop_which_does_not_wrap() {
        let mut graph = parse("test", "kernel (pointer_width: 32)\nfunction kernel () {\n}\n").expect("a valid graph");
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let signed = random.choice([None, Some(false), Some(true)]).unwrap();
            let (step, inclusive) = (random.choice([1, 2, 8, -1, -4]).unwrap(), signed.is_some() && random.bool());
            let values = if signed == Some(true) { -128..128 } else { 0..256 };
            let (first, bound) = (random.i128(values.clone()), random.i128(values.clone()));
            let passes = |value: &i128| match signed {
                None => *value != bound,
                Some(_) => (bound - value) * step > 0 || inclusive && *value == bound,
            };
            let mut tested = (0..).map(|count| first + count * step).take_while(|value| values.contains(value));
            let Some(expected) = tested.position(|value| !passes(&value)) else { continue };

            let (first, bound) = (graph.int(8, first), graph.int(8, bound));
            let counter = Counter { variable: first, first, step };
            let test = Test { counter, offset: 0, bound: Bound::Value(bound), signed, inclusive };
            let further = further_iterations(&mut graph, &test, first, bound);
            assert_eq!(graph.bits(further).map(|bits| bits.saturated()), Some(expected as u64));
        }
    }
}
