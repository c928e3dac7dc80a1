//! What the units of a population are made of, and how fit they are.

use evo_core::{Error, LogSimplex, Result, Simplex, simd};

use super::Population;
use crate::factor::Factor;
use crate::price::selection_by_level;

impl Population {
    /// The abundance of each unit, which is a cell of a table over these levels.
    ///
    /// Read as inference, this is their joint marginal.
    pub fn marginal(&self, over: &[usize]) -> Result<Simplex> {
        Ok(LogSimplex::from_log_weights(&self.log_marginal(over)?.logs)?.to_simplex())
    }

    /// The make-up, by the types of `level`, of each unit of the levels `within`. An empty unit has none.
    ///
    /// Read as inference, these are the conditionals of `level` given `within`.
    #[doc(alias = "conditional")]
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
        self.check_cells("trait values", values)?;
        let log_mean_fitness = evo_core::log_sum_exp(&self.offspring(log_fitness)?.logs);
        if log_mean_fitness == f64::NEG_INFINITY {
            return Err(Error::Extinction { generation: None });
        }
        // The cap only meets cells too rare for a float, and keeps 0 × fitness at 0.
        let mut relative: Vec<f64> =
            log_fitness.iter().map(|log| (log - log_mean_fitness).min(700.0)).collect();
        simd::exp_in_place(&mut relative);
        let sizes = self.levels.sizes();
        let tier = |level: usize| {
            let size = sizes[level];
            (sizes[..level].iter().product(), move |member: usize| member / size)
        };
        selection_by_level((0..sizes.len()).map(tier), &self.joint()?, &relative, values)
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
