use evo_core::random::stream;
use evo_mls::Nesting;
use evo_mls::fitness::Constant;
use proptest::prelude::*;

use super::*;

const WEIGHTS: [f64; 8] = [3.0, 1.0, 1.0, 3.0, 2.0, 2.0, 1.0, 3.0];
const FITNESS: [f64; 8] = [4.0, 5.0, 1.0, 2.0, 2.0, 3.0, 1.0, 2.0];
const TRAIT: [f64; 8] = [1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0];
const TERMS: [f64; 3] = [7.0 / 656.0, 23.0 / 328.0, -13.0 / 164.0];

#[test]
fn f2_selection_between_collectives_outweighs_that_within() {
    let terms = population(&[2, 2], &WEIGHTS[..4]).price(&logs(&FITNESS[..4]), &TRAIT[..4]);
    assert_close(&terms.unwrap(), &[5.0 / 48.0, -1.0 / 16.0]);
}

#[test]
fn f3_three_levels() {
    let mut population = population(&[2, 2, 2], &WEIGHTS);
    assert_close(&population.price(&logs(&FITNESS), &TRAIT).unwrap(), &TERMS);
    let before = population.mean(&TRAIT).unwrap();
    let log_mean = population.select(&Constant::new(FITNESS).unwrap(), 0).unwrap();
    let change = population.mean(&TRAIT).unwrap() - before;
    assert_close(&[log_mean.exp(), change], &[41.0 / 16.0, 1.0 / 656.0]);
}

#[test]
fn f3_from_unsorted_rows_whose_inner_names_repeat() {
    let cells = [5, 0, 7, 2, 4, 1, 6, 3];
    let labels =
        [cells.map(|cell| ["A", "B"][cell / 4]), cells.map(|cell| ["x", "y"][cell / 2 % 2])];
    let nesting = Nesting::new(&labels).unwrap();
    assert_eq!(nesting.units(), [2, 4]);
    let weights = Simplex::from_weights(cells.map(|cell| WEIGHTS[cell])).unwrap();
    for origin in [0.0, 1e12] {
        let values = cells.map(|cell| origin + TRAIT[cell]);
        let terms = nesting.selection(&weights, &cells.map(|cell| FITNESS[cell]), &values);
        assert_close(&terms.unwrap(), &TERMS);
    }
}

#[test]
fn empty_cells_add_nothing() {
    let weights = [&WEIGHTS[..4], &[0.0; 2]].concat();
    let log_fitness = [logs(&FITNESS[..4]), vec![5000.0; 2]].concat();
    let terms = population(&[3, 2], &weights).price(&log_fitness, &TRAIT[..6]);
    assert_close(&terms.unwrap(), &[5.0 / 48.0, -1.0 / 16.0]);
}

#[test]
fn a_collective_below_the_smallest_float_may_take_over() {
    let start = [0.0, 0.0, -2000.0 + 3f64.ln(), -2000.0];
    let population =
        JointPopulation::from_log_weights(Levels::numbered(&[2, 2]).unwrap(), &start).unwrap();
    let terms = population.price(&[0.0, 0.0, 4000.0, 4000.0 + 3f64.ln()], &TRAIT[..4]);
    assert_close(&terms.unwrap(), &[0.25, -0.25]);
}

proptest! {
    #[test]
    fn the_terms_of_ragged_groups_add_up(seed: u64, depth in 1..5usize, rows in 1..40usize) {
        let rng = &mut stream(seed, 0);
        let mut column = || Vec::from_iter((0..rows).map(|_| rng.random_range(0..3)));
        let labels: Vec<Vec<u8>> = (0..depth).map(|_| column()).collect();
        let weights = Simplex::from_weights(positive(rows, rng)).unwrap();
        let (fitness, values) = (positive(rows, rng), positive(rows, rng));
        let terms = Nesting::new(&labels).unwrap().selection(&weights, &fitness, &values).unwrap();
        let total = weights.covariance(&fitness, &values).unwrap() / weights.mean(&fitness).unwrap();
        assert_eq!(terms.len(), depth + 1);
        assert_close(&[terms.iter().sum()], &[total]);
    }
}
