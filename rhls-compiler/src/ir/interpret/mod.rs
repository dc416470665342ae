//! Runs a graph, whether its memory is bytes or words, so that a miscompile can be pinned to a pass.
//!
//! Whatever the graph leaves open, such as a load whose guard is false, is a pattern that no right result hides in.

mod host;
mod processes;
mod storage;

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use self::processes::{Position, Processes};
use self::storage::Storage;
use super::{ChannelId, ChannelKind, Graph, MemoryKind, ObjectId, Op, Output, Question};
use crate::base::bits::Bits;
use crate::base::logic::{Kind, Scope, Value};

/// What a caller can see of a call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Observed {
    pub(crate) trap: u64,
    pub(crate) printed: Vec<u8>,
    /// The caller's objects, which come first among all.
    pub(crate) objects: Vec<Vec<u8>>,
}

/// Why a call has no result.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// This node reached outside all objects.
    OutOfBounds(Value),
    /// The loops ran more iterations than were allowed.
    TooLong,
    /// This node took from an empty channel.
    Starved(Value),
    /// It trapped, and what other tasks had done by then is open.
    Aborted,
    /// Only a simulator can run the user's own module.
    Blackbox,
}

pub(crate) struct Interpreter<'a> {
    graph: &'a Graph,
    values: SecondaryMap<Value, Bits>,
    storage: Storage<'a>,
    printed: Vec<u8>,
    channels: SecondaryMap<ChannelId, VecDeque<Bits>>,
    processes: Processes,
    iterations_left: u64,
    /// The latest accesses of the caller's memories in this run of an innermost loop, each with its iteration.
    recent: VecDeque<(u64, Value, Bits)>,
}

fn garbage(width: u32) -> Bits {
    Bits::from_bytes(&vec![0xa5; width.div_ceil(8) as usize]).extract(0, width)
}

impl<'a> Interpreter<'a> {
    pub(crate) fn new(graph: &'a Graph, iterations: u64) -> Self {
        let mut values = SecondaryMap::with_default(Bits::zero(0));
        graph.values().for_each(|value| values[value] = garbage(graph.width(value)));
        Self {
            graph,
            values,
            storage: Storage::new(graph),
            printed: Vec::new(),
            channels: SecondaryMap::new(),
            processes: Processes::default(),
            iterations_left: iterations,
            recent: VecDeque::new(),
        }
    }

    /// Calls the kernel on the caller's `objects`. Its own globals keep what earlier calls left.
    pub(crate) fn call(&mut self, objects: Vec<Vec<u8>>) -> Result<Observed, Stop> {
        let count = objects.len();
        self.storage.begin_call(objects);
        self.run(Scope::TOP, Position { iteration: 0, node: 0 })?;
        let output = |wanted: Output| self.graph.outputs.iter().find(|it| it.0 == wanted).map(|it| &self.values[it.1]);
        let objects = self.graph.tables.objects.keys().take(count).map(|object: ObjectId| {
            match output(Output::Value(object)).filter(|_| !output(Output::Written(object)).is_some_and(Bits::is_zero))
            {
                Some(port) => self.storage.with_port(object, port),
                None => self.storage.bytes(object).to_vec(),
            }
        });
        let (trap, objects) = (output(Output::Trap).map_or(0, Bits::saturated), objects.collect());
        Ok(Observed { trap, printed: std::mem::take(&mut self.printed), objects })
    }

    /// Runs the nodes of `scope` from `start` on. If it has to wait, it notes where.
    fn run(&mut self, scope: Scope, start: Position) -> Result<(), Stop> {
        let graph = self.graph;
        let nodes = &graph.regions[scope].nodes;
        let note = |interpreter: &mut Self, node: usize, stop: Stop| {
            interpreter.processes.positions[scope] = Some(Position { node, ..start });
            stop
        };
        for (position, &node) in nodes.iter().enumerate().skip(start.node) {
            let may_lack_values = self.may_lack_values(node);
            if may_lack_values {
                self.let_processes_run()?;
            }
            self.execute(node).map_err(|stop| note(self, position, stop))?;
            if self.processes.has_turn && may_lack_values && graph.is_poll(node) {
                return Err(note(self, position + 1, Stop::Starved(node)));
            }
        }
        self.join_processes(scope).map_err(|stop| note(self, nodes.len(), stop))
    }

