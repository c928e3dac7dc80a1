#![doc = include_str!("../README.md")]

mod block;
mod column_summary;
mod error;
pub mod fitness;
#[doc(hidden)]
pub mod graph;
mod information;
mod likelihood;
mod log_simplex;
mod moments;
mod mutation;
#[doc(hidden)]
pub mod numeric;
mod observations;
#[doc(hidden)]
pub mod parallel;
mod products;
pub mod random;
mod reweight;
mod reweight_rows;
pub mod simd;
mod simplex;
#[doc(hidden)]
pub mod sorting;
pub mod stationary;
mod stochastic;
mod stored;
mod student;
mod table;
#[doc(hidden)]
pub mod univariate;
#[doc(hidden)]
pub mod whitening;

pub use block::Block;
#[doc(hidden)]
pub use block::BlockBuffer;
pub use column_summary::ColumnSummary;
pub use error::{Error, Explanation, Reason, Result};
pub use fitness::Fitness;
pub use likelihood::{Likelihood, LogLikelihoodTable};
pub use log_simplex::{LogSimplex, log_add_exp, log_sum_exp};
pub use mutation::*;
pub use nalgebra;
pub use observations::Observations;
pub use simplex::Simplex;
pub use stochastic::StochasticMatrix;
pub use student::student_quantile;
pub use table::Table;

/// What the user of any model needs. Every model crate re-exports it.
pub mod prelude {
    pub use crate::{
        Abundances, Error, Fitness, Likelihood, LogLikelihoodTable, LogSimplex, Mutation,
        Observations, Order, Reason, Result, Simplex, StochasticMatrix, fitness, nalgebra, random,
    };
}
