//! Recovers source types from debug information, or failing that from LLVM's types.

use inkwell::llvm_sys::debuginfo::{LLVMDIFlagBitField, LLVMDIFlagFwdDecl, LLVMDIFlagStaticMember};

use crate::llvm::api::{Layout, Node, Ty, TyKind, Value};
use crate::spec::signature::{Field, Type};

// DWARF's tags.
pub(super) const ARRAY: u16 = 0x01;
pub(super) const CLASS: u16 = 0x02;
const ENUMERATION: u16 = 0x04;
pub(super) const MEMBER: u16 = 0x0d;
pub(super) const POINTER: u16 = 0x0f;
pub(super) const REFERENCE: u16 = 0x10;
pub(super) const STRUCTURE: u16 = 0x13;
const TYPEDEF: u16 = 0x16;
const UNION: u16 = 0x17;
pub(super) const INHERITANCE: u16 = 0x1c;
const BASE: u16 = 0x24;
const CONST: u16 = 0x26;
const VOLATILE: u16 = 0x35;
const RESTRICT: u16 = 0x37;
const RVALUE_REFERENCE: u16 = 0x42;
const ATOMIC: u16 = 0x47;

// The operands of a debug type.
pub(super) const NAME: usize = 2;
pub(super) const BASE_TYPE: usize = 5;
pub(super) const ELEMENTS: usize = 6;

/// Deeper types are opaque, so that malformed debug information with a cycle ends.
pub(super) const DEEPEST: usize = 64;

pub(crate) fn of_variable(layout: Layout, variable: Value) -> Type {
    let declared = variable.debug_node().and_then(|node| of_debug(layout, node.operand(3)?));
    let stored = variable.content_type();
    declared.filter(|ty| ty.size() == layout.size(stored)).unwrap_or_else(|| of_llvm(layout, stored))
}

/// LLVM's integers have no sign; they are taken as signed, except for `i1`.
pub(super) fn of_llvm(layout: Layout, ty: Ty) -> Type {
    let (size, align) = (layout.size(ty), layout.align(ty));
    if let Some(bits) = ty.int_bits() {
        return if bits == 1 { Type::Bool } else { Type::Int { bits, signed: true, size } };
    }
    if let Some((element, length)) = ty.sequence().filter(|(element, length)| layout.size(*element) * length == size) {
        return Type::Array { element: Box::new(of_llvm(layout, element)), length };
    }
    match ty.kind() {
        TyKind::LLVMHalfTypeKind | TyKind::LLVMFloatTypeKind | TyKind::LLVMDoubleTypeKind => {
            Type::Float { bits: size as u32 * 8 }
        }
        TyKind::LLVMPointerTypeKind => Type::Pointer { size },
        TyKind::LLVMStructTypeKind if ty.is_sized() => {
            let field = |(index, part)| Field {
                name: format!("field{index}"),
                bit_offset: layout.field_offset(ty, index) * 8,
                bit_field: None,
                ty: of_llvm(layout, part),
            };
            let fields = ty.parts().into_iter().enumerate().map(field).collect();
            Type::Struct { name: String::new(), size, align, fields }
        }
        _ => Type::opaque(size, align),
    }
}

/// The type behind typedefs and qualifiers (none for `void`), and whether one of them was `const`.
pub(super) fn unqualified(node: Option<Node>) -> (Option<Node>, bool) {
    let (mut node, mut constant) = (node, false);
    for _ in 0..DEEPEST {
        match node.map(|node| (node, node.tag())) {
            Some((outer, tag @ (TYPEDEF | CONST | VOLATILE | RESTRICT | ATOMIC))) => {
                constant |= tag == CONST;
                node = outer.operand(BASE_TYPE);
            }
            _ => break,
        }
    }
    (node, constant)
}

pub(super) fn of_debug(layout: Layout, node: Node) -> Option<Type> {
    read(layout, node, DEEPEST)
}

fn read(layout: Layout, node: Node, depth: usize) -> Option<Type> {
    let node = unqualified(Some(node)).0?;
    let inner = |node: Node| read(layout, node.operand(BASE_TYPE)?, depth.checked_sub(1)?);
    let elements = || node.operand(ELEMENTS).into_iter().flat_map(Node::operands).flatten();
    let size = node.size_and_offset().0 / 8;
    let opaque = |members| Type::Opaque { size, align: (1 << size.trailing_zeros().min(3)), members };
    let fields = || -> Option<Vec<Field>> {
        let members = elements().filter(|member| {
            matches!(member.tag(), MEMBER | INHERITANCE) && member.flags() & LLVMDIFlagStaticMember == 0
        });
        members
            .enumerate()
            .map(|(index, member)| {
                let (bits, bit_offset) = member.size_and_offset();
                let name = member.operand(NAME).and_then(Node::string).unwrap_or_else(|| format!("field{index}"));
                let bit_field = (member.flags() & LLVMDIFlagBitField != 0).then_some(bits as u32);
                Some(Field { name, bit_offset, bit_field, ty: inner(member)? })
            })
            .collect()
    };
    Some(match node.tag() {
        BASE => scalar(node, size).unwrap_or_else(|| opaque(Vec::new())),
        POINTER | REFERENCE | RVALUE_REFERENCE => Type::Pointer { size: layout.pointer_bytes().into() },
        ENUMERATION => inner(node).unwrap_or(Type::Int { bits: size as u32 * 8, signed: false, size }),
        ARRAY => elements().rev().try_fold(inner(node)?, |element, range| {
            let length = u64::try_from(range.operand(0)?.integer()?).ok()?;
            Some(Type::Array { element: Box::new(element), length })
        })?,
        STRUCTURE | CLASS if node.flags() & LLVMDIFlagFwdDecl == 0 => {
            match fields().filter(|fields| !fields.is_empty()) {
                Some(fields) => {
                    let widest = fields.iter().map(|field| alignment(&field.ty)).max().unwrap_or(1);
                    let name = node.operand(NAME).and_then(Node::string).unwrap_or_default();
                    Type::Struct { name, size, align: widest.min(1 << size.trailing_zeros().min(16)), fields }
                }
                None => opaque(Vec::new()),
            }
        }
        UNION => opaque(fields().unwrap_or_default()),
        _ => return None,
    })
}

/// LLVM's C API does not give a basic type's encoding, but prints it.
fn scalar(node: Node, size: u64) -> Option<Type> {
    let printed = node.print();
    let field = |key: &str| printed.rsplit_once(key)?.1.split([',', ')']).next();
    let bits = field("dataSize: ").and_then(|bits| bits.parse().ok()).unwrap_or(size as u32 * 8);
    match field("encoding: DW_ATE_")? {
        "boolean" if size == 1 => Some(Type::Bool),
        "float" if [2, 4, 8].contains(&size) => Some(Type::Float { bits }),
        "signed" | "signed_char" => Some(Type::Int { bits, signed: true, size }),
        "unsigned" | "unsigned_char" | "UTF" => Some(Type::Int { bits, signed: false, size }),
        _ => None,
    }
}

fn alignment(ty: &Type) -> u64 {
    match ty.innermost() {
        Type::Struct { align, .. } | Type::Opaque { align, .. } => *align,
        scalar => scalar.size().next_power_of_two().min(16),
    }
}
