//! Predictors of the columns and of the transitions, and standard errors.

use evo_hmm::fit::{Lag, autocorrelation, pseudo_residuals};
use evo_hmm::*;
use rand::RngExt;

use crate::assert_close;

const X: Predictor = Predictor { index: 0, centre: 0.0, reach: 2.0, shared: false };

fn driven(transitions: [[f64; 2]; 2]) -> Hmm<Regression> {
    let lines = Regression::new(
        Gaussian::univariate(&[0.0, 2.0], &[1.0, 0.5]).unwrap(),
        vec![X],
        vec![vec![vec![0.8]], vec![vec![-0.4]]],
    );
    let moves = vec![vec![vec![0.0], vec![1.0]], vec![vec![-0.7], vec![0.0]]];
    crate::two_states([0.9, 0.1], transitions, lines.unwrap())
        .with_predictors(vec![X], moves)
        .unwrap()
}

fn drawn(model: &Hmm<Regression>, lengths: &[usize]) -> Observations {
    let mut rng = random::stream(0, 0);
    let schedule = Schedule {
        rows: (0..lengths[0]).map(|_| vec![rng.random_range(-2.0..2.0)]).collect(),
        lags: Vec::new(),
    };
    model
        .sample_scheduled(&Vec::from_iter(lengths.iter().map(|&rows| (rows, &schedule))), 1)
        .unwrap()
        .observations
}

#[test]
fn varying_transitions_hold_across_lanes_spans_and_arithmetics() {
    let chains = [[[0.9, 0.1], [0.2, 0.8]], [[0.9999, 0.0001], [0.0, 1.0]]];
    for (transitions, has_gaps) in
        chains.into_iter().flat_map(|chain| [(chain, false), (chain, true)])
    {
        let model = driven(transitions);
        let is_unknown = |row: usize| has_gaps && row % 7 < 2;
        let data = drawn(&model, &[20_011, 1, 37]);
        let data =
            data.with_unknown_steps((0..20_049).filter(|&row| is_unknown(row)).collect()).unwrap();
        let own = |row: usize| model.transitions_at(&data.predictors_of(row)).unwrap().into_owned();
        let known = data.sequences().flat_map(|rows| rows.skip(1)).filter(|&row| !is_unknown(row));
        let sum = known.map(|row| own(row).to_matrix()).reduce(|sum, matrix| sum + matrix).unwrap();
        let mean = [0, 1].map(|from| [0, 1].map(|to| sum[(from, to)] / sum.row(from).sum()));
        let mean = StochasticMatrix::new(&mean).unwrap();
        let (logs, path) =
            (model.family().log_likelihoods(&data).unwrap(), model.viterbi(&data).unwrap());
        let (mut evidence, mut best, mut along) = (Vec::new(), 0.0, 0.0);
        for rows in data.sequences() {
            let mut population = model.initial().to_log();
            let mut scores = population.to_vec();
            along += scores[path.states[rows.start]];
            for row in rows.clone() {
                if row > rows.start {
                    let matrix = if is_unknown(row) { mean.clone() } else { own(row) };
                    population.mutate(&matrix).unwrap();
                    scores = (0..2)
                        .map(|to| {
                            (scores[0] + matrix[0][to].ln()).max(scores[1] + matrix[1][to].ln())
                        })
                        .collect();
                    along += matrix[path.states[row - 1]][path.states[row]].ln();
                }
                evidence.push(population.reweight(&[logs[(row, 0)], logs[(row, 1)]]).unwrap());
                scores = (0..2).map(|state| scores[state] + logs[(row, state)]).collect();
                along += logs[(row, path.states[row])];
            }
            best += scores[0].max(scores[1]);
        }
        assert_close(&model.row_log_likelihoods(&data).unwrap(), &evidence, 1e-9);
        assert_close(&[path.log_probability, along], &[best; 2], 1e-11);

        // Where EM stops, the forward pass alone must find no slope.
        let fit = model.climb(&data, &FitOptions::default()).unwrap();
        let (frozen, here) =
            (Frozen::default(), fit.model.coordinates(&Frozen::default()).unwrap());
        for (index, step) in
            (0..here.values.len()).flat_map(|index| [(index, -1e-3), (index, 1e-3)])
        {
            let mut moved = here.values.clone();
            moved[index] += step;
            let other =
                fit.model.with_coordinates(&moved, &frozen).unwrap().log_likelihood(&data).unwrap();
            assert!(other < fit.log_likelihood + 1e-4, "{}", here.names[index]);
        }
    }
}

