//! Picks one shape for each nest, so that the whole kernel does best within the budget.

use super::{Amount, Baseline};
use crate::estimate::nest::Cost;
use crate::plan::thresholds::{LEAST_GAIN_BY_LANES, LEAST_SAVING_BY_LANES, weighed_cycles};
use crate::spec::Options;

/// A choice that is not this much faster than a smaller one is dropped, which keeps their number low.
const LEAST_STEP: f64 = 0.01;

/// The shapes that have been found for a nest. The first is that of the source.
pub(super) struct Choices {
    pub(super) costs: Vec<Cost>,
    pub(super) runs: f64,
}

/// The kernel and the device as a whole.
pub(super) struct Total<'a> {
    baseline: &'a Baseline,
    /// Of a call, outside the nests that are searched.
    other_cycles: f64,
    device: Amount,
    /// In percent.
    budget: f64,
}

/// A shape for each of the first nests.
#[derive(Clone, Default)]
pub(super) struct Combination<'a> {
    pub(super) costs: Vec<&'a Cost>,
    /// What they take beyond the shapes of the source.
    pub(super) added: Amount,
    cycles: f64,
    own_area: Amount,
    /// The nests run in turn on the same units.
    units: Amount,
}

impl<'a> Total<'a> {
    pub(super) fn new(options: &Options, baseline: &'a Baseline, other_cycles: f64) -> Self {
        let device = Amount::from(options.device.capacity());
        Self { baseline, other_cycles, device, budget: options.budget }
    }

    /// Whether the kernel stays within `times` the budget if the model says that lanes add `added`.
    ///
    /// A resource that it has more of already may stay as it is.
    pub(super) fn has_room(&self, added: Amount, times: f64) -> bool {
        let room =
            (Amount::budget(self.device, self.budget * times) - self.baseline.area).zip(Amount::default(), f64::max);
        self.corrected(added).fits(room)
    }

    /// As [`Self::has_room`], for a share of what the budget leaves.
    pub(super) fn has_room_in_part(&self, added: Amount, share: f64) -> bool {
        self.has_room(added * (1.0 / share.min(1.0)), share.max(1.0))
    }

    /// How much of the device the kernel then takes.
    pub(super) fn share(&self, added: Amount) -> f64 {
        (self.baseline.area + self.corrected(added)).share_of(self.device)
    }

    fn corrected(&self, added: Amount) -> Amount {
        added.zip(self.baseline.correction.unwrap_or(Amount::ONE_OF_EACH), |amount, factor| amount * factor)
    }

    /// The best within `times` the budget.
    pub(super) fn best<'c>(&self, nests: &'c [Choices], times: f64) -> Combination<'c> {
        let mut plain = Combination::default();
        let mut front = vec![Combination::default()];
        for nest in nests {
            let first = &nest.costs[0];
            plain = plain.with(first, nest.runs);
            let pays = |cost: &&Cost| {
                let saved = first.cycles - cost.cycles;
                saved * nest.runs >= LEAST_SAVING_BY_LANES && saved >= LEAST_GAIN_BY_LANES * first.cycles
            };
            let alone = nest.costs.iter().filter(pays).map(|cost| Combination::default().with(cost, nest.runs));
            let own_plain = Combination::default().with(first, nest.runs);
            let alone = self.front(alone.map(|it| it.against(&own_plain)).collect(), times);

            let mut extended = Vec::new();
            for cost in [first].into_iter().chain(alone.iter().map(|it| it.costs[0])) {
                extended.extend(front.iter().map(|earlier| earlier.with(cost, nest.runs).against(&plain)));
            }
            front = self.front(extended, times);
        }

        // Without a baseline, the kernel is as large as the model says.
        let least_share = (plain.own_area + plain.units).share_of(self.device);
        let unmeasured = (least_share - self.share(Amount::default())).max(0.0);
        let weight =
            |it: &Combination| weighed_cycles(self.other_cycles + it.cycles, self.share(it.added) + unmeasured);
        front.into_iter().min_by(|left, right| weight(left).total_cmp(&weight(right))).unwrap_or(plain)
    }

    /// Those that fit, and are faster than all smaller ones.
    fn front<'c>(&self, mut all: Vec<Combination<'c>>, times: f64) -> Vec<Combination<'c>> {
        all.retain(|it| self.has_room(it.added, times));
        all.sort_by(|left, right| self.share(left.added).total_cmp(&self.share(right.added)));
        let mut to_beat = f64::INFINITY;
        all.retain(|it| {
            let is_faster = it.cycles < to_beat;
            if is_faster {
                to_beat = it.cycles * (1.0 - LEAST_STEP);
            }
            is_faster
        });
        all
    }
}

impl<'a> Combination<'a> {
    /// With one more nest.
    fn with(&self, cost: &'a Cost, runs: f64) -> Self {
        Self {
            costs: [&self.costs[..], &[cost]].concat(),
            added: Amount::default(),
            cycles: self.cycles + runs * cost.cycles,
            own_area: self.own_area + cost.area.into(),
            units: self.units.zip(cost.units.into(), f64::max),
        }
    }

    /// Sets `added`. `plain` has the shapes of the source for the same nests.
    fn against(self, plain: &Self) -> Self {
        Self { added: self.own_area + self.units - plain.own_area - plain.units, ..self }
    }
}
