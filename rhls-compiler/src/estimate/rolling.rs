//! Says roughly how many LUTs it saves to roll a repeat into a loop, and how much time that costs.

use std::collections::{BTreeSet, HashMap};

use crate::analysis::repeats::routing::{Route, Routing, Source};
use crate::analysis::repeats::{Column, Repeat};
use crate::base::logic::{Kind, Pure, Value};
use crate::device::Prices;
use crate::device::timing::Timing;
use crate::ir::{Graph, MemoryId, MemoryKind, Op};

/// A gate mostly shares its LUT with another.
const LUTS_OF_GATE: f64 = 0.5;
/// A flip-flop mostly sits in the cell of a LUT that is used anyway.
const LUTS_OF_FLIP_FLOP: f64 = 0.25;
/// A DSP block is about as large a share of a device as so many LUTs.
const LUTS_OF_DSP_BLOCK: u64 = 500;

/// Negative if the loop is the larger.
pub(crate) fn saving(graph: &Graph, repeat: &Repeat, routing: &Routing, prices: &Prices) -> f64 {
    let mut saving = 0.0;
    for (column, route) in repeat.columns.iter().zip(&routing.routes) {
        let sample = column.sample();
        saving += (column.members().count() - 1) as f64 * of_operation(graph, sample, prices);
        saving -= of_route(graph, sample, route, prices);
    }
    let held_bits: u32 = routing.held.keys().map(|member| graph.width(*member)).sum();
    saving - f64::from(held_bits) * LUTS_OF_FLIP_FLOP
}

/// How many times as long the loop takes as the statements did. Its iterations are taken to overlap where they can.
pub(crate) fn slowdown(graph: &Graph, repeat: &Repeat, timing: &Timing) -> f64 {
    let mut members: Vec<Value> = repeat.members().collect();
    members.sort_unstable();
    let mut settled = HashMap::<Value, u64>::new();
    for &member in &members {
        let start = graph[member].inputs.iter().filter_map(|input| settled.get(input)).max().copied().unwrap_or(0);
        let delay = if graph.pure(member).is_some() { timing.logic(graph, member) } else { timing.budget() };
        settled.insert(member, start + u64::from(delay));
    }
    let longest_path = settled.into_values().max().unwrap_or(0) as f64 / f64::from(timing.budget());
    let before = longest_path.max(cycles_at_ports(graph, members.into_iter())).max(1.0);

    let rows = repeat.rows as f64;
    let at_ports = cycles_at_ports(graph, repeat.columns.iter().map(Column::sample));
    (rows * (longest_path / rows).max(at_ports).ceil() / before).max(1.0)
}

/// What the busiest memory needs for the accesses among `nodes`.
fn cycles_at_ports(graph: &Graph, nodes: impl Iterator<Item = Value>) -> f64 {
    let mut cycles = HashMap::<MemoryId, f64>::new();
    for memory in nodes.filter_map(|node| graph.other(node)?.memory()) {
        if graph.tables.memories[memory].kind != MemoryKind::Register {
            *cycles.entry(memory).or_default() += 1.0 / graph.tables.memories[memory].ports() as f64;
        }
    }
    cycles.into_values().fold(0.0, f64::max)
}

fn of_operation(graph: &Graph, node: Value, prices: &Prices) -> f64 {
    let inputs = &graph[node].inputs;
    let width = inputs.iter().map(|input| graph.width(*input)).max().unwrap_or(0);
    let luts = match &graph[node].kind {
        Kind::Pure(op) if op.is_wiring() || *op == Pure::Not => 0,
        Kind::Pure(Pure::Add | Pure::Sub | Pure::Ult | Pure::Slt) => prices.adder(width).luts,
        Kind::Pure(Pure::Shl | Pure::Lshr | Pure::Ashr) => u64::from(width * width.ilog2()),
        Kind::Pure(Pure::Mul) => {
            let area = prices.product([inputs[0], inputs[1]].map(|it| graph.signed_width(it)), true, width);
            area.luts + area.dsps * LUTS_OF_DSP_BLOCK
        }
        Kind::Pure(_) => return f64::from(width) * LUTS_OF_GATE,
        Kind::Other(Op::Lookup(table)) => prices.table(graph.tables.memories[*table].depth, graph.width(node)).luts,
        // A unit or a port is shared anyway, but each user has an input of its multiplexers.
        Kind::Other(_) => {
            inputs.iter().filter(|it| graph.bits(**it).is_none()).map(|it| u64::from(graph.width(*it))).sum()
        }
    };
    luts as f64
}

/// The multiplexers, tables and registers of the column of `sample`.
fn of_route(graph: &Graph, sample: Value, route: &Route, prices: &Prices) -> f64 {
    let mut luts = 0;
    for (operand, input) in route.operands.iter().zip(&graph[sample].inputs) {
        let sources: BTreeSet<Source> = operand.iter().flatten().copied().collect();
        let is_constant = |source: &&Source| matches!(source, Source::Outside(value) if graph.bits(*value).is_some());
        let constants = sources.iter().filter(is_constant).count();
        let inputs = sources.len() - constants.saturating_sub(1);
        luts += prices.multiplexer(inputs as u64, graph.width(*input)).luts;
        if constants > 1 {
            luts += prices.table(operand.len() as u64, graph.width(*input)).luts;
        }
    }
    let width = graph.width(sample);
    let fillings: BTreeSet<&Source> = route.fillings.values().collect();
    luts += prices.multiplexer((route.firsts.len() + fillings.len()) as u64 + 1, width).luts;
    luts as f64 + route.depth as f64 * f64::from(width) * LUTS_OF_FLIP_FLOP
}
