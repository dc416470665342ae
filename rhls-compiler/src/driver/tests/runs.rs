//! Interleaves each random nest that allows it, whether that pays or not, and has the interpreter compare.

use fastrand::Rng;

use super::lowered;
use crate::ir::compare::Comparison;
use crate::plan::manager::Manager;
use crate::plan::passes;
use crate::spec::Options;
use crate::transform::Efforts;
use crate::transform::nest::interleave;

/// Each iteration of the outer loop works on a row of `a` and an element of `b`, and in some nests on a neighbour's.
fn rows(random: &mut Rng) -> String {
    let mut any = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let rows = any(&["1", "2", "7", "11", "%limit"]);
    let step = any(&["add nsw i32 %i, 1", "add nsw i32 %i, 2", "add nsw i32 %twice, 1"]);
    let length = any(&["1", "3", "7", "%own", "%own", "%limit"]);
    let [read, written] = [any(&["0", "1", "1", "8"]), any(&["0", "0", "1", "2"])];
    let operation = any(&["add", "xor", "mul"]);
    let store = any(&["", "store i32 %new, ptr %target"]);
    let leaves = any(&["icmp eq i32 %word, 3", "icmp eq i32 0, 1"]);
    let result = any(&["%new", "%x", "%word", "%j", "%i"]);
    let place = any(&["0", "0", "0", "1"]);
    format!(
        "define void @entry(ptr %a, ptr %b, ptr %n) {{
        start:
          %number = load i32, ptr %n
          %limit = and i32 %number, 7
          br label %outer
        outer:
          %i = phi i32 [ 0, %start ], [ %next_i, %after ]
          %element = getelementptr inbounds i32, ptr %b, i32 %i
          %first = load i32, ptr %element
          %own = and i32 %first, 3
          %row = getelementptr inbounds [8 x i32], ptr %a, i32 %i
          %enters = icmp ne i32 {length}, 0
          br i1 %enters, label %inner, label %after
        inner:
          %j = phi i32 [ 0, %outer ], [ %next_j, %inner ]
          %x = phi i32 [ %first, %outer ], [ %new, %inner ]
          %here = getelementptr inbounds i32, ptr %row, i32 %j
          %source = getelementptr inbounds i32, ptr %here, i32 {read}
          %target = getelementptr inbounds i32, ptr %here, i32 {written}
          %word = load i32, ptr %source
          %mixed = {operation} i32 %x, %word
          %new = add i32 %mixed, %own
          {store}
          %next_j = add nsw i32 %j, 1
          %is_last = icmp sge i32 %next_j, {length}
          %leaves = {leaves}
          %ends = or i1 %is_last, %leaves
          br i1 %ends, label %after, label %inner
        after:
          %result = phi i32 [ 9, %outer ], [ {result}, %inner ]
          %place = getelementptr inbounds i32, ptr %element, i32 {place}
          store i32 %result, ptr %place
          %twice = shl nsw i32 %i, 1
          %next_i = {step}
          %more = icmp slt i32 %next_i, {rows}
          br i1 %more, label %outer, label %end
        end:
          ret void
        }}"
    )
}

#[test]
fn runs_that_take_turns_compute_what_they_did_one_after_another() {
    let (mut interleaved, mut left) = (0, 0);
    for seed in 0..150 {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let options = Options { optimize: false, ..Options::default() };
        let mut manager = Manager::new(lowered(&rows(&mut random), &[], &options), &options);
        manager.run(&passes::LOWER_MEMORY).unwrap();
        let graph = manager.graph();
        let mut comparison = Comparison::default();
        comparison.check("lower", graph);
        assert!(comparison.calls().is_ok());

        let suits = |inner: &_| graph.is_innermost(*inner) && interleave::suits(graph, *inner);
        let Some(inner) = graph.live_regions().find(suits) else {
            left += 1;
            continue;
        };
        let changed = interleave::apply(graph, &Efforts::from([(inner, random.u64(2..7))]));
        changed.verify("interleave");
        comparison.check("interleave", &changed);
        interleaved += 1;
    }
    assert!(interleaved.min(left) >= 30, "{interleaved} are interleaved, and {left} are left");
}
