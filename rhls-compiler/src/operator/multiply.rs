//! Wide products, from partial products that each fit one DSP block, or from gates and adders alone.

use crate::base::logic::{Extension, Logic, Value};

/// `value` times two to the power `shift`.
#[derive(Clone, Copy)]
pub(crate) struct Term {
    pub(crate) value: Value,
    pub(crate) signed: bool,
    pub(crate) shift: u32,
}

impl Term {
    fn end<E: Extension>(&self, logic: &Logic<E>) -> u32 {
        self.shift + logic.width(self.value)
    }
}

/// The shift and width of each slice of a factor. The lower slices of a signed one leave room for a zero sign.
fn slices(tile: u32, signed: bool, width: u32) -> impl Iterator<Item = (u32, u32)> + Clone {
    let stride = tile - u32::from(signed);
    let count = width.saturating_sub(tile).div_ceil(stride) + 1;
    (0..count).map(move |at| (at * stride, if at + 1 == count { width - at * stride } else { stride }))
}

/// How many DSP blocks [`tiled`] uses.
pub(crate) fn tiles(tile: u32, signed: bool, left: u32, right: u32, width: u32) -> usize {
    slices(tile, signed, left)
        .map(|(low, _)| slices(tile, signed, right).filter(|(other, _)| low + other < width).count())
        .sum()
}

/// The low `width` bits of the product, from DSP blocks of `tile` bits, or else from LUTs.
pub(crate) fn whole<E: Extension>(
    logic: &mut Logic<E>,
    tile: Option<u32>,
    signed: bool,
    left: Value,
    right: Value,
    width: u32,
) -> Value {
    match tile {
        Some(tile) => tiled(logic, tile, signed, left, right, width),
        None => in_fabric(logic, signed, left, right, width),
    }
}

/// The low `width` bits of the product, from factors of at most `tile` bits.
pub(crate) fn tiled<E: Extension>(
    logic: &mut Logic<E>,
    tile: u32,
    signed: bool,
    left: Value,
    right: Value,
    width: u32,
) -> Value {
    let multiply = |logic: &mut Logic<E>, left: &Term, right: &Term, bits| {
        let [first, second] = [left, right].map(|factor| logic.extend(factor.signed, factor.value, bits));
        logic.mul(first, second)
    };
    tiled_by(logic, tile, signed, [left, right], width, multiply)
}

/// As [`tiled`], where `multiply` gives so many low bits of the product of two slices.
pub(crate) fn tiled_by<E: Extension>(
    logic: &mut Logic<E>,
    tile: u32,
    signed: bool,
    [left, right]: [Value; 2],
    width: u32,
    multiply: impl Fn(&mut Logic<E>, &Term, &Term, u32) -> Value,
) -> Value {
    let [lefts, rights] = [left, right].map(|factor| {
        let whole = logic.width(factor);
        let slice = |(shift, width)| Term {
            value: logic.extract(factor, shift, width),
            signed: signed && shift + width == whole,
            shift,
        };
        slices(tile, signed, whole).map(slice).collect::<Vec<_>>()
    });
    let mut products = Vec::new();
    for (left, right) in lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right))) {
        let shift = left.shift + right.shift;
        if shift < width {
            let bits = (logic.width(left.value) + logic.width(right.value)).min(width - shift);
            products.push(Term {
                value: multiply(logic, left, right, bits),
                signed: left.signed || right.signed,
                shift,
            });
        }
    }
    sum(logic, products, width)
}

/// The low `width` bits of the product, by long multiplication: one row for each bit of the narrower factor.
pub(crate) fn in_fabric<E: Extension>(
    logic: &mut Logic<E>,
    signed: bool,
    left: Value,
    right: Value,
    width: u32,
) -> Value {
    let [wide, narrow] = if logic.width(left) < logic.width(right) { [right, left] } else { [left, right] };
    let mut rows = Vec::new();
    for shift in 0..logic.width(narrow).min(width) {
        let mut factor = wide;
        // The sign bit has a negative weight.
        if signed && shift + 1 == logic.width(narrow) {
            let widened = logic.extend(true, wide, logic.width(wide) + 1);
            let zero = logic.int_like(widened, 0);
            factor = logic.sub(zero, widened);
        }
        let bits = logic.width(factor).min(width - shift);
        let factor = logic.resize(factor, bits);
        let digit = logic.bit(narrow, shift);
        let mask = logic.extend(true, digit, bits);
        let row = logic.and(factor, mask);
        if shift == 0 || !logic.is_zero(row) {
            rows.push(Term { value: row, signed, shift });
        }
    }
    sum(logic, rows, width)
}

/// The low `width` bits of the sum of `terms`, with adders no wider than they must be.
pub(crate) fn sum<E: Extension>(logic: &mut Logic<E>, mut terms: Vec<Term>, width: u32) -> Value {
    terms.sort_by_key(|term| term.shift);
    // Terms that do not overlap are joined for free.
    let mut rows: Vec<Term> = Vec::new();
    for term in terms {
        match rows.iter_mut().find(|row| !row.signed && row.end(logic) <= term.shift) {
            Some(row) => {
                let low = logic.resize(row.value, term.shift - row.shift);
                *row = Term { value: logic.concat(&[low, term.value]), signed: term.signed, shift: row.shift };
            }
            None => rows.push(term),
        }
    }
    while rows.len() > 1 {
        rows =
            rows.chunks(2).map(|pair| pair.get(1).map_or(pair[0], |high| add(logic, pair[0], *high, width))).collect();
    }
    let total = logic.extend(rows[0].signed, rows[0].value, width - rows[0].shift);
    logic.scaled(total, rows[0].shift)
}

fn add<E: Extension>(logic: &mut Logic<E>, low: Term, high: Term, width: u32) -> Term {
    let signed = low.signed || high.signed;
    let room = |term: Term| term.end(logic) + u32::from(signed && !term.signed);
    let end = (room(low).max(room(high)) + 1).min(width);
    let [first, second] = [low, high].map(|term| logic.extend(term.signed, term.value, end - term.shift));
    let (below, overlap) = (logic.resize(first, high.shift - low.shift), logic.above(first, high.shift - low.shift));
    let total = logic.add(overlap, second);
    Term { value: logic.concat(&[below, total]), signed, shift: low.shift }
}
