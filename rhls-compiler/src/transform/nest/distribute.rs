//! Cuts a loop into several, each with a part of its body. Its dependences must allow that.
//!
//! ```text
//! for (i..) {                           for (i..) a[i] = 0;
//!     a[i] = 0;                   =>    for (i..)
//!     for (j..) a[i] += b[j][i];            for (j..) a[i] += b[j][i];
//! }
//! ```

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::base::logic::{Scope, Value};
use crate::ir::rebuild::Finals;
use crate::ir::{Graph, Op, Rebuilder, Rewrite, rebuild};

/// For some loops, the first and the last effect of each part.
pub(crate) type Parts = BTreeMap<Scope, Vec<RangeInclusive<Value>>>;

pub(crate) fn apply(graph: &Graph, parts: &Parts) -> Graph {
    rebuild(graph, &mut Distribution { parts, finals: Finals::of(graph) })
}

struct Distribution<'a> {
    parts: &'a Parts,
    finals: Finals,
}

impl Rewrite for Distribution<'_> {
    fn replace_loop(&mut self, rebuilder: &mut Rebuilder, site: Value) -> Option<Value> {
        let body = rebuilder.old.entered(site);
        for effects in self.parts.get(&body)? {
            let guard = rebuilder.guard(site);
            rebuilder.copy_loop(&mut Part { body, effects, finals: &self.finals }, site, guard);
        }
        Some(rebuilder.replace_finals(&[], &[]))
    }
}

/// Leaves out the other effects of a body. Nothing that stays uses their values.
struct Part<'a> {
    body: Scope,
    effects: &'a RangeInclusive<Value>,
    finals: &'a Finals,
}

impl Part<'_> {
    fn leaves_out(&self, graph: &Graph, node: Value) -> bool {
        graph[node].scope == self.body && graph.other(node).is_some_and(Op::is_effect) && !self.effects.contains(&node)
    }
}

impl Rewrite for Part<'_> {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let old = rebuilder.old;
        if self.leaves_out(old, node) { rebuilder.new.int(old.width(node), 0) } else { rebuilder.copy(node) }
    }

    fn replace_loop(&mut self, rebuilder: &mut Rebuilder, site: Value) -> Option<Value> {
        let (old, finals) = (rebuilder.old, self.finals.after(site));
        self.leaves_out(old, site).then(|| {
            let unused: Vec<Value> = finals.iter().map(|node| rebuilder.new.int(old.width(*node), 0)).collect();
            rebuilder.replace_finals(finals, &unused)
        })
    }
}
