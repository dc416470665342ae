use core::num::Wrapping;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU16, AtomicUsize};

use rhls::Stream;

#[derive(Clone, Debug, PartialEq, rhls::Value)]
pub(crate) enum Token {
    End,
    Number(i32, bool),
    Letter { letter: char },
}

#[derive(Debug, PartialEq, rhls::Value)]
pub(crate) struct State<T> {
    pub(crate) last: Option<T>,
    pub(crate) count: Wrapping<u8>,
}

#[rhls::kernel]
pub(crate) fn r#match(r#in: Token, state: &mut State<Token>) -> Result<i64, char> {
    state.count += 1;
    match state.last.replace(r#in) {
        Some(Token::Number(number, negate)) => Ok(if negate { -i64::from(number) } else { number.into() }),
        Some(Token::Letter { letter }) => Err(letter.to_ascii_uppercase()),
        _ => Ok(0),
    }
}

type Row = [u8; 1 + 1];

#[rhls::kernel]
fn mix((low, high): (u8, u128), rows: [Row; 2], &scale: &f32, _: usize) -> (Row, u128, f32) {
    ([rows[1][0], low], high.rotate_left(70), scale * 2.0)
}

#[rhls::kernel]
fn increment(values: &mut [u8; 3]) {
    values.iter_mut().for_each(|value| *value += 1);
}

/// Differs between the two builds, as a fault in the compiler would make it.
#[rhls::kernel]
fn two_faced(out: &mut [(u8, i16)]) {
    out[1].1 = if cfg!(test) { 5 } else { -5 };
}

/// `from_utf8` is compiled code of the standard library.
#[rhls::kernel]
fn is_text(bytes: &[u8]) -> bool {
    core::str::from_utf8(bytes).is_ok()
}

#[rhls::kernel]
fn moving_sum(value: u16) -> u32 {
    static WINDOW: [AtomicU16; 64] = [const { AtomicU16::new(1) }; 64];
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    WINDOW[NEXT.fetch_add(1, Relaxed) % 64].store(value, Relaxed);
    WINDOW.iter().map(|value| u32::from(value.load(Relaxed))).sum()
}

#[rhls::kernel]
#[interface(s_axilite)]
fn pass(#[interface(axis)] rx: &mut Stream<u8>, #[interface(axis)] tx: &mut Stream<u8>, count: &mut u32) {
    for byte in rx {
        tx.write(byte);
        *count += 1;
    }
}