    /// Whether `node` happens, and other processes may have to fill its channel first.
    fn may_lack_values(&self, node: Value) -> bool {
        let may_lack = match self.graph.other(node) {
            Some(Op::Pop(channel) | Op::Test(channel, Question::Empty)) => self.channels[*channel].is_empty(),
            op => matches!(op, Some(Op::Test(_, Question::Size))),
        };
        may_lack && !self.values[self.graph[node].inputs[0]].is_zero()
    }

    fn execute(&mut self, node: Value) -> Result<(), Stop> {
        let graph = self.graph;
        let (inputs, width) = (&graph[node].inputs, graph.width(node));
        let operands: SmallVec<[&Bits; 4]> = inputs.iter().map(|input| &self.values[*input]).collect();
        let result = match &graph[node].kind {
            Kind::Pure(op) => op.evaluate(width, &operands),
            Kind::Other(op) if op.is_effect() && operands[0].is_zero() => garbage(width),
            Kind::Other(Op::Loop(_)) if graph.starts_process(node) => {
                drop(operands);
                self.start_process(node);
                return Ok(());
            }
            Kind::Other(Op::Loop(body) | Op::Call(body)) => {
                drop(operands);
                return self.enter(*body, &inputs[1..]);
            }
            Kind::Other(Op::Final) => operands[1].clone(),
            Kind::Other(Op::Operator(operator)) => host::operate(*operator, &operands),
            Kind::Other(Op::Print(pieces)) => {
                self.printed.extend(host::print(pieces, &operands[1..]));
                Bits::zero(0)
            }
            Kind::Other(Op::Pop(channel)) if graph.is_volatile(node) => {
                let object = graph.tables.channels[*channel].port().expect("a handshake");
                Bits::from_bytes(self.storage.bytes(object)).extract(0, width)
            }
            Kind::Other(Op::Push(channel)) if graph.is_volatile(node) => {
                let object = graph.tables.channels[*channel].port().expect("a handshake");
                self.storage.store_whole(object, operands[1]);
                Bits::zero(0)
            }
            Kind::Other(Op::Push(channel)) => {
                if let ChannelKind::Turns(reader) = graph.tables.channels[*channel].kind {
                    self.storage.pass_turn(graph.tables.memories[reader].writer.expect("it is a reading side"));
                }
                self.channels[*channel].push_back(operands[1].clone());
                self.processes.has_changed = true;
                Bits::zero(0)
            }
            Kind::Other(Op::Pop(channel)) => {
                if let ChannelKind::Turns(reader) = graph.tables.channels[*channel].kind {
                    self.storage.pass_turn(reader);
                }
                let oldest = self.channels[*channel].pop_front().ok_or(Stop::Starved(node))?;
                self.processes.has_changed = true;
                oldest
            }
            Kind::Other(Op::Test(channel, question)) => match question {
                Question::Empty => Bits::new(width, u8::from(self.channels[*channel].is_empty())),
                Question::Full => Bits::zero(width),
                Question::Size => Bits::new(width, self.channels[*channel].len() as u64),
            },
            Kind::Other(Op::Clear(channel)) => {
                self.channels[*channel].clear();
                Bits::zero(0)
            }
            Kind::Other(Op::Fence) => Bits::zero(0),
            Kind::Other(Op::Module { .. }) => return Err(Stop::Blackbox),
            Kind::Other(Op::Abort) => return Err(Stop::Aborted),
            &Kind::Other(Op::Fetch(memory, footprint, channel)) => {
                let (load, width) = (Op::Load(memory, footprint), graph.tables.channels[channel].width);
                let word = self.storage.access(&load, width, &operands).ok_or(Stop::OutOfBounds(node))?;
                self.channels[channel].push_back(word);
                Bits::zero(0)
            }
            Kind::Other(Op::Block) => operands[0].clone(),
            Kind::Other(Op::Read(_) | Op::Write(_))
                if let Some(strobes) = super::operands::block_strobes(graph, node) =>
            {
                let (address, stored) = (operands[1].saturated(), operands.get(2).copied());
                self.storage.block(address, &self.values[strobes], stored).ok_or(Stop::OutOfBounds(node))?
            }
            Kind::Other(op) => self.storage.access(op, width, &operands).ok_or(Stop::OutOfBounds(node))?,
        };
        drop(operands);
        self.values[node] = result;
        Ok(())
    }

