//! What `#[kernel]` records about a function. For synthesis it becomes JSON at compile time, which `rhls-build` reads.

use crate::layout::{Field, Layout, Shape};

/// A kernel's signature.
#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    /// The function's name.
    pub name: &'static str,
    /// The parameter of its [`KernelId`].
    pub id: u64,
    /// The path of its module.
    pub module: &'static str,
    /// Its source file.
    pub file: &'static str,
    /// Line and column.
    pub position: (u32, u32),
    /// In source order.
    pub arguments: &'static [Argument],
    /// The return type.
    pub result: Option<&'static Layout>,
}

/// One parameter of a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// As in the source.
    pub name: &'static str,
    /// Line and column.
    pub position: (u32, u32),
    /// By value or by address.
    pub passing: Passing,
    /// Behind `&mut`.
    pub writable: bool,
    /// Of the value, the referent, or one element of the slice or stream.
    pub layout: &'static Layout,
}

/// How an argument reaches the kernel.
#[derive(Clone, Copy, Debug)]
pub enum Passing {
    /// `T`
    Value,
    /// `&T`
    Reference,
    /// `&[T]`
    Slice,
    /// `&mut Stream<T>`
    Stream,
}

/// Names a kernel by a hash of its source.
#[derive(Debug)]
pub struct KernelId<const ID: u64>;

/// Leads the bindings from a [`KernelId`] to the function and its types.
///
/// They cannot use a path, which differs between a library, its binaries and its tests. But each id has one
/// implementation, so the compiler infers `Marker` and the types in `Function`. `Marker` satisfies the orphan rule.
#[diagnostic::on_unimplemented(
    message = "the Rust source of this kernel is not part of the crate being compiled",
    label = "this needs the kernel's function and types",
    note = "declare the kernel's module with `mod`, or `use` the library that holds it"
)]
pub trait Native<Marker, Function> {
    /// The signature in this build.
    const KERNEL: Kernel;
    /// The kernel as software.
    const FUNCTION: Function;
}

impl Kernel {
    /// The `N` of [`Kernel::json`].
    pub const fn json_length(&self) -> usize {
        Json::new(&mut []).kernel(self).length
    }

    /// The signature as JSON.
    pub const fn json<const N: usize>(&self) -> [u8; N] {
        let mut text = [0; N];
        Json::new(&mut text).kernel(self);
        text
    }

    /// A hash of the layouts, which differ between builds if, say, a field has `#[cfg(test)]`.
    pub const fn fingerprint(&self) -> u64 {
        let mut json = Json::new(&mut []);
        let mut arguments = self.arguments;
        while let [argument, rest @ ..] = arguments {
            json.layout(argument.layout);
            arguments = rest;
        }
        if let Some(result) = self.result {
            json.layout(result);
        }
        json.hash
    }
}

/// A JSON writer that works in constants. Text past the end of `output` is only counted and hashed.
struct Json<'a> {
    output: &'a mut [u8],
    length: usize,
    hash: u64,
}

impl<'a> Json<'a> {
    const fn new(output: &'a mut [u8]) -> Self {
        Self { output, length: 0, hash: 0xcbf2_9ce4_8422_2325 }
    }

    const fn byte(&mut self, byte: u8) {
        if self.length < self.output.len() {
            self.output[self.length] = byte;
        }
        self.length += 1;
        // FNV-1a.
        self.hash = (self.hash ^ byte as u64).wrapping_mul(0x100_0000_01b3);
    }

    const fn text(&mut self, text: &str, escape: bool) -> &mut Self {
        let mut bytes = text.as_bytes();
        while let [byte, rest @ ..] = bytes {
            if escape && (*byte < b' ' || *byte == b'"' || *byte == b'\\') {
                self.raw("\\u00").byte(b'0' + *byte / 16);
                self.byte(b"0123456789abcdef"[*byte as usize % 16]);
            } else {
                self.byte(*byte);
            }
            bytes = rest;
        }
        self
    }

