//! A spike is not a fit.

use evo_ecology::{Error, FitOptions, Gaussian, Mixture, Observations, Stop};

use crate::{PAIRS, assert_close, fit, full, quantiles, series, two};

#[test]
fn spikes_on_tied_values_do_not_win() {
    let values = [(1.0, 5), (2.0, 20), (3.0, 30), (4.0, 20), (5.0, 5)]
        .map(|(value, count)| vec![value; count]);
    for origin in [0.0, 3.0] {
        let data = series(&values.concat().iter().map(|value| value - origin).collect::<Vec<_>>());
        let options = FitOptions { restarts: Some(16), ..FitOptions::default() };
        assert_eq!(Mixture::select(&data, &full(&data), 1..=5, &options).unwrap().chosen(), 0);
    }
}

#[test]
fn twins_that_win_only_because_spikes_cannot_are_reported() {
    assert_eq!(fit(&series(&[1.0, 1.0, 1.0, 5.0, 5.0, 5.0]), 2).twins.len(), 1);
    assert_eq!(fit(&series(&PAIRS), 2).twins.len(), 0);
}

#[test]
fn a_collapse_stops_the_run_and_a_prior_prevents_it() {
    let data = series(&[0.0, 0.0, 0.0, 5.0, 6.0, 8.0]);
    let fit = two([0.1, 6.0], 1.0).climb(&data, &FitOptions::default()).unwrap();
    assert_eq!((fit.stop, &fit.spikes[..]), (Stop::Collapsed, &[0][..]));
    assert!(fit.log_likelihood.is_finite());
    let fit = two([0.1, 6.0], 1.0)
        .climb(&data, &FitOptions { prior: 0.1, ..FitOptions::default() })
        .unwrap();
    assert!(fit.converged() && fit.is_sound());
    // Three rows at 0, and a tenth of a row spread like all six.
    assert_close(fit.model.family().means()[0][0], 0.1 * 19.0 / 6.0 / 3.1, 1e-3);
}

#[test]
fn a_chance_pair_is_a_spike_and_a_crowd_as_tight_is_not() {
    for (count, is_sound) in [(2, false), (11, true)] {
        let data = series(&[quantiles(0.0, 1.0, 100), quantiles(1.5, 1e-4, count)].concat());
        let start =
            Mixture::new([0.9, 0.1], Gaussian::univariate(&[0.0, 1.5], &[1.0, 1e-8]).unwrap())
                .unwrap();
        let climbed = start.climb(&data, &FitOptions::default()).unwrap();
        assert_eq!((climbed.converged(), climbed.is_sound()), (true, is_sound));
        assert_eq!(fit(&data, 2).log_likelihood > climbed.log_likelihood - 1e-6, is_sound);
    }
}

#[test]
fn a_small_tight_cluster_far_from_the_rest_is_real() {
    let fit = fit(&series(&[quantiles(0.0, 1.0, 200), quantiles(30.0, 0.01, 3)].concat()), 2);
    assert!(fit.is_sound());
    assert_close(fit.sizes[1], 3.0, 1e-6);
}

#[test]
fn a_column_without_spread_of_its_own_is_named() {
    let other = [4.0, -1.0, 0.5, 2.0, 9.0, 3.0];
    let sum: [f64; 6] = std::array::from_fn(|row| 0.1 * PAIRS[row] + other[row]);
    let gappy = [f64::NAN, sum[1], sum[2], sum[3], sum[4], sum[5]];
    for (last, word) in [
        (gappy, "combination"),
        ([7.0; 6], "constant"),
        (sum, "combination"),
        (other.map(|value| 1e-200 * value), "change its units"),
        ([f64::NAN; 6], "no values"),
    ] {
        let data = Observations::from_columns(&[PAIRS, other, last]).unwrap();
        for components in [1, 2] {
            let error =
                Mixture::fit(&data, &full(&data), components, &FitOptions::default()).unwrap_err();
            assert!(
                matches!(&error, Error::Column { column: 2, problem } if problem.contains(word)),
                "{error}"
            );
        }
    }
}

#[test]
fn a_gamma_column_that_hardly_varies_is_not_called_a_combination() {
    let data = evo_ecology::Observations::from_series(Vec::from_iter(
        (0..50).map(|row| 1e9 + f64::from(row % 7)),
    ))
    .unwrap();
    let error = Mixture::fit(&data, &evo_ecology::Gamma::standard(), 1, &FitOptions::default())
        .unwrap_err();
    assert!(error.to_string().contains("varies too little"), "{error}");
}
