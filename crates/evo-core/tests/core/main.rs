//! evo-core against textbook arithmetic. Labels such as A1 name test vectors in exact fractions.

mod abundances;
mod blocks;
mod errors;
mod fitness;
mod mutation;
mod numeric;
mod observations;
mod parallel;
mod random;
mod selection;
mod simd;
mod simplex;
mod stationary;

use std::ops::Range;

use approx::assert_relative_eq;
use evo_core::nalgebra::DMatrix;
use evo_core::random::{Random, stream};
use evo_core::{LogSimplex, Result, Simplex, StochasticMatrix};
use rand::RngExt;

/// The log of 0.
const ABSENT: f64 = f64::NEG_INFINITY;

/// Lengths that fill no SIMD cell, whole cells, and cells with a rest.
const LENGTHS: [usize; 7] = [1, 3, 8, 9, 16, 21, 43];

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    assert_relative_eq!(found, expected, epsilon = 1e-13, max_relative = 1e-13);
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, cause: &str) {
    let message = result.err().expect("the input was accepted").to_string();
    assert!(message.contains(cause), "\"{message}\" does not say \"{cause}\"");
}

/// Checks that each index is drawn with its probability, to five standard errors.
#[track_caller]
fn assert_draws_follow(probabilities: &[f64], mut draw: impl FnMut(&mut Random) -> usize) {
    const DRAWS: usize = 1000;
    let (mut counts, mut rng) = (vec![0.0; probabilities.len()], stream(0, 0));
    (0..DRAWS).for_each(|_| counts[draw(&mut rng)] += 1.0);
    for (&count, probability) in counts.iter().zip(probabilities) {
        let expected = DRAWS as f64 * probability;
        assert_relative_eq!(count, expected, epsilon = 5.0 * expected.sqrt());
    }
}

fn uniform(count: usize, range: Range<f64>, rng: &mut Random) -> Vec<f64> {
    (0..count).map(|_| rng.random_range(range.clone())).collect()
}

fn shares(types: usize, rng: &mut Random) -> Simplex {
    Simplex::from_weights(uniform(types, 0.1..1.0, rng)).unwrap()
}

fn stochastic(types: usize, rng: &mut Random) -> StochasticMatrix {
    StochasticMatrix::from_simplices((0..types).map(|_| shares(types, rng)).collect()).unwrap()
}

fn dense<const ROWS: usize, const COLUMNS: usize>(rows: [[f64; COLUMNS]; ROWS]) -> DMatrix<f64> {
    DMatrix::from_row_slice(ROWS, COLUMNS, rows.as_flattened())
}

fn population(weights: &[f64]) -> LogSimplex {
    Simplex::from_weights(weights).unwrap().to_log()
}

fn logs(values: &[f64]) -> Vec<f64> {
    values.iter().map(|value| value.ln()).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn log_sum(terms: &[f64]) -> f64 {
    let peak = terms.iter().copied().fold(f64::MIN, f64::max);
    peak + terms.iter().map(|term| (term - peak).exp()).sum::<f64>().ln()
}

/// Bayes' rule in logs: the posterior and the evidence.
fn bayes(prior: &[f64], likelihood: &[f64]) -> (Vec<f64>, f64) {
    let joint: Vec<f64> = prior.iter().zip(likelihood).map(|(a, b)| a + b).collect();
    let peak = joint.iter().copied().fold(f64::MIN, f64::max);
    let shifted: Vec<f64> = joint.iter().map(|log| log - peak).collect();
    let rest = log_sum(&shifted);
    (shifted.iter().map(|log| log - rest).collect(), peak + rest)
}

/// A row of logs times a square matrix of plain numbers, in logs.
fn log_product(row: &[f64], entry: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    let terms = |to| (0..row.len()).map(|from| row[from] + entry(from, to).ln()).collect();
    (0..row.len()).map(terms).map(|terms: Vec<f64>| log_sum(&terms)).collect()
}
