//! Types, their constants and their layout.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::target::*;

use super::{Opcode, TyKind, Value, message};

/// An LLVM type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ty(pub(super) LLVMTypeRef);

impl Ty {
    pub(super) fn context(self) -> LLVMContextRef {
        unsafe { LLVMGetTypeContext(self.0) }
    }

    pub(crate) fn kind(self) -> TyKind {
        unsafe { LLVMGetTypeKind(self.0) }
    }

    pub(crate) fn print(self) -> String {
        message(unsafe { LLVMPrintTypeToString(self.0) })
    }

    pub(crate) fn is_void(self) -> bool {
        self.kind() == TyKind::LLVMVoidTypeKind
    }

    pub(crate) fn is_pointer(self) -> bool {
        self.kind() == TyKind::LLVMPointerTypeKind
    }

    pub(crate) fn is_sized(self) -> bool {
        unsafe { LLVMTypeIsSized(self.0) != 0 }
    }

    pub(crate) fn int_bits(self) -> Option<u32> {
        (self.kind() == TyKind::LLVMIntegerTypeKind).then(|| unsafe { LLVMGetIntTypeWidth(self.0) })
    }

    /// 16 for `half`, 32 for `float` and 64 for `double`.
    pub(crate) fn float_bits(self) -> Option<u32> {
        match self.kind() {
            TyKind::LLVMHalfTypeKind => Some(16),
            TyKind::LLVMFloatTypeKind => Some(32),
            TyKind::LLVMDoubleTypeKind => Some(64),
            _ => None,
        }
    }

    /// The element type and length of an array or a vector.
    pub(crate) fn sequence(self) -> Option<(Ty, u64)> {
        let length = match self.kind() {
            TyKind::LLVMArrayTypeKind => unsafe { LLVMGetArrayLength2(self.0) },
            TyKind::LLVMVectorTypeKind => unsafe { LLVMGetVectorSize(self.0) }.into(),
            _ => return None,
        };
        Some((Ty(unsafe { LLVMGetElementType(self.0) }), length))
    }

    /// The type of a vector's lanes, and their number.
    pub(crate) fn lanes(self) -> Option<(Ty, u64)> {
        self.sequence().filter(|_| self.kind() == TyKind::LLVMVectorTypeKind)
    }

    /// The type of a vector's lanes; any other type itself.
    pub(crate) fn scalar(self) -> Ty {
        self.lanes().map_or(self, |(lane, _)| lane)
    }

    /// The integer type of this width, in the same context.
    pub(super) fn integer(self, bits: u32) -> Ty {
        Ty(unsafe { LLVMIntTypeInContext(self.context(), bits) })
    }

    /// A struct's fields; a function's result and then its parameters.
    pub(crate) fn parts(self) -> Vec<Ty> {
        let mut parts = vec![std::ptr::null_mut(); unsafe { LLVMGetNumContainedTypes(self.0) } as usize];
        unsafe { LLVMGetSubtypes(self.0, parts.as_mut_ptr()) };
        parts.into_iter().map(Ty).collect()
    }

    pub(crate) fn array(self, length: u64) -> Ty {
        Ty(unsafe { LLVMArrayType2(self.0, length) })
    }

    /// The type of a function with this result.
    pub(crate) fn function(self, parameters: &[Ty], variadic: bool) -> Ty {
        let mut raw: Vec<_> = parameters.iter().map(|ty| ty.0).collect();
        Ty(unsafe { LLVMFunctionType(self.0, raw.as_mut_ptr(), raw.len() as u32, variadic.into()) })
    }

    pub(crate) fn zero(self) -> Value {
        Value(unsafe { LLVMConstNull(self.0) })
    }

    pub(crate) fn poison(self) -> Value {
        Value(unsafe { LLVMGetPoison(self.0) })
    }

    pub(crate) fn int(self, value: i64) -> Value {
        Value(unsafe { LLVMConstInt(self.0, value as u64, 1) })
    }

    pub(crate) fn real(self, value: f64) -> Value {
        Value(unsafe { LLVMConstReal(self.0, value) })
    }

