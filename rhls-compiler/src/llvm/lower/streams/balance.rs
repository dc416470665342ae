//! Gives each task at the shared end of a `load_balance` a queue of its own, and adds a process that serves those.
//!
//! ```text
//! task { pop(c) }  task { pop(c) }    =>    task { push(c0 or c1, pop(c)) }  task { pop(c0) }  task { pop(c1) }
//! ```
//!
//! In software all ports are one stream, so workers that give one value for each they take keep the order. The server keeps it too, by
//! taking the ports in turn. Once one has kept the others waiting for long, it takes whichever is ready from then on.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::base::bits::index_width;
use crate::base::logic::{Scope, Value};
use crate::ir::{Channel, ChannelId, Facts, Graph, IDLE_POLLS, Op, Question, Rebuilder, Rewrite, Role, rebuild};
use crate::spec::interface::Processes;

/// The cycles for which one port may keep another waiting. A simulation must not take the server to be idle by then.
const PATIENCE: u32 = IDLE_POLLS / 4;

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Split,
    Merge,
}

struct Server {
    direction: Direction,
    shared: ChannelId,
    ports: Vec<ChannelId>,
    /// It starts just before this process.
    first_user: Value,
}

/// None if no end of the `balanced` channels is in several lasting processes.
pub(super) fn serve(graph: &Graph, balanced: &BTreeSet<ChannelId>) -> Option<Graph> {
    let mut divided = (!balanced.is_empty()).then(|| graph.clone())?;
    let mut serving = Serving { servers: Vec::new(), ports: HashMap::new() };
    for &shared in balanced {
        for direction in [Direction::Split, Direction::Merge] {
            let users = users(graph, shared, direction);
            if users.len() < 2 || !users.keys().all(|process| graph.regions[*process].facts.is_lasting()) {
                continue;
            }
            let first_user = graph.regions[*users.keys().next()?].sites[0];
            let mut ports = Vec::new();
            for (number, nodes) in users.into_values().enumerate() {
                let whole = &graph.tables.channels[shared];
                let end = if direction == Direction::Split { "out" } else { "in" };
                let name = format!("{}.{end}[{number}]", whole.name);
                let port = divided.tables.channels.push(Channel { name, ..whole.clone() });
                serving.ports.extend(nodes.into_iter().map(|node| (node, port)));
                ports.push(port);
            }
            serving.servers.push(Server { direction, shared, ports, first_user });
        }
    }
    (!serving.servers.is_empty()).then(|| rebuild(&divided, &mut serving))
}

/// The nodes at one end of `channel`, by their process.
fn users(graph: &Graph, channel: ChannelId, direction: Direction) -> BTreeMap<Scope, Vec<Value>> {
    let mut users = BTreeMap::<Scope, Vec<Value>>::new();
    for (node, op) in graph.operations().filter(|(_, op)| op.channel() == Some(channel)) {
        let is_at_end = match direction {
            Direction::Split => matches!(op, Op::Pop(_) | Op::Test(_, Question::Empty)),
            Direction::Merge => matches!(op, Op::Push(_) | Op::Test(_, Question::Full)),
        };
        if is_at_end {
            users.entry(graph.process_of(graph[node].scope)).or_default().push(node);
        }
    }
    for (node, _) in graph.operations().filter(|(_, op)| **op == Op::Test(channel, Question::Size)) {
        users.entry(graph.process_of(graph[node].scope)).and_modify(|nodes| nodes.push(node));
    }
    users
}

struct Serving {
    servers: Vec<Server>,
    /// The channel that each user gets in place of the shared one.
    ports: HashMap<Value, ChannelId>,
}

