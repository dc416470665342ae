//! Holds Rust's iterators to the cycles and the area of the same program with indices.

use std::path::{Path, PathBuf};

use serde_json::Value;

/// The most that iterators may take, as a multiple of what indices do.
const LARGEST_RATIO: f64 = 1.2;

fn file(program: &str, extension: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("styles").join(program).with_extension(extension)
}

/// The cycles of a call, and the estimated LUTs.
fn cost(program: &str, style: &str) -> [f64; 2] {
    let folder = rhls_build::internal::scratch().unwrap();
    let mut command = rhls_tests::cargo_rhls();
    command.args(["cosim", "--json", "--top", style, &format!("-DSTYLE={style}"), "-o"]).arg(folder.path());
    let run: Value = rhls_tests::json(command.args([file(program, "rs"), file(program, "c")])).unwrap();
    let report: Value = serde_json::from_slice(&std::fs::read(folder.path().join("report.json")).unwrap()).unwrap();
    [&run["cycles"], &report["estimated_area"]["luts"]].map(|figure| figure.as_f64().unwrap())
}

fn compare(program: &str) {
    let (indexed, iterators) = (cost(program, "indexed"), cost(program, "iterators"));
    let is_near = indexed.iter().zip(iterators).all(|(indexed, iterators)| iterators <= LARGEST_RATIO * indexed);
    assert!(is_near, "cycles and LUTs: {indexed:?} with indices, {iterators:?} with iterators");
}

#[test]
fn a_network_of_iterators_costs_what_indices_do() {
    compare("network");
}

#[test]
fn a_radio_of_iterators_costs_what_indices_do() {
    compare("radio");
}
