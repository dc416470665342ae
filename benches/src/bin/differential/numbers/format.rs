//! The types of `ap_int.h` and `ap_fixed.h`.

use fastrand::Rng;

use crate::{one_in, pick};

const ROUNDINGS: [&str; 7] =
    ["AP_TRN", "AP_TRN_ZERO", "AP_RND", "AP_RND_ZERO", "AP_RND_INF", "AP_RND_MIN_INF", "AP_RND_CONV"];

#[derive(Clone, Copy)]
pub(super) struct Format {
    pub(super) width: u32,
    pub(super) is_signed: bool,
    /// Absent for an integer.
    pub(super) point: Option<Point>,
}

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub(super) fraction: u32,
    pub(super) rounding: &'static str,
    pub(super) overflow: &'static str,
}

impl Format {
    pub(super) fn integer(width: u32, is_signed: bool) -> Self {
        Self { width, is_signed, point: None }
    }

    /// The widths around those of C's types are where implementations change their ways.
    pub(super) fn random_integer(random: &mut Rng, widest: u32) -> Self {
        let width =
            if one_in(random, 2) { random.u32(1..=40) } else { pick(random, &[1, 8, 16, 31, 32, 33, 63, 64, 65, 90]) };
        Self::integer(width.min(widest), one_in(random, 2))
    }

    pub(super) fn random_fixed(random: &mut Rng) -> Self {
        let (width, is_signed) = (random.u32(2..=28), !one_in(random, 3));
        let overflows = ["AP_WRAP", "AP_WRAP", "AP_SAT", "AP_SAT_ZERO", "AP_SAT_SYM"];
        // Only a signed range can be symmetric.
        let overflow = pick(random, &overflows[..overflows.len() - usize::from(!is_signed)]);
        let point = Point { fraction: random.u32(..=width), rounding: pick(random, &ROUNDINGS), overflow };
        Self { width, is_signed, point: Some(point) }
    }

    pub(super) fn fraction(self) -> u32 {
        self.point.map_or(0, |point| point.fraction)
    }

    pub(super) fn name(self) -> String {
        let Self { width, is_signed, point } = self;
        let sign = if is_signed { "" } else { "u" };
        match point {
            None => format!("ap_{sign}int<{width}>"),
            Some(Point { fraction, rounding, overflow }) => {
                format!("ap_{sign}fixed<{width}, {}, {rounding}, {overflow}>", width - fraction)
            }
        }
    }
}
