//! Two narrow products with a common factor, on one multiplier.
//!
//! `((high << n) + low) * shared` has `low * shared` in its `n` low bits, if that product has no more. The bits above
//! are `high * shared`, less one if the low product is negative. With 8-bit factors `n` is 16, and the multiplier needs
//! 25 by 8 bits.

use crate::base::logic::{Extension, Logic, Value};
use crate::device::Resources;

/// How a factor is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Factor {
    pub(crate) width: u32,
    pub(crate) signed: bool,
}

/// Whether one DSP block holds the whole product.
pub(crate) fn fits_block(resources: Resources, left: Factor, right: Factor) -> bool {
    let signed = left.signed || right.signed || resources.is_dsp_signed_only;
    let [left, right] = [left, right].map(|factor| factor.width + u32::from(signed && !factor.signed));
    resources.dsp_blocks > 0 && left.max(right) <= resources.dsp_long_width && left.min(right) <= resources.dsp_width
}

/// How many products of one `shared` factor, each with its `own`, a DSP block holds. It is 0 if one takes several blocks.
pub(crate) fn products_in_block(resources: Resources, shared: Factor, own: Factor) -> u32 {
    let pair = Pair { shared, low: own, high: own };
    if pair.fits(resources) { 2 } else { fits_block(resources, shared, own).into() }
}

/// The factors of `low * shared` and `high * shared`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    pub(crate) shared: Factor,
    pub(crate) low: Factor,
    pub(crate) high: Factor,
}

impl Pair {
    pub(crate) fn fits(self, resources: Resources) -> bool {
        fits_block(resources, self.packed(), self.shared)
    }

    fn product_of(self, own: Factor) -> Factor {
        Factor { width: own.width + self.shared.width, signed: own.signed || self.shared.signed }
    }

    /// A negative `low` borrows from `high`, which then needs a bit more.
    fn packed(self) -> Factor {
        let width = self.product_of(self.low).width + self.high.width + u32::from(self.low.signed);
        Factor { width, signed: self.low.signed || self.high.signed }
    }

    /// The low and the high product, each of `width` bits. The factors have just the widths that `self` states.
    pub(crate) fn build<E: Extension>(
        self,
        logic: &mut Logic<E>,
        [shared, low, high]: [Value; 3],
        width: u32,
    ) -> [Value; 2] {
        let [lower, upper] = [self.low, self.high].map(|own| self.product_of(own));
        let packed = self.packed();

        let low_part = logic.extend(self.low.signed, low, lower.width);
        let mut high_part = logic.extend(self.high.signed, high, packed.width - lower.width);
        if self.low.signed {
            let borrow = sign_as_number(logic, low, packed.width - lower.width);
            high_part = logic.sub(high_part, borrow);
        }
        let both = logic.concat(&[low_part, high_part]);
        let both = logic.extend(packed.signed, both, lower.width + upper.width);
        let shared = logic.extend(self.shared.signed, shared, lower.width + upper.width);
        let products = logic.mul(both, shared);

        let low_product = logic.resize(products, lower.width);
        let mut high_product = logic.above(products, lower.width);
        if lower.signed {
            let borrowed = sign_as_number(logic, low_product, upper.width);
            high_product = logic.add(high_product, borrowed);
        }
        [logic.extend(lower.signed, low_product, width), logic.extend(upper.signed, high_product, width)]
    }
}

/// 1 if `value` is negative, and otherwise 0.
fn sign_as_number<E: Extension>(logic: &mut Logic<E>, value: Value, width: u32) -> Value {
    let sign = logic.sign(value);
    logic.resize(sign, width)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::interval::Interval;
    use crate::operator::unit::Operand;
    use crate::spec::Device;

    #[test]
    fn both_products_are_exact() {
        let mut random = fastrand::Rng::with_seed(48);
        for _ in 0..20_000 {
            let factors = [(); 3].map(|()| Factor { width: random.u32(1..=10), signed: random.bool() });
            let numbers = factors.map(|factor| {
                let Interval { low, high } = Interval::full(factor.signed, factor.width);
                let any = random.i128(low..=high);
                random.choice([low, high, 0, any, any]).unwrap()
            });
            let mut logic = Logic::<Operand>::default();
            let values = [0, 1, 2].map(|at| logic.int(factors[at].width, numbers[at]));
            let [shared, low, high] = factors;
            let width = random.u32(1..=32);
            let products = Pair { shared, low, high }.build(&mut logic, values, width);
            let wanted = [numbers[1], numbers[2]].map(|own| logic.int(width, own * numbers[0]));
            assert_eq!(products, wanted, "{numbers:?} as {factors:?} in {width} bits");
        }
    }

    #[test]
    fn a_block_holds_two_products_up_to_its_width() {
        let count = |device: Device, width, signed| {
            let factor = Factor { width, signed };
            products_in_block(device.resources(), factor, factor)
        };
        assert_eq!([8, 9, 18, 19].map(|width| count(Device::Xc7, width, true)), [2, 1, 1, 0]);
        assert_eq!([8, 9, 17, 18].map(|width| count(Device::Xc7, width, false)), [2, 1, 1, 0]);
        assert_eq!([5, 6].map(|width| count(Device::Ecp5_85k, width, true)), [2, 1]);
        assert_eq!([6, 7].map(|width| count(Device::Ecp5_85k, width, false)), [2, 1]);
        assert_eq!(count(Device::Ice40Hx8k, 4, false), 0);
    }
}
