use evo_core::random::Random;
use evo_core::simd::{add, dot, ln_1p_in_place};
use evo_core::{Block, Error, Likelihood, Observations, Result, Table};
use rand_distr::Distribution;

use super::link::{Link, Linked, add_present, exponentials, write_derivatives};
use super::listed::{BlockShape, Entry, Estimate, KeyForm, Listed, Scope};
use super::special::{beta_cdf, gamma_cdf};
use super::{Poisson, linear, rising, selected};
use crate::{Bounds, Collapse, Family, Frozen, Parameters, Support, Visitor};

/// A fit leaves the variance this share above the Poisson's. Closer, the dispersion's curvature is lost in rounding.
const LEAST_EXCESS: f64 = 1e-7;

/// The largest dispersion, at which almost every count is 0.
const MOST_DISPERSION: f64 = 1e8;

/// The most that one step changes the log of a dispersion, since its curvature holds only nearby.
const LONGEST_STEP: f64 = 2.0;

/// Counts that vary more than a Poisson's: the variance is mean + dispersion × mean².
#[doc(alias("overdispersed", "gamma-Poisson", "NB2"))]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct NegativeBinomial {
    rates: Vec<f64>,
    dispersions: Vec<f64>,
}

impl NegativeBinomial {
    /// Takes each type's mean and dispersion. R's `size` is one over the dispersion.
    pub fn new(rates: impl Into<Vec<f64>>, dispersions: impl Into<Vec<f64>>) -> Result<Self> {
        let (rates, dispersions) = (Poisson::new(rates)?.rates().to_vec(), dispersions.into());
        Error::check_shape("the number of dispersions", rates.len(), dispersions.len())?;
        let is_valid = |dispersion| (1e-100..=MOST_DISPERSION).contains(&dispersion);
        Error::check_each("dispersion", &dispersions, "from 1e-100 to 1e8", is_valid)?;
        Ok(Self { rates, dispersions })
    }

    /// One type with mean and dispersion 1: what a search needs to know the family.
    pub fn standard() -> Self {
        Self { rates: vec![1.0], dispersions: vec![1.0] }
    }

    /// Each type's mean.
    pub fn rates(&self) -> &[f64] {
        &self.rates
    }

    /// Each type's dispersion.
    pub fn dispersions(&self) -> &[f64] {
        &self.dispersions
    }

    /// A type's score of the log of its mean, and the first two derivatives in the log of its dispersion.
    fn derivatives(
        &self,
        index: usize,
        &[weight, total, score, slope, bend]: &[f64; 5],
    ) -> [f64; 3] {
        let (rate, dispersion) = (self.rates[index], self.dispersions[index]);
        let excess = dispersion * rate;
        let [more_slope, more_bend] = mean_terms(dispersion, excess, excess.ln_1p(), weight, total);
        [score + (total - weight * rate) / (1.0 + excess), slope + more_slope, bend + more_bend]
    }

    fn least_dispersion(&self, index: usize) -> f64 {
        LEAST_EXCESS / self.rates[index].max(1.0)
    }
}

/// The first two derivatives in ln α of −(y + 1/α) ln(1 + αμ), summed over rows with one excess αμ.
fn mean_terms(dispersion: f64, excess: f64, log: f64, weight: f64, total: f64) -> [f64; 2] {
    let (size, share) = (weight / dispersion, excess / (1.0 + excess));
    let pull = (total + size) * share;
    [size * log - pull, size * (2.0 * share - log) - pull / (1.0 + excess)]
}

impl Likelihood for NegativeBinomial {
    fn types(&self) -> usize {
        self.rates.len()
    }

    fn columns(&self) -> usize {
        1
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        let features = Poisson::features(block);
        let coefficients = |(&rate, dispersion): (&f64, &f64)| {
            let log = (dispersion * rate).ln_1p();
            [-log / dispersion, if rate > 0.0 { rate.ln() - log } else { 0.0 }, -1.0]
        };
        linear::add_combinations(
            &features,
            self.rates.iter().zip(&self.dispersions).map(coefficients),
            table,
        );
        let most = block.summaries()[0].max;
        for (index, dispersion) in self.dispersions.iter().enumerate() {
            add(
                table.line_mut(index),
                &rising::logs_of_counts(dispersion.recip(), features.line(1), most),
            );
        }
        Poisson::rule_out_counts(&self.rates, block, table);
    }

