//! Chooses how many runs of an inner loop take turns in its pipeline.
//!
//! That spends only registers: the loop gets no more units, and the module keeps its ports.

use std::collections::{BTreeMap, HashSet};

use cranelift_entity::SecondaryMap;

use super::thresholds::{LEAST_GAIN_BY_INTERLEAVING, MOST_SLOWDOWN_OF_ONE_RUN, SHARE_OF_FLIP_FLOPS_FOR_SLOTS};
use super::{baseline, trials};
use crate::base::logic::Scope;
use crate::device::timing::Timing;
use crate::ir::{Graph, MemoryId, MemoryKind, PortUse, Porting};
use crate::schedule::{Body, Cause, Resource, Schedule};
use crate::spec::Options;
use crate::transform::Efforts;
use crate::transform::nest::interleave;
use crate::transform::scalar::split;

const MOST_SLOTS: u64 = 16;
/// The multiplexers of the slots lengthen a recurrence by no more cycles than this.
const ADDED_CYCLES: u64 = 3;

/// An inner loop that a recurrence holds back.
struct Candidate {
    /// Its interval without interleaving.
    interval: u32,
    /// The units that it and its outer loop use without interleaving.
    units: HashSet<Resource>,
    /// The best number of slots so far.
    slots: Option<u64>,
    cycles_to_beat: f64,
    /// Whether more slots cannot gain.
    is_settled: bool,
}

/// `graph` with the nests interleaved that gain, if any does.
pub(super) fn run(graph: &Graph, options: &Options) -> Option<Graph> {
    let suits = |inner: &Scope| graph.is_innermost(*inner) && interleave::suits(graph, *inner);
    let inner_loops: Vec<Scope> = graph.usual_regions().filter(suits).collect();
    if inner_loops.is_empty() || graph.tables.economy.has_no_tasks {
        return None;
    }
    let mut candidates = find_candidates(graph, &inner_loops, options);
    if candidates.is_empty() {
        return None;
    }
    let whole = Preview::of(graph, &graph.live_regions().collect::<Vec<_>>(), options);
    let port_uses = baseline::port_uses(&whole.graph, &whole.schedule);
    for slots in 2..=MOST_SLOTS {
        let open = candidates.iter().filter(|(_, candidate)| candidate.may_gain_by(slots));
        let tried: Efforts = open.map(|(inner, _)| (*inner, slots)).collect();
        if tried.is_empty() {
            break;
        }
        let changed = apply(graph, &tried, &port_uses);
        let interleaved = trials::changed_loops(&changed, &tried);
        let preview = Preview::of(&changed, &interleaved, options);
        for region in interleaved {
            let candidate = candidates.get_mut(&changed.regions[region].source).expect("it has been tried");
            if has_room(&changed, region, options) {
                candidate.weigh(slots, &preview, region);
            } else {
                candidate.is_settled = true;
            }
        }
    }
    let chosen: Efforts = candidates.into_iter().filter_map(|(inner, it)| Some((inner, it.slots?))).collect();
    (!chosen.is_empty()).then(|| apply(graph, &chosen, &port_uses))
}

/// The caller's RAMs that these nests access keep the `port_uses` that they had, unless a directive describes them.
fn apply(graph: &Graph, inner_loops: &Efforts, port_uses: &SecondaryMap<MemoryId, [PortUse; 2]>) -> Graph {
    let mut changed = interleave::apply(graph, inner_loops);
    let nests = inner_loops.keys().flat_map(|inner| [*inner, graph.regions[*inner].parent]);
    for id in nests.flat_map(|region| graph.accesses(region).into_keys()) {
        let memory = &mut changed.tables.memories[id];
        let is_open = memory.kind == MemoryKind::RamPort && memory.porting == Porting::TrueDual;
        if is_open && !baseline::states_its_ports(&graph.tables.objects[memory.object]) {
            memory.porting = Porting::Fixed(port_uses[id]);
        }
    }
    changed
}

