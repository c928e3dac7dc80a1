use std::borrow::Cow;

use super::{Fitness, checked_logs};
use crate::{Error, Likelihood, LogSimplex, Observations, Result};

/// The same fitness in every generation.
#[derive(Clone, Debug, PartialEq)]
pub struct Constant(Vec<f64>);

impl Constant {
    /// Takes each type's fitness.
    pub fn new(fitness: impl Into<Vec<f64>>) -> Result<Self> {
        Self::from_logs(checked_logs(fitness.into())?)
    }

    /// Makes each type's fitness exp(intensity × payoff), which allows negative payoffs.
    pub fn exponential(payoffs: &[f64], intensity: f64) -> Result<Self> {
        Error::check_finite("the payoff of type", payoffs)?;
        Error::check_non_negative("the selection intensity", &[intensity])?;
        Self::from_logs(payoffs.iter().map(|payoff| intensity * payoff).collect::<Vec<f64>>())
    }

    /// Takes each type's log fitness.
    pub fn from_logs(log_fitness: impl Into<Vec<f64>>) -> Result<Self> {
        let logs = log_fitness.into();
        check_logs(&logs)?;
        Ok(Self(logs))
    }

    /// Each type's log fitness.
    pub fn logs(&self) -> &[f64] {
        &self.0
    }
}

impl Fitness for Constant {
    fn log_fitness(&self, _generation: usize, _population: &LogSimplex) -> Result<Cow<'_, [f64]>> {
        Ok(self.logs().into())
    }

    fn depends_on_frequencies(&self) -> bool {
        false
    }
}

/// A fitness for each generation in turn: a changing environment.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    logs: Vec<f64>,
    types: usize,
}

impl Series {
    /// Takes a row of fitness values for each generation.
    pub fn new(rows: &[impl AsRef<[f64]>]) -> Result<Self> {
        let logs: Result<Vec<_>> =
            rows.iter().map(|row| checked_logs(row.as_ref().to_vec())).collect();
        Self::from_logs(&logs?)
    }

    /// Takes a row of log fitness values for each generation.
    pub fn from_logs(rows: &[impl AsRef<[f64]>]) -> Result<Self> {
        let types = rows.first().ok_or_else(|| Error::empty("generations"))?.as_ref().len();
        for row in rows {
            Error::check_shape("the length of each row", types, row.as_ref().len())?;
            check_logs(row.as_ref())?;
        }
        Ok(Self { logs: rows.iter().flat_map(AsRef::as_ref).copied().collect(), types })
    }

    /// Fitness is the likelihood of the data, with one row for each generation.
    pub fn from_likelihood(
        likelihood: &(impl Likelihood + ?Sized),
        data: &Observations,
    ) -> Result<Self> {
        Self::of_runs(likelihood, data, (0..data.rows()).map(|row| row..row + 1))
    }

    /// Fitness is the likelihood of the data, with one sequence for each generation. Its rows' likelihoods multiply.
    pub fn from_batches(
        likelihood: &(impl Likelihood + ?Sized),
        data: &Observations,
    ) -> Result<Self> {
        Self::of_runs(likelihood, data, data.sequences())
    }

    fn of_runs(
        likelihood: &(impl Likelihood + ?Sized),
        data: &Observations,
        runs: impl Iterator<Item = std::ops::Range<usize>>,
    ) -> Result<Self> {
        let table = likelihood.log_likelihoods(data)?;
        let mut logs = Vec::new();
        for run in runs {
            let counted = run.filter(|&row| data.weight(row) > 0.0);
            let total = |index| {
                counted.clone().map(|row| data.weight(row) * table[(row, index)]).sum::<f64>()
            };
            logs.extend((0..table.ncols()).map(total));
        }
        check_logs(&logs)?;
        Ok(Self { logs, types: table.ncols() })
    }

    /// The number of types.
    pub fn types(&self) -> usize {
        self.types
    }

    /// Each generation's log fitness values.
    pub fn logs(&self) -> std::slice::Chunks<'_, f64> {
        self.logs.chunks(self.types)
    }
}

impl Fitness for Series {
    fn log_fitness(&self, generation: usize, _population: &LogSimplex) -> Result<Cow<'_, [f64]>> {
        self.logs().nth(generation).map(Cow::from).ok_or_else(|| {
            let requirement =
                format!("at most {}, the length of the environment", self.logs().len());
            Error::value("the number of generations", generation as f64 + 1.0, requirement)
        })
    }

    fn generations(&self) -> Option<usize> {
        Some(self.logs().len())
    }

    fn depends_on_frequencies(&self) -> bool {
        false
    }
}

fn check_logs(logs: &[f64]) -> Result<()> {
    Error::check_size("types", logs.len(), usize::MAX)?;
    Error::check_each("the log fitness of type", logs, "finite or -inf", |log| log < f64::INFINITY)
}
