use approx::assert_relative_eq;
use evo_core::Error;
use evo_core::numeric::{correlations, finite_differences};
use evo_core::univariate::root;

use crate::{assert_close, assert_refused, dense};

#[test]
fn slopes_are_right_in_any_units_and_far_from_the_origin() {
    for (unit, origin) in [(1.0, 0.0), (1e-9, 0.0), (1e9, 0.0), (1.0, 1e9), (1.0, -1e9)] {
        let function = |x: &[f64]| Ok(((x[0] - origin) / unit).exp() * x[1] + x[2]);
        let slopes = finite_differences(function, &[origin, 3.0, 5.0], &[unit, 1.0, 0.0]).unwrap();
        assert_relative_eq!(slopes[..], [3.0 / unit, 1.0, 0.0][..], max_relative = 1e-6);
    }
    let slope = finite_differences(|x| Ok(2.0 * x[0]), &[1e15], &[1.0]).unwrap();
    assert_close(&slope, &[2.0]);
}

#[test]
fn at_an_edge_the_slope_is_taken_from_inside() {
    let function = |x: &[f64]| Ok(if (1.0..=2.0).contains(&x[0]) { x[0] * x[0] } else { f64::NAN });
    for edge in [1.0, 2.0] {
        let slope = finite_differences(function, &[edge], &[1.0]).unwrap()[0];
        assert_relative_eq!(slope, 2.0 * edge, max_relative = 1e-4);
    }
    assert_refused(finite_differences(function, &[1.0], &[]), "the number of widths");
    assert_refused(finite_differences(function, &[1.0], &[-1.0]), "the width");
    assert_refused(finite_differences(|_| Err(Error::empty("data")), &[1.0], &[1.0]), "no data");
}

/// The root, and the number of values that it took.
fn solve(function: fn(f64) -> f64, ends: [f64; 2], width: f64, height: f64) -> (f64, usize) {
    let mut calls = 0;
    let counted = |x| {
        calls += 1;
        Ok(function(x))
    };
    (root(counted, ends.map(|x| (x, function(x))), width, height).unwrap(), calls)
}

#[test]
fn a_root_takes_far_fewer_values_than_bisection() {
    for ends in [[1.0, 4.0], [4.0, 1.0]] {
        for function in [|x: f64| x.powi(3) - 8.0, |x: f64| (2.0 / x).ln()] {
            for (width, height) in [(1e-12, 0.0), (0.0, 1e-13)] {
                let (found, calls) = solve(function, ends, width, height);
                assert_relative_eq!(found, 2.0, epsilon = 1e-12);
                assert!(calls <= 16, "{calls} values, where bisection takes 42");
            }
        }
        assert_eq!(solve(|x| 3.0 * x - 6.0, ends, 0.0, 1e-12).1, 1);
    }
}

#[test]
fn a_root_is_found_at_a_jump_or_beside_an_infinite_value() {
    for ends in [[1.0, 5.0], [5.0, 1.0]] {
        assert_relative_eq!(solve(|x| (x - 2.2).signum(), ends, 1e-6, 0.0).0, 2.2, epsilon = 1e-6);
        assert_relative_eq!(solve(|x| (x - 1.0).ln(), ends, 1e-12, 0.0).0, 2.0, epsilon = 1e-12);
    }
}

#[test]
fn a_value_that_is_nan_gives_no_root() {
    for ends in [[(0.0, f64::NAN), (1.0, 1.0)], [(0.0, 1.0), (1.0, f64::NAN)]] {
        assert_refused(root(|x| Ok(x - 0.5), ends, 1e-9, 1e-9), "did not settle");
    }
    assert_refused(root(|_| Ok(f64::NAN), [(0.0, -1.0), (1.0, 1.0)], 1e-9, 0.0), "did not settle");
}

#[test]
fn correlations_have_no_units() {
    let covariance = dense([[4e20, -3.0, 0.0], [-3.0, 9e-20, 0.0], [0.0, 0.0, 0.0]]);
    let expected = dense([[1.0, -0.5, 0.0], [-0.5, 1.0, 0.0], [0.0, 0.0, 0.0]]);
    assert_close(correlations("G", &covariance).unwrap().as_slice(), expected.as_slice());
    for sign in [-1.0, 1.0] {
        assert_eq!(correlations("G", &dense([[0.0, sign], [sign, 1.0]])).unwrap()[1], 2.0 * sign);
    }
}

#[test]
fn what_is_no_covariance_is_refused() {
    assert_refused(correlations("G", &dense([[1.0, 0.0]])), "the number of columns of G");
    assert_refused(correlations("G", &dense([[f64::NAN]])), "in G, entry");
    assert_refused(correlations("G", &dense([[-1.0]])), "in G, variance");
    assert_refused(
        correlations("G", &dense([[1e-20, 1e-21], [2e-21, 1e-20]])),
        "G is not symmetric",
    );
    assert!(correlations("G", &dense([[1e20, 1e19], [1e19 + 1e4, 1e20]])).is_ok());
}
