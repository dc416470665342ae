//! Replaces calls of shared functions with copies of their bodies.
//!
//! ```text
//! f(p, x) { if (x) *p = x; return x + 1; }
//! if (c) y = f(q, z);                          =>    if (c && z) *q = z; y = z + 1;
//! ```
//!
//! The call's guard joins that of each effect, and all else is total. A trap is one of the function's results, so it
//! needs nothing more. The copies share the function's local arrays, as the calls did: nothing recurses.

use std::collections::BTreeSet;

use crate::base::logic::Value;
use crate::ir::operands;
use crate::ir::rebuild::{Finals, Splice};
use crate::ir::{Graph, Rebuilder, Rewrite, rebuild};

/// The nodes of the calls to inline. One that is in a function is inlined in each copy of that.
pub(crate) type Calls = BTreeSet<Value>;

/// Memory must still be bytes. A function that loses all its calls is gone.
pub(crate) fn apply(graph: &Graph, calls: &Calls) -> Graph {
    rebuild(graph, &mut Inlining { calls, finals: Finals::of(graph) })
}

struct Inlining<'a> {
    calls: &'a Calls,
    finals: Finals,
}

impl Rewrite for Inlining<'_> {
    fn replace_call(&mut self, rebuilder: &mut Rebuilder, site: Value) -> Option<Value> {
        if !self.calls.contains(&site) {
            return None;
        }
        let old = rebuilder.old;
        let region = old.entered(site);
        let passed = operands::initial_values(old, site).iter();
        let arguments: Vec<Value> = passed.map(|argument| rebuilder.value(*argument)).collect();
        let wanted = self.finals.inside(old, site);
        let splice = Splice { region, guard: rebuilder.guard(site), arguments: &arguments, wanted: &wanted };
        let results = rebuilder.splice(self, splice);
        rebuilder.adopt_bindings(region);
        Some(rebuilder.replace_finals(self.finals.after(site), &results))
    }
}
