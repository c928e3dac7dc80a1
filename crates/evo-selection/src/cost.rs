//! What selection optimizes, and when it optimizes nothing.
//!
//! | Quantity | Falls or rises steadily when |
//! |---|---|
//! | mean fitness | there is no mutation, and fitness is fixed or comes from a symmetric matrix with no negative entry |
//! | a [`Potential`] | the game has one, in continuous time |
//! | KL(target ‖ population) | time is continuous, and the target earns more than the population does against the population: near an ESS, and everywhere inside the simplex for an interior ESS of a matrix game |
//!
//! In discrete time the KL divergence can rise even at an ESS, and KL(population ‖ target) can rise in both.
//! So the functions here return the exact change, whose sign is the answer.

use evo_core::fitness::{self, Payoff};
use evo_core::{Error, Result, Simplex};

/// Fisher's fundamental theorem: one generation at fixed fitness raises the mean by its variance over its mean.
#[doc(alias = "Fisher")]
pub fn mean_fitness_change(population: &Simplex, fitness: &[f64]) -> Result<f64> {
    fitness::check(fitness)?;
    match population.mean(fitness)? {
        mean if mean > 0.0 => Ok(population.variance(fitness)? / mean),
        _ => Err(Error::Extinction { generation: None }),
    }
}

/// Fisher's theorem in continuous time: at fixed growth rates, their mean rises at the rate of their variance.
///
/// In a game that has a [`Potential`], this is the rate at which the potential rises.
pub fn mean_fitness_rate(population: &Simplex, rates: &[f64]) -> Result<f64> {
    Error::check_finite("the growth rate of type", rates)?;
    population.variance(rates)
}

/// The exact change of KL(target ‖ population) in one generation: ln f̄ − target · ln f.
///
/// Read as inference, its negative is how much nearer one observation brings the posterior to the target.
#[doc(alias("Lyapunov", "relative entropy"))]
pub fn kl_change(target: &Simplex, population: &Simplex, fitness: &[f64]) -> Result<f64> {
    Error::check_shape("the number of types in the target", population.len(), target.len())?;
    let log_fitness = fitness::Constant::new(fitness)?;
    let log_mean = population.to_log().reweight(log_fitness.logs())?;
    let wanted = target.iter().zip(log_fitness.logs()).filter(|&(&share, _)| share > 0.0);
    Ok(wanted.map(|(share, log)| share * (log_mean - log)).sum())
}

/// The exact rate of change of KL(target ‖ population) in continuous time: (population − target) · f.
pub fn kl_rate(target: &Simplex, population: &Simplex, rates: &[f64]) -> Result<f64> {
    Error::check_finite("the growth rate of type", rates)?;
    let mean = population.mean(rates)?;
    target.mean(&rates.iter().map(|rate| mean - rate).collect::<Vec<f64>>())
}

/// The most that KL(target ‖ population) can change in a generation with fitness exp(intensity × payoff).
///
/// Where [`kl_rate`] is negative, so is this at a low enough intensity.
pub fn kl_change_bound(
    target: &Simplex,
    population: &Simplex,
    payoffs: &[f64],
    intensity: f64,
) -> Result<f64> {
    Error::check_non_negative("the selection intensity", &[intensity])?;
    let rate = kl_rate(target, population, payoffs)?;
    let (_, range) = crate::flow::extent(payoffs.iter().copied());
    Ok(intensity * rate + (intensity * range).powi(2) / 8.0)
}

/// A function whose gradient on the simplex is a game's payoff, so that continuous selection climbs it.
///
/// Read as inference, this is the objective that the population maximizes.
#[doc(alias("cost function", "Lyapunov", "objective"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Potential(Payoff);

impl Potential {
    /// The game's potential, if it has one. A game without one may still have another Lyapunov function.
    ///
    /// Every game of two types has one. Any other fitness has one if its Jacobian, taken as a game, has one at
    /// every point.
    pub fn of(payoff: &Payoff) -> Option<Self> {
        let rows = payoff.rows();
        // Every triangle is a sum of triangles through type 0.
        let is_balanced = |i: usize, j: usize| {
            let edges = [(0, i), (i, j), (j, 0)];
            let (mut circulation, mut slack) = (0.0, 0.0);
            for (forth, back) in edges.map(|(a, b)| (rows[a][b], rows[b][a])) {
                circulation += forth - back;
                slack += 4.0 * f64::EPSILON * (forth.abs() + back.abs());
            }
            f64::abs(circulation) <= slack
        };
        (1..rows.len()).all(|i| (1..i).all(|j| is_balanced(i, j))).then(|| Self(payoff.clone()))
    }

    /// The potential of a population, with 0 at equal frequencies.
    pub fn value(&self, population: &Simplex) -> Result<f64> {
        let centre = Simplex::uniform(population.len())?;
        let midway: Vec<f64> = population.iter().map(|share| (share + centre[0]) / 2.0).collect();
        Ok(-kl_rate(population, &centre, &self.0.expected(&midway)?)?)
    }
}
