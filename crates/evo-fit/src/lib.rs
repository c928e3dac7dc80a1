#![doc = include_str!("../README.md")]

mod blocks;
mod distributions;
mod driver;
mod families;
mod family;
mod marginal;
mod parameters;
mod sample;
mod starts;
mod statistics;
mod strays;

#[doc(hidden)]
pub use blocks::fold_blocks;
pub use distributions::Distributions;
pub use driver::{
    Excerpt, Fit, FitOptions, MAX_RESTARTS, MAX_TYPES, Model, Progress, ProgressCallback, Search,
    SizeChoice, Stop, Update, climb,
};
pub use evo_core::prelude::*;
pub use evo_core::{Block, Table};
pub use families::{BuiltIn, Categorical, Covariance, Gamma, Gaussian, Poisson, Product, StudentT};
pub use family::{Collapse, Family, Support};
pub use marginal::Marginal;
pub use parameters::{Coordinates, Frozen, Parameters, Visitor};
pub use sample::Sample;
pub use starts::Start;
pub use statistics::Statistics;
pub use strays::strays;

/// What the user of any fitted model needs. Every model crate that has families re-exports it.
pub mod prelude {
    pub use evo_core::prelude::*;

    pub use crate::{
        Categorical, Covariance, Distributions, Family, Fit, FitOptions, Frozen, Gamma, Gaussian,
        Parameters, Poisson, Product, Sample, SizeChoice, Stop, StudentT,
    };
}
