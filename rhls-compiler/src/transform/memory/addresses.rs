//! Gives the accesses of a region that have equal addresses the same node for that, so that later passes see it.
//!
//! The copies of an unrolled loop reach one element by different sums.
//!
//! ```text
//! x = (a + i)[1]; y = a[i + 1];    =>    p = (a + i) + 1; x = *p; y = *p;
//! ```

use std::collections::BTreeMap;

use crate::analysis::linear::Footprints;
use crate::analysis::points_to::PointsTo;
use crate::analysis::range::Ranges;
use crate::base::bits::index_width;
use crate::base::logic::Value;
use crate::ir::operands::{self, ByteOperands};
use crate::ir::{Graph, Rebuilder, Rewrite, rebuild};

/// None if there are no such accesses.
pub(crate) fn share(graph: &Graph) -> Option<Graph> {
    let (ranges, points_to) = (Ranges::of(graph), PointsTo::of(graph));
    let mut footprints = Footprints::new(graph, &ranges);
    let mut firsts = BTreeMap::new();
    let mut addresses = BTreeMap::new();
    for access in operands::reads_and_writes(graph) {
        let own = ByteOperands::new(&graph[access].inputs);
        let form = footprints.form_of(own.address);
        // A form tells an address only modulo a power of two, and an array may reach round that.
        let object = points_to.accessed_by(graph, access).only();
        let size = object.and_then(|object| graph.tables.objects[object].size);
        if form.bits < size.map_or(graph.tables.pointer_width, index_width) {
            continue;
        }
        let terms: Vec<_> = form.terms.iter().map(|(atom, coefficient)| (atom.id, *coefficient)).collect();
        let first = *firsts.entry((graph[access].scope, terms, form.constant, form.bits)).or_insert(own);
        // A form rests on ranges, which hold only where the access happens.
        if first.address != own.address && graph.implies(own.guard, first.guard) {
            addresses.insert(access, first.address);
        }
    }
    (!addresses.is_empty()).then(|| rebuild(graph, &mut Sharing { addresses }))
}

struct Sharing {
    /// For an access, the old node that is to be its address.
    addresses: BTreeMap<Value, Value>,
}

impl Rewrite for Sharing {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let mut inputs = rebuilder.inputs(node);
        if let (Some(&shared), [_guard, address, ..]) = (self.addresses.get(&node), &mut inputs[..]) {
            *address = rebuilder.value(shared);
        }
        rebuilder.copy_with(node, inputs)
    }
}
