//! The interpreter's objects and memories.

use std::collections::HashMap;

use cranelift_entity::{EntityRef, SecondaryMap};

use super::garbage;
use crate::base::bits::Bits;
use crate::base::logic::Pure;
use crate::ir::layout::Layout;
use crate::ir::{Banking, Exposure, Graph, MemoryId, MemoryKind, ObjectId, Op, Origin};
use crate::spec::signature::Type;

pub(super) struct Storage<'a> {
    graph: &'a Graph,
    layout: Layout,
    objects: SecondaryMap<ObjectId, Vec<u8>>,
    /// The words of the kernel's own memories that have been stored.
    words: HashMap<Place, Bits>,
    /// The tokens that each side of a ping-pong buffer has passed.
    turns: SecondaryMap<MemoryId, u64>,
}

/// A word of one of the kernel's own memories.
#[derive(PartialEq, Eq, Hash)]
struct Place {
    memory: MemoryId,
    /// Stages run one after the other here, so a ping-pong buffer keeps the words of every turn and not just of two.
    turn: u64,
    index: u64,
}

impl<'a> Storage<'a> {
    pub(super) fn new(graph: &'a Graph) -> Self {
        let layout = Layout::of(graph).expect("the graph has been lowered");
        let mut objects = SecondaryMap::new();
        for (id, object) in graph.tables.objects.iter().filter(|it| it.1.passing().is_none()) {
            let initial = object.initial_bytes(&layout, graph.tables.pointer_width);
            objects[id] = initial.unwrap_or_else(|| vec![0; object.size.unwrap_or(0) as usize]);
        }
        Self { graph, layout, objects, words: HashMap::new(), turns: SecondaryMap::new() }
    }

    /// Notes that this `side` of a ping-pong buffer has passed a token. Both sides pass two in each iteration.
    pub(super) fn pass_turn(&mut self, side: MemoryId) {
        self.turns[side] += 1;
    }

    fn place(&self, id: MemoryId, index: u64) -> Place {
        Place { memory: self.graph.tables.memories[id].writer.unwrap_or(id), turn: self.turns[id], index }
    }

    pub(super) fn begin_call(&mut self, objects: Vec<Vec<u8>>) {
        objects.into_iter().enumerate().for_each(|(index, bytes)| self.objects[ObjectId::new(index)] = bytes);
    }

    pub(super) fn bytes(&self, object: ObjectId) -> &[u8] {
        &self.objects[object]
    }

    /// The bytes of `object` once the value on its output `port` is stored.
    pub(super) fn with_port(&self, object: ObjectId, port: &Bits) -> Vec<u8> {
        let Origin::Outside { ty, .. } = &self.graph.tables.objects[object].origin else { unreachable!("has ports") };
        let width = ty.size() as u32 * 8;
        let signed = matches!(ty, Type::Int { signed: true, .. });
        let value = if signed { Bits::signed(width, port.to_signed()) } else { port.extract(0, width) };
        [&value.to_bytes(), &self.objects[object][ty.size() as usize..]].concat()
    }

    pub(super) fn store_whole(&mut self, object: ObjectId, value: &Bits) {
        self.objects[object] = self.with_port(object, value);
    }

    /// The `size` bytes at `address`. An object's real address is its virtual one without the high ones.
    fn at(&mut self, address: u64, size: u64) -> Option<&mut [u8]> {
        let Layout { window, tag, .. } = self.layout;
        let object = ObjectId::new((address >> window & ((1 << tag) - 1)) as usize);
        let offset = (address & ((1 << window) - 1)).checked_sub(1 << (window - 1))?;
        self.objects[object].get_mut(offset as usize..offset.checked_add(size)? as usize)
    }

