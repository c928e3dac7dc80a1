#![doc = include_str!("../README.md")]

mod baum_welch;
mod engine;
mod evolution;
mod fitting;
mod forecast;
mod forward;
mod model;
mod paths;
mod posterior;
mod stationary_step;
mod viterbi;

pub use evo_fit as fit;
pub use evo_fit::prelude::*;
pub use evolution::*;
pub use forecast::{ColumnForecast, Forecast, ForecastOptions};
pub use model::{Hmm, Initial, MAX_DRIVEN_STATES};
pub use posterior::Posterior;
pub use viterbi::Lineage;
