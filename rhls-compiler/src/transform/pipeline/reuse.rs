//! Keeps in registers the words that a loop would otherwise load again: a sliding window, or an element that stays.

use std::collections::HashMap;

use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, MemoryId, Op, Rebuilder, Rewrite, rebuild};
use crate::transform::Efforts;

/// The most iterations for which a word is kept.
const LONGEST_DELAY: u64 = 8;
/// A word that is loaded this soon after it was stored is kept even if there are ports to spare.
const SHORT_RECURRENCE: u64 = 4;
const MOST_ACCESSES: usize = 64;
/// The most logic of an index that is copied in front of the loop.
const MOST_GATES: usize = 16;

/// `load` gets what `source` loaded or stored `delay` iterations before.
struct Window {
    load: Value,
    source: Value,
    delay: u64,
    /// The positions of the variables that its index follows.
    counters: Vec<usize>,
}

/// Loads of a word whose index is the same in all iterations. A variable follows it through `stores`.
struct Element {
    /// The first can be made before the loop, and reads all that the others do.
    loads: Vec<Value>,
    stores: Vec<Value>,
    /// Whether the stores can wait until the loop ends.
    sinks: bool,
}

#[derive(Default)]
struct Plan {
    windows: Vec<Window>,
    elements: Vec<Element>,
}

pub(crate) fn suits(graph: &Graph, region: Scope, _effort: u64) -> bool {
    let plan = plan(graph, region);
    !plan.windows.is_empty() || !plan.elements.is_empty()
}

pub(crate) fn apply(graph: &Graph, regions: &Efforts) -> Graph {
    rebuild(
        graph,
        &mut Reuse { regions, plan: Plan::default(), firsts: Vec::new(), chains: Vec::new(), held: Vec::new() },
    )
}

fn plan(graph: &Graph, region: Scope) -> Plan {
    let mut plan = Plan::default();
    // No guard shows that an access must wait for an abort.
    let aborts = graph.regions[region].nodes.iter().any(|node| graph.other(*node) == Some(&Op::Abort));
    for (memory, mut accesses) in graph.accesses(region).into_iter().filter(|it| it.1.len() <= MOST_ACCESSES) {
        if aborts && graph.tables.memories[memory].is_outside() || graph.pins_accesses(region, memory) {
            continue;
        }
        let all = accesses.clone();
        for &load in all.iter().filter(|access| !graph.is_store(**access)) {
            if let Some(element) = accesses.contains(&load).then(|| element(graph, memory, &all, load)).flatten() {
                accesses.retain(|it| !(element.loads.contains(it) || element.sinks && element.stores.contains(it)));
                plan.elements.push(element);
            }
        }
        let loads = accesses.iter().filter(|access| !graph.is_store(**access));
        let mut windows: Vec<Window> = loads.filter_map(|load| window(graph, memory, &all, *load)).collect();
        let is_recurrence = |window: &Window| graph.is_store(window.source) && window.delay <= SHORT_RECURRENCE;
        windows.sort_by_key(|window| (!is_recurrence(window), window.delay));
        // Of the others, no more are kept than it takes to save as many cycles as all would.
        let cycles = |kept: usize| (accesses.len() - kept).div_ceil(graph.tables.memories[memory].ports()).max(1);
        let needed = windows.iter().filter(|window| is_recurrence(window)).count();
        let kept = (needed..windows.len()).find(|kept| cycles(*kept) == cycles(windows.len()));
        windows.truncate(kept.unwrap_or(usize::MAX));
        plan.windows.extend(windows);
    }
    plan
}

