//! Splits a parameter that is an array or a struct of streams into an argument for each.
//!
//! They get the names that Vitis gives them: `out_0` and `out_1` for `out[2]`, and `links_left` for `links.left`.

#![allow(non_upper_case_globals)]

use clang_sys::*;
use rhls_compiler::Diagnostic;
use rhls_compiler::signature::{Argument, Part, Passing};

use super::libclang::{Cursor, Type};
use super::types::{self, Unsupported};

/// Each has ports, and a longer array is more likely a mistake.
const MOST_STREAMS: u64 = 4096;

pub(super) struct Stream<'unit> {
    pub(super) name: String,
    pub(super) ty: Type<'unit>,
    element: Type<'unit>,
}

/// The arguments for the parameter `declaration`. None if it is one stream, or has anything but streams.
pub(super) fn split(declaration: Cursor, name: &str) -> Option<Result<Vec<Argument>, Unsupported>> {
    let streams = streams_of(declaration, name).filter(|streams| streams[0].name != name || streams.len() > 1)?;
    let argument = |(index, stream): (usize, Stream)| {
        Ok(Argument {
            name: stream.name,
            ty: types::value(stream.element)?,
            passing: Passing::Stream,
            read_only: false,
            may_alias: false,
            span: declaration.span(),
            part: Some(Part { parameter: name.to_owned(), index }),
        })
    };
    Some(streams.into_iter().enumerate().map(argument).collect())
}

/// None if the parameter `declaration` has anything but streams.
pub(super) fn streams_of<'unit>(declaration: Cursor<'unit>, name: &str) -> Option<Vec<Stream<'unit>>> {
    let ty = declaration.ty().canonical();
    match ty.kind() {
        CXType_ConstantArray => streams_in(ty, name),
        CXType_Pointer | CXType_LValueReference | CXType_RValueReference => streams_in(ty.pointee(), name),
        _ => None,
    }
}

/// The streams that make up all of `ty`, with no gap between them.
fn streams_in<'unit>(ty: Type<'unit>, name: &str) -> Option<Vec<Stream<'unit>>> {
    let ty = ty.canonical();
    let mut streams = Vec::new();
    if let Some(element) = types::streamed(ty) {
        let spelling = ty.unqualified().spelling();
        let is_plain =
            ["hls::stream<", "hls::directio<"].iter().any(|it| spelling.starts_with(it)) || ty.bases()?.is_empty();
        streams.extend(is_plain.then(|| Stream { name: name.to_owned(), ty, element }));
    } else if ty.kind() == CXType_ConstantArray {
        for index in 0..ty.length().filter(|length| *length <= MOST_STREAMS)? {
            streams.extend(streams_in(ty.element(), &format!("{name}_{index}"))?);
        }
    } else if ty.kind() == CXType_Record && ty.declaration().kind() != CXCursor_UnionDecl {
        let mut size = 0;
        for field in ty.fields() {
            // The member of a `std::array` has no name that the source uses.
            let is_hidden = field.name().starts_with("__") || field.name().starts_with("_M_");
            let inner = if is_hidden { name.to_owned() } else { format!("{name}_{}", field.name()) };
            streams.extend(streams_in(field.ty(), &inner)?);
            size += field.ty().size()?;
        }
        if ty.size() != Some(size) {
            return None;
        }
    }
    Some(streams).filter(|streams| !streams.is_empty())
}

/// The error for a stream whose name another of the `arguments` has.
pub(super) fn clash(arguments: &[Argument]) -> Option<Diagnostic> {
    for (position, stream) in arguments.iter().enumerate() {
        let Some(Part { parameter, .. }) = &stream.part else { continue };
        let mut others = arguments[..position].iter().chain(&arguments[position + 1..]);
        if let Some(other) = others.find(|other| other.name == stream.name) {
            let message = format!("a stream of `{parameter}` and another argument are both called `{}`", stream.name);
            let error = Diagnostic::error(message).at(stream.span.clone(), "declared here");
            return Some(error.at(other.span.clone(), "the other").help("rename one of them"));
        }
    }
    None
}
