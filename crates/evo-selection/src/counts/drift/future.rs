//! Running a drifting population on, for forecasts and samples.

use evo_core::random::{Random, stream};
use evo_core::sorting::SortByNumber;
use evo_core::{Error, Reason, Result, parallel};
use rand::RngExt;
use rand_distr::{Beta, Binomial, StandardNormal};

use super::{Drift, End, check_generations, selection};
use crate::counts::bands::{Band, Forecast};
use crate::counts::model::FitnessModel;
use crate::counts::trajectory::Trajectory;
use crate::counts::variance::{logistic, logit};

/// The populations behind a band. Loss and fixation leave it no simple form.
const REPLICATES: usize = 4000;

struct Population {
    size: u64,
    selection: f64,
    log_odds: f64,
    generation: f64,
}

impl Population {
    /// Runs on to an age in generations, and gives the second type's frequency.
    fn at(&mut self, age: f64, rng: &mut Random) -> f64 {
        while self.generation < age.round() && self.log_odds.is_finite() {
            let offspring = Binomial::new(self.size, logistic(self.log_odds + self.selection));
            let copies = offspring.map_or(0, |offspring| rng.sample(offspring));
            self.log_odds = (copies as f64 / (self.size - copies) as f64).ln();
            self.generation += 1.0;
        }
        logistic(self.log_odds + self.selection * (age - self.generation))
    }
}

/// One draw of the second type's frequency at each time of a trajectory.
pub(in crate::counts) fn walk(
    model: &FitnessModel,
    drift: &Drift,
    path: &Trajectory,
    rng: &mut Random,
) -> Result<Vec<f64>> {
    let generation_time = model.generation_time();
    check_generations(path.end() - path.start(), generation_time)?;
    let index = model
        .0
        .trajectories
        .partition_point(|other| (other.class, other.group) < (path.class, path.group));
    let log_odds = logit(drift.ends[index].first_mean);
    let mut population = Population {
        size: drift.population_size,
        selection: selection(model),
        log_odds,
        generation: 0.0,
    };
    Ok(path
        .elapsed()
        .into_iter()
        .map(|elapsed| population.at(elapsed / generation_time, rng))
        .collect())
}

pub(in crate::counts) fn forecast(
    model: &FitnessModel,
    drift: &Drift,
    times: &[f64],
    miss: f64,
    seed: u64,
) -> Result<Vec<Forecast>> {
    let errors =
        model.0.trajectories[0].types.iter().map(|&index| model.types()[index].standard_error);
    let standard_error: f64 = errors.sum::<Option<f64>>().ok_or_else(|| {
        Reason::TooLittleData
            .error("the counts give no finite rate, so there is nothing to forecast from")
    })?;
    let tail = (REPLICATES as f64 * miss / 2.0) as usize;
    let mut order: Vec<usize> = (0..times.len()).collect();
    order.sort_by_number(|&place| times[place]);
    let forecast = |(path, end): (&Trajectory, &End)| {
        let ages = |time: f64| (time - path.end()) / model.generation_time();
        Error::check_each(
            "a time to forecast with drift",
            times,
            "no earlier than the last sample",
            |time| ages(time) >= 0.0,
        )?;
        check_generations(times[order[times.len() - 1]] - path.end(), model.generation_time())?;
        let mut rng = stream(seed, path.group as u64);
        let mut populations: Vec<Population> =
            (0..REPLICATES).map(|_| draw(model, drift, end, standard_error, &mut rng)).collect();
        let mut bands = vec![[Band { frequency: 0.0, lower: 0.0, upper: 0.0 }; 2]; times.len()];
        for &step in &order {
            let mut draws: Vec<f64> = populations
                .iter_mut()
                .map(|population| population.at(ages(times[step]), &mut rng))
                .collect();
            let [lower, upper] = [tail, REPLICATES - 1 - tail]
                .map(|rank| *draws.select_nth_unstable_by(rank, f64::total_cmp).1);
            let frequency = path.at(times[step])?[1].exp().clamp(lower, upper);
            bands[step] = [
                Band { frequency: 1.0 - frequency, lower: 1.0 - upper, upper: 1.0 - lower },
                Band { frequency, lower, upper },
            ];
        }
        let (group, types) = (path.group, path.types.clone());
        Ok(Forecast {
            group,
            types,
            bands: bands.into_flattened(),
            vanished: Vec::new(),
            newcomers: Vec::new(),
        })
    };
    parallel::map(model.0.trajectories.iter().zip(&drift.ends), forecast).into_iter().collect()
}

/// A population at the last sample, with a rate and a frequency as uncertain as the fit left them.
fn draw(
    model: &FitnessModel,
    drift: &Drift,
    end: &End,
    standard_error: f64,
    rng: &mut Random,
) -> Population {
    let End { last_mean: mean, last_variance: variance, sensitivity, .. } = *end;
    let concentration = mean * (1.0 - mean) / variance - 1.0;
    let beta = Beta::new(mean * concentration, (1.0 - mean) * concentration)
        .ok()
        .filter(|_| concentration.is_finite());
    let frequency = beta.map_or(mean, |beta| rng.sample(beta));
    let error = standard_error * rng.sample::<f64, _>(StandardNormal);
    Population {
        size: drift.population_size,
        selection: selection(model) + error * model.generation_time(),
        log_odds: logit(frequency) + error * sensitivity,
        generation: 0.0,
    }
}
