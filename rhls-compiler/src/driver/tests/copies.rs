//! Unrolls and inlines whatever a seed picks, and has the interpreter compare.

use fastrand::Rng;

use super::{lowered, nests, optimize};
use crate::ir::compare::Comparison;
use crate::ir::{Graph, Op, text};
use crate::plan::manager::Manager;
use crate::spec::Options;
use crate::transform::call::inline::{self, Calls};
use crate::transform::memory::addresses;
use crate::transform::nest::unroll::{self, Factors};

fn loop_count(graph: &Graph) -> usize {
    graph.live_regions().filter(|region| graph.is_loop(*region)).count()
}

fn calls(graph: &Graph) -> Calls {
    graph.operations().filter(|(_, op)| matches!(op, Op::Call(_))).map(|(node, _)| node).collect()
}

/// Checks each of `graphs` against the first, and then the passes that follow the last.
pub(super) fn check(graphs: Vec<(&str, Graph)>, options: &Options) {
    let mut comparison = Comparison::default();
    for (pass, graph) in &graphs {
        graph.verify(pass);
        comparison.check(pass, graph);
    }
    assert!(comparison.calls().is_ok());
    let (_, last) = graphs.into_iter().next_back().unwrap();
    optimize(&mut Manager::with(last, options, Some(comparison))).unwrap();
}

#[test]
fn unrolling_any_loops_keeps_what_a_nest_computes() {
    let (mut has_removed, mut has_split) = (false, false);
    for seed in 0..40 {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let options = Options { optimize: random.bool(), ..Options::default() };
        let program = if random.bool() { nests::program(&mut random) } else { nests::program_with_calls(&mut random) };
        let graph = lowered(&program, &[], &options);
        let mut factors = Factors::new();
        for region in graph.live_regions().filter(|region| graph.is_loop(*region)) {
            let most = if graph.is_innermost(region) { 9 } else { 3 };
            if random.u8(..3) > 0 {
                factors.insert(region, random.u64(1..=most));
            }
        }
        let unrolled = unroll::apply(&graph, &factors);
        has_removed |= loop_count(&unrolled) < loop_count(&graph);
        has_split |= factors.keys().all(|it| graph.is_innermost(*it)) && loop_count(&unrolled) > loop_count(&graph);
        let shared = addresses::share(&unrolled).unwrap_or_else(|| unrolled.clone());
        check(vec![("lower", graph), ("unroll", unrolled), ("share-addresses", shared)], &options);
    }
    assert!(has_removed && has_split);
}

#[test]
fn inlining_any_calls_keeps_what_a_nest_computes() {
    let mut has_mixed = false;
    for seed in 0..40 {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let options = Options { optimize: random.bool(), ..Options::default() };
        let graph = lowered(&nests::program_with_calls(&mut random), &[], &options);
        let (chosen, kept): (Calls, Calls) = calls(&graph).into_iter().partition(|_| random.bool());
        has_mixed |= chosen.iter().any(|one| kept.iter().any(|other| graph.entered(*one) == graph.entered(*other)));
        let partly = inline::apply(&graph, &chosen);
        let wholly = inline::apply(&partly, &calls(&partly));
        assert!(calls(&wholly).is_empty());
        check(vec![("lower", graph), ("inline", wholly), ("inline", partly)], &options);
    }
    assert!(has_mixed);
}

/// A kernel that runs a loop with a counter of four bits from each first value to each bound, and returns a hash of
/// all the counter's values. `test` computes `more` from `tested` and `bound`.
fn counting_kernel(step: i8, tested: &str, test: &str, may_run: &str) -> Graph {
    let (step, test) = (step & 15, test.replace("tested", tested));
    let text = format!(
        "kernel (pointer_width: 32)
         object o0 (name: \"hash\", size: 4, origin: outside(owner: result, ty: (kind: \"int\", bits: 32, signed: true, size: 4), passing: value, aliasing: never))
         function kernel () {{
           pairs: 0 = loop(r1) 1'd1, 8'd0, 32'd0 () {{
             pair: 8 = variable
             before: 32 = variable
             first: 4 = extract(0) pair
             bound: 4 = extract(4) pair
             {may_run}
             each: 0 = loop(r2) may_run, first, before () {{
               i: 4 = variable
               hash: 32 = variable
               product: 32 = mul hash, 32'd31
               wide: 32 = concat i, 28'd1
               new: 32 = add product, wide
               next: 4 = add i, 4'd{step}
               {test}
               again more with next, new
             }}
             last: 32 = final each, new
             after: 32 = select may_run, last, before
             next_pair: 8 = add pair, 8'd1
             more_pairs: 1 = ult pair, 8'd255
             again more_pairs with next_pair, after
           }}
           result: 32 = final pairs, after
           output value(\"o0\") result
         }}"
    );
    text::parse("test", &text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[test]
fn a_loop_is_split_rightly_for_each_first_value_and_bound() {
    let always = "may_run: 1 = eq bound, bound".to_owned();
    let mut tests = vec![("same: 1 = eq tested, bound\n more: 1 = not same".to_owned(), always.clone())];
    for (comparison, endless) in
        [("ult tested, bound", 0), ("ult bound, tested", 15), ("slt tested, bound", 8), ("slt bound, tested", 7)]
    {
        tests.push((format!("more: 1 = {comparison}"), always.clone()));
        let may_run = format!("is_endless: 1 = eq bound, 4'd{endless}\n may_run: 1 = not is_endless");
        tests.push((format!("past: 1 = {comparison}\n more: 1 = not past"), may_run));
    }

    for (step, factor) in [(1, 2), (1, 5), (-1, 4), (3, 2), (-3, 2)] {
        for tested in ["i", "next"] {
            let mut splits = 0;
            for (test, may_run) in &tests {
                let graph = counting_kernel(step, tested, test, may_run);
                let inner = graph.live_regions().find(|region| graph.is_innermost(*region)).unwrap();
                let unrolled = unroll::apply(&graph, &Factors::from([(inner, factor)]));
                let mut comparison = Comparison::default();
                comparison.check("parse", &graph);
                comparison.check("unroll", &unrolled);
                assert!(comparison.calls().is_ok());
                splits += loop_count(&unrolled) - loop_count(&graph);
            }
            // The inequality, and the half of the orders that stop a counter of this direction.
            assert_eq!(splits, 5, "`{tested}` in steps of {step}");
        }
    }
}
