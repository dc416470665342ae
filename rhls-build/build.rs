//! Records the host, and compiles the `libm` crate to the bitcode that kernels get their math functions from.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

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

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/libm/exports.rs");
    // What this crate is compiled for is where it runs, and so where simulators run.
    println!("cargo::rustc-env=RHLS_HOST={}", env::var("TARGET")?);
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or("Cargo sets OUT_DIR")?);
    let bitcode = out_dir.join("libm.bc");
    // Most kernels need no libm, so only those that do hear of a failure.
    let failure = compile(&out_dir.join("libm"), &bitcode).err().map(|error| error.to_string());
    if failure.is_some() {
        fs::write(&bitcode, "")?;
    }
    Ok(fs::write(out_dir.join("libm.error"), failure.unwrap_or_default())?)
}

fn compile(package: &Path, bitcode: &Path) -> Result<(), Box<dyn Error>> {
    fs::create_dir_all(package)?;
    fs::write(package.join("Cargo.toml"), MANIFEST)?;
    fs::write(package.join("exports.rs"), include_str!("src/libm/exports.rs"))?;
    let mut cargo = Command::new(env::var_os("CARGO").ok_or("Cargo sets CARGO")?);
    // `libm` is a dependency of this crate too, so its source is at hand.
    cargo.args(["rustc", "--release", "--offline", "--target", &env::var("HOST")?, "--manifest-path"]);
    cargo.arg(package.join("Cargo.toml")).arg("--").arg(format!("--emit=llvm-bc={}", bitcode.display()));
    cargo.env("CARGO_TARGET_DIR", package.join("target")).env("CARGO_BUILD_BUILD_DIR", package.join("target"));
    cargo.env("CARGO_ENCODED_RUSTFLAGS", "-Cno-vectorize-loops\x1f-Cno-vectorize-slp");
    let output = cargo.env_remove("RUSTC_WORKSPACE_WRAPPER").output()?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}
