//! The region graph: a kernel as nested regions of acyclic, predicated SSA.
//!
//! A region is the kernel's body, a shared function or a loop. Effects take a guard as their first input and happen
//! in the order of their ids. Everything else is unguarded and lives in the outermost region that has its inputs.
//! A trap is an ordinary exit that yields a site number, so guards alone suppress what follows it.

mod binding;
mod checks;
pub(crate) mod compare;
pub(crate) mod footprint;
pub(crate) mod form;
mod format;
mod formula;
pub(crate) mod interpret;
pub(crate) mod layout;
mod live;
mod op;
pub(crate) mod operands;
mod ordering;
mod process;
mod query;
mod ration;
pub(crate) mod rebuild;
mod storage;
pub(crate) mod text;
mod verify;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use serde::{Deserialize, Serialize};

pub(crate) use checks::{AlignmentCheck, OverlapCheck};
pub(crate) use format::{Conversion, Piece};
pub(crate) use op::{Access, Op, Question};
pub(crate) use process::{IDLE_POLLS, Role};
pub(crate) use query::TYPICAL_TRIPS;
pub(crate) use ration::{Lines, Ration};
pub(crate) use rebuild::{Fill, Rebuilder, Rewrite, Shape, append, rebuild};
pub(crate) use storage::{
    Aliasing, Banking, Channel, ChannelId, ChannelKind, Exposure, LARGEST_MEMORY, Memory, MemoryId, MemoryKind, Object,
    ObjectId, Origin, Owner, PortUse, Porting,
};

use crate::base::Span;
use crate::base::bits::Bits;
use crate::base::logic::{Logic, Pure, Scope, Value};
use crate::device::Resources;
use crate::ir::footprint::Footprint;
use crate::operator::Operator;
use crate::spec::directive::{Directive, Ledger};
use crate::spec::economy::Economy;
use crate::spec::interface::{Processes, TrapSite};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct FootprintId(u32);
entity_impl!(FootprintId, "f");

/// What the source says of a region, and what analyses have learnt that later passes would obscure.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Facts {
    /// The function that it is, or is in.
    pub(crate) name: String,
    pub(crate) span: Option<Span>,
    /// The most iterations of a loop.
    pub(crate) trip_count: Option<u64>,
    /// Whether the loop always has that many.
    pub(crate) is_counted: bool,
    /// How many the planner expects it to have otherwise. With 0 it is not expected to run.
    pub(crate) expected_trips: Option<u64>,
    pub(crate) directives: Vec<Stated>,
    /// The factor that a loop is still to be unrolled by. With 1 it stays as it is, and with none the planner chooses.
    pub(crate) unroll_factor: Option<u32>,
    /// Whether a directive asks that the calls of a function share it.
    pub(crate) is_shared: bool,
    /// For a loop made of a nest, the loops that were merged into it, the outermost first.
    pub(crate) nest: Vec<Level>,
    /// The idle iterations that merging them has put in front of the runs of the inner ones.
    pub(crate) pause: u64,
    /// How many runs of an inner loop take turns in it, if several do.
    pub(crate) interleaved_runs: Option<u64>,
    /// What takes the place of [`Footprint::distance`] for some pairs of accesses.
    pub(crate) distances: Arc<BTreeMap<[FootprintId; 2], Option<u64>>>,
    /// The stores that a load of the same iteration need not wait for, each with that load.
    pub(crate) overtaken: Arc<BTreeSet<[FootprintId; 2]>>,
    /// For each access of the outer loops of a merged nest, the share of the iterations that make it.
    pub(crate) rare: Arc<BTreeMap<FootprintId, f64>>,
    /// The variables that each iteration has anew, if those are to be ping-pong buffers.
    pub(crate) fresh: Vec<ObjectId>,
    /// For one of the copies that a nest has been cut into: which, counted from 1, and of how many.
    pub(crate) stage: Option<(usize, usize)>,
    /// A loop of one iteration, made only so that the code in it can be one task.
    pub(crate) is_block: bool,
    /// For a block that the source has, as a process or a scope.
    pub(crate) role: Option<Role>,
    /// A loop that the planner is making one pipeline of, with all its inner loops unrolled.
    pub(crate) is_unrolled_inside: bool,
    /// Whether the guards of the loop's accesses of memory ports fail only in its first and last iterations.
    pub(crate) has_no_gaps: bool,
    /// Part of the slow copy of the kernel that runs if its arguments overlap. It is built for size.
    pub(crate) is_fallback: bool,
}

/// One loop of a flattened nest.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Level {
    pub(crate) span: Option<Span>,
    /// If it is always the same.
    pub(crate) trip_count: Option<u64>,
}

impl Facts {
    pub(crate) fn exact_trip_count(&self) -> Option<u64> {
        self.trip_count.filter(|_| self.is_counted)
    }
}

/// A directive about a region.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Stated {
    pub(crate) directive: Directive,
    /// The array that it names.
    pub(crate) object: Option<ObjectId>,
    /// Where the operation that it names is.
    pub(crate) place: Option<Span>,
}

