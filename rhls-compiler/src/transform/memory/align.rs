//! Takes the low bits that stay zero out of variables, before addresses are analysed.
//!
//! LLVM writes `i + 1` as `i | 1` in an unrolled loop, which is a sum only to those who know the low bits of `i`.
//!
//! ```text
//! for (i = 0; ..; i += 2) a[i | 1]    =>    for (h = 0; ..; h += 1) a[h << 1 | 1]
//! ```

use crate::analysis::range::Ranges;
use crate::base::logic::Value;
use crate::ir::{Graph, Rewrite, Shape, rebuild};

pub(crate) fn run(graph: &Graph) -> Graph {
    rebuild(graph, &mut Alignment { ranges: Ranges::of(graph) })
}

struct Alignment {
    ranges: Ranges,
}

impl Rewrite for Alignment {
    fn shape(&mut self, old: &Graph, variable: Value) -> Shape {
        let zeros = self.ranges.trailing_zeros[variable];
        let width = old.width(variable);
        Shape { low: if zeros < width { zeros } else { 0 }, ..Shape::whole(width) }
    }
}
