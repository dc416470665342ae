//! Runs a slice of the throughput benchmark, for its co-simulations, its cycle counts and its estimated areas.

use std::process::Command;

#[test]
fn plain_kernels_come_near_their_limits_within_the_budget() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_throughput"));
    let output =
        command.args(["filter_2d", "filter_axi", "matrix_16", "matrix_float", "vector_float"]).output().unwrap();
    let table = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{table}{}", String::from_utf8_lossy(&output.stderr));

    let ratio = |row: &str| row.split('|').nth(5)?.trim().parse::<f64>().ok();
    let ratios: Vec<f64> = table.lines().filter_map(ratio).collect();
    assert!(ratios.len() == 5 && ratios.iter().all(|ratio| *ratio <= 2.0), "{table}");
}
