//! Mixtures: their model file, and the verbs on them.

pub mod figures;
mod fit;
mod verbs;

use anyhow::Result;
use evo_ecology::Mixture;
use evo_fit::{Error, MAX_TYPES, Product, Simplex, StochasticMatrix};
use evo_hmm::Hmm;
use serde::{Deserialize, Serialize};

pub use fit::{FitMixtureArgs, fit};
pub use verbs::{infer, sample, score};

use super::timeline::Arrangement;
use super::{Emissions, FitSummary, hmm};
use crate::input::Document;

const NOUN: &str = "component";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MixtureFile {
    pub weights: Simplex,
    pub emissions: Emissions,
    /// The column that said how many times each row counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    row_weights: Option<String>,
    #[serde(default, deserialize_with = "FitSummary::ignore")]
    fit: Option<FitSummary>,
}

impl MixtureFile {
    pub fn open(document: &Document) -> Result<(Self, Mixture<Product>)> {
        let file: Self = document.parse()?;
        let mixture = Mixture::new(file.weights.to_vec(), file.emissions.family.clone());
        Ok((file, mixture.map_err(|error| document.error("weights", error))?))
    }

    /// The same model as an HMM whose rows of transitions are all equal.
    pub fn into_hmm(self) -> Result<hmm::Model> {
        Error::check_size("components in a forecast", self.weights.len(), MAX_TYPES)?;
        let rows =
            StochasticMatrix::from_simplices(vec![self.weights.clone(); self.weights.len()])?;
        Ok(hmm::Model {
            hmm: Hmm::new(self.weights.to_vec(), rows, self.emissions.family)?,
            variables: self.emissions.variables,
            arrangement: Arrangement {
                time: Some(Arrangement::NONE.into()),
                ..Arrangement::default()
            },
        })
    }
}
