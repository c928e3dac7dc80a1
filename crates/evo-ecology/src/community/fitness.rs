//! The fitness of residents and of rare mutants.

use evo_core::simd::add;
use evo_core::{Likelihood, Observations, Result, log_add_exp, log_sum_exp};
use evo_fit::{Family, fold_blocks};

use super::{Community, State};

/// Below this, an abundance or an intake has lost digits to underflow.
pub(super) const RESOLVED: f64 = 1e-200;

impl<F: Family + Clone> Community<'_, F> {
    /// The fitness of each species: its share of all resources over its abundance. Mean fitness is always 1.
    ///
    /// Read as inference, this is the gradient of the mean log likelihood in the weights.
    pub fn fitness(&self) -> Result<Vec<f64>> {
        Ok(self.state.log_fitness(self.resources)?.into_iter().map(f64::exp).collect())
    }

    /// The fitness of each type of `mutants`, were it too rare to take resources from anyone. Above 1 it can invade.
    pub fn invasion_fitness(&self, mutants: &(impl Likelihood + ?Sized)) -> Result<Vec<f64>> {
        let logs = self.state.log_invasion_fitness(mutants, self.resources)?;
        Ok(logs.into_iter().map(f64::exp).collect())
    }

    /// The log of the highest fitness. No abundances of these species have a log utilization higher by more than this.
    pub fn certificate(&self) -> Result<f64> {
        Ok(self.state.log_fitness(self.resources)?.into_iter().fold(0.0, f64::max))
    }
}

impl<F: Family + Clone> State<F> {
    pub(super) fn log_fitness(&self, resources: &Observations) -> Result<Vec<f64>> {
        let (supply, abundances) = (self.supply(), self.mixture.weights());
        let species = || self.intakes().iter().map(|intake| intake / supply).zip(abundances.iter());
        if species().any(|(intake, &abundance)| intake.min(abundance) < RESOLVED) {
            return self.log_invasion_fitness(self.mixture.family(), resources);
        }
        Ok(species().map(|(intake, abundance)| (intake / abundance).ln()).collect())
    }

    fn log_invasion_fitness(
        &self,
        mutants: &(impl Likelihood + ?Sized),
        resources: &Observations,
    ) -> Result<Vec<f64>> {
        let mut log_worth = self.mixture.row_log_likelihoods(resources)?;
        for (row, log) in log_worth.iter_mut().enumerate() {
            *log = resources.weights().map_or(0.0, |weights| weights[row].ln()) - *log;
        }
        let types = mutants.types();
        let nothing = || vec![f64::NEG_INFINITY; types];
        let offsets = vec![-self.supply().ln(); types];
        let pieces = fold_blocks(
            mutants,
            &offsets,
            resources,
            |_| nothing(),
            |totals, rows, _, _, table| {
                for (index, total) in totals.iter_mut().enumerate() {
                    let line = &mut table.line_mut(index)[..rows.len()];
                    add(line, &log_worth[rows.clone()]);
                    *total = log_add_exp(*total, log_sum_exp(line));
                }
                Ok(())
            },
        )?;
        let total = |index: usize| {
            log_sum_exp(&pieces.iter().map(|piece| piece[index]).collect::<Vec<f64>>())
        };
        Ok((0..types).map(total).collect())
    }
}