impl Rewrite for Serving {
    fn before(&mut self, rebuilder: &mut Rebuilder, node: Value) {
        for server in self.servers.iter().filter(|server| server.first_user == node) {
            let old = rebuilder.old;
            let Facts { name, span, .. } = old.regions[old.entered(node)].facts.clone();
            let graph = &mut rebuilder.new;
            let role = if graph.tables.processes == Some(Processes::Stages) { Role::Stage } else { Role::Task };
            graph.span.clone_from(&span);
            let process =
                graph.open(Scope::TOP, Facts { role: Some(role), ..Facts::block(name.clone(), span.clone()) });
            graph.open(process, Facts { name, span, ..Facts::default() });
            server.build_loop(graph);
            let (always, never) = (graph.flag(true), graph.flag(false));
            graph.close_loop(always, &[], never);
        }
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let Some(&port) = self.ports.get(&node) else { return rebuilder.copy(node) };
        let op = match rebuilder.old.other(node) {
            Some(Op::Pop(_)) => Op::Pop(port),
            Some(&Op::Test(_, question)) => Op::Test(port, question),
            _ => Op::Push(port),
        };
        let inputs = rebuilder.inputs(node);
        rebuilder.new.unique(op, rebuilder.old.width(node), &inputs)
    }
}

impl Server {
    /// Fills and closes the current region.
    fn build_loop(&self, graph: &mut Graph) {
        let always = graph.flag(true);
        // A bit for each port.
        let turn = graph.variable(self.ports.len() as u32);
        let waited_width = index_width(u64::from(PATIENCE) + 1);
        let waited = graph.variable(waited_width);

        let question = if self.direction == Direction::Split { Question::Full } else { Question::Empty };
        let tests: Vec<Value> =
            self.ports.iter().map(|it| graph.unique(Op::Test(*it, question), 1, &[always])).collect();
        let blocked = graph.concat(&tests);
        let ready = graph.not(blocked);
        let served = graph.and(turn, ready);
        let moves = graph.nonzero(served);
        self.move_value(graph, served, moves);

        let is_impatient = graph.eq_int(waited, PATIENCE);
        let goes_on = graph.or(moves, is_impatient);
        let in_order = rotated(graph, turn);
        let nearest = first_ready(graph, in_order, ready);
        let following = graph.select(is_impatient, nearest, in_order);
        let next_turn = graph.select(goes_on, following, turn);

        let another_waits = graph.nonzero(ready);
        let step = graph.resize(another_waits, waited_width);
        let longer = graph.add(waited, step);
        let counted = graph.select_int(moves, 0, longer);
        let next_waited = graph.select(is_impatient, waited, counted);

        let (first_turn, none) = (graph.int_like(turn, 1), graph.int_like(waited, 0));
        graph.close_loop(always, &[(first_turn, next_turn), (none, next_waited)], always);
    }

    /// `served` has the bit of one port if a value `moves`, and else none.
    fn move_value(&self, graph: &mut Graph, served: Value, moves: Value) {
        let width = graph.tables.channels[self.shared].width;
        let ports = graph.split(served, 1).into_iter().zip(&self.ports);
        if self.direction == Direction::Split {
            let value = graph.unique(Op::Pop(self.shared), width, &[moves]);
            for (guard, &port) in ports {
                graph.unique(Op::Push(port), 0, &[guard, value]);
            }
        } else {
            let arms: Vec<_> =
                ports.map(|(guard, port)| (guard, graph.unique(Op::Pop(*port), width, &[guard]))).collect();
            let value = graph.one_hot(width, &arms);
            graph.unique(Op::Push(self.shared), 0, &[moves, value]);
        }
    }
}

/// Moves each bit of `ports` up by one, and the highest to the bottom.
fn rotated(graph: &mut Graph, ports: Value) -> Value {
    let width = graph.width(ports);
    let (highest, rest) = (graph.sign(ports), graph.extract(ports, 0, width - 1));
    graph.concat(&[highest, rest])
}

/// The bit of the first `ready` port from `start` on, going round; `start` if none is ready.
///
/// Subtracting `start` borrows up to that port: 1001 1001 less 0010 is 1001 0111, which has lost just bit 3.
fn first_ready(graph: &mut Graph, start: Value, ready: Value) -> Value {
    let width = graph.width(ready);
    let (twice, start_of_twice) = (graph.concat(&[ready, ready]), graph.resize(start, 2 * width));
    let borrowed = graph.sub(twice, start_of_twice);
    let found = graph.and_not(twice, borrowed);
    let (low, high) = (graph.extract(found, 0, width), graph.above(found, width));
    let (first, exists) = (graph.or(low, high), graph.nonzero(ready));
    graph.select(exists, first, start)
}