    fn check_domain(&self, data: &Observations, column: usize) -> Result<()> {
        Poisson::standard().check_domain(data, column)
    }
}

impl Parameters for NegativeBinomial {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.rates.iter_mut().try_for_each(|rate| visitor.positive("rates", rate))?;
        for index in 0..self.types() {
            let least = self.least_dispersion(index);
            visitor.positive_within(
                "dispersions",
                &mut self.dispersions[index],
                least..=MOST_DISPERSION,
            )?;
        }
        Ok(())
    }
}

impl Family for NegativeBinomial {
    fn statistics_len(&self) -> usize {
        5
    }

    /// The weight and the total, and the terms of `derivatives` that do not follow from those.
    fn accumulate(&self, block: &Block, weights: &Table, statistics: &mut [f64]) {
        let (features, most) = (linear::features(block.column(0)), block.summaries()[0].max);
        for (index, sums) in statistics.chunks_mut(5).enumerate() {
            let (weights, counts) = (weights.line(index), features.line(1));
            let [slope, bend] =
                rising::slopes(self.dispersions[index].recip(), counts, most, weights);
            add(sums, &[dot(weights, features.line(0)), dot(weights, counts), 0.0, slope, bend]);
        }
    }

    /// The dispersion has no sufficient sums, and takes one step of Newton's method.
    fn maximize(&mut self, statistics: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        for (index, sums) in statistics.as_chunks().0.iter().enumerate() {
            if sums[0] > 0.0 && !frozen.contains("rates") {
                self.rates[index] = sums[1] / sums[0];
            }
            let [_, slope, bend] = self.derivatives(index, sums);
            if slope == 0.0 || frozen.contains("dispersions") {
                continue;
            }
            // Upwards the step is in the dispersion itself, which can leave the Poisson at once.
            let step = match slope > 0.0 {
                true if slope > bend => (slope / (slope - bend)).ln_1p(),
                false if bend < 0.0 => slope / -bend,
                _ => slope.signum(),
            };
            let old = self.dispersions[index];
            let most = (old * LONGEST_STEP.exp()).max(self.rates[index].max(1.0).recip());
            let new = (old * step.max(-LONGEST_STEP).exp()).min(most.min(MOST_DISPERSION));
            self.dispersions[index] = new.max(self.least_dispersion(index));
        }
        Ok(Vec::new())
    }

    fn select(&mut self, types: &[usize]) {
        self.rates = selected(&self.rates, types);
        self.dispersions = selected(&self.dispersions, types);
    }

    fn sample(&self, index: usize, rng: &mut Random, row: &mut [f64]) {
        let dispersion = self.dispersions[index];
        let factor = rand_distr::Gamma::new(dispersion.recip(), dispersion)
            .map_or(1.0, |gamma| gamma.sample(rng));
        row[0] = Poisson::draw(factor * self.rates[index], rng);
    }

    fn mean(&self, index: usize, _column: usize) -> f64 {
        self.rates[index]
    }

    fn cdf(&self, index: usize, _column: usize, value: f64) -> f64 {
        /// Below this excess of variance the Poisson's is the more exact.
        const POISSON: f64 = 1e-6;
        let (rate, dispersion) = (self.rates[index], self.dispersions[index]);
        match dispersion * rate {
            _ if value < 0.0 => 0.0,
            ..POISSON => 1.0 - gamma_cdf(value.floor() + 1.0, rate),
            excess => beta_cdf(dispersion.recip(), value.floor() + 1.0, (1.0 + excess).recip()),
        }
    }

    fn support(&self, _column: usize) -> Support {
        Support::Counts
    }

