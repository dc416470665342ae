//! The macros accept what people write, and leave its meaning in software alone.

#![forbid(unsafe_code)]

use std::fmt::Debug;
use std::num::Wrapping;

use rhls::{Int, UInt, Value};

const N: usize = 2;
type Row = [i32; N * 2];

#[derive(Clone, Copy, Debug, PartialEq, Value)]
struct Point<T = i16>
where
    T: Copy,
{
    pub(crate) x: T,
    r#type: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Value)]
struct Pair<const M: usize>(pub (u8, bool), pub(crate) Result<[u16; M], char>);

#[derive(Debug, PartialEq, Value)]
struct Unit;

#[derive(Clone, Copy, Debug, PartialEq, Value)]
#[repr(C, packed)]
struct Packed {
    a: u8,
    b: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Value)]
enum Level {
    Low = -(1 << 1),
    /// Follows on.
    Middle,
    High = 1 << 4,
}

#[derive(Clone, Copy, Debug, PartialEq, Value)]
#[repr(u8)]
enum Step {
    Stop,
    Move { to: Point, fast: bool } = 7,
    Wait(u32),
}

macro_rules! kernel_for {
    ($visibility:vis $name:ident, $ty:ty, $body:block) => {
        #[rhls::kernel]
        $visibility fn $name(_unused: $ty) -> usize $body
    };
}
kernel_for!(pub(crate) from_macro, &[u8], { 3 });

#[rhls::kernel]
#[pipeline(off)]
#[expect(clippy::needless_lifetimes, reason = "a named lifetime is one of the forms")]
fn every_form<'a>(
    #[array_partition(cyclic, factor = N)] row: &'a Row,
    (a, _): (u8, u8),
    Point { x, .. }: Point,
    mut r#in: Result<u8, ()>,
    out: &mut [Step],
) -> Option<i32> {
    #![allow(clippy::never_loop)]
    #[rhls::bind_storage(type = ram_1p, impl = lutram)]
    let mut sums: [i32; 1] = [0];
    #[unroll(factor = N << 1)]
    'rows: for value in if a > 0 { &row[..] } else { &row[1..] } {
        #[pipeline(ii = 2)]
        #[dependence(variable = sums, inter, false)]
        while let Ok(step @ 1..=9) = r#in {
            r#in = Ok(step - 1);
            sums[0] += value;
            continue 'rows;
        }
    }
    out[0] = Step::Stop;
    Some(sums[0] + i32::from(x))
}

#[test]
fn kernels_still_run_as_software() {
    let mut out = [Step::Wait(1)];
    assert_eq!(every_form(&[1, 2, 4, 8], (0, 0), Point { x: 100, r#type: 0 }, Ok(2), &mut out), Some(106));
    assert_eq!(out, [Step::Stop]);
    assert_eq!(from_macro(&[]), 3);
}

/// Checks that `value` and `bytes` stand for each other.
fn encodes<T: Value + Debug + PartialEq>(value: T, bytes: &[u8]) {
    let mut stored = vec![0; bytes.len()];
    value.store(&mut stored);
    assert_eq!(stored, bytes);
    assert_eq!(T::load(bytes), Some(value));
}

#[test]
fn values_have_the_documented_encoding() {
    encodes(Level::Middle, &[0xff]);
    encodes([Level::Low, Level::High], &[0xfe, 16]);
    encodes(Step::Wait(0x0102_0304), &[8, 0, 0, 0, 4, 3, 2, 1]);
    encodes(Some(Wrapping(0x0102_u16)), &[1, 0, 2, 1]);
    encodes(Pair::<1>((5, true), Err('a')), &[5, 1, 0, 0, 1, 0, 0, 0, b'a', 0, 0, 0]);
    encodes(Packed { a: 1, b: 2 }, &[1, 2, 0, 0, 0]);
    encodes(Int::<12>::wrap(-2), &[0xfe, 0xff]);
    encodes(Unit, &[]);
}

#[test]
fn an_enum_with_a_repr_is_encoded_as_it_lies_in_memory() {
    let step = Step::Move { to: Point { x: 0x0102, r#type: 3 }, fast: true };
    let Step::Move { fast, .. } = &step else { unreachable!() };
    let mut bytes = [0; size_of::<Step>()];
    step.store(&mut bytes);
    assert_eq!((bytes[0], bytes[std::ptr::from_ref(fast).addr() - (&raw const step).addr()]), (7, 1));
    assert!(Step::LAYOUT.is_in_place() && !Pair::<1>::LAYOUT.is_in_place());
}

#[test]
fn invalid_bytes_are_no_value() {
    assert_eq!(<[bool; 2]>::load(&[1, 2]), None);
    assert_eq!(Level::load(&[0]), None);
    assert_eq!(Step::load(&[7, 0, 0, 0, 0, 0, 2, 0]), None);
    assert_eq!(char::load(&[0, 0xd8, 0, 0]), None);
    assert_eq!(Option::<u8>::load(&[2, 0]), None);
}

#[test]
fn sized_integers_wrap_at_their_width() {
    for (a, b) in (-16..16_i32).flat_map(|a| (-16..16).map(move |b| (a, b))) {
        let wrapped = |value: i32| ((value + 16).rem_euclid(32) - 16) as i8;
        let (x, y) = (Int::<5>::wrap(a), Int::<5>::wrap(b));
        assert_eq!(
            [x + y, x - y, x * y, x ^ y, -x, !x].map(Int::get),
            [a + b, a - b, a * b, a ^ b, -a, !a].map(wrapped)
        );
        if b != 0 {
            assert_eq!([x / y, x % y].map(Int::get), [a / b, a % b].map(wrapped));
        }
        let amount = b.unsigned_abs();
        assert_eq!([x << amount, x >> amount].map(Int::get), [a << amount, a >> amount].map(wrapped));
        assert_eq!(x.cmp(&y), a.cmp(&b));
        assert_eq!(i32::from((UInt::<5>::wrap(a) * UInt::wrap(b)).get()), (a * b).rem_euclid(32));
    }
    assert_eq!((UInt::<128>::wrap(-1) >> 127).get(), 1);
    assert_eq!(UInt::<100>::wrap(-1).get(), (1 << 100) - 1);
}
