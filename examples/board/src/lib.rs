//! Kernels with values, arrays, slices, streams and a state, which firmware or a PC calls on a board.

#![no_std]

pub mod kernels;

/// Their Verilog, and the traits that a board implements.
pub mod hw {
    rhls::include_kernels!("hw");
}
