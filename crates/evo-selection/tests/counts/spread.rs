//! The sizes of bands and of simulated noise, each against a second way to the same number.

use approx::assert_relative_eq;
use evo_selection::counts::{Band, Estimate};

use super::*;

/// How far a band reaches below and above its estimate, in log odds.
fn reach(band: Band) -> [f64; 2] {
    let logit = |share: f64| (share / (1.0 - share)).ln();
    [logit(band.frequency) - logit(band.lower), logit(band.upper) - logit(band.frequency)]
}

fn band(model: &FitnessModel, time: f64, group: usize, index: usize) -> Band {
    model.clone().with_constant_fitness().forecast(&[time]).unwrap()[group].bands[index]
}

#[test]
fn simulated_counts_vary_by_their_dispersion() {
    for (size, dispersion) in [(12, 1.0), (12, 6.0), (1000, 3.0)] {
        let rows = rows(&Sweep { dispersion, ..sweep(&[0.0, 0.0], 4000, size) }, 0);
        let squares = rows.iter().map(|row| (row[0] - row[1]).powi(2) / size as f64);
        assert_relative_eq!(squares.sum::<f64>() / 4000.0, dispersion, max_relative = 0.08);
    }
}

#[test]
fn a_band_is_symmetric_in_log_odds_where_no_rival_threatens() {
    let model = fit(&counts(&[[5000.0, 4000.0, 30.0], [5000.0, 4100.0, 45.0]]), 0);
    let [below, above] = reach(band(&model, 2.0, 0, 2));
    assert_relative_eq!(below, above, max_relative = 1e-9);
}

#[test]
fn a_well_measured_group_has_the_band_that_it_would_have_alone() {
    let groups = [[0.1, -0.3, 0.2], [0.5, 0.2, -0.4], [-0.3, 0.4, 0.0]]
        .map(|[a, b, c]| rows(&sweep(&[0.0, a, b, c], 2, 1_000_000), 0));
    let all = grouped(&groups.each_ref().map(Vec::as_slice));
    let pooled = FitnessModel::fit(&all, &Options { group_rates: true, ..plain(0) }).unwrap();
    for (group, rows) in groups.iter().enumerate() {
        for index in 0..4 {
            let alone = reach(band(&fit(&counts(rows), 0), 4.0, 0, index));
            assert_relative_eq!(
                reach(band(&pooled, 4.0, group, index))[..],
                alone[..],
                max_relative = 0.01
            );
        }
    }
}

fn drifting(rows: &[[f64; 2]], size: u64) -> FitnessModel {
    FitnessModel::fit(&counts(rows), &Options { population_size: Some(size), ..plain(0) }).unwrap()
}

#[test]
fn next_to_no_drift_leaves_the_bands_as_they_were() {
    let rows = [[100.0, 900.0], [300.0, 700.0], [600.0, 400.0], [830.0, 170.0]];
    let (with, without) = (drifting(&rows, 1_000_000_000), fit(&counts(&rows), 0));
    for time in [3.0, 6.0] {
        let [with, without] = [&with, &without].map(|model| reach(band(model, time, 0, 1)));
        assert_relative_eq!(with[..], without[..], max_relative = 0.1);
    }
}

#[test]
fn with_exact_frequencies_drift_alone_sets_the_error_of_a_rate() {
    // Each generation adds 1 / (N p (1 − p)) to the variance of the log odds.
    for (share, size) in [(0.5, 1_000_000), (0.05, 10_000_000)] {
        let model = drifting(&[[1e9 * (1.0 - share), 1e9 * share]; 5], size);
        let expected = (4.0 * size as f64 * share * (1.0 - share)).sqrt().recip();
        assert_relative_eq!(error(&model, 1), expected, max_relative = 0.01);
    }
}

#[test]
fn exact_frequencies_are_followed_however_far_drift_takes_them() {
    let rows = [0.001, 0.9, 0.002, 0.7].map(|share| [1e12 * (1.0 - share), 1e12 * share]);
    assert_relative_eq!(
        band(&drifting(&rows, 1_000_000), 3.0, 0, 1).frequency,
        0.7,
        epsilon = 1e-4
    );
}

#[test]
fn each_sample_of_a_drifting_model_drifts_anew() {
    let model = drifting(&[[5e5, 5e5]; 5], 1000);
    let squared_change = |seed| {
        let sample = model.sample(5_000_000, seed).unwrap();
        let second = sample.series()[0].counts_of(1).unwrap().to_vec();
        ((second[4] - second[0]) / 1e6).powi(2)
    };
    // Each of the four generations adds p (1 − p) / N.
    assert_relative_eq!(
        (0..400).map(squared_change).sum::<f64>() / 400.0,
        1e-3,
        max_relative = 0.25
    );
}

#[test]
fn the_mean_shares_are_those_of_all_the_counts() {
    let model = fit(&counts(&[[50.0, 30.0, 20.0], [90.0, 150.0, 60.0], [10.0, 70.0, 20.0]]), 0);
    assert_relative_eq!(model.mean_shares()[..], [0.3, 0.5, 0.2][..], epsilon = 1e-9);
}

#[test]
fn a_rate_converts_to_a_doubling_time_and_an_advantage() {
    let at = |rate| Estimate { rate, interval: [None, Some(3f64.ln())], ..Estimate::default() };
    let times =
        [Some(4f64.ln()), Some(-2f64.ln()), Some(0.0), None].map(|rate| at(rate).doubling_time());
    assert_eq!(times, [Some(0.5), Some(-1.0), None, None]);
    let (advantage, [lower, upper]) = at(Some(2f64.ln())).advantage(2.0);
    assert_eq!(lower, None);
    assert_relative_eq!(
        [advantage, upper].map(Option::unwrap)[..],
        [3.0, 8.0][..],
        epsilon = 1e-12
    );
}

#[test]
fn groups_keep_their_names() {
    assert_eq!(grouped(&[&[[1.0, 2.0], [2.0, 1.0]][..]; 3]).groups(), names(3));
}
