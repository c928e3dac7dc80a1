//! What follows from `Parameters::visit`.

use approx::assert_relative_eq;
use evo_fit::{Categorical, Frozen, Likelihood, Observations, Parameters, Poisson};

fn symbols() -> Categorical {
    Categorical::new(&[[0.75, 0.25, 0.0]]).unwrap()
}

fn probabilities(family: &Categorical) -> Vec<f64> {
    let each = Observations::from_series([0.0, 1.0, 2.0]).unwrap();
    family.log_likelihoods(&each).unwrap().iter().map(|log| log.exp()).collect()
}

#[test]
fn softening_spreads_its_share_evenly_and_touches_only_free_probabilities() {
    let softened = symbols().softened(0.3, &Frozen::default()).unwrap();
    assert_relative_eq!(probabilities(&softened)[..], [0.625, 0.275, 0.1][..], epsilon = 1e-15);
    assert_eq!(symbols().softened(0.3, &Frozen::new(["probabilities"])).unwrap(), symbols());
    let counts = Poisson::new([2.0, 5.0]).unwrap();
    assert_eq!(counts.softened(0.3, &Frozen::default()).unwrap(), counts);
}

#[test]
fn probabilities_move_in_logs_and_a_zero_is_not_free() {
    let none = Frozen::default();
    let mut coordinates = symbols().coordinates(&none).unwrap();
    assert_eq!(coordinates.free, 1);
    coordinates.values[1] += 3f64.ln();
    let moved = symbols().with_coordinates(&coordinates.values, &none).unwrap();
    assert_relative_eq!(probabilities(&moved)[..], [0.5, 0.5, 0.0][..], epsilon = 1e-15);
    assert!(symbols().with_coordinates(&coordinates.values[1..], &none).is_err());
}