fn element(graph: &Graph, memory: MemoryId, accesses: &[Value], load: Value) -> Option<Element> {
    let (region, [guard, index, strobes]) = (graph[load].scope, graph[load].inputs[..].try_into().expect("a load"));
    if [guard, index, strobes].iter().any(|input| graph[*input].scope == region) {
        return None;
    }
    let is_same = |access: &Value| graph[*access].inputs[1] == index;
    let may_touch = |access: &Value| {
        graph.collide(*access, load) || graph.distance(*access, load).or(graph.distance(load, *access)).is_some()
    };
    let (stores, others): (Vec<Value>, Vec<Value>) =
        accesses.iter().copied().filter(|it| is_same(it) || may_touch(it)).partition(|it| graph.is_store(*it));
    let is_covered = |other: &Value| graph.is_whole(load) || graph[*other].inputs[2] == strobes;
    let (mut loads, others): (Vec<Value>, Vec<Value>) =
        others.into_iter().partition(|it| is_same(it) && is_covered(it) && graph.implies(graph[*it].inputs[0], guard));
    loads.sort_by_key(|other| *other != load);
    let is_sure = |store: &Value| graph.is_ones(graph[*store].inputs[0]) || !graph.tables.memories[memory].is_outside();
    let sinks = others.is_empty() && stores.iter().all(is_same) && stores.iter().any(is_sure) && graph.is_ones(guard);
    let sinks = sinks && stores.iter().chain([&load]).all(|access| graph.is_whole(*access));
    let is_watched = graph.tables.has_endless_loop && graph.tables.memories[memory].is_outside();
    Some(Element { loads, stores, sinks: sinks && !is_watched })
}

fn window(graph: &Graph, memory: MemoryId, accesses: &[Value], load: Value) -> Option<Window> {
    let (scope, footprint) = (graph[load].scope, graph.footprint(load)?);
    let (region, stride) = (&graph.regions[scope], footprint.stride(graph.loop_depth(scope)).filter(|it| *it != 0)?);
    // The first words are loaded before the loop, and the caller must see no load that the source does not make.
    let longest = match graph.tables.memories[memory].is_outside() {
        true if !graph.is_ones(graph[load].inputs[0]) => return None,
        true => region.facts.exact_trip_count().unwrap_or(1).min(LONGEST_DELAY),
        false => LONGEST_DELAY,
    };
    let candidate = |&source: &Value| {
        let ahead = footprint.words_to(graph.footprint(source)?).filter(|words| words % stride == 0)?;
        let delay = u64::try_from(ahead / stride).ok().filter(|delay| (1..=longest).contains(delay))?;
        let intervenes = |store: &Value| {
            *store < load && graph.collide(*store, load) || graph.distance(*store, load).is_some_and(|it| it <= delay)
        };
        let is_current = !accesses.iter().filter(|it| graph.is_store(**it) && **it != source).any(intervenes);
        let always_happens = graph.implies(region.again?, graph[source].inputs[0]);
        (is_current && always_happens && graph.is_whole(source)).then_some((delay, source))
    };
    let (delay, source) = accesses.iter().filter_map(candidate).min()?;
    let counters = graph.variables_of(scope, &graph[load].inputs[1..], MOST_GATES)?;
    let nexts: Vec<Value> = counters.iter().map(|at| region.next[*at]).collect();
    let is_closed = graph.variables_of(scope, &nexts, MOST_GATES)?.iter().all(|at| counters.contains(at));
    is_closed.then_some(Window { load, source, delay, counters })
}

struct Reuse<'a> {
    regions: &'a Efforts,
    /// For the loop that is being built.
    plan: Plan,
    /// The first value of each added variable: those of the windows, and then those of the elements.
    firsts: Vec<Value>,
    /// For each window, the variables that hold its next words.
    chains: Vec<Vec<Value>>,
    /// What each element holds at this point of the iteration.
    held: Vec<Value>,
}

/// Another access of the memory that `like` is of. `footprint` says whether it goes to the same words.
fn access(rebuilder: &mut Rebuilder, like: Value, footprint: bool, inputs: &[Value]) -> Value {
    let (old, graph) = (rebuilder.old, &mut rebuilder.new);
    let memory = old.memory_of(like).expect("an access");
    let footprint = old
        .footprint_id(like)
        .filter(|_| footprint)
        .map(|id| graph.tables.footprints.push(old.tables.footprints[id].clone()));
    graph.span.clone_from(&old[like].span);
    let op = if old.is_store(like) { Op::Store(memory, footprint) } else { Op::Load(memory, footprint) };
    graph.unique(op, old.width(like), inputs)
}

