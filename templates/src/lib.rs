//! Files that rhls writes out for other tools to compile.

/// The name and the text of each of these files in a folder.
macro_rules! embed {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../", $folder, "/", $name)))),*]
    };
}

pub mod new;
pub mod sim;

/// The program that runs a C kernel natively for the Rust bindings.
pub const NATIVE_PROGRAM: &str = include_str!("../bindings/native.c");

/// The built-in functions of OpenCL C.
pub const OPENCL_HEADER: &str = include_str!("../include/rhls_opencl.h");

/// The headers that kernels can include, by name.
pub const HEADERS: &[(&str, &str)] = embed![
    "include":
    "ap_axi_sdata.h",
    "ap_fixed.h",
    "ap_int.h",
    "etc/ap_utils.h",
    "hls_array_partition.h",
    "hls_burst_maxi.h",
    "hls_fence.h",
    "hls_math.h",
    "hls_print.h",
    "hls_stream.h",
    "hls_streamofblocks.h",
    "hls_task.h",
    "hls_vector.h",
    "rhls.h",
    "rhls/convert.h",
    "rhls/number.h",
    "rhls/operators.h",
    "rhls/selection.h",
    "rhls_opencl.h",
];
