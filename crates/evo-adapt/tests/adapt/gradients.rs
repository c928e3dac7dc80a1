use evo_adapt::random::stream;
use evo_adapt::{Errors, GradientEstimate, GradientOptions, Gradients, Individuals, Measurements};
use rand::RngExt;

use crate::{assert_close, individuals, measurements};

const QUADRATIC: GradientOptions =
    GradientOptions { quadratic: true, errors: Errors::Robust, bootstrap: None, seed: 0 };

fn gradients(table: Measurements, options: &GradientOptions) -> Gradients {
    Individuals::new(table).unwrap().gradients(options).unwrap()
}

fn numbers(estimate: &GradientEstimate) -> Vec<f64> {
    let [low, high] = estimate.interval.unwrap();
    vec![estimate.value, estimate.standard_error.unwrap(), low, high]
}

fn all_numbers(gradients: &Gradients) -> Vec<f64> {
    let quadratic = gradients.quadratic.iter().map(|(_, estimate)| estimate);
    gradients.linear.iter().chain(quadratic).flat_map(numbers).collect()
}

fn noisy(rows: usize) -> Measurements {
    let mut rng = stream(3, 0);
    let [a, b, noise] = [(); 3].map(|()| (0..rows).map(|_| rng.random()).collect::<Vec<f64>>());
    let fitness: Vec<f64> = (0..rows).map(|row| 1.0 + a[row] - b[row] / 2.0 + noise[row]).collect();
    measurements(&fitness, &[&a, &b])
}

#[test]
fn one_trait_gives_the_textbook_slope_error_and_interval() {
    let fit = gradients(
        measurements(&[1.0, 3.0, 2.0, 6.0], &[&[0.0, 1.0, 2.0, 3.0]]),
        &GradientOptions { errors: Errors::LeastSquares, ..Default::default() },
    );
    let (slope, error, t) = (1.4 / 3.0, 0.42f64.sqrt() / 3.0, 4.302652729749464);
    assert_close(
        &numbers(&fit.linear[0]),
        &[slope, error, slope - t * error, slope + t * error],
        1e-9,
    );
}

#[test]
fn the_diagonal_is_twice_the_coefficient_of_the_square() {
    let grid = || (0..9).map(|cell| (f64::from(cell / 3 - 1), f64::from(2 * (cell % 3 - 1))));
    let (a, b): (Vec<f64>, Vec<f64>) = grid().unzip();
    let fitness: Vec<f64> =
        grid().map(|(a, b)| 1.2 + 0.1 * a - 0.3 * a * a + 0.05 * a * b).collect();
    let fit = gradients(measurements(&fitness, &[&a, &b]), &QUADRATIC);
    let (pairs, values): (Vec<_>, Vec<_>) =
        fit.quadratic.iter().map(|(p, e)| (*p, e.value)).unzip();
    assert_eq!(pairs, [[0, 0], [0, 1], [1, 1]]);
    assert_close(&values, &[-0.6, 0.05, 0.0], 1e-12);
    assert_close(&[fit.linear[0].value], &[0.1], 1e-12);
}

#[test]
fn whole_weights_are_repeated_rows() {
    let table = noisy(30);
    let twice = |column: &Vec<f64>| [column, &column[..10]].concat();
    let traits = table.traits.iter().map(twice).collect();
    let repeated = Measurements { fitness: twice(&table.fitness), traits, ..Default::default() };
    let weights = Some((0..30).map(|row| if row < 10 { 2.0 } else { 1.0 }).collect());
    let weighted = gradients(Measurements { weights, ..table }, &QUADRATIC);
    assert_close(&all_numbers(&weighted), &all_numbers(&gradients(repeated, &QUADRATIC)), 1e-10);
}

#[test]
fn equal_fractional_weights_change_nothing() {
    let weighted =
        gradients(Measurements { weights: Some(vec![0.01; 30]), ..noisy(30) }, &QUADRATIC);
    assert_close(&all_numbers(&weighted), &all_numbers(&gradients(noisy(30), &QUADRATIC)), 1e-9);
}

#[test]
fn standardized_gradients_ignore_units_and_origin() {
    let mut other = noisy(20_000);
    other.traits[0].iter_mut().for_each(|value| *value = 1e-30 * (*value + 1e5));
    let [a, b] = [noisy(20_000), other].map(|table| {
        all_numbers(
            &Individuals::new(table)
                .unwrap()
                .standardized()
                .unwrap()
                .gradients(&QUADRATIC)
                .unwrap(),
        )
    });
    assert_close(&a, &b, 1e-9);
}

#[test]
fn bootstrap_intervals_are_near_the_normal_ones_on_well_behaved_data() {
    let options = GradientOptions { bootstrap: Some(1000), ..Default::default() };
    for weights in [None, Some(vec![50.0; 400]), Some(vec![0.5; 400])] {
        let table = Measurements { weights, ..noisy(400) };
        let usual = numbers(&gradients(table.clone(), &Default::default()).linear[0]);
        let resampled = gradients(table.clone(), &options);
        assert_close(&numbers(&resampled.linear[0]), &usual, 0.5 * usual[1]);
        assert_ne!(numbers(&resampled.linear[0]), usual);
        assert_eq!(resampled, gradients(table, &options));
    }
}

#[test]
fn a_saturated_regression_has_no_standard_error() {
    let estimate =
        gradients(measurements(&[1.0, 3.0], &[&[0.0, 1.0]]), &Default::default()).linear[0];
    assert_close(&[estimate.value], &[1.0], 1e-14);
    assert_eq!((estimate.standard_error, estimate.interval), (None, None));
}

#[test]
fn collinear_traits_are_named_and_the_innocent_are_not() {
    let mut table = noisy(50);
    table.traits.push(table.traits[1].iter().map(|inches| 25.4 * inches + 3.0).collect());
    table.names = ["mass", "inches", "mm"].map(String::from).into();
    let error = Individuals::new(table).unwrap().gradients(&Default::default()).unwrap_err();
    assert!(error.to_string().starts_with("`mm` is collinear with `inches`, so"), "{error}");
}

#[test]
fn a_constant_trait_and_the_square_of_a_binary_one_are_named() {
    let message = |values: &[f64]| {
        individuals(&[1.0, 2.0, 0.0, 1.0], &[values]).gradients(&QUADRATIC).unwrap_err().to_string()
    };
    assert!(message(&[0.1; 4]).starts_with("trait 0 is the same"));
    assert!(message(&[0.0, 1.0, 1.0, 1.0]).starts_with("the square of trait 0 is collinear"));
    assert!(message(&[0.0, 0.0, 1.0, 1.0]).starts_with("the square of trait 0 is the same"));
}

#[test]
fn a_collinear_term_is_named_with_the_remedy_for_its_kind() {
    let message =
        |table| Individuals::new(table).unwrap().gradients(&QUADRATIC).unwrap_err().to_string();
    let first: Vec<f64> = (1..=50).map(f64::from).collect();
    let with = |second: fn(&f64) -> f64| {
        let mut table = noisy(50);
        table.traits = vec![first.clone(), first.iter().map(second).collect()];
        message(table)
    };
    assert!(with(|size| 2.0 * size).ends_with("leave one of them out"));
    let reciprocal = with(|size| size.recip());
    assert!(reciprocal.starts_with("the product of trait 0 and trait 1 is"), "{reciprocal}");
    assert!(reciprocal.ends_with("in varied combinations"), "{reciprocal}");
}
