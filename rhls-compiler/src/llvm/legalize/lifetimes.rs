//! Gives each copy of a stage its own locals.
//!
//! Unrolling a loop copies its body but not the variables in it, so the copies would have to take turns:
//!
//! ```text
//! start block; first stage; end block          start block;  first stage; end block
//! start block; second stage; end block         start block'; second stage; end block'
//! ```
//!
//! A variable holds nothing where its life starts. So the accesses that follow one start share no value with those that
//! follow another, unless some access may follow both, or some pointer serves both. Each such web gets an `alloca`.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use inkwell::module::Module;
use petgraph::graphmap::DiGraphMap;
use petgraph::unionfind::UnionFind;

use super::escape::Uses;
use crate::llvm::api::cfg::{Loops, control_flow};
use crate::llvm::api::{Block, Builder, ModuleExt, Opcode, Value};

pub(super) fn split(module: &Module<'_>) {
    for function in module.definitions() {
        let has_several_lives = |local: &Value| local.users().into_iter().filter(|it| is_start(*it)).count() > 1;
        let locals: Vec<Value> = function.locals().into_iter().filter(has_several_lives).collect();
        if locals.is_empty() {
            continue;
        }
        let (loops, (flow, _)) = (Loops::of(function), control_flow(function));
        for local in locals.into_iter().filter(|local| !Uses::of(*local).escapes) {
            let Some(webs) = webs(local, &flow) else { continue };
            for web in webs.iter().skip(1).filter(|web| has_own_loop(web, &loops)) {
                move_to_copy(local, web);
            }
        }
    }
}

fn is_start(instruction: Value) -> bool {
    instruction.callee().is_some_and(|callee| callee.name().starts_with("llvm.lifetime.start"))
}

fn is_choice(instruction: Value) -> bool {
    matches!(instruction.opcode(), Some(Opcode::LLVMPHI | Opcode::LLVMSelect | Opcode::LLVMFreeze))
}

/// Whether some of `web` is in a loop that starts during its life. Only a loop can run beside other code.
fn has_own_loop(web: &[Value], loops: &Loops) -> bool {
    let starts: Vec<Block> = web.iter().filter(|it| is_start(**it)).map(|start| start.block()).collect();
    let mut around = web.iter().filter_map(|user| loops.around(user.block()).next());
    !starts.is_empty() && around.any(|inner| !starts.iter().any(|start| inner.blocks.contains(start)))
}

/// The users of `local` and of the pointers into it, but for the offsets, which are made again for each web.
fn users(local: Value) -> IndexSet<Value> {
    let (mut found, mut pending) = (IndexSet::new(), local.users());
    while let Some(user) = pending.pop() {
        if user.is(Opcode::LLVMGetElementPtr) || found.insert(user) && is_choice(user) {
            pending.extend(user.users());
        }
    }
    found
}

/// The users of `local`, in sets that share nothing. None if a pointer into it is passed to a function.
fn webs(local: Value, flow: &DiGraphMap<Block, ()>) -> Option<Vec<Vec<Value>>> {
    let users = users(local);
    if users.iter().any(|user| user.callee().is_some_and(|callee| !callee.is_declaration())) {
        return None;
    }
    let mut sets = UnionFind::new(users.len());
    let mut starts = Starts { local, flow, on_entry: HashMap::new() };
    for (number, &user) in users.iter().enumerate() {
        let mut related: Vec<Value> =
            user.operands().into_iter().map(Value::base).filter(|it| is_choice(*it)).collect();
        // What only computes may have been moved out of the variable's life.
        if !(is_choice(user) || user.is(Opcode::LLVMICmp) || is_start(user)) {
            related.extend(starts.before(user));
        }
        for other in related.iter().filter_map(|other| users.get_index_of(other)) {
            sets.union(number, other);
        }
    }
    let mut webs = IndexMap::<usize, Vec<Value>>::new();
    for (number, &user) in users.iter().enumerate() {
        webs.entry(sets.find(number)).or_default().push(user);
    }
    Some(webs.into_values().collect())
}

/// Finds the starts of a variable's life that an instruction may follow, with no other start between.
struct Starts<'a> {
    local: Value,
    flow: &'a DiGraphMap<Block, ()>,
    on_entry: HashMap<Block, Vec<Value>>,
}

impl Starts<'_> {
    fn before(&mut self, instruction: Value) -> Vec<Value> {
        let block = instruction.block();
        let earlier = block.instructions().into_iter().take_while(|it| *it != instruction);
        if let Some(start) = self.last_of(earlier) {
            return vec![start];
        }
        if !self.on_entry.contains_key(&block) {
            self.on_entry.insert(block, self.reaching(block));
        }
        self.on_entry[&block].clone()
    }

    fn last_of(&self, instructions: impl Iterator<Item = Value>) -> Option<Value> {
        instructions.filter(|it| is_start(*it) && it.operands().contains(&self.local)).last()
    }

    fn reaching(&self, block: Block) -> Vec<Value> {
        let predecessors = |block: Block| self.flow.neighbors_directed(block, petgraph::Incoming);
        let (mut found, mut seen, mut pending) = (Vec::new(), IndexSet::new(), Vec::from_iter(predecessors(block)));
        while let Some(earlier) = pending.pop() {
            if seen.insert(earlier) {
                match self.last_of(earlier.instructions().into_iter()) {
                    Some(start) => found.push(start),
                    None => pending.extend(predecessors(earlier)),
                }
            }
        }
        found
    }
}

fn move_to_copy(local: Value, web: &[Value]) {
    let copy = Builder::before(local).duplicate(local);
    copy.set_name(&format!("{}.copy", local.name()));
    let mut copies = HashMap::from([(local, copy)]);
    for &user in web {
        for (position, operand) in user.operands().into_iter().enumerate().filter(|(_, it)| it.base() == local) {
            user.set_operand(position, rebased(operand, &mut copies));
        }
    }
}

/// The same offset from the copy of the variable.
fn rebased(pointer: Value, copies: &mut HashMap<Value, Value>) -> Value {
    if let Some(known) = copies.get(&pointer) {
        return *known;
    }
    let base = rebased(pointer.operand(0), copies);
    let copy = Builder::before(pointer).duplicate(pointer);
    copy.set_operand(0, base);
    copies.insert(pointer, copy);
    copy
}
