//! Closed steps: instructions and loops that use nothing but constants and the kernel's own arrays, and change only those.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use inkwell::module::Module;

use super::{steer, ways_to};
use crate::llvm::api::cfg::{Dominators, Loop, Loops};
use crate::llvm::api::{Block, ModuleExt, Opcode, Slot, Value};
use crate::llvm::legalize::directives::{self, ANCHOR};
use crate::llvm::legalize::tuning::{REGISTER_ARRAY_BYTES, SMALL_TRIP_COUNT};
use crate::llvm::legalize::{indirect, is_mutable, reachable, trip_count, unroll};

enum Extent {
    Instruction(Value),
    /// With the block that it leaves to.
    Loop(Loop, Block),
}

pub(super) struct Step {
    extent: Extent,
    /// The variables and locals that it uses, other than constants.
    pub(super) arrays: IndexSet<Value>,
    /// What computes its operands from those addresses.
    operands: HashSet<Value>,
}

/// One function.
pub(super) struct Code {
    function: Value,
    loops: Loops,
    pub(super) dominators: Dominators,
    positions: HashMap<Value, usize>,
}

impl Code {
    pub(super) fn of(function: Value) -> Self {
        let positions = function.instructions().into_iter().zip(0..).collect();
        Self { function, loops: Loops::of(function), dominators: Dominators::of(function), positions }
    }

    /// The outermost closed step that has `write`.
    pub(super) fn step_around(&self, write: Value) -> Option<Step> {
        if write.function() != self.function || self.loops.irreducible {
            return None;
        }
        let around: Vec<&Loop> = self.loops.around(write.block()).collect();
        let of_loop = around.into_iter().rev().find_map(|target| {
            // A directive is about a loop in hardware.
            let mut inside = self.loops.all.iter().filter(|inner| target.blocks.contains(&inner.header));
            if inside.any(|inner| !unroll::is_left_to_us(inner) || directives::is_shaped(inner)) {
                return None;
            }
            has_one_start(target).then(|| Step::closed(Extent::Loop(target.clone(), only_exit(target)?)))?
        });
        of_loop.or_else(|| Step::closed(Extent::Instruction(write)))
    }

    /// A key by which each instruction comes after those that dominate it.
    pub(super) fn rank(&self, instruction: Value) -> (usize, usize) {
        let depth = std::iter::successors(Some(instruction.block()), |it| self.dominators.immediate(*it)).count();
        (depth, self.positions[&instruction])
    }

    /// Whether each way to `instruction` leads through all of `step`.
    pub(super) fn has_run_before(&self, step: &Step, instruction: Value) -> bool {
        let (start, block) = (step.start(), instruction.block());
        if start.block() == block {
            return !step.has(instruction) && self.positions[&start] < self.positions[&instruction];
        }
        !step.has(instruction) && self.dominators.dominates(start.block(), block)
    }

    pub(super) fn outer_loops(&self, step: &Step) -> impl Iterator<Item = &Loop> {
        self.loops.around(step.start().block()).filter(|around| !step.has(around.header.terminator()))
    }

    /// Whether `test` holds for `instruction`, or for each call in this function that can lead to it.
    pub(super) fn holds_wherever_reached(&self, instruction: Value, test: &dyn Fn(Value) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![instruction], HashSet::new());
        while let Some(instruction) = pending.pop() {
            let function = instruction.function();
            if function == self.function {
                if !test(instruction) {
                    return false;
                }
            } else if !function.is_local() || indirect::is_address_taken(function) {
                return false;
            } else if seen.insert(function) {
                pending.extend(function.calls());
            }
        }
        true
    }
}

pub(super) fn is_trap(block: Block) -> bool {
    block.terminator().is(Opcode::LLVMUnreachable)
}

/// Whether one edge leads into `target`. Each of two could give its variables other first values.
fn has_one_start(target: &Loop) -> bool {
    let outside = target.header.terminator().function().blocks().into_iter().filter(|it| !target.blocks.contains(it));
    outside.filter(|block| block.successors().contains(&target.header)).count() == 1
}

/// The block that `target` leaves to, if there is just one way out that is no trap.
fn only_exit(target: &Loop) -> Option<Block> {
    let successors = target.blocks.iter().flat_map(|block| block.successors());
    let mut exits = successors.filter(|next| !target.blocks.contains(next) && !is_trap(*next));
    exits.next().filter(|_| exits.next().is_none())
}