#[derive(Clone, Default)]
pub(crate) struct Region {
    pub(crate) facts: Facts,
    /// The region around a loop; the top for a function.
    pub(crate) parent: Scope,
    /// The region that it was made from, in the graph before the last pass.
    pub(crate) source: Scope,
    pub(crate) variables: Vec<Value>,
    /// For a loop, each variable's value in the next iteration.
    pub(crate) next: Vec<Value>,
    /// For a loop, whether there is a next iteration.
    pub(crate) again: Option<Value>,
    /// The live nodes other than variables, in order. Filled in by [`Graph::finish`].
    pub(crate) nodes: Vec<Value>,
    /// The live nodes that enter it. Filled in by [`Graph::finish`].
    pub(crate) sites: Vec<Value>,
}

/// An output port, valid when the call ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Output {
    Trap,
    Value(ObjectId),
    Written(ObjectId),
}

/// How the calls of a kernel end if they overlap. Its own region then only starts them, and has no outputs.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Completion {
    /// Each push ends the oldest call. Nothing pops it.
    pub(crate) channel: ChannelId,
    /// The parts of its word with their widths, from the lowest bits up.
    pub(crate) outputs: Vec<(Output, u32)>,
    /// No more calls than this can be under way.
    pub(crate) most_calls: u64,
}

/// What passes carry over from one graph to the next.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Tables {
    pub(crate) pointer_width: u32,
    pub(crate) resources: Resources,
    pub(crate) economy: Economy,
    #[serde(skip)]
    pub(crate) objects: PrimaryMap<ObjectId, Object>,
    #[serde(skip)]
    pub(crate) memories: PrimaryMap<MemoryId, Memory>,
    #[serde(skip)]
    pub(crate) channels: PrimaryMap<ChannelId, Channel>,
    #[serde(skip)]
    pub(crate) footprints: PrimaryMap<FootprintId, Arc<Footprint>>,
    /// What has become of each directive on the way to this graph.
    #[serde(skip)]
    pub(crate) ledger: Ledger,
    /// The bus on which pointers that software stored are followed.
    pub(crate) world: Option<MemoryId>,
    pub(crate) trap_sites: Vec<TrapSite>,
    pub(crate) rations: Vec<Ration>,
    /// Where the accesses are that a directive has had copied. Only for those are the caller's arrays split into banks.
    pub(crate) unrolled: Arc<BTreeSet<Option<Span>>>,
    /// Whether a directive asks for the stages of some function to run at the same time.
    pub(crate) is_dataflow: bool,
    pub(crate) processes: Option<Processes>,
    pub(crate) completion: Option<Completion>,
    /// The channels whose ends are in two processes.
    pub(crate) between_processes: BTreeSet<ChannelId>,
    /// Whether no call can end, other than by a trap.
    pub(crate) never_returns: bool,
    /// Whether the kernel has stream ports, and serves them for ever.
    pub(crate) is_free_running: bool,
    /// Whether there is a loop after which the kernel cannot return, so that no write may wait for the call's end.
    pub(crate) has_endless_loop: bool,
    /// Whether the source prints more than the graph does.
    pub(crate) omits_text: bool,
    /// Whether the source has a fence, so that others may watch and change any of the caller's objects.
    pub(crate) has_fence: bool,
    /// Whether fences have been added, because the memory ports' arguments may overlap.
    pub(crate) ports_take_turns: bool,
    /// For each memory port whose addresses may turn out to be misaligned.
    pub(crate) alignment_checks: BTreeMap<MemoryId, AlignmentCheck>,
    pub(crate) overlap_checks: Vec<OverlapCheck>,
    /// The text of the user's own modules.
    pub(crate) verilog: Arc<str>,
}

impl Tables {
    /// The memory port that reaches `object`, if one does.
    pub(crate) fn port_of(&self, object: ObjectId) -> Option<MemoryId> {
        match self.objects[object].exposure? {
            Exposure::Memory(port) => port,
            _ => None,
        }
    }

    /// The words of `memory` that hold elements. All banks of an array are equally deep, so some end in spare words.
    pub(crate) fn words_in(&self, memory: MemoryId) -> u64 {
        for whole in self.memories.values() {
            if let Some(Banking { run, count }) = whole.banking
                && let Some(bank) = whole.banks.iter().position(|bank| *bank == memory)
                && !whole.is_reshaped
            {
                let round = run * u64::from(count);
                let in_last_round = (whole.depth % round).saturating_sub(bank as u64 * run).min(run);
                return whole.depth / round * run + in_last_round;
            }
        }
        self.memories[memory].depth
    }

    /// The cycles that the slowest memory port is expected to take. None if there is no such port.
    pub(crate) fn longest_bus_latency(&self) -> Option<u32> {
        self.memories.values().filter(|memory| memory.kind == MemoryKind::Bus).map(|memory| memory.latency).max()
    }
}

