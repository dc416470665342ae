//! Which objects each value may address: an inclusion-based analysis that ignores order and fields.
//!
//! Addresses flow through integers as well as pointers, so casts, unions and copies byte by byte need no special case.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::graph::{ChannelId, Graph, ObjectId, Op, Origin, Owner};
use crate::logic::{Kind, Pure, Value};
use crate::signature::Passing;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    Object(ObjectId),
    /// Whatever a pointer that software stored may address.
    World,
    /// Null, or the small number that Rust gives an empty slice.
    Null,
    /// The result of integer arithmetic.
    Number,
    /// A [`Self::Number`] that was read back as a pointer. It is likely to be another field of the same object.
    Forged,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Targets(SmallVec<[Target; 2]>);

impl Targets {
    fn of(target: Target) -> Self {
        Self(SmallVec::from_slice(&[target]))
    }

    /// Whether that added any.
    fn absorb(&mut self, others: &[Target]) -> bool {
        let before = self.0.len();
        for target in others {
            if let Err(at) = self.0.binary_search(target) {
                self.0.insert(at, *target);
            }
        }
        self.0.len() > before
    }

    pub(crate) fn contains(&self, target: Target) -> bool {
        self.0.contains(&target)
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.0.iter().filter_map(|target| if let Target::Object(object) = target { Some(*object) } else { None })
    }

    /// The targets that can be read or written.
    pub(crate) fn places(&self) -> impl Iterator<Item = Target> + '_ {
        self.0.iter().copied().filter(|target| matches!(target, Target::Object(_) | Target::World))
    }

    /// The object, if the value is sure to be an address in it.
    pub(crate) fn only(&self) -> Option<ObjectId> {
        if let [Target::Object(object)] = self.0[..] { Some(object) } else { None }
    }

    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.places().any(|place| other.contains(place))
    }
}

/// Whether a pointer that software stored may lead back into the object.
pub(crate) fn may_be_in_world(origin: &Origin) -> bool {
    match origin {
        Origin::Outside { owner: Owner::Global(_), .. } => true,
        Origin::Outside { ty, passing, .. } => *passing != Passing::Value && ty.may_hold_pointer(),
        Origin::Local | Origin::Static { .. } => false,
    }
}

pub(crate) fn may_alias(origin: &Origin) -> bool {
    matches!(origin, Origin::Outside { may_alias: true, .. })
}

#[derive(Default)]
pub(crate) struct PointsTo {
    values: SecondaryMap<Value, Targets>,
    /// What the kernel or an initialiser puts in each object.
    contents: SecondaryMap<ObjectId, Targets>,
    /// What it stores through the pointers that software stored.
    world: Targets,
    channels: SecondaryMap<ChannelId, Targets>,
    /// What it stores by name in the objects that those may lead to.
    named: Targets,
    /// What it stores in the arguments that may overlap.
    aliased: Targets,
}

impl PointsTo {
    pub(crate) fn of(graph: &Graph) -> Self {
        let mut found = Self::default();
        for (id, object) in &graph.tables.objects {
            if let Origin::Static { pointers, .. } = &object.origin {
                pointers.iter().for_each(|pointer| _ = found.contents[id].absorb(&[Target::Object(pointer.1)]));
            }
        }
        while found.sweep(graph) {}
        found
    }

    pub(crate) fn get(&self, value: Value) -> &Targets {
        &self.values[value]
    }

    /// What the kernel stores at `place`, under any of its names.
    fn stored_in(&self, graph: &Graph, place: Target) -> [Option<&Targets>; 3] {
        let Target::Object(object) = place else { return [Some(&self.world), Some(&self.named), None] };
        let origin = &graph.tables.objects[object].origin;
        let (world, aliased) =
            (may_be_in_world(origin).then_some(&self.world), may_alias(origin).then_some(&self.aliased));
        [Some(&self.contents[object]), world, aliased]
    }

