//! Textbook answers for fitness from counts.

use nalgebra::{DMatrix, DVector};

/// One group's counts at one time.
pub struct Sample {
    pub group: usize,
    pub time: f64,
    pub counts: Vec<f64>,
}

/// The replicator's frequencies after this many generations of constant fitness.
pub fn replicator(start: &[f64], fitness: &[f64], generations: usize) -> Vec<f64> {
    (0..generations).fold(start.to_vec(), |frequencies, _| {
        let mean: f64 = frequencies.iter().zip(fitness).map(|(p, f)| p * f).sum();
        frequencies.iter().zip(fitness).map(|(p, f)| p * f / mean).collect()
    })
}

/// Multinomial logistic regression with its whole Hessian. Type 0 is the reference.
///
/// The parameters are the other types' slopes, and then their intercepts in each group.
pub struct Regression {
    types: usize,
    pub parameters: DVector<f64>,
    pub covariance: DMatrix<f64>,
    /// Without the multinomial coefficients.
    pub log_likelihood: f64,
}

impl Regression {
    /// `last_slope` holds the last type's slope fixed.
    pub fn fit(samples: &[Sample], last_slope: Option<f64>) -> Option<Self> {
        let types = samples[0].counts.len();
        let size = (types - 1) * (2 + samples.iter().map(|sample| sample.group).max()?);
        let (parameters, covariance) = (DVector::zeros(size), DMatrix::zeros(size, size));
        let mut fit = Self { types, parameters, covariance, log_likelihood: 0.0 };
        fit.parameters[types - 2] = last_slope.unwrap_or(0.0);
        for _ in 0..100 {
            let (mut gradient, mut hessian) = (DVector::zeros(size), DMatrix::zeros(size, size));
            fit.log_likelihood = 0.0;
            for Sample { group, time, counts } in samples {
                let (design, shares) = (fit.design(*group, *time), fit.frequencies(*group, *time));
                let counts = DVector::from_column_slice(counts);
                let variance = DMatrix::from_diagonal(&shares) - &shares * shares.transpose();
                gradient += design.transpose() * (&counts - &shares * counts.sum());
                hessian += design.transpose() * variance * design * counts.sum();
                fit.log_likelihood += counts.dot(&shares.map(f64::ln));
            }
            if last_slope.is_some() {
                hessian.fill_row(types - 2, 0.0);
                hessian.fill_column(types - 2, 0.0);
                (hessian[(types - 2, types - 2)], gradient[types - 2]) = (1.0, 0.0);
            }
            fit.covariance = hessian.try_inverse()?;
            let step = &fit.covariance * gradient;
            if step.amax() < 1e-12 {
                return Some(fit);
            }
            fit.parameters += &step / step.amax().max(1.0);
        }
        None
    }

    fn design(&self, group: usize, time: f64) -> DMatrix<f64> {
        let mut design = DMatrix::zeros(self.types, self.parameters.len());
        for other in 0..self.types - 1 {
            design[(other + 1, other)] = time;
            design[(other + 1, (self.types - 1) * (group + 1) + other)] = 1.0;
        }
        design
    }

    pub fn frequencies(&self, group: usize, time: f64) -> DVector<f64> {
        let weights = (self.design(group, time) * &self.parameters).map(f64::exp);
        &weights / weights.sum()
    }

    /// The standard error of each type's log odds, by the delta method.
    pub fn log_odds_errors(&self, group: usize, time: f64) -> Vec<f64> {
        log_odds_errors(&self.design(group, time), &self.frequencies(group, time), &self.covariance)
    }
}

/// `design` gives the log abundances from parameters of this covariance.
pub fn log_odds_errors(
    design: &DMatrix<f64>,
    shares: &DVector<f64>,
    covariance: &DMatrix<f64>,
) -> Vec<f64> {
    let error = |index: usize| {
        let slope = (design.row(index) - shares.transpose() * design) / (1.0 - shares[index]);
        (&slope * covariance).dot(&slope).sqrt()
    };
    (0..shares.len()).map(error).collect()
}

/// The probability of `successes` in `trials`.
pub fn binomial(successes: usize, trials: usize, probability: f64) -> f64 {
    let ways: f64 = (0..successes).map(|k| (trials - k) as f64 / (k + 1) as f64).product();
    ways * probability.powi(successes as i32)
        * (1.0 - probability).powi((trials - successes) as i32)
}

/// The Wright-Fisher chain on the copies, from 0 to `size`, of an allele with this relative fitness.
pub fn wright_fisher(size: usize, fitness: f64) -> Vec<Vec<f64>> {
    let row = |copies: usize| {
        let selected = copies as f64 * fitness / (copies as f64 * fitness + (size - copies) as f64);
        (0..=size).map(|next| binomial(next, size, selected)).collect()
    };
    (0..=size).map(row).collect()
}
