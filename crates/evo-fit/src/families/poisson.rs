use evo_core::random::Random;
use evo_core::{Block, Error, Likelihood, Observations, Result, Table};
use rand_distr::Distribution;

use super::link::{Link, Linked, add_present, exponentials, write_derivatives};
use super::listed::{BlockShape, Entry, Estimate, KeyForm, Listed, Scope};
use super::special::{gamma_cdf, log_factorials};
use super::{linear, selected};
use crate::{Bounds, Collapse, Family, Frozen, Parameters, Support, Visitor};

/// Counts, with a rate for each type.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Poisson {
    rates: Vec<f64>,
}

impl Poisson {
    /// The largest count and rate: 2⁵³, up to which floats hold every whole number.
    pub const MAX_COUNT: f64 = (1u64 << 53) as f64;

    /// Takes each type's rate.
    pub fn new(rates: impl Into<Vec<f64>>) -> Result<Self> {
        let rates = rates.into();
        Error::check_size("rates", rates.len(), usize::MAX)?;
        Error::check_each("rate", &rates, "from 0 to 2^53", |rate| {
            (0.0..=Self::MAX_COUNT).contains(&rate)
        })?;
        Ok(Self { rates })
    }

    /// One type with rate 1: what a search needs to know the family.
    pub fn standard() -> Self {
        Self { rates: vec![1.0] }
    }

    /// Each type's rate.
    pub fn rates(&self) -> &[f64] {
        &self.rates
    }

    /// Presence, the count and the log of its factorial.
    pub(super) fn features(block: &Block) -> Table {
        let mut features = linear::features(block.column(0));
        let logs = log_factorials(features.line(1), block.summaries()[0].max);
        features.line_mut(2).copy_from_slice(&logs);
        features
    }

    /// A type with rate 0 has only counts of 0.
    pub(super) fn rule_out_counts(rates: &[f64], block: &Block, table: &mut Table) {
        for index in (0..rates.len()).filter(|&index| rates[index] == 0.0) {
            linear::rule_out(block.column(0), table.line_mut(index));
        }
    }

    pub(super) fn draw(rate: f64, rng: &mut Random) -> f64 {
        rand_distr::Poisson::new(rate.min(Self::MAX_COUNT))
            .map_or(0.0, |poisson| poisson.sample(rng))
    }

    pub(super) fn shifted(rate: f64, shift: f64) -> f64 {
        (rate.ln() + shift).exp().min(Self::MAX_COUNT)
    }
}

impl Likelihood for Poisson {
    fn types(&self) -> usize {
        self.rates.len()
    }

    fn columns(&self) -> usize {
        1
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        let features = Self::features(block);
        let coefficients = |&rate: &f64| [-rate, if rate > 0.0 { rate.ln() } else { 0.0 }, -1.0];
        linear::add_combinations(&features, self.rates.iter().map(coefficients), table);
        Self::rule_out_counts(&self.rates, block, table);
    }

    fn check_domain(&self, data: &Observations, column: usize) -> Result<()> {
        data.check_whole(column, Self::MAX_COUNT, "a count: a whole number from 0")
    }
}

impl Parameters for Poisson {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.rates.iter_mut().try_for_each(|rate| visitor.positive("rates", rate))
    }
}

impl Family for Poisson {
    fn statistics_len(&self) -> usize {
        2
    }

    fn accumulate(&self, block: &Block, weights: &Table, statistics: &mut [f64]) {
        let mut features = linear::features(block.column(0));
        features.reshape(2, block.rows());
        weights.add_products(&features, statistics);
    }

    fn maximize(&mut self, statistics: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        for (rate, &[weight, total]) in self.rates.iter_mut().zip(statistics.as_chunks().0) {
            if weight > 0.0 && !frozen.contains("rates") {
                *rate = total / weight;
            }
        }
        Ok(Vec::new())
    }

    fn select(&mut self, types: &[usize]) {
        self.rates = selected(&self.rates, types);
    }

    fn sample(&self, index: usize, rng: &mut Random, row: &mut [f64]) {
        row[0] = Self::draw(self.rates[index], rng);
    }

    fn mean(&self, index: usize, _column: usize) -> f64 {
        self.rates[index]
    }

    fn cdf(&self, index: usize, _column: usize, value: f64) -> f64 {
        if value < 0.0 { 0.0 } else { 1.0 - gamma_cdf(value.floor() + 1.0, self.rates[index]) }
    }

    fn support(&self, _column: usize) -> Support {
        Support::Counts
    }

    fn gradient(&self, statistics: &[f64]) -> Option<Vec<f64>> {
        let types = self.rates.iter().zip(statistics.as_chunks().0);
        Some(types.map(|(rate, [weight, total])| total - rate * weight).collect())
    }

    fn adopt_scale(&mut self, means: &[f64], _deviations: &[f64]) -> Result<()> {
        means.iter().filter(|&&mean| mean > 0.0).for_each(|&mean| self.rates.fill(mean));
        Ok(())
    }
}

impl Linked for Poisson {
    fn link(&self) -> (Link, &'static str) {
        (Link::Log, "rates")
    }

    fn locations(&self, index: usize) -> Vec<f64> {
        vec![self.rates[index].ln()]
    }

    fn shift(&mut self, index: usize, shifts: &[f64]) {
        self.rates[index] = Self::shifted(self.rates[index], shifts[0]);
    }

    fn add_shifted(&self, block: &Block, shifts: &Table, logs: &mut [f64]) {
        let (features, log_rate) =
            (Self::features(block), self.rates[0].max(f64::MIN_POSITIVE).ln());
        let (means, shifts, factorials) =
            (exponentials(log_rate, shifts), shifts.line(0), features.line(2));
        add_present(block, logs, |row, y| {
            y * (log_rate + shifts[row]) - means[row] - factorials[row]
        });
    }

    fn derive(
        &self,
        block: &Block,
        shifts: &Table,
        weights: &Table,
        derivatives: &mut Table,
        sums: &mut [f64],
    ) {
        let means = exponentials(self.rates[0].ln(), shifts);
        sums[1] +=
            write_derivatives(block, weights, derivatives, |row, y| [y - means[row], means[row]]);
    }
}

evo_core::deserialize_checked! {
    #[serde(deny_unknown_fields)]
    Poisson { rates: Vec<f64> } => Self::new(rates)
}

impl Listed for Poisson {
    const ENTRY: Entry = Entry {
        names: &["poisson"],
        about: "Counts",
        support: Support::Counts,
        is_joint: false,
        keys: &[("rates", KeyForm::Numbers)],
    };

    fn template(_: BlockShape) -> Result<Self> {
        Ok(Self::standard())
    }

    fn estimates(&self) -> Vec<Estimate> {
        vec![Scope::Column(0).has("rate", self.rates.clone()).within(Bounds::Positive)]
    }
}
