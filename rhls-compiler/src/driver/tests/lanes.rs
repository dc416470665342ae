//! Gives regular nests whatever shapes a seed picks and their dependences allow, and has the interpreter compare.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::copies::check;
use super::{lowered, nests};
use crate::analysis::nest::{self, Banks, Nest, Order, Shape, Sharing, Sweep};
use crate::analysis::range::Ranges;
use crate::ir::Graph;
use crate::ir::compare::Comparison;
use crate::spec::Options;
use crate::transform::nest::lanes::{self, Reshaping};

const SHAPES_OF_A_NEST: usize = 8;

fn random_shape(random: &mut Rng, graph: &Graph, nest: &Nest) -> Shape {
    let mut shape = Shape::plain(nest);
    for (id, body) in &nest.loops {
        let any = random.u64(1..=body.trips);
        shape.factors.set(id, random.choice([1, 1, any, any, body.trips]).unwrap());
    }
    shape.swept = nest.loops.keys().filter(|id| Sweep::of(graph, nest, &shape.factors, *id).is_some()).collect();
    let sweeps = shape.sweeps(graph, nest);
    for array in nest.arrays.keys().filter(|array| !sweeps.iter().any(|sweep| sweep.serves(*array))) {
        let sharing = random.choice([Sharing::One, Sharing::Two]).unwrap();
        if random.u8(..4) > 0 && Banks::of(nest, array, &shape.factors, sharing).is_some() {
            shape.buffered.insert(array, sharing);
        }
    }
    shape
}

fn reshaped(random: &mut Rng, graph: &Graph, nest: &Nest, shape: Shape) -> Graph {
    let [read_in_pairs, written_in_pairs] = [(); 2].map(|()| nest.arrays.keys().filter(|_| random.bool()).collect());
    lanes::apply(graph, &[Reshaping { nest, shape, read_in_pairs, written_in_pairs }])
}

#[test]
fn every_shape_that_is_allowed_keeps_what_a_nest_computes() {
    let (mut with_outer_lanes, mut with_written_buffer, mut with_lines, mut refused) = (0, 0, 0, 0);
    for seed in 0..100 {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let options = Options { optimize: random.u8(..4) == 0, ..Options::default() };
        let graph = lowered(&nests::regular_program(&mut random), &[], &options);
        let mut comparison = Comparison::default();
        comparison.check("lower", &graph);
        assert!(comparison.calls().is_ok());

        let mut last = graph.clone();
        for nest in &nest::find(&graph, &Ranges::of_bytes(&graph), &BTreeSet::new()).regular {
            let order = Order::of(&graph, nest);
            for _ in 0..SHAPES_OF_A_NEST {
                let shape = random_shape(&mut random, &graph, nest);
                if !order.allows(nest, &shape.factors) {
                    refused += 1;
                    continue;
                }
                let is_jammed = |id| shape.factors.of(id) > 1 && !nest.loops[id].children.is_empty();
                with_outer_lanes += usize::from(nest.loops.keys().any(is_jammed));
                with_written_buffer += usize::from(shape.buffered.keys().any(|id| nest.arrays[*id].is_written));
                with_lines += shape.swept.len();
                println!("{shape:?}");
                last = reshaped(&mut random, &graph, nest, shape);
                last.verify("add-lanes");
                comparison.check("add-lanes", &last);
            }
        }
        if seed % 4 == 0 {
            check(vec![("lower", graph), ("add-lanes", last)], &options);
        }
    }
    assert!(with_outer_lanes >= 20 && with_written_buffer >= 20 && with_lines >= 3 && refused >= 20);
}
