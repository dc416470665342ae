//! Sums up a scheduled graph for the report.

use std::collections::BTreeSet;

use crate::base::logic::Scope;
use crate::device::Area;
use crate::ir::{Graph, MemoryId, MemoryKind, Op};
use crate::plan::calls::Overlapped;
use crate::plan::ports;
use crate::report::{Loop, Memory, Nest, Report, VERSION};
use crate::schedule::Schedule;
use crate::spec::Options;
use crate::spec::economy::{Economy, Store};
use crate::spec::interface::Interface;

pub(crate) fn report(
    name: &str,
    graph: &Graph,
    schedule: &Schedule,
    nests: Vec<Nest>,
    interface: Interface,
    estimated_area: Area,
    options: &Options,
) -> Report {
    let latencies = schedule.latencies(graph, &ports::surroundings(graph));
    let describe = |region: Scope| {
        let (facts, body) = (&graph.regions[region].facts, schedule.body(region));
        Loop {
            span: facts.span.clone(),
            depth: graph.loop_depth(region) - 1,
            merged: facts.nest.iter().rev().skip(1).rev().filter_map(|level| level.span.clone()).collect(),
            interleaved: facts.interleaved_runs,
            trip_count: latencies[region].trip_count,
            ii: body.pipeline().map(|pipeline| pipeline.interval),
            limit: body.limit.clone(),
            dynamic: why_dynamic(graph, schedule, region),
            iteration_latency: latencies[region].once,
            latency: latencies[region].whole,
        }
    };
    Report {
        version: VERSION,
        name: name.to_owned(),
        can_trap: interface.trap.is_some(),
        device: options.device,
        clock_mhz: options.clock_mhz,
        target: options.target.clone(),
        interface,
        overlap: overlap(graph),
        economies: economies(graph.tables.economy),
        memories: memories(graph),
        nests,
        loops: graph.usual_regions().filter(|region| graph.repeats(*region)).map(describe).collect(),
        latency: latencies[Scope::TOP].whole,
        has_overlap_copy: has_fallback(graph),
        estimated_area,
    }
}

/// Makes the `report` of a kernel's plain form true of the one whose calls overlap. Its loops are the same.
pub(crate) fn restate(report: &mut Report, overlapped: &Overlapped) {
    report.interface.calls_overlap = true;
    report.memories = memories(&overlapped.graph);
    report.latency = report.latency.map(|cycles| cycles + overlapped.added_latency);
}

fn has_fallback(graph: &Graph) -> bool {
    graph.regions.values().any(|region| region.facts.is_fallback)
}

fn overlap(graph: &Graph) -> Vec<String> {
    let mut measures = Vec::new();
    if has_fallback(graph) {
        measures.push("Each call tests its pointers, and runs a slower copy of the kernel if they overlap.");
    } else if graph.tables.ports_take_turns {
        measures.push("The memory ports take turns, to keep the order of the source.");
    }
    if !graph.tables.overlap_checks.is_empty() {
        measures.push("The memory ports are watched, and an overlap that was not foreseen traps.");
    }
    measures.into_iter().map(str::to_owned).collect()
}

fn economies(economy: Economy) -> Vec<String> {
    let units = economy.most_units.map(|most| format!("A loop without `pipeline` has at most {most} of each unit."));
    let measures = [
        (economy.stores_in == Some(Store::BlockRams), "Tables are in block RAM."),
        (economy.stores_in == Some(Store::Luts), "Tables and small arrays are in LUTs."),
        (economy.shares_products.is_some(), "Products take turns on multipliers."),
        (economy.dsp_blocks.is_some(), "Products for which no DSP block is left are built of LUTs."),
        (economy.rolls.is_some(), "Statements that repeat are rolled into loops."),
        (economy.keeps_calls, "No function is copied for speed."),
        (economy.pools_arrays, "Arrays that one pointer may lead to share a RAM."),
        (economy.has_plain_accesses, "Memories have no banks and no registers to relieve their ports."),
        (economy.keeps_arrays, "Small loops stay rolled, and small arrays stay in RAM."),
        (economy.has_no_tasks, "Loops run one after another."),
        (economy.has_slow_units, "Dividers and multipliers of LUTs take a few bits in each cycle."),
        (economy.has_no_pipelines, "Only loops with `pipeline` are pipelined."),
    ];
    measures.into_iter().filter(|(is_taken, _)| *is_taken).map(|(_, text)| text.to_owned()).chain(units).collect()
}

pub(crate) fn why_dynamic(graph: &Graph, schedule: &Schedule, region: Scope) -> Option<String> {
    let mut reasons = Vec::new();
    if let Some((stage, count)) = graph.regions[region].facts.stage {
        reasons.push(format!("it is stage {stage} of {count}, so that reads and buffers are ready before their use"));
    } else if graph.regions[graph.regions[region].parent].facts.is_process() {
        reasons.push("it is in a process".to_owned());
    } else if schedule.tasks.contains(region) {
        reasons.push("it runs beside the code after it".to_owned());
    }
    if let Some(pipeline) = schedule.body(region).pipeline() {
        if pipeline.port_conflict_cycles > 0.0 {
            reasons.push("a rare request takes a cycle only when it is made".to_owned());
        }
        let names: BTreeSet<&str> = pipeline.interlocks.iter().map(|check| graph.memory_name(check.later)).collect();
        reasons.extend(
            names.iter().map(|name| format!("an iteration waits for `{name}` only if an earlier one is in its way")),
        );
    }
    (!reasons.is_empty()).then(|| reasons.join("; "))
}

fn memories(graph: &Graph) -> Vec<Memory> {
    let (mut used, mut written) = (BTreeSet::<MemoryId>::new(), BTreeSet::new());
    for (_, op) in graph.operations() {
        match op {
            Op::Load(memory, _) | Op::Lookup(memory) => {
                _ = used.insert(graph.tables.memories[*memory].writer.unwrap_or(*memory))
            }
            Op::Store(memory, _) => _ = written.insert(*memory),
            _ => {}
        }
    }
    let describe = |id: MemoryId| {
        let memory = &graph.tables.memories[id];
        let kind = match (memory.kind, written.contains(&id)) {
            (MemoryKind::RamPort | MemoryKind::Bus, _) => return None,
            (MemoryKind::Table, _) if graph.tables.objects[memory.object].only_steers => return None,
            (MemoryKind::Register, _) => "registers",
            (MemoryKind::LutRam, true) => "lut_ram",
            (MemoryKind::BlockRam, true) => "block_ram",
            (MemoryKind::BlockRam, false) => "block_rom",
            (MemoryKind::LutRam | MemoryKind::Table, _) => "lut_rom",
        };
        Some(Memory { name: memory.name.clone(), kind: kind.to_owned(), width: memory.width, depth: memory.depth })
    };
    used.into_iter().filter_map(describe).collect()
}
