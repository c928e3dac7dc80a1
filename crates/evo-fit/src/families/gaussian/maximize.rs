//! The M step, and the test for a collapse.

use std::sync::Arc;

use evo_core::simd::add;
use evo_core::{Error, Likelihood, Reason};
use nalgebra::DMatrix;

use super::spread::{SINGULAR, Spread};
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
pub struct Scatter {
    pub weight: f64,
    pub covariance: DMatrix<f64>,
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
        if self.is_stretched() || self.shape.has_equal_volumes() {
            let scatter = |index: usize| self.own_scatter(index, &moments, &shifts);
            let scatters: Vec<_> = (0..self.types()).map(scatter).collect();
            return match self.is_stretched() {
                true => self.move_to_stretches(&scatters),
                false => self.move_to_equal_volumes(&scatters),
            };
        }
        for spread in 0..self.spreads.len() {
            let types = self.sharers(spread);
            let scatter = self.scatter(spread, &moments, &shifts);
            match scatter.map(|covariance| self.next_spread(spread, covariance)) {
                Some(Ok(next)) => self.spreads[spread] = Arc::new(next),
                Some(Err(column)) => {
                    collapses.extend(types.map(|index| Collapse { index, column }))
                }
                None => {}
            }
        }
        collapses
    }

    /// Fails with the column of a collapse.
    pub(super) fn next_spread(
        &self,
        index: usize,
        covariance: DMatrix<f64>,
    ) -> Result<Spread, usize> {
        let is_flat = |column: usize| {
            let origin = if self.shape == Covariance::Spherical { 0 } else { column };
            self.is_flat(index, origin, covariance[(column, column.min(covariance.ncols() - 1))])
        };
        match (0..self.columns()).position(is_flat) {
            Some(column) => Err(column),
            None => Spread::new(covariance),
        }
    }

    /// Whether a variance is lost in the rounding of a type's mean.
    pub(super) fn is_flat(&self, index: usize, column: usize, variance: f64) -> bool {
        variance.sqrt() <= 4.0 * f64::EPSILON * self.means[index][column].abs()
    }

    /// Without correlations, a column's missing cells count with their expected squares, so that all have the same weight.
    fn own_scatter(
        &self,
        index: usize,
        moments: &[Moments],
        shifts: &DMatrix<f64>,
    ) -> Option<Scatter> {
        let (own, old) = (moments[index], &self.spread(index).covariance);
        let weight = (0..self.columns()).map(|column| own.count(column)).fold(0.0, f64::max);
        let mut covariance = self.scatter(index, moments, shifts)?;
        for column in (0..self.columns()).filter(|&column| own.count(column) < weight) {
            covariance[column] +=
                (1.0 - own.count(column) / weight) * (old[column] - covariance[column]);
        }
        Some(Scatter { weight, covariance })
    }

    /// The covariance of the rows of the types that share a spread, if they have any.
    fn scatter(
        &self,
        spread: usize,
        moments: &[Moments],
        shifts: &DMatrix<f64>,
    ) -> Option<DMatrix<f64>> {
        let (old, dense) = (&self.spreads[spread].covariance, self.is_dense());
        let (mut covariance, mut has_rows) = (old.clone(), false);
        let width = if self.shape == Covariance::Spherical { self.columns() } else { 1 };
        for i in (0..self.columns()).step_by(width) {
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
                    (i..i + width).for_each(|i| covariance[(i, j)] = entry);
                    has_rows = true;
                }
            }
        }
        if dense {
            covariance.fill_upper_triangle_with_lower_triangle();
        }
        has_rows.then_some(covariance)
    }
}
