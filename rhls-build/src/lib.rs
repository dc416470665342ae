//! Compiles kernels to Verilog from `build.rs`.
