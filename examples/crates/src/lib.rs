//! Hardware from crates that were not written for it.

#![no_std]

pub mod kernels;
