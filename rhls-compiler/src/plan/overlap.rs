//! Chooses how a kernel is made right for pointers that overlap.
//!
//! Keeping the source's order needs no test and never traps, so it is best wherever it is about as fast. Otherwise the
//! ranges that are known at the start of a call are tested, and the ports are watched for the others.

use std::collections::{BTreeMap, BTreeSet};

use super::manager::PassRun;
use super::ports::Plan;
use super::thresholds;
use crate::analysis::effects::Effects;
use crate::base::logic::Scope;
use crate::base::{Diagnostic, Diagnostics, Span};
use crate::ir::{Exposure, Graph, MemoryId, MemoryKind, ObjectId, Origin, Tables};
use crate::llvm::Variant;
use crate::spec::Options;
use crate::spec::nest::Nest;
use crate::transform::memory;
use crate::transform::overlap::rivals::{Pair, Rivals};
use crate::transform::overlap::{fences, versions};

/// A variant must be as good for short loops as for long ones.
const TRIP_COUNTS: [f64; 2] = [8.0, 4096.0];

/// The phases that lead to an optimised graph. They may have to be run for several variants of a kernel.
pub(crate) trait Compiler {
    fn options(&self) -> &Options;

    /// Compiles `variant` from its LLVM modules.
    fn build(&self, variant: &Variant) -> Result<Build, Diagnostics>;

    /// Runs the passes on a graph whose memory is bytes.
    fn refine(&self, graph: Graph, source: Source) -> Result<Build, Diagnostics>;
}

/// One way of compiling a kernel.
pub(crate) struct Build {
    pub(crate) source: Source,
    /// The graph while its memory was bytes.
    pub(crate) bytes: Graph,
    pub(crate) graph: Graph,
    /// From the passes over the graph.
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) history: Vec<PassRun>,
    pub(crate) nests: Vec<Nest>,
}

/// What is left of the LLVM module that a graph was made from.
#[derive(Clone)]
pub(crate) struct Source {
    /// If it is to be emitted.
    pub(crate) text: Option<String>,
    pub(crate) has_function_pointers: bool,
    /// The function that each line is in, if the schedule is to be explained.
    pub(crate) functions: BTreeMap<Span, String>,
    pub(crate) warnings: Vec<Diagnostic>,
}

/// A build, and which of its ports may meet.
struct Candidate {
    variant: Variant,
    build: Build,
    rivals: Rivals,
}

pub(crate) fn choose(compiler: &impl Compiler) -> Result<Build, Diagnostics> {
    let mut fast = build_until_stable(compiler, Variant::default(), Rivals::sharing_a_port)?;
    if fast.rivals.pairs.is_empty() {
        return Ok(fast.build);
    }
    let unwatchable = fast.rivals.pairs.iter().copied().find(|pair| !fast.rivals.can_be_watched(*pair));
    // Stages that channels join have no order among them that a fence could keep.
    let has_stages = fast.build.bytes.tables.channels.values().any(|channel| channel.is_own());
    if let (true, Some(pair)) = (has_stages, unwatchable) {
        return Err(cannot_tell_apart(&fast, pair).into());
    }
    if !has_stages {
        let may_overlap = fast.rivals.assumed_apart(&fast.build.graph.tables);
        let variant = Variant { may_overlap: &may_overlap | &fast.variant.may_overlap, ..Variant::default() };
        let unordered = build_until_stable(compiler, variant, Rivals::assumed_apart)?;
        let mut ordered = compiler.refine(with_fences(&unordered), unordered.build.source.clone())?;
        ordered.graph.tables.ports_take_turns = true;
        if unwatchable.is_some() || is_about_as_fast(&ordered.graph, &fast.build.graph, compiler.options()) {
            return Ok(ordered);
        }
        if let Some(joined) = with_fallback(compiler, &fast, unordered.variant) {
            return Ok(joined);
        }
    }
    fast.rivals.watch(&fast.rivals.pairs, &mut fast.build.graph.tables);
    Ok(fast.build)
}

/// Builds `variant`, and again for as long as `doubted` finds arguments that LLVM should not have taken to be apart.
///
/// Only a build shows which arguments get memory ports.
fn build_until_stable(
    compiler: &impl Compiler,
    mut variant: Variant,
    doubted: fn(&Rivals, &Tables) -> BTreeSet<usize>,
) -> Result<Candidate, Diagnostics> {
    loop {
        let build = compiler.build(&variant)?;
        let rivals = Rivals::of(&build.graph);
        let doubted = doubted(&rivals, &build.graph.tables);
        if doubted.is_empty() {
            return Ok(Candidate { variant, build, rivals });
        }
        variant.may_overlap.extend(doubted);
    }
}

fn with_fences(unordered: &Candidate) -> Graph {
    fences::insert(&memory::expand_copies(&unordered.build.bytes, thresholds::STORAGE), &unordered.rivals)
}

