//! Baum-Welch, and the search around it.

use evo_hmm::fit::Parameters;
use evo_hmm::{
    Categorical, Covariance, FitOptions, Frozen, Gaussian, Hmm, Initial, Poisson, StochasticMatrix,
    Stop,
};

use crate::{assert_close, series, two_states};

fn three_rates() -> Hmm<Poisson> {
    let transitions =
        StochasticMatrix::new(&[[0.9, 0.08, 0.02], [0.05, 0.85, 0.1], [0.15, 0.05, 0.8]]).unwrap();
    Hmm::stationary(transitions, Poisson::new([2.0, 8.0, 20.0]).unwrap()).unwrap()
}

#[test]
fn bic_finds_the_size_and_the_fit_is_the_one_near_the_truth() {
    for rows in [400, 30_000] {
        let data = three_rates().sample(rows, 1).unwrap().observations;
        let options = FitOptions { restarts: Some(8), ..FitOptions::default() };
        let fit = Hmm::select(&data, &Poisson::standard(), 2..=4, Initial::Stationary, &options)
            .unwrap()
            .into_best();
        let near_truth = three_rates().climb(&data, &options).unwrap();
        assert_close(fit.model.family().rates(), near_truth.model.family().rates(), 1e-3);
        assert_close(&[fit.log_likelihood], &[fit.model.log_likelihood(&data).unwrap()], 1e-12);
        assert_eq!((fit.stop, fit.parameters), (Stop::Converged, 9));
    }
}

#[test]
fn a_stationary_fit_is_a_true_maximum() {
    let data = three_rates().sample(120, 2).unwrap().observations.with_lengths(&[6; 20]).unwrap();
    let (fit, none) =
        (three_rates().climb(&data, &FitOptions::default()).unwrap(), Frozen::default());
    let untied = Hmm::new(
        fit.model.initial().clone(),
        fit.model.transitions().clone(),
        fit.model.family().clone(),
    );
    assert!(fit.model.is_stationary() && !untied.unwrap().is_stationary());
    let values = fit.model.coordinates(&none).unwrap().values;
    for (coordinate, step) in
        (0..values.len()).flat_map(|coordinate| [(coordinate, 1e-3), (coordinate, -1e-3)])
    {
        let mut moved = values.clone();
        moved[coordinate] += step;
        let nearby =
            fit.model.with_coordinates(&moved, &none).unwrap().log_likelihood(&data).unwrap();
        assert!(
            nearby < fit.log_likelihood + 1e-8,
            "coordinate {coordinate} gains {}",
            nearby - fit.log_likelihood
        );
    }
    assert!(fit.history.windows(2).all(|pair| pair[1].1 > pair[0].1 - 1e-10));
}

#[test]
fn a_zero_in_the_transitions_stays_zero() {
    let start =
        two_states([0.5, 0.5], [[0.9, 0.1], [0.0, 1.0]], Poisson::new([3.0, 12.0]).unwrap());
    let options = FitOptions { prior: 1.0, ..FitOptions::default() };
    let fit = start.climb(&three_rates().sample(300, 3).unwrap().observations, &options).unwrap();
    assert_eq!((fit.model.transitions()[1][0], fit.parameters), (0.0, 4));
}

#[test]
fn a_state_that_is_never_left_keeps_its_row() {
    let start = two_states(
        [0.5, 0.5],
        [[0.5, 0.5]; 2],
        Categorical::new(&[[1.0, 0.0], [0.0, 1.0]]).unwrap(),
    );
    let fit = start.climb(&series(&[0.0, 0.0, 0.0, 1.0]), &FitOptions::default()).unwrap();
    assert_close(
        fit.model.transitions().to_matrix().as_slice(),
        &[2.0 / 3.0, 0.5, 1.0 / 3.0, 0.5],
        1e-9,
    );
}

#[test]
fn a_dead_state_is_reported_and_keeps_its_parameters() {
    let start = two_states(
        [0.5, 0.5],
        [[0.9, 0.1], [0.1, 0.9]],
        Gaussian::univariate(&[0.0, 1000.0], &[1.0, 1.0]).unwrap(),
    );
    let fit =
        start.climb(&series(&[-1.0, 0.0, 1.0, 0.0, -1.0, 1.0]), &FitOptions::default()).unwrap();
    assert_close(
        &[fit.log_likelihood, fit.model.family().means()[1][0]],
        &[-7.2972358749, 1000.0],
        1e-9,
    );
    assert_eq!((fit.dead, fit.spikes), (vec![1], vec![]));
}

