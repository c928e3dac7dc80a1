#![doc = include_str!("../README.md")]

mod blocks;
mod distributions;
mod driver;
mod families;
mod family;
mod marginal;
mod outliers;
mod parameters;
mod policy;
mod sample;
mod starts;
mod statistics;

#[doc(hidden)]
pub use blocks::fold_blocks;
pub use distributions::Distributions;
pub use driver::{
    Fit, FitOptions, MAX_RESTARTS, MAX_TYPES, Model, Progress, ProgressCallback, Search,
    SizeChoice, Stop, Subsample, Update, climb,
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
pub use sample::Sample;
pub use starts::Start;
pub use statistics::Statistics;

/// What the user of any fitted model needs. Every model crate that has families re-exports it.
pub mod prelude {
    pub use evo_core::prelude::*;

    pub use crate::families::built_in::*;
    pub use crate::{
        Covariance, Distributions, Family, Fit, FitOptions, Frozen, Parameters, Product, Sample,
        SizeChoice, Stop,
    };
}
