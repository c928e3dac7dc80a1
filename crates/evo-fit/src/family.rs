use std::any::Any;
use std::fmt::Debug;

use evo_core::random::Random;
use evo_core::{Block, Likelihood, Result, Table};

use crate::{Frozen, Parameters};

/// A likelihood with parameters for each type, which can be fitted and sampled.
///
/// Read as evolution, the parameters are a type's traits, and the density is its fitness in each environment.
/// Types and columns count from 0. The models call these methods only with ones that exist, and with slices of
/// the lengths stated.
#[doc(alias("trait", "distribution", "emission"))]
pub trait Family: Likelihood + Parameters + Boxed + Any + Debug + Send {
    /// The number of sums that [`Self::accumulate`] keeps for each type.
    fn statistics_len(&self) -> usize;

    /// Adds a block to the sums, which lie type after type. `weights` has a line for each type.
    ///
    /// Sums of different blocks merge by addition. They may be centred on the present parameters.
    fn accumulate(&self, block: &Block, weights: &Table, statistics: &mut [f64]);

    /// The M step. A type without weight keeps its parameters, and one that would collapse keeps its width.
    fn maximize(&mut self, statistics: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>>;

    /// Keeps the types listed, in that order. A type may be listed more than once.
    fn select(&mut self, types: &[usize]);

    /// Draws one row from a type.
    fn sample(&self, index: usize, rng: &mut Random, row: &mut [f64]);

    /// A type's mean in one column.
    fn mean(&self, index: usize, column: usize) -> f64;

    /// The probability that a type's value in one column is at most `value`.
    fn cdf(&self, index: usize, column: usize, value: f64) -> f64;

    /// The probability of exactly this value. A measurement has none, as a rule.
    fn probability(&self, index: usize, column: usize, value: f64) -> f64 {
        match self.support(column) {
            Support::Continuous | Support::Angles => 0.0,
            _ => (self.cdf(index, column, value) - self.cdf(index, column, value.ceil() - 1.0))
                .max(0.0),
        }
    }

    /// For a column of angles, a type's mean cosine and sine.
    fn resultant(&self, index: usize, column: usize) -> [f64; 2] {
        [self.mean(index, column).cos(), self.mean(index, column).sin()]
    }

    /// The family for a row with these predictors, if it depends on any.
    ///
    /// Such a family's own mean, distribution function and draws are those of a typical row.
    fn at(&self, _predictors: &[f64]) -> Option<Box<dyn Family>> {
        None
    }

    /// The kind of value in a column.
    fn support(&self, _column: usize) -> Support {
        Support::Continuous
    }

    /// Whether a column is modelled by its logs, so that starts should measure distance on those.
    fn takes_logs(&self, _column: usize) -> bool {
        false
    }

    /// The gradient of the weighted log likelihood in every one of [`Parameters::coordinates`], if it is known.
    fn gradient(&self, _statistics: &[f64]) -> Option<Vec<f64>> {
        None
    }

    /// Moves to the data's units before a search, for a family whose M step depends on where it starts.
    fn adopt_scale(&mut self, _means: &[f64], _deviations: &[f64]) -> Result<()> {
        Ok(())
    }

    /// The types that owe their likelihood to a chance alignment of a few rows, given how many rows each has.
    fn spikes(&self, _sizes: &[f64]) -> Vec<usize> {
        Vec::new()
    }
}

/// A type whose width would become zero, which would make the likelihood infinite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Collapse {
    /// The type.
    pub index: usize,
    /// The first column in which it has no spread of its own.
    pub column: usize,
}

/// The kind of value in a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    /// Measurements.
    Continuous,
    /// Radians. A `cdf` of them rises by 1 with each turn.
    Angles,
    /// Whole numbers from 0.
    Counts,
    /// This many symbols in no order, numbered from 0.
    Symbols(usize),
}

/// Lets a [`Product`](crate::Product) copy its blocks. Every family that is `Clone` has it.
pub trait Boxed {
    /// A copy.
    fn boxed(&self) -> Box<dyn Family>;
}

impl<F: Family + Clone> Boxed for F {
    fn boxed(&self) -> Box<dyn Family> {
        Box::new(self.clone())
    }
}
