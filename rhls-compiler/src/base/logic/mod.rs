//! An arena of combinational logic that simplifies and shares nodes as they are made.
//!
//! The region graph and the netlist are both made of it. Each adds operations of its own.

mod arithmetic;
mod boolean;
mod build;
mod compare;
mod op;
#[cfg(test)]
mod tests;
mod wiring;

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Index;
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub(crate) use op::Pure;

use crate::base::Span;
use crate::base::bits::Bits;

/// A node, and the bit vector it yields. Its inputs always have smaller ids.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Value(u32);
entity_impl!(Value, "v");

/// Where a node lives: a region of the graph, or a module of the netlist. It has a larger id than those around it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Scope(u32);
entity_impl!(Scope, "r");

impl Scope {
    pub(crate) const TOP: Scope = Scope(0);
}

/// The operations that a user of [`Logic`] adds.
pub(crate) trait Extension: Clone + Eq + Hash {
    /// Whether a shared node lives in the outermost scope that has its inputs, rather than where it was first made.
    const HOISTS: bool;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind<E> {
    Pure(Pure),
    Other(E),
}

pub(crate) type Inputs = SmallVec<[Value; 4]>;

#[derive(Clone)]
pub(crate) struct Node<E> {
    pub(crate) kind: Kind<E>,
    pub(crate) width: u32,
    pub(crate) inputs: Inputs,
    pub(crate) scope: Scope,
    pub(crate) span: Option<Span>,
    /// The source variable that it holds.
    pub(crate) name: Option<Arc<str>>,
    /// Those of the low 128 bits that are zero whatever the inputs.
    zeros: u128,
}

#[derive(Clone)]
pub(crate) struct Logic<E> {
    nodes: PrimaryMap<Value, Node<E>>,
    shared: HashMap<(Kind<E>, u32, Inputs), Value>,
    /// Given to new nodes.
    pub(crate) scope: Scope,
    /// Given to new nodes.
    pub(crate) span: Option<Span>,
}

impl<E> Default for Logic<E> {
    fn default() -> Self {
        Self { nodes: PrimaryMap::new(), shared: HashMap::new(), scope: Scope::TOP, span: None }
    }
}

impl<E> Index<Value> for Logic<E> {
    type Output = Node<E>;

    fn index(&self, value: Value) -> &Node<E> {
        &self.nodes[value]
    }
}

/// The low `width` bits, up to 128.
fn mask(width: u32) -> u128 {
    u128::MAX.checked_shr(128u32.saturating_sub(width)).unwrap_or(0)
}

impl<E: Extension> Logic<E> {
    pub(crate) fn values(&self) -> impl DoubleEndedIterator<Item = Value> + use<E> {
        (0..self.nodes.len() as u32).map(Value)
    }

    pub(crate) fn width(&self, value: Value) -> u32 {
        self[value].width
    }

    pub(crate) fn pure(&self, value: Value) -> Option<&Pure> {
        match &self[value].kind {
            Kind::Pure(op) => Some(op),
            Kind::Other(_) => None,
        }
    }

    pub(crate) fn other(&self, value: Value) -> Option<&E> {
        match &self[value].kind {
            Kind::Pure(_) => None,
            Kind::Other(op) => Some(op),
        }
    }

    /// The inputs of `value`, if it is `op` with `N` of them.
    pub(crate) fn operands<const N: usize>(&self, value: Value, op: &Pure) -> Option<[Value; N]> {
        self.pure(value).filter(|found| *found == op).and_then(|_| self[value].inputs[..].try_into().ok())
    }

    pub(crate) fn bits(&self, value: Value) -> Option<&Bits> {
        match self.pure(value) {
            Some(Pure::Const(bits)) => Some(bits),
            _ => None,
        }
    }

    pub(crate) fn is_zero(&self, value: Value) -> bool {
        self.bits(value).is_some_and(Bits::is_zero)
    }

    pub(crate) fn is_ones(&self, value: Value) -> bool {
        self.bits(value).is_some_and(Bits::is_ones)
    }

    /// How many low bits are sure to be zero.
    pub(crate) fn trailing_zeros(&self, value: Value) -> u32 {
        self[value].zeros.trailing_ones()
    }

    /// Names `value`, or the one node that it merely widens, unless that has a name already.
    pub(crate) fn name(&mut self, value: Value, name: impl Into<Arc<str>>) {
        let wiring = self.pure(value).is_some_and(Pure::is_wiring);
        let mut varying = self[value].inputs.iter().filter(|input| self.bits(**input).is_none());
        let named = match (varying.next(), varying.next()) {
            (Some(core), None) if wiring && self.width(*core) < self.width(value) => *core,
            _ => value,
        };
        self.nodes[named].name.get_or_insert_with(|| name.into());
    }

    /// Gives `value` just this name.
    pub(crate) fn set_name(&mut self, value: Value, name: Option<Arc<str>>) {
        self.nodes[value].name = name;
    }

    /// Replaces the inputs of a node: of one made by [`Self::unique`], or with others that have the same values.
    pub(crate) fn set_inputs(&mut self, value: Value, inputs: Inputs) {
        self.nodes[value].inputs = inputs;
    }

    /// A node that equals no other, in the current scope.
    pub(crate) fn unique(&mut self, op: E, width: u32, inputs: &[Value]) -> Value {
        self.push(Kind::Other(op), width, inputs.into(), self.scope)
    }

