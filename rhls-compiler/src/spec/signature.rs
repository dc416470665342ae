//! A kernel as its source declares it. Compilers and ABIs lose this, so front ends state it.

use serde::{Deserialize, Serialize};

use crate::base::Span;
use crate::spec::directive::Placed;

/// What the symbol of each [`Kernel::entry`] starts with.
pub const ENTRY_PREFIX: &str = "__rhls_entry_";

/// A function to turn into hardware.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    /// The name of the Verilog module.
    pub name: String,
    /// The symbol of a function `void entry(ptr, ptr, ...)` that calls the kernel and so hides its ABI.
    ///
    /// It has one parameter for each of `arguments`: the address of the value for [`Passing::Value`], else the
    /// pointer itself. If there is a `result`, a last parameter is the address to store it at.
    pub entry: String,
    /// The symbol of the kernel itself, if software in the same modules may call it.
    pub symbol: Option<String>,
    /// In source order.
    pub arguments: Vec<Argument>,
    /// The return type.
    pub result: Option<Type>,
    /// The definition.
    pub span: Option<Span>,
    /// The directives that are not written in a function's body.
    pub directives: Vec<Placed>,
}

impl Kernel {
    /// How many parameters [`Self::entry`] has.
    pub(crate) fn entry_parameters(&self) -> usize {
        self.arguments.len() + usize::from(self.result.is_some())
    }

    /// Whether it comes from `#[rhls::kernel]`, the only front end that keeps no symbol.
    pub(crate) fn is_rust(&self) -> bool {
        self.symbol.is_none()
    }
}

/// One parameter of a kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    /// As in the source.
    pub name: String,
    /// The value's type; for the other ways of passing, the type of one element.
    pub ty: Type,
    /// By value or by address.
    pub passing: Passing,
    /// Declared `const`, or a shared reference.
    pub read_only: bool,
    /// May overlap other arguments so marked. Their accesses keep program order.
    pub may_alias: bool,
    /// The declaration.
    pub span: Option<Span>,
    /// If it is one of the streams in an array or a struct, each of which is an argument of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<Part>,
}

/// The place of a stream in a parameter that has several, and nothing else.
///
/// Their arguments follow one another, as the streams do in memory. The entry passes the first address to the kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// The name of the parameter.
    pub parameter: String,
    /// How many of its streams come before this one.
    pub index: usize,
}

impl Argument {
    /// An argument that the source does not declare: a size of an OpenCL kernel's range.
    pub fn range_size(name: String, ty: Type, span: Option<Span>) -> Self {
        Self { name, ty, passing: Passing::Value, read_only: true, may_alias: false, span, part: None }
    }

    /// Whether a directive with this `name` is about it.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.name == name || self.part.as_ref().is_some_and(|part| part.parameter == name)
    }
}

/// How an argument reaches the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Passing {
    /// A copy.
    Value,
    /// The address of exactly one element: `&T`, `&mut T`, a C++ reference.
    Reference,
    /// The address of this many elements: `int a[16]`, `&[i32; 16]`. Inner dimensions belong to the element.
    Array(u64),
    /// A C pointer, which may be null and may address any number of elements.
    Pointer,
    /// The address of a slice. The next argument is its length in elements, by value.
    Slice,
    /// The address of a stream of elements: `hls::stream<T> &`, `&mut Stream<T>`.
    Stream,
}

