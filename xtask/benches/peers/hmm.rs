//! Forward, Viterbi, smoothing and EM, beside hmmlearn and dynamax.

use anyhow::Result;
use evo_core::random::{Random, stream};
use evo_core::{Observations, Simplex, StochasticMatrix};
use evo_fit::{Categorical, Covariance, Family, Frozen, Gaussian, Model, Poisson, Update};
use evo_hmm::Hmm;
use rand::RngExt;
use serde_json::json;

use super::harness::row_major;
use super::{Bench, Case, Timing};

#[derive(Clone, Copy)]
pub struct Size {
    pub sequences: usize,
    pub steps: usize,
    pub columns: usize,
    pub states: usize,
}

pub const fn size(sequences: usize, steps: usize, columns: usize, states: usize) -> Size {
    Size { sequences, steps, columns, states }
}

pub const HEADLINE: [Size; 5] = [
    size(1, 1_000_000, 1, 4),
    size(1, 200_000, 8, 16),
    size(2000, 100, 1, 8),
    size(1, 50_000, 1, 64),
    size(1, 5000, 1, 256),
];

const FAST_PEERS: &[(&str, &str)] = &[("hmmlearn_scaling", "hmmlearn"), ("dynamax", "dynamax")];
const SAFE_PEERS: &[(&str, &str)] = &[("hmmlearn_log", "hmmlearn log")];

pub fn run(bench: &mut Bench) -> Result<()> {
    let rng = &mut stream(0, 0);
    let mut ratios = Vec::new();
    for size in HEADLINE {
        ratios.extend(compare(
            bench,
            "Gaussian",
            size,
            sticky(size, gaussian(size, Covariance::Diag, rng)?, rng)?,
        )?);
    }
    if ratios.len() == 3 * HEADLINE.len() {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("| Geometric mean of the 15 cells with a target of 5× | | | {mean:.1}× | 10× |");
    }
    for size in [size(1, 700_001, 1, 3), size(37, 5003, 5, 11), size(1, 40_009, 1, 45)] {
        compare(bench, "odd", size, sticky(size, gaussian(size, Covariance::Diag, rng)?, rng)?)?;
    }
    let full = size(1, 200_000, 5, 6);
    compare(
        bench,
        "full covariance",
        full,
        sticky(full, gaussian(full, Covariance::Full, rng)?, rng)?,
    )?;
    let single = size(1, 500_000, 1, 6);
    compare(
        bench,
        "Poisson",
        single,
        sticky(single, Poisson::new([1.0, 3.0, 6.0, 10.0, 16.0, 25.0])?, rng)?,
    )?;
    let symbols =
        |_| Simplex::from_weights((0..12).map(|_| rng.random::<f64>().powi(3)).collect::<Vec<_>>());
    let symbols = StochasticMatrix::from_simplices(
        (0..single.states).map(symbols).collect::<Result<_, _>>()?,
    )?;
    compare(bench, "categorical", single, sticky(single, Categorical::from(symbols), rng)?)?;
    for size in [size(1, 200_000, 1, 4), size(1, 100_000, 1, 10), size(500, 200, 1, 10)] {
        compare(
            bench,
            "left to right",
            size,
            left_to_right(size, gaussian(size, Covariance::Diag, rng)?)?,
        )?;
    }
    Ok(())
}

/// Neighbouring states overlap, in any number of columns.
pub fn gaussian(
    Size { columns, states, .. }: Size,
    shape: Covariance,
    rng: &mut Random,
) -> Result<Gaussian> {
    let width = 2.0 * (states as f64).powf(1.0 / columns as f64);
    let mut mean =
        |state: usize| if columns == 1 { 2.0 * state as f64 } else { rng.random_range(0.0..width) };
    let means: Vec<Vec<f64>> =
        (0..states).map(|state| (0..columns).map(|_| mean(state)).collect()).collect();
    let covariances: Vec<f64> = match shape {
        Covariance::Diag => (0..states * columns).map(|_| rng.random_range(0.5..1.5)).collect(),
        _ => (0..columns * columns)
            .map(|entry| if entry % (columns + 1) == 0 { 1.0 } else { 0.3 })
            .collect::<Vec<_>>()
            .repeat(states),
    };
    Ok(Gaussian::new(shape, &means, &covariances)?)
}

