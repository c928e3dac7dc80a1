//! Small numerical methods that more than one model needs.

use nalgebra::DMatrix;

use crate::{Error, Reason, Result};

/// The gradient by central differences, or by one-sided ones at the edge of where `function` is finite.
///
/// `widths` holds a typical change of each coordinate, of which the step is a small part. A width of 0 gives a
/// slope of 0.
pub fn finite_differences(
    function: impl Fn(&[f64]) -> Result<f64>,
    point: &[f64],
    widths: &[f64],
) -> Result<Vec<f64>> {
    Error::check_shape("the number of widths", point.len(), widths.len())?;
    Error::check_non_negative("the width of coordinate", widths)?;
    let mut moved = point.to_vec();
    let slope = |index: usize| {
        if widths[index] == 0.0 {
            return Ok(0.0);
        }
        let step = (1e-5 * widths[index]).max(1e-12 * point[index].abs());
        let mut probe = |step: f64| {
            moved[index] = point[index] + step;
            let probed = (moved[index], function(&moved)?);
            moved[index] = point[index];
            Ok(if probed.1.is_finite() { probed } else { (point[index], function(point)?) })
        };
        let (below, above) = (probe(-step)?, probe(step)?);
        Ok((above.1 - below.1) / (above.0 - below.0))
    };
    (0..point.len()).map(slope).collect()
}

/// The correlations of a covariance matrix, on which a test does not depend on the units.
///
/// Fails unless the matrix is square, finite and symmetric, with no negative variance. A variance of 0 gives
/// correlations of 0, and those that no distribution could have are cut off at ±2.
pub fn correlations(what: &str, covariance: &DMatrix<f64>) -> Result<DMatrix<f64>> {
    const ROUNDING: f64 = 1e-9;
    let (rows, columns) = covariance.shape();
    Error::check_shape(&format!("the number of columns of {what}"), rows, columns)?;
    Error::check_finite(&format!("in {what}, entry"), covariance.as_slice())?;
    let variances = covariance.diagonal();
    Error::check_non_negative(&format!("in {what}, variance"), variances.as_slice())?;
    let widths = variances.map(f64::sqrt);
    let correlations = covariance.map_with_location(|row, column, entry| match entry {
        0.0 => 0.0,
        _ => (entry / widths[row] / widths[column]).clamp(-2.0, 2.0),
    });
    if (&correlations - correlations.transpose()).iter().any(|gap| gap.abs() > ROUNDING) {
        return Err(Reason::InvalidCovariance.error(format!("{what} is not symmetric")));
    }
    Ok(correlations)
}
