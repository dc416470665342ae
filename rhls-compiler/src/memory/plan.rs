//! Gives every object a home: registers, a RAM, a RAM port or a memory port.

use std::collections::BTreeMap;

use cranelift_entity::EntityRef;
use petgraph::unionfind::UnionFind;

use super::accesses::{Accesses, Use};
use super::arguments::{Choice, choose};
use super::exposure::{Exposed, follows_pointers};
use super::words::Words;
use super::{Layout, directives};
use crate::analysis::points_to::{PointsTo, Target, may_alias, may_be_in_world};
use crate::bits::Bits;
use crate::device::Resources;
use crate::graph::{Exposure, Graph, Memory, MemoryId, MemoryKind, Object, ObjectId, Op, Origin, Owner, Tables};
use crate::signature::Passing;
use crate::{Diagnostic, Diagnostics, Options};

/// The most bytes of one memory inside the module.
pub(crate) const LARGEST_MEMORY: u64 = 16 << 20;
/// The most bytes of a value on ports.
const LARGEST_VALUE: u64 = 4096;
/// So few words are registers however they are indexed.
const FEW_WORDS: u64 = 4;
/// More words than this are a RAM even if every index is constant.
const MOST_REGISTERS: u64 = 1024;
const DEEPEST_LUT_RAM: u64 = 32;

#[derive(Clone, PartialEq)]
pub(super) enum Home {
    /// One for each word.
    Registers(Vec<MemoryId>),
    Memory(MemoryId),
}

/// What the kernel does with an object that is on wires.
pub(super) struct Wired {
    pub(super) object: ObjectId,
    pub(super) needs_input: bool,
    pub(super) has_output: bool,
    /// A register that tells whether it has been written, for the write strobe.
    pub(super) written: Option<MemoryId>,
}

pub(super) struct Plan {
    pub(super) tables: Tables,
    pub(super) homes: BTreeMap<Target, Home>,
    pub(super) wired: Vec<Wired>,
}

/// The kind of RAM that suits this many words.
pub(crate) fn ram_kind(resources: Resources, depth: u64) -> MemoryKind {
    if resources.has_lut_ram && depth <= DEEPEST_LUT_RAM { MemoryKind::LutRam } else { MemoryKind::BlockRam }
}

impl Plan {
    #[expect(clippy::too_many_arguments, reason = "the analyses are separate so that each can be repeated")]
    pub(super) fn new(
        graph: &Graph,
        points_to: &PointsTo,
        accesses: &Accesses,
        exposed: &Exposed,
        words: &Words,
        layout: &Layout,
        options: &Options,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostics> {
        let mut plan = Self { tables: graph.tables.clone(), homes: BTreeMap::new(), wired: Vec::new() };
        let mut errors = Vec::new();
        for (id, object) in &graph.tables.objects {
            let (uses, word) = (accesses.of(Target::Object(id)), words.get(Target::Object(id)));
            let placed = if object.passing().is_none() {
                plan.place_inside(id, uses, word, layout)
            } else {
                let (choice, reason) =
                    exposed.get(&id).map_or_else(|| choose(object, uses, layout, options), |why| (Choice::Bus, *why));
                plan.place_outside(id, uses, word, choice, reason)
            };
            errors.extend(placed.err());
            if let Some(Home::Memory(memory)) = plan.homes.get(&Target::Object(id)) {
                directives::shape(object, graph.tables.resources, &mut plan.tables.memories[*memory], warnings);
            }
            warnings.extend(plan.tables.exposures[id].iter().flat_map(|it| directives::unmet(object, it.0, it.1)));
        }
        plan.add_buses(graph, points_to, accesses, words);
        Diagnostics::check(errors).map(|()| plan)
    }

    pub(super) fn has_real_address(&self, object: ObjectId) -> bool {
        matches!(self.tables.exposures[object], Some((Exposure::Memory(_), _)))
    }

    fn memory(&mut self, object: ObjectId, kind: MemoryKind, word: u32, depth: u64) -> Memory {
        let name = self.tables.objects[object].name.clone();
        Memory::new(name, object, kind, word * 8, depth)
    }

    fn add_registers(&mut self, object: ObjectId, word: u32, depth: u64, contents: Option<&[Bits]>) {
        let registers = (0..depth as usize).map(|at| {
            let mut register = self.memory(object, MemoryKind::Register, word, 1);
            register.contents = contents.map(|words| words[at..=at].into());
            if depth > 1 {
                register.name = format!("{}_{at}", register.name);
            }
            self.tables.memories.push(register)
        });
        let home = Home::Registers(registers.collect());
        self.homes.insert(Target::Object(object), home);
    }

    fn add_ram(&mut self, mut memory: Memory, uses: &[Use]) -> MemoryId {
        let (word, object) = (memory.width / 8, memory.object);
        if uses.iter().any(|it| it.writes && it.piece(word) < word) {
            memory.strobes = word;
        }
        let id = self.tables.memories.push(memory);
        self.homes.insert(Target::Object(object), Home::Memory(id));
        id
    }

    fn place_inside(&mut self, id: ObjectId, uses: &[Use], word: u32, layout: &Layout) -> Result<(), Diagnostic> {
        let object = &self.tables.objects[id];
        let size = object.size.expect("the kernel's own objects have a size");
        if uses.is_empty() {
            return Ok(());
        }
        if size > LARGEST_MEMORY {
            return Err(too_large(object, LARGEST_MEMORY, "a memory inside the module"));
        }
        let depth = size.div_ceil(word.into()).max(1);
        let contents = object.initial_bytes(layout, self.tables.pointer_width).map(|mut bytes| {
            let nonzero = bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last as u64 / u64::from(word) + 1);
            // One zero word stands for all those at the end of a large memory.
            bytes.resize((depth.min(MOST_REGISTERS.max(nonzero + 1)) * u64::from(word)) as usize, 0);
            bytes.chunks(word as usize).map(Bits::from_bytes).collect::<Vec<_>>()
        });
        let suits_registers = depth <= FEW_WORDS || uses.iter().all(|it| it.offsets.single().is_some());
        let is_registers = directives::is_scattered(object) || suits_registers && !directives::binds_storage(object);
        if is_registers && depth <= MOST_REGISTERS {
            self.add_registers(id, word, depth, contents.as_deref());
        } else {
            let memory = Memory {
                contents: contents.map(Into::into),
                ..self.memory(id, ram_kind(self.tables.resources, depth), word, depth)
            };
            self.add_ram(memory, uses);
        }
        Ok(())
    }

