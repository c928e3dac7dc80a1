//! How often the 95% intervals and forecast bands of `counts` hold the truth, by simulation.
//!
//! `cargo run --release -p evo-selection --example coverage`

use evo_core::random::{Random, stream};
use evo_core::{Result, parallel};
use evo_selection::counts::{Counts, Estimate, FitnessModel, Options, Record, Sweep};
use rand::RngExt;
use rand_distr::{Poisson, StandardNormal};

/// About so many intervals are tried for each figure.
const INTERVALS: usize = 4000;

const WINDOW: f64 = 60.0;

fn names(count: usize) -> Vec<String> {
    (0..count).map(|index| index.to_string()).collect()
}

fn holds(estimate: &Estimate, rate: f64) -> bool {
    let [lower, upper] = estimate.interval;
    lower.is_none_or(|lower| lower <= rate) && upper.is_none_or(|upper| rate <= upper)
}

/// A population that is sampled on some dates.
#[derive(Clone, Copy)]
struct Survey {
    types: usize,
    dates: usize,
    /// The mean size of a sample. Sizes range from 0.3 to 1.7 times this.
    size: f64,
}

impl Survey {
    /// Abundances that span a factor of 30, and rates that change the odds about sevenfold over the window.
    fn sweep(self, rng: &mut Random) -> Sweep {
        let Self { types, dates, size } = self;
        let sample = |date: usize| {
            (WINDOW * date as f64 / (dates - 1) as f64, (size * rng.random_range(0.3..1.7)) as u64)
        };
        Sweep {
            samples: (0..dates).map(sample).collect(),
            initial: (0..types).map(|index| 30f64.powf(-(index as f64) / types as f64)).collect(),
            rates: (0..types).map(|index| [0.0, 2.0, -1.0, 1.0][index % 4] / WINDOW).collect(),
            ..Sweep::default()
        }
    }

    fn fit(self, truth: &Sweep, rows: &[Vec<f64>]) -> Result<FitnessModel> {
        let times: Vec<f64> = truth.samples[..self.dates].iter().map(|sample| sample.0).collect();
        let counts = Counts::from_rows(&names(self.types), &times, &rows[..self.dates])?;
        FitnessModel::fit(&counts, &Options { reference: Some("0".into()), ..Options::default() })
    }

    fn rates_covered(
        self,
        [dispersion, abundance_noise]: [f64; 2],
        rng: &mut Random,
    ) -> Result<Vec<bool>> {
        let truth = Sweep { dispersion, abundance_noise, ..self.sweep(rng) };
        let model = self.fit(&truth, &truth.simulate(rng)?.0)?;
        Ok(model
            .types()
            .iter()
            .zip(truth.rates)
            .skip(1)
            .map(|(estimate, rate)| holds(estimate, rate))
            .collect())
    }

    /// Neutral types in a population of this size, which has a generation in each unit of time.
    fn covered_under_drift(self, population: f64, rng: &mut Random) -> Result<Vec<bool>> {
        let truth = Sweep { rates: vec![0.0; self.types], ..self.sweep(rng) };
        let draw = |initial: &[f64], size: u64, rng: &mut Random| -> Result<Vec<f64>> {
            let once =
                Sweep { initial: initial.into(), samples: vec![(0.0, size)], ..truth.clone() };
            Ok(once.simulate(rng)?.0.remove(0))
        };
        let (mut present, mut generation, mut rows) = (truth.initial.clone(), 0.0, Vec::new());
        for &(time, size) in &truth.samples {
            while generation < time.round() {
                present = draw(&present, population as u64, rng)?;
                generation += 1.0;
            }
            rows.push(draw(&present, size, rng)?);
        }
        Ok(self
            .fit(&truth, &rows)?
            .types()
            .iter()
            .skip(1)
            .map(|estimate| holds(estimate, 0.0))
            .collect())
    }

    /// A quarter of the window ahead.
    fn bands_covered(self, wander: f64, rng: &mut Random) -> Result<Vec<bool>> {
        let mut truth = Sweep { wander, ..self.sweep(rng) };
        truth.samples.extend((1..=5).map(|step| (WINDOW * (1.0 + f64::from(step) / 20.0), 1)));
        let (rows, frequencies) = truth.simulate(rng)?;
        let forecast = self.fit(&truth, &rows)?.forecast(&[1.25 * WINDOW])?.remove(0);
        let later = &frequencies[frequencies.len() - 1];
        let bands = forecast.types.iter().zip(&forecast.bands);
        Ok(bands.map(|(&index, band)| (band.lower..=band.upper).contains(&later[index])).collect())
    }
}

