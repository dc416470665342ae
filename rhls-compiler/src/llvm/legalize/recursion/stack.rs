//! Gives a function that calls itself a stack of its own.
//!
//! With every value that outlives its block in a variable, a call is a jump to the start, after saving the variables
//! that are read later. A return restores them and jumps back. Each variable has its own array, so all are saved at once.

use std::collections::{HashMap, HashSet};

use inkwell::module::Module;

use crate::llvm::api::{Block, Builder, IntPredicate, ModuleExt, Node, Opcode, Slot, Ty, Value, debug};
use crate::llvm::legalize::{pipeline, traps};

/// A recursive call that has been cut out. For now `before` jumps straight to `after`.
struct Site {
    before: Block,
    after: Block,
    location: Option<Node>,
}

struct Stack<'a, 'ctx> {
    module: &'a Module<'ctx>,
    function: Value,
    depth: u32,
    /// The variable that counts the activations below the current one.
    level: Value,
    /// The array that saves each variable.
    arrays: HashMap<Value, Value>,
}

pub(super) fn replace_calls(module: &Module<'_>, function: Value, depth: u32) {
    let names = debug::source_names(function);
    function.instructions().into_iter().for_each(forget_activation);
    let objects = function.locals();
    // Without phis, blocks can be cut anywhere.
    module.run_on(function, "reg2mem");

    let level = local(function, module.int(32), "level");
    let result = local(function, function.result_type(), "result");
    let (start, sites) = cut_calls(function, result);
    Builder::before(function.blocks()[0].terminator()).store(module.int(32).zero(), level);
    module.run_on(function, "reg2mem");

    let mut variables = function.locals();
    variables.retain(|variable| *variable != result && *variable != level && !objects.contains(variable));
    let saved: Vec<Vec<Value>> = sites
        .iter()
        .map(|site| variables.iter().copied().filter(|variable| is_live(*variable, site.after)).collect())
        .collect();

    let mut stack = Stack { module, function, depth, level, arrays: HashMap::new() };
    for object in objects {
        object.set_name(names.get(&object).unwrap_or(&object.name()));
        stack.copy_for_each_level(object);
    }
    let caller = local(function, module.int(sites.len().next_power_of_two().ilog2().max(1)), "caller");
    let returns: Vec<Value> = function.instructions().into_iter().filter(|end| end.is(Opcode::LLVMRet)).collect();
    let mut resumes = Vec::new();
    for (index, (site, saved)) in sites.iter().zip(&saved).enumerate() {
        Builder::before(site.before.terminator()).store(caller.allocated_type().int(index as i64), caller);
        stack.push(site, &[&saved[..], &[caller]].concat(), start);
        resumes.push(stack.resume(site, saved));
    }
    let leave = stack.pop(result, caller, &resumes);
    for end in returns {
        let builder = Builder::before(end);
        end.operands().into_iter().for_each(|value| builder.store(value, result));
        builder.jump(leave);
        end.erase();
    }
    // What was inferred of a call, such as that it returns, is not so of one that can trap.
    for caller in module.definitions() {
        ["willreturn", "memory"].into_iter().for_each(|name| caller.remove_attribute(Slot::Function, name));
    }
    module.run_on(function, "sroa<modify-cfg>");
    pipeline::make_reducible(module);
}

/// Removes what an instruction claims about the memory of one activation.
fn forget_activation(instruction: Value) {
    ["noalias", "alias.scope"].into_iter().for_each(|name| instruction.set_metadata(name, None));
    if instruction.is_lifetime_marker() {
        instruction.erase();
    } else if instruction.is(Opcode::LLVMCall) {
        instruction.clear_tail();
    }
}

fn local(function: Value, ty: Ty, name: &str) -> Value {
    // A function without a result still gets a variable for it, which nothing uses.
    let ty = if ty.is_void() { function.ty() } else { ty };
    let local = function.add_local(ty);
    local.set_name(name);
    local
}

/// Moves `instructions`, which end their block, to a new one.
fn split(instructions: &[Value]) -> Block {
    let (head, tail) = (instructions[0].block(), instructions[0].function().add_block());
    instructions.iter().for_each(|instruction| Builder::at_end(tail).take(*instruction));
    Builder::at_end(head).jump(tail);
    tail
}

