//! Bounds the cycles that a region waits for its memory ports beyond its schedule, if memory answers as planned.
//!
//! The schedule gives each request a cycle, and each read the time of a bus that has nothing else to do. A cycle that
//! is lost all the same has a cause, such as another port's beat on the bus. Each cause is counted in full, as if none
//! overlapped with another or with useful work.

use std::collections::BTreeMap;

use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, MemoryId, MemoryKind, operands};
use crate::schedule::Schedule;
use crate::spec::shell::Family;

// What the Verilog of the adapters adds to the latency of the memory.
/// From the grant of a burst to the cycle in which another may take its place.
const OUTSTANDING_CYCLES: u32 = 5;
/// How long a burst of writes waits for another.
const QUIET_CYCLES: u32 = 8;
/// From a write to its answer.
const ANSWER_CYCLES: u32 = QUIET_CYCLES + 8;
/// From one request of a volatile port to the next.
const VOLATILE_CYCLES: u32 = 4;
/// From one Wishbone transfer to the next, with the cycle in which the bus is let go.
const WISHBONE_CYCLES: u32 = 2;
/// The words that the history of a port tells apart.
const HISTORY_WORDS: u32 = 256;

/// A bound says too little if it allows more than so many times the other cycles for waits that may never happen.
const MOST_DOUBT: f64 = 1.5;

/// What stands between the core and the outside.
#[derive(Default)]
pub(crate) struct Surroundings {
    /// For each memory port that has one.
    pub(crate) masters: BTreeMap<MemoryId, Master>,
    /// The cycles that the adapters add to the start and the end of a call.
    pub(crate) call_cycles: u32,
    /// Whether a call waits at a handshake, for as long as the other side likes.
    pub(crate) has_handshakes: bool,
}

/// A bus, as one of its ports uses it.
pub(crate) struct Master {
    pub(crate) family: Family,
    pub(crate) bundle: String,
    /// Of the memory alone.
    pub(crate) latency: u32,
    pub(crate) words_in_beat: u32,
    pub(crate) reads: Limits,
    pub(crate) writes: Limits,
}

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// The most beats of a burst.
    pub(crate) burst: u32,
    /// The most bursts in flight.
    pub(crate) outstanding: u32,
}

/// Cycles that a region may lose.
#[derive(Clone, Copy, Default)]
pub(super) struct Stalls {
    pub(super) each_iteration: f64,
    pub(super) each_run: f64,
}

pub(super) struct StallModel<'a> {
    graph: &'a Graph,
    schedule: &'a Schedule,
    surroundings: &'a Surroundings,
    /// All of the kernel's.
    requests: Vec<Request>,
    has_tasks: bool,
}

/// An access of a memory port.
#[derive(Clone, Copy)]
struct Request {
    node: Value,
    port: MemoryId,
    writes: bool,
}

impl<'a> StallModel<'a> {
    pub(super) fn new(graph: &'a Graph, schedule: &'a Schedule, surroundings: &'a Surroundings) -> Self {
        let requests = graph.operations().filter_map(|(node, _)| Request::of(graph, node)).collect();
        let has_tasks = graph.live_regions().any(|region| schedule.tasks.contains(region));
        Self { graph, schedule, surroundings, requests, has_tasks }
    }

    /// For a run of at most `trips` iterations and `scheduled` cycles. None if there is no bound that says much.
    pub(super) fn of(&self, region: Scope, trips: f64, scheduled: f64) -> Option<Stalls> {
        let graph = self.graph;
        let nodes = &graph.regions[region].nodes;
        let waiting = nodes.iter().filter(|node| graph.is_fence(**node) || self.waits_for_volatile_port(**node));
        let mut stalls = Stalls { each_iteration: waiting.count() as f64 * f64::from(self.drain()), each_run: 0.0 };
        let mut doubtful = Stalls::default();
        let requests: Vec<Request> = nodes.iter().filter_map(|node| Request::of(graph, *node)).collect();
        // A task may be at the bus at any time.
        let rivals = if self.has_tasks { &self.requests } else { &requests };
        for &request in &requests {
            let Some(master) = self.surroundings.masters.get(&request.port) else { continue };
            let share = self.share(request);
            match master.family {
                Family::Wishbone => stalls.add(Stalls::each(master.latency + WISHBONE_CYCLES), share),
                Family::Axi if graph.is_volatile(request.node) => {
                    stalls.add(Stalls::each(master.latency + VOLATILE_CYCLES), share);
                }
                Family::Axi => {
                    // Neighbours may share a beat, and beats in a row a burst. Then less is lost than is allowed for.
                    let apart = self.stride(request).map_or(0, |words| words.unsigned_abs());
                    let beat = u128::from(master.words_in_beat);
                    let has_own_beat = if apart >= beat { &mut stalls } else { &mut doubtful };
                    has_own_beat.add(self.for_channel(request, master, rivals, trips), share);
                    let has_own_burst = if apart >= 2 * beat { &mut stalls } else { &mut doubtful };
                    has_own_burst.add(self.for_place(request, master, rivals), share);
                    doubtful.add(self.for_order(request, master, rivals, trips), share);
                }
            }
        }
        // The bound of a pipeline has its own waits for earlier iterations, which are no more certain.
        let scheduled = self.schedule.body(region).pipeline().map_or(scheduled, |pipeline| pipeline.cycles(trips));
        let certain = scheduled + stalls.in_run(trips) + f64::from(self.drain());
        if doubtful.in_run(trips) > MOST_DOUBT * certain {
            return None;
        }
        stalls.add(doubtful, 1.0);
        Some(stalls)
    }

