//! Two networks of processes that run for ever.

pub mod radio;
pub mod udp;

/// The hardware of every kernel.
pub mod hw {
    rhls::include_kernels!("hw");
}
