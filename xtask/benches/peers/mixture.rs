//! One EM step beside scikit-learn and Armadillo, and whole default fits beside pandas and scikit-learn.

use std::fmt::Write;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use evo_core::random::{Random, stream};
use evo_core::{Observations, Simplex};
use evo_ecology::Mixture;
use evo_fit::{Covariance, Frozen, Gaussian, Model, Update};
use nalgebra::DMatrix;
use rand::RngExt;
use rand_distr::StandardNormal;
use serde_json::json;

use super::harness::row_major;
use super::{Bench, Case, Timing};
use xtask::shell;

/// Rows, columns, components, and the shape of the covariances.
type Size = (usize, usize, usize, Covariance);

/// The usual distance between two components, in standard deviations.
const APART: f64 = 12.0;
pub const OVERLAPPING: f64 = 2.0;

/// Each with its target.
pub const HEADLINE: [(Size, f64); 4] = [
    ((1_000_000, 2, 8, Covariance::Full), 25.0),
    ((200_000, 16, 16, Covariance::Full), 10.0),
    ((50_000, 64, 16, Covariance::Full), 7.0),
    ((200_000, 64, 32, Covariance::Diag), 6.0),
];

pub fn run(bench: &mut Bench) -> Result<()> {
    use Covariance::{Diag, Full, Spherical, Tied};
    for (size, target) in HEADLINE {
        em_step(bench, "apart", size, APART, target)?;
        em_step(bench, "overlapping", size, OVERLAPPING, target)?;
    }
    for (size, target) in [
        ((700_001, 3, 5, Full), 20.0),
        ((150_003, 13, 11, Full), 10.0),
        ((40_009, 45, 7, Full), 7.0),
        ((150_003, 37, 19, Diag), 6.0),
    ] {
        em_step(bench, "odd, overlapping", size, OVERLAPPING, target)?;
    }
    for size in [(200_000, 10, 8, Tied), (200_000, 10, 8, Spherical), (500, 4, 3, Full)] {
        em_step(bench, "overlapping", size, OVERLAPPING, 2.0)?;
    }
    for (size, distance) in [
        ((300_000, 2, 4, Full), APART),
        ((300_000, 8, 6, Full), APART),
        ((200_000, 5, 5, Full), 4.0),
        ((200_000, 20, 10, Diag), 6.0),
    ] {
        whole_fit(bench, size, distance)?;
    }
    Ok(())
}

pub fn describe((rows, columns, components, shape): Size) -> String {
    format!("{rows} × {columns}, {components} {}", format!("{shape:?}").to_lowercase())
}

pub fn random_mixture(
    (_, columns, components, shape): Size,
    distance: f64,
    rng: &mut Random,
) -> Result<Mixture<Gaussian>> {
    let mut normal = |rows, columns| {
        DMatrix::from_fn(rows, columns, |_, _| rng.sample::<f64, _>(StandardNormal))
    };
    let means = normal(columns, components) * distance / (2.0 * columns as f64).sqrt();
    let mut covariances = Vec::new();
    for _ in 0..if shape == Covariance::Tied { 1 } else { components } {
        let root =
            DMatrix::identity(columns, columns) + normal(columns, columns) * 0.2 / columns as f64;
        let matrix = &root * root.transpose();
        match shape {
            Covariance::Diag => covariances.extend(&matrix.diagonal()),
            Covariance::Spherical => covariances.push(matrix[0]),
            _ => covariances.extend(&matrix),
        }
    }
    let weights = Simplex::from_weights(
        (0..components).map(|_| rng.random_range(0.5..1.5)).collect::<Vec<_>>(),
    )?;
    Ok(Mixture::new(
        weights,
        Gaussian::new(shape, &means.as_slice().chunks(columns).collect::<Vec<_>>(), &covariances)?,
    )?)
}

fn em_step(bench: &mut Bench, label: &str, size: Size, distance: f64, target: f64) -> Result<()> {
    let name = &format!("EM step, {}, {label}", describe(size));
    if !bench.wants(name) {
        return Ok(());
    }
    let model = random_mixture(size, distance, &mut stream(1, 0))?;
    let data = model.sample(size.0, 0)?.observations;
    let ours = time_step(&model, &data)?;
    let peers = &[("scikit_learn_step", "scikit-learn"), ("armadillo_step", "Armadillo")];
    let peers = &peers[..if matches!(size.3, Covariance::Full | Covariance::Diag) { 2 } else { 1 }];
    let arguments = json!({ "rows": bench.rows(&data)?, "model": model });
    bench.compare(&Case { name, target, tolerance: 1e-8, peers, arguments }, &ours)?;
    Ok(())
}

pub fn time_step(model: &Mixture<Gaussian>, data: &Observations) -> Result<Timing> {
    let step = || {
        let mut next = model.clone();
        next.step(data, &mut Update::new(&Frozen::default()))?;
        Ok(next)
    };
    Timing::of(step, |next| [next.weights(), &next.family().means()[0][..]].concat())
}

fn whole_fit(bench: &mut Bench, size: Size, distance: f64) -> Result<()> {
    let name = &format!("Default fit from CSV, {}, {distance} σ apart", describe(size));
    if !bench.wants(name) {
        return Ok(());
    }
    let ((rows, columns, components, shape), path) = (size, bench.path("rows.csv"));
    let data = random_mixture(size, distance, &mut stream(2, 0))?.sample(rows, 0)?.observations;
    let mut text = (0..columns).map(|column| format!("x{column}")).collect::<Vec<_>>().join(",");
    for (index, value) in row_major(&data).into_iter().enumerate() {
        write!(text, "{}{value:.6}", if index % columns == 0 { '\n' } else { ',' })?;
    }
    std::fs::write(&path, text)?;
    let shape = format!("{shape:?}").to_lowercase();
    let mut command = Command::new(bench.evo()?);
    command.args(["fit", "mixture"]).arg(&path).args([
        "--components",
        &components.to_string(),
        "--covariance",
        &shape,
    ]);
    command.args(["--format", "json", "--quiet"]);
    let fit = || {
        let model: serde_json::Value = serde_json::from_str(&shell::output(&mut command)?)?;
        model["fit"]["log_likelihood"].as_f64().context("the model has no likelihood")
    };
    let ours = Timing::of(fit, |total| vec![total])?;
    let theirs = bench.peer(
        "scikit_learn_fit",
        &json!({ "path": path, "components": components, "shape": shape }),
    )?;
    let lead = theirs.as_ref().map_or(0.0, |theirs| ours.answer[0] - theirs.answer[0]);
    ensure!(lead > -1e-3, "{name}: scikit-learn's log likelihood is higher by {}", -lead);
    let peers = theirs.map(|theirs| ("pandas + scikit-learn", theirs.seconds));
    bench.report(
        &format!("{name} (ln L higher by {:.2})", lead.max(0.0)),
        2.0,
        ours.seconds,
        peers.as_slice(),
    );
    Ok(())
}
