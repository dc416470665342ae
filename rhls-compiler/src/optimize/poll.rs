//! Keeps a loop that both takes from channels and fills them from ever waiting for a value.
//!
//! A pipeline that waited would hold back what its earlier iterations have yet to push, and that may be the very value
//! that it waits for. So an iteration first looks whether all its values are there. If not, it does nothing and is
//! tried again.

use crate::analysis::demand::{Conditions, exclusive};
use crate::graph::{Graph, Op, Pass, Rebuilder, rebuild};
use crate::logic::{Scope, Value};

impl Graph {
    fn has(&self, region: Scope, wanted: fn(&Op) -> bool) -> bool {
        self.regions[region].nodes.iter().filter_map(|node| self.other(*node)).any(wanted)
    }

    /// Whether waiting for a channel would keep `region` from filling one.
    pub(crate) fn relays(&self, region: Scope) -> bool {
        self.has(region, |op| matches!(op, Op::Push(_))) && self.has(region, |op| matches!(op, Op::Pop(_)))
    }

    /// Whether an iteration takes at most one value from each channel, and does nothing before that which cannot wait.
    pub(crate) fn can_poll(&self, region: Scope) -> bool {
        let (mut conditions, nodes) = (Conditions::default(), &self.regions[region].nodes);
        let effects = nodes.iter().filter_map(|node| Some((*node, self.other(*node).filter(|op| op.is_effect())?)));
        let effects: Vec<_> =
            effects.map(|(node, op)| (op, conditions.cube(self, self[node].inputs[0], true))).collect();
        let may_precede = |earlier: &Op, pop: &Op| match earlier {
            Op::Push(channel) | Op::Pop(channel) => *pop != Op::Pop(*channel),
            other => matches!(other, Op::Load(..) | Op::Peek(_)),
        };
        let mut pops = effects.iter().enumerate().filter(|(_, effect)| matches!(effect.0, Op::Pop(_)));
        self.is_innermost(region)
            && pops.all(|(at, (pop, when))| {
                effects[..at].iter().all(|(op, other)| may_precede(op, pop) || exclusive(self, when, other))
            })
    }
}

pub(crate) fn run(graph: &Graph) -> Graph {
    rebuild(graph, &mut Polling)
}

struct Polling;

/// Copies the body of `region`, and gives whether the iteration can happen.
fn copy_body(rebuilder: &mut Rebuilder, region: Scope) -> Value {
    let (old, mut can_happen, mut held_back) = (rebuilder.old, rebuilder.new.flag(true), Vec::new());
    let nodes = &old.regions[region].nodes;
    let last_pop = nodes.iter().rfind(|node| matches!(old.other(**node), Some(Op::Pop(_)))).copied();
    for &node in nodes {
        rebuilder.new.span.clone_from(&old[node].span);
        let (mut inputs, width, graph) = (rebuilder.inputs(node), old.width(node), &mut rebuilder.new);
        let new = match old.other(node).filter(|op| op.is_effect()) {
            Some(op @ Op::Pop(channel)) => {
                let always = graph.flag(true);
                let head = graph.unique(Op::Peek(*channel), width + 1, &[always]);
                let (is_there, unwanted) = (graph.sign(head), graph.not(inputs[0]));
                let is_satisfied = graph.or(unwanted, is_there);
                can_happen = graph.and(can_happen, is_satisfied);
                held_back.push((op, width, inputs, graph.span.clone()));
                graph.resize(head, width)
            }
            Some(op @ Op::Push(_)) if Some(node) < last_pop => {
                held_back.push((op, width, inputs, graph.span.clone()));
                graph.int(0, 0)
            }
            Some(Op::Load(memory, _)) if !old.tables.memories[*memory].is_outside() => rebuilder.copy(node),
            // Before a pop it is a load, which can be repeated, or in an arm where that pop is not wanted.
            Some(op) => {
                inputs[0] = graph.and(can_happen, inputs[0]);
                graph.unique(op.clone(), width, &inputs)
            }
            None => rebuilder.copy(node),
        };
        rebuilder.define(node, new);
        for (op, width, mut inputs, span) in held_back.drain(..if Some(node) == last_pop { held_back.len() } else { 0 })
        {
            rebuilder.new.span = span;
            inputs[0] = rebuilder.new.and(can_happen, inputs[0]);
            rebuilder.new.unique(op.clone(), width, &inputs);
        }
    }
    can_happen
}

impl Pass for Polling {
    fn replace_loop(&mut self, rebuilder: &mut Rebuilder, site: Value) -> Option<Value> {
        let (old, scope) = (rebuilder.old, rebuilder.old.entered(site));
        (old.relays(scope) && old.can_poll(scope)).then_some(())?;
        let (region, inputs, parent) = (&old.regions[scope], rebuilder.inputs(site), rebuilder.new.scope);
        let mut facts = region.facts.clone();
        (facts.trip_count, facts.is_counted) = (None, false);
        rebuilder.new.open(parent, facts);
        for &variable in &region.variables {
            let new = rebuilder.new.variable(old.width(variable));
            rebuilder.define(variable, new);
        }
        let can_happen = copy_body(rebuilder, scope);
        let carried = region.variables.iter().zip(&region.next).zip(&inputs[1..]).map(|((variable, next), first)| {
            let (kept, next) = (rebuilder.value(*variable), rebuilder.value(*next));
            (*first, rebuilder.new.select(can_happen, next, kept))
        });
        let variables: Vec<(Value, Value)> = carried.collect();
        let (retries, repeats) = (rebuilder.new.not(can_happen), rebuilder.value(region.again.expect("a loop")));
        let again = rebuilder.new.or(retries, repeats);
        Some(rebuilder.new.close_loop(inputs[0], &variables, again))
    }
}
