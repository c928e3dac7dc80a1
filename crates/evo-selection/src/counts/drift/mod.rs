//! Two types whose true frequency drifts: the hidden state of a Wright-Fisher chain, seen by binomial sampling.

mod future;
mod gaussian;
mod likelihood;

use evo_core::{Error, Reason, Result};

use super::drift_state::{Drift, End, check_population_size};
use super::estimate::Estimate;
use super::fitted::{Fitted, log_arrangements};
use super::model::{FitnessModel, Group, Parts};
use super::noise::Noise;
use super::options::{Dispersion, Options};
use super::rates::Rates;
use super::significance::Test;
use super::summary::Summary;
use super::table::{Counts, GroupCounts};
use super::trajectory::Trajectory;
use super::variance::logit;
pub(super) use future::{forecast, walk};
use likelihood::{Likelihood, Moments};

/// The most generations between the first sample and the last, or in a forecast.
pub const MAX_GENERATIONS: usize = 100_000;

fn check_generations(span: f64, generation_time: f64) -> Result<()> {
    Error::check_size(
        "generations",
        ((span / generation_time).round() as usize).max(1),
        MAX_GENERATIONS,
    )
}

pub(super) fn fit(counts: &Counts, options: &Options, size: u64) -> Result<FitnessModel> {
    check_population_size(size)?;
    let seen: Vec<usize> = counts
        .type_totals()
        .iter()
        .zip(0..)
        .filter(|(total, _)| **total > 0.0)
        .map(|(_, index)| index)
        .collect();
    if seen.len() > 2 {
        return Err(Reason::Unsupported.error(format!(
            "drift takes two types, and the counts have {}: merge or leave out the others",
            seen.len()
        )));
    }
    if options.group_rates {
        return Err(Reason::Unsupported.error("with drift, all groups share one rate"));
    }
    if !options.sets.is_empty()
        || counts.shared_start.is_some()
        || counts.series.iter().any(|series| !series.unknown.is_empty())
    {
        return Err(Reason::Unsupported
            .error("a population size does not go with sets, a shared start or unknown counts"));
    }
    let plain_options = Options { dispersion: Dispersion::None, ..options.clone() };
    let plain = Rates::fit(counts, &plain_options)?;
    let generation = options.generation_time;
    let (other, sign) = if plain.reference == seen[0] { (seen[1], 1.0) } else { (seen[0], -1.0) };
    let likelihood = Likelihood::new(counts, Some(seen[1]), size, generation)?;

    let generations =
        likelihood.groups.iter().flatten().map(|sample| sample.age).fold(0.0, f64::max);
    let Estimate { rate, standard_error, .. } = plain.estimates[other];
    let sampling_error = standard_error.map_or(generations.recip(), |error| error * generation);
    let step = sampling_error.hypot(2.0 / (size as f64 * generations.max(1.0)).sqrt()).min(1.0);
    let (profile, depth) = likelihood.deep_enough(
        |depth| likelihood.profile(sign * rate.unwrap_or(0.0) * generation, step, depth),
        |profile| profile.interval.iter().flatten().copied().chain([profile.best]).collect(),
    )?;

    let relative = |selection: f64| sign * selection / generation;
    let mut interval = profile.interval.map(|end| end.map(relative));
    interval.rotate_left(usize::from(sign < 0.0));
    let nudge = 0.1 * step;
    let (here, above) =
        (likelihood.smooth(profile.best, depth)?, likelihood.smooth(profile.best + nudge, depth)?);
    let [highest, higher] =
        [&here, &above].map(|groups| groups.iter().map(|group| group.0).sum::<f64>());
    let curvature =
        (2.0 * highest - higher - likelihood.at(profile.best - nudge, depth)) / nudge.powi(2);
    let test = Test::new(0.0);
    let deviance = 2.0 * (highest - likelihood.at(0.0, depth)).max(0.0);
    let p_value = test.p_value(deviance / test.critical);
    let mut estimates = vec![Estimate::default(); counts.types.len()];
    estimates[plain.reference] = Estimate::tested(0.0, 0.0, 0.0, &test);
    estimates[other] = Estimate {
        rate: profile.is_finite.then(|| relative(profile.best)),
        standard_error: (profile.is_finite && curvature > 0.0)
            .then(|| curvature.sqrt().recip() / generation),
        interval,
        p_value,
        q_value: p_value,
        ..Estimate::default()
    };
    for estimate in &mut estimates {
        (estimate.current_rate, estimate.current_interval) = (estimate.rate, estimate.interval);
    }
    let log_likelihood = highest + counts.series.iter().map(log_arrangements).sum::<f64>();

    let (mut trajectories, mut ends) = (Vec::new(), Vec::new());
    for ((series, (_, here)), (_, above)) in counts.series.iter().zip(&here).zip(&above) {
        let last = here.len() - 1;
        let [log_odds, nudged] =
            [here, above].map(|moments| logit(moments[last].mean.clamp(1e-16, 1.0 - 1e-16)));
        let rate = profile.best / generation;
        trajectories.push(Trajectory {
            types: seen.clone(),
            log_frequencies: vec![0.0, log_odds - rate * (series.times[last] - series.times[0])],
            own_rates: (!profile.is_finite).then(|| vec![0.0, rate]),
            ..Trajectory::neutral(series, 0)
        });
        ends.push(End {
            first_mean: here[0].mean,
            last_mean: here[last].mean,
            last_variance: here[last].variance,
            sensitivity: (nudged - log_odds) / nudge * generation,
        });
    }
    FitnessModel::try_from(Parts {
        reference: counts.types[plain.reference].clone(),
        generation_time: generation,
        types: estimates
            .into_iter()
            .zip(&counts.types)
            .map(|(estimate, name)| estimate.named(name, generation))
            .collect(),
        fit: Summary {
            iterations: profile.evaluations,
            ..Summary::new(counts, log_likelihood, Noise::MULTINOMIAL)
        },
        groups: counts
            .groups
            .iter()
            .map(|name| Group { name: name.clone(), types: Vec::new() })
            .collect(),
        drift: Some(Drift { population_size: size, ends }),
        trajectories,
        ..Parts::default()
    })
}

