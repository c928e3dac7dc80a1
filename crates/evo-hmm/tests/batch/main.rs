//! The batch algorithms. Labels such as B1 name test vectors in exact fractions.

mod fitting;
mod long;
mod predictors;
mod vectors;

use approx::assert_relative_eq;
use evo_hmm::{Categorical, Hmm, Observations, StochasticMatrix};

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_relative_eq!(found, expected, epsilon = tolerance, max_relative = tolerance);
}

fn two_states<F: evo_hmm::Likelihood>(
    initial: [f64; 2],
    transitions: [[f64; 2]; 2],
    family: F,
) -> Hmm<F> {
    Hmm::new(initial, StochasticMatrix::new(&transitions).unwrap(), family).unwrap()
}

fn reference() -> Hmm<Categorical> {
    two_states(
        [0.5, 0.5],
        [[0.9, 0.1], [0.2, 0.8]],
        Categorical::new(&[[0.75, 0.25], [0.25, 0.75]]).unwrap(),
    )
}

fn series(values: &[f64]) -> Observations {
    Observations::from_series(values).unwrap()
}
