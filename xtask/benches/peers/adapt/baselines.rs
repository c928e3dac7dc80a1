//! What has no peer among libraries, beside numpy doing the same work.

use anyhow::Result;
use evo_adapt::{
    Adaptation, Cloud, GradientOptions, Individuals, LikelihoodLandscape, Measurements, Peak,
    Variation,
};
use evo_core::random::stream;
use evo_core::{Observations, Simplex};
use evo_ecology::{
    Community, Dynamics, EquilibriumOptions, Frozen, Gaussian, Mixture, TraitChange,
};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde_json::{Value, json};

use crate::{Bench, Case, Timing};

const GENERATIONS: usize = 10;
const RATE: f64 = 0.2;

pub fn run(bench: &mut Bench) -> Result<()> {
    for (rows, species) in [(300, 3), (200_000, 7)] {
        community(bench, rows, species)?;
    }
    niche(bench, 300_000)?;
    cloud(bench, 200_000, 6)?;
    bootstrap(bench, 5000, 8)
}

fn normal(count: usize) -> Vec<f64> {
    let mut rng = stream(2, 0);
    (0..count).map(|_| rng.sample(StandardNormal)).collect()
}

fn compare(
    bench: &mut Bench,
    name: &str,
    function: &str,
    tolerance: f64,
    arguments: Value,
    work: impl FnMut() -> Result<Vec<f64>>,
) -> Result<()> {
    if !bench.wants(name) {
        return Ok(());
    }
    let ours = Timing::of(work, |answer| answer)?;
    bench
        .compare(
            &Case { name, target: 2.0, tolerance, peers: &[(function, "numpy")], arguments },
            &ours,
        )
        .map(drop)
}

fn community(bench: &mut Bench, rows: usize, species: usize) -> Result<()> {
    let points: Vec<f64> = normal(rows)
        .iter()
        .enumerate()
        .map(|(row, noise)| noise + 2.0 * (row % species) as f64)
        .collect();
    let centres: Vec<f64> = (0..species).map(|index| 1.8 * index as f64 + 0.3).collect();
    let resources = Observations::from_series(&points[..])?;
    let start = Mixture::new(
        Simplex::uniform(species)?,
        Gaussian::univariate(&centres, &vec![1.0; species])?,
    )?;
    let mut arguments =
        json!({ "points": bench.array("points", &[rows], &points)?, "centres": centres });
    let size = format!("{rows} resources, {species} species");
    compare(
        bench,
        &format!("community equilibrium, {size}"),
        "equilibrium",
        1e-9,
        arguments.clone(),
        || {
            let mut community = Community::new(start.clone(), &resources)?;
            community.equilibrate(&EquilibriumOptions::default())?;
            Ok(community.abundances().to_vec())
        },
    )?;
    (arguments["generations"], arguments["rate"]) = (json!(GENERATIONS), json!(RATE));
    let dynamics = Dynamics { traits: TraitChange::Gradient { rate: RATE }, ..Default::default() };
    compare(
        bench,
        &format!("community, {GENERATIONS} gradient steps, {size}"),
        "community",
        1e-9,
        arguments,
        || {
            let mut community = Community::new(start.clone(), &resources)?;
            community.evolve(&dynamics, GENERATIONS)?;
            Ok([community.species().means().concat(), vec![community.log_utilization()]].concat())
        },
    )
}

fn niche(bench: &mut Bench, rows: usize) -> Result<()> {
    let points: Vec<f64> = normal(rows).iter().map(|noise| 1.0 + 1.5 * noise).collect();
    let data = Observations::from_series(&points[..])?;
    let arguments = json!({ "points": bench.array("points", &[rows], &points)?, "generations": GENERATIONS, "rate": RATE });
    compare(
        bench,
        &format!("one niche, {GENERATIONS} steps, {rows} rows"),
        "niche",
        1e-9,
        arguments,
        || {
            let environment = LikelihoodLandscape::new(
                Gaussian::univariate(&[0.0], &[1.0])?,
                &data,
                Frozen::default(),
            )?;
            let mut population = Adaptation::new([0.0, 0.0], Variation::scalar(RATE)?)?;
            population.climb(
                &environment,
                &evo_adapt::ClimbOptions { max_generations: GENERATIONS, ..Default::default() },
            )?;
            Ok(population.traits().to_vec())
        },
    )
}

fn cloud(bench: &mut Bench, mutants: usize, traits: usize) -> Result<()> {
    let (mean, variance) = (vec![0.0; traits], 0.05);
    let peak = Peak::new(&vec![1.0; traits], &Variation::scalar(1.0)?)?;
    let arguments = json!({ "mutants": mutants, "traits": traits, "variance": variance });
    // Each side draws its own mutants, so the answers agree only to sampling error.
    compare(
        bench,
        &format!("cloud, {mutants} mutants × {traits} traits"),
        "cloud",
        3e-3,
        arguments,
        || {
            let response =
                Cloud::sample(&mean, &Variation::scalar(variance)?, mutants, &mut stream(0, 0))?
                    .select(&peak)?;
            Ok([response.change, response.predicted].concat())
        },
    )
}

fn bootstrap(bench: &mut Bench, rows: usize, traits: usize) -> Result<()> {
    const RESAMPLES: usize = 1000;
    let values = normal(rows * (traits + 1));
    let mut columns: Vec<Vec<f64>> = values.chunks(rows).map(<[f64]>::to_vec).collect();
    let noise = columns.remove(0);
    let fitness: Vec<f64> = noise
        .iter()
        .zip(&columns[0])
        .map(|(noise, first)| f64::from(noise + 0.3 * first > 0.0))
        .collect();
    let arguments = json!({
        "fitness": bench.array("fitness", &[rows], &fitness)?,
        "traits": bench.array("traits", &[traits, rows], &values[rows..])?,
        "resamples": RESAMPLES,
    });
    let measurements = Measurements { fitness, traits: columns, ..Default::default() };
    compare(
        bench,
        &format!("{RESAMPLES} resamples, {rows} rows × {traits} traits"),
        "bootstrap",
        8e-3,
        arguments,
        || {
            let options = GradientOptions { bootstrap: Some(RESAMPLES), ..Default::default() };
            let gradients = Individuals::new(measurements.clone())?.gradients(&options)?;
            Ok(gradients.linear.iter().filter_map(|estimate| estimate.interval).flatten().collect())
        },
    )
}
