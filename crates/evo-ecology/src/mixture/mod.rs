//! A mixture model: what it says about data, and how it is fitted.

mod fitting;
mod pass;

use evo_core::simd::{add, dot, ln_in_place};
use evo_core::{Block, Error, Observations, Result, Simplex, Table};
use evo_fit::{Distributions, Family, Sample, Statistics};

/// Components with weights. Each row of the data comes from one of them.
///
/// Read as ecology, these are species with abundances, which share each resource by how well they use it.
#[doc(alias("GaussianMixture", "clustering", "latent class", "species", "component"))]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Mixture<F> {
    weights: Simplex,
    family: F,
}

/// What the E step finds: all that one pass over the resources tells a community.
#[derive(Clone, Debug)]
pub struct Expectation {
    /// The total log likelihood.
    pub log_likelihood: f64,
    /// The sums over each component's shares of the rows.
    pub statistics: Statistics,
}

impl<F: Family> Mixture<F> {
    /// Takes weights that sum to 1, one for each type of the family.
    pub fn new(weights: impl Into<Vec<f64>>, family: F) -> Result<Self> {
        let weights = Simplex::new(weights)?;
        Error::check_shape("the number of weights", family.types(), weights.len())?;
        Ok(Self { weights, family })
    }

    /// The weights of the components: the abundances of the species.
    #[doc(alias = "abundances")]
    pub fn weights(&self) -> &Simplex {
        &self.weights
    }

    /// The components' densities: how well each species uses each resource.
    pub fn family(&self) -> &F {
        &self.family
    }

    /// The total log likelihood: the community's global cost function, with the sign that rises.
    #[doc(alias = "score")]
    pub fn log_likelihood(&self, data: &Observations) -> Result<f64> {
        Ok(self.share_out(data, true, |_| (), |(), _, _, _| {})?.0)
    }

    /// Each row's log likelihood, whatever its weight: the log of the mean utilisation of each resource.
    #[doc(alias = "score_samples")]
    pub fn row_log_likelihoods(&self, data: &Observations) -> Result<Vec<f64>> {
        let (_, pieces) = self.share_out(data, false, Vec::with_capacity, |all, _, _, rows| {
            all.extend(rows.logs())
        })?;
        Ok(pieces.concat())
    }

    /// Each component's posterior probability at each row: each species' share of each resource.
    #[doc(alias("responsibilities", "predict_proba", "resource share"))]
    pub fn shares(&self, data: &Observations) -> Result<Distributions> {
        let types = self.weights.len();
        Distributions::filled(data.rows(), types, |mut values| {
            let piece = |rows| values.split_off_mut(..rows * types).unwrap_or_default();
            let write =
                |piece: &mut &mut [f64], _: &Block, shares: &Table, rows: &pass::RowLikelihoods| {
                    shares
                        .write_rows(piece.split_off_mut(..rows.rows() * types).unwrap_or_default());
                };
            self.share_out(data, false, piece, write).map(drop)
        })
    }

    /// The total entropy of the rows' shares: how much the components overlap.
    pub fn overlap(&self, data: &Observations) -> Result<f64> {
        let (_, pieces) = self.share_out(
            data,
            true,
            |_| 0.0,
            |entropy, _, shares, _| {
                // The shares come times their row's weight w, and Σ ws ln ws = w Σ s ln s + w ln w.
                let mut weights = vec![0.0; shares.rows()];
                for index in 0..shares.lines() {
                    add(&mut weights, shares.line(index));
                    *entropy -= sum_of_x_ln_x(shares.line(index));
                }
                *entropy += sum_of_x_ln_x(&weights);
            },
        )?;
        Ok(pieces.iter().sum::<f64>().max(0.0))
    }

    /// The E step.
    pub fn expect(&self, data: &Observations) -> Result<Expectation> {
        let start = || Statistics::new(&self.family);
        let (log_likelihood, pieces) = self.share_out(
            data,
            true,
            |_| start(),
            |statistics, block, shares, _| statistics.add(&self.family, block, shares),
        )?;
        let mut statistics = start();
        pieces.iter().for_each(|piece| statistics.merge(piece));
        Ok(Expectation { log_likelihood, statistics })
    }

    /// Draws rows.
    pub fn sample(&self, rows: usize, seed: u64) -> Result<Sample> {
        Sample::draw(&self.family, rows, seed, |rng| self.weights.sample(rng))
    }
}

fn sum_of_x_ln_x(values: &[f64]) -> f64 {
    let mut logs: Vec<f64> = values.iter().map(|value| value.max(f64::MIN_POSITIVE)).collect();
    ln_in_place(&mut logs);
    dot(values, &logs)
}

evo_core::deserialize_checked! {
    Mixture<F: Family> { weights: Simplex, family: F } => Self::new(weights, family)
}
