use evo_core::{LogSimplex, Order, Result, Simplex};

use super::Evolution;

/// Each generation of a run, as it was and as its descendants see it.
#[doc(alias("smoothing", "forward-backward"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Ancestry {
    /// The population before each selection. Read as inference, the state given the earlier observations.
    pub predicted: Vec<Simplex>,
    /// The population after each selection. Read as inference, the state given the observations so far.
    pub filtered: Vec<Simplex>,
    /// The type, in each generation, of the ancestor of an individual drawn after the last selection.
    /// Read as inference, the state given all observations.
    pub smoothed: Vec<Simplex>,
    /// The log of the population's growth. Read as inference, the log likelihood.
    pub log_evidence: f64,
}

impl Evolution<'_> {
    /// Traces the survivors' lineages back. Fitness that depends on the frequencies counts as it turned out.
    #[doc(alias("smooth", "filter"))]
    pub fn ancestry(&self) -> Result<Ancestry> {
        Self::check_history(self.generations, self.initial.len())?;
        let (before_selection, log_means) = self.before_each_selection()?;
        let [mut predicted, mut filtered, mut smoothed] =
            [(); 3].map(|()| Vec::with_capacity(self.generations));
        let mut log_descendants = vec![0.0; self.initial.len()];
        for (generation, mut population) in before_selection.into_iter().enumerate().rev() {
            let log_fitness = self.fitness.log_fitness(generation, &population)?;
            predicted.push(population.to_simplex());
            population.reweight(&log_fitness)?;
            filtered.push(population.to_simplex());
            population.reweight(&log_descendants)?;
            smoothed.push(population.to_simplex());
            for (log, fitness) in log_descendants.iter_mut().zip(log_fitness.iter()) {
                *log += fitness - log_means[generation];
            }
            self.mutation.expectation_in_logs(&mut log_descendants);
        }
        [&mut predicted, &mut filtered, &mut smoothed].into_iter().for_each(|all| all.reverse());
        Ok(Ancestry { predicted, filtered, smoothed, log_evidence: log_means.iter().sum() })
    }

    /// The populations that selection acts on, and the log mean fitness of each.
    fn before_each_selection(&self) -> Result<(Vec<LogSimplex>, Vec<f64>)> {
        let mut population = self.initial.to_log();
        if self.order == Order::MutateFirst {
            population.mutate(self.mutation)?;
        }
        let step = |generation| {
            let before = population.clone();
            Ok((
                before,
                Order::SelectFirst.step(
                    &mut population,
                    self.mutation,
                    self.fitness,
                    generation,
                )?,
            ))
        };
        (0..self.generations).map(step).collect()
    }
}
