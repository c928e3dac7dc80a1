//! How often the 95% intervals and forecast bands of `counts` hold the truth, by simulation.
//!
//! `cargo run --release -p evo-selection --example coverage [REPLICATES] [rates|abundances|groups|forecasts]`

use evo_core::random::{Random, stream};
use evo_core::{Result, parallel};
use evo_selection::counts::{Counts, Estimate, FitnessModel, Options, Record, Sweep};
use rand::RngExt;
use rand_distr::StandardNormal;

/// Types, dates, the mean size of a sample, and groups.
type Design = (usize, usize, u64, usize);

const DESIGNS: [Design; 11] = [
    (2, 3, 1000, 1),
    (2, 5, 100, 1),
    (2, 5, 100_000, 1),
    (2, 12, 50, 1),
    (2, 60, 1000, 1),
    (4, 4, 500, 1),
    (4, 12, 10_000, 1),
    (10, 80, 200, 1),
    (10, 30, 20, 5),
    (300, 5, 6000, 1),
    (300, 5, 300_000, 1),
];

const WINDOW: f64 = 60.0;

/// How the counts vary beyond a multinomial.
#[derive(Clone, Copy)]
enum Noise {
    /// By the same factor in every sample.
    Factor(f64),
    /// By a factor that grows with the size of the sample, and is this at the mean size.
    BySize(f64),
    /// By φ μ² for a count that expects μ.
    ByCount(f64),
}

/// Abundances that span a factor of 30, and rates that change the odds about sevenfold over the window.
fn sweep((types, dates, size, _): Design, rng: &mut Random) -> Sweep {
    let sample = |date: usize| {
        let time = WINDOW * date as f64 / (dates - 1) as f64;
        (time, (size as f64 * rng.random_range(0.3..1.7)) as u64)
    };
    Sweep {
        samples: (0..dates).map(sample).collect(),
        initial: (0..types).map(|index| 30f64.powf(-(index as f64) / types as f64)).collect(),
        rates: (0..types).map(|index| [0.0, 2.0, -1.0, 1.0][index % 4] / WINDOW).collect(),
        ..Sweep::default()
    }
}

/// Draws each sample on its own, so that each can have its own dispersion.
fn draw(
    truth: &Sweep,
    group: usize,
    mean_size: u64,
    noise: Noise,
    rng: &mut Random,
) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    for &(time, size) in &truth.samples {
        let (dispersion, abundance_noise) = match noise {
            Noise::Factor(factor) => (factor, 0.0),
            Noise::BySize(factor) => (1.0 + (factor - 1.0) * size as f64 / mean_size as f64, 0.0),
            Noise::ByCount(phi) => (1.0, phi),
        };
        let initial = truth
            .initial
            .iter()
            .zip(&truth.rates)
            .map(|(start, rate)| start * (rate * time).exp())
            .collect();
        let (rows, _) = Sweep {
            initial,
            samples: vec![(time, size)],
            dispersion,
            abundance_noise,
            ..truth.clone()
        }
        .simulate(rng)?;
        records.extend(rows[0].iter().enumerate().map(|(type_index, &count)| Record {
            group,
            time,
            type_index,
            count,
        }));
    }
    Ok(records)
}

fn names(count: usize) -> Vec<String> {
    (0..count).map(|index| index.to_string()).collect()
}

fn holds(estimate: &Estimate, rate: f64) -> bool {
    let [lower, upper] = estimate.interval;
    lower.is_none_or(|lower| lower <= rate) && upper.is_none_or(|upper| rate <= upper)
}

/// The share of the rates whose interval holds the truth, from the commonest types to the rarest.
///
/// The log abundances are normal with this standard deviation, and the commonest type is the reference.
fn abundances_covered(
    design: Design,
    spread: f64,
    noise: Noise,
    rng: &mut Random,
) -> Result<[f64; 4]> {
    let (types, _, size, _) = design;
    let mut truth = sweep(design, rng);
    truth.initial.fill_with(|| (spread * rng.sample::<f64, _>(StandardNormal)).exp());
    truth.initial.sort_by(|a, b| b.total_cmp(a));
    let records = draw(&truth, 0, size, noise, rng)?;
    let counts = Counts::from_records(names(types), names(1), records.into_iter())?;
    let model =
        FitnessModel::fit(&counts, &Options { reference: Some("0".into()), ..Options::default() })?;
    let edges = [1, (types / 100).max(2), (types / 10).max(3), types / 2, types];
    Ok(std::array::from_fn(|band| {
        let ranks = edges[band]..edges[band + 1];
        let covered = ranks.clone().filter(|&rank| holds(&model.types()[rank], truth.rates[rank]));
        covered.count() as f64 / ranks.len() as f64
    }))
}

/// The share of the rates whose interval holds the truth, and whether the fit claimed a change of fitness.
fn rates_covered(design: Design, noise: Noise, scatter: f64, rng: &mut Random) -> Result<[f64; 2]> {
    let (types, _, size, groups) = design;
    let (common, mut records) = (sweep(design, rng).rates, Vec::new());
    for group in 0..groups {
        let mut truth = sweep(design, rng);
        truth.initial.iter_mut().for_each(|start| *start *= rng.random_range(0.5..2.0));
        truth
            .rates
            .iter_mut()
            .for_each(|rate| *rate += scatter * rng.sample::<f64, _>(StandardNormal));
        records.extend(draw(&truth, group, size, noise, rng)?);
    }
    let counts = Counts::from_records(names(types), names(groups), records.into_iter())?;
    let options =
        Options { reference: Some("0".into()), group_rates: scatter > 0.0, ..Options::default() };
    let model = FitnessModel::fit(&counts, &options)?;
    let covered = model
        .types()
        .iter()
        .zip(&common)
        .skip(1)
        .filter(|&(estimate, &rate)| holds(estimate, rate));
    Ok([covered.count() as f64 / (types - 1) as f64, f64::from(model.summary().change.is_some())])
}

