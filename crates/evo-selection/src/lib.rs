#![doc = include_str!("../README.md")]

mod bimatrix;
mod chain;
mod combine;
mod compositions;
pub mod cost;
pub mod counts;
mod discoveries;
mod finite;
mod flow;
mod forces;
mod game;
mod group_game;
pub mod loci;
mod replicator;
mod trajectory;

pub use bimatrix::Bimatrix;
pub use evo_core::fitness::{Constant, Payoff, Series};
pub use evo_core::prelude::*;
pub use finite::{
    Census, Drift, Ensemble, FinitePair, FinitePopulation, Fixation, Founders, PairFixation,
    Process, Replicate, Replicates, Stationary,
};
pub use flow::{Flow, FlowOptions, Orbit};
pub use forces::Forces;
pub use game::{Continuum, Equilibria, PairEquilibria, PairRestPoint, RestPoint, Stability};
pub use group_game::{GroupGame, PublicGoods, Reward};
pub use replicator::{Generation, Replicator};
pub use trajectory::Trajectory;
