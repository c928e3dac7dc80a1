use evo_core::random::Random;
use evo_core::simd::ln_in_place;
use evo_core::{Block, Error, Likelihood, Observations, Result, Table};
use nalgebra::DMatrix;

use super::link::{Link, Linked, add_present};
use super::listed::{BlockShape, Entry, Estimate, KeyForm, Listed, Scope};
use super::{Covariance, Gaussian};
use crate::{Bounds, Collapse, Family, Frozen, Parameters, Support, Visitor};

/// The Gaussian's names for its parameters, and this family's.
const NAMES: [(&str, &str); 2] = [("means", "log_means"), ("covariances", "log_variances")];

/// Positive measurements whose logs are Gaussian.
#[derive(Clone, Debug, PartialEq)]
pub struct Lognormal {
    logs: Gaussian,
}

impl Lognormal {
    /// Takes each type's mean and variance of the logs.
    pub fn new(log_means: &[f64], log_variances: &[f64]) -> Result<Self> {
        Error::check_shape("the number of variances", log_means.len(), log_variances.len())?;
        Ok(Self { logs: Gaussian::univariate(log_means, log_variances)? })
    }

    /// One type with standard normal logs: what a search needs to know the family.
    pub fn standard() -> Result<Self> {
        Ok(Self { logs: Gaussian::standard(1, Covariance::Diag)? })
    }

    /// Each type's mean of the logs.
    pub fn log_means(&self) -> Vec<f64> {
        self.logs.means().concat()
    }

    /// Each type's variance of the logs.
    pub fn log_variances(&self) -> Vec<f64> {
        self.logs.covariances()
    }
}

fn logs_of(block: &Block) -> Table {
    let mut logs = block.to_table();
    ln_in_place(logs.line_mut(0));
    logs
}

fn as_gaussian(frozen: &Frozen) -> Frozen {
    Frozen::new(NAMES.iter().filter(|(_, own)| frozen.contains(own)).map(|&(name, _)| name))
}

impl Likelihood for Lognormal {
    fn types(&self) -> usize {
        self.logs.types()
    }

    fn columns(&self) -> usize {
        1
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        let logs = logs_of(block);
        let block = block.with_values(&logs);
        self.logs.add_log_likelihoods(&block, table);
        (0..self.types())
            .for_each(|index| add_present(&block, table.line_mut(index), |_, log| -log));
    }

    fn check_domain(&self, data: &Observations, column: usize) -> Result<()> {
        super::check_above_zero(data, column, "lognormal")
    }
}

impl Parameters for Lognormal {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        let (mut means, mut variances) = (self.log_means(), self.log_variances());
        for (mean, variance) in means.iter_mut().zip(&variances) {
            visitor.real(NAMES[0].1, mean, variance.sqrt())?;
        }
        variances.iter_mut().try_for_each(|variance| visitor.positive(NAMES[1].1, variance))?;
        *self = Self::new(&means, &variances)?;
        Ok(())
    }
}

impl Family for Lognormal {
    fn statistics_len(&self) -> usize {
        self.logs.statistics_len()
    }

    fn accumulate(&self, block: &Block, weights: &Table, statistics: &mut [f64]) {
        self.logs.accumulate(&block.with_values(&logs_of(block)), weights, statistics);
    }

    fn maximize(&mut self, statistics: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        self.logs.maximize(statistics, &as_gaussian(frozen))
    }

    fn select(&mut self, types: &[usize]) {
        self.logs.select(types);
    }

    fn sample(&self, index: usize, rng: &mut Random, row: &mut [f64]) {
        self.logs.sample(index, rng, row);
        row[0] = row[0].exp().clamp(f64::MIN_POSITIVE, f64::MAX);
    }

    fn mean(&self, index: usize, _column: usize) -> f64 {
        (self.logs.mean(index, 0) + self.log_variances()[index] / 2.0).exp()
    }

    fn cdf(&self, index: usize, _column: usize, value: f64) -> f64 {
        if value > 0.0 { self.logs.cdf(index, 0, value.ln()) } else { 0.0 }
    }

    fn gradient(&self, statistics: &[f64]) -> Option<Vec<f64>> {
        let mut gradient = self.logs.gradient(statistics)?;
        // The Gaussian's coordinates are the logs of the standard deviations.
        gradient[self.types()..].iter_mut().for_each(|slope| *slope /= 2.0);
        Some(gradient)
    }

    fn adopt_scale(&mut self, means: &[f64], _deviations: &[f64]) -> Result<()> {
        let logs: Vec<f64> =
            means.iter().map(|&mean| if mean > 0.0 { mean.ln() } else { 0.0 }).collect();
        self.logs.adopt_scale(&logs, &[1.0])
    }

    fn spikes(&self, sizes: &[f64]) -> Vec<usize> {
        self.logs.spikes(sizes)
    }
}

impl Linked for Lognormal {
    fn link(&self) -> (Link, &'static str) {
        (Link::Identity, NAMES[0].1)
    }

    fn locations(&self, index: usize) -> Vec<f64> {
        self.logs.locations(index)
    }

    fn shift(&mut self, index: usize, shifts: &[f64]) {
        self.logs.shift(index, shifts);
    }

    fn add_shifted(&self, block: &Block, shifts: &Table, sums: &mut [f64]) {
        let logs = logs_of(block);
        let block = block.with_values(&logs);
        self.logs.add_shifted(&block, shifts, sums);
        add_present(&block, sums, |_, log| -log);
    }

    fn derive(
        &self,
        block: &Block,
        shifts: &Table,
        weights: &Table,
        derivatives: &mut Table,
        sums: &mut [f64],
    ) {
        self.logs.derive(&block.with_values(&logs_of(block)), shifts, weights, derivatives, sums);
    }

    fn maximize_spread(&mut self, sums: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        self.logs.maximize_spread(sums, &as_gaussian(frozen))
    }

    fn precision(&self, index: usize) -> DMatrix<f64> {
        self.logs.precision(index)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Lognormal {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map([(NAMES[0].1, self.log_means()), (NAMES[1].1, self.log_variances())])
    }
}

evo_core::deserialize_checked! {
    #[serde(deny_unknown_fields)]
    Lognormal { log_means: Vec<f64>, log_variances: Vec<f64> } => Self::new(&log_means, &log_variances)
}

impl Listed for Lognormal {
    const ENTRY: Entry = Entry {
        names: &["lognormal", "log-normal"],
        about: "Positive measurements whose logs are Gaussian",
        support: Support::Continuous,
        is_joint: false,
        keys: &[(NAMES[0].1, KeyForm::Numbers), (NAMES[1].1, KeyForm::Numbers)],
    };

    fn template(_: BlockShape) -> Result<Self> {
        Self::standard()
    }

    fn estimates(&self) -> Vec<Estimate> {
        let column = Scope::Column(0);
        vec![
            column
                .has("mean", (0..self.types()).map(|index| self.mean(index, 0)))
                .within(Bounds::Positive),
            column.has("mean of logs", self.log_means()),
            column.has("sd of logs", self.logs.deviations().concat()).within(Bounds::Positive),
        ]
    }
}
