//! The course of fitness and the noise about a constant one, against the same models with their whole matrices.

use anyhow::{Context, Result};
use evo_core::random::{Random, stream};
use evo_selection::counts::{Bottleneck, Dispersion, FitnessModel, Options, Sweep};
use rand::RngExt;
use serde::Deserialize;

use super::counts::{NORMAL_QUANTILE, counts, options};
use super::{Equivalence, random_simplex};
use crate::oracle::counts::Sample;
use crate::oracle::course::{Course, LogOdds};

/// The scales of the half-Cauchy priors of the standard deviations, with four types or more.
const PRIOR_SCALES: [f64; 5] = [0.3, 2.0, 0.1, 0.5, 0.5];

pub fn equivalences() -> Result<Vec<Equivalence>> {
    let mut all = [
        Equivalence::new(
            "current rates, frequencies and bands = the hierarchical model's with the whole Hessian",
            "a fitness that cannot change",
            2e-3,
        ),
        Equivalence::new(
            "no variance of the course gains evidence by a change of a tenth",
            "the variances doubled",
            0.02,
        ),
        Equivalence::new(
            "a rate's error with drift and scatter = the whole sandwich",
            "sampling alone",
            1e-8,
        ),
        Equivalence::new(
            "no source of noise gains restricted likelihood by a change of a tenth",
            "the variances doubled",
            0.02,
        ),
    ];
    for seed in 0..6 {
        let rng = &mut stream(seed, 1);
        let [course_itself, course_variances, error, noise_variances] = &mut all;
        course(&wandering(rng.random_range(4..6), rng)?, course_itself, course_variances)?;
        noise(&wandering(2, rng)?, error, noise_variances)?;
    }
    Ok(all.into())
}

/// Three groups whose rates wander apart, at twelve uneven times from 0 to 1.
fn wandering(types: usize, rng: &mut Random) -> Result<Vec<Sample>> {
    let rates: Vec<f64> = (0..types).map(|_| rng.random_range(-1.0..1.0)).collect();
    let mut samples = Vec::new();
    for group in 0..3 {
        let mut sample = |step: u8| {
            let jitter = if step.is_multiple_of(11) { 0.0 } else { rng.random_range(-0.3..0.3) };
            ((f64::from(step) + jitter) / 11.0, rng.random_range(1000..3000))
        };
        let design = (0..12).map(&mut sample).collect();
        let initial = random_simplex(types, rng)?.into();
        let sweep = Sweep {
            initial,
            rates: rates.clone(),
            samples: design,
            wander: 0.5,
            abundance_noise: 0.002,
            ..Sweep::default()
        };
        let rows = sweep.samples.iter().zip(sweep.simulate(rng)?.0);
        samples.extend(rows.map(|(&(time, _), counts)| Sample { group, time, counts }));
    }
    Ok(samples)
}

/// What a saved model tells of its course.
#[derive(Deserialize)]
struct Saved {
    knots: Vec<f64>,
    variances: [f64; 5],
    degrees_of_freedom: f64,
}

fn course(
    samples: &[Sample],
    itself: &mut Equivalence,
    of_variances: &mut Equivalence,
) -> Result<()> {
    let model = FitnessModel::fit(&counts(samples)?, &options())?;
    let Saved { knots, variances, degrees_of_freedom } =
        serde_json::from_value(serde_json::to_value(&model)?["course"].take())?;
    let dense = |variances| Course::fit(samples, &knots, variances).context("no mode");
    let (right, constant) =
        (dense(variances)?, dense([variances[0], 1e-4, 1e-6, variances[3], variances[4]])?);
    for (index, estimate) in model.types().iter().enumerate().skip(1) {
        let (rate, upper) =
            estimate.current_rate.zip(estimate.current_interval[1]).context("no current rate")?;
        let ours = [rate, (upper - rate) / NORMAL_QUANTILE];
        itself.agree(&ours, &right.current_rate(index));
        itself.differ(&ours, &constant.current_rate(index));
    }
    let quantile = evo_core::student_quantile(0.05, degrees_of_freedom);
    for forecast in model.forecast(&[1.0])? {
        let (shares, errors) = super::counts::shares_and_errors(&forecast.bands, quantile);
        itself.agree(&shares, right.frequencies(forecast.group, 1.0).as_slice());
        itself.agree(&errors, &right.log_odds_errors(forecast.group, 1.0));
    }
    let log_posterior = |variances: [f64; 5]| {
        let log_prior = |(variance, scale): (&f64, f64)| {
            variance.ln() / 2.0 - (variance / scale.powi(2)).ln_1p()
        };
        Ok(dense(variances)?.log_evidence
            + variances.iter().zip(PRIOR_SCALES).map(log_prior).sum::<f64>())
    };
    of_variances.agree(&[gain_nearby(variances, log_posterior)?], &[0.0]);
    of_variances
        .differ(&[gain_nearby(variances.map(|variance| 2.0 * variance), log_posterior)?], &[0.0]);
    Ok(())
}

fn noise(
    samples: &[Sample],
    error: &mut Equivalence,
    of_variances: &mut Equivalence,
) -> Result<()> {
    let counts = counts(samples)?.as_replicates();
    let model = FitnessModel::fit(&counts, &Options { dispersion: Dispersion::Auto, ..options() })?;
    let fit = model.summary();
    let variances = [
        fit.growth.map_or(fit.dispersion, |growth| growth.base),
        fit.growth.map_or(0.0, |growth| growth.coefficient),
        fit.bottleneck.map_or(0.0, |Bottleneck { size, every }| (size * every).recip()),
        fit.scatter.map_or(0.0, |deviation| deviation * deviation),
    ];
    let second = |fitted: &[f64]| fitted[fitted.len() / 2..].to_vec();
    let shares: Vec<f64> =
        model.infer(&counts)?.iter().flat_map(|fitted| second(&fitted.frequencies)).collect();
    let dense = |variances| LogOdds::new(samples, &shares, variances);
    let ours = [model.types()[1].standard_error.context("no error")?];
    error.agree(&ours, &[dense(variances).standard_error().context("no sandwich")?]);
    error.differ(&ours, &[dense([1.0, 0.0, 0.0, 0.0]).standard_error().context("no sandwich")?]);
    let log_likelihood = |[factor, passing, drift, scatter]: [f64; 4]| {
        Ok(-dense([factor.max(1.0), passing, drift, scatter]).deviance().context("no deviance")?
            / 2.0)
    };
    of_variances.agree(&[gain_nearby(variances, log_likelihood)?], &[0.0]);
    of_variances
        .differ(&[gain_nearby(variances.map(|variance| 2.0 * variance), log_likelihood)?], &[0.0]);
    Ok(())
}

/// The most that an objective gains when one variance rises or falls by a tenth.
fn gain_nearby<const N: usize>(
    variances: [f64; N],
    objective: impl Fn([f64; N]) -> Result<f64>,
) -> Result<f64> {
    let (here, mut best) = (objective(variances)?, 0.0);
    for (index, factor) in (0..N).flat_map(|index| [(index, 0.9), (index, 1.1)]) {
        let mut changed = variances;
        changed[index] *= factor;
        best = (objective(changed)? - here).max(best);
    }
    Ok(best)
}
