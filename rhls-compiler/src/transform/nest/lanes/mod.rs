//! Gives a regular nest another shape, by unroll and jam. Its dependences must allow that shape.
//!
//! ```text
//! for (j = 0; j < 64; j++) {            copy b to b0 and b1, its even and its odd columns;
//!     s = 0;                            for (J = 0; J < 32; J++) {
//!     for (k = 0; k < 64; k++)              s0 = s1 = 0;
//!         s += a[k] * b[k][j];    =>        for (k = 0; k < 64; k++)
//!     c[j] = s;                                 x = a[k], s0 += x * b0[k][J], s1 += x * b1[k][J];
//! }                                         c[2 * J] = s0, c[2 * J + 1] = s1;
//!                                       }
//! ```
//!
//! Each sum still gets its terms in the order of the source, so floats keep their bits.

mod buffer;
mod copy;
mod gate;
mod held;
mod jam;
mod lines;
mod sizes;

use std::collections::{BTreeMap, BTreeSet};

use self::buffer::Buffer;
use self::copy::{Copying, Direction};
use self::jam::Jam;
use self::sizes::Sizes;
use super::counted::CountedLoop;
use super::location::{Steps, add_multiple, below, first_element};
use crate::analysis::nest::{Array, ArrayId, Count, Nest, Shape, Tile, check};
use crate::base::logic::{Scope, Value};
use crate::ir::rebuild::Finals;
use crate::ir::{Graph, Rebuilder, Rewrite, rebuild};

pub(crate) struct Reshaping<'a> {
    pub(crate) nest: &'a Nest,
    pub(crate) shape: Shape,
    /// The arrays that can be read, and those that can be written, twice in a cycle.
    pub(crate) read_in_pairs: BTreeSet<ArrayId>,
    pub(crate) written_in_pairs: BTreeSet<ArrayId>,
}

pub(crate) fn apply(graph: &Graph, reshapings: &[Reshaping]) -> Graph {
    let by_region = reshapings.iter().map(|reshaping| (reshaping.nest.region(), reshaping)).collect();
    rebuild(graph, &mut Lanes { by_region, finals: Finals::of(graph) })
}

struct Lanes<'a> {
    by_region: BTreeMap<Scope, &'a Reshaping<'a>>,
    finals: Finals,
}

impl Rewrite for Lanes<'_> {
    /// The nest as it is stays beside the new one, for the calls whose sizes are not as the analysis has assumed.
    fn replace_loop(&mut self, rebuilder: &mut Rebuilder, site: Value) -> Option<Value> {
        let reshaping = *self.by_region.get(&rebuilder.old.entered(site))?;
        check::lanes(rebuilder.old, reshaping.nest, &reshaping.shape.factors);
        let sizes = Sizes::of(rebuilder, reshaping.nest);
        let guard = rebuilder.conjoin(rebuilder.guard(site), sizes.are_as_assumed);
        let mut results = reshaping.build(rebuilder, &sizes, &self.finals, guard);

        let otherwise = rebuilder.new.not(sizes.are_as_assumed);
        let otherwise = rebuilder.conjoin(rebuilder.guard(site), otherwise);
        if !rebuilder.new.is_zero(otherwise) {
            let plain = rebuilder.copy_loop(&mut Unchanged, site, otherwise);
            let body = rebuilder.new.entered(plain);
            for inner in rebuilder.new.nest(body) {
                rebuilder.new.regions[inner].facts.expected_trips = (inner == body).then_some(0);
            }
            for (result, inside) in results.iter_mut().zip(self.finals.inside(rebuilder.old, site)) {
                let plain_result = rebuilder.new.final_value(plain, rebuilder.value(inside));
                *result = rebuilder.new.select(sizes.are_as_assumed, *result, plain_result);
            }
        }
        Some(rebuilder.replace_finals(self.finals.after(site), &results))
    }
}

struct Unchanged;

impl Rewrite for Unchanged {}

