use evo_core::random::stream;
use evo_mls::{Categorical, Error, FitOptions, Gaussian, Hierarchy, Observations, Poisson};

use super::*;

fn matrix<const N: usize>(rows: &[[f64; N]]) -> StochasticMatrix {
    StochasticMatrix::new(rows).unwrap()
}

fn schools() -> Hierarchy<Gaussian> {
    let pupils = Gaussian::univariate(&[0.0, 4.0, 9.0], &[1.0, 1.0, 2.0]).unwrap();
    Hierarchy::new([0.7, 0.3], matrix(&[[0.6, 0.3, 0.1], [0.1, 0.2, 0.7]]), pupils).unwrap()
}

fn parameters(model: &Hierarchy<Gaussian>) -> Vec<f64> {
    let (compositions, family) = (flat(model.compositions().rows().to_vec()), model.family());
    [model.weights().to_vec(), compositions, family.means().concat(), family.covariances()].concat()
}

fn few_starts() -> FitOptions {
    FitOptions {
        restarts: Some(2),
        tolerance: Some(1e-6),
        max_iterations: 100,
        ..FitOptions::default()
    }
}

#[test]
fn it_recovers_the_sizes_and_the_parameters_that_it_sampled_from() {
    let lengths: Vec<usize> = (0..200).map(|group| 5 + group % 20).collect();
    let (truth, drawn) = (schools(), schools().sample(&lengths, 1).unwrap());
    let data = &drawn.observations;
    let sizes = Hierarchy::select(data, truth.family(), None, None, &few_starts()).unwrap();
    let fit = sizes.best();
    assert!(fit.converged() && fit.parameters == 1 + 4 + 6);
    assert_within(0.15, &parameters(&fit.model), &parameters(&truth));
    assert_within(1e-8, &[fit.log_likelihood], &[fit.model.log_likelihood(data).unwrap()]);
    let posterior = fit.model.posterior(data).unwrap();
    for (found, drawn) in [(posterior.groups, drawn.collectives), (posterior.rows, drawn.types)] {
        let right = found.modes().iter().zip(&drawn).filter(|(a, b)| a == b).count();
        assert!(right as f64 > 0.95 * drawn.len() as f64, "{right} of {}", drawn.len());
    }
}

#[test]
fn types_that_show_only_within_collectives_are_found() {
    let family = Gaussian::univariate(&[0.0, 2.0, 4.0, 6.0], &[1.0; 4]).unwrap();
    let interleaved = matrix(&[[0.5, 0.0, 0.5, 0.0], [0.0, 0.5, 0.0, 0.5]]);
    let truth = Hierarchy::new([0.5, 0.5], interleaved, family).unwrap();
    let data = truth.sample(&[25; 20], 0).unwrap().observations;
    let sizes = Hierarchy::select(&data, truth.family(), 1..=2, None, &few_starts()).unwrap();
    let best = &sizes.best().model;
    assert_eq!((best.weights().len(), best.family().means().len()), (2, 4));
}

#[test]
fn a_rare_collective_is_found_among_large_groups() {
    let cells = Poisson::new([1.0, 10.0, 40.0]).unwrap();
    let compositions = matrix(&[[0.6, 0.3, 0.1], [0.3, 0.6, 0.1], [0.3, 0.3, 0.4]]);
    let truth = Hierarchy::new([0.49, 0.49, 0.02], compositions, cells).unwrap();
    for seed in 0..3 {
        let data = truth.sample(&[300; 200], seed).unwrap().observations;
        let fit = Hierarchy::fit(&data, truth.family(), 3, 3, &few_starts()).unwrap();
        assert!(fit.log_likelihood > truth.log_likelihood(&data).unwrap(), "seed {seed}");
    }
}

/// Weights of 1 send the data down the path in logs.
#[test]
fn both_methods_agree_on_groups_of_any_length() {
    let rng = &mut stream(7, 0);
    let lengths = [vec![1; 1100], vec![255, 256, 257, 5000, 3, 1024, 9]].concat();
    for (collectives, types) in [(1, 2), (3, 1), (4, 7), (6, 5)] {
        let means: Vec<f64> = (0..types).map(|index| index as f64).collect();
        let family = Gaussian::univariate(&means, &positive(types, rng)).unwrap();
        let weights = Simplex::from_weights(positive(collectives, rng)).unwrap();
        let model = Hierarchy::new(weights, stochastic(collectives, types, rng), family).unwrap();
        let mut values = model.sample(&lengths, 0).unwrap().observations.column(0).to_vec();
        values.iter_mut().step_by(11).for_each(|value| *value = f64::NAN);
        let data = Observations::from_series(values).unwrap().with_lengths(&lengths).unwrap();
        let weighted = data.clone().with_weights(vec![1.0; data.rows()]).unwrap();
        let [fast, exact] = [data, weighted].map(|data| {
            let (posterior, next) =
                (model.posterior(&data).unwrap(), model.climb(&data, &FitOptions::steps(1)));
            let scores = model.group_log_likelihoods(&data).unwrap();
            [
                posterior.groups.as_slice(),
                posterior.rows.as_slice(),
                &scores,
                &parameters(&next.unwrap().model),
            ]
            .concat()
        });
        assert_within(1e-9, &fast, &exact);
    }
}

