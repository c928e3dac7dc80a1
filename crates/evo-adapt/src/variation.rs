use evo_core::{Error, Reason, Result, numeric};
use nalgebra::{DMatrix, DVector};

/// G: the heritable variances and covariances of the traits.
///
/// Read as inference, this is the learning rate, or the preconditioner, of gradient ascent. In a file it is a
/// number, a list or a matrix.
#[doc(alias("G", "trait variance", "learning rate", "step size", "preconditioner"))]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(try_from = "Written"))]
pub struct Variation(Shape);

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Scalar(f64),
    Diagonal(DVector<f64>),
    Full { covariance: DMatrix<f64>, root: DMatrix<f64> },
}

impl Variation {
    /// The most traits of a covariance matrix.
    pub const MAX_TRAITS: usize = 2000;

    /// The same variance in every trait, however many there are.
    pub fn scalar(variance: f64) -> Result<Self> {
        Error::check_non_negative("the variance", &[variance])?;
        Ok(Self(Shape::Scalar(variance)))
    }

    /// A variance for each trait.
    pub fn diagonal(variances: &[f64]) -> Result<Self> {
        Error::check_size("variances", variances.len(), usize::MAX)?;
        Error::check_non_negative("the variance of trait", variances)?;
        Ok(Self(Shape::Diagonal(DVector::from_column_slice(variances))))
    }

    /// A covariance matrix, row by row. It may be singular: then some direction cannot evolve.
    pub fn full(rows: &[impl AsRef<[f64]>]) -> Result<Self> {
        let traits = rows.len();
        Error::check_size("traits", traits, Self::MAX_TRAITS)?;
        for row in rows {
            Error::check_shape("the length of each row", traits, row.as_ref().len())?;
        }
        Self::from_matrix(DMatrix::from_fn(traits, traits, |i, j| rows[i].as_ref()[j]))
    }

    /// The same as [`Self::full`], from a matrix.
    pub fn from_matrix(covariance: DMatrix<f64>) -> Result<Self> {
        const ROUNDING: f64 = 1e-9;
        Error::check_size("traits", covariance.nrows(), Self::MAX_TRAITS)?;
        let correlations = numeric::correlations("the covariance matrix", &covariance)?;
        let widths = covariance.diagonal().map(f64::sqrt);
        let eigen = correlations.symmetric_eigen();
        if eigen.eigenvalues.min() < -ROUNDING {
            return Err(Reason::InvalidCovariance.error(
                "the covariance matrix is not positive semidefinite: its covariances are too large for its variances",
            ));
        }
        let root = eigen.eigenvectors.map_with_location(|i, j, value| {
            widths[i] * value * eigen.eigenvalues[j].max(0.0).sqrt()
        });
        Ok(Self(Shape::Full { covariance, root }))
    }

    /// G as a matrix for this many traits.
    pub fn matrix(&self, traits: usize) -> Result<DMatrix<f64>> {
        self.check(traits)?;
        Error::check_size("traits", traits, Self::MAX_TRAITS)?;
        Ok(match &self.0 {
            Shape::Scalar(variance) => DMatrix::from_diagonal_element(traits, traits, *variance),
            Shape::Diagonal(variances) => DMatrix::from_diagonal(variances),
            Shape::Full { covariance, .. } => covariance.clone(),
        })
    }

    /// G × a selection gradient: the change in the mean traits.
    #[doc(alias("breeders equation", "Lande equation"))]
    pub fn response(&self, gradient: &[f64]) -> Result<Vec<f64>> {
        self.check(gradient.len())?;
        let gradient = DVector::from_column_slice(gradient);
        let response = match &self.0 {
            Shape::Scalar(variance) => gradient * *variance,
            Shape::Diagonal(variances) => gradient.component_mul(variances),
            Shape::Full { covariance, .. } => covariance * gradient,
        };
        Ok(response.data.into())
    }

    pub(crate) fn check(&self, traits: usize) -> Result<()> {
        let own = match &self.0 {
            Shape::Scalar(_) => traits,
            Shape::Diagonal(variances) => variances.len(),
            Shape::Full { covariance, .. } => covariance.nrows(),
        };
        Error::check_shape("the number of traits in the variation", traits, own)
    }

    /// The standard deviation of each trait, after [`Self::check`].
    pub(crate) fn widths(&self, traits: usize) -> Vec<f64> {
        let variance = |index: usize| match &self.0 {
            Shape::Scalar(variance) => *variance,
            Shape::Diagonal(variances) => variances[index],
            Shape::Full { covariance, .. } => covariance[(index, index)],
        };
        (0..traits).map(|index| variance(index).sqrt()).collect()
    }

    /// Gives rows of standard normal draws this covariance, after [`Self::check`].
    pub(crate) fn correlate(&self, mut draws: DMatrix<f64>) -> DMatrix<f64> {
        if let Shape::Full { root, .. } = &self.0 {
            return draws * root.transpose();
        }
        let widths = self.widths(draws.ncols());
        draws.column_iter_mut().zip(widths).for_each(|(mut column, width)| column *= width);
        draws
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
#[serde(untagged, expecting = "expected a variance, a list of variances, or a covariance matrix")]
enum Written {
    Scalar(f64),
    Diagonal(Vec<f64>),
    Full(Vec<Vec<f64>>),
}

#[cfg(feature = "serde")]
impl TryFrom<Written> for Variation {
    type Error = Error;

    fn try_from(written: Written) -> Result<Self> {
        match written {
            Written::Scalar(variance) => Self::scalar(variance),
            Written::Diagonal(variances) => Self::diagonal(&variances),
            Written::Full(rows) => Self::full(&rows),
        }
    }
}
