//! The C++ that simulates a kernel.

/// The name and text of each file. They belong in one folder.
pub const FILES: &[(&str, &str)] = embed![
    "sim":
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
    "hardware.h",
    "lanes.h",
    "memory_port.h",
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
