//! Frequencies at other times, with their bands.

use evo_core::{Error, Result, Table, parallel};
use nalgebra::DVector;

use super::coupling::add_at;
use super::drift;
use super::frequencies::nearest;
use super::information::moments;
use super::model::FitnessModel;
use super::noise::{MISS, Variances, squared_quantile};
use super::sandwich::Sandwich;
use super::trajectory::{Members, Trajectory};
use super::variance::{Odds, PathVariance, logistic};

/// The most times in one forecast.
pub const MAX_TIMES: usize = 100_000;

/// The most bands in one forecast: times × types, over all groups.
pub const MAX_BANDS: usize = 50_000_000;

/// A frequency with its interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// The estimate.
    pub frequency: f64,
    /// The lower end of the interval.
    pub lower: f64,
    /// The upper end of the interval.
    pub upper: f64,
}

/// The forecast for one group.
#[derive(Clone, Debug, PartialEq)]
pub struct Forecast {
    /// The group's position in [`FitnessModel::groups`].
    pub group: usize,
    /// The types that are forecast. Their frequencies sum to 1.
    pub types: Vec<usize>,
    /// A band for each of these types, time after time. A lone type has no rival to measure it by, and its ends are NaN.
    pub bands: Vec<Band>,
    /// The types whose best estimate is that they are gone.
    pub vanished: Vec<usize>,
    /// The types that have only just appeared. Nothing limits their rate, so they could reach any frequency.
    pub newcomers: Vec<usize>,
}

impl FitnessModel {
    /// Each group's frequencies at these times. The bands are for the population's frequency, not a sample's.
    ///
    /// They allow for sampling, overdispersion, and [`Self::wander`] or drift where the model has them.
    #[doc(alias("predict", "project"))]
    pub fn forecast(&self, times: &[f64]) -> Result<Vec<Forecast>> {
        self.forecast_at_level(times, 1.0 - MISS)
    }

    /// [`Self::forecast`], with bands that hold with another probability than 95%.
    pub fn forecast_at_level(&self, times: &[f64], level: f64) -> Result<Vec<Forecast>> {
        Error::check_each("the level", &[level], "between 0 and 1", |level| {
            0.0 < level && level < 1.0
        })?;
        let miss = 1.0 - level;
        Error::check_size("times to forecast", times.len(), MAX_TIMES)?;
        Error::check_finite("the time", times)?;
        let types: usize = self.0.trajectories.iter().map(|path| path.types.len()).sum();
        Error::check_size(
            "bands (times × types, over all groups)",
            times.len().saturating_mul(types),
            MAX_BANDS,
        )?;
        if let Some(drift) = &self.0.drift {
            return drift::forecast(self, drift, times, miss);
        }
        let sampling = self.noise().margin(miss);
        let wander = self
            .0
            .wander
            .map_or(0.0, |wander| wander.variance * squared_quantile(miss, f64::INFINITY));
        let bands = self.look_ahead(|path, view| {
            let Some(view) = view else {
                return Ok(vec![
                    Band { frequency: 1.0, lower: f64::NAN, upper: f64::NAN };
                    times.len()
                ]);
            };
            let mut bands = Vec::with_capacity(times.len() * path.types.len());
            for &time in times {
                let Outlook { odds, variances, exposures } = view.at(time)?;
                bands.extend(bands_about(
                    &odds,
                    &(variances.times(sampling) + exposures * wander).map(f64::sqrt),
                ));
            }
            Ok(bands)
        })?;
        let by_group = self.paths_by_group();
        let forecast = |(path, bands): (&Trajectory, _)| {
            let others = by_group[path.group].iter().map(|&index| &self.0.trajectories[index]);
            let (mut vanished, mut newcomers) = (Vec::new(), Vec::new());
            for other in others.filter(|other| other.class != path.class) {
                if other.end() < path.end() { &mut vanished } else { &mut newcomers }
                    .extend(&other.types);
            }
            Forecast { group: path.group, types: path.types.clone(), bands, vanished, newcomers }
        };
        Ok(bands.into_iter().map(forecast).collect())
    }

