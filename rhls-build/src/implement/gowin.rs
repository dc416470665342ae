//! Makes nextpnr time all paths of a Gowin design.
//!
//! It times no path through a cell `LUT1`, `LUT2` or `LUT3`. Nor does it through the LUT that it adds in front of a flip-flop
//! which has none.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

/// Changes nothing that `module` does, or that it takes of the FPGA.
pub(super) fn show_all_paths(module: &mut Value) {
    let cells = module["cells"].as_object_mut().expect("a module has cells");
    put_luts_before_flip_flops(cells);
    cells.values_mut().for_each(widen_lut);
}

/// The table repeats, so the inputs that are left open do not matter.
fn widen_lut(cell: &mut Value) {
    let Some(inputs) = (1..4).find(|inputs| cell["type"] == format!("LUT{inputs}")) else { return };
    let table = format!("{:0>16}", cell["parameters"]["INIT"].as_str().unwrap_or_default());
    cell["parameters"]["INIT"] = json!(table[table.len() - (1 << inputs)..].repeat(16 >> inputs));
    cell["type"] = json!("LUT4");
}

fn put_luts_before_flip_flops(cells: &mut Map<String, Value>) {
    let ports = cells.values().filter_map(|cell| cell["connections"].as_object()).flat_map(|ports| ports.values());
    let mut unused = ports.filter_map(Value::as_array).flatten().filter_map(Value::as_u64).max().unwrap_or(1) + 1;
    let is = |cell: &Value, prefix: &str| cell["type"].as_str().is_some_and(|ty| ty.starts_with(prefix));
    let output = |cell: &Value| cell["connections"][if is(cell, "ALU") { "SUM" } else { "F" }][0].as_u64();
    let mut unpaired: HashSet<u64> =
        cells.values().filter(|it| is(it, "LUT") || is(it, "ALU")).filter_map(output).collect();

    let mut added = Vec::new();
    for flip_flop in cells.values_mut().filter(|cell| is(cell, "DFF")) {
        let data = &mut flip_flop["connections"]["D"];
        if data[0].as_u64().is_some_and(|net| !unpaired.remove(&net)) {
            let lut = json!({
                "type": "LUT1",
                "parameters": { "INIT": "10" },
                "port_directions": { "I0": "input", "F": "output" },
                "connections": { "I0": std::mem::replace(data, json!([unused])), "F": [unused] },
            });
            added.push((format!("$before${unused}"), lut));
            unused += 1;
        }
    }
    cells.extend(added);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_flip_flop_gets_a_wide_lut_of_its_own() {
        let flip_flop = |output: u64| json!({ "type": "DFF", "connections": { "D": [4], "Q": [output] } });
        let gate = json!({ "type": "LUT2", "parameters": { "INIT": "1000" }, "connections": { "I0": [2], "I1": [3], "F": [4] } });
        let mut module = json!({ "cells": { "first": flip_flop(5), "gate": gate, "second": flip_flop(6) } });
        show_all_paths(&mut module);
        let cells = &module["cells"];
        assert_eq!([&cells["first"]["connections"]["D"][0], &cells["second"]["connections"]["D"][0]], [4, 7]);
        assert_eq!(cells["gate"]["parameters"]["INIT"], "1000100010001000");
        assert_eq!(cells["$before$7"]["parameters"]["INIT"], "1010101010101010");
        assert_eq!([&cells["gate"]["type"], &cells["$before$7"]["type"]], ["LUT4"; 2]);
    }
}
