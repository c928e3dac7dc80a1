use std::f64::consts::LN_2;

use evo_core::random::Random;
use evo_core::simd::{dot, ln_1p_in_place, ln_in_place};
use evo_core::{Block, Error, Likelihood, Result, Table};
use nalgebra::DMatrix;
use rand_distr::Distribution;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::gamma::digamma;

use super::link::{Link, Linked, add_for_values};
use super::listed::{BlockShape, Entry, Estimate, KeyForm, Listed, Scope};
use super::special::{log_minus_digamma, normal_cdf, shape_for_gap};
use super::{Covariance, Gaussian, rising, selected};
use crate::{Bounds, Collapse, Family, Frozen, Parameters, Support, Visitor};

/// Measurements with outliers: a [`Gaussian`] whose width varies from row to row.
///
/// Its `covariances` are scale matrices. With ν > 2 degrees of freedom the true covariance is ν / (ν − 2) times that.
#[doc(alias = "robust")]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct StudentT {
    #[cfg_attr(feature = "serde", serde(flatten))]
    core: Gaussian,
    degrees: Vec<f64>,
}

impl StudentT {
    /// The range of the fitted degrees of freedom. Below it there is no mean, and above it the tails are Gaussian.
    pub const FITTED_DEGREES: std::ops::RangeInclusive<f64> = 1.0..=200.0;

    /// Takes the centres and scale matrices as a Gaussian, and each type's degrees of freedom.
    pub fn new(core: Gaussian, degrees: impl Into<Vec<f64>>) -> Result<Self> {
        let degrees = degrees.into();
        Error::check_shape("the number of degrees of freedom", core.types(), degrees.len())?;
        Error::check_positive("degrees of freedom", &degrees)?;
        Ok(Self { core, degrees })
    }

    /// One type at the origin: what a search needs to know the family.
    pub fn standard(columns: usize, covariance: Covariance) -> Result<Self> {
        Self::new(Gaussian::standard(columns, covariance)?, [8.0])
    }

    /// The centres and scale matrices.
    pub fn core(&self) -> &Gaussian {
        &self.core
    }

    /// Each type's degrees of freedom.
    pub fn degrees(&self) -> &[f64] {
        &self.degrees
    }

    /// Minus half the squared distance of each row from each type, and how many cells each row has.
    fn distances(&self, block: &Block) -> (Table, Vec<usize>) {
        let mut halves = Table::new(self.types(), block.rows());
        self.core.add_exponents(block, false, &mut halves);
        let mut present = vec![block.columns(); block.rows()];
        for column in (0..block.columns()).filter(|&column| block.summaries()[column].missing > 0) {
            present
                .iter_mut()
                .zip(block.column(column))
                .for_each(|(count, value)| *count -= usize::from(value.is_nan()));
        }
        (halves, present)
    }

    /// The statistics of the core, and each type's sums for its degrees of freedom.
    fn split(&self, statistics: &[f64]) -> (Vec<f64>, Vec<[f64; 2]>) {
        let types =
            statistics.chunks_exact(self.statistics_len()).filter_map(<[f64]>::split_last_chunk);
        (
            types.clone().flat_map(|(core, _)| core).copied().collect(),
            types.map(|(_, &own)| own).collect(),
        )
    }
}

/// `value(n)` at each number n of present cells that a row of this block can have.
fn by_cells_present(block: &Block, value: impl Fn(f64) -> f64) -> Vec<f64> {
    let fewest = block.summaries().iter().filter(|summary| summary.missing == 0).count();
    (0..=block.columns())
        .map(|count| if count < fewest { f64::NAN } else { value(count as f64) })
        .collect()
}

impl Likelihood for StudentT {
    fn types(&self) -> usize {
        self.degrees.len()
    }

    fn columns(&self) -> usize {
        self.core.columns()
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        let (halves, present) = self.distances(block);
        let normalizers = self.core.log_normalizers(block);
        for (index, &degrees) in self.degrees.iter().enumerate() {
            let half = degrees / 2.0;
            let constants = rising::logs(half, &by_cells_present(block, |n| n / 2.0));
            let mut logs: Vec<f64> =
                halves.line(index).iter().map(|exponent| -exponent * half.recip()).collect();
            ln_1p_in_place(&mut logs);
            let rows = logs.iter().zip(&present).zip(normalizers.line(index));
            for (sum, ((log, &count), normalizer)) in table.line_mut(index).iter_mut().zip(rows) {
                *sum += normalizer + constants[count] - (half + count as u32 as f64 / 2.0) * log;
            }
        }
    }
}

impl Parameters for StudentT {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.core.visit(visitor)?;
        let within = |degrees| visitor.positive_within("degrees", degrees, Self::FITTED_DEGREES);
        self.degrees.iter_mut().try_for_each(within)
    }
}

impl Family for StudentT {
    fn statistics_len(&self) -> usize {
        self.core.statistics_len() + 2
    }

    /// Each row has a hidden precision u. The core sees weights times E u, and the degrees need E (ln u − u).
    fn accumulate(&self, block: &Block, weights: &Table, statistics: &mut [f64]) {
        let (mut scaled, present) = self.distances(block);
        for (index, sums) in statistics.chunks_exact_mut(self.statistics_len()).enumerate() {
            let degrees = self.degrees[index];
            let digammas = by_cells_present(block, |count| digamma((degrees + count) / 2.0) + LN_2);
            let mut terms: Vec<f64> =
                scaled.line(index).iter().map(|exponent| degrees - 2.0 * exponent).collect();
            let rows = scaled.line_mut(index).iter_mut().zip(&present);
            rows.zip(&terms)
                .for_each(|((u, &count), spread)| *u = (degrees + count as u32 as f64) / spread);
            ln_in_place(&mut terms);
            let rows = scaled.line_mut(index).iter_mut().zip(&present).zip(weights.line(index));
            for (term, ((u, &count), weight)) in terms.iter_mut().zip(rows) {
                *term = *u + *term - digammas[count] - 1.0;
                *u *= weight;
            }
            if let Some([weight, gap]) = sums.last_chunk_mut() {
                *weight += weights.line(index).iter().sum::<f64>();
                *gap += dot(weights.line(index), &terms);
            }
        }
        let types = statistics.chunks_exact_mut(self.statistics_len());
        self.core.add_moments(block, &scaled, weights, types);
    }

