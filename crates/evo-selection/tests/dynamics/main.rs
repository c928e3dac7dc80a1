//! Replicator dynamics, games and finite populations, against exact values.

mod bad_input;
mod chains;
mod cost;
mod drift;
mod flow;
mod games;
mod groups;
mod replicator;

use approx::assert_abs_diff_eq;
use evo_selection::{Payoff, Simplex, StochasticMatrix};
use proptest::prelude::*;

#[track_caller]
fn assert_within(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_abs_diff_eq!(actual, expected, epsilon = tolerance);
}

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64]) {
    assert_within(actual, expected, 1e-12);
}

fn simplex(weights: &[f64]) -> Simplex {
    Simplex::from_weights(weights).unwrap()
}

fn game<const N: usize>(rows: [[i32; N]; N]) -> Payoff {
    Payoff::new(&rows.map(|row| row.map(f64::from))).unwrap()
}

fn rock_paper_scissors(win: i32, tie: i32, loss: i32) -> Payoff {
    game([[tie, loss, win], [win, tie, loss], [loss, win, tie]])
}

fn mutation<const N: usize>(weights: [[i32; N]; N]) -> StochasticMatrix {
    StochasticMatrix::new(&weights.map(|row| simplex(&row.map(f64::from)))).unwrap()
}

fn positive(len: usize) -> impl Strategy<Value = Vec<f64>> {
    prop::collection::vec(0.05..3.0, len)
}

fn square(size: usize) -> impl Strategy<Value = Vec<Vec<f64>>> {
    prop::collection::vec(positive(size), size)
}

fn seeded() -> ProptestConfig {
    let rng_seed = prop::test_runner::RngSeed::Fixed(0);
    ProptestConfig { cases: 64, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}
