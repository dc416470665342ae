//! Does several iterations of a loop in one.
//!
//! Each copy of the body runs only if all those before it would have gone on, and a value that leaves the loop is that
//! of the last copy that ran. This holds whatever the exits are, since they all show in the one condition `again`.
//!
//! ```text
//! do { s += a[i]; } while (++i < n);    =>    do { s0 = s + a[i];
//! return s;                                        more = i + 1 < n;
//!                                                  if (more) s = s0 + a[i + 1];
//!                                             } while (more && (i += 2) < n);
//!                                             return more ? s : s0;
//! ```
//!
//! Those tests and choices keep the copies from being regrouped, so they are left out where more is known:
//!
//! - If the trip count is exact, only one copy can be the last.
//! - If a counter tells when a whole group of iterations is left, the groups need no test, and a second loop does the
//!   rest one by one. The loop above is really built so, unless the planner wants it to stay one loop.
//! - If the trip count cannot pass the factor, the copies take the place of the loop.

use std::collections::{BTreeMap, BTreeSet};

use super::lookahead::Lookahead;
use crate::analysis::range::Ranges;
use crate::base::logic::{Pure, Scope, Value};
use crate::ir::operands;
use crate::ir::rebuild::{Finals, Splice};
use crate::ir::{Facts, Graph, Rebuilder, Rewrite, rebuild};
use crate::spec::directive::Request;

/// The loops to unroll, each with the number of iterations that become one.
pub(crate) type Factors = BTreeMap<Scope, u64>;

/// Memory must still be bytes, since a footprint describes an access of the loop as it was.
pub(crate) fn apply(graph: &Graph, factors: &Factors) -> Graph {
    apply_keeping_whole(graph, factors, &BTreeSet::new())
}

/// As [`apply`], but the loops that are to stay `whole` get no second loop for their last iterations.
pub(crate) fn apply_keeping_whole(graph: &Graph, factors: &Factors, whole: &BTreeSet<Scope>) -> Graph {
    rebuild(graph, &mut Unrolling { factors, whole, ranges: Ranges::of_bytes(graph), finals: Finals::of(graph) })
}

struct Unrolling<'a> {
    factors: &'a Factors,
    whole: &'a BTreeSet<Scope>,
    ranges: Ranges,
    finals: Finals,
}

/// Consecutive iterations of the loop `site`.
#[derive(Clone, Copy)]
struct Group {
    site: Value,
    length: u64,
    /// The only one that can be the loop's last, if that is known.
    last: Option<u64>,
}

/// What is known before a group, or before a loop of groups.
struct Start {
    guard: Value,
    variables: Vec<Value>,
}

/// What is known after it.
struct End {
    variables: Vec<Value>,
    /// Whether the old loop goes on.
    again: Value,
    /// The values that leave the old loop, if it does not.
    results: Vec<Value>,
}

impl Rewrite for Unrolling<'_> {
    fn replace_loop(&mut self, rebuilder: &mut Rebuilder, site: Value) -> Option<Value> {
        let old = rebuilder.old;
        let body = old.entered(site);
        let factor = *self.factors.get(&body)?;
        let facts = self.ranges.facts(old, body);
        let length = facts.trip_count.map_or(factor, |most| most.min(factor)).max(1);
        let last = facts.exact_trip_count().map(|trips| trips.saturating_sub(1) % length);
        let group = Group { site, length, last };
        let variables = operands::initial_values(old, site).iter().map(|first| rebuilder.value(*first)).collect();
        let start = Start { guard: rebuilder.guard(site), variables };

        let results = if facts.trip_count.is_some_and(|most| most <= factor) {
            rebuilder.adopt_bindings(body);
            self.group(rebuilder, group, start).results
        } else if last.is_none()
            && !self.whole.contains(&body)
            && let Some(lookahead) = Lookahead::of(old, body, length)
        {
            self.groups_and_rest(rebuilder, group, start, facts, &lookahead)
        } else {
            self.repeat(rebuilder, group, start, restated(facts, length), None).results
        };
        Some(rebuilder.replace_finals(self.finals.after(site), &results))
    }
}

