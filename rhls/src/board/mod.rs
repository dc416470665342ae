//! Calls the kernels of a bitstream that `cargo rhls board` has built. This module needs the feature `board`.
//!
//! A [`Board`] implements the trait `NAMEKernel` of each kernel, and `NAMEAsyncKernel`. It does not allocate.

mod argument;
mod call;
mod directory;
mod frames;
#[cfg(feature = "serial")]
mod serial;
mod spi;
mod uart;
#[cfg(feature = "serial")]
mod virtual_board;

#[cfg(feature = "serial")]
pub use serial::Serial;
pub use spi::{AsyncSpi, Spi};
pub use uart::{AsyncUart, Uart};
#[cfg(feature = "serial")]
pub use virtual_board::{VirtualBoard, VirtualSpi};

use self::frames::Frames;
use crate::driver::Error;

const DEFAULT_MAX_CYCLES: u64 = 200_000_000;

/// A board at the far end of a link. Nothing else may use the board meanwhile.
#[derive(Debug)]
pub struct Board<L> {
    frames: Frames<L>,
    pub(crate) max_cycles: u64,
    pub(crate) cycles: u64,
}

impl<L: Link> Board<L> {
    /// Sends nothing: each call checks that the board has its very kernel.
    pub const fn new(link: L) -> Self {
        Self { frames: Frames::new(link), max_cycles: DEFAULT_MAX_CYCLES, cycles: 0 }
    }

    /// Makes a call fail once it has taken this many of the board's cycles since its last input. The default is 200 million.
    #[must_use]
    pub fn max_cycles(mut self, cycles: u64) -> Self {
        self.max_cycles = cycles;
        self
    }

    /// The cycles for which the kernel ran in the last call.
    pub fn cycles(&self) -> u64 {
        self.cycles
    }

    /// The link.
    pub fn link(&mut self) -> &mut L {
        &mut self.frames.link
    }
}

/// A way for bytes to reach a board, and to come back. It may lose, damage and repeat them.
pub trait Link {
    /// Sends all of `bytes`.
    fn send(&mut self, bytes: &[u8]) -> impl Future<Output = Result<(), Error>>;

    /// Fills the start of `bytes` with what has come, and gives how much that is. It is 0 only after a silence that is
    /// too long for a board that has been asked something.
    fn receive(&mut self, bytes: &mut [u8]) -> impl Future<Output = Result<usize, Error>>;
}

/// A link whose futures are ready at their first poll, so that a plain function can use it.
pub trait BlockingLink: Link {}

/// What generated code uses. It may change in any release.
#[doc(hidden)]
pub mod __private {
    use core::task::{Context, Poll, Waker};

    #[cfg(not(target_os = "none"))]
    pub use super::argument::Streamed;
    pub use super::argument::{Argument, Exclusive, Returned, Shared};
    pub use super::call::{Kernel, Slot};

    /// Runs a `future` that waits for nothing but a [`BlockingLink`](super::BlockingLink).
    pub fn finish<T>(future: impl Future<Output = T>) -> T {
        match core::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(output) => output,
            Poll::Pending => panic!("a `BlockingLink` was not ready"),
        }
    }
}
