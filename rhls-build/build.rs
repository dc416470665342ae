//! Records the platform that this crate runs on, which `cc` must be told outside a build script.

fn main() {
    let host = std::env::var("TARGET").expect("Cargo sets TARGET");
    println!("cargo::rustc-env=RHLS_HOST={host}");
    println!("cargo::rerun-if-changed=build.rs");
}
