//! Which factors keep the order of a nest's dependences.
//!
//! The lanes of a loop take turns, each running up to the next loop that is left inside it, and then go through that
//! together. So an iteration may overtake an earlier one only across such a loop.
//!
//! ```text
//! for i: for j: a[i + 1][j] = a[i][j + 1];
//! ```
//!
//! Here `(i + 1, j - 1)` reads what `(i, j)` writes. With lanes for `i` it would come first, unless `j` is no loop any more.

use std::collections::BTreeSet;

use cranelift_entity::{EntitySet, SecondaryMap};

use super::solve::{Term, may_equal};
use super::{Access, Factors, Loop, LoopId, Nest};
use crate::base::interval::Interval;
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, Op, operands};

pub(crate) struct Order {
    hazards: BTreeSet<Hazard>,
    pub(crate) flows: Vec<Flow>,
    pub(super) backward: Vec<Backward>,
}

/// The positions of two accesses, of which the one that stands first may touch an element in a later iteration of the
/// outermost loop than the other.
pub(super) struct Backward {
    pub(super) earlier: usize,
    pub(super) later: usize,
}

/// The loop `outer` may have lanes only if `inner` becomes straight code.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Hazard {
    outer: LoopId,
    inner: LoopId,
}

/// `read` may get what `write` wrote in an earlier iteration of the same run of `carrier`.
pub(crate) struct Flow {
    pub(crate) carrier: LoopId,
    pub(crate) write: Value,
    pub(crate) read: Value,
}

impl Order {
    pub(crate) fn of(graph: &Graph, nest: &Nest) -> Self {
        let mut order = Self { hazards: BTreeSet::new(), flows: Vec::new(), backward: Vec::new() };
        for (earlier, first) in nest.accesses.iter().enumerate() {
            for (later, second) in nest.accesses.iter().enumerate() {
                if first.array == second.array && (first.is_write || second.is_write) {
                    order.add_accesses(nest, earlier, later);
                }
            }
        }
        for outer in nest.loops.keys() {
            let separators = between_use_and_update(graph, nest, outer);
            order.hazards.extend(separators.into_iter().map(|inner| Hazard { outer, inner }));
        }
        order
    }

    pub(crate) fn allows(&self, nest: &Nest, factors: &Factors) -> bool {
        // The block in which such a loop begins is then a matter of a shift.
        let finds_first_block = |(id, body): (LoopId, &Loop)| {
            body.begin.terms.is_empty() || factors.of(id).is_power_of_two() || factors.blocks(nest, id) == 1
        };
        let is_safe = |hazard: &Hazard| factors.of(hazard.outer) == 1 || factors.is_straight(nest, hazard.inner);
        nest.loops.iter().all(finds_first_block) && self.hazards.iter().all(is_safe)
    }

    /// Whether an iteration of `outer` may need one before it that is further on in `inner`.
    pub(super) fn may_reverse(&self, outer: LoopId, inner: LoopId) -> bool {
        self.hazards.contains(&Hazard { outer, inner })
    }

    /// Adds what follows if the access at position `later` touches an element after that at `earlier` has.
    ///
    /// In `for i { x = a[i]; for j { .. } a[i + 1] = y; }` the read of one iteration needs the write of the one before.
    /// Lanes for `i` would all read before any has passed the loop over `j`, so that must become straight code.
    fn add_accesses(&mut self, nest: &Nest, earlier: usize, later: usize) {
        let holds = |id: LoopId, position: usize| nest.loops[id].accesses.contains(&position);
        let common: Vec<LoopId> = nest.loops.keys().filter(|id| holds(*id, earlier) && holds(*id, later)).collect();
        let pair = Pair { nest, earlier: &nest.accesses[earlier], later: &nest.accesses[later], common: &common };
        for (level, &outer) in common.iter().enumerate() {
            if !pair.may_meet(outer, None) {
                continue;
            }
            if pair.earlier.is_write && !pair.later.is_write {
                self.flows.push(Flow { carrier: outer, write: pair.earlier.node, read: pair.later.node });
            }
            if level == 0 && later < earlier {
                self.backward.push(Backward { earlier, later });
            }
            for &inner in &common[level + 1..] {
                if pair.may_meet(outer, Some(inner)) {
                    self.hazards.insert(Hazard { outer, inner });
                }
            }
            // The later one stands first in the source, so all lanes do it before any passes a loop between the two.
            for (inner, between) in nest.loops.iter().filter(|(id, _)| later < earlier && !common.contains(id)) {
                if between.accesses.start <= earlier && between.accesses.end > later {
                    self.hazards.insert(Hazard { outer, inner });
                }
            }
        }
    }
}

