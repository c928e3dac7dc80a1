#![doc = include_str!("../README.md")]

mod adaptation;
mod cloud;
mod cma;
mod environment;
mod gradients;
mod individuals;
mod landscape;
mod peaks;
mod price;
mod variation;

pub use adaptation::{Adaptation, Climb, ClimbOptions, ClimbStop, Overshoot, Step};
pub use cloud::{Cloud, Response};
pub use cma::{Cma, CmaOptions, CmaStop, Maximum, SearchOptions, maximise};
pub use environment::Environment;
pub use evo_fit as fit;
pub use evo_fit::prelude::*;
pub use gradients::{Estimate, GradientOptions, Gradients};
pub use individuals::{Individuals, Measurements};
pub use landscape::{Landscape, finite_differences};
pub use peaks::{Peak, Peaks};
pub use price::Price;
pub use variation::Variation;