    /// Runs a job on the latest trajectory of each group, in order, with a view of it if it has two types or more.
    pub(super) fn look_ahead<T: Send>(
        &self,
        job: impl Fn(&Trajectory, Option<&View>) -> Result<T> + Sync,
    ) -> Result<Vec<(&Trajectory, T)>> {
        let (all, [_, end]) = (&self.0.trajectories, self.window());
        let latest = |paths: &Vec<usize>| {
            nearest(paths.iter().map(|&index| &all[index]), end).map(|path| path.class)
        };
        let latest: Vec<Option<usize>> = self.paths_by_group().iter().map(latest).collect();
        let is_latest = |path: &Trajectory| latest[path.group] == Some(path.class);
        let mut results = Vec::new();
        for paths in
            all.chunk_by(|a, b| a.class == b.class).filter(|paths| paths.iter().any(is_latest))
        {
            let members = Members::of(paths);
            let has_reference =
                members.types.iter().any(|&index| self.0.types[index].name == self.0.reference);
            let deviation = self.0.group_deviation.filter(|_| has_reference);
            let precision = deviation.map(|deviation| self.0.fit.dispersion / deviation.powi(2));
            let sandwich = Sandwich::new(paths, &members, precision, self.noise())?;
            let (centres, widths) = windows(paths, &members);
            let chosen = paths.iter().enumerate().filter(|(_, path)| is_latest(path));
            results.extend(parallel::map(chosen, |(index, path)| {
                let view = (path.types.len() > 1).then(|| View {
                    path,
                    variance: sandwich
                        .map(|information| PathVariance::new(information, &members, index, path)),
                    centres: &centres[index],
                    widths: widths.select_rows(&members.slots[index]),
                });
                Ok((path, job(path, view.as_ref())?))
            }));
        }
        let mut results = results.into_iter().collect::<Result<Vec<_>>>()?;
        results.sort_by_key(|(path, _)| path.group);
        Ok(results)
    }
}

/// One trajectory, with what its errors depend on.
pub(super) struct View<'a> {
    path: &'a Trajectory,
    variance: Sandwich<PathVariance<'a>>,
    /// The middle of the window in which each type was measured, from the first sample.
    centres: &'a DVector<f64>,
    widths: DVector<f64>,
}

/// The log odds at one time, with the two parts of their variance.
pub(super) struct Outlook {
    pub odds: Odds,
    /// From sampling.
    pub variances: Variances,
    /// From rates that each walk at random, with variance 1 in a unit of time.
    pub exposures: DVector<f64>,
}

impl View<'_> {
    pub fn at(&self, time: f64) -> Result<Outlook> {
        let odds = Odds::new(self.path.at(time)?)?;
        let elapsed = time - self.path.start();
        let own = self.centres.zip_map(&self.widths, |centre, width| {
            line_error(width, ((elapsed - centre).abs() - width / 2.0).max(0.0))
        });
        let weighted = |shares: &DVector<f64>| shares.component_mul(shares).dot(&own);
        let all = weighted(&odds.frequencies);
        let mut exposures = own.zip_map(&odds.frequencies, |own, share| {
            own + (all - share * share * own) / (1.0 - share).powi(2)
        });
        exposures[odds.leader] = own[odds.leader] + weighted(&odds.rivals);
        let variances = self.variance.variances(|variance| variance.of_log_odds(time, &odds));
        Ok(Outlook { variances, odds, exposures })
    }
}

/// The variance of the error of a line that is fitted to an integrated random walk over a window, `ahead` of its end.
fn line_error(width: f64, ahead: f64) -> f64 {
    ahead.powi(3) / 3.0
        + width * (39.0 * ahead * ahead + 11.0 * width * ahead + width * width) / 105.0
}

/// The even windows that match the mean and the variance of the times at which each type's odds were measured:
/// their centres in each group, and their widths over all groups.
fn windows(paths: &[Trajectory], members: &Members) -> (Vec<DVector<f64>>, DVector<f64>) {
    let [mut masses, mut spreads] = [0; 2].map(|_| DVector::zeros(members.types.len()));
    let mut expected = Table::default();
    let centres = paths.iter().zip(&members.slots).map(|(path, slots)| {
        path.expected_counts(&mut expected);
        let elapsed = path.elapsed();
        let [mut mass, mut centres, mut spread] = [0; 3].map(|_| DVector::zeros(slots.len()));
        let mut weights = Vec::new();
        for row in 0..slots.len() {
            let cells = expected.line(row).iter().zip(&path.totals);
            weights.clear();
            weights.extend(
                cells.map(|(count, total)| count * (1.0 - count / total).max(f64::EPSILON)),
            );
            [mass[row], centres[row], spread[row]] = moments(&weights, &elapsed);
        }
        add_at(&mut spreads, slots, &spread);
        add_at(&mut masses, slots, &mass);
        centres
    });
    let centres = centres.collect();
    (centres, spreads.zip_map(&masses, |spread, mass| (12.0 * spread / mass).sqrt()))
}

/// Bands that are symmetric in log odds, but reach as low as any one rival's upper end would push them.
fn bands_about(odds: &Odds, half_widths: &DVector<f64>) -> impl Iterator<Item = Band> {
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
