//! Finds the loads of a loop whose words an earlier iteration has had.

use crate::base::logic::{Scope, Value};
use crate::ir::operands::{self, WordOperands};
use crate::ir::{Graph, MemoryId, MemoryKind, Op};

/// All pairs of a memory's accesses are compared, so one with more is left alone.
pub(crate) const MOST_ACCESSES: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// The most iterations for which a word is kept.
    pub(crate) longest_delay: u64,
    /// A word that is loaded this soon after it was stored is kept even if there are ports to spare.
    pub(crate) short_recurrence: u64,
    /// The most logic of an index that is copied in front of the loop.
    pub(crate) most_gates: usize,
}

/// `load` gets what `source` loaded or stored `delay` iterations before.
pub(super) struct Window {
    pub(super) load: Value,
    pub(super) source: Value,
    pub(super) delay: u64,
    /// The positions of the variables that its index follows.
    pub(super) counters: Vec<usize>,
}

/// Loads of a word whose index is the same in all iterations. A variable follows it through `stores`.
pub(super) struct Element {
    /// The first can be made before the loop, and reads all that the others do.
    pub(super) loads: Vec<Value>,
    pub(super) stores: Vec<Value>,
    /// Whether the stores can wait until the loop ends.
    pub(super) sinks: bool,
}

impl Element {
    /// Whether `access` leaves the loop.
    fn replaces(&self, access: Value) -> bool {
        self.loads.contains(&access) || self.sinks && self.stores.contains(&access)
    }
}

/// The words that one loop keeps.
#[derive(Default)]
pub(super) struct Kept {
    pub(super) windows: Vec<Window>,
    pub(super) elements: Vec<Element>,
}

pub(super) fn kept(graph: &Graph, region: Scope, limits: Limits) -> Kept {
    let mut kept = Kept::default();
    // No guard shows that an access must wait for an abort.
    let aborts = graph.regions[region].nodes.iter().any(|node| graph.other(*node) == Some(&Op::Abort));
    for (memory, accesses) in graph.accesses(region) {
        let is_seen_by_caller = aborts && graph.tables.memories[memory].is_outside();
        // A loop loads a register only where a variable would be slower.
        let is_register = graph.tables.memories[memory].kind == MemoryKind::Register;
        if accesses.len() > MOST_ACCESSES || is_register || is_seen_by_caller || graph.pins_accesses(region, memory) {
            continue;
        }
        let finder = Finder { graph, memory, accesses: &accesses, limits };
        let mut left = accesses.clone();
        for &load in accesses.iter().filter(|access| !graph.is_store(**access)) {
            if left.contains(&load)
                && let Some(element) = finder.element(load)
            {
                left.retain(|access| !element.replaces(*access));
                kept.elements.push(element);
            }
        }
        kept.windows.extend(finder.useful_windows(&left));
    }
    kept
}

/// The accesses of one memory in one loop.
struct Finder<'a> {
    graph: &'a Graph,
    memory: MemoryId,
    accesses: &'a [Value],
    limits: Limits,
}

