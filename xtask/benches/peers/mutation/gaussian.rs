//! The Kalman filter, with every filtered mean and covariance kept.

use anyhow::Result;
use evo_core::random::stream;
use evo_core::{Observations, Order};
use evo_hmm::{
    GaussianDual, GaussianFitness, GaussianMutation, GaussianPopulation, GaussianTrajectory,
};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde_json::json;

use crate::{Bench, Case, Timing};

pub fn run(bench: &mut Bench) -> Result<()> {
    let cases = [
        (1, 200_000, 0.0, 5.0),
        (8, 20_000, 0.0, 5.0),
        (1, 200_000, 0.1, 2.0),
        (5, 20_000, 0.1, 2.0),
        (30, 2000, 0.02, 2.0),
    ];
    cases
        .into_iter()
        .try_for_each(|(size, steps, missing, target)| filter(bench, size, steps, missing, target))
}

fn filter(bench: &mut Bench, size: usize, steps: usize, missing: f64, target: f64) -> Result<()> {
    let name = &format!("Kalman filter, {steps} × {size}, {}% missing", missing * 100.0);
    if !bench.wants(name) {
        return Ok(());
    }
    let matrix = |diagonal: f64, above: f64, below: f64| -> Vec<Vec<f64>> {
        let entry = |row: usize, column: usize| {
            diagonal * if row < column { above } else { below }.powi(row.abs_diff(column) as i32)
        };
        (0..size).map(|row| (0..size).map(|column| entry(row, column)).collect()).collect()
    };
    let (inheritance, mutation, width) =
        (matrix(0.8, 0.1, -0.05), matrix(0.2, 0.3, 0.3), matrix(1.0, 0.5, 0.5));
    let mut rng = stream(4, 0);
    let mut cell = |_| if rng.random_bool(missing) { f64::NAN } else { rng.sample(StandardNormal) };
    let rows: Vec<Vec<f64>> = (0..steps).map(|_| (0..size).map(&mut cell).collect()).collect();
    let observations = Observations::from_rows(&rows)?;
    let work = || {
        // One mutation takes this start to the peers' first prediction.
        let initial = GaussianPopulation::new(&vec![0.0; size], &matrix(0.0, 0.0, 0.0))?;
        let mutation = GaussianMutation::new(&mutation)?.with_inheritance(&inheritance)?;
        let fitness = GaussianFitness::new(&width)?;
        Ok(GaussianDual::new(initial, fitness, mutation, Order::MutateFirst)?.run(&observations)?)
    };
    let answer = |all: GaussianTrajectory| {
        [&[all.log_evidence()], all.means().next_back().unwrap_or_default()].concat()
    };
    let ours = Timing::of(work, answer)?;
    let array = |name, rows: &[Vec<f64>]| bench.array(name, &[size, size], &rows.concat());
    let arguments = json!({
        "data": bench.array("data", &[steps, size], &rows.concat())?,
        "inheritance": array("inheritance", &inheritance)?,
        "mutation": array("mutation", &mutation)?,
        "width": array("width", &width)?,
    });
    // dynamax takes no missing values.
    let peers = &[("kalman_statsmodels", "statsmodels"), ("kalman_dynamax", "dynamax")]
        [..if missing > 0.0 { 1 } else { 2 }];
    bench.compare(&Case { name, target, tolerance: 1e-7, peers, arguments }, &ours).map(drop)
}
