use evo_core::random::Random;
use evo_core::simd::ln_in_place;
use evo_core::{Block, Error, Likelihood, Observations, Result, Table};
use nalgebra::DMatrix;
use rand_distr::Distribution;
use statrs::function::gamma::{digamma, inv_digamma, ln_gamma};

use super::link::{Link, Linked, add_for_values, add_present, exponentials, write_derivatives};
use super::listed::{BlockShape, Entry, Estimate, KeyForm, Listed, Scope};
use super::special::{gamma_cdf, shape_for_gap};
use super::{Gaussian, linear, selected};
use crate::{Bounds, Collapse, Family, Frozen, Parameters, Support, Visitor};

/// Below this, the gap between the log of the mean and the mean of the logs is rounding, and the values are tied.
const SMALLEST_GAP: f64 = 1e-11;

/// Positive, skewed measurements, with a shape and a scale for each type. The mean is their product.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Gamma {
    shapes: Vec<f64>,
    scales: Vec<f64>,
}

impl Gamma {
    /// Takes each type's shape and scale.
    pub fn new(shapes: impl Into<Vec<f64>>, scales: impl Into<Vec<f64>>) -> Result<Self> {
        let (shapes, scales) = (shapes.into(), scales.into());
        Error::check_size("shapes", shapes.len(), usize::MAX)?;
        Error::check_shape("the number of scales", shapes.len(), scales.len())?;
        Error::check_positive("shape", &shapes)?;
        Error::check_positive("scale", &scales)?;
        Ok(Self { shapes, scales })
    }

    /// One type with shape and scale 1: what a search needs to know the family.
    pub fn standard() -> Self {
        Self { shapes: vec![1.0], scales: vec![1.0] }
    }

    /// Each type's shape.
    pub fn shapes(&self) -> &[f64] {
        &self.shapes
    }

    /// Each type's scale.
    pub fn scales(&self) -> &[f64] {
        &self.scales
    }

    fn pairs(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        self.shapes.iter().copied().zip(self.scales.iter().copied())
    }
}

/// Presence, the value and its log.
fn features(block: &Block) -> Table {
    let mut features = linear::features(block.column(0));
    features
        .line_mut(2)
        .iter_mut()
        .for_each(|value| *value = if *value > 0.0 { *value } else { 1.0 });
    ln_in_place(features.line_mut(2));
    features
}

impl Likelihood for Gamma {
    fn types(&self) -> usize {
        self.shapes.len()
    }

    fn columns(&self) -> usize {
        1
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        let coefficients = |(shape, scale): (f64, f64)| {
            [-ln_gamma(shape) - shape * scale.ln(), -1.0 / scale, shape - 1.0]
        };
        linear::add_combinations(&features(block), self.pairs().map(coefficients), table);
    }

    fn check_domain(&self, data: &Observations, column: usize) -> Result<()> {
        super::check_above_zero(data, column, "gamma")
    }
}

impl Parameters for Gamma {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.shapes.iter_mut().try_for_each(|shape| visitor.positive("shapes", shape))?;
        self.scales.iter_mut().try_for_each(|scale| visitor.positive("scales", scale))
    }
}

impl Family for Gamma {
    fn statistics_len(&self) -> usize {
        3
    }

    fn accumulate(&self, block: &Block, weights: &Table, statistics: &mut [f64]) {
        weights.add_products(&features(block), statistics);
    }

    fn maximize(&mut self, statistics: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        let mut collapses = Vec::new();
        let types = statistics.as_chunks::<3>().0.iter().enumerate();
        for (index, &[weight, total, log_total]) in types.filter(|(_, sums)| sums[0] > 0.0) {
            let (mean, mean_log) = (total / weight, log_total / weight);
            let gap = mean.ln() - mean_log;
            match (frozen.contains("shapes"), frozen.contains("scales")) {
                (true, _) => {}
                (false, true) => {
                    self.shapes[index] = inv_digamma(mean_log - self.scales[index].ln())
                }
                (false, false) if gap > SMALLEST_GAP => self.shapes[index] = shape_for_gap(gap),
                (false, false) => collapses.push(Collapse { index, column: 0 }),
            }
            if !frozen.contains("scales") {
                self.scales[index] = mean / self.shapes[index];
            }
        }
        Ok(collapses)
    }

    fn select(&mut self, types: &[usize]) {
        (self.shapes, self.scales) = (selected(&self.shapes, types), selected(&self.scales, types));
    }

    fn sample(&self, index: usize, rng: &mut Random, row: &mut [f64]) {
        let gamma = rand_distr::Gamma::new(self.shapes[index], self.scales[index]);
        row[0] = gamma.map_or(0.0, |gamma| gamma.sample(rng)).max(f64::MIN_POSITIVE);
    }

    fn mean(&self, index: usize, _column: usize) -> f64 {
        self.shapes[index] * self.scales[index]
    }