    fn place_outside(
        &mut self,
        id: ObjectId,
        uses: &[Use],
        word: u32,
        choice: Choice,
        reason: &'static str,
    ) -> Result<(), Diagnostic> {
        let object = self.tables.objects[id].clone();
        let Origin::Outside { ty, owner, passing, .. } = &object.origin else {
            unreachable!("only the caller's objects")
        };
        let exposure = match choice {
            Choice::Bus => Exposure::Memory(None),
            Choice::Stream if uses.is_empty() && ty.size() <= LARGEST_VALUE => Exposure::Stream,
            Choice::Stream if uses.is_empty() => return Err(too_large(&object, LARGEST_VALUE, "a value on ports")),
            Choice::Stream => {
                return Err(Diagnostic::error(format!("the kernel looks inside the stream `{}`", object.name))
                    .at(object.span.clone(), "declared here")
                    .help("only read it, write it, or ask if it is empty or full"));
            }
            Choice::Ram(size) => {
                let memory = self.memory(id, MemoryKind::RamPort, word, size.div_ceil(word.into()).max(1));
                Exposure::Ram(self.add_ram(memory, uses))
            }
            Choice::Wires if ty.size() > LARGEST_VALUE => {
                return Err(too_large(&object, LARGEST_VALUE, "a value on ports"));
            }
            Choice::Wires => {
                self.add_registers(id, word, ty.size().div_ceil(word.into()), None);
                let (by_value, is_result) = (*passing == Passing::Value, *owner == Owner::Result);
                let has_output = is_result || !by_value && uses.iter().any(|it| it.writes);
                let flag = Memory {
                    width: 1,
                    name: format!("{}_written", object.name),
                    ..self.memory(id, MemoryKind::Register, 0, 1)
                };
                let written = (has_output && !is_result).then(|| self.tables.memories.push(flag));
                let needs_input = !is_result && uses.iter().any(|it| !it.writes || it.size < ty.size());
                self.wired.push(Wired { object: id, needs_input, has_output, written });
                Exposure::Wires
            }
        };
        self.tables.exposures[id] = Some((exposure, reason));
        Ok(())
    }

    /// Objects share a port when one access may reach either, or when they may overlap.
    fn add_buses(&mut self, graph: &Graph, points_to: &PointsTo, accesses: &Accesses, words: &Words) {
        let objects = &graph.tables.objects;
        let on_bus = objects.keys().filter(|id| self.has_real_address(*id)).map(Target::Object).chain([Target::World]);
        let on_bus: Vec<Target> = on_bus.collect();
        let number = |place: Target| if let Target::Object(object) = place { object.index() } else { objects.len() };
        let mut groups = UnionFind::new(objects.len() + 1);
        let mut join = |places: &mut dyn Iterator<Item = Target>| {
            places
                .filter(|place| on_bus.contains(place))
                .map(number)
                .reduce(|first, next| (groups.union(first, next), first).1);
        };
        let matching = |test: fn(&Origin) -> bool| {
            objects.iter().filter(move |it| test(&it.1.origin)).map(|it| Target::Object(it.0))
        };
        join(&mut matching(may_alias));
        if follows_pointers(graph, points_to) {
            join(&mut matching(may_be_in_world).chain([Target::World]));
        }
        for (node, _) in graph.operations().filter(|(_, op)| matches!(op, Op::Read(_) | Op::Write(_))) {
            join(&mut points_to.get(graph[node].inputs[1]).places());
        }

        let mut members: BTreeMap<usize, Vec<Target>> = BTreeMap::new();
        on_bus.iter().for_each(|place| members.entry(groups.find(number(*place))).or_default().push(*place));
        for places in members.into_values() {
            let used = places.iter().filter(|place| !accesses.of(**place).is_empty());
            let Some(word) = used.map(|place| words.get(*place)).max() else { continue };
            let (first, name) = match places[0] {
                Target::Object(object) => (object, objects[object].name.clone()),
                _ => (ObjectId::new(0), "memory".to_owned()),
            };
            let bus = Memory { name, strobes: word, ..self.memory(first, MemoryKind::Bus, word, 0) };
            let bus = self.tables.memories.push(bus);
            for place in places {
                self.homes.insert(place, Home::Memory(bus));
                match place {
                    Target::Object(object) => {
                        self.tables.exposures[object].iter_mut().for_each(|it| it.0 = Exposure::Memory(Some(bus)))
                    }
                    _ => self.tables.world = Some(bus),
                }
            }
        }
    }
}

fn too_large(object: &Object, limit: u64, what: &str) -> Diagnostic {
    Diagnostic::error(format!("`{}` is larger than the {limit} bytes that {what} may have", object.name))
        .at(object.span.clone(), "declared here")
        .help("keep it in software, and pass the kernel a slice or a pointer")
}
