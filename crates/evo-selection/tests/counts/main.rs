//! Fitness from counts.

mod course;
mod dispersion;
mod drift;
mod fit;
mod forecast;
mod groups;
mod input;
mod screens;
mod separation;
mod spread;

use evo_core::random::stream;
use evo_selection::counts::{Counts, Dispersion, FitnessModel, Options, Record, Sweep};

fn names(count: usize) -> Vec<String> {
    (0..count).map(|index| index.to_string()).collect()
}

/// Each group has a row for each of the times 0, 1, 2 and so on.
fn grouped(groups: &[&[impl AsRef<[f64]>]]) -> Counts {
    let mut records = Vec::new();
    for (group, rows) in groups.iter().enumerate() {
        for (time, row) in rows.iter().enumerate() {
            let record =
                |(type_index, &count)| Record { group, time: time as f64, type_index, count };
            records.extend(row.as_ref().iter().enumerate().map(record));
        }
    }
    let types = names(groups[0][0].as_ref().len());
    Counts::from_records(types, names(groups.len()), records.into_iter()).unwrap()
}

fn counts(rows: &[impl AsRef<[f64]>]) -> Counts {
    grouped(&[rows])
}

/// Multinomial intervals, relative to this type.
fn plain(reference: usize) -> Options {
    Options {
        reference: Some(reference.to_string()),
        dispersion: Dispersion::None,
        ..Options::default()
    }
}

fn fit(counts: &Counts, reference: usize) -> FitnessModel {
    let model = FitnessModel::fit(counts, &plain(reference)).unwrap();
    assert!(model.summary().converged);
    model
}

fn relative_to_first(counts: &Counts) -> FitnessModel {
    FitnessModel::fit(counts, &Options { dispersion: Dispersion::Auto, ..plain(0) }).unwrap()
}

fn holds(model: &FitnessModel, index: usize, rate: f64) -> bool {
    matches!(model.types()[index].interval, [Some(a), Some(b)] if (a..b).contains(&rate))
}

fn rate(model: &FitnessModel, index: usize) -> f64 {
    model.types()[index].rate.unwrap()
}

fn error(model: &FitnessModel, index: usize) -> f64 {
    model.types()[index].standard_error.unwrap()
}

/// Types that start equally common, sampled at the times 0, 1, 2 and so on.
fn sweep(rates: &[f64], dates: u32, size: u64) -> Sweep {
    let samples = (0..dates).map(|time| (f64::from(time), size)).collect();
    Sweep { initial: vec![1.0; rates.len()], rates: rates.into(), samples, ..Sweep::default() }
}

fn rows(sweep: &Sweep, seed: u64) -> Vec<Vec<f64>> {
    sweep.simulate(&mut stream(seed, 0)).unwrap().0
}

#[track_caller]
fn close(actual: f64, expected: f64, tolerance: f64) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "got {actual}, expected {expected} ± {tolerance}"
    );
}
