//! The conditions under which each node's result is needed, so that the state machine can skip the others.
//!
//! A condition is only ever weakened, so a node that is needed is never skipped. A skipped node leaves a stale value,
//! which whatever made it unneeded also keeps from being used.
//!
//! In `c ? x / y : 0`, the quotient is needed only if `c` holds.

use std::collections::HashMap;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;

use crate::base::logic::{Kind, Pure, Scope, Value};
use crate::ir::operands::{self, WordOperands};
use crate::ir::{Graph, Op};

/// A one-bit value, and whether it is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Literal {
    pub(crate) value: Value,
    pub(crate) holds: bool,
}

/// A conjunction, sorted. The empty one is true.
pub(crate) type Cube = Rc<[Literal]>;

const MOST_LITERALS: usize = 24;

/// What holds if both do.
pub(crate) fn both(left: &Cube, right: &[Literal]) -> Cube {
    if implies(left, right) {
        return left.clone();
    }
    let mut all: Vec<Literal> = left.iter().chain(right).copied().collect();
    all.sort_unstable();
    all.dedup();
    // Keep the earliest, which are known soonest, and the latest, which tell neighbours apart.
    if all.len() > MOST_LITERALS {
        all.drain(MOST_LITERALS / 2..all.len() - MOST_LITERALS / 2);
    }
    all.into()
}

/// What holds if either does.
pub(crate) fn either(left: &Cube, right: &[Literal]) -> Cube {
    if implies(right, left) {
        left.clone()
    } else {
        left.iter().filter(|literal| right.contains(literal)).copied().collect()
    }
}

pub(crate) fn implies(stronger: &[Literal], weaker: &[Literal]) -> bool {
    weaker.iter().all(|literal| stronger.binary_search(literal).is_ok())
}

/// Whether they cannot both hold.
pub(crate) fn exclusive(graph: &Graph, left: &[Literal], right: &[Literal]) -> bool {
    left.iter().any(|literal| {
        if right.binary_search(&Literal { holds: !literal.holds, ..*literal }).is_ok() {
            return true;
        }
        // `x == 1` rules out `x == 2`.
        let Some(case) = Case::of(graph, literal) else { return false };
        let mut other_cases = right.iter().filter_map(|other| Case::of(graph, other));
        other_cases.any(|other| other.subject == case.subject && other.constant != case.constant)
    }) || refutes_compound(graph, left, right)
        || refutes_compound(graph, right, left)
}

/// Whether `cube` rules out a literal of `other` that it has only in parts, as `a, b` does `!(a && b)`.
fn refutes_compound(graph: &Graph, cube: &[Literal], other: &[Literal]) -> bool {
    const MOST_DEPTH: u32 = 4;
    let is_compound = |literal: &&Literal| matches!(graph.pure(literal.value), Some(Pure::And | Pure::Or));
    let mut compounds = other.iter().filter(is_compound);
    compounds.any(|literal| follows(graph, cube, Literal { holds: !literal.holds, ..*literal }, MOST_DEPTH))
}

fn follows(graph: &Graph, cube: &[Literal], literal: Literal, depth: u32) -> bool {
    if cube.binary_search(&literal).is_ok() {
        return true;
    }
    let part = |value: Value, holds: bool| depth > 0 && follows(graph, cube, Literal { value, holds }, depth - 1);
    match (graph.pure(literal.value), &graph[literal.value].inputs[..], literal.holds) {
        (Some(Pure::Not), &[negated], holds) => part(negated, !holds),
        (Some(Pure::And), &[left, right], holds @ true) | (Some(Pure::Or), &[left, right], holds @ false) => {
            part(left, holds) && part(right, holds)
        }
        _ => false,
    }
}

/// That `subject` equals `constant`, as in one case of a `switch`.
struct Case {
    subject: Value,
    constant: Value,
}

