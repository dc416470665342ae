//! Gives a loop whose iterations have been counted a plain counter and a plain exit.
//!
//! ```text
//! do { i = next; done = next == 40; next = done ? 40 : next + 1; .. } while (!done);    =>    for (n = 0; n < 40; n++) i = 1 + n;
//! ```

use std::collections::BTreeMap;

use super::counted::CountedLoop;
use super::location::add_multiple;
use crate::analysis::induction::Simulated;
use crate::analysis::range::Ranges;
use crate::base::logic::{Scope, Value};
use crate::ir::operands::{self, LoopVariable};
use crate::ir::rebuild::{Finals, Splice};
use crate::ir::{Graph, Rebuilder, Rewrite, rebuild};

pub(crate) fn apply(graph: &Graph, loops: &BTreeMap<Scope, Simulated>) -> Graph {
    let counted = rebuild(graph, &mut Counting { loops, finals: &Finals::of(graph) });
    rebuild(&counted, &mut Deciding { ranges: Ranges::of_bytes(&counted) })
}

/// Folds the tests that the new counters settle. Those that were part of an exit would stay as guards.
struct Deciding {
    ranges: Ranges,
}

impl Rewrite for Deciding {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let old = rebuilder.old;
        let is_test = old.width(node) == 1 && old.pure(node).is_some();
        match is_test.then(|| self.ranges.read(old, false, node).single()).flatten() {
            Some(answer) => rebuilder.new.int(1, answer),
            None => rebuilder.copy(node),
        }
    }
}

struct Counting<'a> {
    loops: &'a BTreeMap<Scope, Simulated>,
    finals: &'a Finals,
}

impl Rewrite for Counting<'_> {
    fn replace_loop(&mut self, rebuilder: &mut Rebuilder, site: Value) -> Option<Value> {
        let (old, region, guard) = (rebuilder.old, rebuilder.old.entered(site), rebuilder.guard(site));
        let Simulated { trips, counters } = self.loops.get(&region)?;
        let counted = CountedLoop::open(&mut rebuilder.new, &old.regions[region].facts, *trips);
        counted.leave_unrolling_open(&mut rebuilder.new);

        let (mut arguments, mut firsts, mut nexts) = (Vec::new(), Vec::new(), Vec::new());
        for LoopVariable { variable, first, next } in operands::loop_variables(old, region) {
            let (first, width) = (rebuilder.value(first), old.width(variable));
            let graph = &mut rebuilder.new;
            if let Some(counter) = counters.iter().find(|counter| counter.variable == variable) {
                let iteration = graph.resize(counted.counter, width);
                arguments.push(add_multiple(graph, first, counter.step, iteration));
            } else {
                arguments.push(graph.variable(width));
                firsts.push(first);
                nexts.push(next);
            }
        }

        let wanted = [nexts, self.finals.inside(old, site)].concat();
        let always = rebuilder.new.flag(true);
        let mut nexts =
            rebuilder.splice(self, Splice { region, guard: always, arguments: &arguments, wanted: &wanted });
        let leaving = nexts.split_off(firsts.len());
        let variables: Vec<_> = firsts.into_iter().zip(nexts).collect();
        let new = counted.close(&mut rebuilder.new, guard, &variables);
        let results: Vec<Value> = leaving.into_iter().map(|value| rebuilder.new.final_value(new, value)).collect();
        Some(rebuilder.replace_finals(self.finals.after(site), &results))
    }
}
