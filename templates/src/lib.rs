//! Files that rhls writes out for other tools to compile.

pub mod new;
pub mod sim;

/// The program that runs a C kernel natively for the Rust bindings.
pub const NATIVE_PROGRAM: &str = include_str!("../bindings/native.c");

/// The built-in functions of OpenCL C.
pub const OPENCL_HEADER: &str = include_str!("../include/rhls_opencl.h");

/// The headers that kernels can include, by name.
pub const HEADERS: &[(&str, &str)] = &[("rhls.h", include_str!("../include/rhls.h")), ("rhls_opencl.h", OPENCL_HEADER)];
