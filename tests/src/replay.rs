//! Turns a waveform from Verilator, which has two states, into a test bench for Icarus, which has four.
//!
//! The bench drives the recorded inputs, and fails unless each output has the recorded value whenever it means
//! something. An unknown value never matches.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;
use std::{fs, process};

use libtest_mimic::Failed;
use serde_json::Value;
use vcd::{Command, Parser};

use crate::succeeds;

/// The name that the waveform must have.
pub const WAVEFORM: &str = "run.vcd";

/// Replays the [`WAVEFORM`] in `folder` on the file `verilog` there, which `report.json` describes.
pub fn in_icarus(folder: &Path, verilog: &str) -> Result<(), Failed> {
    let report = serde_json::from_slice(&fs::read(folder.join("report.json"))?)?;
    let (vectors, bench) = test_bench(&report, &fs::read(folder.join(WAVEFORM))?)?;
    fs::write(folder.join("vectors.txt"), vectors)?;
    fs::write(folder.join("bench.v"), bench)?;
    let run =
        |program, arguments: &[&str]| succeeds(process::Command::new(program).current_dir(folder).args(arguments));
    run("iverilog", &["-g2005", "-o", "bench.vvp", verilog, "bench.v"])?;
    run("vvp", &["-n", "bench.vvp"])
}

/// The files `vectors.txt` and `bench.v`.
fn test_bench(report: &Value, waveform: &[u8]) -> Result<(String, String), Failed> {
    let ports: Vec<&Value> = list(&report["ports"]).filter(|port| port["name"] != "ap_clk").collect();
    let module = text(&report["module"]);
    let vectors = cycles(waveform, module, &ports)?;

    let (mut declarations, mut connections, mut recorded, mut bits) = (String::new(), String::new(), Vec::new(), 0);
    for port in ports {
        let (name, width) = (text(&port["name"]), port["width"].as_u64().ok_or("a port has no width")?);
        let value = if port["direction"] == "input" { format!(" = was__{name}") } else { String::new() };
        writeln!(declarations, "reg [{0}:0] was__{name}; wire [{0}:0] {name}{value};", width - 1)?;
        write!(connections, ", .{name}({name})")?;
        recorded.push(format!("was__{name}"));
        bits += width;
    }
    let mut checks = String::new();
    for (port, condition) in meanings(report) {
        let complaint = format!(r#"$fatal(1, "cycle %0d: {port} is %h, not %h", cycle__, {port}, was__{port})"#);
        writeln!(checks, "if (!ap_rst && {condition} && {port} !== was__{port}) {complaint};")?;
    }
    let (last, high, recorded) = (vectors.len() - 1, bits - 1, recorded.join(", "));
    let bench = format!(
        r#"module bench__;
        reg ap_clk;
        reg [{high}:0] vectors__ [0:{last}];
        integer cycle__;
        {declarations}
        {module} module__(.ap_clk(ap_clk){connections});
        initial begin
            $readmemb("vectors.txt", vectors__);
            for (cycle__ = 0; cycle__ <= {last}; cycle__ = cycle__ + 1) begin
                #1 ap_clk = 0;
                {{{recorded}}} = vectors__[cycle__];
                #1 {checks}
                ap_clk = 1;
            end
        end
        endmodule"#
    );
    Ok((vectors.join("\n"), bench))
}

/// The bits of `ports` in each cycle, just before the clock rises.
fn cycles(waveform: &[u8], module: &str, ports: &[&Value]) -> Result<Vec<String>, Failed> {
    let mut parser = Parser::new(waveform);
    let header = parser.parse_header()?;
    let instance = format!("{module}_0");
    let find =
        |port: &&Value| header.find_var(&["rhls_bench__", &instance, text(&port["name"])]).ok_or(format!("{port}?"));
    let variables = ports.iter().map(find).collect::<Result<Vec<_>, _>>()?;
    let (mut values, mut cycles) = (HashMap::new(), Vec::new());
    for command in parser {
        match command? {
            Command::ChangeScalar(code, value) => _ = values.insert(code, value.to_string()),
            Command::ChangeVector(code, value) => _ = values.insert(code, value.to_string()),
            Command::Timestamp(time) if time % 2 == 1 => {
                cycles
                    .push(variables.iter().map(|it| format!("{:0>1$}", values[&it.code], it.size as usize)).collect());
            }
            _ => {}
        }
    }
    Ok(cycles)
}

/// Each output, and the condition under which it means something.
fn meanings(report: &Value) -> Vec<(String, String)> {
    let was = |port: &Value| port.as_str().map_or("0".to_owned(), |name| format!("was__{name}"));
    let mut all = Vec::from(["ap_done", "ap_idle", "ap_ready"].map(|port| (port.to_owned(), "1".to_owned())));
    let mut add =
        |port: &Value, condition: &str| all.extend(port.as_str().map(|it| (it.to_owned(), condition.to_owned())));
    add(&report["trap"], "was__ap_done");
    add(&report["result"], &format!("was__ap_done && !{}", was(&report["trap"])));
    for connection in list(&report["arguments"]).chain(list(&report["globals"]).map(|global| &global["connection"])) {
        let hardware = &connection["hardware"];
        add(&hardware["output_valid"], "1");
        add(&hardware["output"], &was(&hardware["output_valid"]));
        for port in list(&hardware["ports"]) {
            let enable = was(&port["enable"]);
            add(&port["enable"], "1");
            add(&port["address"], &enable);
            add(&port["write_enable"], &enable);
            add(&port["write_data"], &format!("{enable} && &{}", was(&port["write_enable"])));
        }
    }
    for bus in list(&report["buses"]) {
        let (valid, write) = (was(&bus["request_valid"]), &bus["write"]["write"]);
        add(&bus["request_valid"], "1");
        [&bus["address"], &bus["strobe"], write].into_iter().for_each(|port| add(port, &valid));
        add(&bus["write"]["write_data"], &format!("{valid} && {} && &{}", was(write), was(&bus["strobe"])));
    }
    all
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().expect("the report has a name here")
}
