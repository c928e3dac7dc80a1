//! Phillips and Arnold's canonical analysis: the axes along which the fitness surface has no correlational selection.

use evo_core::sorting::SortByNumber;
use nalgebra::{DMatrix, DVector};

use super::Gradients;

/// A combination of the traits, each in its standard deviations, so that their units do not matter.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct CanonicalAxis {
    /// The quadratic gradient along it, λ. Noise spreads these apart, so the outermost are overstated.
    #[doc(alias = "eigenvalue")]
    pub curvature: f64,
    /// The linear gradient along it, θ.
    pub gradient: f64,
    /// A vector of length 1, whose largest entry is positive.
    pub loadings: Vec<f64>,
}

/// From the most concave axis to the most convex. There are none unless every gradient is known.
pub(super) fn axes(gradients: &Gradients, widths: &[f64]) -> Vec<CanonicalAxis> {
    if gradients.quadratic.is_empty() || gradients.all().any(|of| !of.value.is_finite()) {
        return Vec::new();
    }
    let mut curvature = DMatrix::zeros(widths.len(), widths.len());
    for &([i, j], estimate) in &gradients.quadratic {
        curvature[(i, j)] = estimate.value * widths[i] * widths[j];
        curvature[(j, i)] = curvature[(i, j)];
    }
    let slope = DVector::from_fn(widths.len(), |i, _| gradients.linear[i].value * widths[i]);
    let eigen = curvature.symmetric_eigen();
    let axis = |(index, &curvature): (usize, &f64)| {
        let direction = eigen.eigenvectors.column(index);
        let loadings = direction * direction[direction.iamax()].signum();
        CanonicalAxis { curvature, gradient: loadings.dot(&slope), loadings: loadings.data.into() }
    };
    let mut axes: Vec<CanonicalAxis> = eigen.eigenvalues.iter().enumerate().map(axis).collect();
    axes.sort_by_number(|axis| axis.curvature);
    axes
}