impl Unrolling<'_> {
    /// Builds the copies of one group in the current region.
    fn group(&mut self, rebuilder: &mut Rebuilder, group: Group, start: Start) -> End {
        let old = rebuilder.old;
        let region = old.entered(group.site);
        let body = &old.regions[region];
        let leaving = self.finals.inside(old, group.site);
        let wanted = [&body.next[..], &leaving, &[body.again.expect("a loop")]].concat();

        let mut variables = start.variables;
        let mut is_reached = rebuilder.new.flag(true);
        let mut results: Option<Vec<Value>> = None;
        for iteration in 0..group.length {
            let guard = rebuilder.conjoin(start.guard, is_reached);
            let mut copies = rebuilder.splice(self, Splice { region, guard, arguments: &variables, wanted: &wanted });
            let again = copies.pop().expect("it was asked for");
            let mut own_results = copies.split_off(body.next.len());
            let before = std::mem::replace(&mut variables, copies);
            // If only one copy can be the loop's last, all the others are sure to go on, and need no test.
            if group.last.is_some_and(|last| last != iteration) {
                continue;
            }
            if let Some(earlier) = &results {
                let graph = &mut rebuilder.new;
                for (result, &earlier) in own_results.iter_mut().zip(earlier) {
                    let sum = (0..before.len()).find(|at| before[*at] == earlier && variables[*at] == *result);
                    match sum.and_then(|at| Some((at, masked_sum(graph, is_reached, earlier, *result)?))) {
                        Some((at, masked)) => (variables[at], *result) = (masked, masked),
                        None => *result = graph.select(is_reached, *result, earlier),
                    }
                }
            }
            results = Some(own_results);
            is_reached = rebuilder.conjoin(is_reached, again);
        }
        // The copy after the last is the first of the next group.
        End { variables, again: is_reached, results: results.expect("some iteration can be the last") }
    }

    /// Builds a loop of groups. It ends when the old one does, or else when `lookahead` promises no whole group.
    fn repeat(
        &mut self,
        rebuilder: &mut Rebuilder,
        group: Group,
        start: Start,
        facts: Facts,
        lookahead: Option<&Lookahead>,
    ) -> End {
        let old = rebuilder.old;
        let body = old.entered(group.site);
        let parent = rebuilder.new.scope;
        let scope = rebuilder.new.open(parent, facts);
        rebuilder.new.regions[scope].source = body;
        let mut variables = Vec::new();
        for &variable in &old.regions[body].variables {
            rebuilder.new.span.clone_from(&old[variable].span);
            variables.push(rebuilder.new.variable(old.width(variable)));
        }

        let always = rebuilder.new.flag(true);
        let mut end = self.group(rebuilder, group, Start { guard: always, variables: variables.clone() });
        let mut again = end.again;
        if let Some(lookahead) = lookahead {
            let counter = variables[lookahead.position];
            end.variables[lookahead.position] = lookahead.after_group(&mut rebuilder.new, counter);
            again = lookahead.has_next_group(rebuilder, counter);
        }

        let graph = &mut rebuilder.new;
        let firsts_and_nexts: Vec<_> = start.variables.into_iter().zip(end.variables.iter().copied()).collect();
        let site = graph.close_loop(start.guard, &firsts_and_nexts, again);
        for value in end.variables.iter_mut().chain(&mut end.results).chain([&mut end.again]) {
            *value = graph.final_value(site, *value);
        }
        end
    }

    /// Builds a loop of whole groups and one of single iterations, and gives the values that leave the two.
    fn groups_and_rest(
        &mut self,
        rebuilder: &mut Rebuilder,
        group: Group,
        start: Start,
        facts: Facts,
        lookahead: &Lookahead,
    ) -> Vec<Value> {
        let has_groups = lookahead.has_first_group(rebuilder);
        let guard = rebuilder.conjoin(start.guard, has_groups);
        let whole = Group { last: Some(group.length - 1), ..group };
        let of_groups = restated(facts.clone(), group.length);
        let first = Start { guard, variables: start.variables.clone() };
        let after_groups = self.repeat(rebuilder, whole, first, of_groups, Some(lookahead));

        let graph = &mut rebuilder.new;
        let has_ended = graph.and_not(has_groups, after_groups.again);
        let has_rest = graph.not(has_ended);
        let variables = choose(graph, has_groups, &after_groups.variables, &start.variables);
        let guard = rebuilder.conjoin(start.guard, has_rest);
        let most = lookahead.is_tight(rebuilder.old, &self.ranges).then_some(group.length);
        let single = Group { length: 1, last: None, ..group };
        let after_rest = self.repeat(rebuilder, single, Start { guard, variables }, of_rest(facts, most), None);
        choose(&mut rebuilder.new, has_rest, &after_rest.results, &after_groups.results)
    }
}

/// `condition ? sum : base` as `base + (condition ? term : 0)`, if `sum` is `base + term`.
///
/// No partial sum then leaves the loop, so the terms of a group can be added up apart from the recurrence.
fn masked_sum(graph: &mut Graph, condition: Value, base: Value, sum: Value) -> Option<Value> {
    let term = match graph.operands(sum, &Pure::Add)? {
        [first, term] | [term, first] if first == base => term,
        _ => return None,
    };
    // A counter must stay one.
    if graph.bits(term).is_some() {
        return None;
    }
    let zero = graph.int_like(term, 0);
    let masked = graph.select(condition, term, zero);
    Some(graph.add(base, masked))
}

fn choose(graph: &mut Graph, condition: Value, then: &[Value], otherwise: &[Value]) -> Vec<Value> {
    then.iter().zip(otherwise).map(|(then, otherwise)| graph.select(condition, *then, *otherwise)).collect()
}

/// The facts of a loop that does only the last iterations of the one with `facts`.
fn of_rest(mut facts: Facts, most: Option<u64>) -> Facts {
    facts.trip_count = most.or(facts.trip_count);
    facts.unroll_factor = Some(1);
    facts.directives.retain(|stated| {
        use Request::*;
        !matches!(stated.directive.request, LoopFlatten { off: false } | LoopTripcount { .. })
    });
    facts
}

/// Makes what `facts` say of iterations true of a loop that does `factor` of them in one.
fn restated(mut facts: Facts, factor: u64) -> Facts {
    facts.trip_count = facts.trip_count.map(|most| most.div_ceil(factor));
    facts.unroll_factor = Some(1);
    if factor == 1 {
        return facts;
    }
    let factor = u32::try_from(factor).unwrap_or(u32::MAX);
    facts.directives.retain_mut(|stated| stated.directive.restate_unrolled(factor).is_ok());
    facts
}
