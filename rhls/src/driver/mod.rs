//! Calls a kernel that has a control bus, from firmware. Nothing here allocates.
//!
//! [`include_kernels!`](crate::include_kernels) declares a driver for each such kernel. It works on any [`Platform`]:
//! [`Mmio`] in an FPGA, or the simulated bus in a test.

mod call;
pub(crate) mod control;
mod device;
mod platform;
mod repair;

use core::fmt;

pub use call::Call;
pub use platform::{Buffer, Confined, Mmio, Platform};

/// Implements the trait of each kernel by calling the function itself. For a kernel in C that needs the feature `sim`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Software;

/// Why a call gave no result. The hardware has stopped, and can be called again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The bitstream has another kernel there, or another version of this one.
    WrongInterface,
    /// Something else has started a call, which has not ended.
    Busy,
    /// A buffer that the kernel writes overlaps another.
    Overlap,
    /// A buffer is shorter than the kernel's array, the kernel's master cannot address it, or a board has no room for it.
    UnsuitableBuffer,
    /// The kernel panicked, or failed an assertion.
    Trap(&'static Trap),
    /// The call took too long, and was aborted.
    Timeout,
    /// The memory gave an error response.
    Bus,
    /// The hardware was reset, or something else aborted the call.
    Interrupted,
    /// The kernel produced bits that are no value of their type.
    InvalidValue,
    /// A board does not answer, or too much of what it says is damaged. The call has been made once, or not at all.
    Link,
}

/// A place where a kernel can stop early.
#[derive(Debug, PartialEq, Eq)]
pub struct Trap {
    /// What went wrong.
    pub message: &'static str,
    /// The path of the source; empty if it is not known.
    pub file: &'static str,
    /// Counted from 1.
    pub line: u32,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::WrongInterface => "the bitstream lacks this kernel, or was built from another version of it",
            Self::Busy => "the kernel is already running",
            Self::Overlap => "a buffer that the kernel writes overlaps another",
            Self::UnsuitableBuffer => {
                "a buffer is too short, out of the kernel's reach, or too long for a board's `--memory-kib`"
            }
            Self::Trap(Trap { message, file: "", .. }) => message,
            Self::Trap(Trap { message, file, line }) => return write!(f, "{message} at {file}:{line}"),
            Self::Timeout => "the kernel did not finish in time",
            Self::Bus => "the memory gave an error response",
            Self::Interrupted => "the kernel was reset or aborted",
            Self::InvalidValue => "the kernel produced an invalid value",
            Self::Link => "the link gives no sound answer; check the cable, the bitstream and the baud rate",
        })
    }
}

impl core::error::Error for Error {}

/// What generated code uses. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use super::call::{Loan, start};
    pub use super::device::{Device, Window};

    /// A bound that holds only where the processor has the hardware's data layout. It is on the platform so that it
    /// fails where a driver is made, and a program can still use the Verilog of another target.
    ///
    /// ```compile_fail,E0277
    /// const OTHER: usize = 12 - size_of::<usize>();
    /// fn new<P: rhls::driver::__private::SameLayout<OTHER>>() {}
    /// new::<rhls::driver::Mmio>();
    /// ```
    #[diagnostic::on_unimplemented(
        message = "this driver's hardware is for a little-endian processor with pointers of {POINTER_BYTES} bytes",
        label = "this program is for another",
        note = "state no `target` in build.rs or rhls.toml, so that the hardware follows `cargo --target`"
    )]
    pub trait SameLayout<const POINTER_BYTES: usize> {}

    #[cfg(target_endian = "little")]
    #[diagnostic::do_not_recommend]
    impl<P> SameLayout<{ size_of::<usize>() }> for P {}
}

/// The methods that every driver has, and its unsafe parts. Coming from here, a crate that forbids `unsafe` accepts them.
#[doc(hidden)]
#[macro_export]
macro_rules! __driver {
    (struct $name:ident, $documentation:literal, $pointer_bytes:literal, $id:literal, $traps:expr) => {
        #[doc = $documentation]
        #[derive(Debug)]
        #[allow(dead_code, unreachable_pub)]
        pub struct $name<P>($crate::driver::__private::Device<P>);

        #[allow(dead_code, unreachable_pub)]
        impl<P: $crate::driver::Platform> $name<P> {
            /// Touches no hardware: each call checks that the bitstream has this very kernel.
            pub const fn new(platform: P) -> Self
            where
                P: $crate::driver::__private::SameLayout<$pointer_bytes>,
            {
                Self($crate::driver::__private::Device::new(platform, $id, $traps))
            }

            /// Makes a call fail once its status has been read this many times. By default there is no limit.
            #[must_use]
            pub fn timeout(mut self, polls: u64) -> Self {
                self.0.most_polls = polls;
                self
            }

            /// The platform.
            pub fn platform(&mut self) -> &mut P {
                &mut self.0.platform
            }
        }
    };
    (unsafe fn $(#[$attribute:meta])* $name:ident $($rest:tt)*) => {
        $(#[$attribute])*
        #[allow(clippy::too_many_arguments)]
        pub unsafe fn $name $($rest)*
    };
    (unsafe $($call:tt)*) => {
        // SAFETY: the generator uses the kernel's own map once `prepare` has found that kernel, lends exactly the
        // buffers that the call borrows, and leaks no call that has any.
        unsafe { $($call)* }
    };
}
