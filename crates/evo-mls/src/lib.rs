//! Multilevel selection as hierarchical Bayesian inference.

mod price;

pub use price::Nesting;
