//! Gradients with levels, covariates, clusters and periods, and fitness functions.

use evo_adapt::random::stream;
use evo_adapt::{Error, GradientOptions, Gradients, Individuals, Link, Measurements, Variable};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::{assert_close, individuals, measurements};

fn variable(values: impl IntoIterator<Item = f64>) -> Variable {
    Variable { name: "unit".into(), values: values.into_iter().collect() }
}

fn blocks(rows: usize, size: usize) -> Variable {
    variable((0..rows).map(|row| (row / size) as f64))
}

fn gradients(table: Measurements, quadratic: bool) -> Gradients {
    let options = GradientOptions { quadratic, ..Default::default() };
    Individuals::new(table).unwrap().gradients(&options).unwrap()
}

/// A normal trait, and survival with the log odds that `odds` gives for a row and its trait.
fn survival(rows: usize, seed: u64, odds: impl Fn(usize, f64) -> f64) -> Measurements {
    let mut rng = stream(seed, 0);
    let values: Vec<f64> = (0..rows).map(|_| rng.sample(StandardNormal)).collect();
    let lives = |(row, &value): (usize, &f64)| {
        f64::from(rng.random_bool(1.0 / (1.0 + (-odds(row, value)).exp())))
    };
    measurements(&values.iter().enumerate().map(lives).collect::<Vec<_>>(), &[&values])
}

#[test]
fn the_units_mean_has_a_gradient_of_its_own() {
    let means = [10.0, 30.0, 20.0, 15.0];
    let mass: Vec<f64> = (0..12).map(|row| means[row / 3] + (row % 3) as f64 - 1.0).collect();
    let fitness: Vec<f64> = (0..12).map(|row| 10.0 + mass[row] - 1.2 * means[row / 3]).collect();
    let found = gradients(
        Measurements { levels: vec![blocks(12, 3)], ..measurements(&fitness, &[&mass]) },
        false,
    );
    let values = [found.linear[0], found.levels[0].contextual[0], found.levels[0].between[0]];
    assert_close(&values.map(|of| of.value * 6.25), &[1.0, -1.2, -0.2], 1e-12);
}

#[test]
fn curvature_is_about_each_units_own_mean() {
    let mass: Vec<f64> = (0..15).map(|row| f64::from(row % 5 - 2 + 20 * (row / 5))).collect();
    let fitness: Vec<f64> = (0..15).map(|row| 1.2 - 0.1 * f64::from(row % 5 - 2).powi(2)).collect();
    let found = gradients(
        Measurements { levels: vec![blocks(15, 5)], ..measurements(&fitness, &[&mass]) },
        true,
    );
    assert_close(&[found.quadratic[0].1.value], &[-0.2], 1e-12);
}

#[test]
fn a_trait_of_the_whole_unit_leaves_the_others_their_gradients() {
    let mut table = survival(60, 0, |_, value| value);
    table.levels = vec![blocks(60, 6)];
    let alone = gradients(table.clone(), false).linear[0].value;
    table.traits.insert(0, blocks(60, 6).values);
    let found = gradients(table, false);
    assert!(found.linear[0].value.is_nan() && found.levels[0].between[0].standard_error.is_some());
    assert_close(&[found.linear[1].value], &[alone], 1e-12);
}

#[test]
fn copies_of_an_individual_add_nothing_to_its_cluster() {
    let once = survival(400, 1, |_, value| value);
    let copied = |values: &[f64]| values.iter().flat_map(|&value| [value; 4]).collect::<Vec<f64>>();
    let mut table = measurements(&copied(&once.fitness), &[&copied(&once.traits[0])]);
    table.cluster = Some(blocks(1600, 4));
    let error = gradients(once, false).linear[0].standard_error.unwrap();
    for (bootstrap, tolerance) in [(None, 0.01), (Some(1000), 0.1)] {
        let options = GradientOptions { bootstrap, ..Default::default() };
        let found = Individuals::new(table.clone()).unwrap().gradients(&options).unwrap();
        assert_close(&[found.linear[0].standard_error.unwrap() / error], &[1.0], tolerance);
    }
}

#[test]
fn intervals_for_survival_cover_and_steady_selection_passes_the_test() {
    let table = |seed, odds: fn(usize, f64) -> f64| Measurements {
        periods: Some(blocks(600, 60)),
        ..survival(600, seed, odds)
    };
    let by_year = |table| {
        Individuals::new(table).unwrap().fluctuation(&Default::default(), &|| Ok(())).unwrap()
    };
    let truth =
        gradients(survival(400_000, 0, |_, value| 0.4 + 0.8 * value), false).linear[0].value;
    let (mut covered, mut rejected) = (0, 0);
    for seed in 1..=200 {
        let found = by_year(table(seed, |_, value| 0.4 + 0.8 * value));
        let intervals = found
            .periods
            .iter()
            .map(|year| year.gradients.as_ref().unwrap().linear[0].interval.unwrap());
        covered += intervals.filter(|[low, high]| (*low..*high).contains(&truth)).count();
        rejected += usize::from(found.tests[0].unwrap().p_value < 0.05);
    }
    assert!(
        (1880..1950).contains(&covered) && rejected <= 14,
        "{covered} of 2000, {rejected} of 200"
    );
    let alternating =
        by_year(table(0, |row, value| if row / 60 % 2 == 0 { value } else { -value }));
    assert!(alternating.tests[0].unwrap().p_value < 1e-4);
}

#[test]
fn canonical_axes_find_the_ridge_in_any_units() {
    let grid = || (0..25).map(|cell| (f64::from(cell / 5 - 2), f64::from(cell % 5 - 2)));
    let (a, b): (Vec<f64>, Vec<f64>) = grid().map(|(a, b)| (a, 1000.0 * b)).unzip();
    let fitness: Vec<f64> = grid().map(|(a, b)| 20.0 - (a - b).powi(2)).collect();
    let axes = gradients(measurements(&fitness, &[&a, &b]), true).canonical_axes;
    assert_close(&[axes[0].curvature, axes[1].curvature], &[-4.0 / 16.0 * 50.0 / 24.0, 0.0], 1e-12);
    assert_close(&axes[1].loadings, &[0.5f64.sqrt(); 2], 1e-12);
}

#[test]
fn the_fitness_curve_follows_a_peak_and_survives_a_clean_split() {
    let peaked = Individuals::new(survival(5000, 2, |_, value| 1.0 - value * value)).unwrap();
    let curve = peaked.fitness_curves(&[0]).unwrap().remove(0).unwrap();
    assert_eq!(curve.link, Link::Logistic);
    for (value, [low, fitted, high]) in curve.values.iter().zip(curve.fitness) {
        assert_close(&[fitted], &[1.0 / (1.0 + (value * value - 1.0).exp())], 0.04);
        assert!(low < fitted && fitted < high);
    }
    let split = individuals(&[0.0, 0.0, 0.0, 1.0, 1.0, 1.0], &[&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]]);
    let fitness = split.fitness_curves(&[0]).unwrap().remove(0).unwrap().fitness;
    assert!(fitness[0][1] < 0.1 && fitness[100][1] > 0.9);
}

#[test]
fn a_bootstrap_stops_when_it_is_told_to() {
    let options = GradientOptions { bootstrap: Some(100), ..Default::default() };
    let birds = Individuals::new(survival(50, 0, |_, value| value)).unwrap();
    assert_eq!(birds.gradients_with(&options, &|| Err(Error::Cancelled)), Err(Error::Cancelled));
}
