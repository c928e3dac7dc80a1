//! Drift in a large population, where the log odds take a Gaussian walk about the path of selection.
//!
//! The walk is integrated out by Laplace's method, at a cost that does not depend on the population's size.

use super::likelihood::{Moments, Sample};
use crate::counts::variance::{logistic, logit};

/// The log likelihood from a uniform start, and the frequency at each sample given them all.
pub(super) fn smooth(samples: &[Sample], size: u64, selection: f64) -> (f64, Vec<Moments>) {
    // A uniform frequency has the density p (1 − p) in log odds, which is that of one more count of each type.
    let mut samples = samples.to_vec();
    samples[0] =
        Sample { count: samples[0].count + 1.0, total: samples[0].total + 2.0, ..samples[0] };
    let start = logit(samples[0].count / samples[0].total);
    let mut walk = Walk {
        log_odds: samples.iter().map(|sample| start + selection * sample.age).collect(),
        variances: vec![0.0; samples.len()],
        precisions: vec![0.0; samples.len()],
        samples,
        selection,
    };
    // The strength of drift depends on the path, so the two are refined in turn.
    let mut log_likelihood = walk.climb();
    for _ in 0..3 {
        for at in 1..walk.samples.len() {
            let generations = walk.samples[at].age - walk.samples[at - 1].age;
            walk.variances[at] = generations / size as f64
                * mean_inverse_diversity(walk.log_odds[at - 1], walk.log_odds[at]);
        }
        log_likelihood = walk.climb();
    }
    let mut variance = walk.precisions[0].recip();
    let moments = (0..walk.samples.len()).map(|at| {
        let damping = 1.0 + walk.variances[at] * walk.precisions[at];
        variance = (variance / damping + walk.variances[at]) / damping;
        let mean = logistic(walk.log_odds[at]);
        let diversity = mean * (1.0 - mean);
        Moments { mean, variance: (variance * diversity * diversity).min(diversity) }
    });
    (log_likelihood, moments.collect())
}

/// The mean of 1 / (p (1 − p)), which is 2 + 2 cosh(log odds), along a straight path.
fn mean_inverse_diversity(from: f64, to: f64) -> f64 {
    let [from, to] = [from, to].map(|log_odds| log_odds.clamp(-40.0, 40.0));
    let half = (to - from) / 2.0;
    2.0 + 2.0 * (from + half).cosh() * if half == 0.0 { 1.0 } else { half.sinh() / half }
}

struct Walk {
    samples: Vec<Sample>,
    selection: f64,
    log_odds: Vec<f64>,
    /// Of the step that leads to each sample.
    variances: Vec<f64>,
    /// Of the log odds at each sample, from it and the later ones.
    precisions: Vec<f64>,
}

impl Walk {
    /// Moves to the most probable path by Newton's method, and returns the log likelihood.
    fn climb(&mut self) -> f64 {
        const LONGEST_MOVE: f64 = 1.5;
        let (count, mut log_prior) = (self.samples.len(), 0.0);
        let (mut pulls, mut moves) = (vec![0.0; count], vec![0.0; count]);
        for _ in 0..1000 {
            let (mut precision, mut pull) = (0.0, 0.0);
            for at in (0..count).rev() {
                let (sample, frequency) = (self.samples[at], logistic(self.log_odds[at]));
                precision += (sample.total * frequency * logistic(-self.log_odds[at])).max(1e-100);
                pull += sample.count - sample.total * frequency;
                (self.precisions[at], pulls[at]) = (precision, pull);
                let damping = 1.0 + self.variances[at] * precision;
                (pull, precision) =
                    ((pull + precision * self.departure(at)) / damping, precision / damping);
            }
            let mut change = pulls[0] / self.precisions[0];
            log_prior = 0.5 * (std::f64::consts::TAU / self.precisions[0]).ln();
            for at in 0..count {
                let (variance, precision) = (self.variances[at], self.precisions[at]);
                change = (change - self.departure(at) + variance * pulls[at])
                    / (1.0 + variance * precision);
                moves[at] = change;
                log_prior -= 0.5
                    * (variance * (pulls[at] - precision * change).powi(2)
                        + (variance * precision).ln_1p());
            }
            let longest = moves.iter().fold(0.0, |longest, change| change.abs().max(longest));
            let fraction = (LONGEST_MOVE / longest).min(1.0);
            self.log_odds
                .iter_mut()
                .zip(&moves)
                .for_each(|(log_odds, change)| *log_odds += fraction * change);
            if longest < 1e-10 {
                break;
            }
        }
        log_prior
            + self
                .samples
                .iter()
                .zip(&self.log_odds)
                .map(|(sample, &log_odds)| sample.log_likelihood(log_odds))
                .sum::<f64>()
    }

    /// How much of the step to a sample is not due to selection.
    fn departure(&self, at: usize) -> f64 {
        let before = at.saturating_sub(1);
        self.log_odds[at]
            - self.log_odds[before]
            - self.selection * (self.samples[at].age - self.samples[before].age)
    }
}
