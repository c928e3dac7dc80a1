//! The M step, and the test for a collapse.

use std::sync::Arc;

use evo_core::simd::add;
use evo_core::{Error, Likelihood, Reason};
use nalgebra::DMatrix;

use super::spread::{Flat, SINGULAR, Spreads};
use super::{Covariance, Gaussian};
use crate::{Collapse, Family, Frozen};

/// One type's sums about its present mean, by column.
#[derive(Clone, Copy)]
pub struct Moments<'a> {
    sums: &'a [f64],
    /// The number of columns, if they are correlated.
    dense: Option<usize>,
}

impl Moments<'_> {
    pub fn count(self, column: usize) -> f64 {
        self.sums[if self.dense.is_some() { 0 } else { 4 * column }]
    }

    fn weight(self, column: usize) -> f64 {
        self.sums[if self.dense.is_some() { 1 } else { 4 * column + 1 }]
    }

    pub fn first(self, column: usize) -> f64 {
        self.sums[self.dense.map_or(4 * column + 2, |columns| 1 + (column + 1) * (columns + 1))]
    }

    /// It has the shape of a covariance.
    pub fn second(self, i: usize, j: usize) -> f64 {
        let in_matrix = |columns: usize| 2 + (i.max(j) + 1) * (columns + 1) + i.min(j);
        self.sums[self.dense.map_or(4 * i + 3, in_matrix)]
    }
}

/// A type's weight, and the covariance that its rows would give it alone.
pub struct Scatter<'a> {
    pub weight: f64,
    pub covariance: &'a [f64],
}

pub fn overflow() -> Error {
    Reason::Overflow
        .error("the squares of the measurements do not fit in a float; change their units")
}

impl Gaussian {
    pub(super) fn moments<'a>(&self, statistics: &'a [f64]) -> Vec<Moments<'a>> {
        let dense = self.is_dense().then(|| self.columns());
        statistics.chunks_exact(self.statistics_len()).map(|sums| Moments { sums, dense }).collect()
    }

    /// The types that share each spread.
    pub(super) fn sharers(&self, spread: usize) -> std::ops::Range<usize> {
        if self.shape.is_tied() { 0..self.types() } else { spread..spread + 1 }
    }

    pub(super) fn move_to_moments(&mut self, statistics: &[f64], frozen: &Frozen) -> Vec<Collapse> {
        let moments = self.moments(statistics);
        let moves = !frozen.contains("means");
        let shifts = DMatrix::from_fn(self.columns(), self.types(), |column, index| {
            let weight = moments[index].weight(column);
            if moves && weight > 0.0 { moments[index].first(column) / weight } else { 0.0 }
        });
        for (mean, shift) in Arc::make_mut(&mut self.means).iter_mut().zip(shifts.column_iter()) {
            add(mean, shift.as_slice());
        }
        let mut collapses = Vec::new();
        if frozen.contains("covariances") {
            return collapses;
        }
        let entries = self.spread(0).covariance().len();
        if self.is_stretched() || self.shape.has_equal_volumes() {
            let mut covariances = vec![0.0; self.types() * entries];
            let scatter = |(index, own)| self.own_scatter(index, &moments, &shifts, own);
            let scatters = Vec::from_iter(covariances.chunks_mut(entries).enumerate().map(scatter));
            return match self.is_stretched() {
                true => self.move_to_stretches(&scatters),
                false => self.move_to_equal_volumes(&scatters),
            };
        }
        let (mut next, mut covariance) =
            (self.spreads.alike(self.spreads.len()), vec![0.0; entries]);
        for spread in 0..self.spreads.len() {
            let has_rows = self.write_scatter(spread, &moments, &shifts, &mut covariance);
            if let Err(column) = self.renew(spread, has_rows.then_some(&covariance), &mut next) {
                collapses.extend(self.sharers(spread).map(|index| Collapse { index, column }));
            }
        }
        self.spreads = next.into();
        collapses
    }

    /// Adds a spread's new covariance to `next`. Without one, or if it would collapse, the spread stays as it is.
    pub(super) fn renew(
        &self,
        spread: usize,
        covariance: Option<&[f64]>,
        next: &mut Spreads,
    ) -> Result<(), Flat> {
        let old = self.spreads.get(spread);
        let Some(covariance) = covariance else {
            next.push_copy(old);
            return Ok(());
        };
        let is_flat = |column: usize| {
            let origin = if self.shape == Covariance::Spherical { 0 } else { column };
            self.is_flat(spread, origin, covariance[old.diagonal(column)])
        };
        let flat = (0..self.columns()).position(is_flat);
        flat.map_or_else(|| next.push(covariance), Err).inspect_err(|_| next.push_copy(old))
    }

    /// Whether a variance is lost in the rounding of a type's mean.
    pub(super) fn is_flat(&self, index: usize, column: usize, variance: f64) -> bool {
        variance.sqrt() <= 4.0 * f64::EPSILON * self.means[index][column].abs()
    }

    /// Without correlations, a column's missing cells count with their expected squares, so that all have the same weight.
    fn own_scatter<'a>(
        &self,
        index: usize,
        moments: &[Moments],
        shifts: &DMatrix<f64>,
        covariance: &'a mut [f64],
    ) -> Option<Scatter<'a>> {
        let (own, old) = (moments[index], self.spread(index).covariance());
        let weight = (0..self.columns()).map(|column| own.count(column)).fold(0.0, f64::max);
        self.write_scatter(index, moments, shifts, covariance).then_some(())?;
        for column in (0..self.columns()).filter(|&column| own.count(column) < weight) {
            covariance[column] +=
                (1.0 - own.count(column) / weight) * (old[column] - covariance[column]);
        }
        Some(Scatter { weight, covariance })
    }

    /// Writes the covariance of the rows of the types that share a spread, and returns whether they have any.
    fn write_scatter(
        &self,
        spread: usize,
        moments: &[Moments],
        shifts: &DMatrix<f64>,
        covariance: &mut [f64],
    ) -> bool {
        covariance.copy_from_slice(self.spreads.get(spread).covariance());
        let (columns, dense, mut has_rows) = (self.columns(), self.is_dense(), false);
        let width = if self.shape == Covariance::Spherical { columns } else { 1 };
        for i in (0..columns).step_by(width) {
            for j in 0..if dense { i + 1 } else { 1 } {
                let (mut count, mut raw, mut explained) = (0.0, 0.0, 0.0);
                for (index, own) in self.sharers(spread).map(|index| (index, moments[index])) {
                    for i in i..i + width {
                        count += own.count(i);
                        raw += own.second(i, j);
                        explained += shifts[(i, index)] * own.first(if dense { j } else { i });
                    }
                }
                if count > 0.0 {
                    let (raw, mut entry) = (raw / count, (raw - explained) / count);
                    // After a long move of the mean, the difference has few digits left. The next step is centred, and exact.
                    if (i == j || !dense) && raw > 1e8 * entry {
                        entry = entry.max(0.0) + SINGULAR * raw;
                    }
                    covariance[j * columns + i..][..width].fill(entry);
                    if dense {
                        covariance[i * columns + j] = entry;
                    }
                    has_rows = true;
                }
            }
        }
        has_rows
    }
}
