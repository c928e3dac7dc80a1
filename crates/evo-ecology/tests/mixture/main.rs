//! The mixture fitter's defaults, on inputs where other tools go wrong.

mod large;
mod spikes;
mod survey;

use evo_ecology::{
    Categorical, Covariance, Error, Fit, FitOptions, Frozen, Gaussian, Mixture, Observations,
    Poisson, Product, StudentT,
};
use statrs::distribution::{ContinuousCDF, Normal};

const PAIRS: [f64; 6] = [1.0, 2.0, 3.0, 11.0, 12.0, 13.0];
const PAIRS_LIKELIHOOD: f64 = -11.456119;

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found}, not {expected}");
}

fn series(values: &[f64]) -> Observations {
    Observations::from_series(values).unwrap()
}

fn full(data: &Observations) -> Gaussian {
    Gaussian::standard(data.columns(), Covariance::Full).unwrap()
}

fn fit(data: &Observations, components: usize) -> Fit<Mixture<Gaussian>> {
    Mixture::fit(data, &full(data), components, &FitOptions::default()).unwrap()
}

fn two(means: [f64; 2], variance: f64) -> Mixture<Gaussian> {
    Mixture::new([0.5, 0.5], Gaussian::univariate(&means, &[variance; 2]).unwrap()).unwrap()
}

/// A sample without noise: the quantiles of a normal distribution.
fn quantiles(mean: f64, deviation: f64, count: usize) -> Vec<f64> {
    (0..count)
        .map(|index| {
            Normal::new(mean, deviation).unwrap().inverse_cdf((index as f64 + 0.5) / count as f64)
        })
        .collect()
}

#[test]
fn units_and_origin_change_nothing() {
    for shape in Covariance::ALL {
        for (scale, origin) in [(1.0, 0.0), (1e-100, 0.0), (1e100, 0.0), (1.0, 1e12)] {
            let data = series(&PAIRS.map(|value| value * scale + origin));
            let fit = Mixture::fit(
                &data,
                &Gaussian::standard(1, shape).unwrap(),
                2,
                &FitOptions::default(),
            )
            .unwrap();
            assert_close(fit.log_likelihood, PAIRS_LIKELIHOOD - 6.0 * f64::ln(scale), 1e-5);
        }
    }
}

#[test]
fn tight_clusters_far_apart_stay_tight() {
    for gap in [1e6, 1e12] {
        let fit = fit(&series(&[1.0, 2.0, 3.0, gap + 1.0, gap + 2.0, gap + 3.0]), 2);
        assert_close(fit.log_likelihood, PAIRS_LIKELIHOOD, 1e-5);
        assert!(fit.is_sound() && fit.converged());
    }
}

#[test]
fn the_start_does_not_favour_the_column_with_large_numbers() {
    let row = |i: i32, y: f64, sign: f64| [100.0 * f64::from(i), y + sign * 0.1 * (-1f64).powi(i)];
    let rows: Vec<_> = (0..10).flat_map(|i| [row(i, 0.0, -1.0), row(i, 5.0, 1.0)]).collect();
    assert_close(
        fit(&Observations::from_rows(&rows).unwrap(), 2).log_likelihood,
        -137.466602,
        1e-4,
    );
}

#[test]
fn a_slow_climb_is_not_called_converged_early_and_acceleration_shortens_it() {
    let data = series(&[quantiles(0.0, 1.0, 150), quantiles(2.0, 1.0, 50)].concat());
    let [fast, plain] = [true, false].map(|accelerate| {
        two([-0.5, 1.5], 1.0)
            .climb(&data, &FitOptions { accelerate, ..FitOptions::default() })
            .unwrap()
    });
    for fit in [&fast, &plain] {
        assert_close(fit.model.weights()[0], 0.76643, 1e-3);
        assert!(
            fit.converged() && fit.history.windows(2).all(|pair| pair[1].1 > pair[0].1 - 1e-10)
        );
    }
    assert!(fast.iterations * 5 < plain.iterations, "{} and {}", fast.iterations, plain.iterations);
}

#[test]
fn the_iteration_limit_is_not_convergence() {
    let (data, options) = (
        series(&quantiles(0.0, 1.0, 99)),
        FitOptions { max_iterations: 7, ..FitOptions::default() },
    );
    let fit = two([-1.0, 3.0], 1.0).climb(&data, &options).unwrap();
    assert_eq!((fit.iterations, fit.stop), (7, evo_ecology::Stop::IterationLimit));
    assert_eq!(fit.log_likelihood, fit.model.log_likelihood(&data).unwrap());
}

#[test]
fn a_missing_cell_is_marginalized() {
    let fit = fit(
        &Observations::from_rows(&[
            [1.0, 2.0],
            [2.0, 3.0],
            [3.0, 5.0],
            [4.0, f64::NAN],
            [f64::NAN; 2],
        ])
        .unwrap(),
        1,
    );
    assert_close(fit.model.family().means()[0][1], 4.083333, 1e-4);
    assert_close(fit.log_likelihood, -6.043299, 1e-5);
    assert_eq!(fit.observations, 4.0);
}