/// Neutral barcodes that pass through a bottleneck between samples.
#[derive(Clone, Copy)]
struct Transfers {
    dates: usize,
    replicates: usize,
    shares_start: bool,
}

impl Transfers {
    /// Each barcode has about so many `cells` at a bottleneck, and `reads` in a sample.
    fn rates_covered(self, [cells, reads]: [f64; 2], rng: &mut Random) -> Result<Vec<bool>> {
        let poisson = |mean: f64, rng: &mut Random| {
            Poisson::new(mean).map_or(0.0, |poisson| rng.sample(poisson))
        };
        let mut records = Vec::new();
        for type_index in 0..INTERVALS {
            let founders = cells * (rng.sample::<f64, _>(StandardNormal) - 0.5).exp();
            let start = poisson(founders * reads / cells, rng);
            for group in 0..self.replicates {
                let mut size = founders;
                for date in 0..self.dates {
                    let count = if date == 0 && self.shares_start {
                        start
                    } else {
                        poisson(size * reads / cells, rng)
                    };
                    records.push(Record { group, time: date as f64, type_index, count });
                    size = poisson(size, rng);
                }
            }
        }
        let mut counts =
            Counts::from_records(names(INTERVALS), names(self.replicates), records.into_iter())?;
        if self.shares_start {
            counts = counts.with_shared_start()?;
        }
        let model = FitnessModel::fit(&counts, &Options::default())?;
        Ok(model.types().iter().map(|estimate| holds(estimate, 0.0)).collect())
    }
}

/// Prints the percentage covered under each of the `conditions`, from trials of about so many `intervals`.
fn row<C: Copy + Sync>(
    label: &str,
    intervals: usize,
    conditions: [C; 3],
    trial: impl Fn(C, &mut Random) -> Result<Vec<bool>> + Sync,
) -> Result<()> {
    print!("| {label} |");
    for condition in conditions {
        let trials = 0..INTERVALS.div_ceil(intervals) as u64;
        let results = parallel::map(trials, |number| trial(condition, &mut stream(1, number)));
        let covered = results.into_iter().collect::<Result<Vec<_>>>()?.concat();
        print!(
            " {:.0} |",
            100.0 * covered.iter().filter(|&&holds| holds).count() as f64 / covered.len() as f64
        );
    }
    println!();
    Ok(())
}

fn main() -> Result<()> {
    let surveys = [(2, 5, 1000.0), (4, 20, 5000.0), (10, 60, 200.0)]
        .map(|(types, dates, size)| Survey { types, dates, size });
    let label = |survey: Survey| {
        format!("{} types, {} dates, samples of {}", survey.types, survey.dates, survey.size)
    };
    println!("| Rates | Multinomial | 4 times its variance | 14% noise of abundances |");
    for survey in surveys {
        let noises = [[1.0, 0.0], [4.0, 0.0], [1.0, 0.02]];
        row(&label(survey), survey.types - 1, noises, |noise, rng| {
            survey.rates_covered(noise, rng)
        })?;
    }
    println!("| Rates under drift | 1,000 individuals | 10,000 | 100,000 |");
    for survey in surveys {
        row(&label(survey), survey.types - 1, [1e3, 1e4, 1e5], |population, rng| {
            survey.covered_under_drift(population, rng)
        })?;
    }
    println!("| Bands | Constant fitness | Slow change | Fast change |");
    for survey in surveys {
        row(&label(survey), survey.types, [0.0, 1e-6, 2e-5], |wander, rng| {
            survey.bands_covered(wander, rng)
        })?;
    }
    println!(
        "| Neutral barcodes | 200 cells, 200 reads | 20 cells, 500 reads | 1,000 cells, 15 reads |"
    );
    for (dates, replicates, shares_start) in
        [(9, 1, false), (3, 1, false), (4, 3, false), (2, 3, true), (2, 1, false)]
    {
        let design = Transfers { dates, replicates, shares_start };
        let label = format!(
            "{dates} dates × {replicates}{}",
            if shares_start { ", one start" } else { "" }
        );
        row(&label, INTERVALS, [[200.0, 200.0], [20.0, 500.0], [1000.0, 15.0]], |depths, rng| {
            design.rates_covered(depths, rng)
        })?;
    }
    Ok(())
}