/// Each state lasts ten steps on average.
pub fn sticky<F: Family>(Size { states, .. }: Size, family: F, rng: &mut Random) -> Result<Hmm<F>> {
    let row = |from: usize| {
        let mut weights: Vec<f64> =
            (0..states).map(|to| f64::from(to != from) * rng.random_range(0.5..1.5)).collect();
        weights[from] = 9.0 * weights.iter().sum::<f64>();
        Simplex::from_weights(weights)
    };
    let transitions =
        StochasticMatrix::from_simplices((0..states).map(row).collect::<Result<_, _>>()?)?;
    Ok(Hmm::new(Simplex::uniform(states)?, transitions, family)?)
}

fn left_to_right<F: Family>(Size { states, steps, .. }: Size, family: F) -> Result<Hmm<F>> {
    let weight = |from: usize, to: usize| {
        if to == from { steps as f64 / states as f64 / 2.0 } else { f64::from(to == from + 1) }
    };
    let row =
        |from| Simplex::from_weights((0..states).map(|to| weight(from, to)).collect::<Vec<_>>());
    let transitions =
        StochasticMatrix::from_simplices((0..states).map(row).collect::<Result<_, _>>()?)?;
    Ok(Hmm::new(Simplex::pure(states, 0)?, transitions, family)?)
}

/// Returns the ratios of forward, Viterbi and EM.
fn compare<F: Family + Clone + serde::Serialize>(
    bench: &mut Bench,
    label: &str,
    size: Size,
    model: Hmm<F>,
) -> Result<Vec<f64>> {
    let Size { sequences, steps, columns, states } = size;
    let name =
        |task: &str| format!("{label}, {sequences} × {steps} × {columns}, {states} states: {task}");
    let tasks = [("forward", 5.0), ("Viterbi", 5.0), ("EM step", 5.0), ("smoothing", 2.0)];
    let tasks: Vec<_> = tasks.into_iter().filter(|(task, _)| bench.wants(&name(task))).collect();
    if tasks.is_empty() {
        return Ok(Vec::new());
    }
    let data = model.sample_sequences(&vec![steps; sequences], 0)?.observations;
    let array = bench.array("rows", &[sequences, steps, columns], &row_major(&data))?;
    let peers = if model.transitions().is_irreducible() { FAST_PEERS } else { SAFE_PEERS };
    let mut ratios = Vec::new();
    for (task, target) in tasks {
        let arguments = json!({ "task": task, "rows": array, "model": model });
        let ratio = bench.compare(
            &Case { name: &name(task), target, tolerance: 1e-5, peers, arguments },
            &time(task, &model, &data)?,
        )?;
        ratios.extend(ratio.filter(|_| task != "smoothing"));
    }
    Ok(ratios)
}

pub fn time<F: Family + Clone>(task: &str, model: &Hmm<F>, data: &Observations) -> Result<Timing> {
    let rows = data.rows() as f64;
    match task {
        "forward" => Timing::of(|| Ok(model.log_likelihood(data)?), |total| vec![total]),
        "Viterbi" => Timing::of(
            || Ok(model.viterbi(data)?),
            |path| vec![path.states.iter().sum::<usize>() as f64 / rows],
        ),
        "smoothing" => {
            Timing::of(|| Ok(model.smoothed(data)?), |all| vec![all.iter().map(|row| row[1]).sum()])
        }
        _ => {
            let step = || {
                let mut next = model.clone();
                next.step(data, &mut Update::new(&Frozen::default()))?;
                Ok(next)
            };
            Timing::of(step, |next| {
                [&next.transitions()[1][..], &[next.family().mean(1, 0)]].concat()
            })
        }
    }
}
