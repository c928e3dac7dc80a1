//! What comes next, when no more observations arrive: mutation without selection.

use evo_core::random::{self, Random};
use evo_core::{Error, LogSimplex, Observations, Result, Simplex, parallel};
use evo_fit::{Family, Marginal, Schedule};

use crate::Hmm;

/// One step of a forecast.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Forecast {
    /// The distribution of the state.
    pub states: Simplex,
    /// The forecast of each column.
    pub columns: Vec<ColumnForecast>,
}

/// The forecast of one column at one step.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
pub enum ColumnForecast {
    /// A measurement or a count.
    Number {
        /// The expected value.
        mean: f64,
        /// The central interval: exact quantiles of the mixture over the states.
        interval: [f64; 2],
    },
    /// A symbol.
    Symbol {
        /// The probability of each symbol.
        probabilities: Vec<f64>,
    },
}

impl Forecast {
    /// The most steps of one forecast.
    pub const MAX_HORIZON: usize = 100_000;
}

/// What [`Hmm::forecast_after`] is to forecast.
#[derive(Clone, Debug)]
pub struct ForecastOptions<'a, F> {
    /// The number of steps.
    pub horizon: usize,
    /// The share of the probability that each interval holds.
    pub level: f64,
    /// The predictors of those steps: a schedule for each sequence, or none at all.
    pub schedules: &'a [Schedule],
    /// Models that the data allow, from [`Uncertainty::draw`](evo_fit::Uncertainty::draw).
    ///
    /// The intervals are those of their mixture. With none, the parameters are taken as known.
    pub plausible: &'a [Hmm<F>],
    /// The seed of the paths that stand for lagged values which lie in the future themselves.
    pub seed: u64,
}

/// With lags, a forecast follows as many paths as this many steps in all allow, within these limits on noise and time.
const PATH_STEPS: usize = 400_000;
const FEWEST_PATHS: usize = 200;
const MOST_PATHS: usize = 4000;

/// The most steps of all sequences, times the paths or the plausible models.
const MAX_PATH_STEPS: usize = 20_000_000;

/// One way that the future may go: each step's predictors, and the distribution of its state.
struct Path<'a, F> {
    model: &'a Hmm<F>,
    steps: Vec<(Vec<f64>, Simplex)>,
}

impl<F: Family> Hmm<F> {
    /// The next `horizon` steps, with intervals that hold the share `level` of the probability.
    ///
    /// `first` is the distribution of the state at the first of them, from [`Self::next_states`] or [`Self::initial`].
    /// The parameters are taken as known, and there may be no predictors. [`Self::forecast_after`] has neither limit.
    pub fn forecast(&self, first: &Simplex, horizon: usize, level: f64) -> Result<Vec<Forecast>> {
        check(horizon, level)?;
        let path =
            self.follow(first.to_log(), &Schedule::default(), horizon, &mut random::stream(0, 0))?;
        parallel::map(0..horizon, |step| summarize(std::slice::from_ref(&path), &[], step, level))
            .into_iter()
            .collect()
    }

