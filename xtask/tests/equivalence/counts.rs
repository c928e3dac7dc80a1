//! Fitness from counts, against the replicator, a dense regression and a hidden Markov model.

use anyhow::{Context, Result};
use evo_core::random::{Random, stream};
use evo_core::{LogLikelihoodTable, Simplex, StochasticMatrix};
use evo_hmm::Hmm;
use evo_selection::counts::{Band, Counts, Dispersion, FitnessModel, Options, Record, Sweep};
use rand::RngExt;

use super::{Equivalence, random_simplex};
use crate::oracle::counts::{self as oracle, Regression, Sample};

pub const NORMAL_QUANTILE: f64 = 1.959963984540054;

pub fn equivalences() -> Result<Vec<Equivalence>> {
    let mut all = [
        Equivalence::new(
            "fitted frequencies = the replicator under the fitted fitness",
            "1 + rate for the fitness",
            1e-10,
        ),
        Equivalence::new(
            "rates, errors and bands = regression with the whole Hessian",
            "the groups summed",
            1e-7,
        ),
        Equivalence::new(
            "a one-sided bound = where the profile's deviance is 3.84",
            "a bound a tenth lower",
            1e-4,
        ),
        Equivalence::new(
            "the drift likelihood = evo-hmm's on the same chain",
            "no selection",
            1e-9,
        ),
    ];
    for seed in 0..12 {
        let rng = &mut stream(seed, 0);
        let samples = random_samples(rng)?;
        replicator(&samples, &mut all[0])?;
        regression(&samples, &mut all[1])?;
        bound(rng, &mut all[2])?;
        drift(rng, &mut all[3])?;
    }
    Ok(all.into())
}

/// Up to three groups, each at its own uneven whole times.
fn random_samples(rng: &mut Random) -> Result<Vec<Sample>> {
    let rates: Vec<f64> =
        (0..rng.random_range(2..6)).map(|_| rng.random_range(-0.06..0.06)).collect();
    let mut samples = Vec::new();
    for group in 0..rng.random_range(1..4) {
        let design = (0..rng.random_range(3..16))
            .map(|step| (f64::from(3 * step + rng.random_range(0..3)), rng.random_range(200..900)));
        let design = design.collect();
        let sweep = Sweep {
            initial: random_simplex(rates.len(), rng)?.into(),
            rates: rates.clone(),
            samples: design,
            ..Sweep::default()
        };
        let rows = sweep.samples.iter().zip(sweep.simulate(rng)?.0);
        samples.extend(rows.map(|(&(time, _), counts)| Sample { group, time, counts }));
    }
    Ok(samples)
}

pub fn counts(samples: &[Sample]) -> Result<Counts> {
    let names = |count: usize| (0..count).map(|index| index.to_string()).collect();
    let records = samples.iter().flat_map(|&Sample { group, time, ref counts }| {
        counts.iter().enumerate().map(move |(type_index, &count)| Record {
            group,
            time,
            type_index,
            count,
        })
    });
    Ok(Counts::from_records(names(samples[0].counts.len()), names(3), records)?)
}

pub fn options() -> Options {
    Options { reference: Some("0".into()), dispersion: Dispersion::None, ..Options::default() }
}

fn replicator(samples: &[Sample], equivalence: &mut Equivalence) -> Result<()> {
    let counts = counts(samples)?;
    let model = FitnessModel::fit(&counts, &options())?;
    let fitness: Vec<f64> = model.types().iter().filter_map(|estimate| estimate.fitness).collect();
    let linear: Vec<f64> = fitness.iter().map(|fitness| 1.0 + fitness.ln()).collect();
    for (series, fitted) in counts.series().iter().zip(model.infer(&counts)?) {
        let times = series.times();
        let fitted = |at: usize| {
            fitted.frequencies.iter().skip(at).step_by(times.len()).copied().collect::<Vec<f64>>()
        };
        for (at, time) in times.iter().enumerate() {
            let generations = (time - times[0]) as usize;
            equivalence.agree(&fitted(at), &oracle::replicator(&fitted(0), &fitness, generations));
            equivalence.differ(&fitted(at), &oracle::replicator(&fitted(0), &linear, generations));
        }
    }
    Ok(())
}

