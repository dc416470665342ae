//! What explains a kernel's speed: the schedule of each region, what limits it, and what it reads and writes.

mod area;
mod bottleneck;
mod operations;
mod probes;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

pub(crate) use self::area::by_function;
pub use self::area::{FunctionArea, LineArea};
pub(crate) use self::probes::{Profile, profile};
use crate::base::Span;
use crate::base::logic::Scope;
use crate::ir::{Graph, MemoryKind, ObjectId, Op, Role};
use crate::plan::ports;
pub use crate::schedule::Cause;
use crate::schedule::Schedule;

/// The inner workings of one kernel.
#[derive(Clone, Debug)]
pub struct Insight {
    /// The kernel first, and each loop after the region around it.
    pub regions: Vec<Region>,
    /// The arrays and channels.
    pub stores: Vec<Store>,
    /// What each counter in the Verilog counts.
    pub counters: Vec<Counter>,
    /// The estimated area of each function of the source, the largest first.
    pub functions: Vec<FunctionArea>,
}

/// The kernel, a shared function or a loop.
#[derive(Clone, Debug, Serialize)]
pub struct Region {
    /// The function that it is, or is in.
    pub function: String,
    /// Where it starts.
    pub span: Option<Span>,
    /// The region around it, if it is a loop.
    pub parent: Option<usize>,
    /// The loops of the source that it stands for, the outermost first. There are several if a nest was flattened.
    pub nest: Vec<SourceLoop>,
    /// Whether it runs beside the code after it.
    pub is_task: bool,
    /// Whether it is a process of the source, and no loop.
    pub is_process: bool,
    /// Whether it is the code that spawns processes, and no loop.
    pub is_scope: bool,
    /// Which of how many stages it is, if its nest was split so that reads run ahead.
    pub stage: Option<(usize, usize)>,
    /// Why it is scheduled dynamically, if it is.
    pub dynamic: Option<String>,
    /// The most iterations, if known.
    pub trip_count: Option<u64>,
    /// The most cycles of one run, if known.
    pub latency: Option<u64>,
    /// Cycles between the starts of two iterations, if it is pipelined.
    pub ii: Option<u32>,
    /// The steps of one iteration. A loop or call inside it is one.
    pub steps: u32,
    /// What keeps `ii` from being lower, or the loop from being pipelined, in words.
    pub limit: Option<String>,
    /// The same, where it lies in some of the operations.
    pub bottleneck: Option<Bottleneck>,
    /// In the order of their steps.
    pub operations: Vec<Operation>,
    /// Indices of the stores that it reads.
    pub reads: Vec<usize>,
    /// Indices of the stores that it writes.
    pub writes: Vec<usize>,
}

/// A loop as the source has it.
#[derive(Clone, Debug, Serialize)]
pub struct SourceLoop {
    /// Where it starts.
    pub span: Span,
    /// Its iterations in the hardware, if they are always the same.
    pub trip_count: Option<u64>,
}

/// What limits a pipeline.
#[derive(Clone, Debug, Serialize)]
pub struct Bottleneck {
    /// The kind of limit.
    pub cause: Cause,
    /// The index of the array or channel concerned.
    pub store: Option<usize>,
    /// How many of the operations use that.
    pub accesses: usize,
}

/// One operation in a schedule.
#[derive(Clone, Debug, Serialize)]
pub struct Operation {
    /// What it does, such as `read a`.
    pub label: String,
    /// What kind of work that is.
    pub class: Class,
    /// Where it is written.
    pub span: Option<Span>,
    /// Its first step.
    pub start: u32,
    /// Its last step.
    pub finish: u32,
    /// Whether it is part of the [`Region::bottleneck`].
    pub is_limiting: bool,
}

/// A kind of operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// An access of an array or a channel.
    Memory,
    /// A sum, a product, a quotient or the like.
    Arithmetic,
    /// A comparison, a choice, a shift or a gate.
    Logic,
    /// A loop, a call or printing.
    Control,
}

/// An array or a channel.
#[derive(Clone, Debug, Serialize)]
pub struct Store {
    /// As in the source.
    pub name: String,
    /// `RAM port`, `memory port`, `RAM`, `table`, `registers`, `stream port` or `channel`.
    pub kind: &'static str,
    /// Whether `array_partition` applies to it.
    pub can_split: bool,
    /// How many dimensions the array has. It is zero for what is no array of the source.
    pub dimensions: usize,
}

/// A count that simulation keeps.
#[derive(Clone, Debug)]
pub struct Counter {
    /// An index into [`Insight::regions`].
    pub region: usize,
    /// What is counted.
    pub counted: Counted,
}

/// What a counter counts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Counted {
    /// The cycles spent on a line. Each cycle of a task belongs to one such counter.
    Cycles(Option<Span>),
    /// Those of a region's cycles in which it waits for memory, a channel or a task.
    Stalls,
    /// Iterations or calls.
    Runs,
}

/// An array with all its banks, or a channel.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Array(ObjectId),
    Channel(crate::ir::ChannelId),
}

