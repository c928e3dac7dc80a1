//! The forms that fitness takes: constant, varying in time, a likelihood of data, a game, or any closure.

mod payoff;
mod series;

pub use payoff::Payoff;
pub use series::{Constant, Series};

use std::borrow::Cow;

use crate::{Error, LogSimplex, Result};

/// The expected number of offspring of each type, in each generation.
///
/// Read as inference, this is the likelihood of each hypothesis, given each observation.
pub trait Fitness {
    /// The log fitness of each type in a generation, counted from 0. `-inf` is a fitness of 0.
    fn log_fitness(&self, generation: usize, population: &LogSimplex) -> Result<Cow<'_, [f64]>>;

    /// The number of generations that it covers, if it comes to an end.
    fn generations(&self) -> Option<usize> {
        None
    }

    /// False if `population` makes no difference.
    fn depends_on_frequencies(&self) -> bool {
        true
    }

    /// The game behind it, if there is one. A finite population needs it to keep individuals from meeting themselves.
    fn game(&self) -> Option<&Payoff> {
        None
    }

    /// For a game in groups, the log fitness in a finite population with these counts, which the frequencies alone
    /// do not give. `is_exponential` asks for intensity 1 where the game has none.
    #[doc(hidden)]
    fn in_groups(
        &self,
        _counts: &[f64],
        _meets_itself: bool,
        _is_exponential: bool,
    ) -> Option<Result<Vec<f64>>> {
        None
    }
}

/// Fitness from a closure, which takes the generation and the frequencies and returns each type's fitness.
#[derive(Clone, Copy, Debug)]
pub struct FromFn<F>(F);

/// Wraps a closure as a [`Fitness`]. It returns fitness itself, not its log.
pub fn from_fn<F: Fn(usize, &[f64]) -> Vec<f64>>(function: F) -> FromFn<F> {
    FromFn(function)
}

impl<F: Fn(usize, &[f64]) -> Vec<f64>> Fitness for FromFn<F> {
    fn log_fitness(&self, generation: usize, population: &LogSimplex) -> Result<Cow<'_, [f64]>> {
        Ok(checked_logs((self.0)(generation, &population.to_simplex()))?.into())
    }
}

/// Refuses a fitness that is no number of offspring, and names the remedy for a negative one.
pub fn check(fitness: &[f64]) -> Result<()> {
    Error::check_finite("the fitness of type", fitness)?;
    let requirement = "at least 0 in discrete time; use exponential fitness with a selection intensity, add a \
                       baseline to every value, or run in continuous time";
    Error::check_each("the fitness of type", fitness, requirement, |value| value >= 0.0)
}

fn checked_logs(mut fitness: Vec<f64>) -> Result<Vec<f64>> {
    check(&fitness)?;
    crate::simd::ln_in_place(&mut fitness);
    Ok(fitness)
}
