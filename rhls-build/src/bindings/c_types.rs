//! The Rust types that stand for C's.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use rhls_compiler::signature::{Field, Type};

use super::names::Names;

/// The structs that have been named so far.
pub(super) struct CTypes {
    /// The names of all types in the bindings.
    pub(super) names: Names,
    structs: Vec<(Type, Ident)>,
    definitions: TokenStream,
}

impl CTypes {
    pub(super) fn new(names: Names) -> Self {
        Self { names, structs: Vec::new(), definitions: TokenStream::new() }
    }

    pub(super) fn definitions(self) -> TokenStream {
        self.definitions
    }

    /// The Rust type for `ty`. A struct with no name is called after `place`.
    pub(super) fn name(&mut self, ty: &Type, place: &str) -> TokenStream {
        match ty {
            Type::Bool => quote!(bool),
            // Stable Rust has no `f16`.
            Type::Float { bits: 16 } => quote!(u16),
            Type::Float { bits } => primitive("f", u64::from(*bits)),
            Type::Int { bits, signed, size }
                if *size == u64::from(bits.next_power_of_two().max(8) / 8) && *size <= 16 =>
            {
                integer(*bits, *signed, *size)
            }
            Type::Pointer { size } => primitive("u", size * 8),
            Type::Array { element, length } => array(self.name(element, place), *length),
            Type::Int { .. } | Type::Opaque { .. } => {
                let word = alignment(ty);
                array(primitive("u", word * 8), ty.size() / word)
            }
            Type::Struct { name, size, align, fields } => {
                if let Some((_, known)) = self.structs.iter().find(|(known, _)| known == ty) {
                    return quote!(#known);
                }
                let ident = self.names.of_type(if name.is_empty() { place } else { name });
                self.structs.push((ty.clone(), ident.clone()));
                self.define(&ident, *size, *align, fields);
                quote!(#ident)
            }
        }
    }

    /// What must hold for the Rust type of `ty` to lie in memory as the hardware expects.
    pub(super) fn member_offsets(&self, ty: &Type) -> Vec<TokenStream> {
        let known = self.structs.iter().find(|(known, _)| known == ty.innermost());
        let Some((Type::Struct { fields, .. }, name)) = known else { return Vec::new() };
        let (mut names, mut conditions) = (Names::default(), Vec::new());
        for field in fields {
            let (member, offset) = (names.of_field(&field.name), Literal::u64_unsuffixed(field.bit_offset / 8));
            conditions.push(quote!(::core::mem::offset_of!(#name, #member) == #offset));
            conditions.extend(self.member_offsets(&field.ty));
        }
        conditions
    }

    fn define(&mut self, name: &Ident, size: u64, align: u64, fields: &[Field]) {
        let mut names = Names::default();
        let (mut declarations, mut places) = (Vec::new(), Vec::new());
        for (index, Field { name: label, bit_offset, bit_field, ty }) in fields.iter().enumerate() {
            let (field, ty) = (names.of_field(label), self.name(ty, &format!("{name}_{label}")));
            let documentation = match bit_field {
                Some(width) => format!(" The bit-field `{label}`. Only the low {width} bits are passed."),
                None => format!(" The member `{label}`."),
            };
            declarations.push(quote!(#[doc = #documentation] pub #field: #ty));
            let [index, offset] = [index as u64, *bit_offset].map(Literal::u64_unsuffixed);
            let width = bit_field.iter();
            places.push(quote!(#index #field(#label, #ty, #offset #(, #width)*),));
        }
        let natural = is_natural(size, align, fields);
        let [size, align] = [size, align].map(Literal::u64_unsuffixed);
        let repr = natural.then(|| quote!(#[repr(C, align(#align))]));
        self.definitions.extend(quote! {
            /// A struct of a C kernel. The default is all zeros.
            #[derive(Clone, Copy, Debug, PartialEq)]
            #repr
            pub struct #name { #(#declarations),* }
            ::rhls::__c_struct!(#name, size #size, align #align, #(#places)*);
        });
    }
}

/// A primitive, or a sized integer if some of its storage is unused.
pub(super) fn integer(bits: u32, signed: bool, size: u64) -> TokenStream {
    let width = Literal::u32_unsuffixed(bits);
    match (u64::from(bits) == size * 8, signed) {
        (true, _) => primitive(if signed { "i" } else { "u" }, size * 8),
        (false, true) => quote!(::rhls::Int<#width>),
        (false, false) => quote!(::rhls::UInt<#width>),
    }
}

pub(super) fn primitive(letter: &str, bits: u64) -> TokenStream {
    let name = format_ident!("{letter}{bits}");
    quote!(#name)
}

pub(super) fn array(element: TokenStream, length: u64) -> TokenStream {
    let length = Literal::u64_unsuffixed(length);
    quote!([#element; #length])
}

/// That of the Rust type, on a 64-bit host.
fn alignment(ty: &Type) -> u64 {
    match ty {
        Type::Array { element, .. } => alignment(element),
        Type::Struct { align, .. } => *align,
        Type::Opaque { size, align, .. } => (1 << (size | align | 16).trailing_zeros()) as u64,
        _ => 1 << (ty.size() | 16).trailing_zeros(),
    }
}

/// Whether `#[repr(C)]` gives the C compiler's layout. It does not for bit-fields or packed structs; the bindings copy
/// field by field, so those work all the same.
pub(super) fn is_natural(size: u64, align: u64, fields: &[Field]) -> bool {
    let end = fields.iter().try_fold(0_u64, |end, Field { bit_offset, bit_field, ty, .. }| {
        let offset = end.next_multiple_of(alignment(ty));
        let nested = match ty.innermost() {
            Type::Struct { size, align, fields, .. } => is_natural(*size, *align, fields),
            _ => true,
        };
        (nested && bit_field.is_none() && offset * 8 == *bit_offset && alignment(ty) <= align)
            .then(|| offset + ty.size())
    });
    end.is_some_and(|end| end.next_multiple_of(align) == size)
}
