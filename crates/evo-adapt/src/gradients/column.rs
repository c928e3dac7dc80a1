//! The columns of a regression, which are computed a block at a time and never stored.

use std::ops::Range;

use evo_core::{Block, parallel};

use super::units::Units;

/// Numbers, as distances from a centre.
#[derive(Clone, Copy)]
pub(super) struct Scaled<'a> {
    pub values: &'a [f64],
    pub centre: f64,
    pub scale: f64,
}

impl<'a> Scaled<'a> {
    pub fn unchanged(values: &'a [f64]) -> Self {
        Self { values, centre: 0.0, scale: 1.0 }
    }

    fn at(self, rows: Range<usize>) -> impl Iterator<Item = f64> {
        self.values[rows].iter().map(move |value| (value - self.centre) * self.scale)
    }
}

/// Each is about 1 in size, so that one tolerance tells when nothing is left of it.
#[derive(Clone, Copy)]
pub(super) enum Column<'a> {
    Intercept,
    Numbers(Scaled<'a>),
    Product([Scaled<'a>; 2]),
    /// 1 in this unit, and 0 elsewhere.
    Indicator(&'a Units, usize),
}

impl Column<'_> {
    pub fn write(self, rows: Range<usize>, line: &mut [f64]) {
        let cells = line[..rows.len()].iter_mut();
        match self {
            Self::Intercept => cells.for_each(|cell| *cell = 1.0),
            Self::Numbers(numbers) => {
                cells.zip(numbers.at(rows)).for_each(|(cell, value)| *cell = value);
            }
            Self::Product([left, right]) => {
                let factors = left.at(rows.clone()).zip(right.at(rows));
                cells.zip(factors).for_each(|(cell, (left, right))| *cell = left * right);
            }
            Self::Indicator(units, marked) => {
                let units = &units.of_row[rows];
                cells.zip(units).for_each(|(cell, &unit)| *cell = f64::from(unit == marked));
            }
        }
    }

    /// The weighted mean in each unit, given each unit's total weight. A unit without weight gets 0.
    pub fn means(self, units: &Units, weights: &[f64], totals: &[f64]) -> Vec<f64> {
        let mut means = vec![0.0; units.count];
        let mut line = [0.0; Block::ROWS];
        for rows in parallel::chunks(0..weights.len(), Block::ROWS) {
            self.write(rows.clone(), &mut line);
            let members = units.of_row[rows.clone()].iter().zip(&weights[rows]);
            members.zip(line).for_each(|((&unit, weight), value)| means[unit] += weight * value);
        }
        let weighted = means.iter_mut().zip(totals).filter(|&(_, &total)| total > 0.0);
        weighted.for_each(|(mean, total)| *mean /= total);
        means
    }
}