/// A type with its layout in memory. Sizes and offsets are in bytes; values are little-endian.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Type {
    /// One byte that holds 0 or 1.
    Bool,
    /// An integer. Storage past `bits` repeats the sign, or is zero.
    Int {
        /// Significant bits.
        bits: u32,
        /// Two's complement or unsigned.
        signed: bool,
        /// Storage.
        size: u64,
    },
    /// IEEE 754 binary floating point.
    Float {
        /// 32 or 64.
        bits: u32,
    },
    /// An address stored as data.
    Pointer {
        /// Storage.
        size: u64,
    },
    /// An array or a vector.
    Array {
        /// The type of each element.
        element: Box<Type>,
        /// How many.
        length: u64,
    },
    /// A struct, class or tuple. Bytes outside its fields are padding.
    Struct {
        /// As in the source; empty if it has none.
        name: String,
        /// Storage.
        size: u64,
        /// Alignment.
        align: u64,
        /// In source order.
        fields: Vec<Field>,
    },
    /// Bytes of unknown meaning: a union, an enum with data, or (size 0) what a `void *` addresses.
    Opaque {
        /// Storage.
        size: u64,
        /// Alignment.
        align: u64,
        /// Those of a union; otherwise none.
        members: Vec<Field>,
    },
}

/// A member of a struct or a union.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// As in the source.
    pub name: String,
    /// From the start of the struct, in bits.
    pub bit_offset: u64,
    /// The width, if it is a bit-field.
    pub bit_field: Option<u32>,
    /// The declared type.
    pub ty: Type,
}

/// A number in a struct or an array.
pub(crate) struct Leaf<'a> {
    pub(crate) ty: &'a Type,
    /// In bits.
    pub(crate) offset: u32,
    pub(crate) bits: u32,
}

impl Type {
    /// In the order of their addresses.
    pub(crate) fn leaves(&self) -> Vec<Leaf<'_>> {
        let mut leaves = Vec::new();
        self.add_leaves(0, &mut leaves);
        leaves
    }

    fn add_leaves<'a>(&'a self, offset: u32, leaves: &mut Vec<Leaf<'a>>) {
        match self {
            Type::Struct { fields, .. } => {
                for Field { ty, bit_offset, bit_field, .. } in fields {
                    let offset = offset + *bit_offset as u32;
                    match *bit_field {
                        Some(bits) => leaves.push(Leaf { ty, offset, bits }),
                        None => ty.add_leaves(offset, leaves),
                    }
                }
            }
            Type::Array { element, length } => {
                (0..*length).for_each(|at| element.add_leaves(offset + (at * element.size() * 8) as u32, leaves));
            }
            ty => leaves.push(Leaf { ty, offset, bits: ty.port_width() as u32 }),
        }
    }

    /// What a struct with one member wraps; any other type itself.
    pub fn unwrapped(&self) -> &Type {
        match self {
            Type::Struct { fields, .. } if fields.len() == 1 && fields[0].bit_field.is_none() => {
                fields[0].ty.unwrapped()
            }
            _ => self,
        }
    }

    /// Bytes with no known members.
    pub fn opaque(size: u64, align: u64) -> Self {
        Type::Opaque { size, align, members: Vec::new() }
    }

    /// Bytes from one element of an array to the next.
    pub fn size(&self) -> u64 {
        match self {
            Type::Bool => 1,
            Type::Float { bits } => u64::from(bits / 8),
            Type::Array { element, length } => element.size().saturating_mul(*length),
            Type::Int { size, .. } | Type::Pointer { size } | Type::Struct { size, .. } | Type::Opaque { size, .. } => {
                *size
            }
        }
    }

    /// The width of a port that carries one value of this type.
    pub fn port_width(&self) -> u64 {
        match self {
            Type::Bool => 1,
            Type::Int { bits, .. } => u64::from(*bits),
            _ => self.size() * 8,
        }
    }

    /// Whether a value of this type may hold an address.
    pub(crate) fn may_hold_pointer(&self) -> bool {
        match self.innermost() {
            Type::Pointer { .. } | Type::Opaque { .. } => true,
            Type::Struct { fields, .. } => fields.iter().any(|field| field.ty.may_hold_pointer()),
            _ => false,
        }
    }

    /// What is left when every array dimension is removed.
    pub fn innermost(&self) -> &Type {
        match self {
            Type::Array { element, .. } => element.innermost(),
            _ => self,
        }
    }
}
