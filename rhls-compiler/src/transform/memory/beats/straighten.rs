//! Gives an index that might wrap a counter as wide as an address, behind a test that it does not.
//!
//! The graph does not know that a sum of `int`s cannot overflow, so `a[start + i]` might jump at some `i`.
//!
//! ```text
//! for (i = 0; i < n; i++)          if ((long)start + n - 1 <= INT_MAX)
//!     a[start + i] = 0;      =>        for (i = 0, j = (long)start; i < n; i++, j++) a[j] = 0;
//!                                  else
//!                                      for (i = 0; i < n; i++) a[start + i] = 0;
//! ```

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::blocks::variable_like;
use super::count::Count;
use super::find::computed_from_variables;
use super::in_first_iteration;
use crate::analysis::induction::split_constant;
use crate::analysis::linear::Footprints;
use crate::analysis::range::Ranges;
use crate::base::logic::{Pure, Scope, Value};
use crate::ir::rebuild::{Finals, Splice};
use crate::ir::{Graph, Op, Rebuilder, Rewrite, operands, rebuild};

/// Changes those of the innermost `loops` that have such an index.
pub(crate) fn indices(graph: &Graph, loops: &BTreeSet<Scope>) -> Graph {
    let ranges = Ranges::of(graph);
    let footprints = Footprints::new(graph, &ranges);
    rebuild(graph, &mut Straightening { loops, footprints, finals: Finals::of(graph) })
}

struct Straightening<'a> {
    loops: &'a BTreeSet<Scope>,
    footprints: Footprints<'a>,
    finals: Finals,
}

/// A narrow value that rises by a constant in each iteration, as long as it does not wrap.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Index {
    value: Value,
    signed: bool,
    step: i128,
}

/// A node that is `index + addend`, extended and then shifted left.
struct Extension {
    node: Value,
    index: Index,
    addend: i128,
    shift: u32,
}

impl Rewrite for Straightening<'_> {
    fn replace_loop(&mut self, rebuilder: &mut Rebuilder, site: Value) -> Option<Value> {
        let old = rebuilder.old;
        let region = self.loops.get(&old.entered(site)).copied()?;
        let count = Count::of(old, region)?;
        let extensions = self.extensions(old, region);
        if extensions.is_empty() {
            return None;
        }

        let last = count.last_iteration(rebuilder);
        let mut starts = BTreeMap::new();
        let mut fits = Vec::new();
        for &Extension { index, addend, .. } in &extensions {
            let start = in_first_iteration(rebuilder, region, index.value, &mut HashMap::new());
            let graph = &mut rebuilder.new;
            let start = graph.extend(index.signed, start, old.tables.pointer_width);
            starts.insert(index, start);
            // No memory bounds a loop whose index wraps, so the test needs more bits than an address has.
            let wide = old.tables.pointer_width + index.step.unsigned_abs().ilog2() + 3;
            let (wide_last, wide_start) = (graph.resize(last, wide), graph.extend(index.signed, start, wide));
            let step = graph.int(wide, index.step);
            let travel = graph.mul(wide_last, step);
            let lowest = graph.add_int(wide_start, addend);
            for end in [lowest, graph.add(lowest, travel)] {
                let narrow = graph.resize(end, old.width(index.value));
                let again_wide = graph.extend(index.signed, narrow, wide);
                fits.push(graph.eq(again_wide, end));
            }
        }
        let is_straight = rebuilder.new.all(&fits);
        let wraps = rebuilder.new.not(is_straight);

        let straight = self.copy_loop(rebuilder, site, is_straight, &extensions, &starts);
        let wrapping = self.copy_loop(rebuilder, site, wraps, &[], &BTreeMap::new());
        let both = straight.into_iter().zip(wrapping);
        let results: Vec<Value> =
            both.map(|(first, second)| rebuilder.new.select(is_straight, first, second)).collect();
        Some(rebuilder.replace_finals(self.finals.after(site), &results))
    }
}

