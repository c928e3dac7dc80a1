use evo_core::{Error, Result};

/// A population's frequencies at the start and after each step of a run.
///
/// Read as inference, these are the prior and the successive posteriors.
#[derive(Clone, Debug, PartialEq)]
pub struct Trajectory {
    types: usize,
    frequencies: Vec<f64>,
    log_mean_fitness: Vec<f64>,
    pub(crate) information_gained: Vec<f64>,
}

impl Trajectory {
    /// The most frequencies that are held. A longer run is taken step by step, in constant memory.
    pub const MAX_FREQUENCIES: usize = 1 << 27;

    pub(crate) fn new(initial: &[f64], steps: usize) -> Result<Self> {
        let size = steps.saturating_add(1).saturating_mul(initial.len());
        Error::check_size("frequencies in a trajectory", size, Self::MAX_FREQUENCIES)?;
        let mut frequencies = Vec::with_capacity(size);
        frequencies.extend_from_slice(initial);
        Ok(Self {
            types: initial.len(),
            frequencies,
            log_mean_fitness: Vec::with_capacity(steps),
            information_gained: Vec::new(),
        })
    }

    pub(crate) fn push(&mut self, row: &[f64], log_mean_fitness: f64) {
        self.frequencies.extend_from_slice(row);
        self.log_mean_fitness.push(log_mean_fitness);
    }

    pub(crate) fn after_start(&mut self) -> &mut [f64] {
        &mut self.frequencies[self.types..]
    }

    /// The initial frequencies, and then those after each step.
    pub fn frequencies(&self) -> std::slice::Chunks<'_, f64> {
        self.frequencies.chunks(self.types)
    }

    /// The frequencies at the end.
    pub fn last(&self) -> &[f64] {
        &self.frequencies[self.frequencies.len() - self.types..]
    }

    /// The log of the factor by which the population grew in each step.
    pub fn log_mean_fitness(&self) -> &[f64] {
        &self.log_mean_fitness
    }

    /// The log of the population's growth over the whole run: the log probability of all the data.
    #[doc(alias("growth", "marginal likelihood"))]
    pub fn log_evidence(&self) -> f64 {
        self.log_mean_fitness.iter().sum()
    }

    /// [`Generation::information_gained`](crate::Generation) for each step. It is empty in continuous time.
    pub fn information_gained(&self) -> &[f64] {
        &self.information_gained
    }
}
