//! Learns from a kernel without lanes where its time goes, where its arrays are, and which ports it has for them.

use cranelift_entity::SecondaryMap;

use super::frequency::Frequencies;
use super::nests::{Amount, Baseline};
use crate::base::logic::Scope;
use crate::estimate::nest::{Ports, Storage};
use crate::ir::{Exposure, Graph, MemoryId, MemoryKind, Object, Owner, PortUse, Porting, Region, TYPICAL_TRIPS};
use crate::schedule::{Resource, Schedule};
use crate::spec::directive::Request;

/// The cycles of one run of `region`.
pub(super) fn cycles(graph: &Graph, schedule: &Schedule, region: Scope) -> f64 {
    let latency = graph.tables.longest_bus_latency().unwrap_or(1);
    schedule.expected_cycles(graph, region, TYPICAL_TRIPS as f64, latency.into())
}

pub(super) fn of(graph: &Graph, schedule: &Schedule, area: Amount) -> Baseline {
    let mut baseline = Baseline { cycles: cycles(graph, schedule, Scope::TOP), area, ..Baseline::default() };
    let mut frequencies = Frequencies::new(graph);
    for region in graph.usual_regions().filter(|region| graph.is_loop(*region)) {
        let Region { facts, parent, .. } = &graph.regions[region];
        let outermost = facts.nest.first().map_or(&facts.span, |level| &level.span);
        *baseline.cycles_of_loops.entry(outermost.clone()).or_default() +=
            frequencies.of(*parent) * cycles(graph, schedule, region);
    }

    for memory in graph.tables.memories.values().filter(|memory| !memory.is_outside()) {
        let is_register = memory.kind == MemoryKind::Register;
        let ports = if memory.ports() == 1 { Ports::ONE } else { Ports::TWO };
        baseline.storage[memory.object] = if is_register { Storage::Registers } else { Storage::Ram(ports) };
    }

    let uses = port_uses(graph, schedule);
    for (id, object) in &graph.tables.objects {
        match object.exposure {
            Some(Exposure::Memory(Some(bus))) => {
                let bus = &graph.tables.memories[bus];
                baseline.storage[id] = Storage::Bus { latency: bus.latency, has_bursts: bus.gather > 0 };
            }
            Some(Exposure::Ram(ram)) if states_its_ports(object) => {
                baseline.storage[id] = Storage::Ram(ports_of(graph.tables.memories[ram].porting));
            }
            Some(Exposure::Ram(ram)) => {
                let banks = &graph.tables.memories[ram].banks;
                let porting = Porting::Fixed(uses[banks.first().copied().unwrap_or(ram)]);
                baseline.storage[id] = Storage::Ram(ports_of(porting));
                baseline.portings.push((id, porting));
            }
            _ => {}
        }
    }
    baseline
}

/// The ports of the caller's RAMs, in a form that holds for any build of the kernel.
pub(super) fn portings_by_owner(graph: &Graph, schedule: &Schedule) -> Vec<(Owner, Porting)> {
    let portings = of(graph, schedule, Amount::default()).portings.into_iter();
    portings.filter_map(|(object, porting)| Some((graph.tables.objects[object].owner()?.clone(), porting))).collect()
}

pub(super) fn states_its_ports(object: &Object) -> bool {
    object.directives.iter().any(|directive| match &directive.request {
        Request::Interface { tuning, .. } => tuning.storage_type.is_some(),
        request => matches!(request, Request::BindStorage { .. }),
    })
}

fn ports_of(porting: Porting) -> Ports {
    let uses = porting.uses();
    let count = |counts: fn(&PortUse) -> bool| uses.iter().filter(|port| counts(port)).count().max(1) as u64;
    Ports { reads: count(|it| it.reads), writes: count(|it| it.writes), total: count(|it| it.reads || it.writes) }
}

pub(super) fn port_uses(graph: &Graph, schedule: &Schedule) -> SecondaryMap<MemoryId, [PortUse; 2]> {
    let mut uses = SecondaryMap::<MemoryId, [PortUse; 2]>::new();
    for region in graph.live_regions() {
        for (&node, slot) in &schedule.body(region).slots {
            if let Some(Resource::Port(memory, number)) = slot.resource
                && graph.tables.memories[memory].kind == MemoryKind::RamPort
            {
                let port = &mut uses[memory][number as usize];
                port.writes |= graph.is_store(node);
                port.reads |= !graph.is_store(node);
            }
        }
    }
    uses
}