    /// The steps after each sequence of `past` or, without it, the first steps of a new one.
    pub fn forecast_after(
        &self,
        past: Option<&Observations>,
        options: &ForecastOptions<F>,
    ) -> Result<Vec<Vec<Forecast>>> {
        let &ForecastOptions { horizon, level, schedules, plausible, seed } = options;
        check(horizon, level)?;
        let sequences = past.map_or(1, |past| past.ends().len());
        if !schedules.is_empty() {
            Error::check_shape("the number of schedules", sequences, schedules.len())?;
        }
        let steps = sequences.saturating_mul(horizon);
        let has_lags = horizon > 1 && schedules.iter().any(|schedule| !schedule.lags.is_empty());
        let paths = if has_lags { (PATH_STEPS / steps).clamp(FEWEST_PATHS, MOST_PATHS) } else { 1 };
        Error::check_size(
            "steps of all paths",
            steps.saturating_mul(paths.max(plausible.len())),
            MAX_PATH_STEPS,
        )?;
        let models: Vec<&Self> = [self].into_iter().chain(plausible).collect();
        // The model itself reads every row, so that one which it rules out is an error.
        let last_states = |index: usize, past| match index {
            0 => self.last_states(past),
            _ => models[index].last_states_quickly(past),
        };
        let lasts = parallel::map(0..models.len(), |index| {
            past.map(|past| last_states(index, past)).transpose()
        });
        let lasts: Vec<_> = lasts.into_iter().collect::<Result<_>>()?;
        let none = Schedule::default();
        let of_sequence = |sequence: usize| {
            let schedule = schedules.get(sequence).unwrap_or(&none);
            let follow = |(number, index): (usize, usize)| {
                let model = models[index];
                let mut first = model.initial.to_log();
                if let Some(lasts) = &lasts[index] {
                    first = lasts[sequence].clone();
                    first.mutate(
                        &*model.transitions_at(schedule.rows.first().map_or(&[], Vec::as_slice))?,
                    )?;
                }
                model.follow(first, schedule, horizon, &mut random::stream(seed, number as u64))
            };
            let others =
                (1..models.len()).cycle().take(paths.next_multiple_of(plausible.len().max(1)));
            let all =
                parallel::map(std::iter::repeat_n(0, paths).chain(others).enumerate(), follow);
            let all: Vec<Path<F>> = all.into_iter().collect::<Result<_>>()?;
            parallel::map(0..horizon, |step| summarize(&all[..paths], &all[paths..], step, level))
                .into_iter()
                .collect()
        };
        parallel::map(0..sequences, of_sequence).into_iter().collect()
    }

    /// Without lags the states' distribution is carried on exactly. With them, a row is drawn at each step.
    fn follow(
        &self,
        mut population: LogSimplex,
        schedule: &Schedule,
        horizon: usize,
        rng: &mut Random,
    ) -> Result<Path<'_, F>> {
        let columns = self.family.columns();
        schedule.check(self.predictors(), columns)?;
        Error::check_shape("the number of abundances", self.initial.len(), population.len())?;
        let (mut steps, mut drawn) = (Vec::with_capacity(horizon), Vec::new());
        for step in 0..horizon {
            let predictors = schedule.at(step, &drawn, columns)?;
            if step > 0 {
                population.mutate(&*self.transitions_at(&predictors)?)?;
            }
            let states = Simplex::from_weights(population.to_simplex())?;
            if !schedule.lags.is_empty() {
                let state = states.sample(rng);
                drawn.resize((step + 1) * columns, 0.0);
                self.family.at(&predictors).as_deref().unwrap_or(&self.family).sample(
                    state,
                    rng,
                    &mut drawn[step * columns..],
                );
                population = Simplex::pure(states.len(), state)?.to_log();
            }
            steps.push((predictors, states));
        }
        Ok(Path { model: self, steps })
    }
}

fn check(horizon: usize, level: f64) -> Result<()> {
    Error::check_size("steps to forecast", horizon, Forecast::MAX_HORIZON)?;
    Error::check_each("the level of the intervals", &[level], "between 0 and 1", |level| {
        level > 0.0 && level < 1.0
    })
}

/// The means are those of the fitted model's paths, and the intervals those of the plausible models', if there are any.
fn summarize<F: Family>(
    fitted: &[Path<F>],
    plausible: &[Path<F>],
    step: usize,
    level: f64,
) -> Result<Forecast> {
    let paths = fitted.iter().chain(plausible);
    let given: Vec<_> =
        paths.clone().map(|path| path.model.family.at(&path.steps[step].0)).collect();
    let members: Vec<(&dyn Family, &Simplex)> = paths
        .zip(&given)
        .map(|(path, given)| (given.as_deref().unwrap_or(&path.model.family), &path.steps[step].1))
        .collect();
    let (own, others) = members.split_at(fitted.len());
    let column = |column: usize| {
        let marginal = Marginal::pooled(own.to_vec(), column)?;
        if let Some(probabilities) = marginal.symbol_probabilities() {
            return Ok(ColumnForecast::Symbol { probabilities });
        }
        let wider =
            Marginal::pooled(if others.is_empty() { own } else { others }.to_vec(), column)?;
        Ok(ColumnForecast::Number { mean: marginal.mean(), interval: wider.interval(level) })
    };
    let mut states = vec![0.0; own[0].1.len()];
    own.iter().for_each(|(_, shares)| evo_core::simd::add(&mut states, shares));
    Ok(Forecast {
        states: Simplex::from_weights(states)?,
        columns: (0..own[0].0.columns()).map(column).collect::<Result<_>>()?,
    })
}
