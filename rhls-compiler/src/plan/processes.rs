//! Refuses the processes that would have to wait for each other somewhere else than at a channel.

use std::collections::{HashMap, HashSet};

use crate::analysis::demand::Demand;
use crate::analysis::overlap::Reach;
use crate::base::logic::{Scope, Value};
use crate::base::{Diagnostic, Diagnostics};
use crate::ir::{ChannelId, Exposure, Graph, MemoryId, MemoryKind, Op, Role, operands};
use crate::spec::signature::Passing;

/// What only one process can use at a time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Exclusive {
    Memory(MemoryId),
    Inlet(ChannelId),
    Outlet(ChannelId),
}

/// Refuses a register that a process shares with other code, and one of them writes. Promoting it would hide that.
pub(crate) fn check_registers(graph: &Graph) -> Result<(), Diagnostic> {
    if graph.tables.processes.is_none() {
        return Ok(());
    }
    let reach = Reach::of(graph);
    for region in graph.live_regions() {
        let mut users = HashMap::<MemoryId, Value>::new();
        for &node in &graph.regions[region].nodes {
            let effects = reach.of_node(graph, node);
            let is_register = |memory: &&MemoryId| graph.tables.memories[**memory].kind == MemoryKind::Register;
            for &register in effects.reads.union(&effects.writes).filter(is_register) {
                let writes = |user: Value| reach.of_node(graph, user).writes.contains(&register);
                match users.get(&register) {
                    Some(&process) if writes(process) || writes(node) => {
                        return Err(shared(graph, Exclusive::Memory(register), process, node));
                    }
                    None if graph.starts_process(node) => _ = users.insert(register, node),
                    _ => {}
                }
            }
        }
    }
    Ok(())
}

pub(crate) fn check(graph: &Graph) -> Result<(), Diagnostics> {
    if graph.tables.processes.is_none() {
        return Ok(());
    }
    let (reach, demand) = (Reach::of(graph), Demand::of(graph));
    let mut errors = Vec::new();
    for region in graph.live_regions() {
        errors.extend(contention(graph, &reach, &demand, region));
        errors.extend(early_result(graph, &reach, region));
        errors.extend(stale_argument(graph, region));
    }
    Diagnostics::check(errors)
}

fn exclusives_of(graph: &Graph, reach: &Reach, node: Value) -> Vec<Exclusive> {
    let effects = reach.of_node(graph, node);
    let whole = &reach.effects[Scope::TOP];
    let can_be_shared = |memory: &MemoryId| match graph.tables.memories[*memory].kind {
        MemoryKind::Register => !effects.writes.contains(memory),
        MemoryKind::Bus => !whole.writes.contains(memory) && !graph.tables.memories[*memory].is_volatile,
        _ => false,
    };
    let memories = effects.reads.union(&effects.writes).filter(|memory| !can_be_shared(memory));
    let inlets = effects.pushes.iter().copied().map(Exclusive::Inlet);
    memories
        .copied()
        .map(Exclusive::Memory)
        .chain(inlets)
        .chain(effects.pops.iter().copied().map(Exclusive::Outlet))
        .collect()
}

/// An error for each memory or end of a channel that a process of `region` uses, and other code meanwhile.
fn contention(graph: &Graph, reach: &Reach, demand: &Demand, region: Scope) -> Vec<Diagnostic> {
    let nodes = &graph.regions[region].nodes;
    let starts_lasting =
        |node: &Value| graph.starts_process(*node) && graph.regions[graph.entered(*node)].facts.is_lasting();
    let Some(first) = nodes.iter().position(|node| graph.starts_process(*node)) else { return Vec::new() };
    // In the next call, a lasting process also runs beside what comes before it.
    let before = if nodes.iter().any(starts_lasting) { &nodes[..first] } else { &[] };
    let (mut owners, mut errors) = (HashMap::<Exclusive, Vec<Value>>::new(), Vec::new());
    let can_meet = |owner: &Value, node| starts_lasting(owner) || !demand.are_exclusive(graph, *owner, node);
    // A constructor opens its streams only in the first call.
    let before = before.iter().filter(|node| !matches!(graph.other(**node), Some(Op::Clear(_))));
    for &node in nodes[first..].iter().chain(before) {
        for exclusive in exclusives_of(graph, reach, node) {
            let owners = owners.entry(exclusive).or_default();
            if let Some(owner) = owners.iter().position(|owner| can_meet(owner, node)) {
                errors.push(shared(graph, exclusive, owners.remove(owner), node));
            } else if graph.starts_process(node) {
                owners.push(node);
            }
        }
    }
    errors
}

fn shared(graph: &Graph, exclusive: Exclusive, owner: Value, rival: Value) -> Diagnostic {
    let (cause, help) = match exclusive {
        Exclusive::Memory(memory) if graph.tables.memories[memory].kind == MemoryKind::Register => (
            format!("two processes share `{}`, and one of them changes it", graph.tables.memories[memory].name),
            "give it to one process, and send its values to the other through a stream",
        ),
        Exclusive::Memory(memory) => (
            format!("two processes use the ports of `{}`", graph.tables.memories[memory].name),
            "give each an array of its own, or let one of them send the other what it needs",
        ),
        Exclusive::Inlet(channel) => (
            format!("two processes write `{}`", graph.tables.channels[channel].name),
            "give each a stream of its own, and merge them in a third",
        ),
        Exclusive::Outlet(channel) => (
            format!("two processes read `{}`", graph.tables.channels[channel].name),
            "let one process copy it to a stream for each",
        ),
    };
    Diagnostic::error(cause)
        .at(graph[owner].span.clone(), "this is one")
        .at(graph[rival].span.clone(), "and this runs at the same time")
        .help(help)
}

/// An error if an effect of `region` needs what one of its processes computes.
fn early_result(graph: &Graph, reach: &Reach, region: Scope) -> Option<Diagnostic> {
    let mut results = HashSet::new();
    for &node in &graph.regions[region].nodes {
        let captured = graph.other(node).and_then(Op::region).into_iter().flat_map(|body| &reach.captures[body]);
        let needs_result = graph[node].inputs.iter().chain(captured).any(|input| results.contains(input));
        if needs_result && graph.other(node).is_some_and(Op::is_effect) {
            let error = Diagnostic::error("this needs a result of a process that may still be running");
            return Some(
                error.at(graph[node].span.clone(), "").help("use it after the scope, or send it through a stream"),
            );
        }
        if needs_result || graph.starts_process(node) {
            results.insert(node);
        }
    }
    None
}

/// An error if the task `region` reads an argument through a pointer, but its port has the value only during a call.
fn stale_argument(graph: &Graph, region: Scope) -> Option<Diagnostic> {
    if graph.regions[region].facts.role != Some(Role::Task) {
        return None;
    }
    let site = graph.regions[region].sites[0];
    let (mut pending, mut seen) = (operands::initial_values(graph, site).to_vec(), HashSet::new());
    while let Some(value) = pending.pop() {
        if let Some(&Op::Input(object)) = graph.other(value)
            && let object = &graph.tables.objects[object]
            && object.exposure == Some(Exposure::Wires)
            && object.passing() != Some(Passing::Value)
        {
            let error =
                Diagnostic::error(format!("this task would keep the first value of `{}` for ever", object.name));
            return Some(error.at(graph[site].span.clone(), "").help("pass it by value, or make it `volatile`"));
        }
        if seen.insert(value) {
            pending.extend(&graph[value].inputs);
        }
    }
    None
}
