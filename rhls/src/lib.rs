//! What kernels, tests and firmware import.
#![no_std]
