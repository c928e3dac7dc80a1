//! The Gaussian family. Its kernels, M step and spike test each have a file.

mod coordinates;
mod density;
mod linked;
mod maximize;
mod means;
mod missing;
mod moments;
mod shape;
mod spikes;
mod spread;
#[cfg(feature = "serde")]
mod stored;
mod stretched;
mod volume;

use std::sync::Arc;

use evo_core::random::Random;
use evo_core::simd::add;
use evo_core::{Block, Error, Likelihood, Result, Table};
use means::Means;
use nalgebra::DMatrix;
use rand::RngExt;
use rand_distr::StandardNormal;
pub use shape::Covariance;
use spread::{Spread, Spreads, square};
#[cfg(feature = "serde")]
pub(super) use stored::Nested;

use super::special::normal_cdf;
use crate::{Collapse, Family, Frozen};

/// Measurements in one or more columns, with a mean and a covariance for each type.
#[doc(alias("normal", "niche", "ellipse"))]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "stored::Stored", into = "stored::Stored"))]
pub struct Gaussian {
    shape: Covariance,
    /// Shared, like the spreads, as the search copies a model twice in each step and changes one copy.
    means: Arc<Means>,
    /// One for each type, or one in all when they are tied.
    spreads: Arc<Spreads>,
}

impl Gaussian {
    /// The most columns in one Gaussian with correlations. One without may have a hundred times as many.
    pub const MAX_COLUMNS: usize = 1000;

    /// Takes each type's mean, and the covariances in the shape that [`Covariance`] states, flattened.
    pub fn new(
        shape: Covariance,
        means: &[impl AsRef<[f64]>],
        covariances: &[f64],
    ) -> Result<Self> {
        let columns = means.first().ok_or_else(|| Error::empty("means"))?.as_ref().len();
        shape.check_columns(columns)?;
        for mean in means {
            Error::check_shape("the length of each mean", columns, mean.as_ref().len())?;
            Error::check_finite("mean", mean.as_ref())?;
        }
        let count = if shape.is_tied() { 1 } else { means.len() };
        let each = shape.numbers(columns);
        Error::check_shape(
            "the number of entries in the covariances",
            count * each,
            covariances.len(),
        )?;
        let mut spreads = Spreads::new(columns, shape.has_correlations(), count);
        covariances.chunks(each).try_for_each(|given| spreads.push_checked(given))?;
        let means = Means::new(columns, means.iter().map(AsRef::as_ref)).into();
        let gaussian = Self { shape, means, spreads: spreads.into() };
        gaussian.check_stretches()?;
        gaussian.check_volumes()?;
        Ok(gaussian)
    }

    /// One column, with each type's mean and variance.
    pub fn univariate(means: &[f64], variances: &[f64]) -> Result<Self> {
        Self::new(Covariance::Diag, means.as_chunks::<1>().0, variances)
    }

    /// One type at the origin with unit variances: what a search needs to know the family.
    pub fn standard(columns: usize, shape: Covariance) -> Result<Self> {
        shape.check_columns(columns)?;
        let spreads = uncorrelated(shape, &vec![1.0; columns])?.into();
        let means = Means::new(columns, [&vec![0.0; columns][..]].into_iter()).into();
        Ok(Self { shape, means, spreads })
    }

    /// The freedom that the covariances have.
    pub fn shape(&self) -> Covariance {
        self.shape
    }

    /// Each type's mean.
    pub fn means(&self) -> &[Vec<f64>] {
        self.means.lists()
    }

    /// The covariances as [`Self::new`] takes them.
    pub fn covariances(&self) -> Vec<f64> {
        let each = self.shape.numbers(self.columns());
        self.spreads.iter().flat_map(|spread| &spread.covariance()[..each]).copied().collect()
    }

    /// Each type's covariance as a whole matrix, whatever the shape.
    pub fn covariance_matrices(&self) -> Vec<DMatrix<f64>> {
        (0..self.types())
            .map(|index| square(self.spread(index).matrix(Spread::covariance)))
            .collect()
    }

    /// One type's covariance matrix in two of the columns: its ellipse in that plane.
    pub fn pair_covariance(&self, index: usize, columns: [usize; 2]) -> Result<[[f64; 2]; 2]> {
        Error::check_index("the type", index, self.types())?;
        Error::check_index("the column", columns[0].max(columns[1]), self.columns())?;
        let spread = self.spread(index);
        let entry = |i: usize, j: usize| match self.is_dense() {
            true => spread.covariance()[j * self.columns() + i],
            false if i == j => spread.variance(i),
            false => 0.0,
        };
        Ok(columns.map(|i| columns.map(|j| entry(i, j))))
    }

    /// One type's correlation between two columns.
    pub fn correlation(&self, index: usize, columns: [usize; 2]) -> Result<f64> {
        let [[first, both], [_, second]] = self.pair_covariance(index, columns)?;
        Ok(both / first.sqrt() / second.sqrt())
    }

