//! Files that rhls writes out for other tools to compile.

pub mod sim;

/// The built-in functions of OpenCL C.
pub const OPENCL_HEADER: &str = include_str!("../include/rhls_opencl.h");

/// The headers that kernels can include, by name.
pub const HEADERS: &[(&str, &str)] = &[("rhls.h", include_str!("../include/rhls.h")), ("rhls_opencl.h", OPENCL_HEADER)];
