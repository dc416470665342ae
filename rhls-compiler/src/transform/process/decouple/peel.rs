//! Takes the first iteration out of a search: an inner loop that goes on until a memory port gives the right word.
//!
//! Each later read needs the one before. The first does not, so an earlier stage can make it.

use std::collections::{HashMap, HashSet};

use crate::analysis::effects::Effects;
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, MemoryKind, Op, Rebuilder, Rewrite, rebuild};

/// Peels the searches of at most `most_nodes` in the nests that will be cut. None if there is none.
pub(crate) fn run(graph: &Graph, most_nodes: usize, will_be_cut: impl Fn(Scope) -> bool) -> Option<Graph> {
    let effects = Effects::of(graph);
    let suits = |region: &Scope| {
        let outer = graph.regions[*region].parent;
        graph.is_innermost(*region)
            && graph.is_loop(outer)
            && effects[outer].can_be_staged()
            && is_search(graph, *region, &effects[outer], most_nodes)
            && will_be_cut(outer)
    };
    let searches: HashSet<Scope> = graph.live_regions().filter(suits).collect();
    (!searches.is_empty())
        .then(|| rebuild(graph, &mut Peeling { searches, peeled: HashMap::new(), goes_on: HashMap::new() }))
}

fn is_search(graph: &Graph, scope: Scope, around: &Effects, most_nodes: usize) -> bool {
    let region = &graph.regions[scope];
    let is_request = |node: &Value| {
        let is_constant_port =
            |memory| graph.tables.memories[memory].kind == MemoryKind::Bus && !around.writes.contains(&memory);
        matches!(graph.other(*node), Some(&Op::Load(memory, _)) if is_constant_port(memory))
    };
    let decides =
        || graph.leaves(scope, region.again.as_slice(), most_nodes).is_some_and(|it| it.iter().any(is_request));
    region.nodes.len() <= most_nodes
        && region.nodes.iter().all(|it| graph.pure(*it).is_some() || is_request(it))
        && decides()
}

struct Peeling {
    searches: HashSet<Scope>,
    /// What each value of a search is in its first iteration.
    peeled: HashMap<Value, Value>,
    /// For each search, whether it has a second.
    goes_on: HashMap<Value, Value>,
}

/// Copies the nodes of `scope`, whose loads then happen only `when` this holds.
fn copy_body(rebuilder: &mut Rebuilder, scope: Scope, when: Value) {
    let old = rebuilder.old;
    for &node in &old.regions[scope].nodes {
        rebuilder.new.span.clone_from(&old[node].span);
        let new = match old.memory_of(node) {
            Some(memory) => {
                let mut inputs = rebuilder.inputs(node);
                inputs[0] = rebuilder.new.and(when, inputs[0]);
                rebuilder.new.unique(Op::Load(memory, None), old.width(node), &inputs)
            }
            None => rebuilder.copy(node),
        };
        rebuilder.define(node, new);
    }
}

impl Rewrite for Peeling {
    fn replace_loop(&mut self, rebuilder: &mut Rebuilder, site: Value) -> Option<Value> {
        let (old, scope) = (rebuilder.old, *self.searches.get(&rebuilder.old.entered(site))?);
        let (region, inputs, parent) = (&old.regions[scope], rebuilder.inputs(site), rebuilder.new.scope);
        let again = region.again.expect("a loop");
        region.variables.iter().zip(&inputs[1..]).for_each(|(variable, first)| rebuilder.define(*variable, *first));
        copy_body(rebuilder, scope, inputs[0]);
        self.peeled.extend(region.variables.iter().chain(&region.nodes).map(|value| (*value, rebuilder.value(*value))));
        let (goes_on, firsts): (Value, Vec<Value>) =
            (rebuilder.value(again), region.next.iter().map(|next| rebuilder.value(*next)).collect());
        self.goes_on.insert(site, goes_on);
        let (guard, always) = (rebuilder.new.and(inputs[0], goes_on), rebuilder.new.flag(true));

        rebuilder.new.open(parent, region.facts.clone());
        for &variable in &region.variables {
            let new = rebuilder.new.variable(old.width(variable));
            rebuilder.define(variable, new);
        }
        copy_body(rebuilder, scope, always);
        let variables: Vec<_> =
            firsts.into_iter().zip(&region.next).map(|(first, next)| (first, rebuilder.value(*next))).collect();
        let again = rebuilder.value(again);
        Some(rebuilder.new.close_loop(guard, &variables, again))
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let (old, new) = (rebuilder.old, rebuilder.copy(node));
        match (old.other(node), &old[node].inputs[..]) {
            (Some(Op::Final), [site, inner]) if let Some(goes_on) = self.goes_on.get(site) => {
                rebuilder.new.select(*goes_on, new, self.peeled[inner])
            }
            _ => new,
        }
    }
}
