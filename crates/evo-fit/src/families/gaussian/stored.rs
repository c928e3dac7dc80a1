//! A Gaussian in a file, with its covariances nested as scikit-learn has them.

use evo_core::{Error, Likelihood, Reason, Result};
use serde::{Deserialize, Serialize};

use super::{Covariance, Gaussian};

#[derive(Serialize, Deserialize)]
pub struct Stored {
    #[serde(default)]
    covariance: Covariance,
    means: Vec<Vec<f64>>,
    covariances: Nested,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a number or a list of them")]
pub enum Nested {
    Number(f64),
    List(Vec<Nested>),
}

impl Nested {
    fn new(values: &[f64], lengths: &[usize]) -> Self {
        match lengths {
            [] => Self::Number(values[0]),
            [length, inner @ ..] => Self::List(
                values.chunks(values.len() / length).map(|part| Self::new(part, inner)).collect(),
            ),
        }
    }

    /// The Gaussian that has these covariances.
    pub fn with_means(&self, shape: Covariance, means: &[Vec<f64>]) -> Result<Gaussian> {
        let lengths = lengths(shape, means.len(), means.first().map_or(0, Vec::len));
        let mut values = Vec::new();
        if !self.flatten(&lengths, &mut values) {
            let nesting = lengths.iter().map(usize::to_string).collect::<Vec<_>>().join(" × ");
            return Err(Reason::Malformed.error(format!(
                "`covariances` must be nested as {nesting} for covariance \"{shape}\""
            )));
        }
        Gaussian::new(shape, means, &values)
    }

    /// Appends the numbers, and returns whether the nesting is as stated.
    fn flatten(&self, lengths: &[usize], values: &mut Vec<f64>) -> bool {
        match (self, lengths) {
            (Self::Number(value), []) => {
                values.push(*value);
                true
            }
            (Self::List(parts), [length, inner @ ..]) => {
                parts.len() == *length && parts.iter().all(|part| part.flatten(inner, values))
            }
            _ => false,
        }
    }
}

fn lengths(shape: Covariance, types: usize, columns: usize) -> Vec<usize> {
    let axes = match shape {
        Covariance::Spherical => 0,
        _ => 1 + usize::from(shape.has_correlations()),
    };
    (!shape.is_tied()).then_some(types).into_iter().chain(vec![columns; axes]).collect()
}

impl From<Gaussian> for Stored {
    fn from(gaussian: Gaussian) -> Self {
        let covariances = Nested::new(
            &gaussian.covariances(),
            &lengths(gaussian.shape, gaussian.types(), gaussian.columns()),
        );
        Self { covariance: gaussian.shape, means: gaussian.means().to_vec(), covariances }
    }
}

impl TryFrom<Stored> for Gaussian {
    type Error = Error;

    fn try_from(Stored { covariance, means, covariances }: Stored) -> Result<Self> {
        covariances.with_means(covariance, &means)
    }
}
