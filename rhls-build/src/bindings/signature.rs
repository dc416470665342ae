//! A kernel's signature as its binding has it.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use rhls_compiler::signature::{Kernel, Passing, Type};

use super::c_types::{CTypes, array, integer, primitive};
use super::names::Names;
use crate::front_end::rust::description::{self, Description, Layout, Shape};

pub(super) struct Signature {
    pub(super) parameters: Vec<Parameter>,
    pub(super) result: TokenStream,
    /// Present for a Rust kernel.
    pub(super) rust: Option<Rust>,
}

/// What leads a binding to the function that it was made from.
pub(super) struct Rust {
    pub(super) id: u64,
    pub(super) fingerprint: u64,
    /// Stand for the user's own types, which have no path that works everywhere. The compiler infers them.
    pub(super) type_parameters: Vec<Ident>,
}

pub(super) struct Parameter {
    /// As in the source.
    pub(super) label: String,
    pub(super) name: Ident,
    /// Of the value, or of one element.
    pub(super) ty: TokenStream,
    pub(super) form: Form,
    pub(super) writable: bool,
}

/// The form of a parameter whose elements are `T`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// `T`
    Value,
    /// `&T`
    Reference,
    /// `&[T; N]`
    Array(u64),
    /// `&[T]`, whose length the kernel is told.
    Slice,
    /// `&impl Elements<T>`
    Pointer,
    /// `&mut Stream<T>`
    Stream,
}

impl Parameter {
    pub(super) fn declared_type(&self) -> TokenStream {
        self.type_for(&quote!())
    }

    /// The type, if nothing is written back to it.
    pub(super) fn type_to_read(&self) -> TokenStream {
        let (label, name, ty) = (self.label.clone(), self.name.clone(), self.ty.clone());
        Self { label, name, ty, form: self.form, writable: false }.declared_type()
    }

    /// The type, if it is borrowed for `lifetime`.
    pub(super) fn type_for(&self, lifetime: &TokenStream) -> TokenStream {
        let ty = &self.ty;
        let referent = match self.form {
            Form::Value => return ty.clone(),
            Form::Reference => ty.clone(),
            Form::Array(length) => array(ty.clone(), length),
            Form::Slice => quote!([#ty]),
            Form::Stream => quote!(::rhls::Stream<#ty>),
            Form::Pointer => quote!((impl ::rhls::sim::Elements<#ty> + ?::core::marker::Sized)),
        };
        if self.writable { quote!(&#lifetime mut #referent) } else { quote!(&#lifetime #referent) }
    }

    /// Expressions for its elements as a slice, or for the stream: one to read, and one to write if the kernel may.
    pub(super) fn elements(&self) -> (TokenStream, Option<TokenStream>) {
        let Self { name, ty, .. } = self;
        let (slice, elements) = (quote!(::core::slice), quote!(::rhls::sim::Elements::<#ty>));
        let (shared, exclusive) = match self.form {
            Form::Value => return (quote!(#slice::from_ref(&#name)), None),
            Form::Reference => (quote!(#slice::from_ref(&*#name)), quote!(#slice::from_mut(#name))),
            Form::Array(_) | Form::Slice | Form::Stream => (quote!(&*#name), quote!(&mut *#name)),
            Form::Pointer => (quote!(#elements::elements(&*#name)), quote!(#elements::elements_mut(#name))),
        };
        (shared, self.writable.then_some(exclusive))
    }
}

impl Signature {
    pub(super) fn of_c(kernel: &Kernel, types: &mut CTypes) -> Self {
        let mut names = Names::default();
        let mut parameters = Vec::new();
        for argument in &kernel.arguments {
            let form = match argument.passing {
                Passing::Value => Form::Value,
                Passing::Reference => Form::Reference,
                Passing::Array(length) => Form::Array(length),
                // The length of a slice is here an argument like any other.
                Passing::Pointer | Passing::Slice => Form::Pointer,
                Passing::Stream => Form::Stream,
            };
            let ty = match &argument.ty {
                Type::Opaque { size: 0, .. } if form == Form::Pointer => quote!(u8),
                ty => types.name(ty, &format!("{}_{}", kernel.name, argument.name)),
            };
            let (label, writable) = (argument.name.clone(), form != Form::Value && !argument.read_only);
            parameters.push(Parameter { name: names.of_parameter(&label), label, ty, form, writable });
        }
        let result = kernel.result.as_ref().map_or(quote!(()), |ty| types.name(ty, &format!("{}_result", kernel.name)));
        Self { parameters, result, rust: None }
    }

    pub(super) fn of_rust(description: &Description) -> Self {
        let (mut names, mut types) = (Names::default(), RustTypes::default());
        let mut parameters = Vec::new();
        for description::Argument { name, passing, writable, layout, .. } in &description.arguments {
            let (form, element) = match (passing, &layout.shape) {
                (description::Passing::Value, _) => (Form::Value, layout),
                (description::Passing::Reference, Shape::Array { element, length }) => {
                    (Form::Array(*length), &**element)
                }
                (description::Passing::Reference, _) => (Form::Reference, layout),
                (description::Passing::Slice, _) => (Form::Slice, layout),
                (description::Passing::Stream, _) => (Form::Stream, layout),
            };
            let (label, name, ty) = (name.clone(), names.of_parameter(name), types.name(element));
            parameters.push(Parameter { label, name, ty, form, writable: *writable });
        }
        let result = description.result.as_ref().map_or(quote!(()), |layout| types.name(layout));
        let Description { id, fingerprint, .. } = *description;
        Self { parameters, result, rust: Some(Rust { id, fingerprint, type_parameters: types.parameters }) }
    }
}

#[derive(Default)]
struct RustTypes {
    names: Names,
    parameters: Vec<Ident>,
}

impl RustTypes {
    fn name(&mut self, layout: &Layout) -> TokenStream {
        match &layout.shape {
            Shape::Bool => quote!(bool),
            Shape::Float => primitive("f", layout.size * 8),
            Shape::Int { name, bits, signed } if name.is_empty() => {
                // `UInt<8>` is not `u8`.
                integer(*bits, *signed, 0)
            }
            Shape::Int { name, .. } => {
                let name = format_ident!("{name}");
                quote!(#name)
            }
            Shape::Array { element, length } => array(self.name(element), *length),
            Shape::Struct { name, fields } if name.is_empty() => {
                let fields = fields.iter().map(|field| self.name(&field.layout));
                quote!((#(#fields,)*))
            }
            Shape::Struct { name, .. } | Shape::Enum { name, .. } => {
                let parameter = self.names.of_type(name);
                self.parameters.push(parameter.clone());
                quote!(#parameter)
            }
        }
    }
}
