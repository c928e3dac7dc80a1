//! The tests of evo-adapt, in one binary.

mod adaptation;
mod bad_input;
mod cloud;
mod cma;
mod environment;
mod gradients;
mod price;

use evo_adapt::{Individuals, Measurements};

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    let close = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close && actual.len() == expected.len(), "{actual:?} is not {expected:?}");
}

fn measurements(fitness: &[f64], traits: &[&[f64]]) -> Measurements {
    let traits = traits.iter().map(|column| column.to_vec()).collect();
    Measurements { fitness: fitness.to_vec(), traits, ..Default::default() }
}

fn individuals(fitness: &[f64], traits: &[&[f64]]) -> Individuals {
    Individuals::new(measurements(fitness, traits)).unwrap()
}
