//! EM steps with gaps, weights and each family; shares; and samples.

use anyhow::Result;
use evo_core::random::stream;
use evo_core::{Observations, Simplex};
use evo_ecology::Mixture;
use evo_fit::{Categorical, Covariance, Family, Frozen, Gamma, Model, Poisson, StudentT, Update};
use serde::Serialize;
use serde_json::json;

use super::{ROWS, at_each_size, mean, sampling_error, with_gaps};
use crate::mixture::random_mixture;
use crate::{Bench, Timing};

pub fn run(bench: &mut Bench) -> Result<()> {
    let gaussian = |shape| random_mixture((0, 6, 5, shape), 4.0, &mut stream(5, 0));
    let (full, diag) = (gaussian(Covariance::Full)?, gaussian(Covariance::Diag)?);
    let gaps = |data| with_gaps(&data, 0.05);
    let weighted = |data: Observations| {
        let weights: Vec<f64> = (0..data.rows()).map(|row| (1 + row % 7) as f64).collect();
        Ok(data.with_weights(weights)?)
    };
    em_step(bench, "6 columns, 5 full, 5% missing", "gappy_full", &full, gaps)?;
    em_step(bench, "6 columns, 5 diag, 5% missing", "gappy_diag", &diag, gaps)?;
    em_step(bench, "6 columns, 5 full, weighted", "elliptical", &full, weighted)?;
    let student = StudentT::new(full.family().clone(), [3.0, 4.0, 5.0, 8.0, 12.0])?;
    em_step(bench, "6 columns, 5 Student's t", "elliptical", &even(student)?, Ok)?;
    em_step(bench, "4 Poisson", "poisson", &even(Poisson::new([2.0, 7.0, 20.0, 90.0])?)?, Ok)?;
    let gamma = Gamma::new([0.8, 3.0, 9.0, 30.0], [1.0, 2.0, 2.0, 1.5])?;
    em_step(bench, "4 gamma", "gamma", &even(gamma)?, Ok)?;
    let symbols = [[0.6, 0.2, 0.1, 0.1], [0.1, 0.5, 0.3, 0.1], [0.05, 0.05, 0.2, 0.7]];
    em_step(bench, "3 categorical", "categorical", &even(Categorical::new(&symbols)?)?, Ok)?;

    let peers = &[("mixture_shares", "scikit-learn")];
    at_each_size(bench, "Shares of a mixture", ROWS, peers, |bench, rows| {
        let data = full.sample(rows, 0)?.observations;
        let total = |all: evo_fit::Distributions| vec![all.iter().map(|row| row[1]).sum()];
        let ours = Timing::of(|| Ok(full.shares(&data)?), total)?;
        Ok((ours, json!({ "rows": bench.rows(&data)?, "model": full }), 1e-9))
    })?;
    let peers = &[("mixture_sample", "scikit-learn")];
    at_each_size(bench, "Sample of a mixture", ROWS, peers, |_, rows| {
        let draw = || Ok(full.sample(rows, 0)?.observations);
        let ours = Timing::of(draw, |data| vec![mean(data.column(0))])?;
        Ok((ours, json!({ "count": rows, "model": full }), sampling_error(rows)))
    })
}

fn even<F: Family>(family: F) -> Result<Mixture<F>> {
    Ok(Mixture::new(Simplex::uniform(family.types())?, family)?)
}

fn em_step<F: Family + Clone + Serialize>(
    bench: &mut Bench,
    label: &str,
    function: &str,
    model: &Mixture<F>,
    alter: impl Fn(Observations) -> Result<Observations>,
) -> Result<()> {
    at_each_size(
        bench,
        &format!("EM step, {label}"),
        ROWS,
        &[(function, "numpy")],
        |bench, rows| {
            let data = alter(model.sample(rows, 0)?.observations)?;
            let step = || {
                let mut next = model.clone();
                next.step(&data, &mut Update::new(&Frozen::default()))?;
                Ok(next)
            };
            let ours = Timing::of(step, |next| {
                [next.weights(), &[next.family().mean(1, 0)][..]].concat()
            })?;
            let mut arguments = json!({ "rows": bench.rows(&data)?, "model": model });
            if let Some(weights) = data.weights() {
                arguments["weights"] = bench.array("weights", &[rows], weights)?;
            }
            Ok((ours, arguments, 1e-5))
        },
    )
}
