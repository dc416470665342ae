//! The types that cross between software and hardware.

use core::marker::PhantomData;
use core::mem::offset_of;
use core::num::{Saturating, Wrapping};

use crate::layout::{Field, Layout, Shape, Variant};

/// A type that can be a kernel's argument or result, by value, behind a reference or in a slice.
///
/// Integers, [`Int`](crate::Int), [`UInt`](crate::UInt), floats, `bool`, `char`, arrays, tuples, `Option`, `Result`,
/// `Wrapping` and `Saturating` are values. Derive the trait for structs and enums of values:
///
/// ```
/// #[derive(rhls::Value)]
/// pub enum Shape {
///     Circle { radius: u16 },
///     Rectangle(u16, u16),
/// }
/// ```
///
/// What comes back from hardware is checked, so a `bool` or an enum is always valid. Like `Deserialize`, the derive
/// builds a struct from any valid fields, private ones included.
///
/// # Safety
///
/// Implement it only with the derive: its hidden items must agree with how the type lies in memory.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot cross between software and hardware",
    label = "not an `rhls::Value`",
    note = "for a struct or enum of your own, add `#[derive(rhls::Value)]`",
    note = "hardware has no heap: pass a slice or an array, and write `&` or `&mut` in the kernel's signature itself"
)]
pub unsafe trait Value: Sized {
    #[doc(hidden)]
    const LAYOUT: Layout;

    /// Writes all but the padding. There are as many bytes as the layout says.
    #[doc(hidden)]
    fn store(&self, bytes: &mut [u8]);

    /// `None` if the bytes are no value of this type.
    #[doc(hidden)]
    fn load(bytes: &[u8]) -> Option<Self>;
}

/// Stores consecutive values.
#[inline]
pub(crate) fn store_all<T: Value>(values: &[T], bytes: &mut [u8]) {
    if T::LAYOUT.plain {
        // SAFETY: a plain type has no padding.
        bytes.copy_from_slice(unsafe { core::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) });
    } else {
        for (index, value) in values.iter().enumerate() {
            value.store(&mut bytes[index * T::LAYOUT.size..][..T::LAYOUT.size]);
        }
    }
}

macro_rules! numbers {
    ($($ty:ident)* => |$each:ident| $shape:expr) => {$(
        // SAFETY: any bytes are a number.
        unsafe impl Value for $ty {
            const LAYOUT: Layout = {
                let $each = (stringify!($ty), 8 * size_of::<$ty>() as u32);
                Layout::scalar::<Self>($shape, true)
            };

            #[inline(always)]
            fn store(&self, bytes: &mut [u8]) {
                bytes.copy_from_slice(&self.to_le_bytes());
            }

            #[inline(always)]
            fn load(bytes: &[u8]) -> Option<Self> {
                bytes.try_into().ok().map(Self::from_le_bytes)
            }
        }
    )*};
}

numbers!(u8 u16 u32 u64 u128 usize => |int| Shape::Int { name: int.0, bits: int.1, signed: false });
numbers!(i8 i16 i32 i64 i128 isize => |int| Shape::Int { name: int.0, bits: int.1, signed: true });
numbers!(f32 f64 => |_float| Shape::Float);

// SAFETY: it is one byte, and not plain.
unsafe impl Value for bool {
    const LAYOUT: Layout = Layout::scalar::<Self>(Shape::Bool, false);

    #[inline(always)]
    fn store(&self, bytes: &mut [u8]) {
        bytes[0] = u8::from(*self);
    }

    #[inline(always)]
    fn load(bytes: &[u8]) -> Option<Self> {
        bytes[0].try_into().ok()
    }
}

// SAFETY: it lies in memory as a `u32` does, and is not plain.
unsafe impl Value for char {
    const LAYOUT: Layout = Layout::scalar::<Self>(Shape::Int { name: "char", bits: 21, signed: false }, false);

    #[inline(always)]
    fn store(&self, bytes: &mut [u8]) {
        u32::from(*self).store(bytes);
    }

    #[inline(always)]
    fn load(bytes: &[u8]) -> Option<Self> {
        Self::from_u32(u32::load(bytes)?)
    }
}

// SAFETY: an array is its elements, one after another.
unsafe impl<T: Value, const N: usize> Value for [T; N] {
    const LAYOUT: Layout = Layout::array(&T::LAYOUT, N);