#[test]
fn regimes_that_differ_only_in_spread_are_found() {
    let truth = two_states(
        [0.5, 0.5],
        [[0.98, 0.02], [0.04, 0.96]],
        Gaussian::univariate(&[0.0, 0.0], &[1.0, 6.0]).unwrap(),
    );
    let (data, options) = (truth.sample(800, 4).unwrap().observations, FitOptions::default());
    let fit = Hmm::fit(
        &data,
        &Gaussian::standard(1, Covariance::Full).unwrap(),
        2,
        Initial::Free,
        &options,
    )
    .unwrap();
    assert!(fit.log_likelihood > truth.climb(&data, &options).unwrap().log_likelihood - 1e-6);
}

#[test]
fn impossible_requests_name_their_cause() {
    let fit = |states, options: &FitOptions| {
        Hmm::fit(&series(&[1.0, 2.0]), &Poisson::standard(), states, Initial::Free, options)
            .unwrap_err()
            .to_string()
    };
    assert!(fit(3, &FitOptions::default()).contains("more than the 2 rows"));
    assert!(fit(0, &FitOptions::default()).contains("no states"));
    assert!(fit(usize::MAX, &FitOptions::default()).contains("limit"));
    assert!(
        fit(1, &FitOptions { tolerance: Some(f64::NAN), ..FitOptions::default() })
            .contains("tolerance")
    );
    let options = FitOptions { frozen: Frozen::new(["means"]), ..FitOptions::default() };
    assert!(
        three_rates()
            .climb(&series(&[1.0]), &options)
            .unwrap_err()
            .to_string()
            .contains("rates, transitions")
    );
}

#[test]
fn a_series_that_is_nearly_all_gap_is_screened_on_its_values() {
    let burst = three_rates().sample(30, 5).unwrap().observations;
    let data = series(&[burst.column(0), &[f64::NAN; 40_000], burst.column(0)].concat());
    let options = FitOptions { restarts: Some(2), max_iterations: 9, ..FitOptions::default() };
    assert_eq!(
        Hmm::fit(&data, &Poisson::standard(), 2, Initial::Free, &options).unwrap().observations,
        60.0
    );
}

#[test]
fn one_burst_in_a_long_quiet_series_is_found() {
    let mut values = vec![0.0; 60_000];
    values[41_234..41_270].fill(1.0);
    let (data, options) = (series(&values), FitOptions::default());
    let symbols =
        Hmm::fit(&data, &Categorical::standard(2).unwrap(), 2, Initial::Free, &options).unwrap();
    let counts = Hmm::fit(&data, &Poisson::standard(), 2, Initial::Free, &options).unwrap();
    assert_close(&[symbols.sizes[1], counts.sizes[1]], &[36.0; 2], 0.1);
}

#[test]
fn a_random_walk_ends_the_sizes_and_a_staircase_does_not() {
    use evo_fit::{Ending, Observations};
    use rand::RngExt;

    let mut rng = evo_core::random::stream(0, 0);
    let noise: Vec<f64> = (0..3600).map(|_| rng.sample(rand_distr::StandardNormal)).collect();
    let walk = noise.iter().scan(0.0, |level, step| {
        *level += step;
        Some(*level)
    });
    let stairs = noise.iter().enumerate().map(|(row, noise)| (row / 300 * 8) as f64 + noise);
    let outcome = |values: Vec<f64>| {
        let (data, family) = (
            Observations::from_series(values).unwrap(),
            Gaussian::standard(1, Covariance::Tied).unwrap(),
        );
        let choice =
            Hmm::select(&data, &family, None, Initial::Free, &FitOptions::default()).unwrap();
        (choice.best().sizes.len(), choice.ending())
    };
    assert_eq!(outcome(walk.collect()), (10, Ending::Trend));
    assert_eq!(outcome(stairs.collect()), (12, Ending::Complete));
}

#[test]
fn offspring_with_their_parents_traits_have_the_same_likelihood() {
    use evo_fit::Model;

    let transitions = StochasticMatrix::new(&[[0.9, 0.1], [0.3, 0.7]]).unwrap();
    let model = Hmm::new([0.2, 0.8], transitions, Poisson::new([2.0, 9.0]).unwrap()).unwrap();
    let data = model.sample_sequences(&[50], 0).unwrap().observations;
    let divided =
        model.offspring(&[0, 1, 0, 0], Poisson::new([2.0, 9.0, 2.0, 2.0]).unwrap()).unwrap();
    assert!(
        (divided.log_likelihood(&data).unwrap() - model.log_likelihood(&data).unwrap()).abs()
            < 1e-10
    );
}