#[test]
fn a_row_of_weight_two_is_that_row_twice() {
    let grouped = |values: &[f64], lengths: &[usize]| {
        Observations::from_series(values).unwrap().with_lengths(lengths).unwrap()
    };
    let twice = grouped(&[0.5, 0.5, 3.0, 8.0, 9.5, 4.5, -1.0], &[3, 4]);
    let weighted = grouped(&[0.5, 3.0, 77.0, 8.0, 9.5, 4.5, -1.0], &[3, 4]);
    let weighted = weighted.with_weights([2.0, 1.0, 0.0, 1.0, 1.0, 1.0, 1.0]).unwrap();
    let [twice, weighted] =
        [twice, weighted].map(|data| schools().climb(&data, &FitOptions::steps(1)).unwrap());
    assert_close(&parameters(&twice.model), &parameters(&weighted.model));
}

#[test]
fn a_collective_below_the_smallest_float_comes_back() {
    let family = Gaussian::univariate(&[0.0, 50.0], &[1.0, 1.0]).unwrap();
    let model = Hierarchy::new([0.5, 0.5], matrix(&[[1.0, 0.0], [0.0, 1.0]]), family).unwrap();
    // The first row is 1750 nats against collective 1, and each of the others 750 against collective 0.
    let data = Observations::from_series([-10.0, 40.0, 40.0]).unwrap();
    let expected = 0.5f64.ln() - 1.5 * std::f64::consts::TAU.ln() - (100.0 + 3200.0) / 2.0;
    assert_within(1e-9, &[model.log_likelihood(&data).unwrap()], &[expected]);
    assert_eq!(model.posterior(&data).unwrap().groups.modes(), [0]);
}

#[test]
fn an_impossible_group_names_the_row_that_rules_out_its_last_collective() {
    let pure = [[1.0, 0.0], [0.0, 1.0]];
    let model =
        Hierarchy::new([0.5, 0.5], matrix(&pure), Categorical::new(&pure).unwrap()).unwrap();
    let data = Observations::from_series([1.0, 0.0, 0.0, 1.0, 0.0]).unwrap();
    let error = model.log_likelihood(&data.with_lengths(&[1, 4]).unwrap());
    assert_eq!(error, Err(Error::Impossible { row: 3 }));
}

#[test]
#[allow(clippy::reversed_empty_ranges, reason = "an empty range is the bad input")]
fn bad_hierarchies_and_sizes_are_errors() {
    let (model, options) = (schools(), FitOptions::default());
    let (family, data) = (model.family(), model.sample(&[5, 5], 0).unwrap().observations);
    assert!(Hierarchy::new([1.0], model.compositions().clone(), family.clone()).is_err());
    assert!(Hierarchy::new([1.0], matrix(&[[0.5, 0.5]]), family.clone()).is_err());
    for lengths in [&[][..], &[0], &[2, 0, 1], &[usize::MAX, 1]] {
        assert!(model.sample(lengths, 0).is_err());
    }
    for (collectives, types) in [(0, 1), (1, 0), (3, 2), (2, 11), (usize::MAX, 2)] {
        assert!(Hierarchy::fit(&data, family, collectives, types, &options).is_err());
        assert!(
            Hierarchy::select(&data, family, collectives..=collectives, types..=types, &options)
                .is_err()
        );
    }
    assert!(Hierarchy::select(&data, family, 2..=1, None, &options).is_err());
    assert!(model.posterior(&Observations::from_rows(&[[1.0, 2.0]]).unwrap()).is_err());
}

#[cfg(feature = "serde")]
#[test]
fn a_stored_hierarchy_is_checked() {
    let mut stored = serde_json::to_value(schools()).unwrap();
    assert_eq!(serde_json::from_value::<Hierarchy<Gaussian>>(stored.clone()).unwrap(), schools());
    stored["weights"] = serde_json::json!([1.0]);
    assert!(serde_json::from_value::<Hierarchy<Gaussian>>(stored).is_err());
}
