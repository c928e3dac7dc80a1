#![doc = include_str!("../README.md")]

mod adaptation;
mod analyses;
mod bimatrix;
mod charts;
mod compare;
mod demo;
mod ecology;
mod examples;
mod gaussian;
mod keys;
mod measures;
mod multilevel;
mod population;
mod quasispecies;
mod rest_points;
mod sections;
mod setting;
mod simulate;
mod sweep;
mod thinning;
mod timescales;

pub use compare::{CompareOptions, Rank, Ranking, compare};
pub use demo::demo;
pub use evo_analysis::{Describe, Error, Format, Monitor, Outcome, Result};
pub use evo_table::Document;
pub use examples::{EXAMPLES, Example};
pub use keys::Changes;
pub use setting::{RunOptions, SCENARIO_FILES};
pub use simulate::simulate;
