#![doc = include_str!("../README.md")]

mod adaptation;
mod cloud;
mod cma;
mod gradients;
mod individuals;
mod landscape;
mod likelihood_landscape;
mod peaks;
mod price;
mod variation;

pub use adaptation::{Adaptation, Climb, ClimbOptions, ClimbStop, Generation, Overshoot};
pub use cloud::{Cloud, Response};
pub use cma::{Cma, CmaOptions, CmaStop, MaximizeOptions, Maximum, maximize};
pub use evo_fit as fit;
pub use evo_fit::prelude::*;
pub use gradients::{GradientEstimate, GradientOptions, Gradients};
pub use individuals::{Individuals, Measurements};
pub use landscape::{Landscape, finite_differences};
pub use likelihood_landscape::LikelihoodLandscape;
pub use peaks::{Peak, Peaks};
pub use price::Price;
pub use variation::Variation;
