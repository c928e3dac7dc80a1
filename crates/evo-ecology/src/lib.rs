#![doc = include_str!("../README.md")]

mod community;
mod mixture;

pub use community::*;
pub use evo_fit as fit;
pub use evo_fit::prelude::*;
pub use mixture::{Expectation, Mixture};
