//! A seeded slice of the random programs.

use std::process::Command;

use rhls_build::internal::scratch;

fn passes(source: &str, count: u32) {
    let failures = scratch().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_differential"));
    let output =
        command.args([source, "--count", &count.to_string(), "--output"]).arg(failures.path()).output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(printed.ends_with(", 0 failed\n") && printed.contains(": passed\n"), "{printed}");
}

#[test]
fn csmith() {
    passes("csmith", 6);
}

#[test]
fn loops_in_c() {
    passes("c", 6);
}

#[test]
fn loops_in_rust() {
    passes("rust", 2);
}

#[test]
fn overlapping_pointers() {
    passes("overlap", 3);
}

#[test]
fn rounds() {
    passes("rounds", 4);
}

#[test]
fn numbers_of_vitis() {
    passes("numbers", 2);
}

#[test]
fn regular_nests() {
    passes("nests", 3);
}

#[test]
fn networks() {
    passes("networks", 4);
}
