use evo_core::random::stream;
use evo_core::{Error, LogSimplex, Table, log_add_exp, log_sum_exp};

use crate::{ABSENT, LENGTHS, assert_close, assert_refused, bayes, log_sum, logs};
use crate::{population, shares, uniform};

#[test]
fn a1_selection_is_bayes_rule() {
    let mut types = population(&[3.0, 2.0, 1.0]);
    let log_mean = types.reweight(&logs(&[0.2, 0.5, 0.8])).unwrap();
    assert_close(&[log_mean.exp()], &[0.4]);
    assert_close(&types.to_simplex(), &[0.25, 5.0 / 12.0, 1.0 / 3.0]);
}

#[test]
fn any_number_of_types_follows_bayes_rule_at_any_scale() {
    let mut rng = stream(1, 0);
    for types in LENGTHS {
        for range in [-3.0..3.0, -40.0..-30.0, -3000.0..3000.0] {
            let mut plain = shares(types, &mut rng).to_log();
            let (mut fused, mut written) = (plain.clone(), vec![f64::NAN; types]);
            let fitness = uniform(types, range, &mut rng);
            let (posterior, evidence) = bayes(&plain, &fitness);
            let means =
                [plain.reweight(&fitness), fused.reweight_with_shares(&fitness, &mut written)];
            assert_close(&means.map(Result::unwrap), &[evidence; 2]);
            assert_close(&plain, &posterior);
            assert_close(&fused, &posterior);
            assert_close(&written, &posterior.iter().map(|log| log.exp()).collect::<Vec<_>>());
        }
    }
}

#[test]
fn the_fittest_type_may_be_absent() {
    let mut types = population(&[0.0, 1.0, 1.0]);
    assert_close(&[types.reweight(&[0.0, -2000.0, -2000.0]).unwrap()], &[-2000.0]);
    assert_close(&types.to_simplex(), &[0.0, 0.5, 0.5]);
}

#[test]
fn a_type_below_the_smallest_float_comes_back() {
    let mut types = population(&[1.0, 3.0]);
    types.reweight(&[-4096.0, 0.0]).unwrap();
    assert_eq!(*types.to_simplex(), [0.0, 1.0]);
    types.reweight(&[4096.0, 0.0]).unwrap();
    approx::assert_relative_eq!(types.to_simplex()[0], 0.25, epsilon = 1e-12);
}

#[test]
fn huge_log_weights_are_still_normalized() {
    assert_close(&LogSimplex::from_log_weights(&[-1e18; 4]).unwrap().to_simplex(), &[0.25; 4]);
}

#[test]
fn a_refused_step_leaves_the_population_alone() {
    let mut types = population(&[0.0, 1.0]);
    assert_eq!(types.reweight(&[0.0, ABSENT]), Err(Error::Extinction { generation: None }));
    for (bad, cause) in [
        (&[0.0, ABSENT][..], "has fitness 0"),
        (&[f64::NAN, 0.0], "type 0 is NaN"),
        (&[0.0, f64::NAN], "type 1 is NaN"),
        (&[f64::INFINITY, 0.0], "type 0 is inf"),
        (&[0.0, f64::INFINITY], "type 1 is inf"),
        (&[0.0], "the number of fitness values"),
    ] {
        assert_refused(types.reweight(bad), cause);
        assert_refused(types.reweight_with_shares(bad, &mut [0.0; 2]), cause);
    }
    assert_refused(types.reweight_with_shares(&[0.0; 2], &mut [0.0; 3]), "the number of shares");
    assert_eq!(types, population(&[0.0, 1.0]));
}

#[test]
fn logs_add_without_overflow() {
    for (a, b, sum) in [
        (2f64.ln(), 3f64.ln(), 5f64.ln()),
        (1000.0, 1000.0, 1000.0 + 2f64.ln()),
        (-1000.0, 1000.0, 1000.0),
        (ABSENT, -3.0, -3.0),
        (ABSENT, ABSENT, ABSENT),
    ] {
        assert_close(&[log_add_exp(a, b), log_add_exp(b, a), log_sum_exp(&[a, b])], &[sum; 3]);
    }
    assert_eq!(log_sum_exp(&[]), ABSENT);
    for terms in LENGTHS.map(|count| uniform(count, -905.0..-900.0, &mut stream(2, 0))) {
        assert_close(&[log_sum_exp(&terms)], &[log_sum(&terms)]);
    }
}

#[test]
fn a_block_is_reweighted_like_each_of_its_rows() {
    let mut rng = stream(3, 0);
    for (types, rows) in [(1, 16), (2, 32), (3, 600), (11, 88)] {
        let spread = |row| if row % 2 == 0 { 3.0 } else { 3000.0 };
        let joint: Vec<Vec<f64>> =
            (0..rows).map(|row| uniform(types, -spread(row)..spread(row), &mut rng)).collect();
        let mut table = Table::new(types, rows);
        for (row, logs) in joint.iter().enumerate() {
            logs.iter().enumerate().for_each(|(line, &log)| table.line_mut(line)[row] = log);
        }
        let (weights, mut log_means) = (uniform(rows, 0.5..4.0, &mut rng), vec![f64::NAN; rows]);
        table.reweight_rows(&weights, &mut log_means);
        for (row, logs) in joint.iter().enumerate() {
            let (posterior, evidence) = bayes(logs, &vec![0.0; types]);
            assert_close(&[log_means[row]], &[evidence]);
            for (line, log) in posterior.iter().enumerate() {
                assert_close(&[table.line(line)[row] / weights[row]], &[log.exp()]);
            }
        }
    }
}

#[test]
fn an_extinct_row_has_no_shares_and_spares_its_neighbours() {
    let (mut table, mut log_means) = (Table::new(2, 8), [0.0; 8]);
    (table.line_mut(0)[1], table.line_mut(1)[1], table.line_mut(1)[2]) = (ABSENT, ABSENT, ABSENT);
    table.reweight_rows(&[1.0; 8], &mut log_means);
    assert_close(&log_means[..3], &[2f64.ln(), ABSENT, 0.0]);
    assert_close(&table.line(0)[..3], &[0.5, 0.0, 1.0]);
    assert_close(&table.line(1)[..3], &[0.5, 0.0, 0.0]);
    let mut alone = Table::new(1, 8);
    alone.line_mut(0)[1] = ABSENT;
    alone.reweight_rows(&[1.0; 8], &mut log_means);
    assert_eq!([&log_means[..2], &alone.line(0)[..2]], [[0.0, ABSENT], [1.0, 0.0]]);
}
