//! Takes the last iteration out of a loop that several counted tests can end, so that the rest has one way out.
//!
//! A bounds check of Rust is such a test. All of them pass in every iteration but the last.
//!
//! ```text
//! for i in 0..n {                      let last = min(n - 1, b.len());
//!     assert!(i < b.len());      =>    for i in 0..last { b[i] = 0; }
//!     b[i] = 0;                        assert!(last < b.len());
//! }                                    b[last] = 0;
//! ```

use std::collections::{BTreeMap, BTreeSet};

use super::blocks::variable_like;
use super::count::Count;
use crate::analysis::induction;
use crate::analysis::induction::is_pointer;
use crate::analysis::range::Ranges;
use crate::base::logic::{Pure, Scope, Value};
use crate::ir::rebuild::{Finals, Splice};
use crate::ir::{Graph, Rebuilder, Rewrite, operands, rebuild};

/// Changes those of the innermost `loops` that have such tests.
pub(crate) fn last_iterations(graph: &Graph, loops: &BTreeSet<Scope>) -> Graph {
    rebuild(graph, &mut Peeling { loops, ranges: Ranges::of(graph), finals: Finals::of(graph) })
}

struct Peeling<'a> {
    loops: &'a BTreeSet<Scope>,
    ranges: Ranges,
    finals: Finals,
}

impl Rewrite for Peeling<'_> {
    fn replace_loop(&mut self, rebuilder: &mut Rebuilder, site: Value) -> Option<Value> {
        let old = rebuilder.old;
        let region = self.loops.get(&old.entered(site)).copied()?;
        let mut passing = Passing::of(old, region)?;
        let counts: Vec<Count> =
            induction::tests(old, region).into_iter().map(|test| Count::exact(old, test)).collect::<Option<_>>()?;
        if counts.len() < 2 || counts.len() != passing.conditions.len() {
            return None;
        }

        let mut last = counts[0].last_iteration(rebuilder);
        for count in &counts[1..] {
            let other = count.last_iteration(rebuilder);
            let is_sooner = rebuilder.new.ult(other, last);
            last = rebuilder.new.select(is_sooner, other, last);
        }
        let arguments = self.all_but_last(rebuilder, site, &mut passing, last);
        let wanted = self.finals.inside(old, site);
        let guard = rebuilder.guard(site);
        rebuilder.adopt_bindings(region);
        let results = rebuilder.splice(&mut (), Splice { region, guard, arguments: &arguments, wanted: &wanted });
        Some(rebuilder.replace_finals(self.finals.after(site), &results))
    }
}

impl Peeling<'_> {
    /// Builds the iterations before number `last`, and gives the variables as that one finds them.
    fn all_but_last(&self, rebuilder: &mut Rebuilder, site: Value, passing: &mut Passing, last: Value) -> Vec<Value> {
        let old = rebuilder.old;
        let region = old.entered(site);
        let firsts = rebuilder.inputs(site)[1..].to_vec();
        let has_others = rebuilder.new.nonzero(last);
        let guard = rebuilder.conjoin(rebuilder.guard(site), has_others);
        let mut facts = self.ranges.facts(old, region);
        facts.is_counted = false;

        let graph = &mut rebuilder.new;
        let parent = graph.scope;
        let scope = graph.open(parent, facts);
        graph.regions[scope].source = region;
        let arguments: Vec<Value> = firsts.iter().map(|first| variable_like(graph, *first)).collect();
        let done = variable_like(graph, last);
        let always = graph.flag(true);
        let wanted = &old.regions[region].next;
        let nexts = rebuilder.splice(passing, Splice { region, guard: always, arguments: &arguments, wanted });

        let graph = &mut rebuilder.new;
        let next_done = graph.add_int(done, 1);
        let again = graph.ult(next_done, last);
        let mut variables: Vec<(Value, Value)> = firsts.iter().copied().zip(nexts.iter().copied()).collect();
        variables.push((graph.int_like(last, 0), next_done));
        let new_site = graph.close_loop(guard, &variables, again);

        let mut after = Vec::new();
        for (at, variable) in operands::loop_variables(old, region).enumerate() {
            let counter = induction::counters(old, region).find(|counter| counter.variable == variable.variable);
            after.push(match counter {
                Some(counter) => {
                    let width = graph.width(firsts[at]);
                    let (steps, step) = (graph.resize(last, width), graph.int(width, counter.step));
                    let distance = graph.mul(steps, step);
                    let is_address = is_pointer(old, counter.variable);
                    if is_address { graph.offset(firsts[at], distance) } else { graph.add(firsts[at], distance) }
                }
                None => {
                    let newest = graph.final_value(new_site, nexts[at]);
                    graph.select(has_others, newest, firsts[at])
                }
            });
        }
        after
    }
}

/// Copies an iteration after which the loop goes on.
struct Passing {
    /// The value that each condition has then.
    conditions: BTreeMap<Value, bool>,
}

impl Passing {
    /// None if some condition for another iteration occurs twice.
    fn of(graph: &Graph, region: Scope) -> Option<Self> {
        let mut conditions = BTreeMap::new();
        let mut pending = vec![(graph.regions[region].again?, true)];
        while let Some((condition, holds)) = pending.pop() {
            match (graph.pure(condition), &graph[condition].inputs[..]) {
                (Some(Pure::Not), &[negated]) => pending.push((negated, !holds)),
                (Some(Pure::And), &[left, right]) if holds => pending.extend([(left, true), (right, true)]),
                (Some(Pure::Or), &[left, right]) if !holds => pending.extend([(left, false), (right, false)]),
                _ if conditions.insert(condition, holds).is_some() => return None,
                _ => {}
            }
        }
        Some(Self { conditions })
    }
}

impl Rewrite for Passing {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        match self.conditions.get(&node) {
            Some(&holds) => rebuilder.new.flag(holds),
            None => rebuilder.copy(node),
        }
    }
}