#[test]
fn no_fit_depends_on_a_predictors_unit_or_origin() {
    let data = drawn(&driven([[0.9, 0.1], [0.2, 0.8]]), &[400]);
    let fit = |unit: f64, origin: f64| {
        let data = data
            .clone()
            .with_predictors(vec![data.predictor(0).iter().map(|x| unit * x + origin).collect()])
            .unwrap();
        let (all, options) = (
            Predictor::all(&data).unwrap(),
            FitOptions { restarts: Some(8), ..FitOptions::default() },
        );
        let family =
            Regression::standard(Gaussian::standard(1, Covariance::Full).unwrap(), &all).unwrap();
        let fit = Hmm::select_among(&data, &[family], &all, 2..=2, Initial::Stationary, &options)
            .unwrap()
            .into_best();
        let slope = |model: &Hmm<Regression>| {
            Ok(vec![(model.coefficients().unwrap().values()[0][1][0], Bounds::None)])
        };
        let slope = Uncertainty::new(&fit.model, &data, &options).unwrap().infer(slope).unwrap()[0];
        [fit.log_likelihood, slope.value * unit, slope.error.unwrap() * unit]
    };
    assert_close(&fit(1e-7, 0.0), &fit(1.0, 0.0), 1e-4);
    assert_close(&fit(1e3, 1.7e9), &fit(1.0, 0.0), 1e-4);
}

#[test]
fn a_bound_has_no_error_and_twins_are_not_identified() {
    let truth =
        crate::two_states([0.5; 2], [[0.9, 0.1], [0.2, 0.8]], Poisson::new([0.0, 9.0]).unwrap());
    let (data, options) = (truth.sample(300, 0).unwrap().observations, FitOptions::default());
    let read = |model: &Hmm<Poisson>| {
        let rates = model.family().rates().iter().map(|&rate| (rate, Bounds::Positive));
        Ok(rates
            .chain([model.initial()[0], model.transitions()[0][1]].map(|p| (p, Bounds::Share)))
            .collect())
    };
    let model = Hmm::fit(&data, truth.family(), 2, Initial::Free, &options).unwrap().model;
    let uncertainty = Uncertainty::new(&model, &data, &options).unwrap();
    let has_errors: Vec<bool> =
        uncertainty.infer(read).unwrap().iter().map(|own| own.error.is_some()).collect();
    assert!(
        uncertainty.is_identified() && has_errors == [false, true, false, true],
        "{has_errors:?}"
    );

    let twins =
        crate::two_states([0.5; 2], [[0.9, 0.1], [0.2, 0.8]], Poisson::new([3.0; 2]).unwrap());
    let options = FitOptions { frozen: Frozen::new(["rates"]), ..options };
    let uncertainty = Uncertainty::new(&twins, &data, &options).unwrap();
    assert!(!uncertainty.is_identified() && !uncertainty.infer(read).unwrap()[3].is_identified);
}

