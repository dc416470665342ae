//! Puts the kernel's own objects in registers or in a RAM.

use super::{Context, Placement, Subject, directives};
use crate::base::Diagnostic;
use crate::base::bits::Bits;
use crate::device::Resources;
use crate::ir::{LARGEST_MEMORY, MemoryKind};
use crate::transform::memory::Storage;

/// The kind of RAM that suits this many words.
pub(crate) fn ram_kind(resources: Resources, depth: u64) -> MemoryKind {
    if depth <= resources.deepest_lut_ram { MemoryKind::LutRam } else { MemoryKind::BlockRam }
}

impl Placement {
    pub(super) fn place_inside(&mut self, context: &Context, subject: Subject) -> Result<(), Diagnostic> {
        let Context { layout, storage, .. } = *context;
        let Subject { object, uses, word_bytes, .. } = subject;
        let Some(size) = object.size else {
            return Err(Diagnostic::error(format!("`{}` is inside the module but has no size", object.name))
                .help("give it a `size` in the graph"));
        };
        if uses.is_empty() {
            return Ok(());
        }
        if size > LARGEST_MEMORY {
            return Err(subject.too_large(LARGEST_MEMORY, "a memory inside the module"));
        }
        let depth = subject.words_for(size).max(1);
        let initial_bytes = object.initial_bytes(layout, self.tables.pointer_width);
        let is_in_registers = suits_registers(subject, depth, storage);
        let least_words = if is_in_registers { depth } else { storage.most_registers };
        let contents = initial_bytes.map(|bytes| initial_words(bytes, word_bytes as usize, depth, least_words));
        if is_in_registers {
            self.add_registers(subject, depth, contents.as_deref());
        } else {
            let mut ram = subject.memory(ram_kind(self.tables.resources, depth), depth);
            ram.contents = contents.map(Into::into);
            self.add_ram(subject, ram);
        }
        Ok(())
    }
}

fn suits_registers(subject: Subject, depth: u64, storage: Storage) -> bool {
    if directives::is_completely_partitioned(subject.object) {
        return depth <= storage.most_stated_registers;
    }
    if depth > storage.most_registers {
        return false;
    }
    let has_constant_indices = subject.uses.iter().all(|it| it.offsets.single().is_some());
    (depth <= storage.most_indexed_registers || has_constant_indices) && !directives::binds_storage(subject.object)
}

/// `bytes` as words. One zero word stands for all those at the end of a large memory.
fn initial_words(mut bytes: Vec<u8>, word_bytes: usize, depth: u64, least_words: u64) -> Vec<Bits> {
    let last_nonzero_byte = bytes.iter().rposition(|byte| *byte != 0);
    let words_before_zeros = last_nonzero_byte.map_or(0, |last| last / word_bytes + 1) as u64;
    let kept = (words_before_zeros + 1).max(least_words).min(depth);
    bytes.resize(kept as usize * word_bytes, 0);
    bytes.chunks(word_bytes).map(Bits::from_bytes).collect()
}
