//! Takes the low bits that stay zero out of variables, before addresses are analysed.
//!
//! LLVM writes `i + 1` as `i | 1` in an unrolled loop, which is a sum only to those who know the low bits of `i`.

use crate::analysis::range::Ranges;
use crate::graph::{Graph, Pass, Shape, rebuild};
use crate::logic::Value;

pub(crate) fn run(graph: &Graph) -> Graph {
    rebuild(graph, &mut Alignment(Ranges::of(graph)))
}

struct Alignment(Ranges);

impl Pass for Alignment {
    fn shape(&mut self, old: &Graph, variable: Value) -> Shape {
        let (zeros, width) = (self.0.trailing_zeros[variable], old.width(variable));
        Shape { low: if zeros < width { zeros } else { 0 }, ..Shape::whole(width) }
    }
}
