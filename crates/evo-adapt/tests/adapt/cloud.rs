use evo_adapt::random::stream;
use evo_adapt::{Cloud, Peak, Simplex, Variation};
use proptest::prelude::*;

use crate::assert_close;

#[test]
fn c1_linear_fitness_moves_the_mean_by_g_times_the_gradient() {
    let mutants = [[1.0, 0.0], [-1.0, 0.0], [0.0, 0.5], [0.0, -0.5]];
    let population = Simplex::uniform(4).unwrap();
    let fitness = |z: &[f64]| 1.0 + (z[0] + z[1]) / 4.0;
    let cloud = Cloud::new(&mutants, population.clone()).unwrap();
    let response = cloud.select(&|z: &[f64]| fitness(z).ln()).unwrap();
    assert_close(&response.change, &[1.0 / 8.0, 1.0 / 32.0], 1e-15);
    assert_close(&response.predicted, &response.change, 1e-10);

    let scalar_rule = Variation::scalar(5.0 / 16.0).unwrap().response(&[0.25, 0.25]).unwrap();
    assert_close(&scalar_rule, &[5.0 / 64.0; 2], 1e-16);
    let correlations = [0, 1].map(|index| {
        let (f, z) = (mutants.map(|z| fitness(&z)), mutants.map(|z| z[index]));
        let variances = population.variance(&f).unwrap() * population.variance(&z).unwrap();
        population.covariance(&f, &z).unwrap() / variances.sqrt()
    });
    assert_close(&correlations, &[0.8944, 0.4472], 1e-4);
}

#[test]
fn c3_a_skewed_cloud_moves_where_the_gradient_is_zero() {
    let cloud = Cloud::new(&[[-1.0], [2.0]], Simplex::from_weights([2.0, 1.0]).unwrap()).unwrap();
    let response = cloud.select(&|z: &[f64]| (1.0 - z[0] * z[0] / 8.0).ln()).unwrap();
    assert_close(&[response.change[0], response.predicted[0]], &[-1.0 / 3.0, 0.0], 1e-10);
    let elsewhere = Cloud::new(&[[4.0], [7.0]], Simplex::from_weights([2.0, 1.0]).unwrap());
    assert_close(&elsewhere.unwrap().mean_after(&response), &[5.0 - 1.0 / 3.0], 1e-10);
}

#[test]
fn c5_the_gradient_rule_overstates_the_response_of_a_wide_gaussian_cloud() {
    let peak = Peak::new(&[2.0], &Variation::scalar(1.0).unwrap()).unwrap();
    let grid: Vec<f64> = (-200..=200).map(|step| f64::from(step) / 20.0).collect();
    let density: Vec<f64> = grid.iter().map(|z| (-z * z / 2.0).exp()).collect();
    let cloud =
        Cloud::new(grid.as_chunks::<1>().0, Simplex::from_weights(density).unwrap()).unwrap();
    for (variance, exact, predicted) in [(1.0f64, 1.0, 2.0), (0.1, 2.0 / 11.0, 0.2)] {
        let response = cloud.scaled(variance.sqrt()).unwrap().select(&peak).unwrap();
        assert_close(&[response.change[0], response.predicted[0]], &[exact, predicted], 1e-12);
    }
}

#[test]
fn the_error_falls_with_the_square_of_the_width() {
    let g = Variation::full(&[[0.5, 0.2], [0.2, 0.3]]).unwrap();
    let peak = Peak::new(&[2.0, -1.0], &Variation::diagonal(&[1.0, 3.0]).unwrap()).unwrap();
    let cloud = Cloud::sample(&[0.0, 0.0], &g, 20_001, &mut stream(1, 0)).unwrap();
    assert_close(
        &cloud.select(&peak).unwrap().predicted,
        &g.response(&[2.0, -1.0 / 3.0]).unwrap(),
        0.03,
    );
    let [wide, narrow] =
        [0.1, 0.01].map(|scale| cloud.scaled(scale).unwrap().select(&peak).unwrap().relative_error);
    assert_close(&[wide / narrow], &[100.0], 3.0);
}

proptest! {
    #[test]
    fn the_rule_is_exact_for_any_cloud_under_linear_fitness(
        rows in prop::collection::vec([0.1..1.0, -1.0..1.0, -1.0..1.0f64], 3..20),
        slope in [-0.4..0.4, -0.4..0.4f64],
    ) {
        let population = Simplex::from_weights(rows.iter().map(|row| row[0]).collect::<Vec<_>>());
        let mutants: Vec<&[f64]> = rows.iter().map(|row| &row[1..]).collect();
        let landscape = |z: &[f64]| (slope[0] * z[0] + slope[1] * z[1]).ln_1p();
        let response = Cloud::new(&mutants, population.unwrap()).unwrap().select(&landscape).unwrap();
        assert_close(&response.change, &response.predicted, 1e-8);
    }
}
