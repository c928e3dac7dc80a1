//! The M step, and the test for a collapse.

use std::sync::Arc;

use evo_core::simd::add;
use evo_core::{Error, Likelihood, Reason};
use nalgebra::{DMatrix, DVector};

use super::spread::{SINGULAR, Spread};
use super::stretched::Scatter;
use super::{Covariance, Gaussian};
use crate::{Collapse, Family, Frozen};

/// One type's sums about its present mean. `second` has the shape of a covariance, and the others go by column.
pub struct Moments {
    pub counts: DVector<f64>,
    pub weights: DVector<f64>,
    pub first: DVector<f64>,
    pub second: DMatrix<f64>,
}

pub fn overflow() -> Error {
    Reason::Overflow
        .error("the squares of the measurements do not fit in a float; change their units")
}

impl Gaussian {
    pub(super) fn moments(&self, statistics: &[f64]) -> Vec<Moments> {
        let columns = self.columns();
        let of_type = |sums: &[f64]| {
            if !self.is_dense() {
                let part = |offset: usize| {
                    DVector::from_fn(columns, |column, _| sums[4 * column + offset])
                };
                let second = DMatrix::from_fn(columns, 1, |column, _| sums[4 * column + 3]);
                return Moments { counts: part(0), weights: part(1), first: part(2), second };
            }
            let entry = |i: usize, j: usize| sums[1 + i.max(j) * (columns + 1) + i.min(j)];
            Moments {
                counts: DVector::repeat(columns, sums[0]),
                weights: DVector::repeat(columns, entry(0, 0)),
                first: DVector::from_fn(columns, |i, _| entry(i + 1, 0)),
                second: DMatrix::from_fn(columns, columns, |i, j| entry(i + 1, j + 1)),
            }
        };
        statistics.chunks_exact(self.statistics_len()).map(of_type).collect()
    }

    /// The types that share each spread.
    pub(super) fn sharers(&self, spread: usize) -> std::ops::Range<usize> {
        if self.shape.is_tied() { 0..self.types() } else { spread..spread + 1 }
    }

    pub(super) fn move_to_moments(&mut self, statistics: &[f64], frozen: &Frozen) -> Vec<Collapse> {
        let moments = self.moments(statistics);
        let shift = |moments: &Moments| {
            let moves = |weight: f64| weight > 0.0 && !frozen.contains("means");
            moments.first.zip_map(&moments.weights, |first, weight| {
                if moves(weight) { first / weight } else { 0.0 }
            })
        };
        let shifts: Vec<DVector<f64>> = moments.iter().map(shift).collect();
        for (mean, shift) in self.means.iter_mut().zip(&shifts) {
            add(mean, shift.as_slice());
        }
        let mut collapses = Vec::new();
        if frozen.contains("covariances") {
            return collapses;
        }
        if self.is_stretched() {
            let scatter = |index: usize| {
                let covariance =
                    self.scatter(index, &moments[index..=index], &shifts[index..=index])?;
                Some(Scatter { weight: moments[index].counts[0], covariance })
            };
            return self.move_to_scatters(&(0..self.types()).map(scatter).collect::<Vec<_>>());
        }
        for spread in 0..self.spreads.len() {
            let types = self.sharers(spread);
            let scatter = self.scatter(spread, &moments[types.clone()], &shifts[types.clone()]);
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
    fn next_spread(&self, index: usize, covariance: DMatrix<f64>) -> Result<Spread, usize> {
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

    /// The covariance of the rows of the types from `index` on, if they have any.
    fn scatter(
        &self,
        index: usize,
        moments: &[Moments],
        shifts: &[DVector<f64>],
    ) -> Option<DMatrix<f64>> {
        let (old, columns, dense) = (self.spread(index), self.columns(), self.is_dense());
        let (mut counts, mut raw) = (DVector::zeros(columns), DVector::zeros(columns));
        let mut scatter = DMatrix::zeros(columns, old.covariance.ncols());
        for (moments, shift) in moments.iter().zip(shifts) {
            counts += &moments.counts;
            scatter += &moments.second;
            if dense {
                raw += moments.second.diagonal();
                scatter.ger(-1.0, shift, &moments.first, 1.0);
            } else {
                raw += &moments.second;
                scatter -= shift.component_mul(&moments.first);
            }
        }
        if counts.max() <= 0.0 {
            return None;
        }
        if self.shape == Covariance::Spherical {
            (counts, raw) =
                (DVector::repeat(columns, counts.sum()), DVector::repeat(columns, raw.sum()));
            scatter.fill(scatter.sum());
        }
        let mut covariance = scatter.map_with_location(|i, j, sum| {
            if counts[i] > 0.0 { sum / counts[i] } else { old.covariance[(i, j)] }
        });
        if dense {
            covariance.fill_upper_triangle_with_lower_triangle();
        }
        for column in (0..columns).filter(|&column| counts[column] > 0.0) {
            let variance = &mut covariance[(column, if dense { column } else { 0 })];
            let raw = raw[column] / counts[column];
            // After a long move of the mean, the difference has few digits left. The next step is centred, and exact.
            if raw > 1e8 * *variance {
                *variance = variance.max(0.0) + SINGULAR * raw;
            }
        }
        Some(covariance)
    }
}
