//! Runs the benchmark, for its co-simulations and its cycle counts. Times and areas are not judged.

use std::process::Command;

#[test]
fn every_design_agrees_with_its_source_and_unrolling_pays() {
    let output = Command::new(env!("CARGO_BIN_EXE_benchmark")).output().unwrap();
    let tables = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{tables}{}", String::from_utf8_lossy(&output.stderr));

    let unrolled = tables.lines().skip_while(|line| !line.contains("unrolled by 8")).skip(2);
    let speed_up = |row: &str| row.split('|').nth(3)?.trim().parse::<f64>().ok();
    let speed_ups: Vec<f64> = unrolled.map_while(speed_up).collect();
    assert!(speed_ups.len() == 4 && speed_ups.iter().all(|&times| times >= 7.0), "{tables}");
}
