//! Populations under selection and any mechanism of mutation.

mod bad_input;
mod duals;
mod forgetting;
mod gaussian;
mod mechanisms;
mod nested;
mod quasispecies;
mod ranking;

use approx::assert_relative_eq;
use evo_hmm::fitness::Series;
use evo_hmm::{Evolution, Fitness, Mutation, Order, Simplex, StochasticMatrix};

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_relative_eq!(actual, expected, epsilon = tolerance, max_relative = 0.0);
}

fn shares(weights: &[f64]) -> Simplex {
    Simplex::from_weights(weights).unwrap()
}

fn matrix<const N: usize>(rows: [[f64; N]; N]) -> StochasticMatrix {
    StochasticMatrix::new(&rows).unwrap()
}

/// The mutation of the reference model.
fn reference() -> StochasticMatrix {
    matrix([[0.9, 0.1], [0.2, 0.8]])
}

/// The fitness of the reference model, where each type favours its own symbol three to one.
fn seeing(symbols: &[usize]) -> Series {
    Series::new(
        &symbols.iter().map(|&symbol| [[0.75, 0.25], [0.25, 0.75]][symbol]).collect::<Vec<_>>(),
    )
    .unwrap()
}

fn run<'a>(
    initial: &'a Simplex,
    fitness: &'a (dyn Fitness + Sync),
    mutation: &'a dyn Mutation,
    generations: usize,
) -> Evolution<'a> {
    Evolution { initial, fitness, mutation, order: Order::SelectFirst, generations }
}
