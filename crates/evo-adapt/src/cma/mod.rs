//! An evolving G: the covariance matrix adaptation evolution strategy (CMA-ES).
//!
//! The method is Hansen's, with negative weights for the worse half. The cloud is drawn through a Cholesky factor,
//! so it needs no eigenvectors.

mod progress;
mod rates;
mod search;
mod strategy;

pub use progress::CmaStop;
pub use search::{MaximizeOptions, Maximum, maximize};
pub use strategy::{Cma, CmaOptions};
