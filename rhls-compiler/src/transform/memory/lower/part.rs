//! Loads and stores the part of an access that lies within one word.

use std::ops::Range;

use crate::base::bits::{Bits, index_width};
use crate::base::interval::Interval;
use crate::base::logic::Value;
use crate::ir::{FootprintId, Graph, MemoryId, MemoryKind, Op};
use crate::transform::memory::accesses::Use;
use crate::transform::memory::placement::Home;

const WHOLE: &str = "a live value is accessed whole, not in parts";

/// How an access sees its home.
pub(super) struct Geometry {
    pub(super) word_bytes: u32,
    pub(super) index_bits: u32,
}

impl Geometry {
    pub(super) fn of(graph: &Graph, home: &Home, access: &Use, pointer_width: u32) -> Self {
        match home {
            Home::Registers(registers) => Self {
                word_bytes: registers.first().map_or(1, |first| graph.tables.memories[*first].width / 8),
                index_bits: if registers.len() > 1 { index_width(registers.len() as u64) } else { 0 },
            },
            Home::Memory(memory) => {
                let memory = &graph.tables.memories[*memory];
                let word_bytes = memory.width / 8;
                let index_bits = match memory.kind {
                    MemoryKind::Bus => pointer_width - word_bytes.ilog2(),
                    // The simulator can tell an index just past the end from a valid one. The port lacks this bit.
                    MemoryKind::RamPort if !access.within(memory.depth * u64::from(word_bytes)) => {
                        index_width(memory.depth + 1)
                    }
                    _ => memory.address_width(),
                };
                Self { word_bytes, index_bits }
            }
            Home::Wires(_) | Home::Handshake(_) => unreachable!("{WHOLE}"),
        }
    }
}

/// One part of an access. The word that it is in is seen as lanes of `width` bits.
pub(super) struct Part {
    pub(super) guard: Value,
    pub(super) index: Value,
    /// The words that the index may be.
    pub(super) reach: Interval,
    pub(super) lane: Value,
    /// Whether the address is as aligned as the source says.
    pub(super) is_aligned: Value,
    /// A bit for each of its bytes, unless all are accessed.
    pub(super) enables: Option<Value>,
    pub(super) width: u32,
    pub(super) footprint: Option<FootprintId>,
}

/// A register that a part may be in.
struct Candidate {
    register: MemoryId,
    is_chosen: Value,
}

impl Part {
    pub(super) fn load(&self, graph: &mut Graph, home: &Home) -> Value {
        let word = match home {
            Home::Memory(memory) => {
                let strobes = self.strobes(graph, *memory);
                let width = graph.tables.memories[*memory].width;
                graph.unique(Op::Load(*memory, self.footprint), width, &[self.guard, self.index, strobes])
            }
            Home::Registers(registers) => {
                let candidates = self.candidates(graph, registers);
                if candidates.is_empty() {
                    return graph.int(self.width, 0);
                }
                let words: Vec<Value> = candidates.iter().map(|it| graph.read_register(it.register)).collect();
                let among_them = graph.add_int(self.index, -(self.reach_in(registers).start as i128));
                let width = index_width(words.len() as u64).min(graph.width(self.index));
                let among_them = graph.resize(among_them, width);
                graph.choose(among_them, &words)
            }
            Home::Wires(_) | Home::Handshake(_) => unreachable!("{WHOLE}"),
        };
        let lanes = graph.split(word, self.width);
        graph.choose(self.lane, &lanes)
    }

    pub(super) fn store(&self, graph: &mut Graph, home: &Home, value: Value) {
        match home {
            Home::Memory(memory) => {
                // The value goes to every lane, and the strobes pick one.
                let strobes = self.strobes(graph, *memory);
                let copies = vec![value; 1 << graph.width(self.lane)];
                let word = graph.concat(&copies);
                graph.unique(Op::Store(*memory, self.footprint), 0, &[self.guard, self.index, strobes, word]);
            }
            Home::Registers(registers) => {
                for candidate in self.candidates(graph, registers) {
                    self.store_in_register(graph, candidate, value);
                }
            }
            Home::Wires(_) | Home::Handshake(_) => unreachable!("{WHOLE}"),
        }
    }

    /// A register has no strobes, so its other lanes are read and written back.
    fn store_in_register(&self, graph: &mut Graph, candidate: Candidate, value: Value) {
        let old_word = graph.read_register(candidate.register);
        let is_written = self.decode_lane(graph);
        let mut lanes = graph.split(old_word, self.width);
        for (lane, is_written) in lanes.iter_mut().zip(is_written) {
            let new = self.over(graph, value, *lane);
            *lane = graph.select(is_written, new, *lane);
        }
        let guard = graph.and(self.guard, candidate.is_chosen);
        let new_word = graph.concat(&lanes);
        graph.write_register(candidate.register, guard, new_word);
    }

    /// `value`, with the bytes of `old` where this part's are not accessed.
    fn over(&self, graph: &mut Graph, value: Value, old: Value) -> Value {
        let Some(enables) = self.enables else { return value };
        let (mut bytes, old_bytes) = (graph.split(value, 8), graph.split(old, 8));
        for (at, is_enabled) in graph.split(enables, 1).into_iter().enumerate() {
            bytes[at] = graph.select(is_enabled, bytes[at], old_bytes[at]);
        }
        graph.concat(&bytes)
    }

    /// For each lane of the word, whether it is this part's.
    fn decode_lane(&self, graph: &mut Graph) -> Vec<Value> {
        (0..1 << graph.width(self.lane)).map(|lane| graph.eq_int(self.lane, lane)).collect()
    }

    fn strobes(&self, graph: &mut Graph, memory: MemoryId) -> Value {
        if graph.tables.memories[memory].strobes == 1 {
            return graph.flag(true);
        }
        let mut strobes = Vec::new();
        for is_here in self.decode_lane(graph) {
            let is_enabled = graph.and(is_here, self.is_aligned);
            let all = graph.extend(true, is_enabled, self.width / 8);
            strobes.push(self.enables.map_or(all, |enables| graph.and(all, enables)));
        }
        graph.concat(&strobes)
    }

    fn candidates(&self, graph: &mut Graph, registers: &[MemoryId]) -> Vec<Candidate> {
        if let Some(index) = graph.bits(self.index).map(Bits::saturated) {
            return match registers.get(index as usize) {
                Some(&register) => vec![Candidate { register, is_chosen: graph.flag(true) }],
                None => Vec::new(),
            };
        }
        let candidate =
            |at: usize| Candidate { register: registers[at], is_chosen: graph.eq_int(self.index, at as u64) };
        self.reach_in(registers).map(candidate).collect()
    }

    /// All of `registers` if the index may leave them, since it then wraps around.
    fn reach_in(&self, registers: &[MemoryId]) -> Range<usize> {
        let is_within = self.reach.low >= 0 && self.reach.high < registers.len() as i128;
        if is_within { self.reach.low as usize..self.reach.high as usize + 1 } else { 0..registers.len() }
    }
}
