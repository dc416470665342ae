//! Integers of any width up to 128 bits.

use core::fmt;
use core::hash::Hash;
use core::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign, Mul, MulAssign,
    Neg, Not, Rem, RemAssign, Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign,
};

use crate::Value;
use crate::layout::{Layout, Shape};

/// A number of bits. Code that is generic over a width needs the bound `Bits<N>: Width`.
#[derive(Debug)]
pub struct Bits<const BITS: u32>;

/// Implemented for [`Bits`] from 1 to 128.
#[diagnostic::on_unimplemented(message = "a sized integer has 1 to 128 bits; generic code needs `where {Self}: Width`")]
pub trait Width {
    /// The smallest unsigned primitive that is wide enough.
    type Unsigned: Primitive;
    /// The smallest signed primitive that is wide enough.
    type Signed: Primitive;
}

/// A primitive integer type.
pub trait Primitive: Value + Copy + Default + Ord + Hash + fmt::Display + fmt::LowerHex + fmt::Binary + Sealed {}

use sealed::Sealed;

mod sealed {
    /// The arithmetic of the primitives, which `core` has no traits for.
    pub trait Sealed: Sized {
        fn from_bits(bits: u128) -> Self;
        fn bits(self) -> u128;
        fn quotient(self, other: Self) -> Self;
        fn remainder(self, other: Self) -> Self;
        fn shifted_right(self, amount: u32) -> Self;
        /// Replaces all but the low `bits` by the sign, or by zeros.
        fn narrowed(self, bits: u32) -> Self;
    }
}

macro_rules! primitives {
    ($($ty:ty)*) => {$(
        impl Primitive for $ty {}

        impl Sealed for $ty {
            #[inline(always)]
            fn from_bits(bits: u128) -> Self {
                bits as Self
            }

            #[inline(always)]
            fn bits(self) -> u128 {
                self as u128
            }

            #[inline(always)]
            #[track_caller]
            fn quotient(self, other: Self) -> Self {
                self.wrapping_div(other)
            }

            #[inline(always)]
            #[track_caller]
            fn remainder(self, other: Self) -> Self {
                self.wrapping_rem(other)
            }

            #[inline(always)]
            fn shifted_right(self, amount: u32) -> Self {
                self.unbounded_shr(amount)
            }

            #[inline(always)]
            fn narrowed(self, bits: u32) -> Self {
                self << (Self::BITS - bits) >> (Self::BITS - bits)
            }
        }
    )*};
}

primitives!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! widths {
    ($($unsigned:ty, $signed:ty: $($bits:literal)*;)*) => {$($(
        impl Width for Bits<$bits> {
            type Unsigned = $unsigned;
            type Signed = $signed;
        }
    )*)*};
}

widths! {
    u8, i8: 1 2 3 4 5 6 7 8;
    u16, i16: 9 10 11 12 13 14 15 16;
    u32, i32: 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32;
    u64, i64: 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64;
    u128, i128: 65 66 67 68 69 70 71 72 73 74 75 76 77 78 79 80 81 82 83 84 85 86 87 88 89 90 91 92 93 94 95 96
        97 98 99 100 101 102 103 104 105 106 107 108 109 110 111 112 113 114 115 116 117 118 119 120 121 122 123 124
        125 126 127 128;
}

macro_rules! operators {
    ($name:ident: $($trait:ident $method:ident $assign_trait:ident $assign:ident |$a:ident, $b:ident: $right:ty| $result:expr;)*) => {$(
        impl<const BITS: u32> $trait<$right> for $name<BITS> where Bits<BITS>: Width {
            type Output = Self;

            #[inline(always)]
            #[track_caller]
            fn $method(self, $b: $right) -> Self {
                let $a = self.get();
                Self::wrap($result)
            }
        }

        impl<const BITS: u32> $assign_trait<$right> for $name<BITS> where Bits<BITS>: Width {
            #[inline(always)]
            #[track_caller]
            fn $assign(&mut self, other: $right) {
                *self = $trait::$method(*self, other);
            }
        }
    )*};
}

macro_rules! formats {
    ($name:ident: $($trait:ident as $like:ident),*) => {$(
        impl<const BITS: u32> fmt::$trait for $name<BITS> where Bits<BITS>: Width {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::$like::fmt(&self.0, f)
            }
        }
    )*};
}

