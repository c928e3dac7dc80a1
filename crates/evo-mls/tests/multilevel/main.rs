//! The tests of evo-mls, in one binary.

mod bad_input;
mod frozen;
mod hierarchy;
mod population;
mod price;
mod simulation;
mod textbook;
mod transition;

use approx::assert_relative_eq;
use evo_core::random::Random;
use evo_mls::{JointPopulation, Levels, Simplex, StochasticMatrix};
use rand::RngExt;

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64]) {
    assert_within(1e-12, actual, expected);
}

#[track_caller]
fn assert_within(tolerance: f64, actual: &[f64], expected: &[f64]) {
    assert_relative_eq!(actual, expected, epsilon = tolerance, max_relative = 0.0);
}

fn population(sizes: &[usize], weights: &[f64]) -> JointPopulation {
    JointPopulation::new(Levels::numbered(sizes).unwrap(), weights).unwrap()
}

fn logs(values: &[f64]) -> Vec<f64> {
    values.iter().map(|value| value.ln()).collect()
}

fn over(denominator: f64, numerators: &[f64]) -> Vec<f64> {
    numerators.iter().map(|numerator| numerator / denominator).collect()
}

fn flat(rows: impl IntoIterator<Item: Into<Option<Simplex>>>) -> Vec<f64> {
    rows.into_iter().flat_map(|row| row.into().unwrap().to_vec()).collect()
}

fn positive(count: usize, rng: &mut Random) -> Vec<f64> {
    (0..count).map(|_| rng.random_range(0.1..1.0)).collect()
}

fn stochastic(rows: usize, columns: usize, rng: &mut Random) -> StochasticMatrix {
    let rows = (0..rows).map(|_| Simplex::from_weights(positive(columns, rng)).unwrap());
    StochasticMatrix::from_simplices(rows.collect()).unwrap()
}
