#![doc = include_str!("../README.md")]

mod chain;
mod combine;
pub mod cost;
pub mod counts;
mod discoveries;
mod finite;
mod flow;
mod forces;
mod game;
pub mod loci;
mod replicator;
mod trajectory;

pub use evo_core::fitness::{Constant, Payoff, Series};
pub use evo_core::prelude::*;
pub use finite::{
    Census, Drift, Ensemble, FinitePopulation, Fixation, Founders, Process, Replicate, Replicates,
    Stationary,
};
pub use flow::{Flow, FlowOptions, Orbit};
pub use forces::Forces;
pub use game::{Continuum, Equilibria, RestPoint, Stability};
pub use replicator::{Generation, Replicator};
pub use trajectory::Trajectory;
