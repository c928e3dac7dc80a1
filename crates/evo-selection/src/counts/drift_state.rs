//! What a model with drift stores.

use evo_core::{Error, Result};

use super::trajectory::Trajectory;

/// The most gene copies.
pub const MAX_POPULATION_SIZE: u64 = 1_000_000_000_000_000;

/// What a model with drift holds beyond its rates.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub(super) struct Drift {
    pub population_size: u64,
    /// One for each trajectory.
    pub ends: Vec<End>,
}

/// The second type's hidden frequency at the first sample and at the last.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub(super) struct End {
    pub first_mean: f64,
    pub last_mean: f64,
    pub last_variance: f64,
    /// How the log odds of the last mean move with the rate.
    pub sensitivity: f64,
}

impl Drift {
    pub fn check(&self, paths: &[Trajectory]) -> Result<()> {
        check_population_size(self.population_size)?;
        Error::check_shape("the number of ends", paths.len(), self.ends.len())?;
        for (path, end) in paths.iter().zip(&self.ends) {
            Error::check_shape("the number of types that drift", 2, path.types.len())?;
            let moments = [end.first_mean, end.last_mean, end.last_variance];
            Error::check_each("an end's moment", &moments, "from 0 to 1", |x| {
                (0.0..=1.0).contains(&x)
            })?;
            Error::check_finite("the sensitivity", &[end.sensitivity])?;
        }
        Ok(())
    }
}

pub(crate) fn check_population_size(size: u64) -> Result<()> {
    if (2..=MAX_POPULATION_SIZE).contains(&size) {
        return Ok(());
    }
    Err(Error::value(
        "the population size",
        size as f64,
        format!("from 2 to {MAX_POPULATION_SIZE:e}"),
    ))
}
