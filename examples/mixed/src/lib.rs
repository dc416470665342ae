//! Rust and C kernels side by side. `tests/` shows what the bindings can do.

pub mod kernels;

/// The hardware of every kernel.
pub mod hw {
    rhls::include_kernels!("hw");
}

#[cfg(doctest)]
#[doc = include_str!("../../../rhls/src/include_kernels.md")]
mod include_kernels_example {}
