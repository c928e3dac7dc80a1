//! An HMM on short sequences of unequal length and on missing steps; its samples and its forecasts.

use anyhow::Result;
use evo_core::random::stream;
use evo_fit::Covariance;
use evo_hmm::{ColumnForecast, Forecast};
use serde_json::json;

use super::{ROWS, at_each_size, mean, sampling_error, with_gaps};
use crate::hmm::{gaussian, size, sticky, time};
use crate::{Bench, Timing};

pub fn run(bench: &mut Bench) -> Result<()> {
    let (shape, rng) = (size(1, 1, 2, 5), &mut stream(6, 0));
    let model = sticky(shape, gaussian(shape, Covariance::Diag, rng)?, rng)?;
    let series = |rows| model.sample_sequences(&[rows], 0).map(|sample| sample.observations);

    for task in ["forward", "Viterbi", "EM step"] {
        let label = format!("Sequences of 1 to 39 steps, {task}");
        let peers = &[("unequal", "hmmlearn"), ("padded", "padded dynamax")];
        at_each_size(
            bench,
            &label,
            ROWS,
            &peers[..1 + usize::from(task == "forward")],
            |bench, rows| {
                let lengths: Vec<usize> = (0..rows / 20).map(|index| 1 + index * 17 % 39).collect();
                let data = model.sample_sequences(&lengths, 0)?.observations;
                let rows = bench.rows(&data)?;
                let arguments =
                    json!({ "task": task, "rows": rows, "lengths": lengths, "model": model });
                Ok((time(task, &model, &data)?, arguments, 1e-4))
            },
        )?;
    }
    at_each_size(bench, "Smoothing, 20% missing", ROWS, &[("gappy", "dynamax")], |bench, rows| {
        let data = with_gaps(&series(rows)?, 0.2)?;
        let arguments = json!({ "rows": bench.rows(&data)?, "model": model });
        Ok((time("smoothing", &model, &data)?, arguments, 1e-8))
    })?;
    at_each_size(
        bench,
        "10 paths from the posterior",
        ROWS,
        &[("paths", "dynamax")],
        |bench, rows| {
            let data = series(rows)?;
            let mean_state = |paths: Vec<Vec<usize>>| {
                vec![paths.iter().flatten().sum::<usize>() as f64 / (10 * rows) as f64]
            };
            let ours = Timing::of(|| Ok(model.sample_paths(&data, 10, 0)?), mean_state)?;
            let arguments = json!({ "rows": bench.rows(&data)?, "model": model, "count": 10 });
            Ok((ours, arguments, sampling_error(100 * rows)))
        },
    )?;
    at_each_size(bench, "Sample of an HMM", ROWS, &[("hmm_sample", "jax")], |_, rows| {
        let ours = Timing::of(|| Ok(series(rows)?), |data| vec![mean(data.column(0))])?;
        Ok((ours, json!({ "count": rows, "model": model }), sampling_error(rows)))
    })?;
    let peers = &[("forecast", "scipy")];
    at_each_size(bench, "Forecast with intervals", [10, 1000, 10_000], peers, |_, horizon| {
        let ends = |steps: Vec<Forecast>| match steps[horizon / 2].columns[1] {
            ColumnForecast::Number { interval, .. } => interval.to_vec(),
            ColumnForecast::Symbol { .. } => Vec::new(),
        };
        let first = &model.transitions()[0];
        let ours = Timing::of(|| Ok(model.forecast(first, horizon, 0.95)?), ends)?;
        Ok((ours, json!({ "horizon": horizon, "model": model }), 1e-8))
    })
}