    fn maximize(&mut self, statistics: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        let (core, own) = self.split(statistics);
        for (degrees, [weight, gap]) in self.degrees.iter_mut().zip(own) {
            if weight > 0.0 && gap > 0.0 && !frozen.contains("degrees") {
                let (lowest, highest) = Self::FITTED_DEGREES.into_inner();
                *degrees = (2.0 * shape_for_gap(gap / weight)).clamp(lowest, highest);
            }
        }
        self.core.maximize(&core, frozen)
    }

    fn select(&mut self, types: &[usize]) {
        self.core.select(types);
        self.degrees = selected(&self.degrees, types);
    }

    fn sample(&self, index: usize, rng: &mut Random, row: &mut [f64]) {
        let half = self.degrees[index] / 2.0;
        let precision =
            rand_distr::Gamma::new(half, half.recip()).map_or(1.0, |gamma| gamma.sample(rng));
        self.core.sample_widened(index, precision.max(f64::MIN_POSITIVE).sqrt().recip(), rng, row);
    }

    fn mean(&self, index: usize, column: usize) -> f64 {
        self.core.mean(index, column)
    }

    fn cdf(&self, index: usize, column: usize, value: f64) -> f64 {
        let score = self.core.standard_score(index, column, value);
        let degrees = self.degrees[index];
        // Beyond this the library's function loses digits, and the normal's first correction is exact enough.
        if degrees > 1e5 {
            let score = score.clamp(-1e3, 1e3);
            return normal_cdf(
                score * (1.0 - 0.25 / degrees) / (1.0 + score * score / 2.0 / degrees).sqrt(),
            );
        }
        let standard = StudentsT::new(0.0, 1.0, degrees).ok().filter(|_| !score.is_nan());
        standard.map_or(f64::NAN, |standard| standard.cdf(score.clamp(-1e150, 1e150)))
    }

    fn gradient(&self, statistics: &[f64]) -> Option<Vec<f64>> {
        let (core, own) = self.split(statistics);
        let mut gradient = self.core.gradient(&core)?;
        let halves = self.degrees.iter().map(|degrees| degrees / 2.0);
        let slope = |(a, [weight, gap]): (f64, [f64; 2])| a * (weight * log_minus_digamma(a) - gap);
        gradient.extend(halves.zip(own).map(slope));
        Some(gradient)
    }

    fn adopt_scale(&mut self, means: &[f64], deviations: &[f64]) -> Result<()> {
        self.core.adopt_scale(means, deviations)
    }

    fn spikes(&self, sizes: &[f64]) -> Vec<usize> {
        self.core.spikes(sizes)
    }
}

impl Linked for StudentT {
    fn link(&self) -> (Link, &'static str) {
        self.core.link()
    }

    fn locations(&self, index: usize) -> Vec<f64> {
        self.core.locations(index)
    }

    fn shift(&mut self, index: usize, shifts: &[f64]) {
        self.core.shift(index, shifts);
    }

    fn add_shifted(&self, block: &Block, shifts: &Table, logs: &mut [f64]) {
        add_for_values(self, block, &Gaussian::unshifted(block, shifts), logs);
    }

    fn derive(
        &self,
        block: &Block,
        shifts: &Table,
        weights: &Table,
        derivatives: &mut Table,
        sums: &mut [f64],
    ) {
        let values = Gaussian::unshifted(block, shifts);
        let block = block.with_values(&values);
        self.accumulate(&block, weights, sums);
        let (halves, present) = self.distances(&block);
        let precision = |(half, count): (&f64, usize)| {
            (self.degrees[0] + count as f64) / (self.degrees[0] - 2.0 * half)
        };
        let precisions = halves.line(0).iter().zip(present).map(precision);
        let weights: Vec<f64> =
            precisions.zip(weights.line(0)).map(|(u, weight)| u * weight).collect();
        self.core.write_residuals(&block, &weights, derivatives);
    }

    fn maximize_spread(&mut self, sums: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        self.maximize(sums, &frozen.and("means"))
    }

    fn precision(&self, index: usize) -> DMatrix<f64> {
        self.core.precision(index)
    }
}

evo_core::deserialize_checked! {
    StudentT { #[serde(flatten)] core: Gaussian, degrees: Vec<f64> } => Self::new(core, degrees)
}

impl Listed for StudentT {
    const ENTRY: Entry = Entry {
        names: &["student-t", "t"],
        about: "Measurements with outliers",
        support: Support::Continuous,
        is_joint: true,
        keys: &[
            ("covariance", KeyForm::Shape),
            ("means", KeyForm::Rows),
            ("covariances", KeyForm::Dependent),
            ("degrees", KeyForm::Numbers),
        ],
    };

    fn template(block: BlockShape) -> Result<Self> {
        Self::standard(block.columns, block.covariance)
    }

    fn estimates(&self) -> Vec<Estimate> {
        let mut estimates = self.core().estimates_named(["centre", "scale"]);
        estimates.push(
            Scope::Block
                .has("degrees of freedom", self.degrees().to_vec())
                .within(Bounds::Positive),
        );
        estimates
    }

    fn gaussian(&self) -> Option<&Gaussian> {
        Some(self.core())
    }
}
