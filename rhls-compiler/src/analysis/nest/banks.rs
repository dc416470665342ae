//! Deals the elements of a buffer out to banks, so that each lane always uses the same bank.
//!
//! If an index moves by 4 from one block of a loop to the next, its remainder by 4 depends on the lane alone. So that
//! dimension gets four banks, and no access needs a multiplexer.

use super::{ArrayId, Factors, Grid, Nest};
use crate::ir::form::gcd;

pub(crate) struct Banks<'a> {
    pub(crate) grid: &'a Grid,
    /// For each dimension of the grid.
    pub(crate) cuts: Vec<Cut>,
}

/// Index `n` of a dimension is in its bank `n % banks`, at the row `n / banks`.
#[derive(Clone, Copy)]
pub(crate) struct Cut {
    pub(crate) banks: i128,
    pub(crate) rows: i128,
}

/// How many lanes use one bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sharing {
    One,
    /// Each takes one of its two ports.
    Two,
    /// Each bank is there so many times, for more reads than it has ports. The array must not be written.
    Copies(u64),
}

impl Sharing {
    pub(crate) fn copies(self) -> u64 {
        if let Self::Copies(copies) = self { copies } else { 1 }
    }
}

pub(crate) struct Place {
    pub(crate) bank: usize,
    pub(crate) word: i128,
}

impl<'a> Banks<'a> {
    /// None if `array` can have no such buffer.
    pub(crate) fn of(nest: &'a Nest, array: ArrayId, factors: &Factors, sharing: Sharing) -> Option<Self> {
        let grid = nest.arrays[array].grid.as_ref()?;
        let mut periods = vec![0; grid.strides.len()];
        for element in nest.accesses_of(array).filter_map(|access| access.element.as_ref()) {
            for (&id, &step) in element.terms.iter().filter(|(id, _)| factors.blocks(nest, **id) > 1) {
                let dimension = grid.dimension_of(step);
                let moved = step / grid.strides[dimension] * i128::from(factors.of(id));
                periods[dimension] = gcd(periods[dimension], moved);
            }
        }
        let mut counts: Vec<i128> = periods
            .into_iter()
            .zip(&grid.extents)
            .map(|(period, extent)| if period == 0 { *extent } else { period })
            .collect();
        if sharing == Sharing::Two {
            *counts.iter_mut().find(|banks| **banks % 2 == 0)? /= 2;
        }
        let cut = |(banks, extent): (i128, &i128)| Cut { banks, rows: (extent + banks - 1) / banks };
        Some(Self { grid, cuts: counts.into_iter().zip(&grid.extents).map(cut).collect() })
    }

    pub(crate) fn count(&self) -> u64 {
        self.cuts.iter().map(|cut| cut.banks as u64).product()
    }

    /// The words of each bank.
    pub(crate) fn depth(&self) -> u64 {
        self.cuts.iter().map(|cut| cut.rows as u64).product()
    }

    /// Where an element of the array is kept.
    pub(crate) fn place(&self, element: i128) -> Place {
        let (mut bank, mut word) = (0, 0);
        for (index, cut) in self.grid.indices(element).zip(&self.cuts) {
            bank = bank * cut.banks + index % cut.banks;
            word = word * cut.rows + index / cut.banks;
        }
        Place { bank: bank as usize, word }
    }

    /// How many words further on an access is after a block of a loop that moves it by `step` elements, `factor` times.
    pub(crate) fn words_of_block(&self, step: i128, factor: u64) -> i128 {
        let dimension = self.grid.dimension_of(step);
        let rows = step / self.grid.strides[dimension] * i128::from(factor) / self.cuts[dimension].banks;
        rows * self.words_of_row(dimension)
    }

    pub(crate) fn words_of_row(&self, dimension: usize) -> i128 {
        self.cuts[dimension + 1..].iter().map(|cut| cut.rows).product()
    }

    /// Whether it can be copied in pairs of neighbours, each of which is in two banks.
    pub(crate) fn suits_pairs(&self) -> bool {
        self.cuts[self.cuts.len() - 1].banks % 2 == 0
    }
}
