//! Tells `rhls-build` whether the `sim` feature is on, which a dependent's build script cannot otherwise see.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(rhls_synthesis)");
    println!("cargo::metadata=sim={}", cfg!(feature = "sim"));
}
