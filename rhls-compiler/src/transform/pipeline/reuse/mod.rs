//! Keeps in registers the words that a loop would otherwise load again: a sliding window, or an element that stays.
//!
//! ```text
//! for (i..)                      older = a[0]; sum = s[k];
//!     s[k] += a[i] * a[i + 1];   for (i..) { newer = a[i + 1]; sum += older * newer; older = newer; }
//!                          =>    s[k] = sum;
//! ```

mod find;

use std::collections::HashMap;

use self::find::{Kept, Window};
pub(crate) use self::find::{Limits, MOST_ACCESSES};
use crate::base::logic::{Scope, Value};
use crate::ir::operands::{self, WordOperands};
use crate::ir::{FootprintId, Graph, Op, Rebuilder, Rewrite, rebuild};
use crate::transform::Efforts;

pub(crate) fn suits(graph: &Graph, region: Scope, limits: Limits) -> bool {
    let kept = find::kept(graph, region, limits);
    !kept.windows.is_empty() || !kept.elements.is_empty()
}

pub(crate) fn apply(graph: &Graph, regions: &Efforts, limits: Limits) -> Graph {
    let mut reuse =
        Reuse { regions, limits, kept: Kept::default(), firsts: Vec::new(), chains: Vec::new(), held: Vec::new() };
    rebuild(graph, &mut reuse)
}

struct Reuse<'a> {
    regions: &'a Efforts,
    limits: Limits,
    /// For the loop that is being built.
    kept: Kept,
    /// The first value of each added variable: those of the windows, and then those of the elements.
    firsts: Vec<Value>,
    /// For each window, the variables that hold its next words.
    chains: Vec<Vec<Value>>,
    /// What each element holds at this point of the iteration.
    held: Vec<Value>,
}

/// Another access of the kind and the memory of `like`.
fn access(rebuilder: &mut Rebuilder, like: Value, footprint: Option<FootprintId>, inputs: &[Value]) -> Value {
    let (old, graph) = (rebuilder.old, &mut rebuilder.new);
    let memory = old.memory_of(like).expect("an access");
    graph.span.clone_from(&old[like].span);
    let op = if old.is_store(like) { Op::Store(memory, footprint) } else { Op::Load(memory, footprint) };
    graph.unique(op, old.width(like), inputs)
}

/// The same, for an access that goes to the word that `like` does.
fn access_of_same_word(rebuilder: &mut Rebuilder, like: Value, inputs: &[Value]) -> Value {
    let old = rebuilder.old;
    let copy = |id| rebuilder.new.tables.footprints.push(old.tables.footprints[id].clone());
    let footprint = old.footprint_id(like).map(copy);
    access(rebuilder, like, footprint, inputs)
}

/// `word` with the bytes that `store` writes, if it `hits`.
fn overwritten(graph: &mut Graph, word: Value, hits: Value, store: WordOperands) -> Value {
    let lane_count = if graph.is_ones(store.strobes) { 1 } else { graph.width(store.strobes) };
    let lane_width = graph.width(word) / lane_count;
    let written = graph.split(store.data.expect("a store"), lane_width);
    let mut lanes = graph.split(word, lane_width);
    for (position, (lane, new)) in lanes.iter_mut().zip(written).enumerate() {
        let strobe = graph.bit(store.strobes, position as u32);
        let takes = graph.and(hits, strobe);
        *lane = graph.select(takes, new, *lane);
    }
    graph.concat(&lanes)
}

/// Loads what the first iterations of the loop would find in `window`.
fn load_first_words(rebuilder: &mut Rebuilder, window: &Window, loop_guard: Value) -> Vec<Value> {
    let old = rebuilder.old;
    let scope = old[window.load].scope;
    let all: Vec<_> = operands::loop_variables(old, scope).collect();
    let counters: Vec<_> = window.counters.iter().map(|position| all[*position]).collect();
    let WordOperands { index, strobes, .. } = WordOperands::new(&old[window.load].inputs);

    let mut state: HashMap<Value, Value> =
        counters.iter().map(|counter| (counter.variable, rebuilder.value(counter.first))).collect();
    let mut words = Vec::new();
    for _ in 0..window.delay {
        let [index, strobes] = [index, strobes].map(|operand| rebuilder.recompute(operand, scope, &mut state));
        words.push(access(rebuilder, window.load, None, &[loop_guard, index, strobes]));
        let mut next_state = HashMap::new();
        for counter in &counters {
            next_state.insert(counter.variable, rebuilder.recompute(counter.next, scope, &mut state));
        }
        state = next_state;
    }
    words
}

impl Rewrite for Reuse<'_> {
    fn before_loop(&mut self, rebuilder: &mut Rebuilder, scope: Scope) {
        if !self.regions.contains_key(&scope) {
            return;
        }
        let loop_guard = rebuilder.value(operands::loop_guard(rebuilder.old, scope));
        self.kept = find::kept(rebuilder.old, scope, self.limits);
        for window in &self.kept.windows {
            self.firsts.extend(load_first_words(rebuilder, window, loop_guard));
        }
        for element in &self.kept.elements {
            let load = element.loads[0];
            let WordOperands { guard, index, strobes, .. } = WordOperands::new(&rebuilder.inputs(load));
            let guard = rebuilder.new.and(loop_guard, guard);
            self.firsts.push(access_of_same_word(rebuilder, load, &[guard, index, strobes]));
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
        self.chains = self.kept.windows.iter().map(chain).collect();
        self.held = self.kept.elements.iter().map(|element| variable(element.loads[0])).collect();
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        if let Some(window) = self.kept.windows.iter().position(|window| window.load == node) {
            return self.chains[window][0];
        }
        let mut sinks = false;
        for (element, held) in self.kept.elements.iter().zip(&mut self.held) {
            if element.loads.contains(&node) {
                return *held;
            }
            if element.stores.contains(&node) {
                let own_index = rebuilder.value(operands::word_index(rebuilder.old, element.loads[0]));
                let store = WordOperands::new(&rebuilder.inputs(node));
                let is_same = rebuilder.new.same_index(own_index, store.index);
                let is_written = rebuilder.new.and(store.guard, is_same);
                *held = overwritten(&mut rebuilder.new, *held, is_written, store);
                sinks |= element.sinks;
            }
        }
        if sinks { rebuilder.new.int(0, 0) } else { rebuilder.copy(node) }
    }

    fn end(&mut self, rebuilder: &mut Rebuilder, _region: Scope) -> Vec<(Value, Value)> {
        let old = rebuilder.old;
        let mut nexts = Vec::new();
        for (&Window { source, .. }, chain) in self.kept.windows.iter().zip(&self.chains) {
            let word = if old.is_store(source) { operands::data(old, source) } else { source };
            nexts.extend(&chain[1..]);
            nexts.push(rebuilder.value(word));
        }
        nexts.extend(&self.held);
        self.firsts.drain(..).zip(nexts).collect()
    }

    fn after_loop(&mut self, rebuilder: &mut Rebuilder, _region: Scope, site: Value) {
        let elements = std::mem::take(&mut self.kept).elements.into_iter().zip(self.held.drain(..));
        for (element, held) in elements.filter(|(element, _)| element.sinks) {
            let WordOperands { index, strobes, .. } = WordOperands::new(&rebuilder.inputs(element.loads[0]));
            let guard = operands::guard(&rebuilder.new, site);
            let last = rebuilder.new.final_value(site, held);
            access_of_same_word(rebuilder, element.stores[0], &[guard, index, strobes, last]);
        }
    }
}