impl Finder<'_> {
    fn operands(&self, access: Value) -> WordOperands {
        WordOperands::new(&self.graph[access].inputs)
    }

    fn is_outside(&self) -> bool {
        self.graph.tables.memories[self.memory].is_outside()
    }

    fn element(&self, load: Value) -> Option<Element> {
        let graph = self.graph;
        let WordOperands { guard, index, strobes, .. } = self.operands(load);
        if [guard, index, strobes].iter().any(|input| graph[*input].scope == graph[load].scope) {
            return None;
        }
        let mut element = Element { loads: vec![load], stores: Vec::new(), sinks: false };
        let mut has_other_reader = false;
        for &access in self.accesses.iter().filter(|access| **access != load) {
            let other = self.operands(access);
            let meets_later = graph.distance(access, load).is_some() || graph.distance(load, access).is_some();
            if other.index != index && !graph.collide(access, load) && !meets_later {
                continue;
            }
            let has_bytes = graph.is_whole(load) || other.strobes == strobes;
            let is_covered =
                has_bytes && (self.is_outside() || graph.covers(graph.footprint_id(load), graph.footprint_id(access)));
            if graph.is_store(access) {
                element.stores.push(access);
            } else if other.index == index && is_covered && graph.implies(other.guard, guard) {
                element.loads.push(access);
            } else {
                has_other_reader = true;
            }
        }
        element.sinks = !has_other_reader && self.can_sink(load, &element.stores);
        Some(element)
    }

    /// Whether one store after the loop can stand for `stores`, if only `load` reads what they write.
    fn can_sink(&self, load: Value, stores: &[Value]) -> bool {
        let graph = self.graph;
        let WordOperands { guard, index, .. } = self.operands(load);
        let writes_whole_element = |store: &Value| self.operands(*store).index == index && graph.is_whole(*store);
        // The caller must see no store that the source does not make.
        let is_sure = |store: &Value| graph.is_ones(operands::guard(graph, *store)) || !self.is_outside();
        let is_watched = graph.tables.has_endless_loop && self.is_outside();
        graph.is_ones(guard)
            && graph.is_whole(load)
            && stores.iter().all(writes_whole_element)
            && stores.iter().any(is_sure)
            && !is_watched
    }

    /// The windows that shorten a recurrence, and as few others as save as many cycles at the ports as all would.
    fn useful_windows(&self, accesses: &[Value]) -> Vec<Window> {
        let graph = self.graph;
        let loads = accesses.iter().filter(|access| !graph.is_store(**access));
        let mut windows: Vec<Window> = loads.filter_map(|load| self.window(*load)).collect();
        let is_recurrence =
            |window: &Window| graph.is_store(window.source) && window.delay <= self.limits.short_recurrence;
        windows.sort_by_key(|window| (!is_recurrence(window), window.delay));

        let ports = graph.tables.memories[self.memory].ports();
        let cycles_with = |kept: usize| (accesses.len() - kept).div_ceil(ports).max(1);
        let mut kept = windows.iter().filter(|window| is_recurrence(window)).count();
        while cycles_with(kept) > cycles_with(windows.len()) {
            kept += 1;
        }
        windows.truncate(kept);
        windows
    }

    fn window(&self, load: Value) -> Option<Window> {
        let graph = self.graph;
        let scope = graph[load].scope;
        let region = &graph.regions[scope];
        let WordOperands { guard, index, strobes, .. } = self.operands(load);
        // The first words are loaded before the loop, and the caller must see no load that the source does not make.
        let mut longest = self.limits.longest_delay;
        if self.is_outside() {
            if !graph.is_ones(guard) {
                return None;
            }
            longest = longest.min(region.facts.exact_trip_count().unwrap_or(1));
        }
        let sources = self.accesses.iter().filter_map(|&source| Some((self.delay(load, source, longest)?, source)));
        let (delay, source) = sources.min()?;

        // The index of those first words must follow from counters alone.
        let counters = graph.variables_of(scope, &[index, strobes], self.limits.most_gates)?;
        let nexts: Vec<Value> = counters.iter().map(|position| region.next[*position]).collect();
        let needed = graph.variables_of(scope, &nexts, self.limits.most_gates)?;
        needed.iter().all(|position| counters.contains(position)).then_some(Window { load, source, delay, counters })
    }

    /// The iterations after which `load` gets just the word that `source` had, if they are no more than `longest`.
    fn delay(&self, load: Value, source: Value, longest: u64) -> Option<u64> {
        let graph = self.graph;
        let scope = graph[load].scope;
        let footprint = graph.footprint(load)?;
        let stride = footprint.stride(graph.loop_depth(scope)).filter(|stride| *stride != 0)?;
        // An array behind a memory port may be of any length, and so reach round a form that is not of the whole address.
        let source_footprint = graph.footprint(source)?;
        let is_whole_address = footprint.bits().min(source_footprint.bits()) >= graph.tables.pointer_width;
        if graph.tables.memories[self.memory].kind == MemoryKind::Bus && !is_whole_address {
            return None;
        }
        let ahead = footprint.words_to(source_footprint).filter(|words| words % stride == 0)?;
        let delay = u64::try_from(ahead / stride).ok().filter(|delay| (1..=longest).contains(delay))?;

        let intervenes = |store: Value| {
            store < load && graph.collide(store, load) || graph.distance(store, load).is_some_and(|it| it <= delay)
        };
        let mut other_stores = self.accesses.iter().copied().filter(|it| graph.is_store(*it) && *it != source);
        let always_happens = graph.implies(graph.regions[scope].again?, operands::guard(graph, source));
        (always_happens && graph.is_whole(source) && !other_stores.any(intervenes)).then_some(delay)
    }
}
