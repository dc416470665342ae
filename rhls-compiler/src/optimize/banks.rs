//! Splits a memory into banks, as a directive asks or as an unrolled loop needs, so that more accesses fit in a cycle.
//!
//! An access whose bank is not known goes to each under a guard. Accesses that are sure to be in different banks, such
//! as neighbours at an unknown index, share one access of each bank.

use std::collections::HashMap;
use std::sync::Arc;

use cranelift_entity::SecondaryMap;

use super::banking::{self, Locator};
use crate::analysis::footprint::Footprint;
use crate::analysis::interval::Interval;
use crate::bits::index_width;
use crate::graph::{Banking, Graph, Memory, MemoryId, Op, Pass, Rebuilder, rebuild};
use crate::logic::{Scope, Value};
use crate::memory::ram_kind;
use crate::operator::Operator;

/// The most logic that is computed early so that a load can join those before it.
const MOST_GATES: usize = 64;
/// How many accesses are searched for those that can join one.
const WINDOW: usize = 128;

pub(super) fn split(graph: &Graph) -> Graph {
    let locator = Locator::new(graph);
    let (bankings, mut groups) = (banking::choose(&locator), HashMap::new());
    for (memory, accesses) in graph.live_regions().flat_map(|region| graph.accesses(region)) {
        bankings[memory].into_iter().for_each(|banking| group(&locator, banking, &accesses, &mut groups));
    }
    rebuild(graph, &mut Splitting { locator, bankings, groups, loaded: HashMap::new() })
}

/// Finds the accesses that can share their banks' ports. Loads join the first of their group, and stores the last.
fn group(locator: &Locator, banking: Banking, accesses: &[Value], groups: &mut HashMap<Value, Arc<[Value]>>) {
    let graph = locator.graph;
    let (region, run) = (graph[accesses[0]].scope, i128::from(banking.run));
    let sites = graph.regions[region].nodes.iter().filter(|node| graph.other(**node).and_then(Op::region).is_some());
    let sites: Vec<Value> = sites.copied().collect();
    for (at, &first) in accesses.iter().enumerate() {
        if groups.contains_key(&first) || locator.bank(banking, first).is_some() {
            continue;
        }
        let end = sites.iter().find(|site| **site > first);
        let (mut members, mut banks, mut passed) = (vec![first], vec![0], Vec::new());
        for &next in accesses[at + 1..].iter().take(WINDOW).take_while(|next| end.is_none_or(|end| *next < end)) {
            let words = graph.footprint(first).zip(graph.footprint(next)).and_then(|(from, to)| from.words_to(to));
            let bank =
                words.filter(|words| words % run == 0).map(|words| (words / run).rem_euclid(banking.count.into()));
            let can_move = || {
                if graph.is_store(first) {
                    // A later load may move up as far as the store moves down.
                    let later_loads = accesses[at..].iter().take(2 * WINDOW).filter(|access| !graph.is_store(**access));
                    let mut others = passed.iter().chain(later_loads);
                    others.all(|other| members.iter().all(|member| member > other || !graph.collide(*member, *other)))
                } else {
                    let leaves = graph.leaves(region, &graph[next].inputs, MOST_GATES);
                    leaves.is_some_and(|leaves| leaves.iter().all(|leaf| *leaf < first))
                        && !passed.iter().any(|other| graph.is_store(*other) && graph.collide(*other, next))
                }
            };
            let is_free = !groups.contains_key(&next) && graph.is_store(next) == graph.is_store(first);
            match bank.filter(|bank| is_free && !banks.contains(bank) && can_move()) {
                Some(bank) => {
                    members.push(next);
                    banks.push(bank);
                }
                None => passed.push(next),
            }
        }
        let members: Arc<[Value]> = members.into();
        groups.extend(members.iter().map(|member| (*member, members.clone())));
    }
}

struct Splitting<'a> {
    locator: Locator<'a>,
    bankings: SecondaryMap<MemoryId, Option<Banking>>,
    groups: HashMap<Value, Arc<[Value]>>,
    /// The result of each load whose group has been built.
    loaded: HashMap<Value, Value>,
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

