use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::sync::OnceLock;

use evo_core::whitening::root_and_inverse;
use evo_core::{Error, Reason, Result};
use nalgebra::{DMatrix, DVector};

use super::stretched::stretched;

/// Rows of the whitening matrix that the density kernel works on at once.
pub const PANEL: usize = 6;

/// A column with less than this share of its variance left, given the columns before it, is a combination of them.
pub const SINGULAR: f64 = 1e-13;

/// The smallest variance whose square root can be inverted and squared without overflow.
const SMALLEST_VARIANCE: f64 = 1e-290;

/// One covariance, with what is derived from it. Without correlations, each matrix here is one column: its diagonal.
#[derive(Clone, Debug)]
pub struct Spread {
    pub covariance: DMatrix<f64>,
    /// The lower Cholesky factor.
    pub root: DMatrix<f64>,
    /// The inverse of the root.
    pub whitening: DMatrix<f64>,
    /// The whitening over √2, in the order in which the dense kernel reads it.
    pub panels: Vec<[f64; PANEL]>,
    /// The log of each column's part of the density's constant factor.
    pub log_normalizers: Vec<f64>,
    precision: OnceLock<DMatrix<f64>>,
}

impl PartialEq for Spread {
    fn eq(&self, other: &Self) -> bool {
        self.covariance == other.covariance
    }
}

impl Spread {
    /// Fails with the first column that has no variance of its own.
    pub fn new(covariance: DMatrix<f64>) -> std::result::Result<Self, usize> {
        if covariance.ncols() == 1 {
            let root = covariance.map(f64::sqrt);
            let whitening = root.map(f64::recip);
            return Self::from_parts(covariance, root, whitening);
        }
        let (root, whitening) = root_and_inverse(covariance.clone(), SINGULAR)?;
        Self::from_parts(covariance, root, whitening)
    }

    /// The same correlations, with each column's deviation times its entry of `stretch`.
    pub fn stretched(&self, stretch: &DVector<f64>) -> std::result::Result<Self, usize> {
        Self::from_parts(
            stretched(&self.covariance, stretch),
            self.root.map_with_location(|i, _, entry| entry * stretch[i]),
            self.whitening.map_with_location(|i, j, entry| {
                entry / stretch[if self.is_dense() { j } else { i }]
            }),
        )
    }

    fn from_parts(
        covariance: DMatrix<f64>,
        root: DMatrix<f64>,
        whitening: DMatrix<f64>,
    ) -> std::result::Result<Self, usize> {
        let (columns, dense) = (covariance.nrows(), covariance.ncols() > 1);
        let diagonal =
            |matrix: &DMatrix<f64>, column: usize| matrix[(column, if dense { column } else { 0 })];
        let is_sound = |column| {
            let (own, whole) = (diagonal(&root, column).powi(2), diagonal(&covariance, column));
            own > SINGULAR * whole && own > SMALLEST_VARIANCE
        };
        if let Some(column) = (0..columns).find(|&column| !is_sound(column)) {
            return Err(column);
        }
        let log_normalizers =
            (0..columns).map(|column| -(diagonal(&root, column) * TAU.sqrt()).ln()).collect();
        let panels = if dense { panels(&whitening) } else { Vec::new() };
        let precision = OnceLock::new();
        Ok(Self { covariance, root, whitening, panels, log_normalizers, precision })
    }

    /// A user's covariance: one variance for all columns, one for each, or a whole matrix.
    pub fn checked(index: usize, columns: usize, given: &[f64]) -> Result<Self> {
        Error::check_finite("in the covariances, entry", given)?;
        let refusal = |problem: &str| {
            Reason::InvalidCovariance.error(format!("covariance {index} is not {problem}"))
        };
        if given.len() <= columns {
            let variances = DMatrix::from_fn(columns, 1, |column, _| given[column % given.len()]);
            return Self::new(variances)
                .map_err(|column| Error::value("a variance", given[column], "above 0"));
        }
        let matrix = DMatrix::from_row_slice(columns, columns, given);
        let mirrors = |i: usize, j: usize| {
            (matrix[(i, j)] - matrix[(j, i)]).abs()
                <= 1e-6 * matrix[(i, i)].abs().sqrt() * matrix[(j, j)].abs().sqrt()
        };
        if !(0..columns).all(|i| (0..i).all(|j| mirrors(i, j))) {
            return Err(refusal("symmetric"));
        }
        Self::new((&matrix + matrix.transpose()) / 2.0).map_err(|_| refusal("positive definite"))
    }

    pub fn is_dense(&self) -> bool {
        self.covariance.ncols() > 1
    }

    pub fn variance(&self, column: usize) -> f64 {
        self.covariance[(column, if self.is_dense() { column } else { 0 })]
    }

    pub fn log_normalizer(&self) -> f64 {
        self.log_normalizers.iter().sum()
    }

    /// The log of the geometric mean of its deviations along its own axes, up to a constant.
    pub fn log_width(&self) -> f64 {
        -self.log_normalizer() / self.log_normalizers.len() as f64
    }

    /// The same with another width.
    pub fn widened_to(&self, log_width: f64) -> std::result::Result<Self, usize> {
        self.stretched(&DVector::repeat(self.root.nrows(), (log_width - self.log_width()).exp()))
    }

    /// The inverse of the covariance.
    pub fn precision(&self) -> &DMatrix<f64> {
        self.precision.get_or_init(|| match self.is_dense() {
            true => self.whitening.transpose() * &self.whitening,
            false => self.covariance.map(f64::recip),
        })
    }

    pub fn matrix(&self) -> DMatrix<f64> {
        if self.is_dense() {
            self.covariance.clone()
        } else {
            DMatrix::from_diagonal(&self.covariance.column(0))
        }
    }

    /// Turns independent standard scores into deviations with this covariance.
    pub fn colour(&self, values: &mut [f64]) {
        for i in (0..values.len()).rev() {
            values[i] = match self.is_dense() {
                true => (0..=i).map(|j| self.root[(i, j)] * values[j]).sum(),
                false => self.root[i] * values[i],
            };
        }
    }
}

/// The height of the first panel. The others have [`PANEL`] rows.
pub fn first_panel(columns: usize) -> usize {
    (columns - 1) % PANEL + 1
}

fn panels(whitening: &DMatrix<f64>) -> Vec<[f64; PANEL]> {
    let ends = (first_panel(whitening.nrows())..=whitening.nrows()).step_by(PANEL);
    let (mut panels, mut top) = (Vec::with_capacity(ends.clone().sum()), 0);
    for end in ends {
        let entry =
            |i: usize, j: usize| if i < end { whitening[(i, j)] * FRAC_1_SQRT_2 } else { 0.0 };
        panels.extend((0..end).map(|j| std::array::from_fn(|offset| entry(top + offset, j))));
        top = end;
    }
    panels
}
