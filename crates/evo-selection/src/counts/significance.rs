//! p-values that agree with the intervals, and false discovery rates.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::estimate::Estimate;
use super::noise::{MISS, squared_quantile};
use crate::discoveries::q_values;

/// From here on a transformation to the normal is good to three digits, and far quicker.
const NEARLY_NORMAL: f64 = 100.0;

/// A two-sided test by Student's distribution.
#[derive(Clone, Copy)]
pub(super) struct Test {
    degrees_of_freedom: f64,
    /// The square of the 95% quantile.
    pub critical: f64,
}

impl Test {
    /// No degrees of freedom stand for a known variance.
    pub fn new(degrees_of_freedom: f64) -> Self {
        let degrees_of_freedom =
            if degrees_of_freedom == 0.0 { f64::INFINITY } else { degrees_of_freedom.max(1.0) };
        Self { degrees_of_freedom, critical: squared_quantile(MISS, degrees_of_freedom) }
    }

    /// `squared_distance` is from 0, in half-widths of the 95% interval.
    pub fn p_value(&self, squared_distance: f64) -> Option<f64> {
        let (square, freedom) = (squared_distance * self.critical, self.degrees_of_freedom);
        if square.is_nan() {
            return None;
        }
        if freedom < NEARLY_NORMAL {
            return Some(2.0 * StudentsT::new(0.0, 1.0, freedom).ok()?.sf(square.sqrt()));
        }
        let normal =
            if freedom.is_finite() { (freedom - 0.5) * (square / freedom).ln_1p() } else { square };
        Some(2.0 * Normal::standard().sf(normal.sqrt()))
    }
}

/// Gives each estimate that has a p-value its q-value, by Benjamini and Hochberg's method.
pub(super) fn add_q_values(estimates: &mut [Estimate]) {
    for (index, q_value) in q_values(estimates.iter().map(|estimate| estimate.p_value)) {
        estimates[index].q_value = Some(q_value);
    }
}
