//! HMMs and mixtures as flat arrays, under the names that a model file gives them.

use std::collections::HashMap;

use evo_core::{Error, Likelihood, Simplex, StochasticMatrix};
use evo_ecology::Mixture;
use evo_fit::{BuiltIn, Categorical, Covariance, Family, Gaussian, Poisson, Product};
use evo_hmm::Hmm;
use evo_text::{Locate, Result};

/// Matrices lie row after row.
pub type Arrays = HashMap<String, Vec<f64>>;

#[derive(Clone)]
pub enum Latent {
    Hmm(Hmm<Product>),
    Mixture(Mixture<Product>),
}

fn shape(name: &str) -> Result<Covariance> {
    let found = Covariance::ALL.into_iter().find(|shape| shape.name() == name);
    found.ok_or_else(|| format!("`{name}` is no shape of covariances").into())
}

/// What a search needs to know the family: `poisson`, `categorical`, or the shape of a Gaussian.
pub fn template(family: &str, width: usize) -> Result<Product> {
    Ok(Product::new(match family {
        "poisson" => (0..width).map(|_| Box::new(Poisson::standard()) as Box<dyn Family>).collect(),
        "categorical" => vec![Box::new(Categorical::standard(width)?)],
        _ => vec![Box::new(Gaussian::standard(width, shape(family)?)?)],
    })?)
}

impl Latent {
    /// With `weights` it is a mixture, and otherwise an HMM.
    ///
    /// An error about probabilities or rates starts with the name of their array.
    pub fn new(family: &str, arrays: &Arrays) -> Result<Self> {
        let first = if arrays.contains_key("weights") { "weights" } else { "initial" };
        let shares = Simplex::new(array(arrays, first)?).at(first)?.to_vec();
        let family = emissions(family, arrays, shares.len())?;
        if first == "weights" {
            return Ok(Self::Mixture(Mixture::new(shares, family)?));
        }
        let transitions = StochasticMatrix::new(&matrix(arrays, "transitions", shares.len())?);
        Ok(Self::Hmm(Hmm::new(shares, transitions.at("transitions")?, family)?))
    }

    pub fn arrays(&self) -> Result<Arrays> {
        let (mut arrays, family) = match self {
            Self::Mixture(mixture) => {
                (vec![("weights", mixture.weights().to_vec())], mixture.family())
            }
            Self::Hmm(hmm) => {
                let own =
                    [("initial", hmm.initial().to_vec()), ("transitions", flat(hmm.transitions()))];
                (own.into(), hmm.family())
            }
        };
        match &family.built_in()?[..] {
            [BuiltIn::Gaussian(gaussian)] => {
                arrays.push(("means", gaussian.means().concat()));
                arrays.push(("covariances", gaussian.covariances()));
            }
            [BuiltIn::Categorical(symbols)] => {
                arrays.push(("probabilities", flat(symbols.probabilities())));
            }
            _ => {
                let of_type =
                    |index| (0..family.columns()).map(move |column| family.mean(index, column));
                arrays.push(("rates", (0..family.types()).flat_map(of_type).collect()));
            }
        }
        Ok(arrays.into_iter().map(|(name, values)| (name.into(), values)).collect())
    }
}

fn flat(matrix: &StochasticMatrix) -> Vec<f64> {
    matrix.rows().iter().map(|row| &row[..]).collect::<Vec<_>>().concat()
}

fn array<'a>(arrays: &'a Arrays, name: &str) -> Result<&'a [f64]> {
    Ok(arrays.get(name).ok_or_else(|| Error::empty(name))?)
}

fn matrix<'a>(arrays: &'a Arrays, name: &str, rows: usize) -> Result<Vec<&'a [f64]>> {
    let values = array(arrays, name)?;
    Error::check_size(name, values.len() / rows, usize::MAX)?;
    Ok(values.chunks_exact(values.len() / rows).collect())
}

fn emissions(family: &str, arrays: &Arrays, types: usize) -> Result<Product> {
    let blocks: Vec<Box<dyn Family>> = match family {
        "poisson" => {
            let rates = matrix(arrays, "rates", types)?;
            let block = |column| -> Result<Box<dyn Family>> {
                let rates = Vec::from_iter(rates.iter().map(|row| row[column]));
                Ok(Box::new(Poisson::new(rates).at("rates")?))
            };
            (0..rates[0].len()).map(block).collect::<Result<_>>()?
        }
        "categorical" => {
            let probabilities = matrix(arrays, "probabilities", types)?;
            vec![Box::new(Categorical::new(&probabilities).at("probabilities")?)]
        }
        _ => {
            let (means, covariances) =
                (matrix(arrays, "means", types)?, array(arrays, "covariances")?);
            vec![Box::new(Gaussian::new(shape(family)?, &means, covariances)?)]
        }
    };
    Ok(Product::new(blocks)?)
}