impl Reshaping<'_> {
    /// Gives the values that leave the nest.
    fn build(&self, rebuilder: &mut Rebuilder, sizes: &Sizes, finals: &Finals, guard: Value) -> Vec<Value> {
        let Self { nest, shape, .. } = self;
        let add = |array: &ArrayId| (*array, Buffer::add(&mut rebuilder.new, nest, *array, shape));
        let buffers: BTreeMap<ArrayId, Buffer> = shape.buffered.keys().map(add).collect();
        let (lasting, of_tile): (Vec<&Buffer>, _) = buffers.values().partition(|it| it.array.tile_step == 0);

        self.copy(rebuilder, &lasting, Direction::In, sizes, guard);
        let mut results = Vec::new();
        if let Some(tile) = nest.tile {
            let Tiles { tiles, sizes } = open_tiles(rebuilder, nest, tile, sizes);
            let halved = of_tile.iter().filter(|buffer| nest.has_two_halves(buffer.id));
            let body = rebuilder.new.scope;
            rebuilder.new.regions[body].facts.fresh = halved.flat_map(|buffer| &buffer.objects).copied().collect();
            let always = rebuilder.new.flag(true);
            self.copy(rebuilder, &of_tile, Direction::In, &sizes, always);
            Jam::new(rebuilder, self, &sizes, &buffers, finals, always).run();
            self.copy(rebuilder, &of_tile, Direction::Out, &sizes, always);
            tiles.close(&mut rebuilder.new, guard, &[]);
        } else {
            results = Jam::new(rebuilder, self, sizes, &buffers, finals, guard).run();
        }
        self.copy(rebuilder, &lasting, Direction::Out, sizes, guard);
        results
    }

    fn copy(&self, rebuilder: &mut Rebuilder, buffers: &[&Buffer], direction: Direction, sizes: &Sizes, guard: Value) {
        let paired = if direction == Direction::In { &self.read_in_pairs } else { &self.written_in_pairs };
        for buffer in buffers {
            let may_pair = paired.contains(&buffer.id);
            copy::run(rebuilder, &Copying { nest: self.nest, buffer, direction, may_pair }, sizes, guard);
        }
    }
}

/// The loop over the tiles while it is being built, and the sizes of the current one.
struct Tiles {
    tiles: CountedLoop,
    sizes: Sizes,
}

fn open_tiles(rebuilder: &mut Rebuilder, nest: &Nest, tile: Tile, whole: &Sizes) -> Tiles {
    let body = &nest.loops[tile.of];
    let graph = &mut rebuilder.new;
    let mut tiles =
        CountedLoop::open(graph, &rebuilder.old.regions[body.region].facts, tile.trips.div_ceil(body.trips));
    let mut sizes = Sizes { tile: Some(tiles.counter), ..whole.clone() };
    if body.count == Count::Uniform {
        let last = whole.lasts[tile.of].unwrap_or_else(|| graph.int_like(tiles.counter, tile.trips - 1));
        let left = add_multiple(graph, last, -i128::from(body.trips), tiles.counter);
        let (left, size) = (below(graph, left, tile.trips), graph.int_like(left, body.trips));
        let is_last = graph.ult(left, size);
        let is_whole = graph.not(is_last);
        let last_of_tile = graph.select_int(is_whole, body.trips - 1, left);
        sizes.lasts[tile.of] = Some(below(graph, last_of_tile, body.trips));
        if body.exit.is_some() {
            tiles.end_sooner(graph, is_whole, nest.expected_tiles());
        }
    }
    Tiles { tiles, sizes }
}

/// The address of the element with the index zero.
fn start_of(rebuilder: &mut Rebuilder, array: &Array, sizes: &Sizes) -> Value {
    let first = first_element(rebuilder, array);
    let Some(tile) = sizes.tile else { return first };
    let zero = rebuilder.new.int_like(first, 0);
    let elements = Steps::of(rebuilder, array).add(&mut rebuilder.new, zero, array.tile_step, tile);
    let bytes = add_multiple(&mut rebuilder.new, zero, array.element_bytes.into(), elements);
    rebuilder.new.offset(first, bytes)
}