#[test]
fn weights_equal_repeated_rows() {
    let weights = [1.0, 2.0, 1.0, 3.0, 2.0, 3.0];
    let repeated: Vec<f64> = PAIRS
        .iter()
        .zip(weights)
        .flat_map(|(&value, weight)| vec![value; weight as usize])
        .collect();
    let (weighted, repeated) = (series(&PAIRS).with_weights(weights).unwrap(), series(&repeated));
    assert_close(fit(&weighted, 2).bic(), 5.0 * 12f64.ln() + 2.0 * 22.128410, 1e-5);
    let blurred = two([5.0, 9.0], 9.0);
    assert_close(blurred.overlap(&weighted).unwrap(), blurred.overlap(&repeated).unwrap(), 1e-12);
    assert_close(two([7.0, 7.0], 1.0).overlap(&weighted).unwrap(), 12.0 * 2f64.ln(), 1e-12);
}

#[test]
fn frozen_means_stay_and_are_not_counted() {
    let options = FitOptions { frozen: Frozen::new(["means"]), ..FitOptions::default() };
    let fit = two([0.0, 10.0], 1.0).climb(&series(&PAIRS), &options).unwrap();
    assert_eq!((fit.model.family().means().concat(), fit.parameters), (vec![0.0, 10.0], 3));
}

#[test]
fn a_far_outlier_has_a_finite_score_and_an_owner() {
    let (model, data) = (two([2.0, 12.0], 2.0 / 3.0), series(&[1000.0]));
    assert_close(model.log_likelihood(&data).unwrap(), -732109.40935, 1e-4);
    assert_eq!(model.shares(&data).unwrap().as_slice(), [0.0, 1.0]);
}

#[test]
fn an_impossible_row_is_named_unless_it_has_no_weight() {
    let (model, data) =
        (Mixture::new([1.0], Poisson::new([0.0]).unwrap()).unwrap(), series(&[0.0, 3.0]));
    assert_eq!(model.log_likelihood(&data), Err(Error::Impossible { row: 1 }));
    assert_eq!(model.log_likelihood(&data.with_weights([1.0, 0.0]).unwrap()), Ok(0.0));
}

#[test]
fn heavy_tails_are_not_pulled_by_outliers() {
    let data = series(
        &[quantiles(0.0, 1e6, 100), quantiles(8e6, 1e6, 100), vec![-9e7, 2e8, 5e8]].concat(),
    );
    let family = StudentT::standard(1, Covariance::Full).unwrap();
    let fit = Mixture::fit(&data, &family, 2, &FitOptions::default()).unwrap();
    assert_close(fit.model.family().core().means()[0][0], 0.0, 1e5);
    assert_close(fit.model.family().core().means()[1][0], 8e6, 1e5);
}

#[test]
fn mixed_columns_recover_the_classes_that_made_them() {
    let blocks: Vec<Box<dyn evo_ecology::Family>> = vec![
        Box::new(evo_ecology::Gamma::new([2.0, 9.0], [1.0, 0.5]).unwrap()),
        Box::new(Poisson::new([6.0, 2.0]).unwrap()),
        Box::new(Categorical::new(&[[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]]).unwrap()),
    ];
    let truth = Mixture::new([0.6, 0.4], Product::new(blocks).unwrap()).unwrap();
    let (data, options) = (
        truth.sample(500, 0).unwrap().observations,
        FitOptions { restarts: Some(10), ..FitOptions::default() },
    );
    let selection = Mixture::select(&data, truth.family(), None, &options).unwrap();
    assert_eq!((selection.chosen(), selection.fits().len()), (1, 5));
    assert_close(
        selection.best().log_likelihood,
        truth.climb(&data, &options).unwrap().log_likelihood,
        1e-6,
    );
}

#[test]
fn weights_that_are_shares_cannot_choose_a_size() {
    let data = series(&PAIRS).with_weights([1.0 / 6.0; 6]).unwrap();
    let refusal = Mixture::select(&data, &full(&data), 1..=2, &FitOptions::default()).unwrap_err();
    assert!(refusal.to_string().contains("add up to only 1.000"), "{refusal}");
    assert_close(fit(&data, 2).log_likelihood, PAIRS_LIKELIHOOD / 6.0, 1e-6);
}

#[test]
fn light_tails_end_at_the_most_degrees_without_a_step_downhill() {
    let data = series(&[quantiles(0.0, 1.0, 150), quantiles(2.5, 1.0, 50)].concat());
    let family = StudentT::new(two([-0.5, 1.5], 1.0).family().clone(), [150.0; 2]).unwrap();
    let fit =
        Mixture::new([0.5, 0.5], family).unwrap().climb(&data, &FitOptions::default()).unwrap();
    assert!(fit.converged() && fit.history.windows(2).all(|pair| pair[1].1 > pair[0].1 - 1e-9));
    assert_eq!(fit.model.family().degrees(), [200.0; 2]);
}

#[test]
fn neighbours_are_told_apart_however_far_off_the_rest_lie() {
    let data = series(&[0.0, 8.0, 1e9, 1e9 + 8.0].map(|mean| quantiles(mean, 1.0, 30)).concat());
    fit(&data, 4).sizes.iter().for_each(|&size| assert_close(size, 30.0, 1e-3));
}

#[test]
fn clusters_far_apart_on_a_diagonal_are_no_dependent_column() {
    let niches = Gaussian::new(Covariance::Spherical, &[[0.0; 2], [1e8; 2]], &[1.0; 2]).unwrap();
    let data = Mixture::new([0.5, 0.5], niches).unwrap().sample(100, 0).unwrap().observations;
    assert_eq!(
        Mixture::select(&data, &full(&data), 1..=2, &FitOptions::default()).unwrap().chosen(),
        1
    );
}