    fn enter(&mut self, scope: Scope, mut sources: &'a [Value]) -> Result<(), Stop> {
        let region = &self.graph.regions[scope];
        let is_innermost = self.graph.is_innermost(scope);
        self.recent.clear();
        let mut waited_at = self.processes.positions[scope].take();
        for iteration in waited_at.map_or(0, |position| position.iteration).. {
            assert!(region.facts.trip_count.is_none_or(|most| iteration < most), "{scope} outruns its trip count");
            if waited_at.is_none() {
                self.iterations_left = self.iterations_left.checked_sub(1).ok_or(Stop::TooLong)?;
                let passed: Vec<Bits> = sources.iter().map(|source| self.values[*source].clone()).collect();
                region.variables.iter().zip(passed).for_each(|(variable, bits)| self.values[*variable] = bits);
            }
            self.run(scope, waited_at.take().unwrap_or(Position { iteration, node: 0 }))?;
            // Another process may have had its turn since the last iteration.
            if is_innermost && self.graph.tables.processes.is_none() {
                self.check_dependences(scope, iteration);
            }
            if region.again.is_none_or(|again| self.values[again].is_zero()) {
                assert!(
                    region.facts.exact_trip_count().is_none_or(|count| iteration + 1 == count),
                    "{scope} ends early"
                );
                break;
            }
            sources = &region.next;
        }
        Ok(())
    }

    /// Panics if two accesses have met that the scheduler is told may be reordered.
    fn check_dependences(&mut self, scope: Scope, iteration: u64) {
        const REMEMBERED: usize = 64;
        let graph = self.graph;
        let memory = |node: Value| graph.other(node)?.memory().filter(|it| graph.tables.memories[*it].is_outside());
        for &node in graph.regions[scope].nodes.iter().filter(|node| memory(**node).is_some()) {
            let [guard, index, strobes] = [0, 1, 2].map(|at| &self.values[graph[node].inputs[at]]);
            if guard.is_zero() || !strobes.is_ones() {
                continue;
            }
            for (then, earlier, _) in self.recent.iter().filter(|it| it.2.unsigned() == index.unsigned()) {
                let conflicts = memory(*earlier) == memory(node) && (graph.is_store(*earlier) || graph.is_store(node));
                // A bus is read even if the word comes from a remembered store, and its answer is dropped.
                let is_forwarded = memory(node).is_some_and(|it| graph.tables.memories[it].kind == MemoryKind::Bus)
                    && graph.pair(*earlier, node).is_some_and(|it| graph.regions[scope].facts.overtaken.contains(&it));
                let is_foreseen = || match iteration - then {
                    _ if is_forwarded => true,
                    0 => graph.collide(*earlier, node),
                    apart => *earlier == node || graph.distance(*earlier, node).is_some_and(|least| least <= apart),
                };
                assert!(
                    !conflicts || is_foreseen(),
                    "{earlier} meets {node} after {} iterations:\n{graph}",
                    iteration - then
                );
            }
            self.recent.push_front((iteration, node, index.clone()));
            self.recent.truncate(REMEMBERED);
        }
    }
}