    const fn raw(&mut self, text: &str) -> &mut Self {
        self.text(text, false)
    }

    const fn string(&mut self, before: &str, text: &str) -> &mut Self {
        self.raw(before).raw("\"").text(text, true).raw("\"")
    }

    const fn number(&mut self, before: &str, number: i128) -> &mut Self {
        self.raw(before).raw(if number < 0 { "-" } else { "" });
        let number = number.unsigned_abs();
        let mut unit = 10_u128.pow(if number == 0 { 0 } else { number.ilog10() });
        while unit > 0 {
            self.byte(b'0' + (number / unit % 10) as u8);
            unit /= 10;
        }
        self
    }

    const fn flag(&mut self, before: &str, flag: bool) -> &mut Self {
        self.raw(before).raw(if flag { "true" } else { "false" })
    }

    const fn position(&mut self, (line, column): (u32, u32)) -> &mut Self {
        self.number(r#","position":["#, line as i128).number(",", column as i128).raw("]")
    }

    const fn close_item<T>(&mut self, rest: &[T]) {
        self.raw(if rest.is_empty() { "}" } else { "}," });
    }

    const fn kernel(&mut self, kernel: &Kernel) -> &mut Self {
        self.string(r#"{"name":"#, kernel.name).number(r#","id":"#, kernel.id as i128);
        self.string(r#","module":"#, kernel.module).string(r#","file":"#, kernel.file).position(kernel.position);
        self.number(r#","fingerprint":"#, kernel.fingerprint() as i128)
            .number(r#","pointer_size":"#, size_of::<usize>() as i128);
        self.raw(r#","arguments":["#);
        let mut arguments = kernel.arguments;
        while let [argument, rest @ ..] = arguments {
            let passing = match argument.passing {
                Passing::Value => "value",
                Passing::Reference => "reference",
                Passing::Slice => "slice",
                Passing::Stream => "stream",
            };
            self.string(r#"{"name":"#, argument.name).position(argument.position).string(r#","passing":"#, passing);
            self.flag(r#","writable":"#, argument.writable).raw(r#","layout":"#).layout(argument.layout);
            self.close_item(rest);
            arguments = rest;
        }
        self.raw("]");
        if let Some(result) = kernel.result {
            self.raw(r#","result":"#).layout(result);
        }
        self.raw("}")
    }

    const fn layout(&mut self, layout: &Layout) -> &mut Self {
        self.number(r#"{"size":"#, layout.size as i128).number(r#","align":"#, layout.align as i128);
        self.raw(r#","shape":"#);
        match layout.shape {
            Shape::Bool => self.raw(r#""bool"}"#),
            Shape::Float => self.raw(r#""float"}"#),
            Shape::Int { name, bits, signed } => {
                self.string(r#"{"int":{"name":"#, name).number(r#","bits":"#, bits as i128);
                self.flag(r#","signed":"#, signed).raw("}}}")
            }
            Shape::Array { element, length } => {
                self.number(r#"{"array":{"length":"#, length as i128).raw(r#","element":"#).layout(element).raw("}}}")
            }
            Shape::Struct { name, fields } => self.string(r#"{"struct":{"name":"#, name).fields(fields).raw("}}}"),
            Shape::Enum { name, mut variants, .. } => {
                self.string(r#"{"enum":{"name":"#, name).raw(r#","variants":["#);
                while let [variant, rest @ ..] = variants {
                    self.number(r#"{"tag":"#, variant.tag).fields(variant.fields).close_item(rest);
                    variants = rest;
                }
                self.raw("]}}}")
            }
        }
    }

    const fn fields(&mut self, mut fields: &[Field]) -> &mut Self {
        self.raw(r#","fields":["#);
        while let [field, rest @ ..] = fields {
            self.string(r#"{"name":"#, field.name).number(r#","offset":"#, field.offset as i128);
            self.raw(r#","layout":"#).layout(field.layout).close_item(rest);
            fields = rest;
        }
        self.raw("]")
    }
}