#[derive(Clone)]
pub(crate) struct Graph {
    logic: Logic<Op>,
    pub(crate) regions: PrimaryMap<Scope, Region>,
    pub(crate) outputs: Vec<(Output, Value)>,
    pub(crate) tables: Tables,
}

impl Deref for Graph {
    type Target = Logic<Op>;

    fn deref(&self) -> &Logic<Op> {
        &self.logic
    }
}

impl DerefMut for Graph {
    fn deref_mut(&mut self) -> &mut Logic<Op> {
        &mut self.logic
    }
}

impl Graph {
    pub(crate) fn new(facts: Facts, tables: Tables) -> Self {
        let regions = PrimaryMap::from_iter([Region { facts, ..Region::default() }]);
        Self { logic: Logic::default(), regions, outputs: Vec::new(), tables }
    }

    /// Starts a region inside `parent` and makes it current.
    pub(crate) fn open(&mut self, parent: Scope, facts: Facts) -> Scope {
        self.scope = self.regions.push(Region { facts, parent, ..Region::default() });
        self.scope
    }

    /// Adds a variable to the current region.
    pub(crate) fn variable(&mut self, width: u32) -> Value {
        let (region, variable) = (self.scope, self.unique(Op::Variable, width, &[]));
        self.regions[region].variables.push(variable);
        variable
    }

    /// Ends the current region as a loop, given the first and next value of each variable.
    pub(crate) fn close_loop(&mut self, guard: Value, variables: &[(Value, Value)], again: Value) -> Value {
        let body = self.scope;
        let region = &mut self.regions[body];
        region.next = variables.iter().map(|variable| variable.1).collect();
        region.again = Some(again);
        (self.logic.scope, self.logic.span) = (region.parent, region.facts.span.clone());
        let inputs: Vec<Value> = [guard].into_iter().chain(variables.iter().map(|variable| variable.0)).collect();
        self.unique(Op::Loop(body), 0, &inputs)
    }

    /// What `inner` was when the loop or call `site` ended.
    pub(crate) fn final_value(&mut self, site: Value, inner: Value) -> Value {
        let region = self.entered(site);
        let (width, inputs) = (self.width(inner), self[inner].inputs.clone());
        match self.pure(inner).cloned() {
            _ if self[inner].scope != region => inner,
            // Wiring moves outside, where it can meet other wiring.
            Some(op) if op.is_wiring() || op == Pure::Not => {
                let inputs: Vec<Value> = inputs.into_iter().map(|input| self.final_value(site, input)).collect();
                self.apply(&op, width, &inputs)
            }
            _ => {
                let outside = self[site].scope;
                self.shared_in(outside, Op::Final, width, &[site, inner])
            }
        }
    }

    /// The region that the loop or call `site` enters.
    pub(crate) fn entered(&self, site: Value) -> Scope {
        self.other(site).and_then(Op::region).expect("a loop or a call")
    }

    /// Arithmetic that may take several cycles, folded if its operands are constant.
    pub(crate) fn operator(&mut self, operator: Operator, operands: &[Value]) -> Value {
        if operands.iter().all(|operand| self.bits(*operand).is_some()) {
            return operator.build(&mut self.logic, operands);
        }
        self.shared(Op::Operator(operator), operator.width(), operands)
    }

    /// A word of a constant table, folded if the index is constant.
    pub(crate) fn lookup(&mut self, table: MemoryId, index: Value) -> Value {
        let Memory { width, contents, .. } = self.tables.memories[table].clone();
        match self.bits(index).zip(contents) {
            Some((at, words)) => {
                let word = words.get(at.saturated() as usize).map_or(Bits::zero(width), Clone::clone);
                self.constant(word)
            }
            None => self.shared(Op::Lookup(table), width, &[index]),
        }
    }

    /// Whether two indices of one memory are equal. That of an access which may overrun has a bit more.
    pub(crate) fn same_index(&mut self, left: Value, right: Value) -> Value {
        let width = self.width(left).max(self.width(right));
        let [left, right] = [left, right].map(|index| self.resize(index, width));
        self.eq(left, right)
    }

    /// Puts `parts` in `channel`, as one word.
    pub(crate) fn send(&mut self, channel: ChannelId, parts: &[Value]) {
        let always = self.flag(true);
        let word = if parts.is_empty() { self.int(0, 0) } else { self.concat(parts) };
        self.unique(Op::Push(channel), 0, &[always, word]);
    }

    /// Takes a word from `channel`.
    pub(crate) fn receive(&mut self, channel: ChannelId) -> Value {
        let (always, width) = (self.flag(true), self.tables.channels[channel].width);
        self.unique(Op::Pop(channel), width, &[always])
    }

    /// The address of `object`.
    pub(crate) fn base(&mut self, object: ObjectId) -> Value {
        let width = self.tables.pointer_width;
        self.shared(Op::Base(object), width, &[])
    }

    pub(crate) fn offset(&mut self, pointer: Value, distance: Value) -> Value {
        if self.is_zero(distance) {
            return pointer;
        }
        let width = self.width(pointer);
        self.shared(Op::Offset, width, &[pointer, distance])
    }
}
