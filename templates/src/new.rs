//! The packages that `cargo rhls new` starts, without their manifests.

/// The path and the text of each file.
pub type Files = &'static [(&'static str, &'static str)];

/// A kernel in Rust.
pub const RUST: Files = &[
    ("src/kernels.rs", include_str!("../new/rust/kernels.rs")),
    ("build.rs", include_str!("../new/rust/build.rs")),
    ("src/lib.rs", concat!("pub mod kernels;\n\n", include_str!("../new/lib.rs"))),
];

/// A kernel in C.
pub const C: Files = &[
    ("kernels/dot.c", include_str!("../new/c/dot.c")),
    ("build.rs", include_str!("../new/c/build.rs")),
    ("src/lib.rs", include_str!("../new/lib.rs")),
];

/// A kernel in Rust whose stages are joined by streams.
pub const STREAM: Files = &[
    ("src/kernels.rs", include_str!("../new/stream/kernels.rs")),
    ("build.rs", include_str!("../new/rust/build.rs")),
    ("src/lib.rs", include_str!("../new/stream/lib.rs")),
];

/// A `no_std` library that calls a kernel through its driver.
pub const FIRMWARE: Files = &[
    ("src/kernels.rs", include_str!("../new/firmware/kernels.rs")),
    ("build.rs", include_str!("../new/rust/build.rs")),
    ("src/lib.rs", include_str!("../new/firmware/lib.rs")),
];
