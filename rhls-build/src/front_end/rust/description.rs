//! What `#[rhls::kernel]` records about a function, and the signature that follows from it.

use rhls_compiler::signature::{self, Kernel, Type};
use rhls_compiler::{Diagnostic, Span};
use serde::Deserialize;

use crate::error::Result;

/// A Rust kernel.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Description {
    pub(crate) name: String,
    /// Leads the bindings to the function.
    pub(crate) id: u64,
    /// A hash of the layouts.
    pub(crate) fingerprint: u64,
    module: String,
    pub(super) file: String,
    position: (u32, u32),
    pointer_size: u64,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) result: Option<Layout>,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Argument {
    pub(crate) name: String,
    position: (u32, u32),
    pub(crate) passing: Passing,
    pub(crate) writable: bool,
    pub(crate) layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Passing {
    Value,
    Reference,
    Slice,
    Stream,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Layout {
    pub(crate) size: u64,
    align: u64,
    pub(crate) shape: Shape,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shape {
    Bool,
    Float,
    /// A sized integer has no name.
    Int {
        name: String,
        bits: u32,
        signed: bool,
    },
    Array {
        element: Box<Layout>,
        length: u64,
    },
    /// A tuple has no name.
    Struct {
        name: String,
        fields: Vec<Field>,
    },
    Enum {
        name: String,
        variants: Vec<Variant>,
    },
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Field {
    name: String,
    offset: u64,
    pub(crate) layout: Layout,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Variant {
    tag: i128,
    fields: Vec<Field>,
}

impl Description {
    /// Whether the function is in the module `path` or in one below it.
    pub(super) fn is_in(&self, path: &str) -> bool {
        format!("{}::", self.module.replace("r#", "")).starts_with(&format!("{path}::"))
    }

    pub(super) fn span(&self) -> Span {
        self.at(self.position)
    }

    fn at(&self, (line, column): (u32, u32)) -> Span {
        Span { file: self.file.as_str().into(), line, column }
    }

    pub(super) fn kernel(&self, entry: String) -> Result<Kernel> {
        let mut arguments: Vec<signature::Argument> = Vec::new();
        for Argument { name, position, passing, writable, layout } in &self.arguments {
            let span = self.at(*position);
            check_size(layout, &format!("the argument `{name}`"), &span)?;
            let (ty, how) = match (passing, layout.ty()) {
                (Passing::Value, ty) => (ty, signature::Passing::Value),
                (Passing::Reference, Type::Array { element, length }) => (*element, signature::Passing::Array(length)),
                (Passing::Reference, ty) => (ty, signature::Passing::Reference),
                (Passing::Slice, ty) => (ty, signature::Passing::Slice),
                (Passing::Stream, ty) => (ty, signature::Passing::Stream),
            };
            let (name, span) = (name.clone(), Some(span));
            let argument = signature::Argument {
                name,
                ty,
                passing: how,
                read_only: !writable,
                may_alias: false,
                span,
                part: None,
            };
            arguments.push(argument.clone());
            if *passing == Passing::Slice {
                let ty = Type::Int { bits: self.pointer_size as u32 * 8, signed: false, size: self.pointer_size };
                let (name, passing) = (format!("{}_len", argument.name), signature::Passing::Value);
                arguments.push(signature::Argument { name, ty, passing, read_only: true, ..argument });
            }
        }
        if let Some(result) = &self.result {
            check_size(result, "the result", &self.span())?;
        }
        Ok(Kernel {
            name: self.name.clone(),
            entry,
            symbol: None,
            arguments,
            result: self.result.as_ref().map(Layout::ty),
            span: Some(self.span()),
            directives: Vec::new(),
        })
    }
}

fn check_size(layout: &Layout, what: &str, span: &Span) -> Result<()> {
    if layout.size > 0 {
        return Ok(());
    }
    let error = Diagnostic::error(format!("{what} has a size of zero, and a port cannot"));
    Err(error.at(span.clone(), "carries no information").help("remove it from the kernel's signature").into())
}

impl Layout {
    pub(crate) fn ty(&self) -> Type {
        let Self { size, align, .. } = *self;
        match &self.shape {
            Shape::Bool => Type::Bool,
            Shape::Float => Type::Float { bits: size as u32 * 8 },
            Shape::Int { bits, signed, .. } => Type::Int { bits: *bits, signed: *signed, size },
            Shape::Array { element, length } => Type::Array { element: Box::new(element.ty()), length: *length },
            Shape::Struct { name, fields } => {
                let field = |field: &Field| signature::Field {
                    name: field.name.clone(),
                    bit_offset: field.offset * 8,
                    bit_field: None,
                    ty: field.layout.ty(),
                };
                let fields = fields.iter().filter(|field| field.layout.size > 0).map(field).collect();
                Type::Struct { name: name.clone(), size, align, fields }
            }
            Shape::Enum { variants, .. } if variants.iter().all(|variant| variant.fields.is_empty()) => {
                let signed = variants.iter().any(|variant| variant.tag < 0);
                let magnitude = |variant: &Variant| 128 - variant.tag.max(!variant.tag).leading_zeros();
                let bits = variants.iter().map(magnitude).max().unwrap_or(0) + u32::from(signed);
                Type::Int { bits: bits.max(1), signed, size }
            }
            Shape::Enum { .. } => Type::opaque(size, align),
        }
    }
}