/// The second type's log fitness in a generation.
fn selection(model: &FitnessModel) -> f64 {
    let rates = &model.0.trajectories[0].rates;
    (rates[1] - rates[0]) * model.0.generation_time
}

/// `types` holds the model's position of each type of the counts. Every group starts afresh, so any group will do.
pub(super) fn infer(
    model: &FitnessModel,
    drift: &Drift,
    counts: &Counts,
    types: &[usize],
) -> Result<Vec<Fitted>> {
    let pair = &model.0.trajectories[0].types;
    if let Some(&third) = counts
        .series
        .iter()
        .flat_map(|series| &series.types)
        .find(|&&index| !pair.contains(&types[index]))
    {
        return Err(Reason::Unsupported
            .error(format!("drift takes two types, and {:?} is a third", counts.types[third])));
    }
    let second = types.iter().position(|&index| index == pair[1]);
    let likelihood =
        Likelihood::new(counts, second, drift.population_size, model.0.generation_time)?;
    let selection = selection(model);
    let (groups, _) =
        likelihood.deep_enough(|depth| likelihood.smooth(selection, depth), |_| vec![selection])?;
    let fitted = |(series, (log_likelihood, moments)): (&GroupCounts, (f64, Vec<Moments>))| {
        let row = |&index: &usize| {
            moments.iter().map(move |x| if Some(index) == second { x.mean } else { 1.0 - x.mean })
        };
        Fitted {
            log_likelihood: log_likelihood + log_arrangements(series),
            frequencies: series.types.iter().flat_map(row).collect(),
        }
    };
    Ok(counts.series.iter().zip(groups).map(fitted).collect())
}
