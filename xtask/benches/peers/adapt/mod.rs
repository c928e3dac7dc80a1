//! CMA-ES beside pycma, and `evo price` beside pandas and statsmodels.

mod baselines;

use std::fmt::Write;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use evo_adapt::{CmaOptions, CmaStop, MaximizeOptions, Variation, maximize};
use evo_core::random::stream;
use evo_core::simd::dot;
use nalgebra::DMatrix;
use rand::RngExt;
use rand_distr::StandardNormal;
use serde_json::{Value, json};

use super::{Bench, Case, Timing};
use xtask::shell;

const SEEDS: u64 = 15;
const TARGET: f64 = 1e-8;
const WIDTH: f64 = 0.5;

pub fn run(bench: &mut Bench) -> Result<()> {
    for traits in [5, 20, 80] {
        for problem in ["sphere", "ellipsoid", "Rosenbrock"] {
            cma(bench, problem, traits)?;
        }
    }
    price(bench, 1_000_000, 5, Terms::Linear)?;
    price(bench, 1_000_000, 5, Terms::Covariates)?;
    price(bench, 200_000, 9, Terms::Quadratic)?;
    price(bench, 30_000, 40, Terms::Linear)?;
    baselines::run(bench)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The rotated axes of an ellipsoid whose condition number is a million, one after another.
fn ellipsoid_axes(traits: usize) -> Vec<f64> {
    let mut rng = stream(0, 0);
    let rotation =
        DMatrix::<f64>::from_fn(traits, traits, |_, _| rng.sample(StandardNormal)).qr().q();
    let stretch = |axis: usize| 1e3f64.powf(axis as f64 / (traits - 1) as f64);
    rotation.map_with_location(|_, axis, entry| entry * stretch(axis)).data.into()
}

fn cma(bench: &mut Bench, problem: &str, traits: usize) -> Result<()> {
    let name = format!("CMA-ES, {problem} in {traits}");
    if !bench.wants(&name) {
        return Ok(());
    }
    let axes = ellipsoid_axes(traits);
    let valley = |z: &[f64]| 100.0 * (z[1] - z[0] * z[0]).powi(2) + (1.0 - z[0]).powi(2);
    let fitness = |z: &[f64]| -> f64 {
        match problem {
            "sphere" => -dot(z, z),
            "ellipsoid" => -axes.chunks(traits).map(|axis| dot(axis, z).powi(2)).sum::<f64>(),
            _ => -z.windows(2).map(valley).sum::<f64>(),
        }
    };
    let start = vec![f64::from(problem != "Rosenbrock"); traits];
    let variation = Variation::scalar(WIDTH * WIDTH)?;
    let (mut seconds, mut evaluations) = (Vec::new(), Vec::new());
    for seed in 0..SEEDS {
        let first_run = CmaOptions { seed, ..Default::default() };
        let options = MaximizeOptions { first_run, target: Some(-TARGET), ..Default::default() };
        let began = std::time::Instant::now();
        let top = maximize(&fitness, &start, &variation, &options)?;
        seconds.push(began.elapsed().as_secs_f64());
        ensure!(top.stop == CmaStop::Target, "{name}: seed {seed} ends with {:?}", top.stop);
        evaluations.push(top.evaluations as f64);
    }
    let axes = bench.array("axes", &[traits, traits], &axes)?;
    let arguments = json!({
        "problem": problem, "axes": axes, "start": start, "width": WIDTH, "target": TARGET, "seeds": SEEDS,
    });
    let ours = median(evaluations);
    let (mut name, mut peers) = (format!("{name}: {ours} evaluations"), Vec::new());
    if let Some(theirs) = bench.peer("pycma", &arguments)? {
        let ratio = ours / median(theirs.answer);
        write!(name, ", {ratio:.2}× pycma's{}", if ratio > 1.1 { " (1.1× missed)" } else { "" })?;
        peers.push(("pycma", theirs.seconds));
    }
    bench.report(&name, if traits <= 20 { 20.0 } else { 5.0 }, median(seconds), &peers);
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Terms {
    Linear,
    Quadratic,
    Covariates,
}

fn individuals(rows: usize, names: &[String], covariates: bool) -> Result<String> {
    let held = if covariates { "age,site," } else { "" };
    let (mut rng, mut text) = (stream(1, 0), format!("{},{held}w\n", names.join(",")));
    for _ in 0..rows {
        let (size, mut score): (f64, f64) = (rng.sample(StandardNormal), 1.5);
        for index in 0..names.len() {
            let deviation = 0.6 * size + rng.sample::<f64, _>(StandardNormal);
            score += deviation * if index % 2 == 0 { 0.2 } else { -0.1 };
            write!(text, "{:.4},", 20.0 + deviation)?;
        }
        if covariates {
            let site = ["north", "south", "east", "west"][rng.random_range(0..4)];
            write!(text, "{},{site},", (4.0 + size).round())?;
        }
        writeln!(text, "{}", (score.max(0.0) * 2.0 * rng.random::<f64>()).round())?;
    }
    Ok(text)
}

fn price(bench: &mut Bench, rows: usize, traits: usize, terms: Terms) -> Result<()> {
    let (quadratic, covariates) = (terms == Terms::Quadratic, terms == Terms::Covariates);
    let (form, flag) = match terms {
        Terms::Linear => ("", None),
        Terms::Quadratic => (", quadratic", Some("--quadratic")),
        Terms::Covariates => {
            (", a number and a category held constant", Some("--covariates=age,site"))
        }
    };
    let name = format!("evo price, {rows} rows × {traits} traits{form}");
    if !bench.wants(&name) {
        return Ok(());
    }
    let (path, names) =
        (bench.path("individuals.csv"), (0..traits).map(|index| format!("z{index}")));
    let names: Vec<String> = names.collect();
    std::fs::write(&path, individuals(rows, &names, covariates)?)?;
    let mut command = Command::new(bench.evo()?);
    command.arg("price").arg(&path).args(["--fitness", "w", "--format", "json", "--traits"]);
    command.arg(names.join(",")).args(flag);
    let numbers = |result: Value| {
        let column = |list: &str, key: &str| -> Vec<f64> {
            result[list]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|row| row[key].as_f64())
                .collect()
        };
        let linear =
            ["selection", "gradient", "gradient_standard_error"].map(|key| column("traits", key));
        [linear.concat(), column("quadratic", "gradient")].concat()
    };
    let run =
        || serde_json::from_str(&shell::output(&mut command)?).context("evo price printed no JSON");
    let ours = Timing::of(run, numbers)?;
    let case = Case {
        name: &name,
        target: 3.0,
        tolerance: 1e-9,
        peers: &[("statsmodels_price", "pandas + statsmodels")],
        arguments: json!({ "path": path, "traits": names, "quadratic": quadratic, "covariates": covariates }),
    };
    bench.compare(&case, &ours).map(drop)
}