    /// Performs an operation on memory, unless it reaches outside its object.
    pub(super) fn access(&mut self, op: &Op, width: u32, operands: &[&Bits]) -> Option<Bits> {
        let (tables, number) = (&self.graph.tables, |at: usize| operands[at].saturated());
        match *op {
            Op::Base(object) => return Some(Bits::new(width, self.layout.base(object))),
            Op::Input(object) if tables.objects[object].exposure == Some(Exposure::Wires) => {
                return Some(Bits::from_bytes(&self.objects[object]).extract(0, width));
            }
            Op::Input(object) => {
                return Some(
                    Bits::new(self.layout.window + self.layout.tag, self.layout.base(object)).extract(0, width),
                );
            }
            Op::Offset => return Some(Pure::Add.evaluate(width, operands)),
            Op::Read(_) => return Some(Bits::from_bytes(self.at(number(1), u64::from(width / 8))?)),
            Op::Write(_) => {
                self.at(number(1), u64::from(operands[2].width() / 8))?.copy_from_slice(&operands[2].to_bytes())
            }
            Op::Copy { .. } | Op::Fill { .. } if number(3) == 0 => {}
            Op::Copy { .. } => {
                let bytes = self.at(number(2), number(3))?.to_vec();
                self.at(number(1), number(3))?.copy_from_slice(&bytes);
            }
            Op::Fill { .. } => self.at(number(1), number(3))?.fill(number(2) as u8),
            Op::Lookup(memory) => return Some(self.word(memory, number(0))),
            Op::Load(memory, _) | Op::Store(memory, _) if tables.memories[memory].is_outside() => {
                return self.outside(memory, number(1), operands[2], operands.get(3).copied());
            }
            Op::Load(memory, _) => return Some(self.word(memory, number(1))),
            Op::Store(memory, _) => {
                let (old, part) = (self.word(memory, number(1)), operands[3].width() / operands[2].width());
                let lane = |at: u32| if operands[2].bit(at) { operands[3] } else { &old }.extract(at * part, part);
                let word = (0..operands[2].width()).fold(Bits::zero(0), |low, at| low.concat(&lane(at)));
                self.words.insert(self.place(memory, number(1)), word);
            }
            _ => unreachable!("{op:?} is not about memory"),
        }
        Some(Bits::zero(0))
    }

    /// Reads or writes the bytes that `strobes` picks of the aligned block that has `address`.
    pub(super) fn block(&mut self, address: u64, strobes: &Bits, stored: Option<&Bits>) -> Option<Bits> {
        let start = address - address % u64::from(strobes.width());
        let mut block = stored.map_or_else(|| garbage(8 * strobes.width()), Bits::clone).to_bytes();
        for (byte, at) in block.iter_mut().zip(0..).filter(|(_, at)| strobes.bit(*at)) {
            let place = &mut self.at(start + u64::from(at), 1)?[0];
            if stored.is_some() { *place = *byte } else { *byte = *place }
        }
        Some(if stored.is_some() { Bits::zero(0) } else { Bits::from_bytes(&block) })
    }

    fn word(&self, id: MemoryId, index: u64) -> Bits {
        let memory = &self.graph.tables.memories[id];
        let initial = || {
            memory
                .contents
                .as_ref()
                .and_then(|words| words.get(index as usize).cloned())
                .unwrap_or(Bits::zero(memory.width))
        };
        if index < memory.depth {
            self.words.get(&self.place(id, index)).cloned().unwrap_or_else(initial)
        } else {
            garbage(memory.width)
        }
    }

    /// Reads or writes the bytes that `strobes` picks of a word of the caller's.
    fn outside(&mut self, id: MemoryId, index: u64, strobes: &Bits, stored: Option<&Bits>) -> Option<Bits> {
        let memory = &self.graph.tables.memories[id];
        let split = self.graph.tables.memories.values().find_map(|whole| {
            Some((whole.banks.iter().position(|bank| *bank == id)? as u64, whole.banking?, u64::from(whole.width / 8)))
        });
        let has_addresses = memory.kind == MemoryKind::Bus && memory.element_bytes.is_none();
        let base = if has_addresses { 0 } else { self.layout.base(memory.object) as u64 };
        let pitch = memory.element_bytes.unwrap_or(memory.width / 8);
        let offset = |at: u64| match split {
            // The lanes of a reshaped memory count as the banks after its own.
            Some((bank, Banking { run, count }, bytes)) => {
                ((index / run * u64::from(count) + bank + at / bytes) * run + index % run) * bytes + at % bytes
            }
            None => index.wrapping_mul(pitch.into()).wrapping_add(at),
        };
        let mut word = stored.map_or_else(|| garbage(memory.width), Bits::clone).to_bytes();
        for (byte, at) in word.iter_mut().zip(0..pitch).filter(|(_, at)| strobes.bit(at % strobes.width())) {
            let place = &mut self.at(base.wrapping_add(offset(at.into())), 1)?[0];
            if stored.is_some() { *place = *byte } else { *byte = *place }
        }
        Some(if stored.is_some() { Bits::zero(0) } else { Bits::from_bytes(&word) })
    }
}