fn find_candidates(graph: &Graph, inner_loops: &[Scope], options: &Options) -> BTreeMap<Scope, Candidate> {
    let nests: Vec<Scope> = inner_loops.iter().flat_map(|inner| [*inner, graph.regions[*inner].parent]).collect();
    let preview = Preview::of(graph, &nests, options);
    let mut candidates = BTreeMap::new();
    for &inner in inner_loops {
        let (body, outer) = (preview.body(inner), graph.regions[inner].parent);
        let has_recurrence = body.blame.is_some_and(|blame| blame.cause != Cause::Resource);
        let Some(pipeline) = body.pipeline().filter(|_| has_recurrence) else { continue };
        let [runs, trips] = [outer, inner].map(|region| graph.regions[region].facts.typical_trips());
        let flattened_cycles = pipeline.cycles(runs * trips);
        let candidate = Candidate {
            interval: pipeline.interval,
            units: preview.units(&[inner, outer]),
            slots: None,
            cycles_to_beat: (1.0 - LEAST_GAIN_BY_INTERLEAVING) * flattened_cycles,
            is_settled: false,
        };
        candidates.insert(inner, candidate);
    }
    candidates
}

/// Whether the device can spare the flip-flops for the variables of `region`.
fn has_room(graph: &Graph, region: Scope, options: &Options) -> bool {
    let bits: u32 = graph.regions[region].variables.iter().map(|variable| graph.width(*variable)).sum();
    f64::from(bits) <= SHARE_OF_FLIP_FLOPS_FOR_SLOTS * options.device.capacity().ffs as f64
}

impl Candidate {
    fn may_gain_by(&self, slots: u64) -> bool {
        !self.is_settled && slots <= u64::from(self.interval) + ADDED_CYCLES
    }

    /// Takes so many `slots`, with which the nest is the loop `region`, if they are the best so far.
    fn weigh(&mut self, slots: u64, preview: &Preview, region: Scope) {
        let Some(pipeline) = preview.body(region).pipeline() else { return };
        if !preview.units(&[region]).is_subset(&self.units) {
            self.is_settled = true;
            return;
        }
        let cycles = pipeline.cycles(preview.graph.regions[preview.regions[&region]].facts.typical_trips());
        let slowdown = slots as f64 * f64::from(pipeline.interval) / f64::from(self.interval);
        if cycles < self.cycles_to_beat && slowdown <= MOST_SLOWDOWN_OF_ONE_RUN {
            self.slots = Some(slots);
            self.cycles_to_beat = (1.0 - LEAST_GAIN_BY_INTERLEAVING) * cycles;
            self.is_settled = pipeline.interval == 1;
        }
    }
}

/// The schedule of some loops once their slow operations are split, which lengthens recurrences at a fast clock.
struct Preview {
    graph: Graph,
    /// What has become of each of those loops.
    regions: BTreeMap<Scope, Scope>,
    schedule: Schedule,
}

impl Preview {
    fn of(whole: &Graph, loops: &[Scope], options: &Options) -> Self {
        let graph = split::apply(whole, &Timing::new(options));
        let by_source = graph.live_regions().map(|region| (graph.regions[region].source, region));
        let regions: BTreeMap<Scope, Scope> = by_source.filter(|(source, _)| loops.contains(source)).collect();
        let schedule = super::schedule_regions(&graph, regions.values().copied(), options);
        Self { graph, regions, schedule }
    }

    fn body(&self, region: Scope) -> &Body {
        self.schedule.body(self.regions[&region])
    }

    fn units(&self, loops: &[Scope]) -> HashSet<Resource> {
        let placed = loops.iter().flat_map(|region| self.body(*region).slots.values());
        placed
            .filter_map(|operation| operation.resource)
            .filter(|resource| matches!(resource, Resource::Unit(..)))
            .collect()
    }
}
