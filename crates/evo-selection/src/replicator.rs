//! An infinite population in discrete generations.

use std::borrow::Cow;

use evo_core::simd::{LANES, exp_in_place};
use evo_core::{LogSimplex, Result, Simplex};

use crate::{Forces, Trajectory};

/// The discrete replicator: each type's share is multiplied by its fitness, generation after generation.
///
/// Read as inference, this is Bayesian updating, one observation after another.
#[doc(alias("Bayes", "sequential updating", "selection"))]
#[derive(Clone)]
pub struct Replicator<'a> {
    model: Forces<'a>,
    population: LogSimplex,
    generation: usize,
    log_evidence: f64,
    /// The frequencies straight after the last selection.
    selected: Vec<f64>,
    /// Room for the log fitness in a game.
    payoffs: Vec<f64>,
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
    /// Starts a population under a [`Forces`], or under a fitness alone.
    pub fn new(model: impl Into<Forces<'a>>, initial: &Simplex) -> Result<Self> {
        let model = model.into();
        model.check_types(initial.len())?;
        Ok(Self {
            model,
            population: initial.to_log(),
            generation: 0,
            log_evidence: 0.0,
            selected: initial.to_vec(),
            payoffs: Vec::new(),
        })
    }

    /// Runs one generation.
    pub fn step(&mut self) -> Result<Generation> {
        let Self { model, generation, selected, payoffs, .. } = self;
        let select = |population: &mut LogSimplex| {
            let log_fitness = match model.fitness.game().filter(|_| model.mutation.is_none()) {
                Some(game) => {
                    game.write_log_fitness(population, selected, payoffs)?;
                    Cow::from(&*payoffs)
                }
                None => model.fitness.log_fitness(*generation, population)?,
            };
            let log_mean_fitness = population.reweight_with_shares(&log_fitness, selected)?;
            let information_gained = information(selected, &log_fitness, log_mean_fitness);
            Ok(Generation { log_mean_fitness, information_gained })
        };
        let done = model.around(&mut self.population, select).map_err(|error| {
            self.selected = self.frequencies().into();
            error.in_generation(self.generation + 1)
        })?;
        self.generation += 1;
        self.log_evidence += done.log_mean_fitness;
        Ok(done)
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
fn information(selected: &[f64], log_fitness: &[f64], log_mean: f64) -> f64 {
    let term = |(share, log): (&f64, &f64)| share * (log - log_mean).max(f64::MIN);
    let ((shares, rest), (logs, other_logs)) =
        (selected.as_chunks::<LANES>(), log_fitness.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (shares, logs) in shares.iter().zip(logs) {
        sums.iter_mut().zip(shares.iter().zip(logs)).for_each(|(sum, pair)| *sum += term(pair));
    }
    rest.iter().zip(other_logs).map(term).chain(sums).sum::<f64>().max(0.0)
}
