#![doc = include_str!("../README.md")]

mod adaptation;
mod analyses;
mod charts;
mod compare;
mod demo;
mod ecology;
mod examples;
mod gaussian;
mod multilevel;
mod population;
mod quasispecies;
mod sections;
mod setting;
mod simulate;
mod thinning;
mod timescales;

pub use compare::{CompareOptions, Rank, Ranking, compare};
pub use demo::demo;
pub use evo_analysis::{Describe, Error, Format, Monitor, Outcome, Result};
pub use evo_table::Document;
pub use examples::{EXAMPLES, Example};
pub use setting::{RunOptions, SCENARIO_FILES};
pub use simulate::simulate;
