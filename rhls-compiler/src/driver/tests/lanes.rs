//! Gives regular nests whatever shapes a seed picks and their dependences allow, and has the interpreter compare.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::copies::check;
use super::nests::Bounds;
use super::{lowered, nests};
use crate::analysis::nest::{Banks, Count, Finder, Nest, Order, Shape, Sharing, Sweep, check};
use crate::analysis::overlap::Reach;
use crate::analysis::range::Ranges;
use crate::ir::Graph;
use crate::ir::compare::Comparison;
use crate::ir::rebuild::Finals;
use crate::spec::Options;
use crate::transform::nest::distribute::{self, Parts};
use crate::transform::nest::lanes::{self, Reshaping};

const SEEDS: u64 = 160;
const SHAPES_OF_A_NEST: usize = 8;

fn random_shape(random: &mut Rng, graph: &Graph, nest: &Nest) -> Shape {
    let mut shape = Shape::plain(nest);
    for (id, body) in &nest.loops {
        let all = body.trips.min(6);
        let any = random.u64(1..=all);
        shape.factors.set(id, random.choice([1, 1, any, any, all]).unwrap());
    }
    shape.swept = nest.loops.keys().filter(|id| Sweep::of(graph, nest, &shape.factors, *id).is_some()).collect();
    let sweeps = shape.sweeps(graph, nest);
    for array in nest.arrays.keys().filter(|array| !sweeps.iter().any(|sweep| sweep.serves(*array))) {
        let sharing = match random.u8(..3) {
            0 if !nest.arrays[array].is_written => Sharing::Copies(2),
            1 => Sharing::Two,
            _ => Sharing::One,
        };
        if random.u8(..4) > 0
            && Banks::of(nest, array, &shape.factors, sharing).is_some_and(|it| it.count() * it.depth() <= 1024)
        {
            shape.buffered.insert(array, sharing);
        }
    }
    shape
}

fn reshaped(random: &mut Rng, graph: &Graph, nest: &Nest, shape: Shape) -> Graph {
    let [read_in_pairs, written_in_pairs] = [(); 2].map(|()| nest.arrays.keys().filter(|_| random.bool()).collect());
    lanes::apply(graph, &[Reshaping { nest, shape, read_in_pairs, written_in_pairs }])
}

/// `nest`, and perhaps one of its loops in tiles.
fn whole_and_tiled(random: &mut Rng, graph: &Graph, nest: Nest) -> Vec<Nest> {
    let order = Order::of(graph, &nest);
    let loops = nest.loops.keys().filter(|id| nest.loops[*id].trips > 2 && nest.can_tile(graph, &order, *id));
    let tiled =
        random.choice(loops.collect::<Vec<_>>()).map(|id| nest.tiled(graph, id, random.u64(1..=3), random.bool()));
    [nest].into_iter().chain(tiled).collect()
}

/// How often each kind of shape has been tried.
#[derive(Debug, Default)]
struct Tried {
    outer_lanes: usize,
    written_buffers: usize,
    lines: usize,
    tiles: usize,
    pitches: usize,
    uniform_lanes: usize,
    varying_lanes: usize,
    refused: usize,
}

impl Tried {
    fn count(&mut self, nest: &Nest, shape: &Shape) {
        let with_lanes = || nest.loops.iter().filter(|(id, _)| shape.factors.of(*id) > 1).map(|(_, body)| body);
        self.outer_lanes += usize::from(with_lanes().any(|body| !body.children.is_empty()));
        self.written_buffers += usize::from(shape.buffered.keys().any(|id| nest.arrays[*id].is_written));
        self.lines += shape.swept.len();
        self.pitches += usize::from(nest.arrays.values().any(|array| array.pitch.is_some()));
        self.tiles += usize::from(nest.tile.is_some());
        self.uniform_lanes += usize::from(with_lanes().any(|body| body.count == Count::Uniform));
        self.varying_lanes += usize::from(with_lanes().any(|body| body.count == Count::Varying));
    }
}

#[test]
fn every_shape_that_is_allowed_keeps_what_a_nest_computes() {
    let mut tried = Tried::default();
    for seed in 0..SEEDS {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let options = Options { optimize: seed % 2 == 1 || random.u8(..4) == 0, ..Options::default() };
        let bounds = if seed % 2 == 1 { Bounds::AtRunTime } else { Bounds::Constant };
        let graph = lowered(&nests::regular_program(&mut random, bounds), &[], &options);
        let mut comparison = Comparison::default();
        comparison.check("lower", &graph);
        if comparison.calls().is_err() {
            assert!(bounds == Bounds::AtRunTime, "only a long run can leave an array");
            continue;
        }

        let mut last = graph.clone();
        let found = Finder::new(&graph, &Ranges::of_bytes(&graph), BTreeSet::new()).largest();
        let nests: Vec<Nest> =
            found.regular.into_iter().flat_map(|it| whole_and_tiled(&mut random, &graph, it)).collect();
        for nest in &nests {
            let order = Order::of(&graph, nest);
            for _ in 0..SHAPES_OF_A_NEST {
                let shape = random_shape(&mut random, &graph, nest);
                if !order.allows(nest, &shape.factors) {
                    tried.refused += 1;
                    continue;
                }
                tried.count(nest, &shape);
                println!("{shape:?}");
                last = reshaped(&mut random, &graph, nest, shape);
                last.verify("add-lanes");
                comparison.check("add-lanes", &last);
            }
        }
        if seed % 8 < 2 {
            check(vec![("lower", graph), ("add-lanes", last)], &options);
        }
    }
    let Tried { outer_lanes, written_buffers, lines, tiles, pitches, uniform_lanes, varying_lanes, refused } = tried;
    let common = [outer_lanes, written_buffers, tiles, pitches, uniform_lanes, refused];
    assert!(common.iter().all(|count| *count >= 20) && lines >= 3 && varying_lanes >= 3, "{tried:?}");
}

#[test]
#[should_panic(expected = "has been overtaken")]
fn the_check_of_a_new_order_notices_lanes_that_a_dependence_forbids() {
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let options = Options { optimize: false, ..Options::default() };
        let graph = lowered(&nests::regular_program(&mut random, Bounds::Constant), &[], &options);
        for nest in Finder::new(&graph, &Ranges::of_bytes(&graph), BTreeSet::new()).largest().regular {
            check::lanes(&graph, &nest, &random_shape(&mut random, &graph, &nest).factors);
        }
    }
}

#[test]
fn the_parts_of_a_loop_compute_what_it_did() {
    let mut cut = 0;
    for seed in 0..SEEDS {
        println!("seed {seed}");
        let options = Options { optimize: false, ..Options::default() };
        let graph = lowered(&nests::regular_program(&mut Rng::with_seed(seed), Bounds::Constant), &[], &options);
        let (reach, finals) = (Reach::of(&graph), Finals::of(&graph));
        let found = Finder::new(&graph, &Ranges::of_bytes(&graph), BTreeSet::new()).largest();
        let mut parts: Parts =
            found.regular.iter().map(|it| (it.region(), it.parts(&graph, &reach, &finals))).collect();
        parts.retain(|_, all| all.len() > 1);
        cut += parts.len();

        let distributed = distribute::apply(&graph, &parts);
        distributed.verify("distribute");
        let mut comparison = Comparison::default();
        comparison.check("lower", &graph);
        comparison.check("distribute", &distributed);
    }
    assert!(cut >= 5, "{cut}");
}