    fn gradient(&self, statistics: &[f64]) -> Option<Vec<f64>> {
        let types = statistics
            .as_chunks()
            .0
            .iter()
            .enumerate()
            .map(|(index, sums)| self.derivatives(index, sums));
        Some(types.clone().map(|all| all[0]).chain(types.map(|all| all[1])).collect())
    }

    /// By the moments, from where Newton's method has a short way.
    fn adopt_scale(&mut self, means: &[f64], deviations: &[f64]) -> Result<()> {
        if let (&[mean], &[deviation]) = (means, deviations)
            && mean > 0.0
        {
            self.rates.fill(mean);
            self.dispersions
                .fill(((deviation.powi(2) / mean - 1.0).max(0.1) / mean).min(MOST_DISPERSION));
        }
        Ok(())
    }
}

impl NegativeBinomial {
    /// The first type's mean in each row, and ln(1 + dispersion × mean).
    fn shifted_means(&self, shifts: &Table) -> [Vec<f64>; 2] {
        let means = exponentials(self.rates[0].ln(), shifts);
        let mut logs: Vec<f64> = means.iter().map(|mean| self.dispersions[0] * mean).collect();
        ln_1p_in_place(&mut logs);
        [means, logs]
    }
}

impl Linked for NegativeBinomial {
    fn link(&self) -> (Link, &'static str) {
        (Link::Log, "rates")
    }

    fn locations(&self, index: usize) -> Vec<f64> {
        vec![self.rates[index].ln()]
    }

    fn shift(&mut self, index: usize, shifts: &[f64]) {
        self.rates[index] = Poisson::shifted(self.rates[index], shifts[0]);
    }

    fn add_shifted(&self, block: &Block, shifts: &Table, logs: &mut [f64]) {
        let (features, size) = (Poisson::features(block), self.dispersions[0].recip());
        let (log_rate, [_, widths]) =
            (self.rates[0].max(f64::MIN_POSITIVE).ln(), self.shifted_means(shifts));
        add(logs, &rising::logs_of_counts(size, features.line(1), block.summaries()[0].max));
        let (shifts, factorials) = (shifts.line(0), features.line(2));
        add_present(block, logs, |row, y| {
            y * (log_rate + shifts[row]) - (y + size) * widths[row] - factorials[row]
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
        let (dispersion, [means, logs]) = (self.dispersions[0], self.shifted_means(shifts));
        sums[2] += write_derivatives(block, weights, derivatives, |row, y| {
            let damping = (1.0 + dispersion * means[row]).recip();
            [(y - means[row]) * damping, means[row] * damping * (1.0 + dispersion * y) * damping]
        });
        let (features, weights) = (linear::features(block.column(0)), weights.line(0));
        let (present, counts) = (features.line(0), features.line(1));
        let mut own = rising::slopes(dispersion.recip(), counts, block.summaries()[0].max, weights);
        for (row, weight) in weights.iter().enumerate() {
            add(
                &mut own,
                &mean_terms(
                    dispersion,
                    dispersion * means[row],
                    logs[row],
                    weight * present[row],
                    weight * counts[row],
                ),
            );
        }
        add(&mut sums[3..], &own);
    }

    fn maximize_spread(&mut self, sums: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        self.maximize(sums, frozen)
    }
}

evo_core::deserialize_checked! {
    #[serde(deny_unknown_fields)]
    NegativeBinomial { rates: Vec<f64>, dispersions: Vec<f64> } => Self::new(rates, dispersions)
}

impl Listed for NegativeBinomial {
    const ENTRY: Entry = Entry {
        names: &["negative-binomial", "negbin", "nbinom"],
        about: "Counts that vary more than a Poisson's",
        support: Support::Counts,
        is_joint: false,
        keys: &[("rates", KeyForm::Numbers), ("dispersions", KeyForm::Numbers)],
    };

    fn template(_: BlockShape) -> Result<Self> {
        Ok(Self::standard())
    }

    fn estimates(&self) -> Vec<Estimate> {
        let all = [("mean", &self.rates), ("dispersion", &self.dispersions)];
        all.map(|(name, values)| {
            Scope::Column(0).has(name, values.clone()).within(Bounds::Positive)
        })
        .into()
    }
}
