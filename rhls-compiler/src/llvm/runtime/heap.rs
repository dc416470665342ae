//! Allocations that can be local variables.

use inkwell::module::Module;

use crate::llvm::api::cfg::Loops;
use crate::llvm::api::{Builder, ModuleExt, Opcode, Ty, Value};
use crate::llvm::legalize::escape::Uses;

/// What `malloc` promises.
const ALIGNMENT: u32 = 16;

/// `malloc`, `calloc`, and C++'s `new` and `new[]`.
pub(crate) fn is_allocation(name: &str) -> bool {
    ["malloc", "calloc", "_Znwm", "_Znam", "_Znwj", "_Znaj"].contains(&name)
}

/// `free`, and C++'s `delete` and `delete[]`.
pub(crate) fn is_release(name: &str) -> bool {
    name == "free" || name.starts_with("_ZdlPv") || name.starts_with("_ZdaPv")
}

/// Makes each allocation that the kernel reaches a plain call. In hardware none can throw.
pub(crate) fn never_fail(module: &Module<'_>, entry: Value) {
    let in_kernel = crate::llvm::legalize::reachable(vec![entry], &[]);
    for function in module.functions().into_iter().filter(|function| is_allocation(&function.name())) {
        for invoke in function.calls().into_iter().filter(|call| call.is(Opcode::LLVMInvoke)) {
            if in_kernel.contains(&invoke.function()) {
                // The edge to the landing pad stays, since a phi there may name it.
                let (builder, ways) = (Builder::before(invoke), invoke.block().successors());
                let call = builder.call(function, &invoke.arguments());
                let nothing = module.declared("llvm.donothing", module.void().function(&[], false));
                builder.invoke(nothing, ways[0], ways[1]);
                invoke.replace(call);
            }
        }
    }
}

/// Replaces each allocation of constant size that runs once and ends with its function. Says whether there was one.
pub(crate) fn localize(module: &Module<'_>) -> bool {
    let calls = |wanted: fn(&str) -> bool| {
        let declared = module.functions().into_iter().filter(|function| function.is_declaration());
        declared.filter(move |function| wanted(&function.name())).flat_map(Value::calls)
    };
    let mut changed = false;
    for call in calls(is_allocation).filter(|call| call.ty().is_pointer()) {
        let size = call.arguments().iter().try_fold(1u64, |size, factor| size.checked_mul(factor.unsigned()?));
        let Some(size) = size else { continue };
        let rounding = call.users().into_iter().find_map(Rounding::starting_at);
        let uses = rounding.as_ref().map_or_else(|| Uses::of(call), |rounding| rounding.uses(call));
        if uses.escapes || uses.is_stream || uses.returned_from.contains(&call.function()) || is_repeated(call) {
            continue;
        }
        let local = local(call, module.int(8).array(size), ALIGNMENT);
        if let Some(rounding) = rounding {
            rounding.skip(local);
        }
        if call.called().name() == "calloc" {
            Builder::before(call).memset(local, module.int(8).zero(), module.int(64).int(size as i64));
        }
        call.replace(local);
        changed = true;
    }
    for call in calls(is_release) {
        if call.arguments().first().is_some_and(|block| block.is_null() || block.base().is(Opcode::LLVMAlloca)) {
            call.erase();
        }
    }
    for function in module.definitions() {
        changed |= hoist_arrays(function);
    }
    changed
}

/// `(address + alignment - 1) & -alignment`, by which MLIR aligns a block. A local can simply have that alignment.
struct Rounding {
    /// From the address as an integer to the result as a pointer.
    steps: [Value; 4],
    alignment: u32,
}

impl Rounding {
    fn starting_at(address: Value) -> Option<Self> {
        let only_user = |value: Value, opcode| match value.users()[..] {
            [user] if user.is(opcode) => Some(user),
            _ => None,
        };
        let sum = only_user(Some(address).filter(|it| it.is(Opcode::LLVMPtrToInt))?, Opcode::LLVMAdd)?;
        let masked = only_user(sum, Opcode::LLVMAnd)?;
        let result = only_user(masked, Opcode::LLVMIntToPtr)?;
        let alignment = u32::try_from(sum.operand(1).unsigned()?).ok()?.checked_add(1)?;
        let is_exact = alignment.is_power_of_two() && masked.operand(1).signed()? == -i64::from(alignment);
        is_exact.then_some(Self { steps: [address, sum, masked, result], alignment })
    }

    /// Those of the result. `block` escapes if anything else is done with it but to release it.
    fn uses(&self, block: Value) -> Uses {
        let [address, .., result] = self.steps;
        let is_known = |user: Value| user == address || user.callee().is_some_and(|it| is_release(&it.name()));
        let mut uses = Uses::of(result);
        uses.escapes |= !block.users().into_iter().all(is_known);
        uses
    }

    fn skip(self, local: Value) {
        let [address, sum, masked, result] = self.steps;
        local.set_alignment(self.alignment.max(ALIGNMENT));
        result.replace(local);
        [masked, sum, address].into_iter().for_each(Value::erase);
    }
}

fn is_repeated(instruction: Value) -> bool {
    let loops = Loops::of(instruction.function());
    loops.irreducible || loops.around(instruction.block()).next().is_some()
}

fn local(user: Value, ty: Ty, alignment: u32) -> Value {
    let local = user.function().add_local(ty);
    local.set_alignment(alignment);
    local
}

/// Moves variable-length arrays whose length has become constant to the entry block.
fn hoist_arrays(function: Value) -> bool {
    let later: Vec<Value> = function.blocks().iter().skip(1).flat_map(|block| block.instructions()).collect();
    // Without a `stackrestore`, `alloca()` in a loop gives a new block in each iteration.
    let scoped = || later.iter().filter_map(|call| call.callee()).any(|f| f.name().starts_with("llvm.stackrestore"));
    let arrays =
        later.iter().copied().filter(|array| array.is(Opcode::LLVMAlloca) && (scoped() || !is_repeated(*array)));
    let fixed: Vec<(Value, u64)> = arrays.filter_map(|array| Some((array, array.operand(0).unsigned()?))).collect();
    for (array, count) in &fixed {
        let ty = if *count == 1 { array.allocated_type() } else { array.allocated_type().array(*count) };
        array.replace(local(*array, ty, array.alignment()));
    }
    !fixed.is_empty()
}
