//! Selection and mutation of one population. Labels such as A1 name test vectors in exact fractions.

use evo_core::fitness::{Payoff, Series};
use evo_core::{Error, Fitness, LogSimplex, Simplex, StochasticMatrix, Table, log_sum_exp};
use proptest::prelude::*;

fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    for (a, b) in found.iter().zip(expected) {
        assert!(a == b || (a - b).abs() <= 1e-13 * b.abs().max(1.0), "{found:?}, not {expected:?}");
    }
}

fn population(weights: &[f64]) -> LogSimplex {
    Simplex::from_weights(weights).unwrap().to_log()
}

#[test]
fn a1_selection_is_bayes_rule() {
    let mut types = population(&[3.0, 2.0, 1.0]);
    let log_mean = types.reweight(&[0.2, 0.5, 0.8].map(f64::ln)).unwrap();
    assert_close(&[log_mean.exp()], &[0.4]);
    assert_close(&types.to_simplex(), &[0.25, 5.0 / 12.0, 1.0 / 3.0]);
}

#[test]
fn the_fittest_type_may_be_absent() {
    let mut types = population(&[0.0, 1.0, 1.0]);
    assert_close(&[types.reweight(&[0.0, -2000.0, -2000.0]).unwrap()], &[-2000.0]);
    assert_close(&types.to_simplex(), &[0.0, 0.5, 0.5]);
}

#[test]
fn a_refused_step_leaves_the_population_alone() {
    let mut types = population(&[0.0, 1.0]);
    assert_eq!(
        types.reweight(&[0.0, f64::NEG_INFINITY]),
        Err(Error::Extinction { generation: None })
    );
    for bad in [[f64::NAN, 0.0], [0.0, f64::NAN], [f64::INFINITY, 0.0], [0.0, f64::INFINITY]] {
        assert!(matches!(types.reweight(&bad), Err(Error::Value { .. })), "{bad:?}");
    }
    assert!(matches!(types.reweight(&[0.0]), Err(Error::Shape { .. })));
    assert!(types.mutate(&StochasticMatrix::new(&[[0.5, 0.25, 0.25]; 2]).unwrap()).is_err());
    assert_eq!(types, population(&[0.0, 1.0]));
}

#[test]
fn mutation_keeps_types_below_the_smallest_float() {
    let mut types = LogSimplex::from_log_weights(&[-5000.0, -900.0, 0.0]).unwrap();
    types
        .mutate(
            &StochasticMatrix::new(&[[0.5, 0.5, 0.0], [0.0, 1e-200, 1.0], [0.0, 0.0, 1.0]])
                .unwrap(),
        )
        .unwrap();
    assert_close(&types, &[-5000.0 + 0.5f64.ln(), -900.0 + 1e-200f64.ln(), 0.0]);
}

#[test]
fn a_type_that_lives_off_a_vanishing_partner_keeps_a_fitness() {
    let types = LogSimplex::from_log_weights(&[0.0, -1000.0]).unwrap();
    let game = Payoff::new(&[[0.0, 2.0], [3.0, 0.0]]).unwrap();
    assert_close(&game.log_fitness(0, &types).unwrap(), &[2f64.ln() - 1000.0, 3f64.ln()]);
}

#[test]
fn an_environment_comes_to_an_end() {
    let (series, types) =
        (Series::new(&[[1.0, 2.0], [3.0, 0.0]]).unwrap(), population(&[1.0, 1.0]));
    assert_close(&series.log_fitness(1, &types).unwrap(), &[3f64.ln(), f64::NEG_INFINITY]);
    assert!(series.log_fitness(2, &types).is_err());
    assert!(Series::new(&[[1.0, -2.0]]).unwrap_err().to_string().contains("exponential"));
}

#[test]
fn only_rounding_is_repaired() {
    assert_close(&Simplex::new([0.333; 3]).unwrap(), &[1.0 / 3.0; 3]);
    for bad in [&[0.9, 0.2][..], &[0.33; 3], &[0.5001, 0.4995], &[1.5, -0.5], &[f64::NAN], &[]] {
        assert!(Simplex::new(bad).is_err(), "{bad:?}");
    }
}

#[test]
fn b3_a_transposed_matrix_is_refused_and_not_repaired() {
    assert!(
        StochasticMatrix::new(&[[0.9, 0.2], [0.1, 0.8]]).unwrap_err().to_string().contains("row 0")
    );
}

#[cfg(feature = "serde")]
#[test]
fn a_file_cannot_bypass_an_invariant() {
    assert!(serde_json::from_str::<Simplex>("[0.5, 0.6]").is_err());
    assert!(serde_json::from_str::<StochasticMatrix>("[[1], [0.5, 0.5]]").is_err());
    let matrix: StochasticMatrix = serde_json::from_str("[[1, 0], [0.1, 0.9]]").unwrap();
    assert_eq!(serde_json::to_string(&matrix).unwrap(), "[[1.0,0.0],[0.1,0.9]]");
}

#[test]
fn the_stationary_distribution_needs_one_closed_class() {
    let leaky =
        StochasticMatrix::new(&[[0.9, 0.0, 0.1], [0.3, 0.4, 0.3], [0.2, 0.0, 0.8]]).unwrap();
    assert_close(&leaky.stationary().unwrap(), &[2.0 / 3.0, 0.0, 1.0 / 3.0]);
    assert!(!leaky.is_irreducible());
    assert!(
        StochasticMatrix::identity(2)
            .unwrap()
            .stationary()
            .unwrap_err()
            .to_string()
            .contains("reducible")
    );
}

#[test]
fn moments_and_information() {
    let shares = Simplex::new([0.25, 0.75, 0.0]).unwrap();
    assert_close(&[shares.covariance(&[1e9, 1e9 + 4.0, 0.0], &[2.0, 0.0, 7.0]).unwrap()], &[-1.5]);
    assert_close(&[shares.entropy()], &[0.25 * 4f64.ln() - 0.75 * 0.75f64.ln()]);
    let even = Simplex::uniform(3).unwrap();
    assert_close(&[shares.kl(&even).unwrap()], &[3f64.ln() - shares.entropy()]);
    assert_eq!(even.kl(&shares).unwrap(), f64::INFINITY);
}

proptest! {
    #[test]
    fn a_block_is_reweighted_like_each_of_its_rows(logs in prop::collection::vec(-50.0..50.0, 1..20)) {
        let mut table = Table::new(logs.len(), 300);
        logs.iter().enumerate().for_each(|(line, &log)| table.line_mut(line)[290] = log);
        let mut log_means = vec![0.0; table.rows()];
        table.reweight_rows(&vec![2.0; table.rows()], &mut log_means);
        let shares: Vec<f64> = (0..logs.len()).map(|line| table.line(line)[290] / 2.0).collect();
        assert_close(&shares, &LogSimplex::from_log_weights(&logs).unwrap().to_simplex());
        assert_close(&[log_means[290]], &[log_sum_exp(&logs)]);
    }
}
