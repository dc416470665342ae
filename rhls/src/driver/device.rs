//! Moves values to and from a kernel's registers and buffers.

use super::{Error, Platform, Trap};
use crate::Value;

/// The state behind a generated driver. Safe code that reaches it still cannot write a register:
///
/// ```compile_fail,E0133
/// use rhls::driver::__private::{Device, Window};
///
/// fn redirect(platform: impl rhls::driver::Platform) {
///     let window = Window { offset: 0x18, bytes: 4, is_signed: false };
///     let _ = Device::new(platform, 0, &[]).upload::<u32, 4>(window, &[0x8000_0000], 1);
/// }
/// ```
#[derive(Debug)]
pub struct Device<P> {
    /// The way to the hardware.
    pub platform: P,
    /// The limit of one call.
    pub most_polls: u64,
    pub(super) id: u32,
    pub(super) traps: &'static [Trap],
}

/// The registers or the buffer of an argument.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// The first byte.
    pub offset: u32,
    /// How many. A wide integer has no registers for the words that only extend it.
    pub bytes: u32,
    /// Whether those words repeat its sign.
    pub is_signed: bool,
}

impl<P: Platform> Device<P> {
    /// Trap site `n` is entry `n - 1` of `traps`.
    pub const fn new(platform: P, id: u32, traps: &'static [Trap]) -> Self {
        Self { platform, most_polls: u64::MAX, id, traps }
    }

    /// Writes the first `count` of `values`, each of `BYTES`.
    ///
    /// # Safety
    ///
    /// The kernel has an argument of `T`s there, and is idle unless that is live.
    pub unsafe fn upload<T: Value, const BYTES: usize>(
        &mut self,
        window: Window,
        values: &[T],
        count: usize,
    ) -> Result<(), Error> {
        let mut offsets = (window.offset..window.offset + window.bytes).step_by(4);
        let mut write = |word| {
            if let Some(offset) = offsets.next() {
                // SAFETY: the caller's promise.
                unsafe { self.platform.write(offset, word) };
            }
        };
        let (mut word, mut filled) = (0, 0);
        for value in values.get(..count).ok_or(Error::UnsuitableBuffer)? {
            let mut bytes = [0; BYTES];
            value.store(&mut bytes);
            for byte in bytes {
                (word, filled) = (word | u32::from(byte) << filled, filled + 8);
                if filled == 32 {
                    write(word);
                    (word, filled) = (0, 0);
                }
            }
        }
        if filled > 0 {
            write(word);
        }
        Ok(())
    }

    /// The values of `BYTES` in `window`. No word is read before it is needed.
    ///
    /// # Safety
    ///
    /// The kernel has that window.
    pub unsafe fn values<T: Value, const BYTES: usize>(&mut self, window: Window) -> impl FnMut() -> Result<T, Error> {
        let (mut at, mut word) = (0, [0; 4]);
        move || {
            let bytes: [u8; BYTES] = core::array::from_fn(|_| {
                if at % 4 == 0 && at < window.bytes {
                    // SAFETY: the caller's promise.
                    word = unsafe { self.platform.read(window.offset + at) }.to_le_bytes();
                } else if at % 4 == 0 {
                    word = if window.is_signed && word[3] >> 7 == 1 { [0xff; 4] } else { [0; 4] };
                }
                at += 1;
                word[(at - 1) as usize % 4]
            });
            T::load(&bytes).ok_or(Error::InvalidValue)
        }
    }

    /// Overwrites the first `count` of `values`.
    ///
    /// # Safety
    ///
    /// The kernel has that window.
    pub unsafe fn download<T: Value, const BYTES: usize>(
        &mut self,
        window: Window,
        values: &mut [T],
        count: usize,
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        let mut next = unsafe { self.values::<T, BYTES>(window) };
        values.iter_mut().take(count).try_for_each(|value| next().map(|new| *value = new))
    }

    /// Whether the call has stored the output whose flags are at `offset`.
    ///
    /// # Safety
    ///
    /// The kernel has such a register.
    pub unsafe fn is_stored(&mut self, offset: u32) -> bool {
        // SAFETY: the caller's promise.
        unsafe { self.platform.read(offset) & 1 == 1 }
    }
}