    fn sweep(&mut self, graph: &Graph) -> bool {
        let mut changed = false;
        let mut position = SecondaryMap::<Value, usize>::new();
        let mut order: Vec<Value> = Vec::new();
        for region in graph.regions.values() {
            region.variables.iter().enumerate().for_each(|(at, variable)| position[*variable] = at);
            order.extend(region.variables.iter().chain(&region.nodes));
        }
        order.sort_unstable();
        for value in order {
            let inputs = &graph[value].inputs;
            let found = match graph.other(value) {
                Some(Op::Variable) => self.union(graph.sources(graph[value].scope, position[value])),
                Some(Op::Write(_)) => {
                    changed |= self.store(graph, inputs[1], &self.values[inputs[2]].clone());
                    continue;
                }
                Some(&Op::Push(channel)) => {
                    changed |= self.channels[channel].absorb(&self.values[inputs[1]].0);
                    continue;
                }
                Some(Op::Copy { .. }) => {
                    changed |= self.store(graph, inputs[1], &self.load(graph, inputs[2], false, u32::MAX));
                    continue;
                }
                _ => self.transfer(graph, value),
            };
            changed |= self.values[value].absorb(&found.0);
        }
        changed
    }

    fn union(&self, values: impl IntoIterator<Item = Value>) -> Targets {
        let mut all = Targets::default();
        values.into_iter().for_each(|value| _ = all.absorb(&self.values[value].0));
        all
    }

    fn transfer(&self, graph: &Graph, value: Value) -> Targets {
        const FIRST_PAGE: u64 = 4096;
        let inputs = &graph[value].inputs;
        match &graph[value].kind {
            Kind::Pure(Pure::Const(bits)) if bits.saturated() < FIRST_PAGE => Targets::of(Target::Null),
            Kind::Pure(Pure::Eq | Pure::Ult | Pure::Slt) | Kind::Other(Op::Operator(_)) => Targets::of(Target::Number),
            Kind::Pure(Pure::Select) => self.union([inputs[1], inputs[2]]),
            Kind::Pure(Pure::OneHot) => self.union(inputs.chunks(2).map(|arm| arm[1])),
            Kind::Other(Op::Final) => self.values[inputs[1]].clone(),
            Kind::Other(Op::Pop(channel)) => {
                let is_outside = graph.tables.channels[*channel].port().is_some();
                if is_outside { Targets::of(Target::Number) } else { self.channels[*channel].clone() }
            }
            Kind::Other(Op::Base(object)) => Targets::of(Target::Object(*object)),
            Kind::Other(Op::Offset) if graph.bits(inputs[0]).is_none() => self.values[inputs[0]].clone(),
            Kind::Other(Op::Read(access)) => self.load(graph, inputs[1], access.pointer, graph.width(value)),
            _ => {
                let mut all = self.union(inputs.iter().copied());
                all.absorb(&[Target::Number]);
                all
            }
        }
    }

    fn load(&self, graph: &Graph, address: Value, pointer: bool, width: u32) -> Targets {
        let mut all = Targets::of(Target::Null);
        for place in self.values[address].places() {
            self.stored_in(graph, place).into_iter().flatten().for_each(|stored| _ = all.absorb(&stored.0));
            let software_may_store_pointer = match place {
                Target::Object(object) => match &graph.tables.objects[object].origin {
                    Origin::Outside { ty, .. } => pointer || ty.may_hold_pointer(),
                    _ => continue,
                },
                _ => true,
            };
            let is_pointer = software_may_store_pointer && width >= graph.tables.pointer_width;
            all.absorb(&[if is_pointer { Target::World } else { Target::Number }]);
        }
        if pointer && all.contains(Target::Number) {
            all.0.retain(|target| *target != Target::Number);
            all.absorb(&[Target::Forged]);
        }
        all
    }

    fn store(&mut self, graph: &Graph, address: Value, stored: &Targets) -> bool {
        let mut changed = false;
        for place in self.values[address].places() {
            let Target::Object(object) = place else {
                changed |= self.world.absorb(&stored.0);
                continue;
            };
            let origin = &graph.tables.objects[object].origin;
            changed |= self.contents[object].absorb(&stored.0);
            changed |= may_be_in_world(origin) && self.named.absorb(&stored.0);
            changed |= may_alias(origin) && self.aliased.absorb(&stored.0);
        }
        changed
    }
}
