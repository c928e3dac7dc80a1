//! What the units of a population are made of, and how fit they are.

use evo_core::{Error, LogSimplex, Result, Simplex, simd};

use super::JointPopulation;
use crate::factor::Factor;

impl JointPopulation {
    /// The abundance of each unit, which is a cell of a table over these levels.
    ///
    /// Read as inference, this is their joint marginal.
    pub fn marginal(&self, over: &[usize]) -> Result<Simplex> {
        Ok(LogSimplex::from_log_weights(&self.log_marginal(over)?.logs)?.to_simplex())
    }

    /// The make-up, by the types of `level`, of each unit of the levels `within`. An empty unit has none.
    ///
    /// Read as inference, these are the conditionals of `level` given `within`.
    #[doc(alias("composition", "conditional"))]
    pub fn compositions(&self, level: usize, within: &[usize]) -> Result<Vec<Option<Simplex>>> {
        let table = self.log_marginal(&[within, &[level]].concat())?;
        let units = table.rows(self.levels.sizes()[level]);
        Ok(units.map(|unit| unit.map(|unit| unit.to_simplex())).collect())
    }

    /// The log of the mean fitness of the individuals in each unit of these levels. An empty unit has none.
    ///
    /// The units follow a replicator equation with this fitness, which changes as their compositions do. Read as
    /// inference, it is each unit's likelihood with the other levels summed out.
    #[doc(alias("effective fitness", "marginal likelihood"))]
    pub fn effective_log_fitness(
        &self,
        over: &[usize],
        log_fitness: &[f64],
    ) -> Result<Vec<Option<f64>>> {
        let parents = self.log_marginal(over)?.logs;
        let offspring = self.offspring(log_fitness)?.sum_onto(&self.levels, over).logs;
        let growth = |(before, after): (f64, f64)| before.is_finite().then_some(after - before);
        Ok(parents.into_iter().zip(offspring).map(growth).collect())
    }

    /// The recursive Price equation: the selection on a trait between the units of each level, within the last.
    ///
    /// The terms add up to the change that selection makes in the mean. `values` has the trait of each cell.
    pub fn price(&self, log_fitness: &[f64], values: &[f64]) -> Result<Vec<f64>> {
        let origin = self.mean(values)?;
        let mut values: Vec<f64> = values.iter().map(|value| value - origin).collect();
        let offspring = LogSimplex::from_log_weights(&self.offspring(log_fitness)?.logs)?;
        let (mut members, mut offspring) = (self.table(), offspring.to_simplex());
        let mut terms = vec![0.0; self.levels.len()];
        // A covariance with relative fitness is a mean over the offspring. In that form it stays right when a
        // unit below the smallest float takes over.
        for (level, &size) in self.levels.sizes().iter().enumerate().rev() {
            let units = members.sum_onto(&self.levels, &members.over[..level]);
            let mut shares = members.logs;
            for (shares, unit) in shares.chunks_mut(size).zip(&units.logs) {
                shares.iter_mut().for_each(|log| *log -= unit.max(f64::MIN));
            }
            simd::exp_in_place(&mut shares);
            let centre = |(values, shares): (&mut [f64], &[f64])| {
                let mean: f64 = values.iter().zip(shares).map(|(value, share)| value * share).sum();
                values.iter_mut().for_each(|value| *value -= mean);
                mean
            };
            let means = values.chunks_mut(size).zip(shares.chunks(size)).map(centre).collect();
            terms[level] = offspring.mean(&values)?;
            let sums: Vec<f64> = offspring.chunks(size).map(|unit| unit.iter().sum()).collect();
            (members, offspring, values) = (units, Simplex::from_weights(sums)?, means);
        }
        Ok(terms)
    }

    /// The mean of a trait that has a value for each cell.
    pub fn mean(&self, values: &[f64]) -> Result<f64> {
        self.check_cells("trait values", values)?;
        Error::check_finite("trait value", values)?;
        self.joint()?.mean(values)
    }

    pub(super) fn log_marginal(&self, over: &[usize]) -> Result<Factor> {
        self.levels.check(over)?;
        Ok(self.table().sum_onto(&self.levels, over))
    }
}
