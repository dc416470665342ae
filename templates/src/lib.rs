//! Files that rhls writes out for other tools to compile.

/// The name and the text of each of these files in a folder.
macro_rules! embed {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../", $folder, "/", $name)))),*]
    };
}

pub mod new_packages;
pub mod simulator;

/// The program that runs a C kernel natively for the Rust bindings.
pub const NATIVE_PROGRAM: &str = include_str!("../native_runner/native.c");

/// Those of [`HEADERS`] that run processes in software, for the simulator and that program.
pub const PROCESS_HEADERS: &[(&str, &str)] = embed!["kernel_headers": "rhls/processes.h", "rhls/queue.h"];

/// Runs the script of a Vitis project, and writes down its commands.
pub const TCL_RECORDER: &str = include_str!("../projects/record.tcl");

/// The built-in functions of OpenCL C.
pub const OPENCL_HEADER: &str = include_str!("../kernel_headers/rhls_opencl.h");

/// The headers that kernels can include, by name.
pub const HEADERS: &[(&str, &str)] = embed![
    "kernel_headers":
    "ap_axi_sdata.h",
    "ap_fixed.h",
    "ap_int.h",
    "ap_shift_reg.h",
    "ap_utils.h",
    "etc/ap_utils.h",
    "freestanding/algorithm",
    "freestanding/array",
    "freestanding/assert.h",
    "freestanding/cassert",
    "freestanding/cctype",
    "freestanding/cfloat",
    "freestanding/cinttypes",
    "freestanding/climits",
    "freestanding/cmath",
    "freestanding/cstddef",
    "freestanding/cstdint",
    "freestanding/cstdio",
    "freestanding/cstdlib",
    "freestanding/cstring",
    "freestanding/ctype.h",
    "freestanding/initializer_list",
    "freestanding/inttypes.h",
    "freestanding/iostream",
    "freestanding/limits",
    "freestanding/math.h",
    "freestanding/math_names.h",
    "freestanding/new",
    "freestanding/stdio.h",
    "freestanding/stdlib.h",
    "freestanding/string.h",
    "freestanding/sys/types.h",
    "freestanding/type_traits",
    "freestanding/utility",
    "hls_array_partition.h",
    "hls_burst_maxi.h",
    "hls_directio.h",
    "hls_fence.h",
    "hls_half.h",
    "hls_math.h",
    "hls_np_channel.h",
    "hls_print.h",
    "hls_stream.h",
    "hls_streamofblocks.h",
    "hls_task.h",
    "hls_vector.h",
    "hls_video.h",
    "hls_x_complex.h",
    "rhls.h",
    "rhls/arithmetic.h",
    "rhls/complex.h",
    "rhls/constants.h",
    "rhls/convert.h",
    "rhls/elementary.h",
    "rhls/fixed_math.h",
    "rhls/number.h",
    "rhls/operators.h",
    "rhls/parse.h",
    "rhls/print.h",
    "rhls/processes.h",
    "rhls/queue.h",
    "rhls/selection.h",
    "rhls_opencl.h",
    "utils/x_hls_utils.h",
];
