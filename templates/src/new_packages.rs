//! The packages that `cargo rhls new` starts, without their manifests.

/// The path and the text of each file.
pub type Files = &'static [(&'static str, &'static str)];

/// A kernel in Rust.
pub const RUST: Files = &[
    ("src/kernels.rs", include_str!("../new_packages/rust/kernels.rs")),
    ("build.rs", include_str!("../new_packages/rust/build.rs")),
    ("src/lib.rs", concat!("pub mod kernels;\n\n", include_str!("../new_packages/lib.rs"))),
];

/// A kernel in C.
pub const C: Files = &[
    ("kernels/dot.c", include_str!("../new_packages/c/dot.c")),
    ("build.rs", include_str!("../new_packages/c/build.rs")),
    ("src/lib.rs", include_str!("../new_packages/lib.rs")),
];

/// A kernel in Rust whose stages are joined by streams.
pub const STREAM: Files = &[
    ("src/kernels.rs", include_str!("../new_packages/stream/kernels.rs")),
    ("build.rs", include_str!("../new_packages/rust/build.rs")),
    ("src/lib.rs", include_str!("../new_packages/stream/lib.rs")),
];

/// A `no_std` library that calls a kernel through its driver.
pub const FIRMWARE: Files = &[
    ("src/kernels.rs", include_str!("../new_packages/firmware/kernels.rs")),
    ("build.rs", include_str!("../new_packages/rust/build.rs")),
    ("src/lib.rs", include_str!("../new_packages/firmware/lib.rs")),
];

/// Two kernels, and a program that calls them on a board.
pub const BOARD: Files = &[
    ("src/kernels.rs", include_str!("../new_packages/board/kernels.rs")),
    ("build.rs", include_str!("../new_packages/rust/build.rs")),
    ("src/lib.rs", include_str!("../new_packages/board/lib.rs")),
    ("src/main.rs", include_str!("../new_packages/board/main.rs")),
];
