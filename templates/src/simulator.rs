//! The C++ that simulates a kernel.

/// The name and text of each file. They belong in one folder.
pub const FILES: &[(&str, &str)] = embed![
    "simulator":
    "abi.h",
    "arguments.h",
    "axi.h",
    "bus_memory.h",
    "byte_map.h",
    "capture.h",
    "compare.h",
    "cosim.cpp",
    "describe.h",
    "engine.cpp",
    "engine.h",
    "gaps.h",
    "hardware.h",
    "lanes.h",
    "lead.h",
    "memory_port.h",
    "model.h",
    "native_processes.h",
    "overlay.h",
    "patience.h",
    "pin.h",
    "ports.h",
    "probes.h",
    "profile.cpp",
    "ram.h",
    "ram_bounds.h",
    "replay.h",
    "runtime.cpp",
    "shell.h",
    "shell_model.h",
    "statics.h",
    "streams.h",
    "trace.h",
    "unset.h",
    "verilator.h",
    "waveform.h",
    "wishbone.h",
];

/// The one of them that the bindings' native program needs too.
pub const UNSET_HEADER: &str = include_str!("../simulator/unset.h");
