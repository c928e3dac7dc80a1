use evo_core::{Error, Observations, Reason, Result};

use super::GaussianDual;

/// A Gaussian population at the start, and after each generation.
#[derive(Clone, Debug, PartialEq)]
pub struct GaussianTrajectory {
    traits: usize,
    means: Vec<f64>,
    /// A covariance is stored once for as long as it stays the same.
    covariances: Vec<f64>,
    covariance_starts: Vec<usize>,
    log_mean_fitness: Vec<f64>,
}

impl GaussianTrajectory {
    /// The most numbers in its means and covariances. [`GaussianDual::observe`] has no such limit.
    pub const MAX_CELLS: usize = 1 << 27;

    /// The mean of each trait.
    pub fn means(&self) -> impl DoubleEndedIterator<Item = &[f64]> + ExactSizeIterator {
        self.means.chunks(self.traits)
    }

    /// The covariance of the traits, row after row.
    pub fn covariances(&self) -> impl DoubleEndedIterator<Item = &[f64]> + ExactSizeIterator {
        self.covariance_starts.iter().map(|&start| &self.covariances[start..][..self.traits.pow(2)])
    }

    /// Each generation's log mean fitness. Read as inference, each observation's log evidence.
    pub fn log_mean_fitness(&self) -> &[f64] {
        &self.log_mean_fitness
    }

    /// The log of the population's growth. Read as inference, the log likelihood.
    pub fn log_evidence(&self) -> f64 {
        self.log_mean_fitness.iter().sum()
    }
}

impl GaussianDual {
    /// Lives a generation for each row of one sequence, in constant memory, and returns their log evidence.
    pub fn observe_all(&mut self, environments: &Observations) -> Result<f64> {
        let mut total = 0.0;
        self.visit_all(environments, |_, log_mean_fitness| total += log_mean_fitness)?;
        Ok(total)
    }

    /// Lives a generation for each row of one sequence, and keeps every population.
    pub fn run(&mut self, environments: &Observations) -> Result<GaussianTrajectory> {
        let (rows, traits) = (environments.rows(), self.population().mean.len());
        let cells = rows.saturating_mul(traits * (traits + 1));
        Error::check_size(
            "numbers in the history of the population",
            cells,
            GaussianTrajectory::MAX_CELLS,
        )?;
        let mut all = GaussianTrajectory {
            traits,
            means: Vec::with_capacity((rows + 1) * traits),
            covariances: self.population().covariance.clone(),
            covariance_starts: Vec::with_capacity(rows + 1),
            log_mean_fitness: Vec::with_capacity(rows),
        };
        all.means.extend_from_slice(&self.population().mean);
        all.covariance_starts.push(0);
        self.visit_all(environments, |dual, log_mean_fitness| {
            all.log_mean_fitness.push(log_mean_fitness);
            all.means.extend_from_slice(&dual.population().mean);
            if !dual.is_settled() {
                all.covariances.extend_from_slice(&dual.population().covariance);
            }
            all.covariance_starts.push(all.covariances.len() - traits * traits);
        })?;
        Ok(all)
    }

    fn visit_all(
        &mut self,
        environments: &Observations,
        mut visit: impl FnMut(&Self, f64),
    ) -> Result<()> {
        Error::check_shape("the number of sequences", 1, environments.ends().len())?;
        if environments.weights().is_some() {
            return Err(Reason::Unsupported
                .error("a Gaussian population takes no weights on its environments"));
        }
        let columns: Vec<&[f64]> =
            (0..environments.columns()).map(|index| environments.column(index)).collect();
        let mut environment = vec![0.0; columns.len()];
        for row in 0..environments.rows() {
            environment.iter_mut().zip(&columns).for_each(|(value, column)| *value = column[row]);
            let log_mean_fitness = self.observe(&environment)?;
            visit(self, log_mean_fitness);
        }
        Ok(())
    }
}