/// The share of the true frequencies in their bands, a quarter and a half of the window ahead.
fn bands_covered(design: Design, wander: f64, rng: &mut Random) -> Result<[f64; 2]> {
    let (types, dates, ..) = design;
    let mut truth = Sweep { wander, ..sweep(design, rng) };
    truth.samples.extend((1..=10).map(|step| (WINDOW * (1.0 + f64::from(step) / 20.0), 1)));
    let (rows, frequencies) = truth.simulate(rng)?;
    let times: Vec<f64> = truth.samples.iter().map(|sample| sample.0).collect();
    let model = FitnessModel::fit(
        &Counts::from_rows(&names(types), &times[..dates], &rows[..dates])?,
        &Options::default(),
    )?;
    let mut shares = [0.0; 2];
    for (share, at) in shares.iter_mut().zip([dates + 4, dates + 9]) {
        let forecast = model.forecast(&[times[at]])?.remove(0);
        let bands = forecast.types.iter().zip(&forecast.bands);
        let covered = bands
            .filter(|&(&index, band)| (band.lower..=band.upper).contains(&frequencies[at][index]));
        *share = covered.count() as f64 / forecast.types.len() as f64;
    }
    Ok(shares)
}

/// Mean percentages over the replicates.
fn mean<const N: usize>(
    replicates: usize,
    trial: impl Fn(&mut Random) -> Result<[f64; N]> + Sync,
) -> Result<[f64; N]> {
    let results = parallel::map(0..replicates as u64, |replicate| trial(&mut stream(1, replicate)));
    let results = results.into_iter().collect::<Result<Vec<_>>>()?;
    Ok(std::array::from_fn(|index| {
        100.0 * results.iter().map(|result| result[index]).sum::<f64>() / replicates as f64
    }))
}

/// A design with many types needs fewer replicates.
fn fewer(replicates: usize, (types, ..): Design) -> usize {
    replicates.div_ceil((types - 1).min(50))
}

fn label((types, dates, size, groups): Design) -> String {
    format!("| {types} | {dates} | {size} | {groups} |")
}

const COLUMNS: &str = "| Types | Dates | Sample | Groups |";

fn rates(replicates: usize) -> Result<()> {
    println!("Rates covered, %, with false alarms of changing fitness in brackets\n");
    println!("{COLUMNS} Multinomial | Dispersion 4 | Dispersion 4, by size |");
    for design in DESIGNS {
        print!("{}", label(design));
        for noise in [Noise::Factor(1.0), Noise::Factor(4.0), Noise::BySize(4.0)] {
            let [covered, alarms] =
                mean(fewer(replicates, design), |rng| rates_covered(design, noise, 0.0, rng))?;
            print!(" {covered:.1} ({alarms:.1}) |");
        }
        println!();
    }
    Ok(())
}

fn abundances(replicates: usize) -> Result<()> {
    println!(
        "Rates covered, %, in the commonest 1% of the types, the next 9% and 40%, and the rarer half\n"
    );
    println!("{COLUMNS} Multinomial | Dispersion 4 | μ + 0.02 μ² |");
    for design in [(10, 5, 5000, 1), (30, 5, 30_000, 1), (300, 5, 300_000, 1)] {
        print!("{}", label(design));
        for noise in [Noise::Factor(1.0), Noise::Factor(4.0), Noise::ByCount(0.02)] {
            let bands = mean(replicates / 4, |rng| abundances_covered(design, 1.5, noise, rng))?;
            print!(" {} |", bands.map(|band| format!("{band:.1}")).join(", "));
        }
        println!();
    }
    Ok(())
}

fn groups(replicates: usize) -> Result<()> {
    println!("Common rates covered, %, where the groups' own scatter by 0.01\n");
    println!("{COLUMNS} Dispersion 2 | μ + 0.02 μ² |");
    for design in [(2, 10, 500, 4), (4, 10, 500, 8)] {
        print!("{}", label(design));
        for noise in [Noise::Factor(2.0), Noise::ByCount(0.02)] {
            let [covered, _] =
                mean(fewer(replicates / 4, design), |rng| rates_covered(design, noise, 0.01, rng))?;
            print!(" {covered:.1} |");
        }
        println!();
    }
    Ok(())
}

fn forecasts(replicates: usize) -> Result<()> {
    println!("Frequencies covered, %, a quarter and a half of the window ahead\n");
    println!("{COLUMNS} Constant | Wander 1e-6 | Wander 2e-5 |");
    for design in
        [(2, 5, 1000, 1), (2, 12, 1000, 1), (2, 60, 1000, 1), (4, 20, 5000, 1), (10, 60, 200, 1)]
    {
        print!("{}", label(design));
        for wander in [0.0, 1e-6, 2e-5] {
            let [near, far] =
                mean(fewer(replicates / 2, design), |rng| bands_covered(design, wander, rng))?;
            print!(" {near:.1}, {far:.1} |");
        }
        println!();
    }
    Ok(())
}

fn main() -> Result<()> {
    let replicates = std::env::args().nth(1).and_then(|text| text.parse().ok()).unwrap_or(4000);
    let only = std::env::args().nth(2);
    let names = ["rates", "abundances", "groups", "forecasts"];
    for (name, table) in names.into_iter().zip([rates, abundances, groups, forecasts]) {
        if only.as_deref().is_none_or(|only| only == name) {
            table(replicates)?;
            println!();
        }
    }
    Ok(())
}
