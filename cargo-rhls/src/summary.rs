//! The short form of a report, for the terminal.

use std::path::Path;

use rhls_build::internal::is_host;
use rhls_compiler::Span;
use rhls_compiler::interface::{Connection, Hardware, Interface, bank_depth};
use rhls_compiler::report::{Area, Buffer, Iterations, Loop, Memory, Nest, Report, Unrolled};

use crate::text::table;

/// Tables of the ports, memories, nests, loops and area of the kernel whose Verilog is at `path`.
pub(crate) fn of(report: &Report, path: &Path) -> String {
    let interface = &report.interface;
    let latency = match report.latency {
        Some(cycles) if report.has_overlap_copy => format!("at most {cycles} cycles unless pointers overlap"),
        Some(cycles) => format!("at most {cycles} cycles"),
        None => "latency not bounded".to_owned(),
    };
    let mut title = format!("{}: module {}, {} MHz, {latency}", path.display(), interface.module, report.clock_mhz);
    if interface.calls_overlap {
        title += ", calls overlap";
    }
    if !is_host(&report.target) {
        title += &format!(", for {}", report.target);
    }
    let Area { luts, ffs, dsps, brams } = report.estimated_area;
    let area = ["estimate".to_owned(), luts.to_string(), ffs.to_string(), dsps.to_string(), brams.to_string()];
    let overlap = report.overlap.iter().map(|measure| [measure.clone()]);
    let tables = [
        table(["port", "hardware", "why"], ports(interface)),
        table(["pointers may overlap; `restrict` saves this"], overlap),
        table(["to save area"], report.economies.iter().map(|measure| [measure.clone()])),
        table(["memory", "kind", "words", "bits"], report.memories.iter().map(memory_row)),
        table(["nest", "lanes", "shape", "limit"], report.nests.iter().map(nest_row)),
        table(
            ["loop", "trips", "II", "iteration", "cycles", "limit", "dynamic, because"],
            report.loops.iter().map(loop_row),
        ),
        table(["area", "LUTs", "flip-flops", "DSPs", "block RAMs"], [area]),
    ];
    [title].into_iter().chain(tables.into_iter().flatten()).collect::<Vec<_>>().join("\n\n")
}

/// The name, the hardware and the reason for it, of each argument and shared global.
pub(crate) fn ports(interface: &Interface) -> impl Iterator<Item = [String; 3]> {
    interface.connections().map(|connection| port_row(connection, interface))
}

fn port_row(connection: &Connection, interface: &Interface) -> [String; 3] {
    let hardware = match &connection.hardware {
        Hardware::Wires { input, output, .. } => {
            let port = interface.ports.iter().find(|port| [input, output].contains(&&Some(port.name.clone())));
            let bits = port.map_or(0, |port| port.width);
            match (input, output) {
                (Some(_), Some(_)) => format!("{bits}-bit input and output"),
                (Some(_), None) => format!("{bits}-bit input"),
                (None, Some(_)) => format!("{bits}-bit output"),
                (None, None) => "unused".to_owned(),
            }
        }
        Hardware::Ram { ports, .. } if ports.is_empty() => "unused".to_owned(),
        Hardware::Ram { word_bytes, depth, banks: 1, ports, .. } => {
            format!("{}-port RAM, {depth} x {}", ports.len(), word_bytes * 8)
        }
        Hardware::Ram { word_bytes, depth, banks, run, reshaped: true, ports, .. } => {
            let words = bank_depth(*depth, *banks, *run);
            format!("{}-port RAM, {words} x {}", ports.len(), word_bytes * 8 * banks)
        }
        Hardware::Ram { word_bytes, depth, banks, .. } => format!("RAM in {banks} banks, {depth} x {}", word_bytes * 8),
        Hardware::Stream { port: None } => "unused".to_owned(),
        Hardware::Stream { port: Some(port) } => format!("{:?} stream", port.direction).to_lowercase(),
        Hardware::Memory { bus: Some(bus), .. } => format!("memory port {bus}"),
        Hardware::Memory { bus: None, .. } => "address".to_owned(),
        Hardware::Adapter(adapter) => adapter.describe(interface.shell.as_ref()),
    };
    [connection.name.clone(), hardware, connection.reason.clone()]
}

pub(crate) fn memory_row(memory: &Memory) -> [String; 4] {
    [memory.name.clone(), memory.kind.replace('_', " "), memory.depth.to_string(), memory.width.to_string()]
}

fn place(span: Option<&Span>) -> String {
    let Some(span) = span else { return "?".to_owned() };
    format!("{}:{}", Path::new(&*span.file).file_name().unwrap_or_default().display(), span.line)
}

fn nest_row(nest: &Nest) -> [String; 4] {
    let line = |span: &Option<Span>| span.as_ref().map_or("?".to_owned(), |span| span.line.to_string());
    let mut parts: Vec<String> = nest.fused.iter().map(|span| format!("fused with line {}", span.line)).collect();
    for Unrolled { span, trip_count, factor } in &nest.unrolled {
        parts.push(format!("{factor} of {trip_count} at line {}", line(span)));
    }
    if let Some(Iterations { span, iterations }) = &nest.tile {
        let form = if *iterations == 1 { "the loop".to_owned() } else { format!("tiles of {iterations}") };
        parts.push(format!("{form} at line {} outermost", line(span)));
    }
    for Buffer { name, banks } in &nest.buffers {
        parts.push(format!("`{name}` in {banks} {}", if *banks == 1 { "buffer" } else { "banks" }));
    }
    parts.extend(nest.line_buffers.iter().map(|name| format!("`{name}` in a line buffer")));
    for Iterations { span, iterations } in &nest.built_for {
        parts.push(format!("for up to {iterations} at line {}", line(span)));
    }
    [place(nest.span.as_ref()), nest.lanes.to_string(), parts.join(", "), nest.limit.clone()]
}

fn loop_row(loop_: &Loop) -> [String; 7] {
    let number = |value: Option<u64>| value.map_or("-".to_owned(), |value| value.to_string());
    let merged: String = loop_.merged.iter().rev().map(|outer| format!(" in {}", outer.line)).collect();
    let interleaved = loop_.interleaved.map(|runs| format!(", {runs} at a time")).unwrap_or_default();
    [
        "  ".repeat(loop_.depth as usize) + &place(loop_.span.as_ref()) + &merged + &interleaved,
        number(loop_.trip_count),
        number(loop_.ii.map(u64::from)),
        number(loop_.iteration_latency),
        number(loop_.latency),
        loop_.limit.clone().unwrap_or_default(),
        loop_.dynamic.clone().unwrap_or_default(),
    ]
}
