//! The tasks that take turns on a memory port, and the arbiter between them.

use indexmap::IndexMap;

use crate::base::logic::{Scope, Value};
use crate::generate::circuit::Circuit;
use crate::generate::memory::Accesses;
use crate::generate::scheduled::operand::{INDEX, STROBES};
use crate::generate::{Net, flags};
use crate::ir::{Graph, Memory};

/// One task's use of a port, for at most one request in each of its cycles.
pub(super) struct Client<'a> {
    pub(super) task: Scope,
    pub(super) accesses: &'a Accesses,
    /// Will be high while the port carries its request.
    pub(super) granted: Net,
    /// Will be high while the port would carry one, if it had one. That is known sooner.
    has_turn: Net,
    /// High while it has a request to make.
    asks: Net,
    pub(super) index: Net,
    pub(super) strobes: Net,
}

impl<'a> Client<'a> {
    /// Also makes `task` wait until its request has been taken.
    pub(super) fn build(
        circuit: &mut Circuit,
        memory: &Memory,
        task: Scope,
        accesses: &'a Accesses,
        ready: Net,
    ) -> Self {
        let wants = circuit.any_happens(&accesses.all);
        let net = &mut circuit.net;
        let granted = net.wire(&format!("{}_granted", memory.name), 1);
        let has_turn = net.wire(&format!("{}_turn", memory.name), 1);

        // A request that is taken while the task waits for something else must not be made again.
        let was_sent = flags::declare(net, &format!("{}_sent", memory.name));
        let is_taken = net.and(granted, ready);
        let is_sent = net.or(was_sent, is_taken);
        let stays_sent = net.and_not(is_sent, circuit.tasks.run(task));
        let is_unsent = net.and_not(wants, was_sent);
        flags::drive_always(net, was_sent, stays_sent);
        let asks = net.and(is_unsent, circuit.tasks.supplied(task));

        let would_be_taken = net.and(has_turn, ready);
        let would_be_sent = net.or(was_sent, would_be_taken);
        let mut by_region = IndexMap::<Scope, Vec<Value>>::new();
        for &access in &accesses.all {
            by_region.entry(circuit.graph[access].scope).or_default().push(access);
        }
        for (region, accesses) in by_region {
            let wants = circuit.any_happens(&accesses);
            let waits = circuit.net.and_not(wants, would_be_sent);
            circuit.tasks.run_only_if(region, circuit.net.not(waits));
        }

        let word_bytes = memory.width / 8;
        let index_width = circuit.graph.tables.pointer_width - word_bytes.ilog2();
        let index = circuit.multiplex(&accesses.all, INDEX, index_width);
        let strobes = circuit.multiplex(&accesses.all, STROBES, word_bytes);
        Self { task, accesses, granted, has_turn, asks, index, strobes }
    }

    /// A call runs either the copy of the kernel for pointers that overlap, or the usual one. Only a process outlasts it.
    fn may_run_beside(&self, graph: &Graph, other: &Client) -> bool {
        let is_fallback = |access: &Value| graph.regions[graph[*access].scope].facts.is_fallback;
        let shares_a_copy = |own: &Value| other.accesses.all.iter().any(|its| is_fallback(its) == is_fallback(own));
        graph.tables.processes.is_some() || self.accesses.all.iter().any(shares_a_copy)
    }
}

/// The `part` of whichever client is granted the port.
pub(super) fn of_granted(circuit: &mut Circuit, clients: &[Client], part: fn(&mut Circuit, &Client) -> Net) -> Net {
    let arms: Vec<(Net, Net)> = clients.iter().map(|client| (client.granted, part(circuit, client))).collect();
    let (_, first_part) = arms[0];
    let width = circuit.net.width(first_part);
    circuit.net.one_hot(width, &arms)
}

/// Grants the port to the client that has waited since the last cycle, or else to the last that asks, which is nearest
/// to emptying the channels. No new request is granted while `is_closed`. Gives whether any client has the port.
pub(super) fn arbitrate(circuit: &mut Circuit, clients: &[Client], ready: Net, is_closed: Net, can_abort: bool) -> Net {
    // A request stays even if its task then finds that it must wait, or another asks.
    let must_hold = clients.len() > 1 || can_abort || may_withdraw(circuit);
    let Circuit { graph, net, .. } = circuit;
    let mut holders = Vec::new();
    for _ in clients {
        holders.push(if must_hold { flags::declare(net, "holds_port") } else { net.flag(false) });
    }

    let mut claims = holders.clone();
    for (position, (client, &holds)) in clients.iter().zip(&holders).enumerate().rev() {
        let rivals = clients[position + 1..].iter().filter(|other| client.may_run_beside(graph, other));
        let prior_claims: Vec<Net> = holders.iter().copied().chain(rivals.map(|rival| rival.asks)).collect();
        let is_claimed = net.any(&prior_claims);
        let asks = net.and_not(client.asks, is_closed);
        let wins = net.and_not(asks, is_claimed);
        let granted = net.or(holds, wins);
        let is_barred = net.or(is_claimed, is_closed);
        let would_win = net.not(is_barred);
        let has_turn = net.or(holds, would_win);
        net.assign(client.has_turn, has_turn);
        claims.push(asks);
        net.assign(client.granted, granted);
        if must_hold {
            let is_refused = net.and_not(granted, ready);
            flags::drive_always(net, holds, is_refused);
        }
    }
    net.any(&claims)
}

/// Whether a task may find that it must wait after it has begun to make a request.
fn may_withdraw(circuit: &Circuit) -> bool {
    let graph = circuit.graph;
    let has_ordered_access = graph.operations().any(|(node, _)| graph.is_fence(node) || graph.is_volatile(node));
    circuit.states.any_can_stall() || graph.has_slack() || (circuit.tasks.count() > 1 && has_ordered_access)
}