/// `word` with the bytes that a store of these inputs writes, if it `hits`.
fn overwritten(graph: &mut Graph, word: Value, hits: Value, store: &[Value]) -> Value {
    let lane = graph.width(word) / if graph.is_ones(store[2]) { 1 } else { graph.width(store[2]) };
    let parts = graph.split(store[3], lane).into_iter().zip(graph.split(word, lane));
    let merge = |((new, kept), at): ((Value, Value), u32)| {
        let strobe = graph.bit(store[2], at);
        let takes = graph.and(hits, strobe);
        graph.select(takes, new, kept)
    };
    let lanes: Vec<Value> = parts.zip(0..).map(merge).collect();
    graph.concat(&lanes)
}

impl Rewrite for Reuse<'_> {
    fn before_loop(&mut self, rebuilder: &mut Rebuilder, scope: Scope) {
        if !self.regions.contains_key(&scope) {
            return;
        }
        let (old, region) = (rebuilder.old, &rebuilder.old.regions[scope]);
        let site = rebuilder.inputs(region.sites[0]);
        self.plan = plan(old, scope);
        for Window { load, delay, counters, .. } in &self.plan.windows {
            let mut state: HashMap<Value, Value> =
                counters.iter().map(|at| (region.variables[*at], site[at + 1])).collect();
            for _ in 0..*delay {
                let [index, strobes] = [1, 2].map(|at| rebuilder.recompute(old[*load].inputs[at], scope, &mut state));
                self.firsts.push(access(rebuilder, *load, false, &[site[0], index, strobes]));
                let advance =
                    |at: &usize| (region.variables[*at], rebuilder.recompute(region.next[*at], scope, &mut state));
                state = counters.iter().map(advance).collect();
            }
        }
        for element in &self.plan.elements {
            let mut inputs = rebuilder.inputs(element.loads[0]);
            inputs[0] = rebuilder.new.and(site[0], inputs[0]);
            self.firsts.push(access(rebuilder, element.loads[0], true, &inputs));
        }
    }

    fn begin(&mut self, rebuilder: &mut Rebuilder, _region: Scope) {
        let (old, graph) = (rebuilder.old, &mut rebuilder.new);
        let mut variable = |load: Value| {
            let variable = graph.variable(old.width(load));
            graph.name(variable, old.memory_name(load));
            variable
        };
        let chain = |window: &Window| (0..window.delay).map(|_| variable(window.load)).collect();
        self.chains = self.plan.windows.iter().map(chain).collect();
        self.held = self.plan.elements.iter().map(|element| variable(element.loads[0])).collect();
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        if let Some(at) = self.plan.windows.iter().position(|window| window.load == node) {
            return self.chains[at][0];
        }
        let mut sinks = false;
        for (element, held) in self.plan.elements.iter().zip(&mut self.held) {
            if element.loads.contains(&node) {
                return *held;
            } else if element.stores.contains(&node) {
                let (own, store) = (rebuilder.inputs(element.loads[0])[1], rebuilder.inputs(node));
                let is_same = rebuilder.new.same_index(own, store[1]);
                let is_written = rebuilder.new.and(store[0], is_same);
                *held = overwritten(&mut rebuilder.new, *held, is_written, &store);
                sinks |= element.sinks;
            }
        }
        if sinks { rebuilder.new.int(0, 0) } else { rebuilder.copy(node) }
    }

    fn end(&mut self, rebuilder: &mut Rebuilder, _region: Scope) -> Vec<(Value, Value)> {
        let mut nexts = Vec::new();
        for (Window { source, .. }, chain) in self.plan.windows.iter().zip(&self.chains) {
            let word = if rebuilder.old.is_store(*source) { rebuilder.old[*source].inputs[3] } else { *source };
            nexts.extend(chain[1..].iter().copied().chain([rebuilder.value(word)]));
        }
        self.firsts.drain(..).zip(nexts.into_iter().chain(self.held.iter().copied())).collect()
    }

    fn after_loop(&mut self, rebuilder: &mut Rebuilder, _region: Scope, site: Value) {
        let elements = std::mem::take(&mut self.plan).elements.into_iter().zip(self.held.drain(..));
        for (element, held) in elements.filter(|(element, _)| element.sinks) {
            let (place, graph) = (rebuilder.inputs(element.loads[0]), &mut rebuilder.new);
            let inputs = [graph[site].inputs[0], place[1], place[2], graph.final_value(site, held)];
            access(rebuilder, element.stores[0], true, &inputs);
        }
    }
}
