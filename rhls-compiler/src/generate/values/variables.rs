//! Loads the registers of loop variables and function parameters.

use cranelift_entity::EntitySet;

use super::Moment;
use crate::base::logic::{Pure, Scope, Value};
use crate::generate::Net;
use crate::generate::circuit::Circuit;
use crate::generate::control::machine::Tokens;
use crate::generate::scheduled::{Final, ScheduledGraph};
use crate::ir::operands::initial_values;
use crate::ir::{Op, Role};

/// One way in which a variable's register is written.
#[derive(Clone, Copy)]
struct Write {
    when: Net,
    value: Net,
}

pub(crate) fn drive(circuit: &mut Circuit, tokens: &Tokens) {
    let graph = circuit.graph;
    let live_out = live_out(graph);
    for region in graph.live_regions() {
        for (position, &variable) in graph.regions[region].variables.iter().enumerate() {
            circuit.enter_at(variable);
            drive_variable(circuit, tokens, region, position, live_out.contains(variable));
        }
    }
}

fn drive_variable(circuit: &mut Circuit, tokens: &Tokens, region: Scope, position: usize, is_live_out: bool) {
    let graph = circuit.graph;
    let variable = graph.regions[region].variables[position];

    if graph.regions[region].facts.is_lasting() {
        return drive_captured(circuit, tokens, region, position);
    }
    let mut writes = Vec::new();
    for &site in &graph.regions[region].sites {
        writes.push(initial_write(circuit, tokens, site, initial_values(graph, site)[position]));
    }
    // Taking the first value all the while until a call starts keeps `ap_start` away from the register. That is free
    // between calls, unless a task may still be running or an output is read from it.
    if let (Some(idle), [first]) = (tokens.idle, &mut writes[..])
        && first.when == circuit.states.completes(Scope::TOP, 0)
        && graph.is_loop(region)
        && !graph.is_forked(region)
        && !is_live_out
    {
        first.when = idle;
    }
    let initializes = writes[0].when;
    if let Some(&next) = graph.regions[region].next.get(position) {
        writes.push(back_edge_write(circuit, tokens, variable, next, is_live_out));
        // The first arm's condition steers a choice between two, so it should be one that is known early.
        if circuit.net.pure(initializes).is_some() {
            writes.reverse();
        }
    }

    let enable = if graph.is_forked(region) {
        // A task's variables are initialized by the task that starts it.
        let mut each = Vec::new();
        for write in &writes {
            let writer = if write.when == initializes { graph.regions[region].parent } else { region };
            each.push(circuit.while_running(writer, write.when));
        }
        circuit.net.any(&each)
    } else if graph.is_loop(region) && graph.regions[region].sites.len() == 1 {
        // The register is free until the loop runs, so it does no harm to initialize it in each cycle of a wait.
        let mut each = Vec::new();
        for write in &writes {
            each.push(if write.when == initializes { write.when } else { circuit.while_running(region, write.when) });
        }
        circuit.net.any(&each)
    } else {
        let each: Vec<Net> = writes.iter().map(|write| write.when).collect();
        let is_written = circuit.net.any(&each);
        circuit.net.and(is_written, circuit.tasks.run(region))
    };
    let arms: Vec<(Net, Net)> = writes.iter().map(|write| (write.when, write.value)).collect();
    let value = circuit.net.one_hot(graph.width(variable), &arms);
    circuit.net.drive(circuit.values.wire(variable), enable, value);
}

/// A task takes the kernel's values as it starts, and a stage in every call.
fn drive_captured(circuit: &mut Circuit, tokens: &Tokens, process: Scope, position: usize) {
    let region = &circuit.graph.regions[process];
    let site = region.sites[0];
    let when = if region.facts.role == Some(Role::Task) { tokens.entry(site) } else { circuit.any_commits(&[site]) };
    let value = circuit.operand(site, position + 1);
    circuit.net.drive(circuit.values.wire(region.variables[position]), when, value);
}

/// Gives a variable `value` on the way into `site`.
fn initial_write(circuit: &mut Circuit, tokens: &Tokens, site: Value, value: Value) -> Write {
    let graph = circuit.graph;
    let outer = graph[site].scope;
    let inner = graph.entered(site);
    // The register of a loop's variable is free until the loop runs, so it can take the value as that is made.
    if graph.regions[inner].sites.len() == 1
        && let Some(step) = completing_step(graph, value, outer)
    {
        let when = circuit.states.completes(outer, step);
        return Write { when, value: circuit.value_at(value, Moment::During(outer, step)) };
    }
    let start = graph.start(site);
    let moment = if graph.is_forked(inner) { Moment::During(outer, start) } else { Moment::Before(outer, start) };
    Write { when: tokens.entry(site), value: circuit.value_at(value, moment) }
}

/// Gives `variable` its value for the `next` iteration.
fn back_edge_write(circuit: &mut Circuit, tokens: &Tokens, variable: Value, next: Value, is_live_out: bool) -> Write {
    let graph = circuit.graph;
    let region = graph[variable].scope;
    if let Some(pipeline) = graph.pipeline(region) {
        let update = pipeline.updates[&variable];
        let when = circuit.states.completes(region, update);
        return Write { when, value: circuit.value_at(next, Moment::During(region, update)) };
    }
    let mut when = tokens.end(region);
    if is_live_out {
        // The last iteration must leave the register alone.
        let again = circuit.value_at_end(graph.again(region), region);
        when = circuit.net.and(when, again);
    }
    Write { when, value: circuit.value_at_end(next, region) }
}

/// The values that are read straight from their registers after their region has ended.
pub(super) fn live_out(graph: &ScheduledGraph) -> EntitySet<Value> {
    let mut pending: Vec<Value> = graph.outputs.iter().map(|(_, value)| *value).collect();
    for (node, _) in graph.operations() {
        if let Some(Final { inner, .. }) = graph.as_final(node) {
            pending.push(inner);
        }
    }
    let mut found = EntitySet::new();
    while let Some(value) = pending.pop() {
        if found.insert(value) && graph.is_rematerialized(value) {
            pending.extend(&graph[value].inputs);
        }
    }
    found
}

/// The step of `region` that completes `value`, if that is one cycle and sure to run when the value is needed.
fn completing_step(graph: &ScheduledGraph, value: Value, region: Scope) -> Option<u32> {
    if graph[value].scope != region || matches!(graph.other(value), Some(Op::Variable | Op::Input(_))) {
        return Some(0);
    }
    if !graph.is_rematerialized(value) {
        return Some(graph.finish(value));
    }
    let op = graph.pure(value)?;
    if !op.is_wiring() && *op != Pure::Not {
        return None;
    }
    let mut latest = 0;
    for &input in &graph[value].inputs {
        latest = latest.max(completing_step(graph, input, region)?);
    }
    Some(latest)
}
