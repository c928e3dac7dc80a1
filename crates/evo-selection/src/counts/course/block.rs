//! The posterior covariance of some types, with the others held fixed.
//!
//! A sample touches two knots, so the likelihood's Hessian in the curves has three bands of blocks. A group's level and
//! rate are straight lines through the knots, so their Hessian follows from the same bands. Each group is eliminated in
//! turn, which leaves one dense matrix for the curves.

use std::ops::Range;

use evo_core::whitening::root_and_inverse;
use evo_core::{Result, Table, simd};
use nalgebra::{DMatrix, DMatrixView, DVector};

use super::prior::{GROUP_LEVEL, GROUP_RATE, between, ill_conditioned, lag};
use super::{Course, Region};

/// This share is added to the diagonal, so that rounding leaves some curvature where only the prior gives any.
const ROUNDING: f64 = 1e-12;

/// Curves are ordered knot by knot, and a group's departures as all levels and then all rates.
pub(super) struct Block {
    pub rows: Range<usize>,
    /// The covariance of the curves is WᵀW for this lower triangle W. To form it would cost more than all the rest.
    root: DMatrix<f64>,
    /// Side by side for each group, the covariance of its departures given the curves.
    own: DMatrix<f64>,
    /// Side by side for each group, how far its departures fall when a curve rises.
    responses: DMatrix<f64>,
}

impl Block {
    pub fn new(
        course: &Course,
        rows: Range<usize>,
        precision: &DMatrix<f64>,
        expected: &[Table],
    ) -> Result<Self> {
        let (types, knots) = (rows.len(), course.knots.len());
        let width = if course.has_groups() { 2 * types } else { 0 };
        let mut hessian = DMatrix::zeros(knots * types, knots * types);
        for j in 0..types {
            hessian
                .view_with_steps_mut((j, j), (knots, knots), (types - 1, types - 1))
                .copy_from(precision);
        }
        let mut crosses = DMatrix::zeros(knots * types, width * course.groups.len());
        let mut responses = crosses.clone();
        let mut own = DMatrix::zeros(width, crosses.ncols());
        let mut bands = Bands::new(types, knots);
        let lags: Vec<f64> = course.knots.iter().map(|&knot| lag(knot)).collect();
        for (group, (region, expected)) in course.groups.iter().zip(expected).enumerate() {
            bands.fill(&course.knots, region, expected, rows.start);
            bands.visit(|[a, j], [b, k], value| hessian[(a * types + j, b * types + k)] += value);
            if width == 0 {
                continue;
            }
            let mut cross = crosses.columns_mut(group * width, width);
            let variance = |index: usize| {
                course.variances[if index < types { GROUP_LEVEL } else { GROUP_RATE }]
            };
            let mut inner =
                DMatrix::from_fn(
                    width,
                    width,
                    |a, b| if a == b { variance(a).recip() } else { 0.0 },
                );
            bands.visit(|[a, j], [b, k], value| {
                cross[(a * types + j, k)] += value;
                cross[(a * types + j, types + k)] += value * lags[b];
            });
            for (column, mut sums) in cross.column_iter().zip(inner.column_iter_mut()) {
                for (knot, lag) in lags.iter().enumerate() {
                    for j in 0..types {
                        sums[j] += column[knot * types + j];
                        sums[types + j] += column[knot * types + j] * lag;
                    }
                }
            }
            // In this form the rounding that is left in the curves' Hessian does not grow with a group's condition.
            let root = inverse_root(inner)?;
            let whitened = &cross * root.transpose();
            responses.columns_mut(group * width, width).gemm(1.0, &whitened, &root, 0.0);
            own.columns_mut(group * width, width).gemm_tr(1.0, &root, &root, 0.0);
            cross.copy_from(&whitened);
        }
        hessian.set_diagonal(&(hessian.diagonal() * (1.0 + ROUNDING)));
        if width > 0 {
            hessian.gemm(-1.0, &crosses, &crosses.transpose(), 1.0);
        }
        Ok(Self { rows, root: inverse_root(hessian)?, own, responses })
    }

    fn width(&self) -> usize {
        self.own.nrows()
    }

