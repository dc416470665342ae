//! Runs the Verilog of a kernel from Rust. This module needs the feature `sim`.
//!
//! [`include_kernels!`](crate::include_kernels) declares a struct for each kernel, whose `call` gives a [`Run`] or an
//! [`Error`]. Hardware and native C only ever see copies of the arguments, so neither can harm the caller's memory.

mod abi;
mod board;
mod bus;
mod compare;
mod error;
mod events;
mod hardware;
mod instance;
mod native;
mod region;

use std::boxed::Box;
use std::vec::Vec;

pub use bus::Bus;
pub use error::{Error, ErrorKind, Location};

/// One finished call of the hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run<T> {
    /// What the kernel returned.
    pub value: T,
    /// Clock cycles from start to done, both included.
    pub cycles: u64,
}

/// What may be passed for a C pointer to `T`: one value, an array, a slice or a vector.
pub trait Elements<T> {
    /// The elements that the pointer may reach.
    fn elements(&self) -> &[T];
    /// The same, to write to.
    fn elements_mut(&mut self) -> &mut [T];
}

impl<T> Elements<T> for T {
    fn elements(&self) -> &[T] {
        std::slice::from_ref(self)
    }

    fn elements_mut(&mut self) -> &mut [T] {
        std::slice::from_mut(self)
    }
}

macro_rules! sequences {
    ($($ty:ty $(, const $length:ident)?;)*) => {$(
        impl<T $(, const $length: usize)?> Elements<T> for $ty {
            fn elements(&self) -> &[T] {
                self
            }

            fn elements_mut(&mut self) -> &mut [T] {
                self
            }
        }
    )*};
}

sequences!([T]; [T; N], const N; Vec<T>; Box<[T]>;);

/// What generated code uses. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use std::path::Path;
    pub use std::thread_local;

    pub use super::abi::{Region, Simulator};
    pub use super::instance::{Instance, Model};
    pub use super::region::{Extent, Role};
}

/// The methods that every simulated kernel has.
#[doc(hidden)]
#[macro_export]
macro_rules! __simulator {
    ($name:ident $(, $globals:ident)?) => {
        impl $name {
            /// The hardware as it is at power-on. Instances are independent, and may run on parallel threads.
            pub fn new() -> Self {
                Self {
                    instance: $crate::sim::__private::Instance::new(Self::model()),
                    $($globals: ::core::default::Default::default(),)?
                }
            }

            /// Makes a call fail once it has taken this many cycles.
            #[must_use]
            pub fn max_cycles(mut self, cycles: u64) -> Self {
                self.instance.max_cycles = cycles;
                self
            }

            /// Makes memory ports answer after this many cycles, and resets the hardware.
            #[must_use]
            pub fn memory_latency(mut self, cycles: u32) -> Self {
                self.instance.configure().memory_latency = cycles;
                self
            }

            /// Makes memory ports and streams stall at random, drawn from `seed`, and resets the hardware.
            #[must_use]
            pub fn random_stalls(mut self, seed: u64) -> Self {
                self.instance.configure().stall_seed = ::core::option::Option::Some(seed);
                self
            }

            /// Resets the hardware, and records every call from now on in a file, which is complete once the instance is
            /// dropped. Its name ends in `.fst` or `.vcd`, as `Build::waveforms` says.
            #[must_use]
            pub fn waveform(mut self, path: impl ::core::convert::AsRef<$crate::sim::__private::Path>) -> Self {
                self.instance.configure().waveform = ::core::option::Option::Some(path.as_ref().into());
                self
            }

            /// Asserts the reset in this cycle of the next call, counted from 1. Unless that call has ended by then, it
            /// fails with the kind `Reset`. Shared globals keep what it has written.
            pub fn reset_at(&mut self, cycle: u64) {
                self.instance.reset_at(cycle);
            }

            /// Overwrites the first elements of the argument or shared global `name` just before this cycle of the
            /// next `call`, counted from 1, as the world changes a `volatile`.
            pub fn change_at<T: $crate::Value>(&mut self, cycle: u64, name: &str, values: &[T]) {
                self.instance.change_at(cycle, name, values);
            }

            /// Asserts the reset of the hardware. The software's statics and the shared globals get their initial values.
            pub fn reset(&mut self) {
                self.instance.reset();
                $(self.$globals = ::core::default::Default::default();)?
            }
        }

        impl ::core::default::Default for $name {
            fn default() -> Self {
                Self::new()
            }
        }
    };
}

/// The unsafe parts of the bindings. Coming from here, they are accepted by a crate that forbids `unsafe`.
#[doc(hidden)]
#[macro_export]
macro_rules! __foreign {
    (link $library:literal $($system_library:literal)*) => {
        #[link(name = $library, kind = "static")]
        $(#[link(name = $system_library)])*
        unsafe extern "C" {}
    };
    (simulator $symbol:ident) => {{
        unsafe extern "C" {
            safe static $symbol: $crate::sim::__private::Simulator;
        }
        &$symbol
    }};
    ($instance:expr, $method:ident::<$result:ty>($regions:ident)) => {
        // SAFETY: the generator makes the regions and the simulator from one signature.
        unsafe { $instance.$method::<$result>($regions) }
    };
}