macro_rules! sized {
    ($(#[$documentation:meta])* $name:ident($storage:ident), signed: $signed:literal) => {
        $(#[$documentation])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name<const BITS: u32>(<Bits<BITS> as Width>::$storage) where Bits<BITS>: Width;

        impl<const BITS: u32> $name<BITS> where Bits<BITS>: Width {
            /// `value`, if it is in range.
            #[inline(always)]
            pub fn new(value: <Bits<BITS> as Width>::$storage) -> Option<Self> {
                (value.narrowed(BITS) == value).then_some(Self(value))
            }

            /// The low bits of `value`, as `as` would give.
            #[inline(always)]
            pub fn wrap(value: impl Primitive) -> Self {
                Self(<Bits<BITS> as Width>::$storage::from_bits(value.bits()).narrowed(BITS))
            }

            /// The value as the smallest primitive that holds it.
            #[inline(always)]
            pub fn get(self) -> <Bits<BITS> as Width>::$storage {
                // Changes nothing, but tells the compiler that the upper bits need no hardware.
                self.0.narrowed(BITS)
            }

            /// The same value with another width, wrapped if it does not fit.
            #[inline(always)]
            pub fn resize<const OTHER: u32>(self) -> $name<OTHER> where Bits<OTHER>: Width {
                $name::wrap(self.get())
            }
        }

        // SAFETY: it lies in memory as its storage does, and is not plain.
        unsafe impl<const BITS: u32> Value for $name<BITS> where Bits<BITS>: Width {
            const LAYOUT: Layout = Layout::scalar::<Self>(Shape::Int { name: "", bits: BITS, signed: $signed }, false);

            #[inline(always)]
            fn store(&self, bytes: &mut [u8]) {
                self.0.store(bytes);
            }

            #[inline(always)]
            fn load(bytes: &[u8]) -> Option<Self> {
                // C leaves the upper bits of a `_BitInt` unspecified.
                <Bits<BITS> as Width>::$storage::load(bytes).map(Self::wrap)
            }
        }

        operators! { $name:
            Add add AddAssign add_assign |a, b: Self| a.bits().wrapping_add(b.get().bits());
            Sub sub SubAssign sub_assign |a, b: Self| a.bits().wrapping_sub(b.get().bits());
            Mul mul MulAssign mul_assign |a, b: Self| a.bits().wrapping_mul(b.get().bits());
            Div div DivAssign div_assign |a, b: Self| a.quotient(b.get());
            Rem rem RemAssign rem_assign |a, b: Self| a.remainder(b.get());
            BitAnd bitand BitAndAssign bitand_assign |a, b: Self| a.bits() & b.get().bits();
            BitOr bitor BitOrAssign bitor_assign |a, b: Self| a.bits() | b.get().bits();
            BitXor bitxor BitXorAssign bitxor_assign |a, b: Self| a.bits() ^ b.get().bits();
            Shl shl ShlAssign shl_assign |a, amount: u32| a.bits().unbounded_shl(amount);
            Shr shr ShrAssign shr_assign |a, amount: u32| a.shifted_right(amount);
        }

        impl<const BITS: u32> Not for $name<BITS> where Bits<BITS>: Width {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                Self::wrap(!self.get().bits())
            }
        }

        impl<const BITS: u32> Neg for $name<BITS> where Bits<BITS>: Width {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self::default() - self
            }
        }

        formats!($name: Debug as Display, Display as Display, LowerHex as LowerHex, Binary as Binary);
    };
}

sized! {
    /// An unsigned integer of `BITS` bits, whose ports, registers and arithmetic are that wide.
    ///
    /// Arithmetic wraps in every profile, and shifts drop what leaves. Division by zero panics.
    ///
    /// ```
    /// use rhls::UInt;
    ///
    /// let sample = UInt::<12>::wrap(4000);
    /// assert_eq!((sample + sample).get(), 3904);
    /// assert_eq!((sample.resize::<13>() + sample.resize()).get(), 8000);
    /// assert_eq!(UInt::<12>::new(4096), None);
    /// ```
    UInt(Unsigned), signed: false
}

sized! {
    /// A two's complement integer of `BITS` bits, otherwise like [`UInt`].
    ///
    /// ```
    /// assert_eq!(rhls::Int::<4>::wrap(9).get(), -7);
    /// ```
    Int(Signed), signed: true
}
