use evo_core::{Block, Result, Table};
use nalgebra::DMatrix;

use crate::{Collapse, Family, Frozen};

/// The scale on which predictors move a family's location.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    /// The mean itself, or that of the logs.
    Identity,

    /// The log of the mean.
    Log,
    /// The log odds.
    Logit,
}

/// A family whose location predictors can move. `shifts` has a line for each outcome, on the scale of the link.
pub trait Linked: Family {
    /// The link, and the name of the parameter that holds the location.
    fn link(&self) -> (Link, &'static str);

    /// A type's location in each outcome.
    fn locations(&self, index: usize) -> Vec<f64>;

    /// Moves a type's locations.
    fn shift(&mut self, index: usize, shifts: &[f64]);

    /// For a family of one type, adds each row's log likelihood.
    fn add_shifted(&self, block: &Block, shifts: &Table, logs: &mut [f64]);

    /// For a family of one type, writes the weighted scores of the shifts and then their curvature, both over
    /// [`Self::precision`]. It adds to `sums` what its own gradient and [`Self::maximize_spread`] need.
    fn derive(
        &self,
        block: &Block,
        shifts: &Table,
        weights: &Table,
        derivatives: &mut Table,
        sums: &mut [f64],
    );

    /// The M step of all but the locations.
    fn maximize_spread(&mut self, _sums: &[f64], _frozen: &Frozen) -> Result<Vec<Collapse>> {
        Ok(Vec::new())
    }

    /// The factor of a type's scores that is the same in every row.
    fn precision(&self, _index: usize) -> DMatrix<f64> {
        DMatrix::identity(1, 1)
    }
}

/// Adds the log likelihoods that a family of one type gives these values, in place of the block's.
pub fn add_for_values(family: &impl Family, block: &Block, values: &Table, logs: &mut [f64]) {
    let mut table = Table::scratch(1, block.rows());
    table.line_mut(0).copy_from_slice(logs);
    family.add_log_likelihoods(&block.with_values(values), &mut table);
    logs.copy_from_slice(table.line(0));
}

/// Writes `derive(row, value)` times the row's weight, or 0 for a missing value, and returns the total score.
pub fn write_derivatives(
    block: &Block,
    weights: &Table,
    derivatives: &mut Table,
    derive: impl Fn(usize, f64) -> [f64; 2],
) -> f64 {
    let stride = derivatives.stride();
    let (scores, curvatures) = derivatives.values_mut().split_at_mut(stride);
    let rows = block.column(0).iter().zip(weights.line(0)).enumerate();
    for ((row, (&value, &weight)), (score, curvature)) in
        rows.zip(scores.iter_mut().zip(curvatures))
    {
        let counts = weight > 0.0 && !value.is_nan();
        [*score, *curvature] =
            if counts { derive(row, value).map(|x| weight * x) } else { [0.0; 2] };
    }
    derivatives.line(0).iter().sum()
}

/// e^(`location` + shift) for each row.
pub fn exponentials(location: f64, shifts: &Table) -> Vec<f64> {
    /// Keeps the sums of a far row finite.
    const LARGEST_LOG: f64 = 600.0;
    let logs = shifts.line(0).iter().map(|shift| (location + shift).min(LARGEST_LOG));
    let mut values: Vec<f64> = logs.collect();
    evo_core::simd::exp_in_place(&mut values);
    values
}

/// Adds `log(row, value)` for each value that is present.
pub fn add_present(block: &Block, logs: &mut [f64], log: impl Fn(usize, f64) -> f64) {
    for (row, (sum, &value)) in logs.iter_mut().zip(block.column(0)).enumerate() {
        *sum += if value.is_nan() { 0.0 } else { log(row, value) };
    }
}
