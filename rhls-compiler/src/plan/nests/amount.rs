//! An amount of the resources that a budget counts. Unlike an area, it may be a fraction or a difference.

use std::ops::{Add, Mul, Sub};

use crate::device::Area;
use crate::plan::thresholds::FLIP_FLOPS_IN_BUDGETS;
use crate::spec::Options;

#[derive(Clone, Copy, Default)]
pub(crate) struct Amount {
    luts: f64,
    ffs: f64,
    dsps: f64,
    brams: f64,
}

impl From<Area> for Amount {
    fn from(area: Area) -> Self {
        Self { luts: area.luts as f64, ffs: area.ffs as f64, dsps: area.dsps as f64, brams: area.brams as f64 }
    }
}

impl Amount {
    pub(crate) const ONE_OF_EACH: Self = Self { luts: 1.0, ffs: 1.0, dsps: 1.0, brams: 1.0 };

    /// What so many `times` the budget allows, within the limits.
    pub(crate) fn budget(options: &Options, times: f64) -> Self {
        let (device, share) = (Self::from(options.device.capacity()), times * options.budget / 100.0);
        // The search also asks what budgets above 100% would buy.
        let ffs = device.ffs * (share * FLIP_FLOPS_IN_BUDGETS).min(share.max(1.0));
        Self { ffs, ..device * share }.zip(Self::from(options.most_area()) * times.max(1.0), f64::min)
    }

    /// Applies `combine` to each resource.
    pub(crate) fn zip(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            luts: combine(self.luts, other.luts),
            ffs: combine(self.ffs, other.ffs),
            dsps: combine(self.dsps, other.dsps),
            brams: combine(self.brams, other.brams),
        }
    }

    pub(crate) fn fits(self, room: Self) -> bool {
        self.luts <= room.luts && self.ffs <= room.ffs && self.dsps <= room.dsps && self.brams <= room.brams
    }

    /// The sum of its shares of the resources of a device. Flip-flops come with LUTs, and are not counted again.
    pub(crate) fn share_of(self, device: Self) -> f64 {
        let shares = self.zip(device, |part, whole| part / whole.max(1.0));
        shares.luts + shares.dsps + shares.brams
    }

    pub(crate) fn share_with_flip_flops(self, device: Self) -> f64 {
        self.share_of(device) + self.ffs / device.ffs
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
        self.zip(self, |amount, _| amount * factor)
    }
}
