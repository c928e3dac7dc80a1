//! Libraries of many types, through bottlenecks and in replicates.

use evo_core::random::Random;
use evo_selection::counts::{BlindSpot, Estimate, Zero};
use rand::RngExt;
use rand_distr::Poisson;

use super::*;

const CELLS: f64 = 100.0;

fn poisson(mean: f64, rng: &mut Random) -> f64 {
    Poisson::new(mean).map_or(0.0, |poisson| rng.sample(poisson))
}

/// Each replicate's rows, with a bottleneck of about `CELLS` of each type between samples. All have the same first row.
fn transfers(rates: &[f64], dates: usize, replicates: usize) -> Vec<Vec<Vec<f64>>> {
    let rng = &mut stream(0, 0);
    let start: Vec<f64> = rates.iter().map(|_| poisson(3.0 * CELLS, rng)).collect();
    let replicate = |_| {
        let (mut sizes, mut rows) = (vec![CELLS; rates.len()], vec![start.clone()]);
        for _ in 1..dates {
            sizes
                .iter_mut()
                .zip(rates)
                .for_each(|(size, rate)| *size = poisson(*size * rate.exp(), rng));
            rows.push(sizes.iter().map(|size| poisson(3.0 * size, rng)).collect());
        }
        rows
    };
    (0..replicates).map(replicate).collect()
}

fn screen(replicates: &[Vec<Vec<f64>>], options: &Options) -> FitnessModel {
    let counts = grouped(&replicates.iter().map(Vec::as_slice).collect::<Vec<_>>());
    FitnessModel::fit(&counts.with_shared_start().unwrap(), options).unwrap()
}

fn share_found(estimates: &[Estimate], by: fn(&Estimate) -> Option<f64>) -> f64 {
    estimates.iter().filter(|estimate| by(estimate).unwrap() < 0.05).count() as f64
        / estimates.len() as f64
}

#[test]
fn drift_is_not_selection_in_any_design_that_can_show_it() {
    for (dates, replicates) in [(8, 1), (3, 1), (4, 2), (2, 3)] {
        let model = screen(&transfers(&[0.0; 1500], dates, replicates), &Options::default());
        close(share_found(model.types(), |estimate| estimate.p_value), 0.05, 0.02);
        close(model.summary().bottleneck.unwrap().size / (1500.0 * CELLS), 1.0, 0.3);
        assert_eq!(model.summary().blind_spot, (dates < 4).then_some(BlindSpot::KindOfNoise));
        for (index, estimate) in model.types().iter().enumerate() {
            assert_eq!(estimate.p_value < Some(0.05), !holds(&model, index, 0.0), "{estimate:?}");
        }
    }
}

#[test]
fn two_samples_show_their_noise_through_controls_or_the_typical_type() {
    let replicate = transfers(&[0.0; 1000], 2, 1);
    let model = screen(&replicate, &Options::default());
    assert_eq!(model.summary().blind_spot, Some(BlindSpot::Residuals));
    close(share_found(model.types(), |estimate| estimate.p_value), 0.05, 0.025);
    let model = screen(&replicate, &Options { neutral: names(200), ..Options::default() });
    close(share_found(model.types(), |estimate| estimate.p_value), 0.05, 0.025);
}

#[test]
fn the_zero_is_the_median_type_or_control() {
    let rates: Vec<f64> = (0..101).map(|index| if index < 3 { 0.3 } else { 0.0 }).collect();
    let replicates = transfers(&rates, 3, 2);
    for (neutral, zero, types) in [(Vec::new(), Zero::Median, 101), (names(3), Zero::Neutral, 3)] {
        let model = screen(&replicates, &Options { neutral, ..Options::default() });
        let above = (0..types).filter(|&index| rate(&model, index) > 0.0).count();
        assert_eq!((model.zero(), above), (zero, types / 2));
    }
}

#[test]
fn a_set_is_found_by_its_members_and_not_by_one() {
    // Twenty sets lose, and twenty more have one member that does.
    let rate = |index: usize| {
        if index < 80 || (index < 160 && index.is_multiple_of(4)) { -0.5 } else { 0.0 }
    };
    let sets = (0..2000).map(|index| (index / 4).to_string()).collect();
    let replicates = transfers(&(0..2000).map(rate).collect::<Vec<_>>(), 2, 3);
    let model = screen(&replicates, &Options { sets, ..Options::default() });
    let found = |sets: &[Estimate]| share_found(sets, |estimate| estimate.q_value);
    let sets = model.sets();
    assert!(found(&sets[..20]) == 1.0 && found(&sets[20..40]) < 0.2 && found(&sets[40..]) < 0.02);
}

#[test]
fn a_shared_start_counts_once() {
    let model = screen(&vec![vec![vec![900.0, 100.0], vec![800.0, 200.0]]; 3], &plain(0));
    let variance = 1.0 / 900.0 + 1.0 / 100.0 + (1.0 / 800.0 + 1.0 / 200.0) / 3.0;
    close(error(&model, 1), f64::sqrt(variance), 1e-9);
}

#[test]
fn an_unknown_count_is_no_zero() {
    let rows = [[100.0, 100.0, 100.0], [100.0, 200.0, 50.0], [100.0, 0.0, 0.0]];
    let cell = |type_index| Record { group: 0, time: 2.0, type_index, count: 0.0 };
    let counts = counts(&rows).with_unknown([1, 2].map(cell));
    let model = fit(&counts, 0);
    close(rate(&model, 1), 2f64.ln(), 1e-8);
    close(model.infer(&counts).unwrap()[0].log_likelihood, model.summary().log_likelihood, 1e-8);
}

#[test]
fn groups_that_share_only_a_reference_are_fitted_as_if_alone() {
    const GROUPS: usize = 3000;
    let records = (0..6 * GROUPS).map(|cell| {
        let (group, date, own) = (cell / 6, cell % 2, cell / 2 % 3);
        let type_index = if own == 0 { 0 } else { 2 * group + own };
        Record { group, time: date as f64, type_index, count: 10.0 * (1 + date * own) as f64 }
    });
    let model =
        fit(&Counts::from_records(names(2 * GROUPS + 1), names(GROUPS), records).unwrap(), 0);
    close(rate(&model, 2 * GROUPS), 3f64.ln(), 1e-8);
    close(error(&model, 2 * GROUPS), f64::sqrt(0.3 + 1.0 / 30.0), 1e-8);
}
