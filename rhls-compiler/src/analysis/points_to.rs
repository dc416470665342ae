//! Which objects each value may address: an inclusion-based analysis that ignores order and fields.
//!
//! Addresses flow through integers as well as pointers, so casts, unions and copies byte by byte need no special case.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::base::logic::{Kind, Pure, Value};
use crate::ir::operands;
use crate::ir::{Aliasing, ChannelId, Graph, ObjectId, Op, Origin, Owner};
use crate::spec::signature::Passing;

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

impl Target {
    pub(crate) fn object(self) -> Option<ObjectId> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }
}

/// A points-to set.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Targets {
    sorted: SmallVec<[Target; 2]>,
}

impl Targets {
    fn of(target: Target) -> Self {
        Self { sorted: SmallVec::from_slice(&[target]) }
    }

    fn insert(&mut self, target: Target) {
        if let Err(at) = self.sorted.binary_search(&target) {
            self.sorted.insert(at, target);
        }
    }

    /// Adds all of `others`, and says whether any was new.
    fn absorb(&mut self, others: &Self) -> bool {
        let before = self.sorted.len();
        for &target in &others.sorted {
            self.insert(target);
        }
        self.sorted.len() > before
    }

    pub(crate) fn contains(&self, target: Target) -> bool {
        self.sorted.contains(&target)
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.sorted.iter().filter_map(|target| target.object())
    }

