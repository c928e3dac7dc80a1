#![doc = include_str!("../README.md")]

mod combine;
pub mod cost;
pub mod counts;
mod finite;
mod flow;
mod game;
mod model;
mod replicator;
mod trajectory;

pub use evo_core::fitness::{Constant, Payoff, Series};
pub use evo_core::prelude::*;
pub use finite::{
    Census, Drift, Ensemble, FinitePopulation, Fixation, Process, Replicate, Replicates, Start,
    Stationary,
};
pub use flow::{Flow, Orbit, Span};
pub use game::{Continuum, Equilibria, RestPoint, Stability};
pub use model::Model;
pub use replicator::{Generation, Replicator};
pub use trajectory::Trajectory;