/// Passes arguments and the result through variables. Returns the block that starts an activation.
fn cut_calls(function: Value, result: Value) -> (Block, Vec<Site>) {
    let calls: Vec<Value> = function.instructions().into_iter().filter(|it| it.callee() == Some(function)).collect();
    let entry = function.blocks()[0];
    let start = split(&Vec::from_iter(entry.instructions().into_iter().filter(|it| !it.is(Opcode::LLVMAlloca))));
    for (index, parameter) in function.parameters().into_iter().enumerate() {
        // One that is handed down as it is, such as the array being sorted, needs no saving.
        if calls.iter().all(|call| call.operand(index) == parameter) {
            continue;
        }
        let variable = local(function, parameter.ty(), &parameter.name());
        let current = Builder::before(start.instructions()[0]).load(parameter.ty(), variable);
        current.set_name(&parameter.name());
        parameter.replace_uses(current);
        Builder::before(entry.terminator()).store(parameter, variable);
        calls.iter().for_each(|call| Builder::before(*call).store(call.operand(index), variable));
    }
    let cut = |call: Value| {
        let (before, location) = (call.block(), call.debug_node());
        let after = split(&Vec::from_iter(before.instructions().into_iter().skip_while(|other| *other != call)));
        if call.is_used() {
            call.replace_uses(Builder::before(call).load(call.ty(), result));
        }
        call.erase();
        Site { before, after, location }
    };
    (start, calls.into_iter().map(cut).collect())
}

/// Whether some path from the top of `from` reads `variable` before it writes it.
fn is_live(variable: Value, from: Block) -> bool {
    let accesses: HashSet<Value> = variable.users().into_iter().collect();
    let blocks: HashSet<Block> = accesses.iter().map(|access| access.block()).collect();
    let (mut seen, mut pending) = (HashSet::new(), vec![from]);
    while let Some(block) = pending.pop() {
        if blocks.contains(&block) {
            let first = block.instructions().into_iter().find(|instruction| accesses.contains(instruction));
            if first.is_some_and(|access| access.is(Opcode::LLVMLoad)) {
                return true;
            }
        } else if seen.insert(block) {
            pending.extend(block.successors());
        }
    }
    false
}

impl Stack<'_, '_> {
    fn level(&self, builder: &Builder) -> Value {
        builder.load(self.module.int(32), self.level)
    }

    fn move_level(&self, builder: &Builder, step: i64) {
        builder.store(builder.binary(Opcode::LLVMAdd, self.level(builder), self.module.int(32).int(step)), self.level);
    }

    /// The place of `variable` at the current level.
    fn slot(&mut self, builder: &Builder, variable: Value) -> Value {
        let ty = variable.allocated_type().array(variable.operand(0).unsigned().unwrap_or(1));
        let array = *self.arrays.entry(variable).or_insert_with(|| {
            let name = variable.name().split('.').next().map(|stem| format!("{stem}_stack")).unwrap_or_default();
            let array = local(self.function, ty.array(self.depth.into()), &name);
            array.set_alignment(variable.alignment());
            array
        });
        builder.element(ty, array, self.level(builder))
    }

    /// An object whose address is taken must stay in place while deeper calls run.
    fn copy_for_each_level(&mut self, object: Value) {
        for user in object.users() {
            let slot = self.slot(&Builder::before(user), object);
            let uses = user.operands().into_iter().enumerate().filter(|(_, operand)| *operand == object);
            uses.for_each(|(index, _)| user.set_operand(index, slot));
        }
    }

    fn push(&mut self, site: &Site, saved: &[Value], start: Block) {
        site.before.terminator().erase();
        let (full, enter) = (self.function.add_block(), self.function.add_block());
        let builder = Builder::at_end(site.before).located(site.location);
        let last = self.module.int(32).int(i64::from(self.depth) - 1);
        builder.branch(builder.compare(IntPredicate::LLVMIntUGE, self.level(&builder), last), full, enter);

        let builder = Builder::at_end(full).located(site.location);
        let cause = format!("recursion past the stated depth of {}", self.depth);
        traps::build_stop(self.module, &builder, &cause, [None; 3]);
        builder.unreachable();

        let builder = Builder::at_end(enter).located(site.location);
        for variable in saved {
            builder.store(builder.load(variable.allocated_type(), *variable), self.slot(&builder, *variable));
        }
        self.move_level(&builder, 1);
        builder.jump(start);
    }

    /// The block that goes on after the call at `site`.
    fn resume(&mut self, site: &Site, saved: &[Value]) -> Block {
        let block = self.function.add_block();
        let builder = Builder::at_end(block).located(site.location);
        for variable in saved {
            builder.store(builder.load(variable.allocated_type(), self.slot(&builder, *variable)), *variable);
        }
        builder.jump(site.after);
        block
    }

    /// The block that ends an activation.
    fn pop(&mut self, result: Value, caller: Value, resumes: &[Block]) -> Block {
        let [leave, outermost, inner] = [(); 3].map(|()| self.function.add_block());
        let builder = Builder::at_end(leave);
        let level = self.level(&builder);
        builder.branch(builder.compare(IntPredicate::LLVMIntEQ, level, level.ty().zero()), outermost, inner);

        let (builder, ty) = (Builder::at_end(outermost), self.function.result_type());
        builder.ret((!ty.is_void()).then(|| builder.load(ty, result)));

        let builder = Builder::at_end(inner);
        self.move_level(&builder, -1);
        builder.choose(builder.load(caller.allocated_type(), self.slot(&builder, caller)), resumes);
        leave
    }
}
