//! A synthesised module, in the JSON format of Yosys.

use std::collections::BTreeSet;

use rhls_compiler::Diagnostic;
use serde_json::{Map, Value, json};

use super::part::{Clock, FlipFlop};
use crate::error::{Error, Result};

/// What the names that Yosys makes up have in them.
const CELL_NAMES: [&str; 8] = ["_LUT", "_ALU_", "_DFF", "_CCU2C_", "_TRELLIS_", "_SB_", "_MULT18X18D_", "_DP16KD_"];

/// One flat module whose cells are the FPGA's.
pub(super) struct Netlist {
    name: String,
    module: Value,
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// The nets of a port or a wire. Its constant bits are strings, and are left out.
fn nets(wire: &Value) -> impl Iterator<Item = u64> {
    wire["bits"].as_array().into_iter().flatten().filter_map(Value::as_u64)
}

impl Netlist {
    pub(super) fn new(mut design: Value, top: &str) -> Result<Self> {
        let module = design.get_mut("modules").and_then(|modules| modules.get_mut(top)).map(Value::take);
        let module = module.ok_or_else(|| Error::new(format!("Yosys wrote no module `{top}`")))?;
        let is_submodule = |ty: &&str| {
            design["modules"]
                .get(ty)
                .is_some_and(|it| it["attributes"]["src"].as_str().is_some_and(|file| file.starts_with("design.v")))
        };
        let netlist = Self { name: top.to_owned(), module };
        if let Some(submodule) = netlist.cell_types().find(is_submodule) {
            return Err(Diagnostic::error(format!("cannot measure `{submodule}`, which Yosys did not flatten"))
                .help("give it a body, and no `keep_hierarchy` attribute")
                .into());
        }
        Ok(netlist)
    }

    pub(super) fn cell_types(&self) -> impl Iterator<Item = &str> {
        members(&self.module["cells"]).filter_map(|(_, cell)| cell["type"].as_str())
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = (&str, &Value)> {
        members(&self.module["cells"]).map(|(name, cell)| (name.as_str(), cell))
    }

    /// The wires that the Verilog declares, each with its nets. Yosys names others after the cells beside them.
    pub(super) fn declared_wires(&self) -> impl Iterator<Item = (&str, impl Iterator<Item = u64>)> {
        let is_declared = |(name, wire): &(&String, &Value)| {
            let is_from_design = wire["attributes"]["src"].as_str().is_some_and(|file| file.contains("design.v"));
            is_from_design && wire["hide_name"] == 0 && !CELL_NAMES.iter().any(|cell| name.contains(cell))
        };
        members(&self.module["netnames"]).filter(is_declared).map(|(name, wire)| (name.as_str(), nets(wire)))
    }

    /// The net that nextpnr calls `sum[3]`, or `carry`.
    pub(super) fn bit_of(&self, name: &str) -> Option<u64> {
        let indexed = name.strip_suffix(']').and_then(|name| name.rsplit_once('['));
        let (wire, index) = indexed.and_then(|(wire, index)| Some((wire, index.parse().ok()?))).unwrap_or((name, 0u64));
        let wire = &self.module["netnames"][wire];
        wire["bits"][index.checked_sub(wire["offset"].as_u64().unwrap_or(0))? as usize].as_u64()
    }

    /// The nets that a cell drives. nextpnr adds to the name of one that it splits or packs.
    pub(super) fn outputs_of(&self, name: &str) -> impl Iterator<Item = u64> {
        let stems = [Some(name), name.rsplit_once('$').map(|it| it.0), name.rsplit_once('_').map(|it| it.0)];
        let cell = stems.into_iter().flatten().find_map(|stem| self.module["cells"].get(stem)).unwrap_or(&Value::Null);
        let outputs = members(&cell["connections"]).filter(|(port, _)| cell["port_directions"][port] == "output");
        outputs.flat_map(|(_, bits)| bits.as_array().into_iter().flatten().filter_map(Value::as_u64))
    }

    /// A design in which flip-flops drive each input and load each output, and whose only port is the clock.
    ///
    /// nextpnr does not time paths from and to ports. A flip-flop that feeds itself needs no pin, and can be placed
    /// anywhere.
    pub(super) fn between_flip_flops(&self, clock_port: &str, flip_flop: &FlipFlop, way_in: Clock) -> Result<Value> {
        let mut module = self.module.clone();
        let ports = module["ports"].take();
        let Some(clock) = nets(&ports[clock_port]).next() else {
            let message = format!("`{}` has no port `{clock_port}`", self.name);
            return Err(Diagnostic::error(message).help("name its clock with `--clock-port`").into());
        };
        let nets_of = |direction: &str| -> BTreeSet<u64> {
            let matching = members(&ports).filter(|(name, port)| *name != clock_port && port["direction"] == direction);
            matching.flat_map(|(_, port)| nets(port)).collect()
        };
        let unused = members(&self.module["netnames"]).flat_map(|(_, wire)| nets(wire)).max().unwrap_or(clock) + 1;
        let drivers = nets_of("input").into_iter().map(|net| (net, net));
        let loads = nets_of("output").into_iter().zip(unused + 1..);

        let FlipFlop { cell, clock: clock_pin, data, parameters } = *flip_flop;
        let parameters: Map<_, _> = parameters.iter().map(|(name, value)| (name.to_string(), json!(value))).collect();
        for (from, to) in drivers.chain(loads) {
            module["cells"][format!("$outside${to}")] = json!({
                "type": cell,
                "parameters": parameters,
                "port_directions": { clock_pin: "input", data: "input", "Q": "output" },
                "connections": { clock_pin: [clock], data: [from], "Q": [to] },
            });
        }
        module["ports"] = json!({ clock_port: ports[clock_port] });
        if let Clock::Pin(_) = way_in {
            module["ports"][clock_port]["bits"] = json!([unused]);
            module["netnames"][clock_port]["bits"] = json!([unused]);
            module["cells"]["$outside$clock"] = json!({
                "type": "IBUF",
                "port_directions": { "I": "input", "O": "output" },
                "connections": { "I": [unused], "O": [clock] },
            });
        }
        Ok(json!({ "modules": { &self.name: module } }))
    }
}