impl Straightening<'_> {
    /// Those in the addresses of the loop `region`.
    fn extensions(&mut self, graph: &Graph, region: Scope) -> Vec<Extension> {
        let mut in_addresses = BTreeSet::new();
        for &node in &graph.regions[region].nodes {
            if matches!(graph.other(node), Some(Op::Read(_) | Op::Write(_))) {
                let nodes = computed_from_variables(graph, region, operands::address(graph, node));
                in_addresses.extend(nodes.unwrap_or_default());
            }
        }
        in_addresses.into_iter().filter_map(|node| self.extension(graph, node)).collect()
    }

    fn extension(&mut self, graph: &Graph, node: Value) -> Option<Extension> {
        /// A longer step, times the iterations, might itself wrap.
        const LONGEST_STEP: i128 = 128;
        let (narrow, signed, shift) = match (graph.pure(node)?, &graph[node].inputs[..]) {
            (Pure::Sext, &[narrow]) => (narrow, true, 0),
            (Pure::Concat, &[narrow, high]) if graph.is_zero(high) => (narrow, false, 0),
            (Pure::Concat, &[low, narrow, high]) if graph.is_zero(low) && graph.is_zero(high) => {
                (narrow, false, graph.width(low))
            }
            _ => return None,
        };
        let may_wrap = self.footprints.form_of(node).bits < graph.width(node);
        let form = self.footprints.form_of(narrow);
        let step = form.stride(graph.loop_depth(graph[node].scope))?;
        let (value, addend) = split_constant(graph, narrow);
        let is_linear = form.bits >= graph.width(narrow) && (1..=LONGEST_STEP).contains(&step);
        let is_index = may_wrap && is_linear && graph.width(node) <= graph.tables.pointer_width;
        is_index.then_some(Extension { node, index: Index { value, signed, step }, addend, shift })
    }

    /// Builds the loop `site` to run if `condition` holds, and gives the values that leave it.
    ///
    /// It has a wide counter from each of `starts`, and those stand in for the `extensions`.
    fn copy_loop(
        &self,
        rebuilder: &mut Rebuilder,
        site: Value,
        condition: Value,
        extensions: &[Extension],
        starts: &BTreeMap<Index, Value>,
    ) -> Vec<Value> {
        let old = rebuilder.old;
        let region = old.entered(site);
        let body = &old.regions[region];
        let guard = rebuilder.conjoin(rebuilder.guard(site), condition);
        let firsts = rebuilder.inputs(site)[1..].to_vec();
        let graph = &mut rebuilder.new;
        let parent = graph.scope;
        let scope = graph.open(parent, body.facts.clone());
        graph.regions[scope].source = region;
        let arguments: Vec<Value> = firsts.iter().map(|first| variable_like(graph, *first)).collect();
        let mut counters = BTreeMap::new();
        let mut added = Vec::new();
        for (&index, &start) in starts {
            let counter = variable_like(graph, start);
            counters.insert(index, counter);
            added.push((start, graph.add_int(counter, index.step)));
        }

        let mut values = HashMap::new();
        for extension in extensions {
            let wide = graph.add_int(counters[&extension.index], extension.addend);
            let shifted = graph.scaled(wide, extension.shift);
            values.insert(extension.node, graph.resize(shifted, old.width(extension.node)));
        }
        let always = graph.flag(true);
        let wanted = [&body.next[..], &self.finals.inside(old, site), &[body.again.expect("a loop")]].concat();
        let splice = Splice { region, guard: always, arguments: &arguments, wanted: &wanted };
        let mut copies = rebuilder.splice(&mut Replacing { values }, splice);
        let again = copies.pop().expect("it was asked for");
        let leaving = copies.split_off(firsts.len());

        let graph = &mut rebuilder.new;
        let variables: Vec<(Value, Value)> = firsts.into_iter().zip(copies).chain(added).collect();
        let new_site = graph.close_loop(guard, &variables, again);
        leaving.into_iter().map(|value| graph.final_value(new_site, value)).collect()
    }
}

/// Copies nodes, but for those that have a new value already.
struct Replacing {
    values: HashMap<Value, Value>,
}

impl Rewrite for Replacing {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        self.values.get(&node).copied().unwrap_or_else(|| rebuilder.copy(node))
    }
}
