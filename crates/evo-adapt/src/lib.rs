#![doc = include_str!("../README.md")]

mod adaptation;
mod cloud;
mod cma;
mod fitness_function;
mod gradients;
mod individuals;
mod landscape;
mod likelihood_landscape;
mod measurements;
mod peaks;
mod price;
mod variation;

pub use adaptation::{Adaptation, Climb, ClimbOptions, ClimbStop, Generation, Overshoot};
pub use cloud::{Cloud, Response};
pub use cma::{Cma, CmaOptions, CmaStop, MaximizeOptions, Maximum, maximize};
pub use evo_fit as fit;
pub use evo_fit::prelude::*;
pub use fitness_function::{FitnessCurve, FitnessSurface, Link};
pub use gradients::{
    CanonicalAxis, Errors, Fluctuation, GradientEstimate, GradientOptions, Gradients,
    Heterogeneity, LevelGradients, Period,
};
pub use individuals::Individuals;
pub use landscape::{Landscape, finite_differences};
pub use likelihood_landscape::LikelihoodLandscape;
pub use measurements::{Measurements, Variable};
pub use peaks::{Peak, Peaks};
pub use price::Price;
pub use variation::Variation;
