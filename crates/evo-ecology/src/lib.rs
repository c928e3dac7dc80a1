//! Mixture models as species that compete for resources.

mod community;

pub use community::*;