    /// The cycles that a call takes besides its regions.
    pub(super) fn around_call(&self) -> Option<u64> {
        // The watch for overlap compares the last request two cycles later.
        let watch = if self.graph.tables.overlap_checks.is_empty() { 0 } else { 2 };
        let Surroundings { call_cycles, has_handshakes, .. } = *self.surroundings;
        (!has_handshakes).then(|| (call_cycles + watch + self.drain()).into())
    }

    /// The cycles until all writes have been answered, once their beats have been sent.
    fn drain(&self) -> u32 {
        let until_answer = |request: &Request| match self.surroundings.masters.get(&request.port) {
            Some(master) if master.family == Family::Axi => master.latency + ANSWER_CYCLES,
            _ => self.graph.tables.memories[request.port].latency,
        };
        self.requests.iter().filter(|request| request.writes).map(until_answer).max().unwrap_or(0)
    }

    /// The waits of `request` for the data channel of AXI.
    fn for_channel(&self, request: Request, master: &Master, rivals: &[Request], trips: f64) -> Stalls {
        let shares_channel = |other: &&Request| {
            let bundle = self.surroundings.masters.get(&other.port).map(|it| &it.bundle);
            other.writes == request.writes && other.node != request.node && bundle == Some(&master.bundle)
        };
        let mut sharers = rivals.iter().filter(shares_channel);
        if !request.writes {
            // The reads of one port are answered in their own order, but another port's beat can come between.
            Stalls::each(sharers.any(|other| other.port != request.port).into())
        } else if self.stride(request).is_some() && sharers.next().is_none() {
            // Like bursts leave as fast as they are gathered. Two are left at the end.
            Stalls { each_iteration: 0.0, each_run: trips.min(2.0 * f64::from(master.writes.burst)) }
        } else {
            // A burst is sent only once it is whole, and shorter ones may queue behind it.
            Stalls::each(1)
        }
    }

    /// The waits of `request` for a place among the bursts in flight.
    fn for_place(&self, request: Request, master: &Master, rivals: &[Request]) -> Stalls {
        let limits = if request.writes { master.writes } else { master.reads };
        let alike = rivals.iter().filter(|other| (other.port, other.writes) == (request.port, request.writes));
        let makes_bursts = alike.count() == 1 && self.stride(request) == Some(1);
        let words = if makes_bursts { self.words_in_burst(request, limits) } else { 1.0 };
        let (places, in_flight) = (f64::from(limits.outstanding), f64::from(master.latency + OUTSTANDING_CYCLES));
        // Once a port has had to wait, its bursts may shrink to one word each.
        let never_waits = places * words >= 2.0 * (in_flight + words);
        let each_iteration = if never_waits { 0.0 } else { (in_flight / places - 1.0).max(0.0) };
        Stalls { each_iteration, each_run: 0.0 }
    }

    /// The fewest cycles between two bursts of `request`, which goes from word to word.
    fn words_in_burst(&self, request: Request, limits: Limits) -> f64 {
        let region = self.graph[request.node].scope;
        let gathered = if request.writes { QUIET_CYCLES } else { self.graph.tables.memories[request.port].gather + 1 };
        let row = self.graph.regions[region].facts.nest.last().and_then(|level| level.trip_count);
        // A row may end with a burst of one word.
        let in_row = row.map_or(f64::INFINITY, |words| words.min(limits.burst.into()) as f64 / 2.0);
        f64::from(gathered.min(limits.burst)).min(in_row).max(1.0)
    }

