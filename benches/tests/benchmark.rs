//! Runs the benchmark, for its co-simulations, its cycle counts and its estimated areas. Times are not judged.

use std::process::Command;

#[test]
fn every_design_agrees_with_its_source_and_none_is_worse_than_recorded() {
    let output = Command::new(env!("CARGO_BIN_EXE_benchmark")).arg("--check").output().unwrap();
    let tables = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{tables}{}", String::from_utf8_lossy(&output.stderr));

    let unrolled = tables.lines().skip_while(|line| !line.contains("unrolled by 8")).skip(2);
    let speed_up = |row: &str| row.split('|').nth(3)?.trim().parse::<f64>().ok();
    let speed_ups: Vec<f64> = unrolled.map_while(speed_up).collect();
    assert!(speed_ups.len() == 4 && speed_ups.iter().all(|&times| times >= 7.0), "{tables}");
}

/// Between them these have a block RAM that is written and read, a DSP block, and a pipeline with a recurrence.
#[test]
fn icarus_and_the_netlist_agree_with_the_source() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_benchmark"));
    let output = command.args(["--as-built", "edit_distance", "sparse_dot"]).output().unwrap();
    let table = String::from_utf8(output.stdout).unwrap();
    assert_eq!(table.matches("| passed | passed |").count(), 2, "{table}{}", String::from_utf8_lossy(&output.stderr));
}
