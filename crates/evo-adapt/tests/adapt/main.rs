//! The tests of evo-adapt, in one binary.

mod adaptation;
mod bad_input;
mod cloud;
mod cma;
mod environment;
mod field;
mod gradients;
mod price;

use approx::assert_abs_diff_eq;
use evo_adapt::{Individuals, Measurements};

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_abs_diff_eq!(actual, expected, epsilon = tolerance);
}

fn measurements(fitness: &[f64], traits: &[&[f64]]) -> Measurements {
    let traits = traits.iter().map(|column| column.to_vec()).collect();
    Measurements { fitness: fitness.to_vec(), traits, ..Default::default() }
}

fn individuals(fitness: &[f64], traits: &[&[f64]]) -> Individuals {
    Individuals::new(measurements(fitness, traits)).unwrap()
}
