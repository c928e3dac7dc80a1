use evo_core::random::Random;
use evo_core::simd::{add, ln_in_place};
use evo_core::{Block, Error, Likelihood, Observations, Result, Table};
use nalgebra::DMatrix;

use super::link::{Link, Linked};
use super::listed::{BlockShape, Entry, Estimate, KeyForm, Listed, Scope};
use super::{Covariance, Gaussian};
use crate::{Bounds, Collapse, Family, Frozen, Parameters, Support, Visitor};

/// Measurements that are jointly Gaussian once some of them, which are positive, are taken as logs.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "stored::Stored"))]
pub struct Lognormal {
    logs: Vec<bool>,
    #[cfg_attr(feature = "serde", serde(flatten))]
    gaussian: Gaussian,
}

impl Lognormal {
    /// One column, with each type's mean and variance of the logs.
    pub fn new(log_means: &[f64], log_variances: &[f64]) -> Result<Self> {
        Error::check_shape("the number of variances", log_means.len(), log_variances.len())?;
        Self::joint(Gaussian::univariate(log_means, log_variances)?, [true])
    }

    /// `logs` says of each column whether the Gaussian describes its logs, or the values themselves.
    pub fn joint(gaussian: Gaussian, logs: impl Into<Vec<bool>>) -> Result<Self> {
        let logs = logs.into();
        Error::check_shape("the length of `logs`", gaussian.columns(), logs.len())?;
        Ok(Self { logs, gaussian })
    }

    /// One type with standard normal logs: what a search needs to know the family.
    pub fn standard() -> Result<Self> {
        Self::new(&[0.0], &[1.0])
    }

    /// The distribution of the logs, and of the other columns beside them.
    pub fn of_logs(&self) -> &Gaussian {
        &self.gaussian
    }

    /// The errors that are stored beside `log_variances` are in the logs of those, where a Gaussian's are in the logs of deviations.
    fn has_plain_variances(&self) -> bool {
        self.columns() == 1 && self.gaussian.shape() == Covariance::Diag
    }

    fn logged_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.logs.len()).filter(|&column| self.logs[column])
    }

    fn logs_of(&self, block: &Block) -> Table {
        let mut values = block.to_table();
        self.logged_columns().for_each(|column| ln_in_place(values.line_mut(column)));
        values
    }

    /// For each row, what turns a log density of its logs into one of its values.
    fn log_jacobians(&self, logs: &Block) -> Table {
        let mut sums = Table::new(1, logs.rows());
        for column in self.logged_columns() {
            for (sum, log) in sums.line_mut(0).iter_mut().zip(logs.column(column)) {
                *sum -= if log.is_nan() { 0.0 } else { *log };
            }
        }
        sums
    }
}

impl Likelihood for Lognormal {
    fn types(&self) -> usize {
        self.gaussian.types()
    }

    fn columns(&self) -> usize {
        self.logs.len()
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        let logs = self.logs_of(block);
        let block = block.with_values(&logs);
        self.gaussian.add_log_likelihoods(&block, table);
        let jacobians = self.log_jacobians(&block);
        (0..self.types()).for_each(|index| add(table.line_mut(index), jacobians.line(0)));
    }

    fn check_domain(&self, data: &Observations, first_column: usize) -> Result<()> {
        self.gaussian.check_domain(data, first_column)?;
        self.logged_columns().try_for_each(|column| {
            super::check_above_zero(data, first_column + column, "lognormal")
        })
    }
}

impl Parameters for Lognormal {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        if !self.has_plain_variances() {
            return self.gaussian.visit(visitor);
        }
        let (mut means, mut variances) =
            (self.gaussian.means().concat(), self.gaussian.covariances());
        for (mean, variance) in means.iter_mut().zip(&variances) {
            visitor.real("means", mean, variance.sqrt())?;
        }
        variances.iter_mut().try_for_each(|variance| visitor.positive("covariances", variance))?;
        self.gaussian = Gaussian::new(self.gaussian.shape(), means.as_chunks::<1>().0, &variances)?;
        Ok(())
    }
}

impl Family for Lognormal {
    fn statistics_len(&self) -> usize {
        self.gaussian.statistics_len()
    }

    fn accumulate(&self, block: &Block, weights: &Table, statistics: &mut [f64]) {
        self.gaussian.accumulate(&block.with_values(&self.logs_of(block)), weights, statistics);
    }

    fn maximize(&mut self, statistics: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        self.gaussian.maximize(statistics, frozen)
    }

    fn select(&mut self, types: &[usize]) {
        self.gaussian.select(types);
    }

    fn sample(&self, index: usize, rng: &mut Random, row: &mut [f64]) {
        self.gaussian.sample(index, rng, row);
        for column in self.logged_columns() {
            row[column] = row[column].exp().clamp(f64::MIN_POSITIVE, f64::MAX);
        }
    }

    fn mean(&self, index: usize, column: usize) -> f64 {
        let mean = self.gaussian.mean(index, column);
        match self.logs[column] {
            true => (mean + self.gaussian.variance(index, column) / 2.0).exp(),
            false => mean,
        }
    }

    fn cdf(&self, index: usize, column: usize, value: f64) -> f64 {
        match self.logs[column] {
            true if value <= 0.0 => 0.0,
            true => self.gaussian.cdf(index, column, value.ln()),
            false => self.gaussian.cdf(index, column, value),
        }
    }

