//! Frequencies at other times, with their bands.

use evo_core::{Error, Result, parallel};
use nalgebra::DVector;

use super::bands::{Band, Forecast};
use super::course::Course;
use super::drift;
use super::model::FitnessModel;
use super::noise::{MISS, squared_quantile};
use super::variance::{Odds, logistic};

/// The most times in one forecast.
pub const MAX_TIMES: usize = 100_000;

/// The most bands in one forecast: times × types, over all groups.
pub const MAX_BANDS: usize = 50_000_000;

impl FitnessModel {
    /// Each group's frequencies at these times. The bands are for the population's frequency, not a sample's.
    ///
    /// They allow for the noise of the counts, and for fitness to change where the model [does](Self::allows_change).
    #[doc(alias("predict", "project"))]
    pub fn forecast(&self, times: &[f64]) -> Result<Vec<Forecast>> {
        self.forecast_at_level(times, 1.0 - MISS)
    }

    /// [`Self::forecast`], with bands that hold with another probability than 95%.
    pub fn forecast_at_level(&self, times: &[f64], level: f64) -> Result<Vec<Forecast>> {
        self.forecast_with_seed(times, level, 0)
    }

    /// [`Self::forecast_at_level`], with the seed of the simulations behind the bands of a model with drift.
    pub fn forecast_with_seed(
        &self,
        times: &[f64],
        level: f64,
        seed: u64,
    ) -> Result<Vec<Forecast>> {
        Error::check_each("the level", &[level], "between 0 and 1", |level| {
            0.0 < level && level < 1.0
        })?;
        let miss = 1.0 - level;
        Error::check_size("times to forecast", times.len(), MAX_TIMES)?;
        Error::check_finite("the time", times)?;
        Error::check_size(
            "bands (times × types, over all groups)",
            times.len().saturating_mul(self.bands_per_time()),
            MAX_BANDS,
        )?;
        match (&self.0.drift, &self.0.course) {
            (Some(drift), _) => drift::forecast(self, drift, times, miss, seed),
            (None, Some(course)) => follow(course, times, miss),
            (None, None) => self.constant_forecast(times, miss),
        }
    }

    /// The most bands that a forecast has for each time: its types, over all groups.
    pub fn bands_per_time(&self) -> usize {
        match &self.0.course {
            Some(course) => course.types.len() * course.groups.len(),
            None => self.0.trajectories.iter().map(|path| path.types.len()).sum(),
        }
    }

    /// The course of fitness: at each of these times, every type's rate with the two ends of its 95% interval.
    ///
    /// It is empty for a model without one. A type that was never seen has NaN.
    pub fn rates_at(&self, times: &[f64]) -> Result<Vec<Vec<[f64; 3]>>> {
        Error::check_finite("the time", times)?;
        let Some(course) = &self.0.course else { return Ok(Vec::new()) };
        let (posterior, normal) = (course.posterior()?, squared_quantile(MISS, f64::INFINITY));
        Ok(parallel::map(times, |&time| {
            let mut rates = vec![[f64::NAN; 3]; self.0.types.len()];
            for (&index, [rate, variance]) in course.types.iter().zip(posterior.rates(time)) {
                let half_width = (normal * variance).sqrt();
                rates[index] = [rate, rate - half_width, rate + half_width];
            }
            rates
        }))
    }
}

/// Runs on the course, for every type in every group.
fn follow(course: &Course, times: &[f64], miss: f64) -> Result<Vec<Forecast>> {
    let (posterior, quantile) =
        (course.posterior()?, squared_quantile(miss, course.degrees_of_freedom));
    let mut rows: Vec<usize> = (0..course.types.len()).collect();
    rows.sort_by_key(|&row| course.types[row]);
    let forecasts = parallel::map(course.groups.iter().enumerate(), |(position, region)| {
        let mut bands = Vec::with_capacity(times.len() * rows.len());
        for &time in times {
            let (odds, variances) = posterior.odds(position, time)?;
            let half_widths = variances.map(|variance| (quantile * variance).sqrt());
            let unsorted: Vec<Band> = bands_about(&odds, &half_widths).collect();
            bands.extend(rows.iter().map(|&row| unsorted[row]));
        }
        let types = rows.iter().map(|&row| course.types[row]).collect();
        Ok(Forecast {
            group: region.group,
            types,
            bands,
            vanished: Vec::new(),
            newcomers: Vec::new(),
        })
    });
    forecasts.into_iter().collect()
}

/// Bands that are symmetric in log odds, but reach as low as any one rival's upper end would push them.
pub(super) fn bands_about(odds: &Odds, half_widths: &DVector<f64>) -> impl Iterator<Item = Band> {
    let room_left = |(log_odds, half_width): (&f64, &f64)| {
        (logistic(-log_odds - half_width) / logistic(-log_odds)).min(1.0)
    };
    let room = odds.log_odds.iter().zip(half_widths).map(room_left).enumerate();
    let (mut threat, mut least, mut next) = (0, 1.0, 1.0);
    for (row, room) in room {
        if room < least {
            (threat, least, next) = (row, room, least);
        } else {
            next = room.min(next);
        }
    }
    (0..half_widths.len()).map(move |row| {
        let (frequency, log_odds, half_width) =
            (odds.frequencies[row], odds.log_odds[row], half_widths[row]);
        let displaced = frequency * if row == threat { next } else { least };
        Band {
            frequency,
            lower: logistic(log_odds - half_width).min(displaced),
            upper: logistic(log_odds + half_width).max(frequency),
        }
    })
}
