//! Products and quotients of complex numbers, with the results of the run-time library that clang links on Linux.
//!
//! Where both parts come out as NaN, an infinity or a zero is recovered as Annex G of the C standard describes.

macro_rules! complex {
    ($name:ident, $float:ident, $multiply:literal, $divide:literal) => {
        mod $name {
            /// 1 for an infinity and 0 for anything else, with the sign of `part`.
            #[inline(always)]
            fn direction(part: $float) -> $float {
                <$float>::copysign(if part.is_infinite() { 1.0 } else { 0.0 }, part)
            }

            #[inline(always)]
            fn without_nan(part: $float) -> $float {
                if part.is_nan() { 0.0 } else { part }
            }

            /// `unit * other`, where `unit` is -1, 0 or 1 and the sign of a zero does not matter.
            #[inline(always)]
            fn times_unit(unit: $float, other: $float) -> $float {
                if unit == 0.0 {
                    0.0
                } else if unit.is_sign_negative() {
                    -other
                } else {
                    other
                }
            }

            /// `INFINITY * (left - right)`
            #[inline(always)]
            fn infinite_difference(left: $float, right: $float) -> $float {
                if left > right {
                    <$float>::INFINITY
                } else if left < right {
                    <$float>::NEG_INFINITY
                } else {
                    <$float>::NAN
                }
            }

            /// `(a + bi) * (c + di)`. The recovery only compares and selects, so it adds no unit to the hardware.
            #[unsafe(export_name = $multiply)]
            extern "C" fn multiply(a: $float, b: $float, c: $float, d: $float, result: &mut [$float; 2]) {
                let (ac, bd, ad, bc) = (a * c, b * d, a * d, b * c);
                *result = [ac - bd, ad + bc];
                let left_is_infinite = a.is_infinite() | b.is_infinite();
                let right_is_infinite = c.is_infinite() | d.is_infinite();
                let overflows = ac.is_infinite() | bd.is_infinite() | ad.is_infinite() | bc.is_infinite();
                if !(result[0].is_nan() & result[1].is_nan() & (left_is_infinite | right_is_infinite | overflows)) {
                    return;
                }
                let [ac, bd, ad, bc] = if left_is_infinite {
                    let (a, b) = (direction(a), direction(b));
                    let (c, d) =
                        if right_is_infinite { (direction(c), direction(d)) } else { (without_nan(c), without_nan(d)) };
                    [times_unit(a, c), times_unit(b, d), times_unit(a, d), times_unit(b, c)]
                } else if right_is_infinite {
                    let (a, b, c, d) = (without_nan(a), without_nan(b), direction(c), direction(d));
                    [times_unit(c, a), times_unit(d, b), times_unit(d, a), times_unit(c, b)]
                } else {
                    [without_nan(ac), without_nan(bd), without_nan(ad), without_nan(bc)]
                };
                *result = [infinite_difference(ac, bd), infinite_difference(ad, -bc)];
            }

            /// `(a + bi) / (c + di)`
            #[unsafe(export_name = $divide)]
            extern "C" fn divide(a: $float, b: $float, c: $float, d: $float, result: &mut [$float; 2]) {
                let mut parts = [a, b, c, d];
                *result = super::Divide::quotient(&mut parts);
                if !(result[0].is_nan() & result[1].is_nan()) {
                    return;
                }
                let [a, b, c, d] = parts;
                if c == 0.0 && d == 0.0 {
                    let infinity = <$float>::INFINITY.copysign(c);
                    *result = [infinity * a, infinity * b];
                } else if (a.is_infinite() || b.is_infinite()) && c.is_finite() && d.is_finite() {
                    let (a, b) = (direction(a), direction(b));
                    let real = infinite_difference(times_unit(a, c), -times_unit(b, d));
                    *result = [real, infinite_difference(times_unit(b, c), times_unit(a, d))];
                } else if (c.is_infinite() || d.is_infinite()) && a.is_finite() && b.is_finite() {
                    let (c, d) = (direction(c), direction(d));
                    *result = [0.0 * (a * c + b * d), 0.0 * (b * c - a * d)];
                }
            }
        }
    };
}

complex!(single, f32, "__rhls_libm_mulsc3", "__rhls_libm_divsc3");
complex!(double, f64, "__rhls_libm_muldc3", "__rhls_libm_divdc3");

trait Divide: Sized {
    /// `(a + bi) / (c + di)` for the parts `[a, b, c, d]`, which it may scale by a common factor.
    fn quotient(parts: &mut [Self; 4]) -> [Self; 2];
}

impl Divide for f32 {
    /// No product of two `float`s overflows a `double`, so the plain formula does.
    #[inline(always)]
    fn quotient(parts: &mut [Self; 4]) -> [Self; 2] {
        let (a, b, c, d) = (parts[0] as f64, parts[1] as f64, parts[2] as f64, parts[3] as f64);
        let norm = c * c + d * d;
        [((a * c + b * d) / norm) as Self, ((b * c - a * d) / norm) as Self]
    }
}

impl Divide for f64 {
    /// Smith's method, which divides by the larger part of the divisor, after scaling parts that are very large or small.
    #[inline(always)]
    fn quotient(parts: &mut [Self; 4]) -> [Self; 2] {
        let [a, b, c, d] = *parts;
        let is_steep = c.abs() < d.abs();
        let size = if is_steep { d.abs() } else { c.abs() };
        let (half_of_most, roomy) = (Self::MAX / 2.0, Self::MAX / 2.0 * Self::EPSILON);
        let is_tiny_beside = |part: Self, other: Self| part.abs() < Self::MIN_POSITIVE && other.abs() < roomy;
        let scale = if size >= half_of_most {
            0.5
        } else if size < Self::EPSILON || size < roomy && (is_tiny_beside(a, b) || is_tiny_beside(b, a)) {
            1.0 / Self::EPSILON
        } else {
            1.0
        };
        *parts = [a * scale, b * scale, c * scale, d * scale];

        let [a, b, c, d] = *parts;
        let (larger, smaller, first, second) = if is_steep { (d, c, a, b) } else { (c, d, b, a) };
        let ratio = smaller / larger;
        let norm = smaller * ratio + larger;
        // A subnormal ratio has lost bits.
        let (first_share, second_share) = if ratio.abs() > Self::MIN_POSITIVE {
            (first * ratio, second * ratio)
        } else {
            (smaller * (first / larger), smaller * (second / larger))
        };
        let (minuend, subtrahend) = if is_steep { (second_share, first) } else { (first, second_share) };
        [(first_share + second) / norm, (minuend - subtrahend) / norm]
    }
}
