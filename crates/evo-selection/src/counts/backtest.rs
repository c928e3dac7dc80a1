//! A forecast, put to the test on counts that it has not seen.

use evo_core::{Error, Result};

use super::dispersion::{MISS, squared_quantile};
use super::fit::Options;
use super::forecast::{Band, Forecast};
use super::model::Model;
use super::table::{Counts, GroupCounts};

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
        let times = counts.times();
        let cut = times[times.len() - 1] - held_out;
        let past = counts.stretch(|time| time <= cut).ok_or_else(|| {
            Error::unsolvable(format!("holding out the last {held_out} units of time leaves too little to fit: hold out less"))
        })?;
        Self::against(&Model::fit(&past, &Options { reference: None, ..options.clone() })?, counts)
    }

    /// Compares a model's forecast with the counts after its window. They have the model's types and groups, in its order.
    pub fn against(model: &Model, counts: &Counts) -> Result<Self> {
        let same_types =
            counts.types.iter().eq(model.types().iter().map(|estimate| &estimate.name));
        if !same_types || !counts.groups.iter().eq(model.groups().iter().map(|group| &group.name)) {
            return Err(Error::unsolvable(
                "the counts must have the types and groups of the model, in its order",
            ));
        }
        let ([_, cut], mut times) = (model.window(), counts.times());
        times.retain(|&time| time > cut);
        let noise = model.summary().dispersion * squared_quantile(MISS, f64::INFINITY);
        let (mut scores, mut cells, mut size) = ([Accuracy::default(); 2], 0, 0.0);
        for forecast in model.forecast(&times)? {
            let Some(series) = counts.series_of(forecast.group) else { continue };
            let later = series.times.partition_point(|&time| time <= cut)..series.times.len();
            for (type_index, counts) in series.rows() {
                let unchanged = recent_share(series, counts, later.start, noise);
                for at in later.clone() {
                    let step = times.partition_point(|&time| time < series.times[at]);
                    for (score, band) in
                        scores.iter_mut().zip([band(&forecast, type_index, step), unchanged])
                    {
                        score.error +=
                            (counts[at] - series.totals[at] * band.frequency).abs() / 2.0;
                        score.coverage +=
                            f64::from(covers(band, counts[at], series.totals[at], noise));
                    }
                }
            }
            cells += later.len() * series.types.len();
            size += series.totals[later].iter().sum::<f64>();
        }
        Error::check_size("later counts in the groups that were fitted", cells, usize::MAX)?;
        let [forecast, no_change] = scores.map(|score| Accuracy {
            error: score.error / size,
            coverage: score.coverage / cells as f64,
        });
        Ok(Self { cut, cells, forecast, no_change })
    }
}

fn band(forecast: &Forecast, type_index: usize, step: usize) -> Band {
    let row = forecast.types.binary_search(&type_index);
    row.map_or(Band { frequency: 0.0, lower: 0.0, upper: 0.0 }, |row| {
        forecast.bands[step * forecast.types.len() + row]
    })
}

/// A type's share in the last samples before `end`, with Wilson's interval.
fn recent_share(series: &GroupCounts, counts: &[f64], end: usize, noise: f64) -> Band {
    let (mut count, mut total) = (0.0, 0.0);
    for at in (0..end).rev() {
        (count, total) = (count + counts[at], total + series.totals[at]);
        if total >= RECENT_COUNTS {
            break;
        }
    }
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