    fn takes_logs(&self, column: usize) -> bool {
        self.logs[column]
    }

    fn gradient(&self, statistics: &[f64]) -> Option<Vec<f64>> {
        let mut gradient = self.gaussian.gradient(statistics)?;
        if self.has_plain_variances() {
            gradient[self.types()..].iter_mut().for_each(|slope| *slope /= 2.0);
        }
        Some(gradient)
    }

    fn adopt_scale(&mut self, means: &[f64], deviations: &[f64]) -> Result<()> {
        let (mut means, mut deviations) = (means.to_vec(), deviations.to_vec());
        let columns = means.iter_mut().zip(&mut deviations).zip(&self.logs);
        for ((mean, deviation), _) in columns.filter(|(_, is_log)| **is_log) {
            (*mean, *deviation) = (if *mean > 0.0 { mean.ln() } else { 0.0 }, 1.0);
        }
        self.gaussian.adopt_scale(&means, &deviations)
    }

    fn spikes(&self, sizes: &[f64]) -> Vec<usize> {
        self.gaussian.spikes(sizes)
    }
}

impl Linked for Lognormal {
    fn link(&self) -> (Link, &'static str) {
        self.gaussian.link()
    }

    fn locations(&self, index: usize) -> Vec<f64> {
        self.gaussian.locations(index)
    }

    fn shift(&mut self, index: usize, shifts: &[f64]) {
        self.gaussian.shift(index, shifts);
    }

    fn add_shifted(&self, block: &Block, shifts: &Table, sums: &mut [f64]) {
        let logs = self.logs_of(block);
        let block = block.with_values(&logs);
        self.gaussian.add_shifted(&block, shifts, sums);
        add(sums, self.log_jacobians(&block).line(0));
    }

    fn derive(
        &self,
        block: &Block,
        shifts: &Table,
        weights: &Table,
        derivatives: &mut Table,
        sums: &mut [f64],
    ) {
        let logs = self.logs_of(block);
        self.gaussian.derive(&block.with_values(&logs), shifts, weights, derivatives, sums);
    }

    fn maximize_spread(&mut self, sums: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        self.gaussian.maximize_spread(sums, frozen)
    }

    fn precision(&self, index: usize) -> DMatrix<f64> {
        self.gaussian.precision(index)
    }
}

#[cfg(feature = "serde")]
mod stored {
    use evo_core::{Error, Likelihood, Reason, Result};

    use super::Lognormal;
    use crate::families::gaussian::{Covariance, Nested};

    /// A Gaussian's keys and `logs` or, for one column, two lists.
    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    pub struct Stored {
        logs: Option<Vec<bool>>,
        log_means: Option<Vec<f64>>,
        log_variances: Option<Vec<f64>>,
        covariance: Option<Covariance>,
        means: Option<Vec<Vec<f64>>>,
        covariances: Option<Nested>,
    }

    impl TryFrom<Stored> for Lognormal {
        type Error = Error;

        fn try_from(keys: Stored) -> Result<Self> {
            match (keys.means, keys.covariances, keys.log_means, keys.log_variances) {
                (Some(means), Some(covariances), None, None) => {
                    let gaussian = covariances.with_means(keys.covariance.unwrap_or_default(), &means)?;
                    let logs = keys.logs.unwrap_or_else(|| vec![true; gaussian.columns()]);
                    Self::joint(gaussian, logs)
                }
                (None, None, Some(means), Some(variances))
                    if keys.logs.is_none() && keys.covariance.is_none() =>
                {
                    Self::new(&means, &variances)
                }
                _ => Err(Reason::Malformed.error(
                    "a lognormal needs either `means` and `covariances`, or only `log_means` and `log_variances`",
                )),
            }
        }
    }
}

impl Listed for Lognormal {
    const ENTRY: Entry = Entry {
        names: &["lognormal", "log-normal"],
        about: "Positive measurements whose logs are Gaussian",
        support: Support::Continuous,
        is_joint: true,
        keys: &[
            ("logs", KeyForm::Dependent),
            ("covariance", KeyForm::Shape),
            ("means", KeyForm::Rows),
            ("covariances", KeyForm::Dependent),
            ("log_means", KeyForm::Numbers),
            ("log_variances", KeyForm::Numbers),
        ],
    };

    fn template(block: BlockShape) -> Result<Self> {
        Self::joint(Gaussian::template(block)?, vec![true; block.columns])
    }

    fn estimates(&self) -> Vec<Estimate> {
        let mut estimates = Vec::new();
        for estimate in self.gaussian.estimates() {
            let name = match (estimate.scope, estimate.name) {
                (Scope::Column(column), "mean") if self.logs[column] => {
                    let means = (0..self.types()).map(|index| self.mean(index, column));
                    estimates.push(estimate.scope.has("mean", means).within(Bounds::Positive));
                    "mean of logs"
                }
                (Scope::Column(column), _) if self.logs[column] => "sd of logs",
                (Scope::Pair(pair), _) if pair.iter().any(|&column| self.logs[column]) => {
                    "correlation with logs"
                }
                (_, name) => name,
            };
            estimates.push(Estimate { name, ..estimate });
        }
        estimates
    }
}