fn regression(samples: &[Sample], equivalence: &mut Equivalence) -> Result<()> {
    const LATER: f64 = 60.0;
    let model = FitnessModel::fit(&counts(samples)?, &options())?.with_constant_fitness();
    let (others, dense) =
        (&model.types()[1..], Regression::fit(samples, None).context("no regression")?);
    let rates: Vec<f64> = others.iter().filter_map(|estimate| estimate.rate).collect();
    let errors: Vec<f64> = others.iter().filter_map(|estimate| estimate.standard_error).collect();
    equivalence.agree(&rates, &dense.parameters.as_slice()[..others.len()]);
    equivalence
        .agree(&errors, &dense.covariance.diagonal().map(f64::sqrt).as_slice()[..others.len()]);
    for forecast in model.forecast(&[LATER])? {
        let (shares, errors) = shares_and_errors(&forecast.bands, NORMAL_QUANTILE);
        equivalence.agree(&shares, dense.frequencies(forecast.group, LATER).as_slice());
        equivalence.agree(&errors, &dense.log_odds_errors(forecast.group, LATER));
    }
    let summed: Vec<Sample> = samples
        .iter()
        .map(|sample| Sample { group: 0, time: sample.time, counts: sample.counts.clone() })
        .collect();
    let summed = Regression::fit(&summed, None).context("no regression")?;
    equivalence.differ(&rates, &summed.parameters.as_slice()[..others.len()]);
    Ok(())
}

/// The frequencies of some bands, and the standard errors of their log odds.
pub fn shares_and_errors(bands: &[Band], quantile: f64) -> (Vec<f64>, Vec<f64>) {
    let logit = |share: f64| (share / (1.0 - share)).ln();
    bands
        .iter()
        .map(|band| (band.frequency, (logit(band.upper) - logit(band.frequency)) / quantile))
        .unzip()
}

/// The last type is seen only on the last date.
fn bound(rng: &mut Random, equivalence: &mut Equivalence) -> Result<()> {
    let mut sample = |time: i32| {
        let late = if time == 0 { rng.random_range(1..60) } else { 0 };
        let counts = [rng.random_range(20..400), rng.random_range(20..400), late];
        Sample { group: 0, time: time.into(), counts: counts.map(f64::from).into() }
    };
    let samples = [-3, -2, -1, 0].map(&mut sample);
    let lower = FitnessModel::fit(&counts(&samples)?, &options())?.types()[2].interval[0]
        .context("no bound")?;
    let profile = |slope| {
        Regression::fit(&samples, Some(slope)).map(|fit| fit.log_likelihood).context("no profile")
    };
    let supremum = profile(30.0)?;
    equivalence.agree(&[2.0 * (supremum - profile(lower)?)], &[NORMAL_QUANTILE.powi(2)]);
    equivalence.differ(&[2.0 * (supremum - profile(lower - 0.1)?)], &[NORMAL_QUANTILE.powi(2)]);
    Ok(())
}

/// A generation without a sample is a missing step of the hidden Markov model.
fn drift(rng: &mut Random, equivalence: &mut Equivalence) -> Result<()> {
    let (size, generations) = (rng.random_range(20..150), [0, 1, 4, 5, 9]);
    let drawn = generations
        .map(|generation| [rng.random_range(25..40), rng.random_range(5..12) + 2 * generation]);
    let sample = |(&time, counts): (&usize, [usize; 2])| Sample {
        group: 0,
        time: time as f64,
        counts: counts.map(|count| count as f64).into(),
    };
    let counts = counts(&generations.iter().zip(drawn).map(sample).collect::<Vec<_>>())?;
    let model =
        FitnessModel::fit(&counts, &Options { population_size: Some(size as u64), ..options() })?;

    let mut rows = vec![vec![0.0; size + 1]; 10];
    for (generation, [first, second]) in generations.into_iter().zip(drawn) {
        let emission =
            |copies| oracle::binomial(second, first + second, copies as f64 / size as f64).ln();
        rows[generation] = (0..=size).map(emission).collect();
    }
    let (table, data) = LogLikelihoodTable::from_rows(&rows)?;
    let hidden_markov = |fitness: f64| {
        let chain = StochasticMatrix::new(&oracle::wright_fisher(size, fitness))?;
        Hmm::new(Simplex::uniform(size + 1)?, chain, table)?.log_likelihood(&data)
    };
    let ours = [model.summary().log_likelihood];
    equivalence.agree(&ours, &[hidden_markov(model.types()[1].fitness.context("no fitness")?)?]);
    equivalence.differ(&ours, &[hidden_markov(1.0)?]);
    Ok(())
}
