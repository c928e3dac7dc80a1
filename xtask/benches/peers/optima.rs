//! How often the defaults reach the best of a thousand random starts, on small public data.

use std::time::Instant;

use anyhow::Result;
use evo_core::random::{Random, stream};
use evo_core::{Observations, Simplex, StochasticMatrix, parallel};
use evo_ecology::Mixture;
use evo_fit::{Covariance, Family, Fit, FitOptions, Frozen, Gaussian, Model, Statistics, climb};
use evo_hmm::{Hmm, Initial};
use rand::RngExt;

use super::Bench;

const TABLES: [&str; 10] = [
    "iris",
    "wine",
    "breast cancer",
    "diabetes",
    "Engel",
    "credit cards",
    "state crime",
    "strikes",
    "schools",
    "Grunfeld",
];
const SERIES: [&str; 6] =
    ["Nile", "sunspots", "El Niño", "US growth", "US inflation", "German rates"];

const RANDOM_STARTS: u64 = 1000;
const SEEDS: u64 = 5;

/// A fit this close to the best, in log likelihood, has reached it.
const SLACK: f64 = 0.01;

#[derive(Default)]
struct Tally {
    fits: usize,
    reached: usize,
    seconds: f64,
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let default = FitOptions::default();
    let settings = [
        ("defaults", default.clone()),
        ("no invasion", FitOptions { invade: false, ..default.clone() }),
        (
            "no invasion, 400 starts",
            FitOptions { invade: false, restarts: Some(400), ..default.clone() },
        ),
        ("one k-means start", FitOptions { restarts: Some(1), ..default }),
    ];
    println!("| Model | Search | Reached the best | Mean ms |\n|---|---|---|---|");
    for (kind, names) in [("mixture", [&TABLES[..], &SERIES].concat()), ("HMM", SERIES.to_vec())] {
        let mut tallies = settings.each_ref().map(|_| Tally::default());
        for name in names {
            if !bench.wants(&format!("{kind} {name}")) {
                continue;
            }
            let Some(loaded) = bench.peer("rows", &serde_json::json!({ "name": name }))? else {
                continue;
            };
            let data = &Observations::from_column_major(
                loaded.answer[1..].to_vec(),
                loaded.answer[0] as usize,
            )?;
            let family = &Gaussian::standard(data.columns(), Covariance::Full)?;
            for types in 2..=4 {
                let best = match kind {
                    "HMM" => best_random_start(data, family, types, random_chain),
                    _ => best_random_start(data, family, types, |family, _| {
                        Ok(Mixture::new(Simplex::uniform(types)?, family)?)
                    }),
                };
                for (((label, options), tally), seeds) in
                    settings.iter().zip(&mut tallies).map(|pair| (pair, 0..SEEDS))
                {
                    for seed in seeds {
                        let (options, start) =
                            (&FitOptions { seed, ..options.clone() }, Instant::now());
                        let found = match kind {
                            "HMM" => sound(Hmm::fit(data, family, types, Initial::Free, options)),
                            _ => sound(Mixture::fit(data, family, types, options)),
                        };
                        tally.seconds += start.elapsed().as_secs_f64();
                        tally.fits += 1;
                        tally.reached += usize::from(found > best - SLACK);
                        if found <= best - SLACK && *label == "defaults" {
                            eprintln!(
                                "{kind} of {types}, {name}, seed {seed}: short by {:.2}",
                                best - found
                            );
                        }
                    }
                }
            }
        }
        for ((label, _), Tally { fits, reached, seconds }) in settings.iter().zip(tallies) {
            println!(
                "| {kind} | {label} | {reached} of {fits} | {:.1} |",
                1e3 * seconds / fits as f64
            );
        }
    }
    Ok(())
}

fn sound<M>(fit: evo_core::Result<Fit<M>>) -> f64 {
    fit.ok().filter(Fit::is_sound).map_or(f64::NEG_INFINITY, |fit| fit.log_likelihood)
}

/// These starts share no code with the search's. Each type begins at a random row, with the spread of all the data.
fn best_random_start<M: Model>(
    data: &Observations,
    family: &Gaussian,
    types: usize,
    model: impl Fn(Gaussian, &mut Random) -> Result<M> + Sync,
) -> f64 {
    let run = |index: u64| -> Result<f64> {
        let (rng, mut pooled) = (&mut stream(u64::MAX, index), family.clone());
        pooled.maximize(Statistics::of(&pooled, data)?.values(), &Frozen::default())?;
        let at = |row: usize| {
            (0..data.columns()).map(|column| data.column(column)[row]).collect::<Vec<f64>>()
        };
        let means: Vec<_> = (0..types).map(|_| at(rng.random_range(0..data.rows()))).collect();
        let start = model(
            Gaussian::new(Covariance::Full, &means, &pooled.covariances().repeat(types))?,
            rng,
        )?;
        Ok(sound(climb(
            start,
            data,
            &FitOptions { tolerance: Some(1e-8), ..FitOptions::default() },
        )))
    };
    parallel::map(0..RANDOM_STARTS, run).into_iter().flatten().fold(f64::NEG_INFINITY, f64::max)
}

fn random_chain(family: Gaussian, rng: &mut Random) -> Result<Hmm<Gaussian>> {
    let states = family.means().len();
    let row = |from: usize| {
        let weight = |to: usize| rng.random_range(0.1..1.0) * if to == from { 5.0 } else { 1.0 };
        Simplex::from_weights((0..states).map(weight).collect::<Vec<_>>())
    };
    let transitions =
        StochasticMatrix::from_simplices((0..states).map(row).collect::<Result<_, _>>()?)?;
    Ok(Hmm::new(Simplex::uniform(states)?, transitions, family)?)
}
