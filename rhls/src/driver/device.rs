//! Moves values to and from a kernel's registers and buffers.

use super::{Error, Platform, Trap};
use crate::Value;

/// The state behind a generated driver.
#[derive(Debug)]
pub struct Device<P> {
    /// The way to the hardware.
    pub platform: P,
    /// The limit of one call.
    pub most_polls: u64,
    pub(super) id: u32,
    pub(super) traps: &'static [Trap],
}

impl<P: Platform> Device<P> {
    /// Trap site `n` is entry `n - 1` of `traps`.
    pub const fn new(platform: P, id: u32, traps: &'static [Trap]) -> Self {
        Self { platform, most_polls: u64::MAX, id, traps }
    }

    /// Writes the first `count` of `values`, each of `BYTES`, from `offset` on.
    pub fn upload<T: Value, const BYTES: usize>(
        &mut self,
        mut offset: u32,
        values: &[T],
        count: usize,
    ) -> Result<(), Error> {
        let (mut word, mut filled) = (0, 0);
        for value in values.get(..count).ok_or(Error::UnsuitableBuffer)? {
            let mut bytes = [0; BYTES];
            value.store(&mut bytes);
            for byte in bytes {
                (word, filled) = (word | u32::from(byte) << filled, filled + 8);
                if filled == 32 {
                    self.platform.write(offset, word);
                    (word, filled, offset) = (0, 0, offset + 4);
                }
            }
        }
        if filled > 0 {
            self.platform.write(offset, word);
        }
        Ok(())
    }

    /// The values of `BYTES` from `offset` on. No word is read before it is needed.
    pub fn values<T: Value, const BYTES: usize>(&mut self, offset: u32) -> impl FnMut() -> Result<T, Error> {
        let (mut at, mut word) = (offset, [0; 4]);
        move || {
            let bytes: [u8; BYTES] = core::array::from_fn(|_| {
                if at % 4 == 0 {
                    word = self.platform.read(at).to_le_bytes();
                }
                at += 1;
                word[(at - 1) as usize % 4]
            });
            T::load(&bytes).ok_or(Error::InvalidValue)
        }
    }

    /// Overwrites the first `count` of `values`.
    pub fn download<T: Value, const BYTES: usize>(
        &mut self,
        offset: u32,
        values: &mut [T],
        count: usize,
    ) -> Result<(), Error> {
        let mut next = self.values::<T, BYTES>(offset);
        values.iter_mut().take(count).try_for_each(|value| next().map(|new| *value = new))
    }

    /// Whether the call has stored the output whose flags are at `offset`.
    pub fn is_stored(&mut self, offset: u32) -> bool {
        self.platform.read(offset) & 1 == 1
    }
}
