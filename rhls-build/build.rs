//! Records the host, and compiles the `libm` crate to the bitcode that kernels get their math functions from.

#[path = "src/libm/package.rs"]
mod package;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/libm");
    // What this crate is compiled for is where it runs, and so where simulators run.
    println!("cargo::rustc-env=RHLS_HOST={}", env::var("TARGET")?);
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or("Cargo sets OUT_DIR")?).join("libm");
    let cargo = PathBuf::from(env::var_os("CARGO").ok_or("Cargo sets CARGO")?);
    // `libm` is a dependency of this crate too, so its source is at hand.
    let output = package::command(&cargo, &env::var("HOST")?, &folder, true)?.output()?;
    if !output.status.success() {
        // Most kernels need no libm. One that does tries again, with the configuration of its own package.
        fs::write(folder.join(package::OUTPUT), "")?;
    }
    Ok(())
}
