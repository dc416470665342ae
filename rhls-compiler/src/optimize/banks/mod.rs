//! Splits a memory into banks, as a directive asks or as an unrolled loop needs, so that more accesses fit in a cycle.
//!
//! An access whose bank is not known goes to each under a guard. Accesses that are sure to be in different banks, such
//! as neighbours at an unknown index, share one access of each bank.

mod choice;
mod groups;
mod lanes;

use std::collections::HashMap;
use std::sync::Arc;

use cranelift_entity::SecondaryMap;

use self::choice::Locator;
use self::groups::Groups;
use crate::analysis::footprint::Footprint;
use crate::analysis::interval::Interval;
use crate::bits::index_width;
use crate::graph::{Banking, Graph, Memory, MemoryId, Op, Pass, Rebuilder, rebuild};
use crate::interface::bank_depth;
use crate::logic::{Scope, Value};
use crate::memory::ram_kind;
use crate::operator::Operator;

pub(super) fn split(graph: &Graph) -> Graph {
    let locator = Locator::new(graph);
    let (bankings, mut groups) = (choice::choose(&locator), Groups::new());
    for (id, accesses) in graph.live_regions().flat_map(|region| graph.accesses(region)) {
        if let Some(banking) = bankings[id] {
            groups::find(&locator, &graph.tables.memories[id], banking, &accesses, &mut groups);
        }
    }
    rebuild(graph, &mut Splitting { locator, bankings, groups, loaded: HashMap::new() })
}

struct Splitting<'a> {
    locator: Locator<'a>,
    bankings: SecondaryMap<MemoryId, Option<Banking>>,
    groups: Groups,
    /// The result of each load whose group has been built.
    loaded: HashMap<Value, Value>,
}

/// One access, with its place in the banks.
struct Request {
    guard: Value,
    bank: Value,
    index: Value,
    strobes: Value,
    /// What a store writes.
    word: Option<Value>,
}

impl Request {
    /// The inputs of its load or store that follow the guard.
    fn operands(&self) -> Vec<Value> {
        [self.index, self.strobes].into_iter().chain(self.word).collect()
    }
}

/// The quotient and the remainder.
fn divide(graph: &mut Graph, number: Value, divisor: u64) -> [Value; 2] {
    let (width, bits) = (graph.width(number), index_width(divisor + 1));
    if divisor.is_power_of_two() {
        let low = divisor.ilog2().min(width);
        return [graph.above(number, low), graph.resize(number, low)];
    }
    let operands = [graph.resize(number, width.max(1)), graph.int(bits, divisor)];
    let both = graph.operator(Operator::Divide { signed: false, dividend: width.max(1), divisor: bits }, &operands);
    [graph.resize(both, width), graph.above(both, width.max(1))]
}

/// The bank that `index` is in, and the index there.
fn locate(graph: &mut Graph, Banking { run, count }: Banking, bank: &Memory, index: Value) -> [Value; 2] {
    let [runs, within] = divide(graph, index, run);
    let [rounds, number] = divide(graph, runs, count.into());
    // The caller's test bench can tell an index past the end from a valid one.
    let overrun = if bank.is_outside() { graph.width(index).saturating_sub(count.ilog2()) } else { 0 };
    let width = bank.address_width().max(overrun);
    let (rounds, within, run) = (graph.resize(rounds, width), graph.resize(within, width), graph.int(width, run));
    let start = graph.mul(rounds, run);
    [graph.resize(number, index_width(count.into())), graph.add(start, within)]
}

/// The footprint that covers all of `members`.
fn covering(old: &Graph, members: &[Value], number: usize) -> Option<Footprint> {
    let first = old.footprint(members[0])?;
    let words = members.iter().map(|member| first.words_to(old.footprint(*member)?).map(Interval::exactly));
    let words = words.flatten().fold(Interval::exactly(0), Interval::hull);
    Some(if members.len() == 1 { first.clone() } else { first.spread(words, number) })
}

/// Gives each of `banks` the one of `requests` that is for it. Gives the word that each bank loads.
fn access_banks(
    graph: &mut Graph,
    banks: &[MemoryId],
    requests: &[Request],
    footprint: Option<Footprint>,
) -> Vec<Value> {
    let (is_store, footprint) = (requests[0].word.is_some(), footprint.map(Arc::new));
    let width = if is_store { 0 } else { graph.tables.memories[banks[0]].width };
    let operands: Vec<Vec<Value>> = requests.iter().map(Request::operands).collect();
    let access = |(&bank, number): (&MemoryId, u32)| {
        let is_here: Vec<Value> = requests.iter().map(|request| graph.eq_int(request.bank, number)).collect();
        let guards: Vec<Value> = requests.iter().zip(&is_here).map(|(it, here)| graph.and(it.guard, *here)).collect();
        let mut inputs = vec![graph.any(&guards)];
        if graph.is_zero(inputs[0]) {
            return graph.int(width, 0);
        }
        for at in 0..operands[0].len() {
            // The bank of a member that does not happen may be anything.
            let arms: Vec<_> = guards.iter().zip(&operands).map(|(guard, operands)| (*guard, operands[at])).collect();
            let bits = graph.width(arms[0].1);
            inputs.push(graph.one_hot(bits, &arms));
        }
        let footprint = footprint.clone().map(|footprint| graph.tables.footprints.push(footprint));
        graph.unique(if is_store { Op::Store(bank, footprint) } else { Op::Load(bank, footprint) }, width, &inputs)
    };
    banks.iter().zip(0..).map(access).collect()
}

