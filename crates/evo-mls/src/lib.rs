#![doc = include_str!("../README.md")]

mod factor;
mod factored;
mod fitness_factors;
mod hierarchy;
mod levels;
mod population;
mod price;
mod simulation;
mod transition;

pub use evo_fit as fit;
pub use evo_fit::prelude::*;
pub use factored::{Factored, Graph};
pub use fitness_factors::FitnessFactors;
pub use hierarchy::{GroupedSample, Hierarchy, Posterior};
pub use levels::{Level, Levels, MAX_CELLS, MAX_LEVELS};
pub use population::JointPopulation;
pub use price::Nesting;
pub use simulation::{MeanChange, Simulation, State};
pub use transition::{
    BestGrouping, Contest, Grouping, MAX_EXHAUSTIVE_TYPES, MAX_SEARCH_TYPES, Structure,
};