    /// Each type's standard deviation in each column.
    pub fn deviations(&self) -> Vec<Vec<f64>> {
        let of_type = |index| {
            (0..self.columns()).map(|column| self.spread(index).variance(column).sqrt()).collect()
        };
        (0..self.types()).map(of_type).collect()
    }

    /// Draws a row whose distance from the mean is `factor` times the usual.
    #[inline]
    pub(super) fn sample_widened(
        &self,
        index: usize,
        factor: f64,
        rng: &mut Random,
        row: &mut [f64],
    ) {
        row.fill_with(|| factor * rng.sample::<f64, _>(StandardNormal));
        self.spread(index).colour(row);
        add(row, &self.means[index]);
    }

    pub(super) fn variance(&self, index: usize, column: usize) -> f64 {
        self.spread(index).variance(column)
    }

    pub(super) fn standard_score(&self, index: usize, column: usize, value: f64) -> f64 {
        (value - self.means[index][column]) / self.variance(index, column).sqrt()
    }

    fn spread(&self, index: usize) -> Spread<'_> {
        self.spreads.get(self.spread_of(index))
    }

    fn spread_of(&self, index: usize) -> usize {
        if self.shape.is_tied() { 0 } else { index }
    }

    /// The inverse of a type's covariance.
    fn precision(&self, index: usize) -> &DMatrix<f64> {
        self.spreads.precision(self.spread_of(index))
    }

    /// Whether there are correlations. One column has none, whatever the shape is called.
    fn is_dense(&self) -> bool {
        self.shape.has_correlations() && self.columns() > 1
    }
}

/// One spread of this shape with these variances, or with their mean if it has only one.
fn uncorrelated(shape: Covariance, variances: &[f64]) -> Result<Spreads> {
    let columns = variances.len();
    let mut spreads = Spreads::new(columns, shape.has_correlations(), 1);
    match shape {
        Covariance::Spherical => {
            spreads.push_checked(&[variances.iter().sum::<f64>() / columns as f64])
        }
        _ if shape.has_correlations() => spreads
            .push_checked(DMatrix::from_partial_diagonal(columns, columns, variances).as_slice()),
        _ => spreads.push_checked(variances),
    }?;
    Ok(spreads)
}

impl Likelihood for Gaussian {
    fn types(&self) -> usize {
        self.means.types()
    }

    fn columns(&self) -> usize {
        self.means.columns()
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        self.add_exponents(block, true, table);
    }
}

impl Family for Gaussian {
    fn statistics_len(&self) -> usize {
        if self.is_dense() { 1 + (self.columns() + 1).pow(2) } else { 4 * self.columns() }
    }

    fn accumulate(&self, block: &Block, weights: &Table, statistics: &mut [f64]) {
        let types = statistics.chunks_exact_mut(self.statistics_len());
        self.add_moments(block, weights, weights, types);
    }

    fn maximize(&mut self, statistics: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        let expected = self.types() * self.statistics_len();
        Error::check_shape("the number of statistics", expected, statistics.len())?;
        Error::check_finite("the sum of squares", statistics).map_err(|_| maximize::overflow())?;
        Ok(self.move_to_moments(statistics, frozen))
    }

    fn select(&mut self, types: &[usize]) {
        self.means =
            Means::new(self.columns(), types.iter().map(|&index| &self.means[index])).into();
        if !self.shape.is_tied() {
            self.spreads = self.spreads.selected(types).into();
        }
    }

    fn sample(&self, index: usize, rng: &mut Random, row: &mut [f64]) {
        self.sample_widened(index, 1.0, rng, row);
    }

    fn mean(&self, index: usize, column: usize) -> f64 {
        self.means[index][column]
    }

    fn cdf(&self, index: usize, column: usize, value: f64) -> f64 {
        normal_cdf(self.standard_score(index, column, value))
    }

    fn gradient(&self, statistics: &[f64]) -> Option<Vec<f64>> {
        (statistics.len() == self.types() * self.statistics_len())
            .then(|| self.gradient_of_moments(statistics))
    }

    fn adopt_scale(&mut self, means: &[f64], deviations: &[f64]) -> Result<()> {
        Error::check_shape("the number of means", self.columns(), means.len())?;
        Error::check_shape("the number of deviations", self.columns(), deviations.len())?;
        let variances: Vec<f64> =
            deviations.iter().map(|deviation| deviation * deviation).collect();
        let spread = uncorrelated(self.shape, &variances).map_err(|_| maximize::overflow())?;
        self.spreads = spread.selected(&vec![0; self.spreads.len()]).into();
        Arc::make_mut(&mut self.means).iter_mut().for_each(|mean| mean.copy_from_slice(means));
        Ok(())
    }

    fn spikes(&self, sizes: &[f64]) -> Vec<usize> {
        (0..sizes.len().min(self.types())).filter(|&index| self.is_spike(index, sizes)).collect()
    }
}
