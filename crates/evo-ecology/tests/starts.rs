//! The starts of a search, one by one. A whole fit hides a poor start behind the others.

use std::sync::Mutex;

use evo_ecology::fit::{Search, Start};
use evo_ecology::{Covariance, FitOptions, Gaussian, Mixture, Observations, Sample, Simplex};

const TYPES: usize = 8;

/// Tight clusters on a grid, two values across in the first column and four in the second.
fn clusters() -> Sample {
    let means: Vec<_> = (0..TYPES).map(|index| [(index % 2) as f64, (index / 2) as f64]).collect();
    let family = Gaussian::new(Covariance::Spherical, &means, &[1e-4; TYPES]).unwrap();
    Mixture::new(Simplex::uniform(TYPES).unwrap(), family).unwrap().sample(160, 0).unwrap()
}

/// Each start's type for each row, in an order that does not depend on the threads.
fn labels(data: &Observations, restarts: usize, seed: u64) -> Vec<Vec<usize>> {
    let options =
        FitOptions { restarts: Some(restarts), invade: false, seed, ..FitOptions::steps(1) };
    let (family, all) = (Gaussian::standard(2, Covariance::Tied).unwrap(), Mutex::new(Vec::new()));
    let record = |start: Start<Gaussian>, _: &mut _| {
        all.lock().unwrap().push(start.labels);
        Mixture::new(start.abundances, start.family)
    };
    Search::new(data, &family, &options).unwrap().run(TYPES, record).unwrap();
    let mut all = all.into_inner().unwrap();
    all.sort();
    all
}

#[test]
fn the_first_start_alone_separates_clear_clusters() {
    let Sample { observations, types } = clusters();
    for seed in 0..5 {
        let found = labels(&observations, 1, seed).remove(0);
        let first_alike = |all: &[usize], row: usize| all.iter().position(|&own| own == all[row]);
        assert!((0..types.len()).all(|row| first_alike(&found, row) == first_alike(&types, row)));
    }
}

#[test]
fn a_type_that_starts_too_rare_for_em_to_notice_gets_a_second_climb() {
    let family = Gaussian::univariate(&[-3.0, 3.0], &[1.0, 1.0]).unwrap();
    let data =
        Mixture::new([0.5, 0.5], family.clone()).unwrap().sample(200, 0).unwrap().observations;
    let options = FitOptions { restarts: Some(1), invade: false, ..FitOptions::default() };
    let lopsided = |_: Start<Gaussian>, _: &mut _| Mixture::new([1.0, 1e-200], family.clone());
    let fit = Search::new(&data, &family, &options).unwrap().run(2, lopsided).unwrap();
    approx::assert_abs_diff_eq!(fit.model.weights()[0], 0.5, epsilon = 0.1);
}

#[test]
fn starts_differ_from_each_other_but_not_with_units_or_origin() {
    let data = clusters().observations;
    let moved = [(0, 1e-3, -5.0), (1, 1e4, 1e6)].map(|(column, unit, origin)| {
        data.column(column).iter().map(|value| origin + unit * value).collect::<Vec<f64>>()
    });
    let mut starts = labels(&data, 16, 0);
    assert!(starts == labels(&Observations::from_columns(&moved).unwrap(), 16, 0));
    starts.dedup();
    assert_eq!(starts.len(), 16);
}
