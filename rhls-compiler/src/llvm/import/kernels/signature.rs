//! Infers a kernel's signature from debug information, attributes and the use that its code makes of each pointer.

use crate::base::Diagnostic;
use crate::llvm::api::{self, Layout, Node, Opcode, Slot, Ty, Value, debug};
use crate::llvm::import::{foreign, types};
use crate::spec::signature::{Argument, ENTRY_PREFIX, Kernel, Passing, Type};

pub(super) fn signature(
    layout: Layout,
    function: Value,
    name: String,
    pointees: &[Option<Ty>],
) -> Result<Kernel, Diagnostic> {
    let span = debug::span(function);
    let parameters = function.parameters();
    let returned = function.result_type();
    let is_data = |ty: Ty| ty.is_void() || ty.is_sized();
    if function.content_type().print().ends_with("...)") || !function.content_type().parts().into_iter().all(is_data) {
        let error = Diagnostic::error(format!("the parameters of `{name}` cannot be ports"));
        return Err(error.at(span, "").help("a kernel takes a fixed list of numbers, aggregates and pointers"));
    }
    let result_slot = parameters.first().and_then(|_| function.type_attribute(Slot::Parameter(0), "sret"));
    let first = usize::from(result_slot.is_some());
    // The result and the parameters, unless the ABI has split some.
    let declared = function.debug_node().and_then(|node| node.operand(4)?.operand(5)).map(Node::operands);
    let declared = declared.filter(|types| types.len() == parameters.len() - first + 1);
    let declared = |index: usize| declared.as_ref().and_then(|types| types[index]);

    let names = debug::source_names(function);
    let mut arguments = Vec::new();
    for (index, parameter) in parameters.into_iter().enumerate().skip(first) {
        let (slot, declared) = (Slot::Parameter(index), declared(index - first + 1));
        let mut read_only = function.has_attribute(slot, "readonly") || function.has_attribute(slot, "readnone");
        let (ty, passing) = match function.type_attribute(slot, "byval") {
            Some(ty) => (value_type(layout, function, slot, ty, declared), Passing::Value),
            None if parameter.ty().is_pointer() => {
                let outer = types::unqualified(declared)
                    .0
                    .filter(|outer| matches!(outer.tag(), types::POINTER | types::REFERENCE));
                let (pointee, constant) = types::unqualified(outer.and_then(|outer| outer.operand(types::BASE_TYPE)));
                read_only |= constant;
                let pointee = pointee.and_then(|pointee| types::of_debug(layout, pointee));
                let (ty, is_whole) = element_type(layout, parameter, pointees.get(index).copied().flatten(), pointee);
                extent(ty, is_whole, foreign::decayed_extent(function, index), foreign::stated_depth(parameter))
            }
            None => (value_type(layout, function, slot, parameter.ty(), declared), Passing::Value),
        };
        let name = names.get(&parameter).cloned().or(Some(parameter.name())).filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| format!("arg{}", index - first));
        arguments.push(Argument { name, ty, passing, read_only, may_alias: false, span: span.clone(), part: None });
    }
    let result = result_slot.or((!returned.is_void()).then_some(returned));
    let result = result.map(|ty| value_type(layout, function, Slot::Result, ty, declared(0)));
    let (entry, symbol) = (format!("{ENTRY_PREFIX}{name}"), Some(function.name()));
    Ok(Kernel { name, entry, symbol, arguments, result, span, directives: Vec::new() })
}

fn value_type(layout: Layout, function: Value, slot: Slot, ty: Ty, declared: Option<Node>) -> Type {
    let declared =
        declared.and_then(|node| types::of_debug(layout, node)).filter(|known| known.size() == layout.size(ty));
    declared.unwrap_or_else(|| match types::of_llvm(layout, ty) {
        Type::Int { bits, size, .. } => Type::Int { bits, size, signed: !function.has_attribute(slot, "zeroext") },
        other => other,
    })
}

