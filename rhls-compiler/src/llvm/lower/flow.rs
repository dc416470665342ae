//! A function's control flow, with blocks cut after each call that may trap, and one exit for returns and traps.

use std::collections::HashMap;

use indexmap::IndexSet;

use crate::llvm::api::cfg::{Loop, Loops, control_flow};
use crate::llvm::api::{Block, Opcode, Value};
use crate::llvm::runtime::processes::Process;

/// Where returns and traps lead. It takes the result and the trap site as its phis.
pub(super) const EXIT: usize = usize::MAX;

/// A run of instructions that all happen if the first does.
pub(super) struct Run {
    pub(super) block: Block,
    pub(super) phis: Vec<Value>,
    pub(super) body: Vec<Value>,
    /// A terminator, or a call that may trap and otherwise goes on to the next run.
    pub(super) end: Value,
    /// Each once, and without those that are promised to be unreachable.
    pub(super) successors: Vec<usize>,
    /// The innermost loop around it.
    within: Option<usize>,
}

pub(super) struct Flow {
    /// In reverse post-order.
    pub(super) runs: Vec<Run>,
    /// With one that has no latch for each process.
    pub(super) loops: Vec<Loop>,
    /// By their first block.
    pub(super) processes: HashMap<Block, Process>,
    /// The loop around each loop.
    parents: Vec<Option<usize>>,
    /// The first run of each block.
    pub(super) starts: HashMap<Block, usize>,
    /// What the phis of an edge's second block take from its first.
    pub(super) passed: HashMap<(Block, Block), Vec<Value>>,
}

/// A member of a region: a run, or a whole loop inside it.
pub(super) struct Item {
    pub(super) first: usize,
    pub(super) inner_loop: Option<usize>,
    pub(super) successors: Vec<usize>,
}

impl Flow {
    pub(super) fn of(function: Value, may_trap: impl Fn(Value) -> bool) -> Self {
        let order = control_flow(function).1;
        let processes: HashMap<Block, Process> =
            Process::all_in(function).into_iter().map(|it| (it.blocks[0], it)).collect();
        let mut loops = Loops::of(function).all;
        for (&header, process) in &processes {
            loops.push(Loop { header, latches: Vec::new(), blocks: process.blocks.clone(), is_innermost: false });
        }
        loops.sort_by_key(|inner| order.get_index_of(&inner.header));
        let (mut innermost, mut parents) = (HashMap::new(), Vec::new());
        for (index, inner) in loops.iter().enumerate() {
            parents.push(innermost.get(&inner.header).copied());
            innermost.extend(inner.blocks.iter().map(|block| (*block, index)));
        }
        let mut flow =
            Self { runs: Vec::new(), loops, processes, parents, starts: HashMap::new(), passed: HashMap::new() };
        for block in order {
            flow.add_block(block, innermost.get(&block).copied(), &may_trap);
        }
        flow.link();
        flow
    }

    fn add_block(&mut self, block: Block, within: Option<usize>, may_trap: impl Fn(Value) -> bool) {
        self.starts.insert(block, self.runs.len());
        let (mut phis, rest): (Vec<_>, Vec<_>) =
            block.instructions().into_iter().partition(|it| it.is(Opcode::LLVMPHI));
        for (position, phi) in phis.iter().enumerate() {
            for (value, from) in phi.incoming() {
                let passed = self.passed.entry((from, block)).or_default();
                // A `switch` may come here by several cases.
                passed.truncate(position);
                passed.push(value);
            }
        }
        for part in rest.split_inclusive(|instruction| instruction.callee().is_some_and(&may_trap)) {
            let (&end, body) = part.split_last().expect("a part is not empty");
            let phis = std::mem::take(&mut phis);
            self.runs.push(Run { block, phis, body: body.to_vec(), end, successors: Vec::new(), within });
        }
    }

    fn link(&mut self) {
        let mut unreachable = vec![false; self.runs.len()];
        for (index, run) in self.runs.iter_mut().enumerate().rev() {
            let all: IndexSet<usize> = match run.end.opcode() {
                Some(Opcode::LLVMCall) => [index + 1, EXIT].into(),
                Some(Opcode::LLVMRet) => [EXIT].into(),
                _ => run.block.successors().iter().map(|block| self.starts[block]).collect(),
            };
            run.successors = all.into_iter().filter(|next| unreachable.get(*next) != Some(&true)).collect();
            unreachable[index] = run.successors.is_empty() && run.body.is_empty();
        }
    }

    fn is_inside(&self, run: usize, outer: usize) -> bool {
        let innermost = self.runs.get(run).and_then(|run| run.within);
        std::iter::successors(innermost, |inner| self.parents[*inner]).any(|around| around == outer)
    }

    /// The members of a loop or of the whole function, each after those that lead to it.
    pub(super) fn items(&self, region: Option<usize>) -> Vec<Item> {
        let start = region.map_or(0, |index| self.starts[&self.loops[index].header]);
        let (mut pending, mut items) = (std::collections::BTreeSet::from([start]), Vec::new());
        while let Some(first) = pending.pop_first() {
            let inner_loop = self.runs[first].within.filter(|inner| Some(*inner) != region);
            let successors = inner_loop.map_or_else(|| self.runs[first].successors.clone(), |inner| self.exits(inner));
            let stays = |next: &&usize| **next != EXIT && region.is_none_or(|index| self.is_inside(**next, index));
            pending.extend(successors.iter().filter(stays).filter(|next| **next != start));
            items.push(Item { first, inner_loop, successors });
        }
        items
    }

    /// Where a loop may be left for.
    fn exits(&self, index: usize) -> Vec<usize> {
        let runs_of = |block: &Block| {
            let (block, start) = (*block, self.starts[block]);
            self.runs[start..].iter().take_while(move |run| run.block == block)
        };
        let targets = self.loops[index].blocks.iter().flat_map(runs_of).flat_map(|run| &run.successors);
        let mut outside: IndexSet<usize> = targets.copied().filter(|next| !self.is_inside(*next, index)).collect();
        // The code after a process goes on even if that never ends.
        if let Some(process) = self.processes.get(&self.loops[index].header).filter(|_| outside.is_empty()) {
            outside.insert(self.starts[&process.after]);
        }
        outside.into_iter().collect()
    }
}
