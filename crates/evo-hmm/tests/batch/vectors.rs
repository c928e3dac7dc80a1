//! Small cases with known answers.

use evo_hmm::{
    Categorical, ColumnForecast, Distributions, Error, FitOptions, Gaussian, Hmm,
    LogLikelihoodTable, Poisson, StochasticMatrix,
};

use crate::{assert_close, reference, series, two_states};

const STICKY: [[f64; 2]; 2] = [[0.9, 0.1], [0.1, 0.9]];
const FAITHFUL: [[f64; 2]; 2] = [[1.0, 0.0], [0.0, 1.0]];

fn firsts(distributions: &Distributions) -> Vec<f64> {
    distributions.iter().map(|row| row[0]).collect()
}

#[test]
fn b1_b5_predicted_filtered_and_smoothed() {
    let (model, data) = (reference(), series(&[0.0, 1.0, 1.0]));
    let posterior = model.posterior(&data).unwrap();
    assert_close(&firsts(&posterior.predicted), &[0.5, 29.0 / 40.0, 327.0 / 620.0], 1e-14);
    assert_close(&firsts(&posterior.filtered), &[0.75, 29.0 / 62.0, 109.0 / 402.0], 1e-14);
    assert_close(&firsts(&posterior.smoothed), &[31.0 / 67.0, 58.0 / 201.0, 109.0 / 402.0], 1e-14);
    let ends =
        [model.log_likelihood(&data).unwrap().exp(), model.next_states(&data).unwrap()[0][0]];
    assert_close(&ends, &[603.0 / 6400.0, 1567.0 / 4020.0], 1e-14);
}

#[test]
fn b6_the_best_path_is_not_the_best_state_at_each_step() {
    let data = series(&[0.0, 1.0]);
    let lineage = reference().viterbi(&data).unwrap();
    assert_eq!(
        (lineage.states, reference().smoothed(&data).unwrap().modes()),
        (vec![0, 0], vec![0, 1])
    );
    assert_close(&[lineage.log_probability.exp()], &[27.0 / 320.0], 1e-14);
}

#[test]
fn a_tie_goes_to_the_lowest_state() {
    let model = two_states([0.5, 0.5], STICKY, Poisson::new([2.0, 2.0]).unwrap());
    assert_eq!(model.viterbi(&series(&[1.0; 40])).unwrap().states, [0; 40]);
}

#[test]
fn b7_one_step_of_baum_welch() {
    let options = FitOptions {
        frozen: evo_hmm::Frozen::new(["initial", "probabilities"]),
        ..FitOptions::steps(1)
    };
    let fit = reference().climb(&series(&[0.0, 1.0, 1.0]), &options).unwrap();
    let found =
        [fit.model.transitions()[0][0], fit.model.transitions()[1][0], fit.log_likelihood.exp()];
    assert_close(&found, &[195.0 / 302.0, 15.0 / 251.0, 0.1618902026], 1e-10);
    assert!(!fit.converged());
}

#[test]
fn sampled_paths_have_their_posterior_probability() {
    let paths = reference().sample_paths(&series(&[0.0, 1.0, 1.0]), 20_000, 0).unwrap();
    let share = paths.iter().filter(|path| path[..] == [1, 1, 1]).count() as f64 / 20_000.0;
    assert_close(&[share], &[32.0 / 67.0], 0.012);
}

#[test]
fn a_type_comes_back_from_below_the_smallest_float() {
    let model = two_states([0.5, 0.5], FAITHFUL, Categorical::new(&STICKY).unwrap());
    let data = series(&[vec![0.0; 400], vec![1.0; 800]].concat());
    assert_close(&[model.log_likelihood(&data).unwrap()], &[-1006.0155969044], 1e-12);
    assert_close(&model.smoothed(&data).unwrap()[0], &[0.0, 1.0], 1e-12);
    assert_eq!(model.sample_paths(&data, 1, 0).unwrap(), [[1; 1200]]);
}

#[test]
fn the_fittest_state_may_be_unreachable() {
    let model = two_states(
        [1.0, 0.0],
        [[0.5, 0.5], [0.0, 1.0]],
        Gaussian::univariate(&[0.0, 40.0], &[1.0, 1.0]).unwrap(),
    );
    assert_close(
        &[model.log_likelihood(&series(&[40.0, 40.0])).unwrap()],
        &[-802.5310242470],
        1e-12,
    );
}