/// What a pointer points at, and whether that is an array of which the code sees only one.
fn element_type(layout: Layout, pointer: Value, typed: Option<Ty>, declared: Option<Type>) -> (Type, bool) {
    let mut accesses = Accesses::default();
    accesses.visit(pointer, true, &mut Vec::new());
    let pointee = typed.or(accesses.indexed).or(accesses.accessed);
    let ty = match (pointee, declared) {
        (Some(pointee), Some(declared)) if typed.is_some() && declared.size() != layout.size(pointee) => {
            types::of_llvm(layout, pointee)
        }
        (_, Some(declared)) => declared,
        (Some(pointee), None) => types::of_llvm(layout, pointee),
        (None, None) => Type::opaque(0, 1),
    };
    // `[16 x float]*` is a whole array, unless the code steps to the next 16: then it is a row of a larger one.
    let is_whole = pointee.is_some_and(|ty| ty.kind() == api::TyKind::LLVMArrayTypeKind) && !accesses.steps;
    (ty, is_whole)
}

/// The element type and the extent, from what the IR states: the number of `rows`, or the `depth` in scalars.
fn extent(ty: Type, is_whole: bool, rows: Option<u64>, depth: Option<u64>) -> (Type, Passing) {
    let per_row = ty.size().checked_div(ty.innermost().size()).filter(|scalars| *scalars > 0);
    let rows = per_row.and_then(|per_row| rows.or(depth.map(|depth| depth.div_ceil(per_row))));
    match (ty, rows) {
        (Type::Array { element, length }, None | Some(1)) if is_whole && length > 0 => {
            (*element, Passing::Array(length))
        }
        (ty, Some(rows)) => (ty, Passing::Array(rows)),
        (ty, None) => (ty, Passing::Pointer),
    }
}

/// How a pointer is used.
#[derive(Default)]
struct Accesses {
    /// The largest aggregate that is indexed from it.
    indexed: Option<Ty>,
    /// The type of a load or store.
    accessed: Option<Ty>,
    /// Whether anything but the first `indexed` may be reached.
    steps: bool,
}

impl Accesses {
    /// `at_start` says that `pointer` is the argument itself, not an address within it.
    fn visit(&mut self, pointer: Value, at_start: bool, seen: &mut Vec<Value>) {
        if seen.contains(&pointer) {
            return;
        }
        seen.push(pointer);
        for user in pointer.users() {
            match user.opcode() {
                Some(Opcode::LLVMLoad) => _ = self.accessed.get_or_insert(user.ty()),
                Some(Opcode::LLVMStore) if user.operand(1) == pointer => {
                    _ = self.accessed.get_or_insert(user.operand(0).ty())
                }
                Some(Opcode::LLVMGetElementPtr) => {
                    let (ty, operands) = (user.indexed_type(), user.operands());
                    if at_start {
                        // Newer LLVM writes a stride as `[4 x i8]`, with a single index.
                        let is_aggregate = operands.len() > 2;
                        self.steps |=
                            !is_aggregate || !operands[1].is_null() || self.indexed.is_some_and(|other| other != ty);
                        self.indexed = self.indexed.or(is_aggregate.then_some(ty));
                    }
                    self.visit(user, false, seen);
                }
                Some(Opcode::LLVMBitCast | Opcode::LLVMAddrSpaceCast) => self.visit(user, at_start, seen),
                Some(Opcode::LLVMCall) if user.callee().is_some_and(|callee| callee.name().starts_with("_ssdm_")) => {}
                Some(Opcode::LLVMCall) if user.callee().is_some_and(|callee| !callee.is_declaration()) => {
                    let passed = user.called().parameters().into_iter().zip(user.arguments());
                    passed
                        .filter(|(_, argument)| *argument == pointer)
                        .for_each(|(parameter, _)| self.visit(parameter, at_start, seen));
                }
                other => {
                    self.steps |= at_start;
                    if matches!(other, Some(Opcode::LLVMPHI | Opcode::LLVMSelect)) {
                        self.visit(user, false, seen);
                    }
                }
            }
        }
    }
}
