//! Populations under selection and any mechanism of mutation.

mod ancestry;
mod duals;
mod forgetting;
mod gaussian;
mod genome;
pub mod mechanism;
pub mod nested;
mod quasispecies;
mod ranking;
mod rate_fit;
mod rate_range;
mod run;

pub use ancestry::Ancestry;
pub use duals::{Dual, MutatorReplicator, ReplicatorMutator};
pub use forgetting::{Contraction, Forgetting, Guarantee};
pub use gaussian::{
    GaussianDual, GaussianFitness, GaussianMutation, GaussianPopulation, GaussianTrajectory,
};
pub use genome::Genome;
pub use quasispecies::Quasispecies;
pub use ranking::{Rank, rank};
pub use rate_fit::RateFit;
pub use rate_range::RateRange;
pub use run::Evolution;
