#![doc = include_str!("../README.md")]

mod community;
mod mixture;

pub use community::*;
pub use evo_fit as fit;
pub use evo_fit::{
    Categorical, Covariance, Distributions, Error, Family, Fit, FitOptions, Frozen, Gamma,
    Gaussian, Observations, Poisson, Product, Result, Sample, Selection, Simplex, Stop, StudentT,
};
pub use mixture::{Expectation, Mixture};