    /// The waits of `request` for one of the other kind on its port, which may be of the same word.
    fn for_order(&self, request: Request, master: &Master, rivals: &[Request], trips: f64) -> Stalls {
        let is_other_kind = |other: &Request| other.port == request.port && other.writes != request.writes;
        if !self.requests.iter().any(is_other_kind) {
            return Stalls::default();
        }
        let read_cycles = self.graph.tables.memories[request.port].latency;
        let wait = if request.writes { read_cycles } else { master.latency + ANSWER_CYCLES };
        let is_innermost = self.graph.is_innermost(self.graph[request.node].scope);
        let on_port: Vec<Request> = rivals.iter().copied().filter(|other| other.port == request.port).collect();
        let waits_in_run = match on_port[..] {
            // Only what came before the loop can be in the way.
            _ if is_innermost && !on_port.iter().any(is_other_kind) => 1.0,
            // The history may hold an old write's number until the loop has been through all its words.
            [read, write] if self.updates_in_place(read, write, master) => {
                if request.writes {
                    0.0
                } else {
                    trips.min(HISTORY_WORDS.into())
                }
            }
            _ => return Stalls::each(wait),
        };
        Stalls { each_iteration: 0.0, each_run: waits_in_run * f64::from(wait) }
    }

    /// Whether a loop reads word after word, and writes each after it has come and long before the history repeats.
    fn updates_in_place(&self, read: Request, write: Request, master: &Master) -> bool {
        let graph = self.graph;
        let region = graph[read.node].scope;
        let (Some(pipeline), false, true) = (self.schedule.body(region).pipeline(), read.writes, write.writes) else {
            return false;
        };
        let footprints = graph.footprint(read.node).zip(graph.footprint(write.node));
        let is_behind = matches!(footprints.and_then(|(read, write)| read.words_to(write)), Some(-1..=0));
        let has_come = self.schedule.slot(graph, read.node).finish <= self.schedule.slot(graph, write.node).start;
        let until_answer = pipeline.depth + 2 * master.writes.burst + master.latency + ANSWER_CYCLES;
        let keeps_up = master.writes.outstanding >= master.latency + OUTSTANDING_CYCLES;
        [read, write].map(|request| self.stride(request)) == [Some(1); 2]
            && graph.regions[region].facts.nest.is_empty()
            && is_behind
            && has_come
            && (keeps_up || master.writes.outstanding * master.writes.burst.min(QUIET_CYCLES) >= HISTORY_WORDS)
            && until_answer < HISTORY_WORDS * pipeline.interval
    }

    /// The words by which `request` moves on, if its pipeline makes it in every iteration and has the port to itself.
    fn stride(&self, request: Request) -> Option<i128> {
        let graph = self.graph;
        let region = graph[request.node].scope;
        let facts = &graph.regions[region].facts;
        self.schedule.body(region).pipeline()?;
        let is_certain = facts.has_no_gaps || graph.is_ones(operands::guard(graph, request.node));
        let has_like_rows = facts.nest.last().is_none_or(|level| level.trip_count.is_some());
        let depth = graph.loop_depth(region) + facts.nest.len().saturating_sub(1) as u32;
        let stride = graph.footprint(request.node)?.stride(depth);
        stride.filter(|_| is_certain && has_like_rows && !self.has_tasks)
    }

    /// The share of its region's iterations that make `request`, at most.
    fn share(&self, request: Request) -> f64 {
        let facts = &self.graph.regions[self.graph[request.node].scope].facts;
        let is_exact = facts.nest.iter().all(|level| level.trip_count.is_some());
        let share = self.graph.footprint_id(request.node).and_then(|id| facts.rare.get(&id));
        share.copied().filter(|_| is_exact).unwrap_or(1.0)
    }

    /// Whether `node` is a volatile access that another port's volatile writes hold back.
    fn waits_for_volatile_port(&self, node: Value) -> bool {
        let graph = self.graph;
        let own_port = graph.other(node).and_then(|op| op.memory());
        // A transfer of a master has been counted to its end.
        let is_plain = |port: MemoryId| Some(port) != own_port && !self.surroundings.masters.contains_key(&port);
        let holds_back = |it: &Request| it.writes && graph.is_volatile(it.node) && is_plain(it.port);
        graph.is_volatile(node) && self.requests.iter().any(holds_back)
    }
}

impl Request {
    fn of(graph: &Graph, node: Value) -> Option<Self> {
        let port = graph.other(node)?.memory()?;
        let is_bus = graph.tables.memories[port].kind == MemoryKind::Bus;
        is_bus.then(|| Self { node, port, writes: graph.is_store(node) })
    }
}

impl Stalls {
    fn each(cycles: u32) -> Self {
        Self { each_iteration: cycles.into(), each_run: 0.0 }
    }

    fn in_run(self, trips: f64) -> f64 {
        self.each_iteration * trips + self.each_run
    }

    /// Adds `other`, which only a `share` of the iterations meet.
    fn add(&mut self, other: Self, share: f64) {
        self.each_iteration += share * other.each_iteration;
        self.each_run += other.each_run;
    }
}
