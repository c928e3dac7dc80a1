//! A forecast, put to the test on counts that it has not seen.

use std::ops::Range;

use evo_core::{Error, Reason, Result};

use super::bands::{Band, Forecast};
use super::model::FitnessModel;
use super::noise::{MISS, squared_quantile};
use super::options::Options;
use super::table::Counts;

/// "Nothing changes" takes its shares from as many of the latest dates as hold this many counts.
const RECENT_COUNTS: f64 = 200.0;

/// How close one way of forecasting came to the counts that were held out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Accuracy {
    /// The share of a sample that would have to change type to match the forecast. Samples weigh by their size.
    pub error: f64,
    /// The share of the counts that fell in their 95% band, widened by the noise of their own sample.
    pub coverage: f64,
    /// The Brier score of an individual's type, a proper score: the sum of the squared errors of its probabilities. Lower is better.
    pub brier: Option<f64>,
    /// The mean width of the 95% bands. Only a backtest that was saved in the first format lacks these two.
    pub width: Option<f64>,
}

/// A model's forecast beside the forecast that nothing changes.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Backtest {
    /// The last time that was fitted.
    pub cut: f64,
    /// The number of counts that were compared: one for each type in each later sample. A type that was not forecast is missed.
    pub cells: usize,
    /// The model's accuracy.
    pub forecast: Accuracy,
    /// The accuracy of the latest shares.
    pub no_change: Accuracy,
}

impl Backtest {
    /// Fits all but the last `held_out` units of time, and forecasts those.
    pub fn hold_out(counts: &Counts, options: &Options, held_out: f64) -> Result<Self> {
        Error::check_positive("the time to hold out", &[held_out])?;
        let merged = counts.with_sparse_dates_merged();
        let counts = merged.as_ref().unwrap_or(counts);
        let times = counts.times();
        let cut = times[times.len() - 1] - held_out;
        let past = counts.filter(|record| record.time <= cut).ok_or_else(|| {
            Reason::TooLittleData.error(format!("holding out the last {held_out} units of time leaves too little to fit: hold out less"))
        })?;
        Self::against(
            &FitnessModel::fit(
                &past,
                &Options {
                    reference: None,
                    neutral: Vec::new(),
                    sets: Vec::new(),
                    ..options.clone()
                },
            )?,
            counts,
        )
    }

    /// Compares a model's forecast with the counts after its window. They have the model's types and groups, in its order.
    fn against(model: &FitnessModel, counts: &Counts) -> Result<Self> {
        let ([_, cut], mut times) = (model.window(), counts.times());
        times.retain(|&time| time > cut);
        let (noise, normal) = (model.summary().noise(), squared_quantile(MISS, f64::INFINITY));
        let (mut scores, mut cells, mut size) = ([Sums::default(); 2], 0, 0.0);
        for forecast in model.forecast(&times)? {
            let Some(series) = counts.series_of(forecast.group) else { continue };
            let later = series.times.partition_point(|&time| time <= cut)..series.times.len();
            let recent = recent_samples(&series.totals[..later.start]);
            let recent_total = series.totals[recent.clone()].iter().sum();
            let recent_counts: Vec<f64> =
                series.rows().map(|(_, counts)| counts[recent.clone()].iter().sum()).collect();
            for at in later.clone() {
                let (step, total) =
                    (times.partition_point(|&time| time < series.times[at]), series.totals[at]);
                let bands: Vec<Band> =
                    series.types.iter().map(|&index| band(&forecast, index, step)).collect();
                let frequencies: Vec<f64> = bands.iter().map(|band| band.frequency).collect();
                // A type that the group never shows still takes its share of the forecast.
                let absent = forecast
                    .types
                    .iter()
                    .filter(|index| series.types.binary_search(index).is_err());
                for share in absent.map(|&index| band(&forecast, index, step).frequency) {
                    scores[0].error += total * share / 2.0;
                    scores[0].brier += total * share * share;
                }
                for (row, factor) in noise.factors(total, &frequencies).into_iter().enumerate() {
                    if !series.is_known(row, at) {
                        continue;
                    }
                    cells += 1;
                    let (count, noise) = (series.row(row)[at], normal * factor);
                    let unchanged = wilson(recent_counts[row], recent_total, noise);
                    for (score, band) in scores.iter_mut().zip([bands[row], unchanged]) {
                        score.error += (count - total * band.frequency).abs() / 2.0;
                        score.coverage += f64::from(covers(band, count, total, noise));
                        score.brier +=
                            total * band.frequency.powi(2) + count * (1.0 - 2.0 * band.frequency);
                        score.width += (band.upper - band.lower).min(1.0);
                    }
                }
            }
            size += series.totals[later].iter().sum::<f64>();
        }
        Error::check_size("later counts in the groups that were fitted", cells, usize::MAX)?;
        let [forecast, no_change] = scores.map(|score| Accuracy {
            error: score.error / size,
            coverage: score.coverage / cells as f64,
            brier: Some(score.brier / size),
            width: Some(score.width / cells as f64),
        });
        Ok(Self { cut, cells, forecast, no_change })
    }
}

/// The sums behind an [`Accuracy`].
#[derive(Clone, Copy, Default)]
struct Sums {
    error: f64,
    coverage: f64,
    brier: f64,
    width: f64,
}

fn band(forecast: &Forecast, type_index: usize, step: usize) -> Band {
    let row = forecast.types.binary_search(&type_index);
    row.map_or(Band { frequency: 0.0, lower: 0.0, upper: 0.0 }, |row| {
        forecast.bands[step * forecast.types.len() + row]
    })
}

/// The last samples that together hold enough counts.
fn recent_samples(totals: &[f64]) -> Range<usize> {
    let mut sum = 0.0;
    let first = totals.iter().rposition(|total| {
        sum += total;
        sum >= RECENT_COUNTS
    });
    first.unwrap_or(0)..totals.len()
}

/// A share with Wilson's interval.
fn wilson(count: f64, total: f64, noise: f64) -> Band {
    let frequency = count / total.max(f64::MIN_POSITIVE);
    let middle = (count + noise / 2.0) / (total + noise);
    let half_width = (noise * (count * (1.0 - frequency) + noise / 4.0)).sqrt() / (total + noise);
    Band { frequency, lower: (middle - half_width).max(0.0), upper: (middle + half_width).min(1.0) }
}

/// Whether a count is within the band's half-width and its own sampling error, added as independent errors are.
fn covers(band: Band, count: f64, total: f64, noise: f64) -> bool {
    let error = count / total - band.frequency;
    let edge = if error > 0.0 { band.upper } else { band.lower };
    let middle = (edge + band.frequency) / 2.0;
    error == 0.0
        || error * error
            <= (edge - band.frequency).powi(2) + noise * middle * (1.0 - middle) / total
}
