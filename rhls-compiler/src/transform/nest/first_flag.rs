//! Removes a flag that only sets a loop's first iteration apart, by starting its counters one step earlier. Rust's
//! `step_by` has one, which hides that addresses are linear.
//!
//! ```text
//! for (p = a, first = true; ...; first = false) {        for (p = a - 3; ...; ) {
//!     if (!first) p += 3;                          =>        p += 3;
//!     use(*p++);                                             use(*p++);
//! }                                                      }
//! ```
//!
//! The shifts are guessed from the choices that the flag makes. They are kept only if the first iteration then gives all
//! its effects, its inner loops and the second iteration the same values as before.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::base::bits::Bits;
use crate::base::logic::{Pure, Scope, Value};
use crate::ir::operands::{self, LoopVariable};
use crate::ir::{Graph, Op, Rebuilder, Rewrite, rebuild};

/// None if no loop has such a flag.
pub(crate) fn remove(graph: &Graph) -> Option<Graph> {
    let loops = graph.live_regions().filter(|region| graph.is_loop(*region));
    let changes: BTreeMap<Scope, Change> = loops.filter_map(|body| Some((body, find(graph, body)?))).collect();
    (!changes.is_empty()).then(|| rebuild(graph, &mut Shifting { changes }))
}

struct Change {
    flag: LoopVariable,
    /// What is added to the first value of some variables.
    shifts: BTreeMap<Value, i128>,
}

fn find(graph: &Graph, body: Scope) -> Option<Change> {
    let is_constant = |value: Value| graph.width(value) == 1 && graph.bits(value).is_some();
    let flags = operands::loop_variables(graph, body).filter(|it| is_constant(it.first) && is_constant(it.next));
    flags
        .map(|flag| Change { shifts: guess_shifts(graph, body, &flag), flag })
        .find(|change| !change.shifts.is_empty() && keeps_first_iteration(graph, body, change))
}

/// `base + constant`, or the constant alone.
#[derive(Clone, PartialEq)]
struct Term {
    base: Option<Value>,
    constant: Bits,
}

impl Term {
    fn of(graph: &Graph, value: Value) -> Self {
        match graph.bits(value) {
            Some(constant) => Self { base: None, constant: constant.clone() },
            None => Self { base: Some(value), constant: Bits::zero(graph.width(value)) },
        }
    }

    fn plus(&self, addend: &Bits) -> Self {
        Self { base: self.base, constant: Pure::Add.evaluate(addend.width(), &[&self.constant, addend]) }
    }
}

/// The values in one iteration that follow from some of its variables. None stands for one that is no [`Term`].
struct Iteration(HashMap<Value, Option<Term>>);

impl Iteration {
    fn from(graph: &Graph, body: Scope, variables: impl Iterator<Item = (Value, Term)>) -> Self {
        let mut this = Self(variables.map(|(variable, term)| (variable, Some(term))).collect());
        for &node in &graph.regions[body].nodes {
            if is_arithmetic(graph, node) && graph[node].inputs.iter().any(|input| this.0.contains_key(input)) {
                this.0.insert(node, this.compute(graph, node));
            }
        }
        this
    }

    fn get(&self, graph: &Graph, value: Value) -> Option<Term> {
        self.0.get(&value).cloned().unwrap_or_else(|| Some(Term::of(graph, value)))
    }

    fn compute(&self, graph: &Graph, node: Value) -> Option<Term> {
        let inputs: Vec<Term> = graph[node].inputs.iter().map(|it| self.get(graph, *it)).collect::<Option<_>>()?;
        match (graph.pure(node), &inputs[..]) {
            (None | Some(Pure::Add), [left, Term { base: None, constant }]) => Some(left.plus(constant)),
            (Some(Pure::Select), [Term { base: None, constant }, then, otherwise]) => {
                Some(if constant.is_zero() { otherwise } else { then }.clone())
            }
            (Some(op), _) if inputs.iter().all(|input| input.base.is_none()) => {
                let constants: Vec<&Bits> = inputs.iter().map(|input| &input.constant).collect();
                Some(Term { base: None, constant: op.evaluate(graph.width(node), &constants) })
            }
            _ => None,
        }
    }
}

