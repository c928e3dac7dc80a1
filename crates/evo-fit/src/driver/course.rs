use evo_core::{Error, Observations, Result};

use super::FitOptions;
use super::update::Prior;
use crate::policy::*;

/// What all the runs on one set of data share.
#[derive(Clone)]
pub struct Course<'a> {
    pub data: &'a Observations,
    pub options: &'a FitOptions,
    pub observations: f64,
    /// The gain in log likelihood that is too small to go on for.
    pub threshold: f64,
    pub screening: bool,
    /// A run that cannot reach this log likelihood gives up.
    pub rival: f64,
    /// Whether a run pauses as soon as it is clear on which side of the rival it will end.
    pub is_hasty: bool,
    pub(super) prior: Option<Prior>,
}

impl<'a> Course<'a> {
    pub fn new(data: &'a Observations, options: &'a FitOptions) -> Result<Self> {
        options.check()?;
        let observations = data.sample_size();
        if observations == 0.0 {
            return Err(Error::empty("rows with a value"));
        }
        let usual = (data.rows() as f64 * TOLERANCE_PER_ROW).max(TOLERANCE);
        let usual = (observations * usual).min(LOOSEST_THRESHOLD);
        let threshold = options.tolerance.map_or(usual, |tolerance| tolerance * observations);
        let prior = (options.prior > 0.0).then(|| Prior::new(data, options.prior)).transpose()?;
        Ok(Self {
            data,
            options,
            observations,
            threshold,
            screening: false,
            rival: f64::NEG_INFINITY,
            is_hasty: false,
            prior,
        })
    }

    pub fn is_cancelled(&self) -> bool {
        self.options.is_cancelled()
    }
}