    #[inline]
    fn store(&self, bytes: &mut [u8]) {
        store_all(self, bytes);
    }

    #[inline]
    fn load(bytes: &[u8]) -> Option<Self> {
        if T::LAYOUT.plain {
            // SAFETY: the bytes are there, and any bytes are a value of a plain type.
            return Some(unsafe { bytes[..size_of::<Self>()].as_ptr().cast::<Self>().read_unaligned() });
        }
        let elements = core::array::from_fn(|index| T::load(&bytes[index * T::LAYOUT.size..][..T::LAYOUT.size]));
        elements.iter().all(Option::is_some).then(|| elements.map(Option::unwrap))
    }
}

macro_rules! structs {
    ($($name:literal $ty:ty { $($index:tt: $field:ident),* } $([$constructor:ident])?;)*) => {$(
        // SAFETY: the offsets are the compiler's.
        unsafe impl<$($field: Value),*> Value for $ty {
            const LAYOUT: Layout = Layout::rust_struct::<Self>(
                $name,
                &const { Field::of_struct([$(Field::new(stringify!($index), offset_of!(Self, $index), &$field::LAYOUT)),*]) },
            );

            #[inline]
            fn store(&self, _bytes: &mut [u8]) {
                $((const { Self::LAYOUT.field($index) }).store(&self.$index, _bytes);)*
            }

            #[inline]
            fn load(_bytes: &[u8]) -> Option<Self> {
                Some($($constructor)?($((const { Self::LAYOUT.field($index) }).load(_bytes)?,)*))
            }
        }
    )*};
}

structs! {
    "" () {};
    "" (A,) { 0: A };
    "" (A, B) { 0: A, 1: B };
    "" (A, B, C) { 0: A, 1: B, 2: C };
    "" (A, B, C, D) { 0: A, 1: B, 2: C, 3: D };
    "" (A, B, C, D, E) { 0: A, 1: B, 2: C, 3: D, 4: E };
    "" (A, B, C, D, E, F) { 0: A, 1: B, 2: C, 3: D, 4: E, 5: F };
    "" (A, B, C, D, E, F, G) { 0: A, 1: B, 2: C, 3: D, 4: E, 5: F, 6: G };
    "" (A, B, C, D, E, F, G, H) { 0: A, 1: B, 2: C, 3: D, 4: E, 5: F, 6: G, 7: H };
    "Wrapping" Wrapping<A> { 0: A } [Wrapping];
    "Saturating" Saturating<A> { 0: A } [Saturating];
}

// SAFETY: it has no bytes.
unsafe impl<T: ?Sized> Value for PhantomData<T> {
    const LAYOUT: Layout = Layout::rust_struct::<Self>("PhantomData", &[]);

    fn store(&self, _: &mut [u8]) {}

    fn load(_: &[u8]) -> Option<Self> {
        Some(Self)
    }
}

macro_rules! enums {
    ($($name:ident<$($parameter:ident),*> { $($tag:literal: $variant:ident $(($value:ident: $ty:ident))?),* })*) => {$(
        // SAFETY: it is not in place.
        unsafe impl<$($parameter: Value),*> Value for $name<$($parameter),*> {
            const LAYOUT: Layout = Layout::rust_enum::<Self, u8>(stringify!($name), false, &const {[$(Variant {
                name: stringify!($variant),
                tag: $tag,
                fields: &const { Field::after(1, [$(Field::new("0", 0, &$ty::LAYOUT))?]) },
            }),*]});

            #[inline]
            fn store(&self, bytes: &mut [u8]) {
                match self {$(
                    $variant $(($value))? => {
                        bytes[0] = $tag;
                        $((const { Self::LAYOUT.variant($tag).fields[0] }).store($value, bytes);)?
                    }
                )*}
            }

            #[inline]
            fn load(bytes: &[u8]) -> Option<Self> {
                match bytes[0] {
                    $($tag => Some($variant $(((const { Self::LAYOUT.variant($tag).fields[0] }).load::<$ty>(bytes)?))?),)*
                    _ => None,
                }
            }
        }
    )*};
}

enums! {
    Option<T> { 0: None, 1: Some(value: T) }
    Result<T, E> { 0: Ok(value: T), 1: Err(error: E) }
}
