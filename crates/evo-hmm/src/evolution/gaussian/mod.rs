//! Continuous types: a Gaussian population stays Gaussian under Gaussian fitness and mutation.

mod algebra;
mod dual;
mod selection;
mod trajectory;

pub use dual::GaussianDual;
use evo_core::{Error, Reason, Result};
use nalgebra::DMatrix;
pub use trajectory::GaussianTrajectory;

/// A population whose traits are normally distributed. Read as inference, a Gaussian belief about a state.
#[derive(Clone, Debug, PartialEq)]
pub struct GaussianPopulation {
    mean: Vec<f64>,
    covariance: Vec<f64>,
}

impl GaussianPopulation {
    /// The most traits, and the most columns of an environment.
    pub const MAX_DIMENSIONS: usize = 1024;

    /// Takes the mean of each trait, and the rows of their covariance, which may be singular.
    pub fn new(mean: &[f64], covariance: &[impl AsRef<[f64]>]) -> Result<Self> {
        let covariance = checked_covariance("the population's covariance", covariance)?;
        Error::check_shape("the number of means", covariance.nrows(), mean.len())?;
        Error::check_finite("the mean of trait", mean)?;
        Ok(Self { mean: mean.to_vec(), covariance: covariance.as_slice().to_vec() })
    }

    /// The mean of each trait.
    pub fn mean(&self) -> &[f64] {
        &self.mean
    }

    /// The covariance of the traits, row after row.
    pub fn covariance(&self) -> &[f64] {
        &self.covariance
    }
}

/// Stabilizing selection: in environment y, the fitness of traits θ is the density N(y; H θ, R).
///
/// Read as inference, this is the observation model, with noise R.
#[derive(Clone, Debug, PartialEq)]
pub struct GaussianFitness {
    covariance: DMatrix<f64>,
    expression: DMatrix<f64>,
}

impl GaussianFitness {
    /// Takes the rows of R. The environment is the best value of each trait, so H is the identity.
    pub fn new(covariance: &[impl AsRef<[f64]>]) -> Result<Self> {
        let covariance = checked_covariance("the covariance of fitness", covariance)?;
        let size = covariance.nrows();
        covariance.clone().cholesky().ok_or_else(singular_fitness)?;
        Ok(Self { covariance, expression: DMatrix::identity(size, size) })
    }

    /// Sets H, which has a row for each column of the environment and a column for each trait.
    #[doc(alias("observation matrix", "design"))]
    pub fn with_expression(self, rows: &[impl AsRef<[f64]>]) -> Result<Self> {
        Error::check_shape(
            "the number of rows of expression",
            self.covariance.nrows(),
            rows.len(),
        )?;
        Ok(Self { expression: checked_matrix("expression", rows)?, ..self })
    }
}

fn singular_fitness() -> Error {
    Reason::InvalidCovariance.error(
        "the covariance of fitness is singular, but needs a width above 0 in every direction",
    )
}

/// The offspring of traits θ have the traits N(θ A, Q).
///
/// Read as inference, this is the state's dynamics, with process noise Q.
#[derive(Clone, Debug, PartialEq)]
pub struct GaussianMutation {
    covariance: DMatrix<f64>,
    inheritance: Option<DMatrix<f64>>,
}

impl GaussianMutation {
    /// Takes the rows of Q, which may be singular. Offspring are centred on their parent, so A is the identity.
    pub fn new(covariance: &[impl AsRef<[f64]>]) -> Result<Self> {
        let covariance = checked_covariance("the covariance of mutation", covariance)?;
        Ok(Self { covariance, inheritance: None })
    }

    /// Sets A, with row = the parent's trait and column = the offspring's, as in every matrix of mutation.
    ///
    /// That is the transpose of the transition matrix in most texts on the Kalman filter.
    #[doc(alias = "transition matrix")]
    pub fn with_inheritance(self, rows: &[impl AsRef<[f64]>]) -> Result<Self> {
        let matrix = checked_matrix("inheritance", rows)?;
        for size in [matrix.nrows(), matrix.ncols()] {
            Error::check_shape(
                "the number of traits in the inheritance",
                self.covariance.nrows(),
                size,
            )?;
        }
        // nalgebra stores columns, so the transpose holds a parent's row in one run.
        Ok(Self { inheritance: Some(matrix.transpose()), ..self })
    }
}

fn checked_matrix(what: &str, rows: &[impl AsRef<[f64]>]) -> Result<DMatrix<f64>> {
    let columns = rows.first().map_or(0, |row| row.as_ref().len());
    Error::check_size("dimensions", rows.len().max(columns), GaussianPopulation::MAX_DIMENSIONS)?;
    for (index, row) in rows.iter().map(AsRef::as_ref).enumerate() {
        Error::check_shape(&format!("the length of row {index} of {what}"), columns, row.len())?;
        Error::check_finite(&format!("in row {index} of {what}, entry"), row)?;
    }
    Ok(DMatrix::from_fn(rows.len(), columns, |row, column| rows[row].as_ref()[column]))
}

/// Judges the correlations, so that the verdict does not depend on the traits' units.
fn checked_covariance(what: &str, rows: &[impl AsRef<[f64]>]) -> Result<DMatrix<f64>> {
    const ROUNDING: f64 = 1e-10;
    let matrix = checked_matrix(what, rows)?;
    let mut correlations = evo_core::numeric::correlations(what, &matrix)?;
    correlations.fill_diagonal(1.0 + ROUNDING);
    match correlations.cholesky() {
        Some(_) => Ok(&matrix / 2.0 + matrix.transpose() / 2.0),
        None => Err(Reason::InvalidCovariance
            .error(format!("{what} gives some combination a negative variance"))),
    }
}
