use evo_adapt::{Individuals, Measurements, Price, Simplex};
use proptest::prelude::*;

use crate::{assert_close, individuals, measurements};

#[test]
fn c4_selection_and_transmission_add_up() {
    let population = Simplex::uniform(2).unwrap();
    let price = Price::of(&population, &[1.0, 3.0], &[0.0, 1.0], Some(&[0.1, 0.8])).unwrap();
    assert_close(
        &[price.selection, price.transmission, price.change()],
        &[0.25, -0.125, 0.125],
        1e-15,
    );
}

#[test]
fn c2_fitness_that_follows_from_a_trait_need_not_select_it() {
    let price = individuals(&[1.0, 2.0, 1.0], &[&[-1.0, 0.0, 1.0]]).price().unwrap();
    assert_close(&[price[0].selection], &[0.0], 1e-16);
}

#[test]
fn a_distant_origin_costs_no_digits() {
    let price = individuals(&[1.0, 3.0], &[&[1e15, 1e15 + 1.0]]).price().unwrap();
    assert_close(&[price[0].selection], &[0.25], 1e-15);
}

#[test]
fn the_childless_stay_in_though_their_offspring_are_missing() {
    let table = Measurements {
        offspring: vec![vec![f64::NAN, 2.5, f64::NAN, 9.0]],
        ..measurements(&[0.0, 2.0, 1.0, 1.0], &[&[1.0, 3.0, 7.0, f64::NAN]])
    };
    let individuals = Individuals::new(table).unwrap();
    assert_eq!(individuals.complete(), [true, true, false, false]);
    let price = individuals.price().unwrap()[0];
    assert_close(&[price.selection, price.transmission], &[1.0, -0.5], 1e-15);
}

#[test]
fn standardizing_divides_parents_and_offspring_by_the_sample_deviation() {
    let table = Measurements {
        offspring: vec![vec![1.0, 3.0, 5.0], vec![0.0, 10.0, 20.0]],
        ..measurements(&[0.0, 1.0, 2.0], &[&[0.0, 2.0, 4.0], &[0.0, 10.0, 20.0]])
    };
    let prices = Individuals::new(table).unwrap().standardized().unwrap().price().unwrap();
    let terms: Vec<f64> = prices.iter().flat_map(|p| [p.selection, p.transmission]).collect();
    assert_close(&terms, &[2.0 / 3.0, 0.5, 2.0 / 3.0, 0.0], 1e-15);
}

proptest! {
    #[test]
    fn the_terms_add_up_to_the_change_of_the_mean(
        rows in prop::collection::vec([0.1..5.0, 0.1..5.0, -9.0..9.0, -9.0..9.0f64], 1..40),
    ) {
        let [weights, fitness, parents, children] =
            [0, 1, 2, 3].map(|column| rows.iter().map(|row| row[column]).collect::<Vec<f64>>());
        let before = Simplex::from_weights(weights).unwrap();
        let after = Simplex::from_weights(rows.iter().map(|row| row[0] * row[1]).collect::<Vec<_>>());
        let change = after.unwrap().mean(&children).unwrap() - before.mean(&parents).unwrap();
        let price = Price::of(&before, &fitness, &parents, Some(&children)).unwrap();
        assert_close(&[price.change()], &[change], 1e-12);
    }
}
