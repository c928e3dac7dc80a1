//! An infinite population in discrete generations.

use evo_core::simd::{exp_in_place, exp_of_non_positive, load, load_partial, splat};
use evo_core::{LogSimplex, Result, Simplex};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::{Model, Trajectory};

/// The discrete replicator: each type's share is multiplied by its fitness, generation after generation.
///
/// Read as inference, this is Bayesian updating, one observation after another.
#[doc(alias("Bayes", "sequential updating", "selection"))]
#[derive(Clone)]
pub struct Replicator<'a> {
    model: Model<'a>,
    population: LogSimplex,
    generation: usize,
    log_evidence: f64,
}

/// What one generation did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Generation {
    /// The log of the factor by which the population grew: the log evidence of one observation.
    pub log_mean_fitness: f64,
    /// KL(after selection ‖ before), in nats: what the population learnt from its environment.
    #[doc(alias = "surprise")]
    pub information_gained: f64,
}

impl<'a> Replicator<'a> {
    /// Starts a population under a [`Model`], or under a fitness alone.
    pub fn new(model: impl Into<Model<'a>>, initial: &Simplex) -> Result<Self> {
        let model = model.into();
        model.check_types(initial.len())?;
        Ok(Self { model, population: initial.to_log(), generation: 0, log_evidence: 0.0 })
    }

    /// Runs one generation.
    pub fn step(&mut self) -> Result<Generation> {
        let mut information_gained = 0.0;
        let measure = |selected: &LogSimplex, log_fitness: &[f64], log_mean| {
            information_gained =
                dispatch!(Level::new(), simd => information(simd, selected, log_fitness, log_mean));
        };
        let log_mean_fitness = self.model.step(self.generation, &mut self.population, measure)?;
        self.generation += 1;
        self.log_evidence += log_mean_fitness;
        Ok(Generation { log_mean_fitness, information_gained })
    }

    /// Runs and records this many generations.
    pub fn run(&mut self, generations: usize) -> Result<Trajectory> {
        let mut trajectory = Trajectory::new(&self.frequencies(), generations)?;
        trajectory.information_gained.reserve(generations);
        for _ in 0..generations {
            let generation = self.step()?;
            trajectory.push(&self.population, generation.log_mean_fitness);
            trajectory.information_gained.push(generation.information_gained);
        }
        exp_in_place(trajectory.after_start());
        Ok(trajectory)
    }

    /// The present population in logs, where no type is too rare to be seen.
    pub fn population(&self) -> &LogSimplex {
        &self.population
    }

    /// The present frequencies.
    #[doc(alias = "posterior")]
    pub fn frequencies(&self) -> Simplex {
        self.population.to_simplex()
    }

    /// The number of generations run.
    pub fn generation(&self) -> usize {
        self.generation
    }

    /// The log of the population's growth so far: the log probability of the data so far.
    pub fn log_evidence(&self) -> f64 {
        self.log_evidence
    }
}

/// The mean, after selection, of each type's log relative fitness.
#[simd]
fn information<S: Simd>(simd: S, selected: &[f64], log_fitness: &[f64], log_mean: f64) -> f64 {
    let ((cells, rest), (fitness_cells, fitness_rest)) =
        (selected.as_chunks(), log_fitness.as_chunks());
    let mut total = splat(simd, 0.0);
    for index in 0..cells.len() + usize::from(!rest.is_empty()) {
        let (logs, fitness) = match cells.get(index) {
            Some(cell) => (load(simd, cell), load(simd, &fitness_cells[index])),
            None => (load_partial(simd, rest, f64::MIN), load_partial(simd, fitness_rest, 0.0)),
        };
        total =
            exp_of_non_positive(logs, -700.0).mul_add((fitness - log_mean).max(f64::MIN), total);
    }
    total.reduce_sum().max(0.0)
}
