use std::sync::LazyLock;

use evo_core::random::Random;
use evo_core::simd::map_in_place;
use evo_core::{Block, Error, Likelihood, Observations, Result, Table};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rand_distr::Distribution;
use statrs::function::factorial::ln_factorial;

use super::listed::{BlockShape, Entry, Estimate, KeyForm, Listed, Scope};
use super::special::{STIRLING_FROM, gamma_cdf, large_log_factorial};
use super::{linear, selected};
use crate::{Collapse, Family, Frozen, Parameters, Support, Visitor};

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
}

impl Likelihood for Poisson {
    fn types(&self) -> usize {
        self.rates.len()
    }

    fn columns(&self) -> usize {
        1
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        let mut features = linear::features(block.column(0));
        log_factorials(block, features.line_mut(2));
        let coefficients = |&rate: &f64| [-rate, if rate > 0.0 { rate.ln() } else { 0.0 }, -1.0];
        linear::add_combinations(&features, self.rates.iter().map(coefficients), table);
        for (index, _) in self.rates.iter().enumerate().filter(|&(_, &rate)| rate == 0.0) {
            let rows = table.line_mut(index).iter_mut().zip(block.column(0));
            rows.filter(|&(_, &count)| count > 0.0).for_each(|(log, _)| *log = f64::NEG_INFINITY);
        }
    }

    fn check_domain(&self, data: &Observations, column: usize) -> Result<()> {
        data.check_whole(column, Self::MAX_COUNT, "a count: a whole number from 0")
    }
}

/// Replaces counts, with 0 for the missing ones, by the logs of their factorials.
fn log_factorials(block: &Block, counts: &mut [f64]) {
    static SMALL: LazyLock<[f64; STIRLING_FROM]> =
        LazyLock::new(|| std::array::from_fn(|n| ln_factorial(n as u64)));
    let small = &*SMALL;
    if block.summaries()[0].max >= STIRLING_FROM as f64 {
        dispatch!(Level::new(), simd => map_in_place(simd, counts, #[inline(always)] |n| large_log_factorial(n.max(1.0))));
    }
    for (log, &count) in counts.iter_mut().zip(block.column(0)) {
        *log = small.get(count as u32 as usize).copied().unwrap_or(*log);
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
        row[0] =
            rand_distr::Poisson::new(self.rates[index]).map_or(0.0, |poisson| poisson.sample(rng));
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
        vec![Scope::Column(0).has("rate", self.rates.clone())]
    }
}
