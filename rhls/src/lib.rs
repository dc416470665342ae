//! What kernels, their tests and firmware import from rhls, the high-level synthesis tool for Cargo.
//!
//! Mark a function with [`kernel`], name its file to `rhls_build::Build` in `build.rs`, and bring in the result with
//! [`include_kernels!`]. The crate is `no_std`; the feature `sim` adds the module `sim`, which runs the Verilog. The
//! features `board` and `serial` add the module `board`, which calls kernels over a link.

#![no_std]

#[cfg(all(feature = "serial", not(rhls_synthesis)))]
extern crate std;

#[cfg(all(feature = "board", not(rhls_synthesis)))]
pub mod board;
mod describe;
#[cfg(not(rhls_synthesis))]
pub mod driver;
mod entry;
mod int;
mod layout;
mod live;
mod macros;
mod process;
#[cfg(all(feature = "sim", not(rhls_synthesis)))]
pub mod sim;
mod stream;
mod value;

pub use int::{Bits, Int, Primitive, UInt, Width};
pub use live::{read_live, write_live};
pub use process::{Receiver, RecvError, Scope, Sender, TryRecvError, Values, channel, scope, sync_channel};
/// Implements [`trait@Value`] for a struct or an enum.
pub use rhls_macros::Value;
/// Lets a function that a kernel calls carry the directives that [`kernel`] describes.
///
/// ```
/// #[rhls::directives]
/// #[rhls::inline(off)]
/// fn sum<const N: usize>(values: &[u32; N]) -> u32 {
///     let mut sum = 0;
///     #[unroll(factor = N / 2)]
///     for value in values {
///         sum += value;
///     }
///     sum
/// }
/// # assert_eq!(sum(&[1, 2]), 3);
/// ```
pub use rhls_macros::directives;
/// Makes a function a kernel: it becomes a Verilog module of the same name, and still runs as software.
///
/// Each parameter is a [`trait@Value`], a reference to one, a slice of them or a `&mut` [`Stream`] of them. A panic is a trap in hardware.
///
/// Directives are attributes below this one, or on a parameter, a loop or a `let`. They have the names and options of
/// `#pragma HLS`, take constant expressions, and do nothing in software.
///
/// ```
/// const LANES: usize = 4;
///
/// #[rhls::kernel]
/// pub fn sum(#[array_partition(cyclic, factor = LANES)] values: &[u32; 64]) -> u32 {
///     let mut sum = 0_u32;
///     #[unroll(factor = LANES)]
///     for value in values {
///         sum = sum.wrapping_add(*value);
///     }
///     sum
/// }
/// # fn main() {
/// assert_eq!(sum(&[2; 64]), 128);
/// # }
/// ```
pub use rhls_macros::kernel;
pub use stream::{Beat, Decoupled, Packet, Stream};
pub use value::Value;

/// What generated code uses. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use rhls_macros::check_software;

    pub use crate::describe::{Argument, Kernel, KernelId, Native, Passing};
    pub use crate::layout::{Field, Layout, Tag, Variant};

    #[cfg(not(rhls_synthesis))]
    macro_rules! files {
        ($($name:literal)*) => { &[$((concat!("rhls/src/", $name), include_str!($name))),*] };
    }

    /// The paths and texts of the files that synthesis needs of this crate and of its macros, so that an installed
    /// `cargo-rhls` can compile a kernel that belongs to no package.
    #[cfg(not(rhls_synthesis))]
    pub const SOURCES: [&[(&str, &str)]; 2] = [
        files!("describe.rs" "entry.rs" "int.rs" "layout.rs" "lib.rs" "live.rs" "macros.rs" "process.rs" "process/hardware.rs" "process/no_threads.rs" "process/threads.rs" "stream.rs" "stream/hardware.rs" "stream/software.rs" "value.rs"),
        rhls_macros::sources!(),
    ];

    /// Nothing implements this, so a bound on it is an explanation.
    #[diagnostic::on_unimplemented(
        message = "this build cannot simulate kernels",
        note = "turn on the feature `sim` of `rhls`: under `[dev-dependencies]` for tests, or `[dependencies]` for a program"
    )]
    pub trait Simulation {}

    pub mod entry {
        #[cfg(rhls_synthesis)]
        pub use crate::entry::stream;
        pub use crate::entry::{borrow, give_back, read, slice, write};
    }
}

/// The items of the bindings that need the feature `board`.
#[cfg(feature = "board")]
#[doc(hidden)]
#[macro_export]
macro_rules! __board {
    ($($item:item)*) => { $($item)* };
}

/// The items of the bindings that need the feature `board`.
#[cfg(not(feature = "board"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __board {
    ($($item:item)*) => {};
}
