//! What users have stored with a release still opens whole. The files in `tests/stored/` never change.

use std::fs;
use std::path::PathBuf;

use rhls_compiler::report::Report;
use rhls_tests::{cargo_rhls, json, root};
use serde_json::Value;

fn folder() -> PathBuf {
    root().join("stored/version_1")
}

/// Checks that `new` has each field of `old` with its value. It may have more.
fn assert_keeps(old: &Value, new: &Value, path: &str) {
    match (old, new) {
        (Value::Object(fields), Value::Object(_)) => {
            for (key, value) in fields {
                assert_keeps(
                    value,
                    new.get(key).unwrap_or_else(|| panic!("no {path}.{key}")),
                    &format!("{path}.{key}"),
                );
            }
        }
        (Value::Array(items), Value::Array(new_items)) if items.len() == new_items.len() => {
            for (index, (item, new_item)) in items.iter().zip(new_items).enumerate() {
                assert_keeps(item, new_item, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(old, new, "at {path}"),
    }
}

#[test]
fn a_report_of_version_1_is_read_whole() {
    let stored: Value = serde_json::from_slice(&fs::read(folder().join("report.json")).unwrap()).unwrap();
    let kernels = stored["kernels"].as_array().unwrap();
    assert_eq!(kernels.len(), 2);
    for kernel in kernels {
        let report: Report = serde_json::from_value(kernel.clone()).unwrap();
        assert_keeps(kernel, &serde_json::to_value(report).unwrap(), "report");
    }
}

#[test]
fn settings_of_version_1_still_apply() {
    let output = tempfile::tempdir().unwrap();
    let mut synth = cargo_rhls();
    synth.current_dir(folder()).args(["synth", "kernels.c", "--top", "plain", "--json", "-o"]).arg(output.path());
    let report: Value = json(&mut synth).unwrap();
    assert_eq!(report["clock_mhz"], 125.0);
    assert_eq!(report["device"], "ecp5-45k");
    assert_eq!(report["arguments"][0]["hardware"]["banks"], 2);
    assert_eq!(report["buses"].as_array().unwrap().len(), 1);
}

#[test]
fn timing_of_version_1_still_applies() {
    let steps = |clock_mhz: &str| {
        let output = tempfile::tempdir().unwrap();
        let mut synth = cargo_rhls();
        synth.current_dir(folder()).args(["synth", "kernels.c", "--top", "plain", "--device", "ecp5-25k", "-o"]);
        rhls_tests::run(synth.arg(output.path()).args(["--clock-mhz", clock_mhz])).unwrap();
        fs::read_to_string(output.path().join("plain.v")).unwrap().matches("_step").count()
    };
    // The file keeps most of each cycle back at one of these clocks.
    assert!(steps("50") > steps("51"));
}