    /// A node that is the same as any with the same operation and inputs.
    pub(crate) fn shared(&mut self, op: E, width: u32, inputs: &[Value]) -> Value {
        self.intern(Kind::Other(op), width, inputs, None)
    }

    /// As [`Self::shared`], in a stated scope.
    pub(crate) fn shared_in(&mut self, scope: Scope, op: E, width: u32, inputs: &[Value]) -> Value {
        self.intern(Kind::Other(op), width, inputs, Some(scope))
    }

    /// The simplest known form of `op` on `inputs`.
    pub(crate) fn apply(&mut self, op: &Pure, width: u32, inputs: &[Value]) -> Value {
        debug_assert!(
            op.accepts(width, &inputs.iter().map(|input| self.width(*input)).collect::<Vec<_>>()),
            "{op:?} of width {width} on {:?}",
            inputs.iter().map(|input| self.width(*input)).collect::<Vec<_>>()
        );
        if width == 0 {
            return self.raw(Pure::Const(Bits::zero(0)), 0, &[]);
        }
        let constants = inputs.iter().map(|input| self.bits(*input)).collect::<Option<SmallVec<[_; 4]>>>();
        if let Some(bits) = constants.map(|constants| op.evaluate(width, &constants)) {
            return self.raw(Pure::Const(bits), width, &[]);
        }
        let mut inputs = Inputs::from(inputs);
        if op.is_commutative() {
            let order_matters = width == 1 && matches!(op, Pure::And | Pure::Or);
            let unsorted = !order_matters && inputs[0] > inputs[1] && self.bits(inputs[1]).is_none();
            if unsorted || self.bits(inputs[0]).is_some() {
                inputs.swap(0, 1);
            }
        }
        let simpler = match (op, &inputs[..]) {
            (Pure::Add | Pure::Sub | Pure::Mul, &[left, right]) => self.simplify_arithmetic(op, left, right),
            (Pure::Shl | Pure::Lshr | Pure::Ashr, &[value, amount]) => self.simplify_shift(op, value, amount),
            (Pure::And | Pure::Or | Pure::Xor, &[left, right]) => self.simplify_bitwise(op, left, right),
            (Pure::Not, &[value]) => self.operands(value, &Pure::Not).map(|[inner]| inner),
            (Pure::Eq, &[left, right]) => self.simplify_equal(left, right),
            (Pure::Ult | Pure::Slt, &[left, right]) => self.simplify_less(op, left, right),
            (Pure::Select, &[condition, then, otherwise]) => self.simplify_select(condition, then, otherwise),
            (Pure::OneHot, arms) => self.simplify_one_hot(width, arms),
            (Pure::Extract(low), &[whole]) => self.simplify_extract(whole, *low, width),
            (Pure::Concat, parts) => Some(self.simplify_concat(width, parts)),
            (Pure::Sext, &[narrow]) => self.simplify_sext(narrow, width),
            _ => None,
        };
        simpler.unwrap_or_else(|| self.raw(op.clone(), width, &inputs))
    }

    /// `op` on `inputs` just as it is stated, with nothing simplified.
    pub(crate) fn raw(&mut self, op: Pure, width: u32, inputs: &[Value]) -> Value {
        self.intern(Kind::Pure(op), width, inputs, None)
    }

    fn intern(&mut self, kind: Kind<E>, width: u32, inputs: &[Value], scope: Option<Scope>) -> Value {
        let key = (kind, width, Inputs::from(inputs));
        if let Some(known) = self.shared.get(&key) {
            return *known;
        }
        let innermost = || inputs.iter().map(|input| self[*input].scope).max().unwrap_or(Scope::TOP);
        let scope = scope.unwrap_or_else(|| if E::HOISTS { innermost() } else { self.scope });
        let value = self.push(key.0.clone(), width, key.2.clone(), scope);
        self.shared.insert(key, value);
        value
    }

    fn push(&mut self, kind: Kind<E>, width: u32, inputs: Inputs, scope: Scope) -> Value {
        let zeros = match &kind {
            Kind::Pure(op) => self.known_zeros(op, &inputs) & mask(width),
            Kind::Other(_) => 0,
        };
        self.nodes.push(Node { kind, width, inputs, scope, span: self.span.clone(), name: None, zeros })
    }

    fn known_zeros(&self, op: &Pure, inputs: &[Value]) -> u128 {
        let zeros = |at: usize| self[inputs[at]].zeros;
        match op {
            Pure::Const(bits) => !bits.low_u128(),
            Pure::Add | Pure::Sub => mask((zeros(0) & zeros(1)).trailing_ones()),
            Pure::Mul => mask(zeros(0).trailing_ones() + zeros(1).trailing_ones()),
            Pure::And => zeros(0) | zeros(1),
            Pure::Or | Pure::Xor => zeros(0) & zeros(1),
            Pure::Select => zeros(1) & zeros(2),
            Pure::OneHot => inputs.chunks(2).fold(u128::MAX, |all, arm| all & self[arm[1]].zeros),
            Pure::Extract(low) => zeros(0).checked_shr(*low).unwrap_or(0),
            Pure::Concat => inputs
                .iter()
                .rev()
                .fold(0, |high, part| high.checked_shl(self.width(*part)).unwrap_or(0) | self[*part].zeros),
            Pure::Sext => zeros(0),
            Pure::Not | Pure::Shl | Pure::Lshr | Pure::Ashr | Pure::Eq | Pure::Ult | Pure::Slt => 0,
        }
    }
}