impl Case {
    fn of(graph: &Graph, literal: &Literal) -> Option<Self> {
        let [subject, constant] = graph.operands(literal.value, &Pure::Eq)?;
        (literal.holds && graph.bits(constant).is_some()).then_some(Self { subject, constant })
    }
}

/// Breaks conditions into literals.
#[derive(Default)]
pub(crate) struct Conditions {
    known: HashMap<Literal, Cube>,
}

impl Conditions {
    /// What follows from `value` being `holds`.
    pub(crate) fn cube(&mut self, graph: &Graph, value: Value, holds: bool) -> Cube {
        let wanted = Literal { value, holds };
        // A chain of conditions may be too long for recursion.
        let mut pending = vec![wanted];
        while let Some(&literal) = pending.last() {
            match self.derive(graph, literal) {
                Ok(cube) => {
                    self.known.insert(literal, cube);
                    pending.pop();
                }
                Err(missing) => pending.push(missing),
            }
        }
        self.known[&wanted].clone()
    }

    /// The cube of `literal` from those of its operands, or else an operand whose cube is not yet known.
    fn derive(&self, graph: &Graph, literal: Literal) -> Result<Cube, Literal> {
        let Literal { value, holds } = literal;
        let known = |value: Value, holds: bool| {
            let operand = Literal { value, holds };
            self.known.get(&operand).ok_or(operand)
        };
        Ok(match (graph.pure(value), &graph[value].inputs[..], holds) {
            (Some(Pure::Const(_)), ..) => Cube::default(),
            (Some(Pure::Not), &[negated], _) => known(negated, !holds)?.clone(),
            (Some(Pure::And), &[left, right], true) | (Some(Pure::Or), &[left, right], false) => {
                let all = both(known(left, holds)?, known(right, holds)?);
                // The arms of a branch meet as `a || !a && b`. If that is false, so is `b`.
                match graph.operands(right, &Pure::And) {
                    Some([other_arm, second]) if !holds && graph.operands(other_arm, &Pure::Not) == Some([left]) => {
                        both(&all, known(second, false)?)
                    }
                    _ => all,
                }
            }
            // Of a disjunction, only what its sides have in common follows, and the disjunction itself.
            (Some(Pure::And | Pure::Or), &[left, right], _) => {
                let common = either(known(left, holds)?, known(right, holds)?);
                both(&common, &[literal])
            }
            _ => Cube::from([literal]),
        })
    }
}

pub(crate) struct Demand {
    /// Relative to the start of the node's own region. For an effect, what its guard implies.
    needed: SecondaryMap<Value, Option<Cube>>,
    conditions: Conditions,
}

impl Demand {
    pub(crate) fn of(graph: &Graph) -> Self {
        let mut demand = Self { needed: SecondaryMap::new(), conditions: Conditions::default() };
        for &(_, output) in &graph.outputs {
            demand.need(graph, output, Cube::default(), Scope::TOP);
        }
        demand.sweep(graph, Scope::TOP);
        demand
    }

    pub(crate) fn get(&self, value: Value) -> Cube {
        self.needed[value].clone().unwrap_or_default()
    }

    /// Whether no run of their region needs both nodes.
    pub(crate) fn are_exclusive(&self, graph: &Graph, first: Value, second: Value) -> bool {
        exclusive(graph, &self.get(first), &self.get(second))
    }

    /// Notes a use in the region `from`.
    fn need(&mut self, graph: &Graph, value: Value, mut when: Cube, mut from: Scope) {
        if graph.bits(value).is_some() {
            return;
        }
        // Seen from outside, a use in a loop happens if the loop is entered.
        while from != graph[value].scope {
            let region = &graph.regions[from];
            when = match region.sites[..] {
                [site] if graph.is_loop(from) => self.conditions.cube(graph, operands::guard(graph, site), true),
                _ => Cube::default(),
            };
            from = region.parent;
        }
        if let Some(other_uses) = &self.needed[value] {
            when = either(other_uses, &when);
        }
        self.needed[value] = Some(when);
    }

