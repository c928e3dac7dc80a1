//! The estimators of `evobayes`: on large arrays beside the same work in Rust, and on small ones beside the peers.

use anyhow::{Result, ensure};
use evo_core::random::stream;
use evo_fit::Covariance;
use serde_json::{Value, json};

use super::harness::row_major;
use super::{Bench, Timing, hmm, mixture, peers};

/// The share of Rust's speed, and so of its ratio to any peer, that Python must keep.
const KEPT: f64 = 0.8;

const SMALL_CALLS: [(&str, &[&str]); 2] = [
    ("GaussianHMM", &["score", "predict", "predict_proba", "fit"]),
    ("GaussianMixture", &["score", "predict", "predict_proba", "fit"]),
];

pub fn run(bench: &mut Bench) -> Result<()> {
    peers::install_evobayes("python")?;
    hmms(bench)?;
    mixtures(bench)?;
    for (estimator, methods) in SMALL_CALLS {
        methods.iter().try_for_each(|method| small_call(bench, estimator, method))?;
    }
    Ok(())
}

fn hmms(bench: &mut Bench) -> Result<()> {
    let rng = &mut stream(0, 0);
    for size @ hmm::Size { sequences, steps, columns, states } in hmm::HEADLINE {
        let model = hmm::sticky(size, hmm::gaussian(size, Covariance::Diag, rng)?, rng)?;
        let data = model.sample_sequences(&vec![steps; sequences], 0)?.observations;
        let rows = bench.array("rows", &[sequences, steps, columns], &row_major(&data))?;
        for task in ["forward", "Viterbi", "EM step"] {
            let name = format!("HMM, {sequences} × {steps} × {columns}, {states} states: {task}");
            if bench.wants(&name) {
                let arguments = json!({ "task": task, "rows": rows, "model": model });
                beside_rust(bench, &name, "hmm", arguments, &hmm::time(task, &model, &data)?)?;
            }
        }
    }
    Ok(())
}

fn mixtures(bench: &mut Bench) -> Result<()> {
    for (size, _) in mixture::HEADLINE {
        let name = format!("Mixture, {}: EM step", mixture::describe(size));
        if bench.wants(&name) {
            let model = mixture::random_mixture(size, mixture::OVERLAPPING, &mut stream(1, 0))?;
            let data = model.sample(size.0, 0)?.observations;
            let (rows, rust) = (bench.rows(&data)?, mixture::time_step(&model, &data)?);
            for (part, is_whole) in [("within a fit", false), ("as a whole call", true)] {
                let arguments = json!({ "rows": rows, "model": model, "is_whole": is_whole });
                beside_rust(bench, &format!("{name} {part}"), "mixture", arguments, &rust)?;
            }
        }
    }
    Ok(())
}

/// The slower of the two orders of an array counts.
fn beside_rust(
    bench: &mut Bench,
    name: &str,
    function: &str,
    mut arguments: Value,
    rust: &Timing,
) -> Result<()> {
    let mut slowest = 0.0_f64;
    for order in ["C", "F"] {
        arguments["order"] = order.into();
        let Some(python) = bench.peer(function, &arguments)? else { return Ok(()) };
        ensure!(python.agrees_with(rust, 1e-9), "{name}: Python and Rust differ in order {order}");
        slowest = slowest.max(python.seconds);
    }
    bench.report(name, KEPT, slowest, &[("Rust", rust.seconds)]);
    Ok(())
}

fn small_call(bench: &mut Bench, estimator: &str, method: &str) -> Result<()> {
    let name = format!("100 rows: {estimator}.{method}");
    if !bench.wants(&name) {
        return Ok(());
    }
    let mut time = |is_ours: bool| {
        bench.peer("small", &json!({ "name": estimator, "method": method, "is_ours": is_ours }))
    };
    if let Some((ours, theirs)) = time(true)?.zip(time(false)?) {
        let is_better = method == "fit" && ours.answer[0] >= theirs.answer[0];
        ensure!(is_better || theirs.agrees_with(&ours, 1e-8), "{name}: the answers differ");
        bench.report(&name, 1.0, ours.seconds, &[("peer", theirs.seconds)]);
    }
    Ok(())
}
