//! A mixture model: what it says about data, and how it is fitted.

mod fitting;
mod pass;

use evo_core::simd::{add, dot, ln_in_place};
use evo_core::{Block, Error, Observations, Result, Simplex, Table};
use evo_fit::{
    Coefficients, Distributions, Family, Predictor, Reference, Sample, Schedule, Statistics,
};

/// Components with weights. Each row of the data comes from one of them.
///
/// Read as ecology, these are species with abundances, which share each resource by how well they use it.
#[doc(alias("GaussianMixture", "clustering", "latent class", "species", "component"))]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Mixture<F> {
    weights: Simplex,
    family: F,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    coefficients: Option<Coefficients>,
}

/// What the E step finds: all that one pass over the resources tells a community.
#[derive(Clone, Debug)]
pub struct Expectation {
    /// The total log likelihood.
    pub log_likelihood: f64,
    /// The sums over each component's shares of the rows.
    pub statistics: Statistics,
    /// The sums of the weights' coefficients.
    logit: Vec<f64>,
}

impl<F: Family> Mixture<F> {
    /// Takes weights that sum to 1, one for each type of the family.
    pub fn new(weights: impl Into<Vec<f64>>, family: F) -> Result<Self> {
        let weights = Simplex::new(weights)?;
        Error::check_shape("the number of weights", family.types(), weights.len())?;
        Ok(Self { weights, family, coefficients: None })
    }

    /// Lets the weights depend on predictors by multinomial logit. Those given hold at the predictors' centres.
    ///
    /// `coefficients` is components × predictors.
    #[doc(alias("concomitant variables", "mixture of experts", "latent class regression"))]
    pub fn with_predictors(
        self,
        predictors: Vec<Predictor>,
        coefficients: Vec<Vec<f64>>,
    ) -> Result<Self> {
        self.with_coefficients(Coefficients::new(predictors, Reference::First, vec![coefficients])?)
    }

    fn with_coefficients(self, coefficients: Coefficients) -> Result<Self> {
        coefficients.check(Reference::First, 1, self.weights.len())?;
        Ok(Self { coefficients: Some(coefficients), ..self })
    }

    /// How predictors move the log odds of each component against the first, if any do.
    pub fn coefficients(&self) -> Option<&Coefficients> {
        self.coefficients.as_ref()
    }

    /// The weights in a row with these predictors.
    pub fn weights_at(&self, predictors: &[f64]) -> Result<Simplex> {
        let Some(coefficients) = &self.coefficients else { return Ok(self.weights.clone()) };
        coefficients.probabilities_at(0, &self.weights, predictors)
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
        let len = self.coefficients.as_ref().map_or(0, Coefficients::sums_len);
        let start = || (Statistics::new(&self.family), vec![0.0; len]);
        let (log_likelihood, pieces) = self.share_out(
            data,
            true,
            |_| start(),
            |(statistics, logit), block, shares, _| {
                statistics.add(&self.family, block, shares);
                if let Some(coefficients) = &self.coefficients {
                    let design = coefficients.design(block);
                    let weights = coefficients.probabilities(0, &self.weights, &design);
                    coefficients.add_counts(0, &design, &weights, shares, logit);
                }
            },
        )?;
        let mut pieces = pieces.into_iter();
        let (mut statistics, mut logit) = pieces.next().unwrap_or_else(start);
        for piece in pieces {
            statistics.merge(&piece.0);
            add(&mut logit, &piece.1);
        }
        Ok(Expectation { log_likelihood, statistics, logit })
    }

    /// Draws rows.
    pub fn sample(&self, rows: usize, seed: u64) -> Result<Sample> {
        Schedule::default().check(self.predictors(), self.family.columns())?;
        Sample::draw(&self.family, rows, seed, |rng| self.weights.sample(rng))
    }

    /// Draws rows with these predictors.
    pub fn sample_scheduled(&self, rows: usize, schedule: &Schedule, seed: u64) -> Result<Sample> {
        schedule.check(self.predictors(), self.family.columns())?;
        Sample::draw_scheduled(&self.family, &[(rows, schedule)], seed, |_, row, rng| {
            Ok(self.weights_at(row)?.sample(rng))
        })
    }

    /// The least number of predictors that the observations must have.
    pub fn predictors(&self) -> usize {
        self.coefficients.as_ref().map_or(0, Coefficients::needed).max(self.family.predictors())
    }
}

fn sum_of_x_ln_x(values: &[f64]) -> f64 {
    let mut logs: Vec<f64> = values.iter().map(|value| value.max(f64::MIN_POSITIVE)).collect();
    ln_in_place(&mut logs);
    dot(values, &logs)
}

evo_core::deserialize_checked! {
    Mixture<F: Family> { weights: Simplex, family: F, #[serde(default)] coefficients: Option<Coefficients> }
        => Self::new(weights, family).and_then(|plain| coefficients.into_iter().try_fold(plain, Self::with_coefficients))
}