fn is_arithmetic(graph: &Graph, node: Value) -> bool {
    graph.pure(node).is_some() || graph.other(node) == Some(&Op::Offset)
}

/// For each variable, how far the first iteration's arithmetic on it ends from that of a later one.
fn guess_shifts(graph: &Graph, body: Scope, flag: &LoopVariable) -> BTreeMap<Value, i128> {
    let with = |state: Value| {
        let others = graph.regions[body].variables.iter().map(|it| (*it, Term::of(graph, *it)));
        Iteration::from(graph, body, others.chain([(flag.variable, Term::of(graph, state))]))
    };
    let (first, later) = (with(flag.first), with(flag.next));
    let mut shifts = BTreeMap::new();
    for &node in &graph.regions[body].nodes {
        let (value, sign) = match graph.operands(node, &Pure::Sub) {
            Some([_, subtrahend]) => (subtrahend, -1),
            None => (node, 1),
        };
        let (Some(first), Some(later)) = (first.get(graph, value), later.get(graph, value)) else { continue };
        let base = if value == node { first.base } else { Some(graph[node].inputs[0]) };
        let Ok(distance) = i128::try_from(sign * (first.constant.to_signed() - later.constant.to_signed())) else {
            continue;
        };
        if let Some(variable) = base.filter(|it| distance != 0 && graph.variable_index(body, *it).is_some()) {
            shifts.entry(variable).or_insert(distance);
        }
    }
    shifts
}

fn keeps_first_iteration(graph: &Graph, body: Scope, Change { flag, shifts }: &Change) -> bool {
    let start = |is_changed: bool| {
        let shifted = operands::loop_variables(graph, body).filter_map(|LoopVariable { variable, first, .. }| {
            let shift = shifts.get(&variable).map(|shift| if is_changed { *shift } else { 0 })?;
            Some((variable, Term::of(graph, first).plus(&Bits::signed(graph.width(variable), shift))))
        });
        let state = if is_changed { flag.next } else { flag.first };
        Iteration::from(graph, body, shifted.chain([(flag.variable, Term::of(graph, state))]))
    };
    let (before, after) = (start(false), start(true));

    let mut differing: HashSet<Value> = shifts.keys().copied().chain([flag.variable]).collect();
    for node in graph.values() {
        if !graph[node].inputs.iter().any(|input| differing.contains(input)) {
            continue;
        }
        let Some(term) = before.0.get(&node) else { return false };
        if term.is_none() || after.0[&node] != *term {
            differing.insert(node);
        }
    }
    let mut passed_on = graph.regions.values().flat_map(|region| region.next.iter().chain(&region.again));
    !passed_on.any(|value| differing.contains(value))
}

struct Shifting {
    changes: BTreeMap<Scope, Change>,
}

impl Rewrite for Shifting {
    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        let Some(Change { flag, shifts }) = self.changes.get(&region) else { return };
        let later = rebuilder.new.flag(rebuilder.old.is_ones(flag.next));
        rebuilder.define(flag.variable, later);
        for &variable in shifts.keys() {
            let shifted = rebuilder.new.variable(rebuilder.old.width(variable));
            rebuilder.define(variable, shifted);
        }
    }

    fn end(&mut self, rebuilder: &mut Rebuilder, region: Scope) -> Vec<(Value, Value)> {
        let Some(Change { shifts, .. }) = self.changes.get(&region) else { return Vec::new() };
        let old = rebuilder.old;
        let mut added = Vec::new();
        for (&variable, &shift) in shifts {
            let own = operands::loop_variables(old, region).find(|it| it.variable == variable).expect("it is one");
            let (first, next) = (rebuilder.value(own.first), rebuilder.value(own.next));
            let is_offset = |node: &Value| old.other(*node) == Some(&Op::Offset) && old[*node].inputs[0] == variable;
            let graph = &mut rebuilder.new;
            let distance = graph.int_like(first, shift);
            let is_pointer = old.regions[region].nodes.iter().any(is_offset);
            added.push((if is_pointer { graph.offset(first, distance) } else { graph.add(first, distance) }, next));
        }
        added
    }
}