#[test]
fn a_missing_value_still_takes_a_step() {
    let model =
        two_states([0.5, 0.5], STICKY, Gaussian::univariate(&[0.0, 3.0], &[1.0, 1.0]).unwrap());
    assert_close(
        &[model.log_likelihood(&series(&[0.0, f64::NAN, 3.0])).unwrap()],
        &[-4.1492962247],
        1e-10,
    );
}

#[test]
fn a_bare_table_of_log_likelihoods_serves() {
    let rows = [[0.75, 0.25], [0.25, 0.75], [0.25, 0.75]].map(|row| row.map(f64::ln));
    let (table, data) = LogLikelihoodTable::from_rows(&rows).unwrap();
    let model = Hmm::new([0.5, 0.5], reference().transitions().clone(), table).unwrap();
    assert_close(&[model.log_likelihood(&data).unwrap().exp()], &[603.0 / 6400.0], 1e-14);
}

#[test]
fn a_forecast_mutates_without_selection() {
    let model =
        two_states([1.0, 0.0], STICKY, Gaussian::univariate(&[0.0, 100.0], &[4.0, 4.0]).unwrap());
    let steps = model.forecast(model.initial(), 2, 0.95).unwrap();
    let numbers = |step: usize| match steps[step].columns[0] {
        ColumnForecast::Number { mean, interval: [low, high] } => [mean, low, high],
        ColumnForecast::Symbol { .. } => [f64::NAN; 3],
    };
    assert_close(&numbers(0), &[0.0, -3.919928, 3.919928], 1e-6);
    // The top 2.5% is the top quarter of the second state.
    assert_close(&[numbers(1)[0], numbers(1)[2]], &[10.0, 101.3489795], 1e-6);
    assert_close(&model.mean_stays(), &[10.0, 10.0], 1e-14);
}

#[test]
fn the_first_impossible_row_is_named() {
    let family = Categorical::new(&[[0.5, 0.5, 0.0], [0.1, 0.9, 0.0]]).unwrap();
    for (transitions, row) in [(STICKY, 0), (STICKY, 9000), (FAITHFUL, 17_000), (STICKY, 10_000)] {
        let (model, mut values) =
            (two_states([0.5, 0.5], transitions, family.clone()), vec![1.0; 20_000]);
        (values[row], values[19_000]) = (2.0, 2.0);
        let (data, expected) = (series(&values), Some(Error::Impossible { row }));
        assert_eq!(model.log_likelihood(&data).err(), expected);
        assert_eq!(model.smoothed(&data).err(), expected);
        assert_eq!(model.viterbi(&data).err(), expected);
    }
}

#[test]
fn mismatched_input_is_an_error() {
    let (model, matrix) = (reference(), StochasticMatrix::new(&STICKY).unwrap());
    assert!(Hmm::new([1.0], matrix.clone(), Poisson::standard()).is_err());
    assert!(Hmm::new([0.5, 0.5], matrix, Poisson::standard()).is_err());
    assert!(model.viterbi(&series(&[0.0, 7.0])).is_err());
    assert!(model.smoothed(&series(&[0.0]).with_weights([2.0]).unwrap()).is_err());
    assert!(
        model.log_likelihood(&evo_hmm::Observations::from_rows(&[[0.0, 1.0]]).unwrap()).is_err()
    );
    assert!(model.sample(0, 0).is_err() && model.sample(usize::MAX, 0).is_err());
    assert!(model.forecast(model.initial(), 1, f64::NAN).is_err());
    assert!(model.forecast(&evo_hmm::Simplex::uniform(3).unwrap(), 1, 0.9).is_err());
}

#[cfg(feature = "serde")]
#[test]
fn a_stored_model_is_checked_and_a_stationary_one_starts_in_its_long_run() {
    let read = serde_json::from_value::<Hmm<Categorical>>;
    let mut stored = serde_json::to_value(reference()).unwrap();
    assert_eq!(read(stored.clone()).unwrap(), reference());
    stored["initial"] = serde_json::json!([1.0]);
    assert!(read(stored.clone()).is_err());
    stored["stationary"] = true.into();
    assert_close(read(stored).unwrap().initial(), &[2.0 / 3.0, 1.0 / 3.0], 1e-15);
}
