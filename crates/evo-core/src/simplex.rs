use std::ops::Deref;

use rand::{Rng, RngExt};

use crate::{Error, LogSimplex, Reason, Result};

/// The abundances of the types in a population: non-negative, and summing to 1.
///
/// Read as inference, these are the probabilities of hypotheses.
#[doc(alias(
    "population",
    "abundance",
    "frequencies",
    "probability",
    "distribution",
    "hypothesis",
    "type"
))]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Vec<f64>")
)]
pub struct Simplex(pub(crate) Vec<f64>);

impl Simplex {
    /// Takes probabilities that sum to 1.
    ///
    /// Decimals typed to three places or more may miss 1 by their rounding, as 0.333, 0.333, 0.333 do.
    /// Any other sum is an error.
    pub fn new(probabilities: impl Into<Vec<f64>>) -> Result<Self> {
        let probabilities = probabilities.into();
        let total = checked_total("probability", &probabilities)?;
        let excess = (total - 1.0).abs();
        if excess <= 4.0 * f64::EPSILON * probabilities.len() as f64 {
            Ok(Self(probabilities))
        } else if excess <= typed_rounding(&probabilities) {
            Self::from_weights(probabilities)
        } else {
            Err(Error::value("the sum of the probabilities", total, "1"))
        }
    }

    /// Scales non-negative weights, such as counts, to sum to 1.
    pub fn from_weights(weights: impl Into<Vec<f64>>) -> Result<Self> {
        let mut weights = weights.into();
        let total = checked_total("weight", &weights)?;
        Error::check_positive("the sum of the weights", &[total])?;
        weights.iter_mut().for_each(|weight| *weight /= total);
        Ok(Self(weights))
    }

    /// Equal abundances.
    pub fn uniform(types: usize) -> Result<Self> {
        Error::check_size("types", types, usize::MAX)?;
        Ok(Self(vec![(types as f64).recip(); types]))
    }

    /// A population of the one type `index`.
    pub fn pure(types: usize, index: usize) -> Result<Self> {
        Error::check_index("the type", index, types)?;
        Ok(Self((0..types).map(|other| f64::from(other == index)).collect()))
    }

    /// The same population in logs.
    pub fn to_log(&self) -> LogSimplex {
        let mut logs = self.0.clone();
        crate::simd::ln_in_place(&mut logs);
        LogSimplex(logs)
    }

    /// The most abundant type, and the first of them in a tie.
    #[doc(alias("MAP", "argmax"))]
    pub fn mode(&self) -> usize {
        (1..self.len()).fold(0, |best, index| if self[index] > self[best] { index } else { best })
    }

    /// The abundances of these types, in this order. If some are left out, the others are scaled to sum to 1.
    pub fn reordered(&self, order: &[usize]) -> Result<Self> {
        let mut sorted = order.to_vec();
        sorted.sort_unstable();
        if !sorted.is_sorted_by(|a, b| a < b) || sorted.last() >= Some(&self.len()) {
            return Err(
                Reason::Malformed.error(format!("{order:?} is no order of {} types", self.len()))
            );
        }
        let kept: Vec<f64> = order.iter().map(|&index| self[index]).collect();
        if kept.len() == self.len() { Ok(Self(kept)) } else { Self::from_weights(kept) }
    }

    /// The abundances of new types, each of which has one parent and shares its abundance evenly with its siblings.
    #[doc(hidden)]
    pub fn divided(&self, parents: &[usize]) -> Result<Self> {
        let share = |&parent: &usize| {
            Error::check_index("the parent", parent, self.len())?;
            Ok(self[parent] / parents.iter().filter(|&&other| other == parent).count() as f64)
        };
        Self::from_weights(parents.iter().map(share).collect::<Result<Vec<_>>>()?)
    }

    /// Draws the type of one individual.
    pub fn sample(&self, rng: &mut (impl Rng + ?Sized)) -> usize {
        crate::random::pick(self, rng.random())
    }
}

fn checked_total(what: &str, values: &[f64]) -> Result<f64> {
    Error::check_size("types", values.len(), usize::MAX)?;
    Error::check_non_negative(what, values)?;
    Ok(values.iter().sum())
}

/// The most that rounding to the decimals shown can have moved the sum.
fn typed_rounding(values: &[f64]) -> f64 {
    const SINGLE_PRECISION_PLACES: i32 = 7;
    let has_places = |places: &i32| {
        let scale = 10f64.powi(*places);
        values.iter().all(|value| (value * scale - (value * scale).round()).abs() < 1e-6)
    };
    let places = (3..SINGLE_PRECISION_PLACES).find(has_places).unwrap_or(SINGLE_PRECISION_PLACES);
    let rounded = values.iter().filter(|&&value| value > 0.0).count();
    (0.5001 * 10f64.powi(-places) * rounded as f64).min(0.005)
}

impl Deref for Simplex {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.0
    }
}

impl AsRef<[f64]> for Simplex {
    fn as_ref(&self) -> &[f64] {
        self
    }
}

impl TryFrom<Vec<f64>> for Simplex {
    type Error = Error;

    fn try_from(probabilities: Vec<f64>) -> Result<Self> {
        Self::new(probabilities)
    }
}

impl From<Simplex> for Vec<f64> {
    fn from(simplex: Simplex) -> Self {
        simplex.0
    }
}
