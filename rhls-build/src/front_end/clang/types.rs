//! Describes C types, and how a parameter of each is passed.

#![allow(non_upper_case_globals)]

use clang_sys::*;
use rhls_compiler::signature::{Field, Passing, Type};

use super::bases;
use super::libclang::{self, Cursor};

/// Why a type cannot be part of a kernel's signature.
pub(super) struct Unsupported {
    pub(super) what: String,
    pub(super) remedy: &'static str,
}

/// How a parameter reaches the kernel.
pub(super) struct Parameter {
    pub(super) passing: Passing,
    pub(super) ty: Type,
    pub(super) read_only: bool,
}

pub(super) fn parameter(declared: libclang::Type) -> Result<Parameter, Unsupported> {
    let ty = declared.canonical();
    let (passing, mut element) = match ty.kind() {
        CXType_ConstantArray if ty.length() != Some(0) => (Passing::Array(ty.length().unwrap_or(1)), ty.element()),
        CXType_ConstantArray | CXType_IncompleteArray | CXType_VariableArray => (Passing::Pointer, ty.element()),
        CXType_Pointer => (Passing::Pointer, ty.pointee()),
        CXType_LValueReference | CXType_RValueReference => (Passing::Reference, ty.pointee()),
        CXType_FunctionProto | CXType_FunctionNoProto => (Passing::Pointer, ty),
        _ if is_burst_port(ty) => (Passing::Pointer, ty.fields()[0].ty().canonical().pointee()),
        _ => return Ok(Parameter { passing: Passing::Value, ty: value(ty)?, read_only: ty.is_const() }),
    };
    // A canonical array type holds the qualifiers of its elements.
    let read_only = element.is_const() || (ty.kind() != CXType_Pointer && ty.is_const());
    while matches!(element.kind(), CXType_VariableArray | CXType_IncompleteArray) {
        element = element.element();
    }
    if matches!(element.kind(), CXType_FunctionProto | CXType_FunctionNoProto) {
        let remedy = "pass a number, and choose the function from it inside the kernel";
        return Err(Unsupported { what: "the address of a function".to_owned(), remedy });
    }
    if let Some(streamed) = streamed(element) {
        if matches!(passing, Passing::Array(_)) {
            let remedy = "pass an array of plain streams, or each as an argument of its own";
            return Err(Unsupported { what: "an array of a class that is derived from a stream".to_owned(), remedy });
        }
        return Ok(Parameter { passing: Passing::Stream, ty: value(streamed)?, read_only: false });
    }
    Ok(match (passing, value(element)?) {
        (Passing::Reference, Type::Array { element: inner, length }) if length > 0 && !is_vector(element) => {
            Parameter { passing: Passing::Array(length), ty: *inner, read_only }
        }
        (passing, ty) => Parameter { passing, ty, read_only },
    })
}

/// Whether `ty` is an `hls::burst_maxi`, which stands for the pointer in its first field.
pub(super) fn is_burst_port(ty: libclang::Type) -> bool {
    let ty = ty.canonical();
    ty.kind() == CXType_Record && ty.fields().first().is_some_and(|field| field.name() == "__rhls_base")
}

/// The type of the elements, if `ty` is an `hls::stream` or an `RHLS_STREAM`.
pub(super) fn streamed(ty: libclang::Type) -> Option<libclang::Type> {
    let ty = Some(ty.canonical()).filter(|ty| ty.kind() == CXType_Record)?;
    // A template that the file only passes on has no fields.
    if ["hls::stream<", "hls::directio<"].iter().any(|name| ty.unqualified().spelling().starts_with(name)) {
        return Some(ty.template_argument(0));
    }
    let marker = ty.fields().into_iter().find(|field| field.name() == "__rhls_element");
    marker.map(|field| field.ty().canonical().pointee()).or_else(|| streamed(ty.bases()?.first()?.0))
}

pub(super) fn is_vector(ty: libclang::Type) -> bool {
    matches!(ty.canonical().kind(), CXType_Vector | CXType_ExtVector)
}

/// The layout of a value that the kernel computes with.
pub(super) fn value(ty: libclang::Type) -> Result<Type, Unsupported> {
    let ty = ty.canonical();
    let size = ty.size().unwrap_or(0);
    let integer = |signed| Type::Int { bits: size as u32 * 8, signed, size };
    let unsupported = |remedy| Unsupported { what: format!("a `{}`", ty.unqualified().spelling()), remedy };
    Ok(match ty.kind() {
        CXType_Void => Type::opaque(0, 1),
        CXType_Bool => Type::Bool,
        CXType_Char_U..=CXType_UInt128 => integer(false),
        CXType_Char_S..=CXType_Int128 => integer(true),
        CXType_Float16 | CXType_Float | CXType_Double => Type::Float { bits: size as u32 * 8 },
        CXType_LongDouble | CXType_Float128 | CXType_Half | CXType_BFloat16 | CXType_Ibm128 => {
            return Err(unsupported("use `float` or `double`"));
        }
        CXType_Pointer | CXType_NullPtr => Type::Pointer { size },
        CXType_LValueReference | CXType_RValueReference => return Err(unsupported("use a value or a pointer")),
        CXType_Record if bases::wraps_dependent_base(ty) => {
            return Err(unsupported(
                "a libclang before 20 cannot tell its base: use that base itself, or a later clang",
            ));
        }
        CXType_Enum => value(ty.declaration().enum_storage())?,
        CXType_Complex => Type::Array { element: Box::new(value(ty.element())?), length: 2 },
        CXType_ConstantArray => {
            Type::Array { element: Box::new(value(ty.element())?), length: ty.length().unwrap_or(0) }
        }
        CXType_Vector | CXType_ExtVector => vector(ty)?,
        CXType_Record => record(ty),
        CXType_OCLImage1dRO..=CXType_OCLReserveID | CXType_Pipe => return Err(unsupported("use a `__global` array")),
        _ => bit_precise(ty).unwrap_or_else(|| opaque(ty)),
    })
}

