//! Makes up for the ways in which the IR of an older clang differs from that of the newest.

use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::TargetData;

use crate::base::{Diagnostic, Diagnostics};
use crate::llvm::api::{Layout, ModuleExt, Opcode, Ty, Value, debug};
use crate::llvm::legalize::parse;
use crate::spec::LlvmModule;

/// The size up to which a local starts as zero. Clearing a large array would cost hardware a cycle for each element.
pub const MOST_CLEARED_BYTES: u64 = 16;

/// The largest local that clang before 18 is given. It needs several bytes of its own memory for each that it clears.
pub const LARGEST_LOCAL: u64 = crate::ir::LARGEST_MEMORY;

/// The bitcode of `source` as today's LLVM accepts it.
pub fn upgrade(source: &LlvmModule) -> Result<Vec<u8>, Diagnostics> {
    let context = Context::create();
    Ok(parse(&context, source)?.bitcode())
}

/// The upgraded bitcode of `source` without the clearing of large locals, which clang before 18 always adds.
pub fn keep_large_locals_unset(source: &LlvmModule) -> Result<Vec<u8>, Diagnostics> {
    let context = Context::create();
    let module = parse(&context, source)?;
    let layout = module.layout();
    for clearing in module.instructions().into_iter().filter(|it| is_automatic(*it)) {
        // A call has the length of a whole variable, which may be the place of the function's result.
        let length =
            if clearing.is_call() { clearing.arguments().get(2).and_then(|length| length.unsigned()) } else { None };
        let address = if clearing.is_call() { clearing.arguments().first().copied() } else { clearing.accessed() };
        let local = address.map(Value::base).filter(|base| base.is(Opcode::LLVMAlloca));
        let size = local.map(|local| layout.size(local.allocated_type())).or(length);
        if size.is_some_and(|size| size > MOST_CLEARED_BYTES) {
            clearing.erase();
        }
    }
    Ok(module.bitcode())
}

/// Whether `-ftrivial-auto-var-init` has added `instruction`.
fn is_automatic(instruction: Value) -> bool {
    let annotation = instruction.metadata("annotation").and_then(|list| list.operand(0)?.string());
    annotation.is_some_and(|text| text == "auto-init")
}

/// Whether the layout of something in `source` depends on how integers of more than 64 bits are aligned.
pub fn has_wide_members(source: &LlvmModule) -> Result<bool, Diagnostics> {
    let context = Context::create();
    let module = parse(&context, source)?;
    let text = module.get_data_layout().as_str().to_string_lossy().replace("-i128:128", "");
    Ok(first_moved(&module, &text).is_some())
}

/// Fails if `source` means something else under `meant`, the data layout that its clang had in mind.
///
/// As it reads older IR, LLVM raises the alignment of an `i128` to 16 bytes on several targets. That moves whatever comes
/// after a wide `_BitInt`, although `sizeof` and `offsetof` have become constants already.
pub fn check_layout(source: &LlvmModule, meant: &str) -> Result<(), Diagnostics> {
    let context = Context::create();
    let module = parse(&context, source)?;
    let Some(user) = first_moved(&module, meant) else { return Ok(()) };
    let span = debug::span(user).or_else(|| debug::span(*user.users().first()?));
    let message = "this clang and rustc's LLVM lay out a `_BitInt` of more than 64 bits differently";
    let help = "use the clang of that LLVM's version, or give the number a multiple of 128 bits and `alignas(16)`";
    Err(Diagnostic::error(message).at(span, "in this array or struct").help(help).into())
}

/// A variable or an instruction that has other offsets under the data layout `other` than under the module's.
fn first_moved(module: &Module<'_>, other: &str) -> Option<Value> {
    let other = TargetData::create(other);
    let moves = |ty: Ty| is_moved(ty, Layout::of(&other), module.layout());
    [module.variables(), module.instructions()].concat().into_iter().find(|it| laid_out_type(*it).is_some_and(moves))
}

/// The type whose layout decides what `value` means.
fn laid_out_type(value: Value) -> Option<Ty> {
    match value.opcode() {
        _ if value.is_variable() => Some(value.content_type()),
        Some(Opcode::LLVMAlloca) => Some(value.allocated_type()),
        Some(Opcode::LLVMGetElementPtr) => {
            // The first index steps over whole values of the type, as in an array.
            let steps = value.operands().get(1).is_some_and(|first| !first.is_null());
            Some(if steps { value.indexed_type().array(2) } else { value.indexed_type() })
        }
        _ => None,
    }
}

/// Whether a member or an element of `ty` has another offset in the two layouts.
fn is_moved(ty: Ty, before: Layout, now: Layout) -> bool {
    if let Some((element, _)) = ty.sequence() {
        return before.size(element) != now.size(element) || is_moved(element, before, now);
    }
    let fields = if ty.is_sized() { ty.parts() } else { Vec::new() };
    let moves = |(at, field)| before.field_offset(ty, at) != now.field_offset(ty, at) || is_moved(field, before, now);
    fields.into_iter().enumerate().any(moves)
}
