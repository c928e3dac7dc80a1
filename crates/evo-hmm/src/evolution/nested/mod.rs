//! Nested adaptation: subgroups with mechanisms of their own compete, so the mechanism evolves with the types.
//!
//! Read as inference, this is joint filtering of a state and of its transition's parameters. [`Grid`] is exact
//! over a list of mechanisms. [`Particles`] samples parameters of any kind, and keeps each subgroup's types exact.
//!
//! In each generation selection acts on all individuals together. Then the parameters vary, and the types mutate
//! under the new parameters. Fitness that depends on the frequencies sees those of the whole population.

mod grid;
mod particles;

use evo_core::{Abundances, Error, Fitness, LogSimplex, Result, Simplex, log_sum_exp};
pub use grid::Grid;
pub use particles::Particles;

use super::Evolution;

/// The most subgroups: mechanisms in a grid, or particles.
pub const MAX_SUBGROUPS: usize = 1_000_000;

/// The most subgroups × types.
pub const MAX_CELLS: usize = 1 << 24;

/// A population of subgroups, seen after its latest selection.
pub trait Nested {
    /// Lives one generation, and returns the log mean fitness. Read as inference, the log evidence of an observation.
    fn step(&mut self, fitness: &dyn Fitness) -> Result<f64>;

    /// The frequency of each subgroup and type, with the types of subgroup 0 first.
    fn joint(&self) -> &Abundances;

    /// The number of types in each subgroup.
    fn types(&self) -> usize;

    /// Each subgroup's share. Read as inference, the posterior of the parameters.
    fn weights(&self) -> Result<Simplex> {
        Simplex::from_weights(subgroup_totals(&self.joint().to_simplex(), self.types()))
    }

    /// The frequency of each type, in all subgroups together. Read as inference, the filtered state.
    fn frequencies(&self) -> Result<Simplex> {
        let (joint, types) = (self.joint().to_simplex(), self.types());
        Simplex::from_weights(
            (0..types)
                .map(|index| joint[index..].iter().step_by(types).sum())
                .collect::<Vec<f64>>(),
        )
    }
}

fn subgroup_totals(joint: &[f64], types: usize) -> Vec<f64> {
    joint.chunks_exact(types).map(|subgroup| subgroup.iter().sum()).collect()
}

/// A generation of nested adaptation, after its selection.
#[derive(Clone, Debug, PartialEq)]
pub struct Generation {
    /// Read as inference, the log evidence of its observation.
    pub log_mean_fitness: f64,
    /// The frequency of each type.
    pub frequencies: Simplex,
    /// The population's mean of the parameter.
    pub mean: f64,
    /// The values of the parameter between which the central 90% of the population lie.
    pub interval: [f64; 2],
}

/// Runs a population, and follows one parameter, whose value in each subgroup `parameter` reads.
pub fn track<N: Nested>(
    population: &mut N,
    fitness: &dyn Fitness,
    generations: usize,
    parameter: impl Fn(&N) -> Vec<f64>,
) -> Result<Vec<Generation>> {
    Evolution::check_history(generations, population.types())?;
    let live = |_| {
        let log_mean_fitness = population.step(fitness)?;
        let (weights, frequencies) = (population.weights()?, population.frequencies()?);
        let values = parameter(population);
        let mean = weights.mean(&values)?;
        let mut weighted: Vec<(f64, f64)> =
            values.into_iter().zip(weights.iter().copied()).collect();
        let interval = [0.05, 0.95].map(|share| quantile(&mut weighted, share));
        Ok(Generation { log_mean_fitness, frequencies, mean, interval })
    };
    (0..generations).map(live).collect()
}

/// The value at which the weights of the lower values add up to `share`, found without sorting.
fn quantile(mut weighted: &mut [(f64, f64)], mut share: f64) -> f64 {
    while weighted.len() > 1 {
        // Weights are usually about equal, so a cut near the share leaves little to search.
        let total: f64 = weighted.iter().map(|pair| pair.1).sum();
        let fraction = (0.5 + 0.9 * (share / total - 0.5)).clamp(0.05, 0.95);
        let cut = ((weighted.len() as f64 * fraction) as usize).clamp(1, weighted.len() - 1);
        weighted.select_nth_unstable_by(cut, |a, b| a.0.total_cmp(&b.0));
        let (low, high) = weighted.split_at_mut(cut);
        let below: f64 = low.iter().map(|pair| pair.1).sum();
        (weighted, share) = if below >= share { (low, share) } else { (high, share - below) };
    }
    weighted[0].0
}

/// Subgroups with these weights, which all have the same types.
fn founders(weights: &Simplex, initial: &Simplex) -> Result<Simplex> {
    check_size(weights.len(), initial.len())?;
    let subgroup = |&weight: &f64| initial.iter().map(move |share| weight * share);
    Simplex::from_weights(weights.iter().flat_map(subgroup).collect::<Vec<f64>>())
}

/// Refuses sizes past [`MAX_SUBGROUPS`] or [`MAX_CELLS`]. Call it before you build many large mechanisms.
pub fn check_size(subgroups: usize, types: usize) -> Result<()> {
    Error::check_size("subgroups", subgroups, MAX_SUBGROUPS)?;
    Error::check_size("subgroups × types", subgroups.saturating_mul(types), MAX_CELLS)
}

/// A type has the same fitness in every subgroup.
fn joint_log_fitness(
    fitness: &dyn Fitness,
    generation: usize,
    joint: &Abundances,
    initial: &LogSimplex,
) -> Result<Vec<f64>> {
    let types = initial.len();
    let log_fitness = if fitness.depends_on_frequencies() {
        let joint = joint.to_log();
        let total = |index| {
            log_sum_exp(&joint[index..].iter().step_by(types).copied().collect::<Vec<f64>>())
        };
        let pooled = LogSimplex::from_log_weights(&(0..types).map(total).collect::<Vec<f64>>())?;
        fitness.log_fitness(generation, &pooled)?
    } else {
        fitness.log_fitness(generation, initial)?
    };
    Error::check_shape("the number of fitness values", types, log_fitness.len())?;
    Ok(log_fitness.repeat(joint.types() / types))
}
