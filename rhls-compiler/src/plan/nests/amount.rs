//! An amount of the resources that a budget counts. Unlike an area, it may be a fraction or a difference.

use std::ops::{Add, Mul, Sub};

use crate::device::Area;

#[derive(Clone, Copy, Default)]
pub(crate) struct Amount {
    luts: f64,
    dsps: f64,
    brams: f64,
}

impl From<Area> for Amount {
    fn from(area: Area) -> Self {
        Self { luts: area.luts as f64, dsps: area.dsps as f64, brams: area.brams as f64 }
    }
}

impl Amount {
    pub(crate) const ONE_OF_EACH: Self = Self { luts: 1.0, dsps: 1.0, brams: 1.0 };

    /// Applies `combine` to each resource.
    pub(crate) fn zip(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            luts: combine(self.luts, other.luts),
            dsps: combine(self.dsps, other.dsps),
            brams: combine(self.brams, other.brams),
        }
    }

    pub(crate) fn fits(self, room: Self) -> bool {
        self.luts <= room.luts && self.dsps <= room.dsps && self.brams <= room.brams
    }

    /// The sum of its shares of each resource of a device.
    pub(crate) fn share_of(self, device: Self) -> f64 {
        let shares = self.zip(device, |part, whole| part / whole.max(1.0));
        shares.luts + shares.dsps + shares.brams
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, f64::add)
    }
}

impl Sub for Amount {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, f64::sub)
    }
}

impl Mul<f64> for Amount {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { luts: self.luts * factor, dsps: self.dsps * factor, brams: self.brams * factor }
    }
}
