//! Whether the value of a variable can make a difference to anything that leaves the kernel.
//!
//! ```c
//! int peak, previous;
//! int kernel(int x) {
//!     if (x > peak) peak = x;     // `peak` decides only what is stored in `peak`
//!     int step = x - previous;    // `previous` reaches the result
//!     previous = x;
//!     return step;
//! }
//! ```

use std::collections::HashSet;

use indexmap::IndexSet;
use petgraph::algo::dominators::simple_fast;
use petgraph::graphmap::DiGraphMap;

use crate::llvm::api::{Block, Opcode, Value};
use crate::llvm::legalize::escape::{self, Uses};

/// True also where that cannot be told.
pub(super) fn reaches_output(variable: Value, ports: &IndexSet<Value>) -> bool {
    let mut spread = Spread { ports, affected: HashSet::new(), objects: HashSet::new(), pending: Vec::new() };
    spread.store_to(variable);
    while let Some(value) = spread.pending.pop() {
        if spread.affected.insert(value) && spread.is_output(value) {
            return true;
        }
    }
    false
}

struct Spread<'a> {
    ports: &'a IndexSet<Value>,
    /// The instructions and parameters that depend on the variable, by their operands or by a branch.
    affected: HashSet<Value>,
    /// The variables that may hold such a value.
    objects: HashSet<Value>,
    pending: Vec<Value>,
}

impl Spread<'_> {
    /// Adds what depends on `value`, and says whether that is seen outside.
    fn is_output(&mut self, value: Value) -> bool {
        self.pending.extend(value.users());
        match value.opcode() {
            Some(Opcode::LLVMStore) => self.store_to(value.operand(1)),
            Some(Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg) => self.store_to(value.operand(0)),
            Some(Opcode::LLVMBr | Opcode::LLVMSwitch) => {
                self.branch(value.block());
                false
            }
            Some(Opcode::LLVMRet) => {
                // The call is affected, but not what it does on its way.
                self.pending.extend(value.function().calls().into_iter().flat_map(Value::users));
                false
            }
            Some(Opcode::LLVMCall) => self.call(value),
            _ => false,
        }
    }

    fn call(&mut self, call: Value) -> bool {
        let Some(callee) = call.callee() else { return true };
        if !callee.is_declaration() {
            self.pending.extend(callee.instructions());
            return false;
        }
        match callee.stem().as_str() {
            "memcpy" | "memmove" | "memset" => self.store_to(call.operand(0)),
            "trap" => true,
            _ => !callee.is_intrinsic(),
        }
    }

    fn store_to(&mut self, address: Value) -> bool {
        for object in escape::objects(address) {
            if !escape::is_own(object) || self.ports.contains(&object) {
                return true;
            }
            if self.objects.insert(object) {
                let uses = Uses::of(object);
                if uses.escapes {
                    return true;
                }
                self.pending.extend(uses.readers);
            }
        }
        false
    }

    /// Adds all that runs between a branch and the block where its ways meet again.
    fn branch(&mut self, start: Block) {
        let mut pending = start.successors();
        if pending.len() < 2 {
            return;
        }
        let join = post_dominator(start);
        let mut between = HashSet::new();
        while let Some(block) = pending.pop() {
            if Some(block) == join {
                self.pending.extend(block.instructions().into_iter().filter(|it| it.is(Opcode::LLVMPHI)));
            } else if between.insert(block) {
                self.pending.extend(block.instructions());
                pending.extend(block.successors());
            }
        }
    }
}

/// The first block that every way from `start` to the end of its function passes.
fn post_dominator(start: Block) -> Option<Block> {
    // `None` stands for the end.
    let mut backwards = DiGraphMap::<Option<Block>, ()>::new();
    backwards.add_node(None);
    for block in start.function().blocks() {
        let successors = block.successors();
        if successors.is_empty() {
            backwards.add_edge(None, Some(block), ());
        }
        for successor in successors {
            backwards.add_edge(Some(successor), Some(block), ());
        }
    }
    simple_fast(&backwards, None).immediate_dominator(Some(start)).flatten()
}
