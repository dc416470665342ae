//! Gives every object a home: registers, a RAM, a RAM port or a memory port.

mod arguments;
mod directives;
mod inside;
mod memory_ports;
mod outside;
mod ram_ports;
mod sampling;

use std::collections::BTreeMap;

pub(super) use arguments::LARGEST_ON_WIRES;
pub(crate) use inside::ram_kind;

use super::Storage;
use super::accesses::{Accesses, Use};
use super::real_addresses::RealAddresses;
use super::words::WordSizes;
use crate::analysis::points_to::{PointsTo, Target};
use crate::base::bits::Bits;
use crate::base::{Diagnostic, Diagnostics};
use crate::ir::layout::Layout;
use crate::ir::{ChannelId, Exposure, Graph, Memory, MemoryId, MemoryKind, Object, ObjectId, Tables};
use crate::spec::Options;

#[derive(Clone, PartialEq)]
pub(super) enum Home {
    /// One for each word.
    Registers(Vec<MemoryId>),
    Memory(MemoryId),
    /// Live wires, as a memory whose one word is the whole value.
    Wires(MemoryId),
    Handshake(ChannelId),
}

/// A value on wires, of which the kernel works on a copy in registers.
pub(super) struct WireCopy {
    pub(super) object: ObjectId,
    pub(super) needs_input: bool,
    pub(super) has_output: bool,
    /// A register that tells whether it has been written, for the write strobe.
    pub(super) written_flag: Option<MemoryId>,
    /// The live wires, if each write must show there at once.
    pub(super) write_through: Option<MemoryId>,
}

/// What the choice of homes depends on.
pub(super) struct Context<'a> {
    pub(super) graph: &'a Graph,
    pub(super) points_to: &'a PointsTo,
    pub(super) accesses: &'a Accesses,
    pub(super) real_addresses: &'a RealAddresses,
    pub(super) word_sizes: &'a WordSizes,
    pub(super) layout: &'a Layout,
    pub(super) options: &'a Options,
    pub(super) storage: Storage,
}

/// An object that is to get a home.
#[derive(Clone, Copy)]
struct Subject<'a> {
    id: ObjectId,
    object: &'a Object,
    uses: &'a [Use],
    word_bytes: u32,
}

impl Subject<'_> {
    /// A memory of `depth` of its words.
    fn memory(&self, kind: MemoryKind, depth: u64) -> Memory {
        Memory::new(self.object.name.clone(), self.id, kind, self.word_bytes * 8, depth)
    }

    /// How many words hold `bytes`.
    fn words_for(&self, bytes: u64) -> u64 {
        bytes.div_ceil(self.word_bytes.into())
    }

    fn too_large(&self, limit: u64, what: &str) -> Diagnostic {
        Diagnostic::error(format!("`{}` is larger than the {limit} bytes that {what} may have", self.object.name))
            .at(self.object.span.clone(), "declared here")
            .help("keep it in software, and pass the kernel a slice or a pointer")
    }
}

pub(super) struct Placement {
    /// Those of the graph, with the memories and channels that the homes are made of.
    pub(super) tables: Tables,
    pub(super) homes: BTreeMap<Target, Home>,
    pub(super) wire_copies: Vec<WireCopy>,
}

impl Placement {
    pub(super) fn choose(context: &Context) -> Result<Self, Diagnostics> {
        let tables = &context.graph.tables;
        let mut placement = Self { tables: tables.clone(), homes: BTreeMap::new(), wire_copies: Vec::new() };
        let mut errors = Vec::new();
        for (id, object) in &tables.objects {
            let place = Target::Object(id);
            let subject =
                Subject { id, object, uses: context.accesses.of(place), word_bytes: context.word_sizes.get(place) };
            let placed = if object.passing().is_some() {
                placement.place_outside(context, subject)
            } else {
                placement.place_inside(context, subject)
            };
            errors.extend(placed.err());
            errors.extend(placement.apply_directives(context.graph, subject).err());
            let Tables { objects, ledger, .. } = &mut placement.tables;
            directives::settle(&objects[id], placement.homes.get(&place), ledger);
        }
        placement.add_memory_ports(context);
        Diagnostics::check(errors)?;
        Ok(placement)
    }

    pub(super) fn has_real_address(&self, object: ObjectId) -> bool {
        matches!(self.tables.objects[object].exposure, Some(Exposure::Memory(_)))
    }

    /// Shapes the RAM of `subject`, if it has one.
    fn apply_directives(&mut self, graph: &Graph, subject: Subject) -> Result<(), Diagnostic> {
        let Subject { id, object, uses, .. } = subject;
        let Some(&Home::Memory(ram)) = self.homes.get(&Target::Object(id)) else { return Ok(()) };
        let ram = &mut self.tables.memories[ram];
        directives::shape(object, uses, graph.tables.resources, ram, &mut self.tables.ledger);
        if matches!(self.tables.objects[id].exposure, Some(Exposure::Ram(_))) {
            ram_ports::describe(graph, object, uses, ram, &mut self.tables.ledger)?;
        }
        Ok(())
    }

    fn add_registers(&mut self, subject: Subject, count: u64, contents: Option<&[Bits]>) {
        let mut registers = Vec::new();
        for at in 0..count as usize {
            let mut register = subject.memory(MemoryKind::Register, 1);
            register.contents = contents.map(|words| words[at..=at].into());
            if count > 1 {
                register.name = format!("{}_{at}", register.name);
            }
            registers.push(self.tables.memories.push(register));
        }
        self.homes.insert(Target::Object(subject.id), Home::Registers(registers));
    }

    fn add_ram(&mut self, subject: Subject, mut ram: Memory) -> MemoryId {
        let Subject { id, uses, word_bytes, .. } = subject;
        let is_partial = |it: &Use| it.strobes.is_some() || it.part_bytes(word_bytes) < word_bytes;
        let writes_part_of_word = uses.iter().any(|it| it.writes && is_partial(it));
        if writes_part_of_word {
            ram.strobes = word_bytes;
        }
        ram.is_volatile = ram.is_outside() && uses.iter().any(|it| it.volatile);
        ram.may_overrun = uses.iter().any(|it| !it.within(ram.depth * u64::from(word_bytes)));
        let ram = self.tables.memories.push(ram);
        self.homes.insert(Target::Object(id), Home::Memory(ram));
        ram
    }
}
