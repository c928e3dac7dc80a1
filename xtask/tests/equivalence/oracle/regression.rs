//! Densities with predictors, row by row, and standard errors from a numerical Hessian.

use std::f64::consts::TAU;

use nalgebra::DMatrix;
use statrs::function::gamma::ln_gamma;

fn gamma(x: f64) -> f64 {
    ln_gamma(x).exp()
}

pub fn normal(y: f64, mean: f64, variance: f64) -> f64 {
    (-(y - mean).powi(2) / (2.0 * variance)).exp() / (TAU * variance).sqrt()
}

pub fn student(y: f64, centre: f64, square_scale: f64, degrees: f64) -> f64 {
    let constant = gamma((degrees + 1.0) / 2.0)
        / gamma(degrees / 2.0)
        / (TAU / 2.0 * degrees * square_scale).sqrt();
    constant * (1.0 + (y - centre).powi(2) / square_scale / degrees).powf(-(degrees + 1.0) / 2.0)
}

pub fn gamma_density(y: f64, shape: f64, scale: f64) -> f64 {
    y.powf(shape - 1.0) * (-y / scale).exp() / gamma(shape) / scale.powf(shape)
}

pub fn beta(y: f64, a: f64, b: f64) -> f64 {
    y.powf(a - 1.0) * (1.0 - y).powf(b - 1.0) * gamma(a + b) / gamma(a) / gamma(b)
}

/// Normalized by the trapezoid rule, which is exact to rounding on a circle.
pub fn von_mises(y: f64, direction: f64, concentration: f64) -> f64 {
    let height = |turn: f64| (concentration * turn.cos()).exp();
    height(y - direction)
        / (0..200).map(|step| height(TAU * f64::from(step) / 200.0) * TAU / 200.0).sum::<f64>()
}

pub fn poisson(y: f64, mean: f64) -> f64 {
    mean.powf(y) * (-mean).exp() / gamma(y + 1.0)
}

pub fn negative_binomial(y: f64, mean: f64, size: f64) -> f64 {
    let p = size / (size + mean);
    (ln_gamma(y + size) - ln_gamma(size) - ln_gamma(y + 1.0)).exp()
        * p.powf(size)
        * (1.0 - p).powf(y)
}

pub fn binomial(y: f64, trials: f64, p: f64) -> f64 {
    gamma(trials + 1.0) / gamma(y + 1.0) / gamma(trials - y + 1.0)
        * p.powf(y)
        * (1.0 - p).powf(trials - y)
}

/// Probabilities whose log odds are each moved by a slope times `x`.
pub fn logit(usual: &[f64], slopes: &[f64], x: f64) -> Vec<f64> {
    let odds: Vec<f64> = usual.iter().zip(slopes).map(|(p, slope)| p * (slope * x).exp()).collect();
    odds.iter().map(|own| own / odds.iter().sum::<f64>()).collect()
}

/// The forward algorithm. `into(time)` gives the transitions into that time.
pub fn log_evidence(
    initial: &[f64],
    into: impl Fn(usize) -> Vec<Vec<f64>>,
    likelihoods: &[Vec<f64>],
) -> f64 {
    let (mut states, mut total) = (initial.to_vec(), 0.0);
    for (time, row) in likelihoods.iter().enumerate() {
        if time > 0 {
            let matrix = into(time);
            states = (0..row.len())
                .map(|to| states.iter().zip(&matrix).map(|(p, from)| p * from[to]).sum())
                .collect();
        }
        let mean: f64 = states.iter().zip(row).map(|(p, f)| p * f).sum();
        states = states.iter().zip(row).map(|(p, f)| p * f / mean).collect();
        total += mean.ln();
    }
    total
}

/// Minus the second differences of a log likelihood.
pub fn information(log_likelihood: impl Fn(&[f64]) -> f64, at: &[f64]) -> DMatrix<f64> {
    const STEP: f64 = 1e-4;
    DMatrix::from_fn(at.len(), at.len(), |i, j| {
        let corner = |a: f64, b: f64| {
            let mut moved = at.to_vec();
            moved[i] += a * STEP;
            moved[j] += b * STEP;
            log_likelihood(&moved)
        };
        (corner(1.0, -1.0) + corner(-1.0, 1.0) - corner(1.0, 1.0) - corner(-1.0, -1.0))
            / (4.0 * STEP * STEP)
    })
}