/// Whether `root` leads only to constants, and to functions that do nothing but compute, trap, and use what they are passed.
fn is_self_contained(root: Value) -> bool {
    reachable(vec![root], &[]).into_iter().all(|global| {
        if global.is_variable() {
            return global.is_read_only() && !global.is_declaration();
        }
        if !global.is_declaration() {
            return !global.instructions().into_iter().any(|it| it.is_volatile() || it.is_atomic());
        }
        let is_plain_intrinsic = global.is_intrinsic() && !global.name().contains("sideeffect");
        is_plain_intrinsic || global.name() == ANCHOR || global.has_attribute(Slot::Function, "noreturn")
    })
}

impl Step {
    fn closed(extent: Extent) -> Option<Self> {
        let mut step = Self { extent, arrays: IndexSet::new(), operands: HashSet::new() };
        let instructions = step.instructions();
        for &instruction in &instructions {
            step.add_operands(instruction)?;
        }
        // A value that leads only to a trap's message is as good as unused.
        let is_used_outside = |it: &Value| it.users().into_iter().any(|user| !step.has(user) && !is_trap(user.block()));
        let calls_out = |it: &Value| it.is_call() && it.callee().is_none();
        let is_open = |it: &Value| it.is_volatile() || it.is_atomic() || is_used_outside(it) || calls_out(it);
        (!instructions.iter().any(is_open)).then_some(step)
    }

    /// None if one of those of `user` may differ from one run to the next.
    fn add_operands(&mut self, user: Value) -> Option<()> {
        for operand in user.operands() {
            if operand.is(Opcode::LLVMAlloca) || is_mutable(operand) {
                self.arrays.insert(operand);
            } else if operand.is_parameter() {
                return None;
            } else if operand.is_variable() || operand.is_function() {
                if !is_self_contained(operand) {
                    return None;
                }
            } else if operand.is_constant() {
                self.add_operands(operand)?;
            } else if operand.is_instruction() && !self.has(operand) && self.operands.insert(operand) {
                if !matches!(operand.opcode()?, Opcode::LLVMGetElementPtr | Opcode::LLVMPtrToInt) {
                    return None;
                }
                self.add_operands(operand)?;
            }
        }
        Some(())
    }

    pub(super) fn start(&self) -> Value {
        match &self.extent {
            Extent::Instruction(instruction) => *instruction,
            Extent::Loop(target, _) => target.header.terminator(),
        }
    }

    /// The block that it leaves to, if it is a loop.
    pub(super) fn exit(&self) -> Option<Block> {
        if let Extent::Loop(_, exit) = self.extent { Some(exit) } else { None }
    }

    pub(super) fn has(&self, instruction: Value) -> bool {
        match &self.extent {
            Extent::Instruction(own) => *own == instruction,
            Extent::Loop(target, _) => target.blocks.contains(&instruction.block()),
        }
    }

    pub(super) fn instructions(&self) -> Vec<Value> {
        match &self.extent {
            Extent::Instruction(instruction) => vec![*instruction],
            Extent::Loop(target, _) => target.instructions().collect(),
        }
    }

    /// With the traps that it may end in.
    pub(super) fn instructions_and_operands(&self) -> Vec<Value> {
        let mut all = self.instructions();
        if let Extent::Loop(target, _) = &self.extent {
            let traps = target.blocks.iter().flat_map(|block| block.successors()).filter(|next| is_trap(*next));
            all.extend(traps.flat_map(Block::instructions));
        }
        all.extend(&self.operands);
        all
    }

    /// Whether it has a call or a long copy, or more iterations than are unrolled anyway.
    pub(super) fn is_long(&self, module: &Module<'_>) -> bool {
        let calls = self.instructions().into_iter().filter_map(Value::callee).any(|callee| !callee.is_declaration());
        let Extent::Loop(target, _) = &self.extent else {
            let copies = self.start().is_transfer() && self.start().operand(1).ty().is_pointer();
            return calls || copies && self.start().operand(2).unsigned() > Some(REGISTER_ARRAY_BYTES);
        };
        calls || !target.is_innermost || trip_count::up_to(module.layout(), target, SMALL_TRIP_COUNT).is_none()
    }

    pub(super) fn remove(&self, module: &Module<'_>) {
        let instructions = self.instructions();
        if let Extent::Loop(target, exit) = &self.extent {
            let body: Vec<Value> = instructions.into_iter().filter(|it| *it != it.block().terminator()).collect();
            for (block, next) in ways_to(*exit, &Vec::from_iter(target.blocks.iter().copied())) {
                steer(module, block, next);
            }
            body.into_iter().for_each(Value::erase);
        } else {
            instructions.into_iter().for_each(Value::erase);
        }
    }
}