    /// Goes backwards, so that all the uses of a node are seen before the node.
    fn sweep(&mut self, graph: &Graph, scope: Scope) {
        let region = &graph.regions[scope];
        if let Some(again) = region.again {
            self.need(graph, again, Cube::default(), scope);
            let repeats = self.conditions.cube(graph, again, true);
            for &next in &region.next {
                self.need(graph, next, repeats.clone(), scope);
            }
        }
        for &node in region.nodes.iter().rev() {
            self.need_inputs(graph, node, scope);
        }
    }

    fn need_inputs(&mut self, graph: &Graph, node: Value, scope: Scope) {
        let own = self.get(node);
        match (&graph[node].kind, &graph[node].inputs[..]) {
            (Kind::Pure(Pure::Select), &[condition, then, otherwise]) => {
                let if_true = self.restrict(graph, &own, condition, true);
                let if_false = self.restrict(graph, &own, condition, false);
                self.need(graph, condition, own, scope);
                self.need(graph, then, if_true, scope);
                self.need(graph, otherwise, if_false, scope);
            }
            (Kind::Pure(Pure::OneHot), inputs) => {
                let (arms, _) = inputs.as_chunks();
                for &[condition, arm] in arms {
                    let if_chosen = self.restrict(graph, &own, condition, true);
                    self.need(graph, condition, own.clone(), scope);
                    self.need(graph, arm, if_chosen, scope);
                }
            }
            // These short-circuit, as `&&` and `||` do.
            (Kind::Pure(op @ (Pure::And | Pure::Or)), &[left, right]) if graph.width(node) == 1 => {
                let if_undecided = self.restrict(graph, &own, left, *op == Pure::And);
                self.need(graph, left, own, scope);
                self.need(graph, right, if_undecided, scope);
            }
            (Kind::Other(Op::Final), &[site, inner]) => self.need_final(graph, site, inner, &own),
            // A load from the kernel's own memory has no effect but its value.
            (Kind::Other(Op::Load(memory, _)), inputs) if !graph.tables.memories[*memory].is_outside() => {
                let load = WordOperands::new(inputs);
                let happens = self.restrict(graph, &own, load.guard, true);
                self.needed[node] = Some(happens.clone());
                self.need(graph, load.guard, own, scope);
                self.need(graph, load.index, happens.clone(), scope);
                self.need(graph, load.strobes, happens, scope);
            }
            (Kind::Other(op), &[guard, ref others @ ..]) if op.is_effect() => {
                let happens = self.conditions.cube(graph, guard, true);
                self.needed[node] = Some(happens.clone());
                if let Some(body) = graph.first_entered(node) {
                    self.sweep(graph, body);
                }
                self.need(graph, guard, Cube::default(), scope);
                for &input in others {
                    self.need(graph, input, happens.clone(), scope);
                }
            }
            (_, inputs) => {
                for &input in inputs {
                    self.need(graph, input, own.clone(), scope);
                }
            }
        }
    }

    /// `when`, and that `condition` has the value `holds`.
    fn restrict(&mut self, graph: &Graph, when: &Cube, condition: Value, holds: bool) -> Cube {
        both(when, &self.conditions.cube(graph, condition, holds))
    }

    /// A region's result is needed in its last run only, and only if the other results that `outside` tests agree.
    fn need_final(&mut self, graph: &Graph, site: Value, inner: Value, outside: &Cube) {
        let body = graph.entered(site);
        let mut when = match graph.regions[body].again {
            Some(again) => self.conditions.cube(graph, again, false),
            None => Cube::default(),
        };
        for literal in outside.iter() {
            if graph.other(literal.value) == Some(&Op::Final)
                && let [other_site, other_result] = graph[literal.value].inputs[..]
                && other_site == site
            {
                when = self.restrict(graph, &when, other_result, literal.holds);
            }
        }
        self.need(graph, inner, when, body);
    }
}
