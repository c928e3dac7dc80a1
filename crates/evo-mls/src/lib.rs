//! Multilevel selection as hierarchical Bayesian inference.

mod factor;
mod factored;
mod fitness_factors;
mod levels;
mod population;
mod price;
mod transition;

pub use evo_core::{
    Error, Fitness, LogSimplex, Mutation, Observations, Result, Simplex, StochasticMatrix, fitness,
};
pub use factored::{Factored, Graph};
pub use fitness_factors::FitnessFactors;
pub use levels::{Level, Levels, MAX_CELLS, MAX_LEVELS};
pub use population::Population;
pub use price::Nesting;
pub use transition::{
    Contest, Grouping, MAX_EXHAUSTIVE_TYPES, MAX_SEARCH_TYPES, Search, Structure,
};