    fn cdf(&self, index: usize, _column: usize, value: f64) -> f64 {
        gamma_cdf(self.shapes[index], value / self.scales[index])
    }

    fn gradient(&self, statistics: &[f64]) -> Option<Vec<f64>> {
        let types = self.pairs().zip(statistics.as_chunks().0);
        let by_shape = types
            .clone()
            .map(|((a, scale), [weight, _, logs])| a * (logs - weight * (digamma(a) + scale.ln())));
        let by_scale = types.map(|((a, scale), [weight, total, _])| total / scale - weight * a);
        Some(by_shape.chain(by_scale).collect())
    }

    fn spikes(&self, sizes: &[f64]) -> Vec<usize> {
        // On a log scale a narrow gamma is a Gaussian with variance 1 / shape.
        Gaussian::spikes_among(
            self.pairs().map(|(shape, scale)| [(shape * scale).ln(), shape.recip()]),
            sizes,
        )
    }

    fn adopt_scale(&mut self, means: &[f64], _deviations: &[f64]) -> Result<()> {
        for &mean in means.iter().filter(|&&mean| mean > 0.0) {
            self.scales = self.shapes.iter().map(|shape| mean / shape).collect();
        }
        Ok(())
    }
}

/// The block's values, as they would be at the predictors' centres.
fn unshifted(block: &Block, shifts: &Table) -> Table {
    let mut values = block.to_table();
    let cells = values.line_mut(0).iter_mut().zip(exponentials(0.0, shifts));
    cells.for_each(|(value, factor)| *value = (*value / factor).clamp(f64::MIN_POSITIVE, f64::MAX));
    values
}

impl Linked for Gamma {
    fn link(&self) -> (Link, &'static str) {
        (Link::Log, "scales")
    }

    fn locations(&self, index: usize) -> Vec<f64> {
        vec![self.mean(index, 0).ln()]
    }

    fn shift(&mut self, index: usize, shifts: &[f64]) {
        self.scales[index] =
            (self.scales[index] * shifts[0].exp()).clamp(f64::MIN_POSITIVE, f64::MAX);
    }

    fn add_shifted(&self, block: &Block, shifts: &Table, logs: &mut [f64]) {
        add_for_values(self, block, &unshifted(block, shifts), logs);
        add_present(block, logs, |row, _| -shifts.line(0)[row]);
    }

    fn derive(
        &self,
        block: &Block,
        shifts: &Table,
        weights: &Table,
        derivatives: &mut Table,
        sums: &mut [f64],
    ) {
        let (values, inverse) = (unshifted(block, shifts), self.mean(0, 0).recip());
        let block = block.with_values(&values);
        self.accumulate(&block, weights, sums);
        write_derivatives(&block, weights, derivatives, |_, y| [y * inverse - 1.0, y * inverse]);
    }

    /// The shape moves at a fixed mean, which it says nothing about.
    fn maximize_spread(&mut self, sums: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        if frozen.contains("scales") {
            return self.maximize(sums, frozen);
        }
        let mut collapses = Vec::new();
        let types =
            sums.as_chunks::<3>().0.iter().enumerate().filter(|_| !frozen.contains("shapes"));
        for (index, &[weight, total, log_total]) in types.filter(|(_, sums)| sums[0] > 0.0) {
            let mean = self.mean(index, 0);
            match (total / mean - log_total) / weight + mean.ln() - 1.0 {
                gap if gap > SMALLEST_GAP => self.shapes[index] = shape_for_gap(gap),
                _ => collapses.push(Collapse { index, column: 0 }),
            }
            self.scales[index] = mean / self.shapes[index];
        }
        Ok(collapses)
    }

    fn precision(&self, index: usize) -> DMatrix<f64> {
        DMatrix::from_element(1, 1, self.shapes[index])
    }
}

evo_core::deserialize_checked! {
    #[serde(deny_unknown_fields)]
    Gamma { shapes: Vec<f64>, scales: Vec<f64> } => Self::new(shapes, scales)
}

impl Listed for Gamma {
    const ENTRY: Entry = Entry {
        names: &["gamma"],
        about: "Positive, skewed measurements",
        support: Support::Continuous,
        is_joint: false,
        keys: &[("shapes", KeyForm::Numbers), ("scales", KeyForm::Numbers)],
    };

    fn template(_: BlockShape) -> Result<Self> {
        Ok(Self::standard())
    }

    fn estimates(&self) -> Vec<Estimate> {
        let (column, types) = (Scope::Column(0), 0..self.shapes.len());
        [
            column.has("mean", types.map(|index| self.mean(index, 0))),
            column.has("shape", self.shapes.clone()),
            column.has("scale", self.scales.clone()),
        ]
        .map(|estimate| estimate.within(Bounds::Positive))
        .into()
    }
}