    /// The targets that can be read or written.
    pub(crate) fn places(&self) -> impl Iterator<Item = Target> + '_ {
        self.sorted.iter().copied().filter(|target| matches!(target, Target::Object(_) | Target::World))
    }

    pub(crate) fn has_place(&self) -> bool {
        self.places().next().is_some()
    }

    /// The object, if the value is sure to be an address in it.
    pub(crate) fn only(&self) -> Option<ObjectId> {
        if let [Target::Object(object)] = self.sorted[..] { Some(object) } else { None }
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
    matches!(origin, Origin::Outside { aliasing: Aliasing::Declared, .. })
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
                for &(_offset, target, _distance) in pointers {
                    found.contents[id].insert(Target::Object(target));
                }
            }
        }
        while found.sweep(graph) {}
        found
    }

    pub(crate) fn get(&self, value: Value) -> &Targets {
        &self.values[value]
    }

    /// What the read or write `access` may address.
    pub(crate) fn accessed_by(&self, graph: &Graph, access: Value) -> &Targets {
        self.get(operands::address(graph, access))
    }

    /// Says whether anything new was found.
    fn sweep(&mut self, graph: &Graph) -> bool {
        let mut position = SecondaryMap::<Value, usize>::new();
        let mut order: Vec<Value> = Vec::new();
        for region in graph.regions.values() {
            for (at, &variable) in region.variables.iter().enumerate() {
                position[variable] = at;
            }
            order.extend(region.variables.iter().chain(&region.nodes));
        }
        order.sort_unstable();

        let mut changed = false;
        for value in order {
            changed |= match (graph.other(value), &graph[value].inputs[..]) {
                (Some(Op::Write(_)), &[_guard, address, data]) => {
                    self.store(graph, address, &self.values[data].clone())
                }
                (Some(&Op::Push(channel)), &[_guard, data]) => self.channels[channel].absorb(&self.values[data]),
                (Some(Op::Copy { .. }), &[_guard, destination, source, _length]) => {
                    let copied = self.load(graph, source, false, u32::MAX);
                    self.store(graph, destination, &copied)
                }
                (Some(Op::Variable), _) => {
                    let found = self.union(graph.sources(graph[value].scope, position[value]));
                    self.values[value].absorb(&found)
                }
                _ => {
                    let found = self.transfer(graph, value);
                    self.values[value].absorb(&found)
                }
            };
        }
        changed
    }

    fn union(&self, values: impl IntoIterator<Item = Value>) -> Targets {
        let mut all = Targets::default();
        for value in values {
            all.absorb(&self.values[value]);
        }
        all
    }

    fn transfer(&self, graph: &Graph, value: Value) -> Targets {
        const FIRST_PAGE: u64 = 4096;
        match (&graph[value].kind, &graph[value].inputs[..]) {
            (Kind::Pure(Pure::Const(bits)), _) if bits.saturated() < FIRST_PAGE => Targets::of(Target::Null),
            (Kind::Pure(Pure::Eq | Pure::Ult | Pure::Slt) | Kind::Other(Op::Operator(_)), _) => {
                Targets::of(Target::Number)
            }
            (Kind::Pure(Pure::Select | Pure::OneHot), _) => self.union(operands::arms(graph, value)),
            (Kind::Other(Op::Final), &[_site, inner]) => self.values[inner].clone(),
            (Kind::Other(Op::Pop(channel)), _) => {
                let is_outside = graph.tables.channels[*channel].port().is_some();
                if is_outside { Targets::of(Target::Number) } else { self.channels[*channel].clone() }
            }
            (Kind::Other(Op::Base(object)), _) => Targets::of(Target::Object(*object)),
            (Kind::Other(Op::Offset), &[pointer, _distance]) if graph.bits(pointer).is_none() => {
                self.values[pointer].clone()
            }
            (Kind::Other(Op::Block), &[pointer, _strobes]) => self.values[pointer].clone(),
            (Kind::Other(Op::Read(access)), &[_guard, address]) => {
                self.load(graph, address, access.pointer, graph.width(value))
            }
            (_, inputs) => {
                let mut all = self.union(inputs.iter().copied());
                all.insert(Target::Number);
                all
            }
        }
    }

    /// What `width` bits at `address` may point to.
    fn load(&self, graph: &Graph, address: Value, as_pointer: bool, width: u32) -> Targets {
        let mut all = Targets::of(Target::Null);
        for place in self.values[address].places() {
            self.add_stored_by_kernel(graph, place, &mut all);
            if let Some(target) = stored_by_software(graph, place, as_pointer, width) {
                all.insert(target);
            }
        }
        if as_pointer && all.contains(Target::Number) {
            all.sorted.retain(|target| *target != Target::Number);
            all.insert(Target::Forged);
        }
        all
    }

    /// Adds to `all` what the kernel stores at `place`, under any of its names.
    fn add_stored_by_kernel(&self, graph: &Graph, place: Target, all: &mut Targets) {
        let Target::Object(object) = place else {
            all.absorb(&self.world);
            all.absorb(&self.named);
            return;
        };
        let origin = &graph.tables.objects[object].origin;
        all.absorb(&self.contents[object]);
        if may_be_in_world(origin) {
            all.absorb(&self.world);
        }
        if may_alias(origin) {
            all.absorb(&self.aliased);
        }
    }

    /// Says whether anything new was stored.
    fn store(&mut self, graph: &Graph, address: Value, stored: &Targets) -> bool {
        let mut changed = false;
        for place in self.values[address].places() {
            let Target::Object(object) = place else {
                changed |= self.world.absorb(stored);
                continue;
            };
            let origin = &graph.tables.objects[object].origin;
            changed |= self.contents[object].absorb(stored);
            if may_be_in_world(origin) {
                changed |= self.named.absorb(stored);
            }
            if may_alias(origin) {
                changed |= self.aliased.absorb(stored);
            }
        }
        changed
    }
}

/// What software may have left in `width` bits at `place`. None if the place is the kernel's own.
fn stored_by_software(graph: &Graph, place: Target, as_pointer: bool, width: u32) -> Option<Target> {
    let may_hold_pointer = match place {
        Target::Object(object) => match &graph.tables.objects[object].origin {
            Origin::Outside { ty, .. } => as_pointer || ty.may_hold_pointer(),
            Origin::Local | Origin::Static { .. } => return None,
        },
        _ => true,
    };
    Some(if may_hold_pointer && width >= graph.tables.pointer_width { Target::World } else { Target::Number })
}
