//! The conditions under which each node's result is needed, so that the state machine can skip the others.
//!
//! A condition is only ever weakened, so a node that is needed is never skipped. A skipped node leaves a stale value,
//! which whatever made it unneeded also keeps from being used.

use std::collections::HashMap;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;

use crate::graph::{Graph, Op};
use crate::logic::{Kind, Pure, Scope, Value};

/// A one-bit value, and whether it is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Literal {
    pub(crate) value: Value,
    pub(crate) holds: bool,
}

/// A conjunction, sorted. The empty one is true.
pub(crate) type Cube = Rc<[Literal]>;

const MOST_LITERALS: usize = 24;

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
    let case = |literal: &Literal| {
        graph.operands::<2>(literal.value, &Pure::Eq).filter(|it| literal.holds && graph.bits(it[1]).is_some())
    };
    left.iter().any(|literal| {
        right.binary_search(&Literal { holds: !literal.holds, ..*literal }).is_ok()
            || case(literal).is_some_and(|[subject, label]| {
                right.iter().filter_map(case).any(|it| it[0] == subject && it[1] != label)
            })
    })
}

/// Breaks conditions into literals.
#[derive(Default)]
pub(crate) struct Conditions {
    known: HashMap<Literal, Cube>,
}

impl Conditions {
    /// What follows from `value` being `holds`.
    pub(crate) fn cube(&mut self, graph: &Graph, value: Value, holds: bool) -> Cube {
        let mut pending = vec![Literal { value, holds }];
        while let Some(&literal) = pending.last() {
            let op =
                graph.pure(literal.value).filter(|op| matches!(op, Pure::Const(_) | Pure::Not | Pure::And | Pure::Or));
            let part = |value: &Value| Literal { value: *value, holds: literal.holds != (op == Some(&Pure::Not)) };
            let parts: Vec<Literal> = graph[literal.value].inputs.iter().filter(|_| op.is_some()).map(part).collect();
            if let Some(missing) = parts.iter().find(|part| !self.known.contains_key(part)) {
                pending.push(*missing);
                continue;
            }
            let part = |at: usize| &self.known[&parts[at]];
            let cube = match (op, literal.holds) {
                (Some(Pure::Const(_)), _) => Cube::default(),
                (Some(Pure::Not), _) => part(0).clone(),
                (Some(Pure::And), true) | (Some(Pure::Or), false) => both(part(0), part(1)),
                (Some(_), _) => both(&either(part(0), part(1)), &[literal]),
                (None, _) => Cube::from([literal]),
            };
            self.known.insert(literal, cube);
            pending.pop();
        }
        self.known[&Literal { value, holds }].clone()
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
        graph.outputs.iter().for_each(|output| demand.need(graph, output.1, Cube::default(), Scope::TOP));
        demand.sweep(graph, Scope::TOP);
        demand
    }

    pub(crate) fn get(&self, value: Value) -> Cube {
        self.needed[value].clone().unwrap_or_default()
    }

    /// Notes a use in the region `from`.
    fn need(&mut self, graph: &Graph, value: Value, mut when: Cube, mut from: Scope) {
        if graph.bits(value).is_some() {
            return;
        }
        while from != graph[value].scope {
            let region = &graph.regions[from];
            when = match region.sites[..] {
                [site] if graph.is_loop(from) => self.conditions.cube(graph, graph[site].inputs[0], true),
                _ => Cube::default(),
            };
            from = region.parent;
        }
        self.needed[value] = Some(self.needed[value].as_ref().map_or(when.clone(), |known| either(known, &when)));
    }

    fn sweep(&mut self, graph: &Graph, scope: Scope) {
        let region = &graph.regions[scope];
        if let Some(again) = region.again {
            self.need(graph, again, Cube::default(), scope);
            let repeats = self.conditions.cube(graph, again, true);
            region.next.iter().for_each(|next| self.need(graph, *next, repeats.clone(), scope));
        }
        for &node in region.nodes.iter().rev() {
            let (inputs, own) = (&graph[node].inputs, self.get(node));
            let given = |this: &mut Self, condition: Value, holds: bool| {
                both(&own, &this.conditions.cube(graph, condition, holds))
            };
            let conditions: Vec<Cube> = match &graph[node].kind {
                Kind::Pure(Pure::Select) => {
                    vec![own.clone(), given(self, inputs[0], true), given(self, inputs[0], false)]
                }
                Kind::Pure(Pure::OneHot) => {
                    inputs.chunks(2).flat_map(|arm| [own.clone(), given(self, arm[0], true)]).collect()
                }
                Kind::Pure(op @ (Pure::And | Pure::Or)) if graph.width(node) == 1 => {
                    vec![own.clone(), given(self, inputs[0], *op == Pure::And)]
                }
                Kind::Other(Op::Final) => {
                    self.need_final(graph, node, &own);
                    continue;
                }
                // A load from the kernel's own memory has no effect but its value.
                Kind::Other(Op::Load(memory, _)) if !graph.tables.memories[*memory].is_outside() => {
                    let guarded = given(self, inputs[0], true);
                    self.needed[node] = Some(guarded.clone());
                    vec![own.clone(), guarded.clone(), guarded]
                }
                Kind::Other(op) if op.is_effect() => {
                    let guard = self.conditions.cube(graph, inputs[0], true);
                    self.needed[node] = Some(guard.clone());
                    if let Some(body) = graph.first_entered(node) {
                        self.sweep(graph, body);
                    }
                    (0..inputs.len()).map(|at| if at == 0 { Cube::default() } else { guard.clone() }).collect()
                }
                _ => vec![own; inputs.len()],
            };
            inputs.iter().zip(conditions).for_each(|(input, when)| self.need(graph, *input, when, scope));
        }
    }

    /// A region's result is needed in its last run only, and only if the other results that `outside` tests agree.
    fn need_final(&mut self, graph: &Graph, node: Value, outside: &Cube) {
        let [site, inner] = graph[node].inputs[..] else { unreachable!("a site and a value") };
        let body = graph.entered(site);
        let mut when =
            graph.regions[body].again.map_or(Cube::default(), |again| self.conditions.cube(graph, again, false));
        for literal in outside.iter().filter(|literal| graph.other(literal.value) == Some(&Op::Final)) {
            if graph[literal.value].inputs[0] == site {
                when = both(&when, &self.conditions.cube(graph, graph[literal.value].inputs[1], literal.holds));
            }
        }
        self.need(graph, inner, when, body);
    }
}