#[test]
fn an_autoregression_is_forecast_as_in_the_textbook_and_shows_in_residuals() {
    let line = Regression::new(
        Gaussian::univariate(&[0.0], &[1.0]).unwrap(),
        vec![X],
        vec![vec![vec![0.8]]],
    )
    .unwrap();
    let model = Hmm::new([1.0], StochasticMatrix::identity(1).unwrap(), line).unwrap();
    let schedules = &[Schedule {
        rows: vec![vec![5.0]],
        lags: vec![Lag { predictor: 0, column: 0, steps: 1, symbol: None }],
    }];
    let options = ForecastOptions { horizon: 2, level: 0.95, schedules, plausible: &[], seed: 0 };
    for (step, (centre, variance)) in
        model.forecast_after(None, &options).unwrap()[0].iter().zip([(4.0, 1.0), (3.2, 1.64f64)])
    {
        let ColumnForecast::Number { mean, interval } = step.columns[0] else { panic!("{step:?}") };
        assert_close(&[mean, interval[1]], &[centre, centre + 1.96 * variance.sqrt()], 0.015);
    }
    assert!(model.sample(5, 0).is_err() && model.forecast(model.initial(), 1, 0.95).is_err());

    let drawn = model.sample_scheduled(&[(2001, &schedules[0])], 0).unwrap().observations;
    let (data, rows) = (
        Observations::from_series(drawn.column(0)).unwrap().with_lags(1).unwrap(),
        Vec::from_iter(0..2000),
    );
    assert_eq!(data.predictor(0), &drawn.predictor(0)[1..]);
    let correlation = |family: &dyn Family| {
        autocorrelation(
            &pseudo_residuals(family, &data, &rows, |_| &[1.0], 0).unwrap()[0],
            data.ends(),
            1,
        )
        .0
    };
    assert!(
        correlation(model.family()).abs() < 0.06
            && correlation(model.family().base().family()) > 0.7
    );
}

#[test]
fn a_plausible_model_remembers_as_much_of_a_long_past_as_it_should() {
    // The last 2,000 rows say nothing. The first chain forgets what came before them, and the second does not.
    let values = (0..12_000).map(|row| if row < 10_000 { 9.0 } else { f64::NAN });
    let past = Observations::from_series(Vec::from_iter(values)).unwrap();
    for leaving in [0.3, 1e-6] {
        let transitions = [[1.0 - leaving, leaving], [leaving, 1.0 - leaving]];
        let model = crate::two_states(
            [0.5; 2],
            transitions,
            Gaussian::univariate(&[0.0, 9.0], &[1.0; 2]).unwrap(),
        );
        let interval = |plausible: &[Hmm<Gaussian>]| {
            let options =
                ForecastOptions { horizon: 1, level: 0.9, schedules: &[], plausible, seed: 0 };
            let forecast = model.forecast_after(Some(&past), &options).unwrap();
            let ColumnForecast::Number { interval, .. } = forecast[0][0].columns[0] else {
                panic!()
            };
            interval
        };
        assert_close(&interval(std::slice::from_ref(&model)), &interval(&[]), 1e-6);
    }
}

#[test]
fn unknown_steps_follow_their_rows_and_are_drawn_at_the_mean_transition() {
    let data = drawn(&driven([[0.9, 0.1], [0.2, 0.8]]), &[10])
        .with_unknown_steps(vec![7, 0, 2, 5])
        .unwrap();
    assert_eq!(data.subsample(&[5..9, 1..3]).unwrap().unknown_steps(0..6), [2, 5]);
    assert!(data.with_unknown_steps(vec![10]).is_err());

    // Nothing is seen, so the paths follow the chain alone. Its second step is like its first, whatever stands there.
    let blank = Observations::from_series([f64::NAN; 3])
        .unwrap()
        .with_predictors(vec![vec![0.0, 2.0, -9.0]])
        .unwrap();
    let (model, blank) =
        (driven([[0.9, 0.1], [0.2, 0.8]]), blank.with_unknown_steps(vec![2]).unwrap());
    let paths = model.sample_paths(&blank, 20_000, 0).unwrap();
    let after_first = paths.iter().filter(|path| path[1] == 0);
    let share =
        after_first.clone().filter(|path| path[2] == 1).count() as f64 / after_first.count() as f64;
    assert_close(&[share], &[model.transitions_at(&[2.0]).unwrap()[0][1]], 0.02);
}
