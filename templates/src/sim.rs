//! The C++ that simulates a kernel.

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../sim/", $name)))),*]
    };
}

/// The name and text of each file. They belong in one folder.
pub const FILES: &[(&str, &str)] = embed![
    "abi.h",
    "arguments.h",
    "axi.h",
    "bus_memory.h",
    "byte_map.h",
    "compare.h",
    "cosim.cpp",
    "describe.h",
    "engine.cpp",
    "engine.h",
    "lanes.h",
    "model.h",
    "overlay.h",
    "pin.h",
    "ports.h",
    "probes.h",
    "profile.cpp",
    "runtime.cpp",
    "shell.h",
    "shell_model.h",
    "streams.h",
    "verilator.h",
    "waveform.h",
    "wishbone.h",
];