impl Splitting<'_> {
    fn build(&mut self, rebuilder: &mut Rebuilder, memory: MemoryId, banking: Banking, members: &[Value]) {
        let (old, banks) = (rebuilder.old, rebuilder.new.tables.memories[memory].banks.clone());
        let (width, mut known) = (old.width(members[0]), HashMap::new());
        let mut requests = Vec::new();
        for &member in members {
            let mut inputs: Vec<Value> = old[member].inputs.iter().map(|it| rebuilder.ahead(*it, &mut known)).collect();
            let (graph, number) = (&mut rebuilder.new, self.locator.bank(banking, member));
            let bank = graph.tables.memories[banks[0]].clone();
            let [varying, index] = locate(graph, banking, &bank, inputs[1]);
            inputs[1] = match number
                .filter(|_| bank.depth == banking.run && !bank.is_outside() && !banking.run.is_power_of_two())
            {
                // A known bank that is one run needs no division.
                Some(number) => {
                    let within = graph.add_int(inputs[1], -i128::from(u64::from(number) * banking.run));
                    graph.resize(within, bank.address_width())
                }
                None => index,
            };
            requests.push((number.map_or(varying, |number| graph.int_like(varying, number)), inputs));
        }
        let graph = &mut rebuilder.new;
        let index_bits = requests.iter().map(|request| graph.width(request.1[1])).max().expect("a group has members");
        requests.iter_mut().for_each(|request| request.1[1] = graph.resize(request.1[1], index_bits));
        let footprint = covering(old, members, graph.tables.footprints.len()).map(Arc::new);
        let mut words = Vec::new();
        for (&bank, number) in banks.iter().zip(0..) {
            let is_here: Vec<Value> = requests.iter().map(|request| graph.eq_int(request.0, number)).collect();
            let guards: Vec<Value> =
                requests.iter().zip(&is_here).map(|(it, here)| graph.and(it.1[0], *here)).collect();
            let mut inputs = vec![graph.any(&guards)];
            if graph.is_zero(inputs[0]) {
                words.push(graph.int(width, 0));
                continue;
            }
            for at in 1..requests[0].1.len() {
                // The bank of a member that does not happen may be anything.
                let arms: Vec<_> =
                    requests.iter().zip(&guards).map(|(request, guard)| (*guard, request.1[at])).collect();
                let bits = graph.width(arms[0].1);
                inputs.push(graph.one_hot(bits, &arms));
            }
            let footprint = footprint.clone().map(|footprint| graph.tables.footprints.push(footprint));
            let op = if old.is_store(members[0]) { Op::Store(bank, footprint) } else { Op::Load(bank, footprint) };
            words.push(graph.unique(op, width, &inputs));
        }
        self.loaded.extend(members.iter().zip(requests).map(|(member, it)| (*member, graph.choose(it.0, &words))));
    }
}

impl Pass for Splitting<'_> {
    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        let memories = &mut rebuilder.new.tables.memories;
        for (id, whole) in rebuilder.old.tables.memories.iter().filter(|_| region == Scope::TOP) {
            let Some(banking @ Banking { run, count }) = self.bankings[id] else { continue };
            let depth = whole.depth.div_ceil(run * u64::from(count)) * run;
            let bank = |number: u64| {
                let word = |at: u64| (at / run * u64::from(count) + number) * run + at % run;
                let contents = whole.contents.as_ref().map(|words| {
                    (0..depth)
                        .take(words.len())
                        .map(|at| words[(word(at) as usize).min(words.len() - 1)].clone())
                        .collect()
                });
                let kind = if whole.is_outside() || whole.is_bound {
                    whole.kind
                } else {
                    ram_kind(rebuilder.old.tables.resources, depth)
                };
                let name = format!("{}_{number}", whole.name);
                memories.push(Memory { name, kind, depth, contents, banking: None, ..whole.clone() })
            };
            let banks = (0..count.into()).map(bank).collect();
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
