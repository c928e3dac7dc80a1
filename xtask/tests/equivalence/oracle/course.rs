//! Textbook answers for a fitness that changes, and for the noise about one that does not.

use nalgebra::{DMatrix, DVector};

use super::counts::Sample;

/// The time in which a change of rate is forgotten, in windows.
const MEMORY: f64 = 2.0;

/// Stands for no knowledge of a level.
const VAGUE: f64 = 1e4;

/// The hierarchical model with its whole Hessian, in a time that runs from 0 to 1.
///
/// The parameters are, for each type, its curve at the knots, its rate at the end, and a level and a rate in each group.
pub struct Course {
    knots: Vec<f64>,
    types: usize,
    each: usize,
    mode: DVector<f64>,
    covariance: DMatrix<f64>,
    /// By Laplace's method, up to a constant.
    pub log_evidence: f64,
}

impl Course {
    /// `variances` are those of lasting rates, changing rates, drift, and the groups' levels and rates.
    pub fn fit(samples: &[Sample], knots: &[f64], variances: [f64; 5]) -> Option<Self> {
        let (types, groups) =
            (samples[0].counts.len(), samples.iter().map(|sample| sample.group).max()? + 1);
        let prior =
            DMatrix::identity(types, types).kronecker(&prior_covariance(knots, groups, variances));
        let (size, precision) = (prior.nrows(), prior.clone().cholesky()?.inverse());
        let mut fit = Self {
            knots: knots.into(),
            types,
            each: size / types,
            mode: DVector::zeros(size),
            covariance: prior,
            log_evidence: 0.0,
        };
        for _ in 0..100 {
            let (mut gradient, mut hessian) = (-&precision * &fit.mode, precision.clone());
            let mut log_posterior = gradient.dot(&fit.mode) / 2.0;
            for Sample { group, time, counts } in samples {
                let (design, shares) = (fit.design(*group, *time), fit.frequencies(*group, *time));
                let counts = DVector::from_column_slice(counts);
                let variance = DMatrix::from_diagonal(&shares) - &shares * shares.transpose();
                gradient += design.transpose() * (&counts - &shares * counts.sum());
                hessian += design.transpose() * variance * design * counts.sum();
                log_posterior += counts.dot(&shares.map(f64::ln));
            }
            let root = hessian.cholesky()?;
            fit.log_evidence = log_posterior
                + (precision.clone().cholesky()?.ln_determinant() - root.ln_determinant()) / 2.0;
            let step = root.solve(&gradient);
            if step.dot(&gradient) < 1e-12 {
                return Some(Self { covariance: root.inverse(), ..fit });
            }
            fit.mode += &step / step.amax().max(1.0);
        }
        None
    }

    fn design(&self, group: usize, time: f64) -> DMatrix<f64> {
        let (mut one, knots) = (DMatrix::zeros(1, self.each), &self.knots);
        let right = knots.iter().position(|&knot| knot >= time).unwrap_or(0).max(1);
        one[right] = (time - knots[right - 1]) / (knots[right] - knots[right - 1]);
        one[right - 1] = 1.0 - one[right];
        one[knots.len() + 1 + 2 * group] = 1.0;
        one[knots.len() + 2 + 2 * group] = time - 0.5;
        DMatrix::identity(self.types, self.types).kronecker(&one)
    }

    pub fn frequencies(&self, group: usize, time: f64) -> DVector<f64> {
        let weights = (self.design(group, time) * &self.mode).map(f64::exp);
        &weights / weights.sum()
    }

    /// The standard error of each type's log odds, by the delta method.
    pub fn log_odds_errors(&self, group: usize, time: f64) -> Vec<f64> {
        super::counts::log_odds_errors(
            &self.design(group, time),
            &self.frequencies(group, time),
            &self.covariance,
        )
    }

    /// A type's rate at the end, less that of type 0, and its standard error.
    pub fn current_rate(&self, index: usize) -> [f64; 2] {
        let (own, first) = (index * self.each + self.knots.len(), self.knots.len());
        let variance = self.covariance[(own, own)] + self.covariance[(first, first)]
            - 2.0 * self.covariance[(own, first)];
        [self.mode[own] - self.mode[first], variance.sqrt()]
    }
}

