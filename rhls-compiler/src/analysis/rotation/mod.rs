//! Finds what repeats in a loop every few iterations: `i & 15`, `i % 12`, or `w = w == 9 ? 0 : w + 1`.
//!
//! The iterations go round a list of phases, and in each phase some bits of some values are known. In the loop of
//! `part[i % 3] += x`, the index is 0 in the first phase, 1 in the second and 2 in the third. So two iterations that
//! use the same element are at least three apart.

mod known;

use std::collections::{BTreeSet, HashMap, HashSet};

use self::known::Known;
pub(crate) use self::known::Phase;
use super::linear::Footprints;
use super::range::Ranges;
use crate::base::logic::{Scope, Value};
use crate::ir::form::{AtomId, Form, gcd};
use crate::ir::operands::{self, LoopVariable};
use crate::ir::{Graph, Op};
use crate::operator::Operator;

/// So many low bits of a counter are followed. Iterations that are further apart are rarely in a pipeline together.
const COUNTER_BITS: u32 = 6;
/// Each phase is evaluated by itself, so there may not be more.
const MOST_PHASES: usize = 1024;
/// A variable that takes more logic to update is no counter that wraps.
const MOST_GATES: usize = 16;

/// Each iteration is in one of the phases, and the next iteration in the next. The first follows the last.
pub(crate) struct Rotation {
    pub(crate) phases: Vec<Phase>,
}

impl Rotation {
    /// The fewest iterations, above zero, from a phase to one that it `meets`. It is at most one whole round.
    pub(crate) fn distance(&self, meets: impl Fn(usize, usize) -> bool) -> u64 {
        let length = self.phases.len();
        let some_meet = |apart: &usize| (0..length).any(|earlier| meets(earlier, (earlier + apart) % length));
        (1..length).find(some_meet).unwrap_or(length) as u64
    }
}

/// The rotations of the loop `region`.
pub(crate) fn find(graph: &Graph, ranges: &Ranges, region: Scope) -> Vec<Rotation> {
    let mut forms = Footprints::new(graph, ranges);
    let mut remainders = Vec::new();
    for &node in &graph.regions[region].nodes {
        remainders.extend(Remainder::of(graph, &mut forms, node));
    }

    let mut rotations = Vec::new();
    for variable in operands::loop_variables(graph, region) {
        let width = graph.width(variable.variable);
        let form = forms.form_of(variable.variable);
        let bits = width.min(COUNTER_BITS);
        let Some(low_bits) = orbit(&form, 1 << bits) else {
            rotations.extend(of_wrapping_variable(graph, ranges, variable));
            continue;
        };
        let given = |low: i128| HashMap::from([(variable.variable, Known::low(low as u128, bits))]);
        rotations.push(evaluated(graph, region, low_bits.into_iter().map(given).collect()));

        let own: Vec<&Remainder> = remainders.iter().filter(|it| it.counter == variable.variable).collect();
        for divisor in own.iter().map(|it| it.divisor).collect::<BTreeSet<_>>() {
            let Some(residues) = orbit(&form, divisor) else { continue };
            let given = |residue: i128| {
                own.iter().filter(|it| it.divisor == divisor).map(|it| (it.node, it.given(graph, residue))).collect()
            };
            rotations.push(evaluated(graph, region, residues.into_iter().map(given).collect()));
        }
    }
    rotations
}

/// The residues that a counter with this `form` goes round. None if its start leaves open which they are.
fn orbit(form: &Form, modulus: i128) -> Option<Vec<i128>> {
    let [(counter, 1)] = &form.terms[..] else { return None };
    let step = counter.step?.rem_euclid(modulus);
    let spacing = gcd(step, modulus);
    let residue = |turn: i128| (counter.grid.remainder + turn * step).rem_euclid(modulus);
    (counter.grid.modulus % spacing == 0).then(|| (0..modulus / spacing).map(residue).collect())
}

/// The phases in which each of `givens` holds.
fn evaluated(graph: &Graph, region: Scope, givens: Vec<HashMap<Value, Known>>) -> Rotation {
    let nodes = logic_after(graph, region, givens[0].keys().copied().collect());
    Rotation { phases: givens.into_iter().map(|given| Phase::new(graph, given, &nodes)).collect() }
}

/// The logic of `region` that `reached` leads to, in order.
fn logic_after(graph: &Graph, region: Scope, mut reached: HashSet<Value>) -> Vec<Value> {
    let mut nodes = Vec::new();
    for &node in &graph.regions[region].nodes {
        if graph.pure(node).is_some() && graph[node].inputs.iter().any(|input| reached.contains(input)) {
            reached.insert(node);
            nodes.push(node);
        }
    }
    nodes
}

/// The rotation of a variable whose next value follows from its own alone, and which comes back to its first.
fn of_wrapping_variable(graph: &Graph, ranges: &Ranges, variable: LoopVariable) -> Option<Rotation> {
    let LoopVariable { variable, first, next } = variable;
    let (width, region) = (graph.width(variable), graph[variable].scope);
    if graph.leaves(region, &[next], MOST_GATES)? != [variable] {
        return None;
    }
    // Any of the values that it may start with must be in the round.
    let firsts = ranges.read(graph, false, first);
    let start = u128::try_from(firsts.low).ok().filter(|_| firsts.span() < MOST_PHASES as u128)?;
    let nodes = logic_after(graph, region, HashSet::from([variable]));
    let update = &nodes[..nodes.partition_point(|node| *node <= next)];
    let given = |value: u128| HashMap::from([(variable, Known::low(value, width))]);

    let mut values = vec![start];
    while values.len() <= MOST_PHASES {
        let phase = Phase::new(graph, given(values[values.len() - 1]), update);
        let following = phase.get(graph, next).number(width)?;
        if following == start {
            let has_all_firsts = (start..=start + firsts.span()).all(|first| values.contains(&first));
            return has_all_firsts.then(|| evaluated(graph, region, values.into_iter().map(given).collect()));
        }
        values.push(following);
    }
    None
}

/// The division of `factor * counter + constant`, which is never negative, by a constant.
struct Remainder {
    node: Value,
    counter: Value,
    factor: i128,
    constant: i128,
    divisor: i128,
}

impl Remainder {
    fn of(graph: &Graph, forms: &mut Footprints, node: Value) -> Option<Self> {
        let &Op::Operator(Operator::Divide { signed, dividend: width, .. }) = graph.other(node)? else { return None };
        let [dividend, divisor] = graph[node].inputs[..] else { unreachable!("a division has two operands") };
        let divisor = graph.bits(divisor).filter(|bits| !(signed && bits.is_negative()))?.saturated();
        // The exact form has no counter that wraps.
        let form = forms.form_of(dividend).read(signed, width).filter(|form| form.interval().low >= 0)?;
        let [(atom, factor)] = &form.terms[..] else { return None };
        let AtomId::Value(counter) = atom.id else { return None };
        let remainder = Self { node, counter, factor: *factor, constant: form.constant, divisor: divisor.into() };
        (2..=MOST_PHASES as u64).contains(&divisor).then_some(remainder)
    }

    /// What is known of the result if the counter has this `residue`. The remainder lies above the quotient.
    fn given(&self, graph: &Graph, residue: i128) -> Known {
        let remainder = (self.factor * residue + self.constant).rem_euclid(self.divisor);
        let quotient_bits = graph.width(graph[self.node].inputs[0]);
        Known::low(remainder as u128, graph.width(self.node) - quotient_bits).shifted_up(quotient_bits)
    }
}