    /// The pointer of this type whose address is the integer constant `address`.
    pub(crate) fn address(self, address: Value) -> Value {
        Value(unsafe { LLVMConstIntToPtr(address.0, self.0) })
    }

    /// The integer or float of this type that memory holds as `bytes`.
    pub(crate) fn number(self, bytes: &[u8]) -> Value {
        let word = |chunk: &[u8]| chunk.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte));
        let words: Vec<u64> = bytes.chunks(8).map(word).collect();
        let integer = self.float_bits().map_or(self, |bits| self.integer(bits));
        let bits = unsafe { LLVMConstIntOfArbitraryPrecision(integer.0, words.len() as u32, words.as_ptr()) };
        Value(unsafe { LLVMConstBitCast(bits, self.0) })
    }

    /// The constant struct, array or vector of this type with these members.
    pub(crate) fn aggregate(self, members: &[Value]) -> Value {
        let mut raw: Vec<_> = members.iter().map(|value| value.0).collect();
        match self.sequence() {
            Some(_) if self.lanes().is_some() => Value(unsafe { LLVMConstVector(raw.as_mut_ptr(), raw.len() as u32) }),
            Some((element, _)) => element.array_of(members),
            None => Value(unsafe { LLVMConstNamedStruct(self.0, raw.as_mut_ptr(), raw.len() as u32) }),
        }
    }

    /// A constant array of this element type.
    pub(crate) fn array_of(self, elements: &[Value]) -> Value {
        let mut raw: Vec<_> = elements.iter().map(|value| value.0).collect();
        Value(unsafe { LLVMConstArray2(self.0, raw.as_mut_ptr(), raw.len() as u64) })
    }
}

/// A module's data layout.
#[derive(Clone, Copy)]
pub(crate) struct Layout(pub(super) LLVMTargetDataRef);

impl Layout {
    /// It is valid for as long as `data` lives.
    pub(crate) fn of(data: &inkwell::targets::TargetData) -> Self {
        Self(data.as_mut_ptr())
    }

    /// Bytes from one element of an array to the next; 0 for a type that has no size.
    pub(crate) fn size(self, ty: Ty) -> u64 {
        if ty.is_sized() { unsafe { LLVMABISizeOfType(self.0, ty.0) } } else { 0 }
    }

    pub(crate) fn align(self, ty: Ty) -> u64 {
        if ty.is_sized() { unsafe { LLVMABIAlignmentOfType(self.0, ty.0) }.into() } else { 1 }
    }

    pub(crate) fn field_offset(self, ty: Ty, index: usize) -> u64 {
        unsafe { LLVMOffsetOfElement(self.0, ty.0, index as u32) }
    }

    pub(crate) fn pointer_bytes(self) -> u32 {
        unsafe { LLVMPointerSize(self.0) }
    }

    pub(crate) fn is_little_endian(self) -> bool {
        matches!(unsafe { LLVMByteOrder(self.0) }, LLVMByteOrdering::LLVMLittleEndian)
    }

    /// Splits a pointer into a base and a constant number of bytes.
    pub(crate) fn split(self, pointer: Value) -> (Value, i64) {
        let step = match pointer.opcode() {
            Some(Opcode::LLVMGetElementPtr) => self.gep_offset(pointer),
            Some(Opcode::LLVMAddrSpaceCast) => Some(0),
            _ => None,
        };
        step.map_or((pointer, 0), |step| {
            let (base, offset) = self.split(pointer.operand(0));
            (base, offset.wrapping_add(step))
        })
    }

    fn gep_offset(self, gep: Value) -> Option<i64> {
        let mut ty = gep.indexed_type().array(0);
        let mut offset = 0i64;
        for index in &gep.operands()[1..] {
            let index = index.signed()?;
            let (inner, step) = match ty.sequence() {
                Some((element, _)) => (element, index.wrapping_mul(self.size(element) as i64)),
                None => (ty.parts()[index as usize], self.field_offset(ty, index as usize) as i64),
            };
            (ty, offset) = (inner, offset.wrapping_add(step));
        }
        Some(offset)
    }
}