/// The prior of one type. The rate's covariance is integrated numerically.
fn prior_covariance(
    knots: &[f64],
    groups: usize,
    [lasting, changing, drift, level, rate]: [f64; 5],
) -> DMatrix<f64> {
    const STEPS: usize = 2000;
    let of_rates = |gap: f64| lasting + changing * (-gap.abs() / MEMORY).exp();
    let integral = |to: f64, of: &dyn Fn(f64) -> f64| {
        (0..STEPS).map(|step| of((step as f64 + 0.5) * to / STEPS as f64)).sum::<f64>() * to
            / STEPS as f64
    };
    // Half the variance of the rise over a time.
    let half = |time: f64| integral(time, &|gap| (time - gap) * of_rates(gap)) + drift * time / 2.0;
    let (end, size) = (knots.len(), knots.len() + 1 + 2 * groups);
    DMatrix::from_fn(size, size, |a, b| match (a.min(b), a.max(b)) {
        (a, b) if b < end => VAGUE + half(knots[a]) + half(knots[b]) - half(knots[b] - knots[a]),
        (a, b) if b == end && a < end => integral(knots[a], &|time| of_rates(1.0 - time)),
        (a, b) if a != b => 0.0,
        (a, _) if a == end => of_rates(0.0),
        (a, _) => {
            if (a - end) % 2 == 1 {
                level
            } else {
                rate
            }
        }
    })
}

/// The log odds of the second of two types about a constant fitness, with their whole covariance.
pub struct LogOdds {
    design: DMatrix<f64>,
    weights: DVector<f64>,
    residuals: DVector<f64>,
    covariance: DMatrix<f64>,
}

impl LogOdds {
    /// `shares` are the fitted ones. The variances are a factor on sampling, and those of a log abundance in one sample,
    /// of drift in a unit of time, and of a rate between groups.
    pub fn new(
        samples: &[Sample],
        shares: &[f64],
        [factor, passing, drift, scatter]: [f64; 4],
    ) -> Self {
        let size = samples.len();
        let diversity = |at: usize| shares[at] * (1.0 - shares[at]);
        let total = |at: usize| samples[at].counts.iter().sum::<f64>();
        let weights = DVector::from_fn(size, |at, _| total(at) * diversity(at));
        let covariance = DMatrix::from_fn(size, size, |a, b| {
            let is_here = |at: usize| samples[at].group == samples[a].group;
            let steps = (1..=a.min(b)).filter(|&at| is_here(at) && is_here(at - 1));
            let walked = steps.map(|at| {
                (samples[at].time - samples[at - 1].time)
                    / (diversity(at) * diversity(at - 1)).sqrt()
            });
            let lasting =
                drift * walked.sum::<f64>() + 2.0 * scatter * samples[a].time * samples[b].time;
            f64::from(is_here(b)) * lasting
                + f64::from(a == b) * (factor / weights[a] + 2.0 * passing)
        });
        let design = DMatrix::from_fn(size, samples[size - 1].group + 2, |at, column| {
            if column == 0 { samples[at].time } else { f64::from(column == samples[at].group + 1) }
        });
        let residuals = DVector::from_fn(size, |at, _| {
            (samples[at].counts[1] - total(at) * shares[at]) / weights[at]
        });
        Self { design, weights, residuals, covariance }
    }

    /// The sandwich standard error of the rate.
    pub fn standard_error(&self) -> Option<f64> {
        let weighted = self.design.transpose() * DMatrix::from_diagonal(&self.weights);
        let influence = (&weighted * &self.design).try_inverse()? * weighted;
        Some((&influence * &self.covariance * influence.transpose())[0].sqrt())
    }

    /// Twice the negative restricted log likelihood, up to a constant.
    pub fn deviance(&self) -> Option<f64> {
        let root = self.covariance.clone().cholesky()?;
        let whitened = root.solve(&self.design);
        let information = (self.design.transpose() * &whitened).cholesky()?;
        let pull = whitened.transpose() * &self.residuals;
        let squares =
            self.residuals.dot(&root.solve(&self.residuals)) - pull.dot(&information.solve(&pull));
        Some(root.ln_determinant() + information.ln_determinant() + squares)
    }
}
