//! The package that compiles the `libm` crate to bitcode. The build script has this module too.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

/// Optimising for size keeps the large helpers out of line, so that hardware can share them.
const MANIFEST: &str = r#"
[workspace]

[package]
name = "rhls-libm"
edition = "2024"

[lib]
path = "exports.rs"
crate-type = ["staticlib"]

[dependencies]
libm = { version = "0.2.16", default-features = false }

[profile.release]
opt-level = "s"
lto = "fat"
panic = "abort"
codegen-units = 1
debug = false
debug-assertions = false
overflow-checks = false
"#;

/// The file in the package's folder that [`command`] writes.
pub(crate) const OUTPUT: &str = "libm.bc";

pub(crate) const FILES: [(&str, &str); 3] =
    [("Cargo.toml", MANIFEST), ("exports.rs", include_str!("exports.rs")), ("complex.rs", include_str!("complex.rs"))];

/// Writes the package in `folder`, and gives the command that compiles it for `host`.
pub(crate) fn command(cargo: &Path, host: &str, folder: &Path, is_offline: bool) -> io::Result<Command> {
    fs::create_dir_all(folder)?;
    for (name, text) in FILES {
        fs::write(folder.join(name), text)?;
    }
    let mut command = Command::new(cargo);
    command.args(["rustc", "--release", "--target", host]).args(is_offline.then_some("--offline"));
    command.arg("--manifest-path").arg(folder.join("Cargo.toml"));
    command.arg("--").arg(format!("--emit=llvm-bc={}", folder.join(OUTPUT).display()));
    command.env("CARGO_TARGET_DIR", folder.join("target")).env("CARGO_BUILD_BUILD_DIR", folder.join("target"));
    command.env("CARGO_ENCODED_RUSTFLAGS", "-Cno-vectorize-loops\x1f-Cno-vectorize-slp");
    command.env_remove("RUSTC_WORKSPACE_WRAPPER");
    Ok(command)
}