struct Pair<'a> {
    nest: &'a Nest,
    earlier: &'a Access,
    later: &'a Access,
    /// The loops around both, the outermost first.
    common: &'a [LoopId],
}

impl Pair<'_> {
    /// Whether both may touch one element, with `later` in a later iteration of the same run of `carrier`, and in an
    /// earlier one of `reversed`.
    fn may_meet(&self, carrier: LoopId, reversed: Option<LoopId>) -> bool {
        let last = |id: LoopId| i128::from(self.nest.loops[id].trips) - 1;
        if last(carrier) == 0 || reversed.is_some_and(|id| last(id) == 0) {
            return false;
        }
        let (Some(earlier), Some(later)) = (&self.earlier.element, &self.later.element) else { return true };

        // For a common loop the unknowns are the earlier iteration, and how far the later is from it.
        let mut terms = Vec::new();
        for id in self.nest.loops.keys() {
            let coefficient = later.coefficient(id) - earlier.coefficient(id);
            terms.push(Term { coefficient, range: Interval::new(0, last(id)) });
        }
        for &id in self.common.iter().filter(|id| **id >= carrier) {
            let range = match id {
                _ if id == carrier => Interval::new(1, last(id)),
                _ if Some(id) == reversed => Interval::new(-last(id), -1),
                _ => Interval::new(-last(id), last(id)),
            };
            terms.push(Term { coefficient: later.coefficient(id), range });
        }
        may_equal(&terms, earlier.constant - later.constant)
    }
}

/// The loops in the body of `outer` from the first use of what it carries to the last thing that the update needs.
///
/// A lane cannot use such a variable until the lane before it has got that far.
fn between_use_and_update(graph: &Graph, nest: &Nest, outer: LoopId) -> Vec<LoopId> {
    let body = &nest.loops[outer];
    let carried = body.carried(graph);
    let mut from_carried = EntitySet::new();
    from_carried.extend(carried.iter().map(|it| it.variable));

    let mut first_use = None;
    let mut last_effect_needed = SecondaryMap::<Value, Option<Value>>::new();
    for &node in &graph.regions[body.region].nodes {
        let is_effect = graph.other(node).is_some_and(Op::is_effect);
        if spread(graph, node, &mut from_carried) && is_effect {
            first_use = first_use.or(Some(node));
        }
        let of_inputs = graph[node].inputs.iter().filter_map(|input| last_effect_needed[*input]).max();
        last_effect_needed[node] = if is_effect { Some(node) } else { of_inputs };
    }

    let last_needed = carried.iter().filter_map(|it| last_effect_needed[it.next]).max();
    let (Some(first), Some(last)) = (first_use, last_needed) else { return Vec::new() };
    let is_between = |child: &LoopId| (first..=last).contains(&operands::loop_node(graph, nest.loops[*child].region));
    body.children.iter().copied().filter(is_between).collect()
}

/// Adds `node` to `marked` if it uses a value of that, or enters a loop that does, and says whether it did.
fn spread(graph: &Graph, node: Value, marked: &mut EntitySet<Value>) -> bool {
    let mut uses_marked = graph[node].inputs.iter().any(|input| marked.contains(*input));
    if let Some(&Op::Loop(inner)) = graph.other(node) {
        uses_marked |= spread_through(graph, inner, marked);
    }
    if uses_marked {
        marked.insert(node);
    }
    uses_marked
}

fn spread_through(graph: &Graph, region: Scope, marked: &mut EntitySet<Value>) -> bool {
    let body = &graph.regions[region];
    let mut uses_marked = false;
    for &node in &body.nodes {
        uses_marked |= spread(graph, node, marked);
    }
    uses_marked || body.next.iter().any(|next| marked.contains(*next))
}
