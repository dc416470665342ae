//! Shortens a recurrence that goes through a sum with other users, by adding that sum's terms once more in another order.
//!
//! ```text
//! t = f(e) + (g(e) + k);          t = f(e) + (g(e) + k);
//! a = t + x;                =>    a = t + x;
//! e = t + d;                      e = (f(e) + g(e)) + (k + d);
//! ```

use std::collections::HashMap;

use cranelift_entity::EntitySet;

use crate::base::logic::{Pure, Scope, Value};
use crate::ir::{Graph, Rebuilder, Rewrite, operands, rebuild};
use crate::transform::Efforts;

/// This bounds the search, which may meet a term on many paths.
const MOST_TERMS: usize = 8;

/// The terms of the next value of a variable.
#[derive(Default)]
struct Terms {
    /// Those that the variable itself goes into, and the others.
    late: Vec<Value>,
    early: Vec<Value>,
}

pub(crate) fn suits(graph: &Graph, region: Scope, _effort: u64) -> bool {
    !sums(graph, region).is_empty()
}

pub(crate) fn apply(graph: &Graph, regions: &Efforts) -> Graph {
    rebuild(graph, &mut Regrouping { sums: regions.keys().flat_map(|region| sums(graph, *region)).collect() })
}

/// The next values that add early terms in more than one place.
fn sums(graph: &Graph, region: Scope) -> Vec<(Value, Terms)> {
    let mut sums = Vec::new();
    for own in operands::loop_variables(graph, region).filter(|it| graph.pure(it.next) == Some(&Pure::Add)) {
        let mut late = EntitySet::new();
        late.insert(own.variable);
        for &node in &graph.regions[region].nodes {
            if graph[node].inputs.iter().any(|input| late.contains(*input)) {
                late.insert(node);
            }
        }

        let (mut pending, mut terms) = (vec![own.next], Terms::default());
        while terms.late.len() + terms.early.len() < MOST_TERMS
            && let Some(value) = pending.pop()
        {
            match graph.operands::<2>(value, &Pure::Add) {
                _ if !late.contains(value) => terms.early.push(value),
                Some(both) => pending.extend(both),
                None => terms.late.push(value),
            }
        }
        if pending.is_empty() && terms.early.len() > 1 && !terms.late.is_empty() {
            sums.push((own.next, terms));
        }
    }
    sums
}

struct Regrouping {
    sums: HashMap<Value, Terms>,
}

impl Rewrite for Regrouping {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let Some(Terms { late, early }) = self.sums.get(&node) else { return rebuilder.copy(node) };
        let [late, early] = [late, early].map(|terms| {
            let terms: Vec<Value> = terms.iter().map(|term| rebuilder.value(*term)).collect();
            rebuilder.new.reduce(&Pure::Add, &terms)
        });
        rebuilder.new.add(late, early)
    }
}