/// The bank `number` of `whole`.
fn bank(graph: &Graph, whole: &Memory, Banking { run, count }: Banking, number: u64) -> Memory {
    let depth = bank_depth(whole.depth, count, run);
    let word = |at: u64| (at / run * u64::from(count) + number) * run + at % run;
    let contents = whole.contents.as_ref().map(|words| {
        (0..depth).take(words.len()).map(|at| words[(word(at) as usize).min(words.len() - 1)].clone()).collect()
    });
    let kind = if whole.is_outside() || whole.is_bound { whole.kind } else { ram_kind(graph.tables.resources, depth) };
    Memory { name: format!("{}_{number}", whole.name), kind, depth, contents, banking: None, ..whole.clone() }
}

impl Splitting<'_> {
    fn requests(&self, rebuilder: &mut Rebuilder, bank: &Memory, banking: Banking, members: &[Value]) -> Vec<Request> {
        let (old, mut known, mut requests) = (rebuilder.old, HashMap::new(), Vec::new());
        let is_one_run = bank.depth == banking.run && !bank.is_outside() && !banking.run.is_power_of_two();
        for &member in members {
            let inputs: Vec<Value> = old[member].inputs.iter().map(|it| rebuilder.ahead(*it, &mut known)).collect();
            let (graph, number) = (&mut rebuilder.new, self.locator.bank(banking, member));
            let [varying, mut index] = locate(graph, banking, bank, inputs[1]);
            // A known bank that is one run needs no division.
            if let Some(number) = number.filter(|_| is_one_run) {
                let within = graph.add_int(inputs[1], -i128::from(u64::from(number) * banking.run));
                index = graph.resize(within, bank.address_width());
            }
            let bank = number.map_or(varying, |number| graph.int_like(varying, number));
            requests.push(Request { guard: inputs[0], bank, index, strobes: inputs[2], word: inputs.get(3).copied() });
        }
        let graph = &mut rebuilder.new;
        let index_bits = requests.iter().map(|request| graph.width(request.index)).max().expect("a group has members");
        requests.iter_mut().for_each(|request| request.index = graph.resize(request.index, index_bits));
        requests
    }

    fn build(&mut self, rebuilder: &mut Rebuilder, memory: MemoryId, banking: Banking, members: &[Value]) {
        let (old, banks) = (rebuilder.old, rebuilder.new.tables.memories[memory].banks.clone());
        let first = rebuilder.new.tables.memories[banks[0]].clone();
        let (requests, graph) = (self.requests(rebuilder, &first, banking, members), &mut rebuilder.new);
        let number = graph.tables.footprints.len();
        let words = if first.is_reshaped {
            let lane = self.locator.bank(banking, members[0]);
            let footprint = old.footprint(members[0]).map(|element| lanes::footprint(element, banking, lane, number));
            lanes::access(graph, banks[0], banking.count, &requests, footprint)
        } else {
            access_banks(graph, &banks, &requests, covering(old, members, number))
        };
        self.loaded.extend(members.iter().zip(requests).map(|(member, it)| (*member, graph.choose(it.bank, &words))));
    }
}

impl Pass for Splitting<'_> {
    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        let (old, memories) = (rebuilder.old, &mut rebuilder.new.tables.memories);
        for (id, whole) in old.tables.memories.iter().filter(|_| region == Scope::TOP) {
            let Some(banking) = self.bankings[id] else { continue };
            let mut banks: Vec<Memory> = (0..banking.count).map(|at| bank(old, whole, banking, at.into())).collect();
            if whole.is_reshaped {
                banks = vec![lanes::join(&whole.name, &banks)];
            }
            let banks = banks.into_iter().map(|bank| memories.push(bank)).collect();
            (memories[id].banking, memories[id].banks) = (Some(banking), banks);
        }
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let memory = rebuilder.old.other(node).and_then(Op::memory);
        let Some((memory, banking)) = memory.and_then(|id| Some((id, self.bankings[id]?))) else {
            return rebuilder.copy(node);
        };
        let members = self.groups.get(&node).cloned().unwrap_or_else(|| [node].into());
        if !self.loaded.contains_key(&node) && (!rebuilder.old.is_store(node) || members.last() == Some(&node)) {
            self.build(rebuilder, memory, banking, &members);
        }
        self.loaded.get(&node).copied().unwrap_or_else(|| rebuilder.new.int(0, 0))
    }
}
