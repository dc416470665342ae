//! Refuses to pass a function's address between the hardware and software, which have different ones.

use std::collections::HashSet;

use inkwell::module::Module;

use super::CHOOSER;
use crate::base::{Diagnostic, Diagnostics};
use crate::llvm::api::{IntPredicate, Layout, ModuleExt, Opcode, Ty, Value, constant, debug};
use crate::llvm::import::types;
use crate::llvm::legalize::escape;
use crate::llvm::legalize::pointees::{Pointee, Pointees, copied, is_outside};
use crate::spec::signature::{Kernel, Type};

pub(super) fn check(module: &Module<'_>, kernel: &Kernel) -> Result<(), Diagnostics> {
    let boundary = Boundary { layout: module.layout(), kernel, pointees: Pointees::of(module) };
    Diagnostics::check(module.instructions().into_iter().filter_map(|it| boundary.crossing(it)).collect())
}

struct Boundary<'a> {
    layout: Layout,
    kernel: &'a Kernel,
    pointees: Pointees,
}

impl Boundary<'_> {
    fn crossing(&self, instruction: Value) -> Option<Diagnostic> {
        // A mere doubt does not refuse a call, which traps if its pointer is software's.
        let is_call = || instruction.name().starts_with(CHOOSER);
        let may_be_from_software = |pointer| !is_call() && self.pointees.get(pointer).contains(&Pointee::World);
        let is_foreign =
            |ours, theirs| is_function(self.layout, ours) && (is_from_software(theirs) || may_be_from_software(theirs));
        let cause = match (instruction.opcode()?, &instruction.operands()[..]) {
            _ if self.gives_function(instruction) => "hardware cannot give software the address of a function",
            (Opcode::LLVMICmp, &[left, right]) if is_foreign(left, right) || is_foreign(right, left) => {
                "hardware cannot tell which function an address from software stands for"
            }
            _ if self.computes_with_function(instruction) => {
                "the address of a function is no number in hardware: it can only be called, or compared for equality"
            }
            _ => return None,
        };
        let help = "pass a number and choose the function from it, or keep the pointer where only the kernel sees it";
        Some(Diagnostic::error(cause).at(debug::blame(instruction), "").help(help))
    }

    /// Whether the result of an instruction or a constant depends on which number a function's address is.
    fn computes_with_function(&self, value: Value) -> bool {
        use Opcode::*;
        let operands = value.operands();
        let computes = match value.opcode() {
            // That is how C++ tells a virtual method from another, and finds its place in the table.
            Some(LLVMAnd | LLVMAdd | LLVMSub) if matches!(operands[1].signed(), Some(1 | -1)) => false,
            Some(LLVMTrunc) if value.ty().int_bits() == Some(1) => false,
            Some(LLVMAdd | LLVMSub | LLVMMul | LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem) => true,
            Some(LLVMShl | LLVMLShr | LLVMAShr | LLVMAnd | LLVMOr | LLVMXor) => true,
            Some(LLVMTrunc | LLVMUIToFP | LLVMSIToFP) => true,
            Some(LLVMPtrToInt) => self.layout.size(value.ty()) < self.layout.pointer_bytes().into(),
            Some(LLVMICmp) => !matches!(value.int_predicate(), IntPredicate::LLVMIntEQ | IntPredicate::LLVMIntNE),
            Some(LLVMCall) => value.callee().is_some_and(|callee| callee.name() == "printf"),
            _ => false,
        };
        let is_expression = |operand: &&Value| operand.is_constant() && operand.opcode().is_some();
        let is_address = |operand: &Value| escape::objects(*operand).into_iter().any(|it| is_function(self.layout, it));
        computes && operands.iter().filter(|it| !value.is_call() || **it != value.called()).any(is_address)
            || operands.iter().filter(is_expression).any(|operand| self.computes_with_function(*operand))
    }

    /// The analysis mixes the fields of a struct, so its numbers must be told from its functions by type.
    fn gives_function(&self, instruction: Value) -> bool {
        let outside = |address| self.pointees.get(address).into_iter().filter(|place| place.is_outside());
        let given = match (copied(instruction), instruction.opcode(), &instruction.operands()[..]) {
            (Some((to, from)), ..) if outside(to).any(|it| self.may_hold_pointer(it)) => {
                self.pointees.loaded(from, true)
            }
            (_, Some(Opcode::LLVMStore), &[value, to]) if self.is_address(value) && outside(to).next().is_some() => {
                self.pointees.get(value)
            }
            _ => return false,
        };
        given.into_iter().any(|it| it.is(Value::is_function))
    }

    fn may_hold_pointer(&self, place: Pointee) -> bool {
        let Pointee::Object(outside) = place else { return true };
        if outside.is_variable() {
            return types::of_variable(self.layout, outside).may_hold_pointer();
        }
        let mut types = self.kernel.arguments.iter().map(|argument| &argument.ty).chain(&self.kernel.result);
        types.nth(outside.position()).is_none_or(Type::may_hold_pointer)
    }

    /// LLVM copies a struct of one pointer as an integer.
    fn is_address(&self, value: Value) -> bool {
        let holds_only_pointers = |object: Value| {
            object.is_variable() && is_only_pointers(object.content_type())
                || object.is(Opcode::LLVMAlloca) && is_only_pointers(object.allocated_type())
        };
        is_only_pointers(value.ty())
            || value.is(Opcode::LLVMPtrToInt)
            || value.is(Opcode::LLVMLoad)
                && self.pointees.get(value.operand(0)).into_iter().any(|it| it.is(holds_only_pointers))
    }
}

fn is_only_pointers(ty: Ty) -> bool {
    ty.is_pointer() || !ty.parts().is_empty() && ty.parts().into_iter().all(is_only_pointers)
}

/// The [`escape::objects`] of a pointer, or of an integer that was one.
fn origins(value: Value) -> Vec<Value> {
    escape::objects(if value.is(Opcode::LLVMPtrToInt) { value.operand(0) } else { value })
}

/// The addresses that `object` starts with, if it is a variable.
fn held(layout: Layout, object: Value) -> Vec<Value> {
    let contents = object.is_variable().then(|| object.initializer()).flatten();
    contents.into_iter().flat_map(|contents| constant::pointers(layout, contents)).map(|(_, address)| address).collect()
}

/// Whether `value` may be a function, or an entry of a table of functions.
fn is_function(layout: Layout, value: Value) -> bool {
    let is_table = |table: Value| {
        let entries: Vec<Value> = held(layout, table).into_iter().filter(|entry| !entry.is_null()).collect();
        !entries.is_empty() && entries.into_iter().all(Value::is_function)
    };
    let is_entry = |origin: Value| {
        origin.is(Opcode::LLVMLoad) && origin.ty().is_pointer() && origins(origin.operand(0)).into_iter().any(is_table)
    };
    origins(value).into_iter().any(|origin| origin.is_function() || is_entry(origin))
}

/// Whether `pointer` may lead into software's memory, or have been loaded from there.
fn is_from_software(pointer: Value) -> bool {
    let (mut seen, mut pending) = (HashSet::new(), origins(pointer));
    while let Some(origin) = pending.pop() {
        if is_outside(origin) {
            return true;
        } else if origin.is(Opcode::LLVMLoad) && seen.insert(origin) {
            pending.extend(origins(origin.operand(0)));
        }
    }
    false
}
