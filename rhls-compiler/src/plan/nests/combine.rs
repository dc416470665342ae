//! Picks one shape for each nest, so that the whole kernel does best within the budget.

use std::collections::BTreeMap;

use super::subjects::Ways;
use super::{Amount, Baseline};
use crate::estimate::nest::Cost;
use crate::plan::thresholds::{LEAST_GAIN_BY_LANES, LEAST_SAVING_BY_LANES, weighed_cycles};
use crate::spec::Options;

/// A choice that is not this much faster than a smaller one is dropped, which keeps their number low.
const LEAST_STEP: f64 = 0.01;

/// The shapes that have been found for a subject. The first has neither lanes nor buffers.
pub(super) struct Choices {
    pub(super) costs: Vec<Cost>,
    pub(super) runs: f64,
    /// Whether the nest as it is stays beside any other shape.
    pub(super) keeps_source: bool,
}

/// The kernel and the device as a whole.
pub(super) struct Total<'a> {
    baseline: &'a Baseline,
    /// Of a call, outside the nests that are searched.
    other_cycles: f64,
    device: Amount,
    options: &'a Options,
}

/// New shapes for some subjects.
#[derive(Clone, Default)]
pub(super) struct Combination<'a> {
    /// By the position of the subject.
    pub(super) costs: BTreeMap<usize, &'a Cost>,
    /// Of all the loops that it is about.
    cycles: f64,
    /// What they take beyond the shapes of the source, apart from units.
    more_area: Amount,
    /// The nests run in turn on the same units.
    units: Amount,
}

/// The best combination, and what it takes beyond the shapes of the source.
pub(super) struct Best<'a> {
    pub(super) combination: Combination<'a>,
    pub(super) added: Amount,
    /// Of a call.
    pub(super) cycles: f64,
}

impl<'a> Total<'a> {
    pub(super) fn new(options: &'a Options, baseline: &'a Baseline, other_cycles: f64) -> Self {
        let device = Amount::from(options.device.capacity());
        Self { baseline, other_cycles, device, options }
    }

    /// Whether the kernel stays within `times` the budget if the model says that lanes add `added`.
    ///
    /// A resource that it has more of already may stay as it is.
    pub(super) fn has_room(&self, added: Amount, times: f64) -> bool {
        let room = (Amount::budget(self.options, times) - self.baseline.area).zip(Amount::default(), f64::max);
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
    pub(super) fn best<'c>(&self, nests: &[Ways], choices: &'c [Choices], times: f64) -> Best<'c> {
        let sources = || nests.iter().map(|ways| &choices[ways.whole].costs[0]);
        let plain_units = sources().fold(Amount::default(), |most, cost| most.zip(cost.units.into(), f64::max));
        let search = Search { total: self, choices, times, plain_units };

        // Without a baseline, the kernel is as large as the model says.
        let least_share = sources().fold(plain_units, |sum, cost| sum + cost.area.into()).share_of(self.device);
        let unmeasured = (least_share - self.share(Amount::default())).max(0.0);
        let weight =
            |it: &Combination| weighed_cycles(self.other_cycles + it.cycles, self.share(search.added(it)) + unmeasured);
        let front = search.together(nests).into_iter();
        let combination = front.min_by(|left, right| weight(left).total_cmp(&weight(right))).unwrap_or_default();
        Best { added: search.added(&combination), cycles: self.other_cycles + combination.cycles, combination }
    }
}

struct Search<'a, 'c> {
    total: &'a Total<'a>,
    choices: &'c [Choices],
    times: f64,
    plain_units: Amount,
}

impl<'c> Search<'_, 'c> {
    fn added(&self, combination: &Combination) -> Amount {
        combination.more_area + combination.units.zip(self.plain_units, f64::max) - self.plain_units
    }

    /// The good combinations for nests that run in turn.
    fn together(&self, nests: &[Ways]) -> Vec<Combination<'c>> {
        let mut front = vec![Combination::default()];
        for ways in nests {
            let alone = self.alone(ways);
            front = self.front(alone.iter().flat_map(|last| front.iter().map(|earlier| earlier.and(last))).collect());
        }
        front
    }

    /// Those for one nest, of which the first leaves it as it is.
    fn alone(&self, ways: &Ways) -> Vec<Combination<'c>> {
        let mut all = Vec::new();
        for &subject in [ways.whole].iter().chain(&ways.tiled) {
            let Choices { costs, runs, keeps_source } = &self.choices[subject];
            let replaced = if *keeps_source { Amount::default() } else { costs[0].area.into() };
            let changed = &costs[usize::from(subject == ways.whole)..];
            all.extend(changed.iter().map(|cost| Combination {
                costs: BTreeMap::from([(subject, cost)]),
                cycles: runs * cost.cycles,
                more_area: Amount::from(cost.area) - replaced,
                units: cost.units.into(),
            }));
        }
        let around = Combination { cycles: cycles_around_inner(ways, self.choices), ..Combination::default() };
        all.extend(self.together(&ways.inner).iter().map(|inner| inner.and(&around)));

        let plain = Combination { cycles: self.choices[ways.whole].plain_cycles(), ..Combination::default() };
        all.retain(|it| plain.cycles - it.cycles >= LEAST_SAVING_BY_LANES.max(LEAST_GAIN_BY_LANES * plain.cycles));
        [vec![plain], self.front(all)].concat()
    }

    /// Those that fit, and are faster than all smaller ones.
    fn front(&self, mut all: Vec<Combination<'c>>) -> Vec<Combination<'c>> {
        all.retain(|it| self.total.has_room(self.added(it), self.times));
        all.sort_by(|left, right| self.total.share(self.added(left)).total_cmp(&self.total.share(self.added(right))));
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

impl Choices {
    pub(super) fn plain_cycles(&self) -> f64 {
        self.runs * self.costs[0].cycles
    }
}

/// What a nest takes beside the subjects inside it.
fn cycles_around_inner(ways: &Ways, choices: &[Choices]) -> f64 {
    let inside: f64 = ways.inner.iter().map(|inner| choices[inner.whole].plain_cycles()).sum();
    (choices[ways.whole].plain_cycles() - inside).max(0.0)
}

impl<'a> Combination<'a> {
    fn and(&self, other: &Self) -> Self {
        Self {
            costs: self.costs.iter().chain(&other.costs).map(|(subject, cost)| (*subject, *cost)).collect(),
            cycles: self.cycles + other.cycles,
            more_area: self.more_area + other.more_area,
            units: self.units.zip(other.units, f64::max),
        }
    }

    /// The subjects of one nest that get new shapes.
    pub(super) fn picks(&self, ways: &Ways) -> Vec<(usize, &'a Cost)> {
        let own = [ways.whole].into_iter().chain(ways.tiled.iter().copied());
        let own = own.filter_map(|subject| Some((subject, *self.costs.get(&subject)?)));
        own.chain(ways.inner.iter().flat_map(|inner| self.picks(inner))).collect()
    }

    /// The cycles of a call that one nest then takes.
    pub(super) fn cycles_of(&self, ways: &Ways, choices: &[Choices]) -> f64 {
        match self.picks(ways)[..] {
            [] => choices[ways.whole].plain_cycles(),
            [(subject, cost)] if subject == ways.whole || ways.tiled.contains(&subject) => {
                choices[subject].runs * cost.cycles
            }
            _ => {
                let inside: f64 = ways.inner.iter().map(|inner| self.cycles_of(inner, choices)).sum();
                cycles_around_inner(ways, choices) + inside
            }
        }
    }
}
