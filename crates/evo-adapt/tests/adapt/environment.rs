use evo_adapt::nalgebra::Matrix2;
use evo_adapt::{
    Adaptation, ClimbOptions, ClimbStop, Covariance, Family, Frozen, Gaussian, Landscape,
    LikelihoodLandscape, Observations, Peak, Poisson, Variation,
};

use crate::assert_close;

fn k4() -> (Gaussian, Observations) {
    let family = Gaussian::new(Covariance::Full, &[[0.0, 0.0]], &[2.0, 1.0, 1.0, 2.0]).unwrap();
    (family, Observations::from_rows(&[[1.0, 0.0], [0.0, 1.0], [2.0, 2.0]]).unwrap())
}

fn top<F: Family + Clone>(environment: &LikelihoodLandscape<F>, rate: f64) -> F {
    let (family, climb) =
        environment.climb(environment.variation(rate).unwrap(), &ClimbOptions::default()).unwrap();
    assert_eq!(climb.stop, ClimbStop::Converged);
    family
}

#[test]
fn k4_the_gradients_of_location_size_and_orientation() {
    let (family, data) = k4();
    let environment = LikelihoodLandscape::new(family, &data, Frozen::default()).unwrap();
    let gradient = environment.gradient(&environment.start().values).unwrap().unwrap();
    let root = Matrix2::new(2.0, 1.0, 1.0, 2.0).cholesky().unwrap().l();
    let by_root: Matrix2<f64> = 2.0 * Matrix2::new(-1.0, 1.0, 1.0, -1.0) / 6.0 * root;
    let on_diagonal = |i: usize| by_root[(i, i)] * root[(i, i)];
    assert_close(
        &gradient,
        &[1.0 / 3.0, 1.0 / 3.0, on_diagonal(0), by_root[(1, 0)], on_diagonal(1)],
        1e-14,
    );
}

#[test]
fn k4_one_gaussian_reaches_the_samples_mean_and_covariance_at_any_rate() {
    let (family, data) = k4();
    let environment = LikelihoodLandscape::new(family, &data, Frozen::default()).unwrap();
    for rate in [0.05, 1e6] {
        let adapted = top(&environment, rate);
        assert_close(&adapted.means()[0], &[1.0, 1.0], 1e-8);
        assert_close(&adapted.covariances(), &[2.0, 1.0, 1.0, 2.0].map(|entry| entry / 3.0), 1e-8);
    }
}

#[test]
fn k5_a_prior_in_the_fitness_gives_the_map_estimate() {
    let prior = Peak::new(&[0.0], &Variation::scalar(1.0).unwrap()).unwrap();
    for (rows, map) in [(1, 1.0), (3, 1.5)] {
        let data = Observations::from_series(vec![2.0; rows]).unwrap();
        let family = Gaussian::univariate(&[0.0], &[1.0]).unwrap();
        let environment =
            LikelihoodLandscape::new(family, &data, Frozen::new(["covariances"])).unwrap();
        assert_close(&top(&environment, 0.3).means()[0], &[2.0], 1e-9);
        assert_close(&top(&environment.with_prior(&prior), 0.3).means()[0], &[map], 1e-9);
    }
}

#[test]
fn weighted_counts_with_gaps_reach_their_mean() {
    let data = Observations::from_series([100.0, f64::NAN, 400.0])
        .unwrap()
        .with_weights([2.0, 5.0, 1.0])
        .unwrap();
    let environment =
        LikelihoodLandscape::new(Poisson::new([1.0]).unwrap(), &data, Frozen::default()).unwrap();
    assert_close(&[top(&environment, 0.2).mean(0, 0)], &[200.0], 1e-6);
}

#[test]
fn a_new_row_in_each_generation_gives_an_exponential_average() {
    let mut population = Adaptation::new([0.0], Variation::scalar(0.5).unwrap()).unwrap();
    for value in [4.0, 8.0] {
        let data = Observations::from_series([value]).unwrap();
        let family = Gaussian::univariate(&[0.0], &[1.0]).unwrap();
        population
            .step(&LikelihoodLandscape::new(family, &data, Frozen::new(["covariances"])).unwrap())
            .unwrap();
    }
    assert_close(population.traits(), &[5.0], 1e-14);
}

#[test]
fn rows_on_a_line_and_mismatched_input_are_errors() {
    let (family, data) = k4();
    let line = Observations::from_rows(&[[0.0, 0.0], [1.0, 2.0], [2.0, 4.0]]).unwrap();
    let environment = LikelihoodLandscape::new(family.clone(), &line, Frozen::default()).unwrap();
    let error =
        environment.climb(Variation::scalar(0.1).unwrap(), &ClimbOptions::default()).unwrap_err();
    assert!(error.to_string().contains("no maximum"), "{error}");
    assert!(environment.log_fitness(&[]).is_err() && environment.gradient(&[f64::NAN; 5]).is_err());
    assert!(
        LikelihoodLandscape::new(family, &data, Frozen::new(["means", "covariances"])).is_err()
    );
    assert!(
        LikelihoodLandscape::new(Poisson::new([1.0]).unwrap(), &data, Frozen::default()).is_err()
    );
}
