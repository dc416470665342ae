//! A product from one adder, a bit of the right factor in each step.
//!
//! The state is the high part of the sum, the right factor (which the low part displaces), the left factor, and whether
//! the right one is negative. The left factor is then taken from the high part in the end, since the bits are read as
//! unsigned: in four bits, `3 * -2` is `3 * 14 - 3 * 16`.

use crate::base::logic::{Extension, Logic, Value};

pub(super) fn begin<E: Extension>(logic: &mut Logic<E>, signed: bool, left: Value, right: Value) -> Vec<Value> {
    let zero = logic.int_like(left, 0);
    let is_negative = if signed { logic.sign(right) } else { logic.flag(false) };
    vec![zero, right, left, is_negative]
}

pub(super) fn step<E: Extension>(logic: &mut Logic<E>, signed: bool, state: &mut [Value]) {
    let [high, low, left, _] = *state else { unreachable!("the state of a product") };
    let (digit, zero) = (logic.bit(low, 0), logic.int_like(left, 0));
    let row = logic.select(digit, left, zero);
    let [so_far, row] = [high, row].map(|term| logic.extend(signed, term, logic.width(left) + 1));
    let sum = logic.add(so_far, row);
    let whole = logic.concat(&[low, sum]);
    state[0] = logic.above(sum, 1);
    state[1] = logic.extract(whole, 1, logic.width(low));
}

/// The low `width` bits of the product.
pub(super) fn end<E: Extension>(logic: &mut Logic<E>, signed: bool, state: &[Value], width: u32) -> Value {
    let [mut high, low, left, is_negative] = *state else { unreachable!("the state of a product") };
    if signed {
        let zero = logic.int_like(left, 0);
        let surplus = logic.select(is_negative, left, zero);
        high = logic.sub(high, surplus);
    }
    let product = logic.concat(&[low, high]);
    logic.extend(signed, product, width)
}
