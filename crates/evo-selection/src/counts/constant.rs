//! The forecast under a constant fitness.

use evo_core::{LogSimplex, Result, parallel};
use nalgebra::DVector;

use super::bands::{Band, Forecast};
use super::forecast::bands_about;
use super::frequencies::nearest;
use super::information::Information;
use super::model::FitnessModel;
use super::noise::{Sandwich, squared_quantile};
use super::released::windows;
use super::trajectory::{Members, Trajectory};
use super::variance::{Odds, PathVariance};

impl FitnessModel {
    /// Runs on the latest trajectory of each group.
    pub(super) fn constant_forecast(&self, times: &[f64], miss: f64) -> Result<Vec<Forecast>> {
        let (all, [_, end], by_group) =
            (&self.0.trajectories, self.window(), self.paths_by_group());
        let of_group = |group: usize| by_group[group].iter().map(|&index| &all[index]);
        let latest: Vec<Option<usize>> = (0..by_group.len())
            .map(|group| nearest(of_group(group), end).map(|path| path.class))
            .collect();
        let is_latest = |path: &Trajectory| latest[path.group] == Some(path.class);
        let mut forecasts = Vec::new();
        for paths in
            all.chunk_by(|a, b| a.class == b.class).filter(|paths| paths.iter().any(is_latest))
        {
            for (path, bands) in self.bands_of_class(paths, is_latest, times, miss)? {
                let (mut vanished, mut newcomers) = (Vec::new(), Vec::new());
                for other in of_group(path.group).filter(|other| other.class != path.class) {
                    if other.end() < path.end() { &mut vanished } else { &mut newcomers }
                        .extend(&other.types);
                }
                forecasts.push(Forecast {
                    group: path.group,
                    types: path.types.clone(),
                    bands,
                    vanished,
                    newcomers,
                });
            }
        }
        forecasts.sort_by_key(|forecast| forecast.group);
        Ok(forecasts)
    }

    fn bands_of_class<'a>(
        &self,
        paths: &'a [Trajectory],
        is_wanted: impl Fn(&Trajectory) -> bool,
        times: &[f64],
        miss: f64,
    ) -> Result<Vec<(&'a Trajectory, Vec<Band>)>> {
        let (members, noise) = (Members::of(paths), self.0.fit.noise());
        let has_reference =
            members.types.iter().any(|&index| self.0.types[index].name == self.0.reference);
        let deviation = self.0.group_deviation.filter(|_| has_reference);
        let precision = deviation.map(|deviation| noise.dispersion() / deviation.powi(2));
        let information = Information::of(paths, &members, precision)?;
        let (margin, normal) = (noise.margin(miss), squared_quantile(miss, f64::INFINITY));
        let sandwiches = Sandwich::of_members(paths, &members, self.0.fit.shared_start, &noise);
        let margins = DVector::from_iterator(
            sandwiches.len(),
            sandwiches.iter().map(|own| margin.at(own.effect(&noise))),
        );
        let wander = self.0.wander.map(|wander| (wander, windows(paths, &members)));
        let wanted = paths.iter().enumerate().filter(|(_, path)| is_wanted(path));
        let bands = parallel::map(wanted, |(index, path)| {
            if path.types.len() == 1 {
                return Ok((
                    path,
                    vec![Band { frequency: 1.0, lower: f64::NAN, upper: f64::NAN }; times.len()],
                ));
            }
            let variance = PathVariance::new(&information, index, path);
            let margins = margins.select_rows(&members.slots[index]);
            let mut bands = Vec::with_capacity(times.len() * path.types.len());
            for &time in times {
                let odds = Odds::new(self.at_current_rates(path, time, &variance.lags(time))?)?;
                let mut squares = variance.of_log_odds(time, &odds).component_mul(&margins);
                if let Some((wander, windows)) = &wander {
                    squares += wander.variances(&windows[index], time, &odds) * normal;
                }
                bands.extend(bands_about(&odds, &squares.map(f64::sqrt)));
            }
            Ok((path, bands))
        });
        bands.into_iter().collect()
    }

    /// The population, with each type's path turned to its current rate about the middle of its counts, `lags` ago.
    fn at_current_rates(
        &self,
        path: &Trajectory,
        time: f64,
        lags: &DVector<f64>,
    ) -> Result<LogSimplex> {
        let turn = |(&index, lag): (&usize, &f64)| {
            let estimate = &self.0.types[index];
            estimate
                .current_rate
                .zip(estimate.rate)
                .map_or(0.0, |(current, rate)| (current - rate) * lag)
        };
        let mut population = path.at(time)?;
        population.reweight(&path.types.iter().zip(lags).map(turn).collect::<Vec<_>>())?;
        Ok(population)
    }
}