pub(super) fn has_same_ports(first: &Graph, second: &Graph) -> bool {
    let ports = |graph: &Graph| -> Vec<_> {
        let plan = Plan::new(graph, &mut graph.tables.ledger.clone());
        // Of a port behind a master, only the width of the bus shows.
        let width = |id: MemoryId| {
            let on_master = plan.as_ref().and_then(|plan| Some(8 * plan.beat_bytes(plan.routings.get(&id)?)));
            on_master.unwrap_or(graph.tables.memories[id].width)
        };
        let exposures = graph.tables.objects.values().filter_map(|object| object.exposure.as_ref());
        let describe = |exposure: &Exposure| {
            let memory = match *exposure {
                Exposure::Ram(memory) | Exposure::Memory(Some(memory)) => {
                    Some((memory, &graph.tables.memories[memory]))
                }
                _ => None,
            };
            (std::mem::discriminant(exposure), memory.map(|(id, it)| (it.object, width(id), it.depth, it.banking)))
        };
        exposures.map(describe).collect()
    };
    ports(first) == ports(second)
}

fn is_about_as_fast(ordered: &Graph, fast: &Graph, options: &Options) -> bool {
    let latency = fast.tables.longest_bus_latency().unwrap_or(1);
    let [slow_cycles, fast_cycles] = [ordered, fast].map(|graph| {
        let schedule = super::schedule(graph, options);
        TRIP_COUNTS.map(|trips| schedule.expected_cycles(graph, Scope::TOP, trips, latency.into()))
    });
    has_same_ports(ordered, fast)
        && slow_cycles.iter().zip(fast_cycles).all(|(slow, fast)| *slow <= thresholds::MOST_SLOWDOWN_BY_ORDER * fast)
}

/// The objects of this origin that the kernel keeps in memories of these kinds, and writes.
fn written_objects(graph: &Graph, matches: impl Fn(&Origin, MemoryKind) -> bool) -> BTreeSet<ObjectId> {
    let written = &Effects::of(graph)[Scope::TOP].writes;
    let memories = written.iter().map(|memory| &graph.tables.memories[*memory]);
    memories.filter(|it| matches(&graph.tables.objects[it.object].origin, it.kind)).map(|it| it.object).collect()
}

/// `fast` behind a test of its pointers, beside a build of `unordered` with fences. None if the two cannot be joined.
fn with_fallback(compiler: &impl Compiler, fast: &Candidate, unordered: Variant) -> Option<Build> {
    let has_state = !written_objects(&fast.build.graph, |origin, _| matches!(origin, Origin::Static { .. })).is_empty();
    if has_state && fast.build.source.has_function_pointers {
        return None;
    }
    let sharing;
    let usual = if has_state {
        sharing = build_until_stable(
            compiler,
            Variant { shares_statics: true, ..fast.variant.clone() },
            Rivals::sharing_a_port,
        )
        .ok()?;
        &sharing
    } else {
        fast
    };
    let is_ram = |origin: &Origin, kind| matches!(origin, Origin::Local) && kind == MemoryKind::BlockRam;
    let local_rams = if usual.build.graph.tables.is_dataflow {
        BTreeSet::new()
    } else {
        written_objects(&usual.build.graph, is_ram)
    };
    let usual_bytes = memory::expand_copies(&usual.build.bytes, thresholds::STORAGE);
    // A loop that stays rolled can turn shared registers into a RAM, or an argument's ports into others.
    let attempts: &[bool] = if has_state { &[false] } else { &[true, false] };
    for &is_compact in attempts {
        let variant = Variant { shares_statics: has_state, is_compact, ..unordered.clone() };
        let fallback = build_until_stable(compiler, variant, Rivals::assumed_apart).ok()?;
        let joined = versions::join(&usual_bytes, &usual.rivals, &local_rams, &with_fences(&fallback))?;
        let mut build = compiler.refine(joined.graph, usual.build.source.clone()).ok()?;
        let rivals = Rivals::of(&build.graph);
        if has_same_ports(&build.graph, &fast.build.graph)
            && rivals.are_like(&usual.rivals)
            && rivals.are_like(&fallback.rivals)
        {
            rivals.watch(&rivals.translated(&usual.rivals, &joined.untested), &mut build.graph.tables);
            keep_reasons(&fast.build.graph.tables, &mut build.graph.tables);
            return Some(Build { warnings: fast.build.warnings.clone(), ..build });
        }
    }
    None
}

/// The test uses addresses as numbers, but that is not why they have a memory port.
fn keep_reasons(from: &Tables, to: &mut Tables) {
    for (id, object) in from.objects.iter().filter(|(_, object)| object.exposure.is_some()) {
        to.objects[id].reason.clone_from(&object.reason);
    }
}

fn cannot_tell_apart(fast: &Candidate, pair: Pair) -> Diagnostic {
    let tables = &fast.build.graph.tables;
    let [first, second] = pair.map(|port| fast.rivals.describe(tables, port));
    let span = tables.objects[tables.memories[pair[0]].object].span.clone();
    Diagnostic::error(format!(
        "{first} may overlap {second}, and stages that run at the same time cannot keep their order"
    ))
    .at(span, "declared here")
    .help("declare the pointers `restrict`, or mark them as `may_alias`")
}