    fn own(&self, group: usize) -> DMatrixView<'_, f64> {
        self.own.columns(group * self.width(), self.width())
    }

    fn response(&self, group: usize) -> DMatrixView<'_, f64> {
        self.responses.columns(group * self.width(), self.width())
    }

    /// Newton's step in the curves and in all groups' departures, from the slopes in each.
    pub fn solve(
        &self,
        on_curves: &DVector<f64>,
        on_departures: &DVector<f64>,
    ) -> [DVector<f64>; 2] {
        let curves =
            self.root.tr_mul(&(&self.root * (on_curves - &self.responses * on_departures)));
        let mut departures = -self.responses.tr_mul(&curves);
        for start in (0..departures.len()).step_by(self.width().max(1)) {
            let slopes = on_departures.rows(start, self.width());
            departures.rows_mut(start, self.width()).gemv(
                1.0,
                &self.own(start / self.width()),
                &slopes,
                1.0,
            );
        }
        [curves, departures]
    }

    /// The sum of the variances of all groups' levels, and that of their rates.
    pub fn departure_variances(&self) -> [f64; 2] {
        let (through_curves, mut sums) = (&self.root * &self.responses, [0.0; 2]);
        for column in 0..self.own.ncols() {
            let row = column % self.width();
            sums[row / self.rows.len()] +=
                self.own[(row, column)] + through_curves.column(column).norm_squared();
        }
        sums
    }

    /// The sum of the covariances of each type's curve.
    pub fn curve_covariances(&self) -> DMatrix<f64> {
        let (types, size) = (self.rows.len(), self.root.nrows());
        // A knot's columns lie one after another, so that one product sums over the types.
        let of_knot = |knot: usize| &self.root.as_slice()[knot * types * size..][..types * size];
        let mut sums = DMatrix::from_fn(size / types, size / types, |a, b| {
            if a >= b { simd::dot(of_knot(a), of_knot(b)) } else { 0.0 }
        });
        sums.fill_upper_triangle_with_lower_triangle();
        sums
    }

    /// The covariance between the types of a weighted sum over the knots, plus a group's departure at a lag.
    pub fn covariance_of(
        &self,
        weights: &DVector<f64>,
        departure: Option<(usize, f64)>,
    ) -> DMatrix<f64> {
        let types = self.rows.len();
        let mut loadings = DMatrix::from_fn(self.root.nrows(), types, |row, j| {
            if row % types == j { weights[row / types] } else { 0.0 }
        });
        let mut covariance = DMatrix::zeros(types, types);
        if let Some((group, lag)) = departure.filter(|_| self.width() > 0) {
            let at_lag =
                |both: DMatrixView<f64>| both.columns(0, types) + both.columns(types, types) * lag;
            loadings -= at_lag(self.response(group));
            covariance = at_lag(at_lag(self.own(group)).transpose().as_view());
        }
        let whitened = &self.root * loadings;
        covariance + whitened.transpose() * whitened
    }
}

/// The matrix W for which WᵀW is the inverse of this one.
fn inverse_root(matrix: DMatrix<f64>) -> Result<DMatrix<f64>> {
    Ok(root_and_inverse(matrix, 0.0).map_err(|_| ill_conditioned())?.1)
}

/// One group's Hessian in the curves: for each span between knots and each pair of types, its left, mixed and right entry.
struct Bands {
    types: usize,
    entries: Vec<[f64; 3]>,
    means: Vec<f64>,
}

impl Bands {
    fn new(types: usize, knots: usize) -> Self {
        Self {
            types,
            entries: vec![[0.0; 3]; (knots - 1) * types * types],
            means: vec![0.0; types],
        }
    }

    fn fill(&mut self, knots: &[f64], region: &Region, expected: &Table, first_row: usize) {
        self.entries.fill([0.0; 3]);
        let pairs = self.types * self.types;
        for (at, (&time, size)) in region.times.iter().zip(&region.sizes).enumerate() {
            let (span, right) = between(knots, time);
            let weights = [(1.0 - right) * (1.0 - right), right * (1.0 - right), right * right];
            self.means
                .iter_mut()
                .zip(first_row..)
                .for_each(|(mean, row)| *mean = expected.line(row)[at]);
            let lines = self.entries[span * pairs..][..pairs].chunks_mut(self.types);
            for (j, (line, mean)) in lines.zip(&self.means).enumerate() {
                let share = mean / size;
                for (k, (entry, other)) in line.iter_mut().zip(&self.means).enumerate() {
                    let curvature = other * (f64::from(j == k) - share);
                    entry
                        .iter_mut()
                        .zip(weights)
                        .for_each(|(sum, weight)| *sum += weight * curvature);
                }
            }
        }
    }

    /// Gives each term with its row and its column, both as a knot and a type.
    fn visit(&self, mut term: impl FnMut([usize; 2], [usize; 2], f64)) {
        for (span, entries) in self.entries.chunks(self.types * self.types).enumerate() {
            for (k, line) in entries.chunks(self.types).enumerate() {
                for (j, &[left, mixed, right]) in line.iter().enumerate() {
                    term([span, j], [span, k], left);
                    term([span, j], [span + 1, k], mixed);
                    term([span + 1, j], [span, k], mixed);
                    term([span + 1, j], [span + 1, k], right);
                }
            }
        }
    }
}