/// What `op` accesses, and whether it writes that.
fn access(graph: &Graph, op: &Op) -> Option<(Holder, bool)> {
    let array = |memory| Holder::Array(graph.tables.memories[memory].object);
    match *op {
        Op::Load(memory, _) | Op::Fetch(memory, ..) | Op::Lookup(memory) => Some((array(memory), false)),
        Op::Store(memory, _) => Some((array(memory), true)),
        Op::Pop(channel) | Op::Test(channel, _) => Some((Holder::Channel(channel), false)),
        Op::Push(channel) => Some((Holder::Channel(channel), true)),
        _ => None,
    }
}

fn store(graph: &Graph, op: &Op) -> Store {
    let memory = match *op {
        Op::Load(memory, _) | Op::Store(memory, _) | Op::Fetch(memory, ..) | Op::Lookup(memory) => {
            &graph.tables.memories[memory]
        }
        Op::Pop(channel) | Op::Test(channel, _) | Op::Push(channel) => {
            let channel = &graph.tables.channels[channel];
            let kind = if channel.port().is_some() { "stream port" } else { "channel" };
            return Store { name: channel.name.clone(), kind, can_split: false, dimensions: 0 };
        }
        _ => unreachable!("{op:?} is no access"),
    };
    let object = &graph.tables.objects[memory.object];
    let kind = match memory.kind {
        MemoryKind::RamPort => "RAM port",
        MemoryKind::Bus => "memory port",
        MemoryKind::LutRam | MemoryKind::BlockRam => "RAM",
        MemoryKind::Table => "table",
        MemoryKind::Register => "registers",
    };
    Store {
        name: object.name.clone(),
        kind,
        can_split: !object.is_added
            && matches!(memory.kind, MemoryKind::RamPort | MemoryKind::LutRam | MemoryKind::BlockRam),
        dimensions: if object.is_added { 0 } else { object.strides.len().max(1) },
    }
}

pub(crate) fn of(graph: &Graph, schedule: &Schedule, profile: &Profile, functions: Vec<FunctionArea>) -> Insight {
    let scopes: IndexSet<Scope> = graph.live_regions().collect();
    let index = |scope: Scope| scopes.get_index_of(&scope).expect("a live region");
    let mut stores = IndexMap::new();
    for (_, op) in graph.operations() {
        access(graph, op).map(|(holder, _)| stores.entry(holder).or_insert_with(|| store(graph, op)));
    }
    let latencies = schedule.latencies(graph, &ports::surroundings(graph));
    let region = |&scope: &Scope| {
        let (facts, body) = (&graph.regions[scope].facts, schedule.body(scope));
        let accesses = graph.regions[scope].nodes.iter().filter_map(|node| access(graph, graph.other(*node)?));
        let used = |writes: bool| {
            let holders: IndexSet<Holder> = accesses.clone().filter(|it| it.1 == writes).map(|it| it.0).collect();
            holders.iter().filter_map(|holder| stores.get_index_of(holder)).collect()
        };
        let mut levels: Vec<_> = facts.nest.iter().map(|level| (level.span.clone(), level.trip_count)).collect();
        if levels.is_empty() && graph.is_loop(scope) && !facts.is_fallback && facts.role.is_none() {
            levels.push((facts.span.clone(), facts.exact_trip_count()));
        }
        let limiting = body.blame.map(|blame| bottleneck::nodes(graph, blame)).unwrap_or_default();
        let bottleneck = body.blame.map(|crate::schedule::Blame { cause, node }| {
            let holder = graph.other(node).and_then(|op| access(graph, op)).map(|it| it.0);
            let accesses = accesses.clone().filter(|it| Some(it.0) == holder).count();
            Bottleneck { cause, store: holder.and_then(|holder| stores.get_index_of(&holder)), accesses }
        });
        Region {
            function: facts.name.clone(),
            span: facts.span.clone(),
            parent: graph.is_loop(scope).then(|| index(graph.regions[scope].parent)),
            nest: levels
                .into_iter()
                .filter_map(|(span, trip_count)| Some(SourceLoop { span: span?, trip_count }))
                .collect(),
            stage: facts.stage,
            dynamic: crate::report::summary::why_dynamic(graph, schedule, scope),
            is_task: schedule.tasks.contains(scope),
            is_process: facts.is_process(),
            is_scope: facts.role == Some(Role::Scope),
            trip_count: latencies[scope].trip_count,
            latency: latencies[scope].whole,
            ii: body.pipeline().map(|pipeline| pipeline.interval),
            steps: body.len(),
            limit: body.limit.clone(),
            bottleneck,
            operations: operations::of(graph, scope, body, &limiting),
            reads: used(false),
            writes: used(true),
        }
    };
    Insight {
        functions,
        regions: scopes.iter().map(region).collect(),
        counters: std::iter::zip(&profile.probes, &profile.meanings)
            .map(|(probe, meaning)| Counter { region: index(probe.region), counted: meaning.clone() })
            .collect(),
        stores: stores.into_values().collect(),
    }
}
