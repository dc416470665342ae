//! The estimate of area against what Yosys and nextpnr measure.

use rhls_compiler::report::{Area, Report};
use rhls_tests::{cargo_rhls, json, root};

/// Fails unless the LUTs are within `percent` and the blocks are exact. Gives what was measured.
fn compare(top: &str, device: &str, percent: u64) -> Area {
    let command = |subcommand: &str| {
        let mut command = cargo_rhls();
        command.args([subcommand, "--json", "--clock-mhz", "25", "--top", top, "--device", device]);
        command.arg(root().join("estimate/kernels.c"));
        command
    };
    let output = tempfile::tempdir().unwrap();
    let estimate = json::<Report>(command("synth").arg("-o").arg(output.path())).unwrap().estimated_area;
    let measured: Area = json(&mut command("impl")).unwrap();

    assert_eq!([estimate.dsps, estimate.brams], [measured.dsps, measured.brams], "{estimate:?} and {measured:?}");
    assert!(100 * estimate.luts.abs_diff(measured.luts) <= percent * measured.luts, "{estimate:?} and {measured:?}");
    measured
}

#[test]
fn each_family_is_estimated_in_its_own_cells() {
    // For the 7-series Yosys spends LUTs on functions of seven and eight inputs, which the estimate knows nothing of.
    let measured = [compare("weigh", "ecp5-25k", 20), compare("weigh", "ice40-up5k", 20), compare("weigh", "xc7", 30)];
    assert_eq!(measured.map(|area| area.dsps), [1, 1, 1]);
    assert_eq!(measured.map(|area| area.brams), [2, 4, 2]);
}

#[test]
fn adapters_are_counted_and_a_master_of_three_ports_takes_no_dsp_block() {
    assert_eq!(compare("add_on_bus", "ecp5-25k", 20).dsps, 0);
}
