//! CRC-32 for firmware: this crate is `no_std`, and only its tests need Verilator.

#![no_std]

pub mod kernels;