fn opaque(ty: libclang::Type) -> Type {
    Type::opaque(ty.size().unwrap_or(0), ty.align().unwrap_or(1))
}

/// libclang shows `_BitInt` only in its spelling.
fn bit_precise(ty: libclang::Type) -> Option<Type> {
    let spelling = ty.unqualified().spelling();
    let unsigned = spelling.strip_prefix("unsigned ");
    let bits = unsigned.unwrap_or(&spelling).strip_prefix("_BitInt(")?.strip_suffix(')')?.parse().ok()?;
    Some(Type::Int { bits, signed: unsigned.is_none(), size: ty.size()? })
}

fn vector(ty: libclang::Type) -> Result<Type, Unsupported> {
    let lanes = Type::Array { element: Box::new(value(ty.element())?), length: ty.length().unwrap_or(0) };
    let (size, align) = (ty.size().unwrap_or(0), ty.align().unwrap_or(1));
    Ok(match lanes.size().cmp(&size) {
        std::cmp::Ordering::Equal => lanes,
        // Three lanes take the room of four, and only a struct can have padding.
        std::cmp::Ordering::Less => {
            let fields = vec![Field { name: "lanes".to_owned(), bit_offset: 0, bit_field: None, ty: lanes }];
            Type::Struct { name: String::new(), size, align, fields }
        }
        // Booleans are packed.
        std::cmp::Ordering::Greater => opaque(ty),
    })
}

fn record(ty: libclang::Type) -> Type {
    let declaration = ty.declaration();
    let (Some(size), Some(align)) = (ty.size(), ty.align()) else { return opaque(ty) };
    if let Some(number) = exact_width(ty) {
        return number;
    }
    if declaration.kind() == CXCursor_UnionDecl {
        return Type::Opaque { size, align, members: ty.fields().into_iter().filter_map(union_member).collect() };
    }
    let mut fields = Vec::new();
    if add_fields(ty, 0, &mut fields).is_none() {
        return opaque(ty);
    }
    let name = if declaration.is_nameless() { String::new() } else { declaration.name() };
    match fields.as_slice() {
        [Field { ty: array @ Type::Array { .. }, .. }] if name == "array" && is_in_std(declaration) => array.clone(),
        _ => Type::Struct { name, size, align, fields },
    }
}

/// None for an unnamed bit-field, which is padding.
fn union_member(field: Cursor) -> Option<Field> {
    let (name, bit_field, ty) = (field.name(), field.bit_field_width(), field.ty().canonical());
    let is_padding = bit_field.is_some() && !is_identifier(&name);
    (!is_padding).then(|| Field { name, bit_offset: 0, bit_field, ty: value(ty).unwrap_or_else(|_| opaque(ty)) })
}

/// An `ap_int` or an `ap_fixed` is the integer of its bits.
fn exact_width(ty: libclang::Type) -> Option<Type> {
    let spelling = ty.unqualified().spelling();
    let template = spelling.split_once('<').filter(|_| ty.declaration().is_in_system_header());
    let (name, arguments) = template.unwrap_or_default();
    let arguments: Vec<&str> = arguments.trim_end_matches('>').split(", ").collect();
    let signed = match name {
        "ap_int" | "ap_fixed" => true,
        "ap_uint" | "ap_ufixed" => false,
        "ap_int_base" => arguments.get(1) == Some(&"true"),
        "ap_fixed_base" => arguments.get(2) != Some(&"false"),
        _ => {
            let (&[(base, _)], []) = (&ty.bases()?[..], &ty.fields()[..]) else { return None };
            return exact_width(base).filter(|number| Some(number.size()) == ty.size());
        }
    };
    Some(Type::Int { bits: arguments[0].parse().ok()?, signed, size: ty.size()? })
}

fn is_in_std(declaration: Cursor) -> bool {
    std::iter::successors(declaration.owner(), |owner| owner.owner()).last().is_some_and(|owner| owner.name() == "std")
}

/// Adds the members of a record that starts at bit `start`, those of its bases and anonymous structs included.
fn add_fields(ty: libclang::Type, start: u64, fields: &mut Vec<Field>) -> Option<()> {
    for (base, offset) in ty.bases()? {
        add_fields(base, start + offset, fields)?;
    }
    for field in ty.fields() {
        let (member, bit_offset) = (field.ty().canonical(), start + field.field_bit_offset()?);
        let (mut name, bit_field) = (field.name(), field.bit_field_width());
        if member.kind() == CXType_Record && member.declaration().is_anonymous_member() {
            if member.declaration().kind() != CXCursor_UnionDecl {
                add_fields(member, bit_offset, fields)?;
                continue;
            }
            name = member.fields().iter().map(|variant| variant.name()).find(|name| is_identifier(name))?;
        }
        if member.is_reference() {
            return None;
        }
        // An unnamed bit-field is padding, and a flexible array lies past the end.
        if is_identifier(&name) && member.kind() != CXType_IncompleteArray {
            // A base may have a member of the same name.
            while fields.iter().any(|other| other.name == name) {
                name.push('_');
            }
            fields.push(Field { name, bit_offset, bit_field, ty: value(member).unwrap_or_else(|_| opaque(member)) });
        }
    }
    Some(())
}

/// libclang describes what has no name in words, such as "(unnamed struct at ...)".
fn is_identifier(name: &str) -> bool {
    !name.is_empty() && !name.contains('(')
}
