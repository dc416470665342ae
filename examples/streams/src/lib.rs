//! An image filter that streams, and two kernels that hide a memory latency of 100 cycles.

pub mod kernels;

/// The hardware of every kernel.
pub mod hw {
    rhls::include_kernels!("hw");
}
