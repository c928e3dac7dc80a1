#![doc = include_str!("../README.md")]

mod blocks;
mod bounds;
mod checks;
mod distinct;
mod distributions;
mod driver;
mod families;
mod family;
mod marginal;
mod outliers;
mod parameters;
mod policy;
mod predictors;
mod sample;
mod starts;
mod statistics;
mod uncertainty;

#[doc(hidden)]
pub use blocks::fold_blocks;
pub use bounds::Bounds;
pub use checks::{ClassCheck, autocorrelation, pseudo_residuals};
#[doc(hidden)]
pub use distinct::distinct_rows;
pub use distributions::Distributions;
pub use driver::{
    Ending, Fit, FitOptions, MAX_RESTARTS, MAX_TYPES, Model, Progress, ProgressCallback, Search,
    SizeChoice, SizePlan, Stop, Subsample, Update, climb,
};
pub use evo_core::prelude::*;
pub use evo_core::{Block, Table};
#[doc(hidden)]
pub use families::{BlockShape, Entry, Estimate, KeyForm, Scope};
pub use families::{BuiltIn, Covariance, FamilyName, Product, built_in::*};
pub use family::{Collapse, Family, Support};
pub use marginal::Marginal;
pub use outliers::outliers;
pub use parameters::{Coordinates, Frozen, Parameters, Visitor};
pub use predictors::{Coefficients, Lag, Predictor, Reference, Schedule};
pub use sample::Sample;
pub use starts::Start;
pub use statistics::Statistics;
pub use uncertainty::{Inferred, Uncertainty};

/// What the user of any fitted model needs. Every model crate that has families re-exports it.
pub mod prelude {
    pub use evo_core::prelude::*;

    pub use crate::families::built_in::*;
    pub use crate::{
        Bounds, Covariance, Distributions, Family, Fit, FitOptions, Frozen, Parameters, Predictor,
        Product, Sample, Schedule, SizeChoice, Stop, Uncertainty,
    };
}
