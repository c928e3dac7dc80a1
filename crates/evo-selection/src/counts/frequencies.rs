//! The frequencies that a model gives, at any time and beside any counts.

use std::collections::HashMap;

use evo_core::{Error, Reason, Result, Table};

use super::drift;
use super::fitted::{Fitted, log_arrangements};
use super::model::FitnessModel;
use super::table::{Counts, GroupCounts};
use super::trajectory::Trajectory;

impl FitnessModel {
    /// The frequency of every type in one group at one time.
    ///
    /// They follow the course of fitness, if the model has one. Under a constant fitness, a type without a finite rate has the share that was seen, at the times when it was seen. Between and beyond the
    /// samples, the frequencies are those among the types that were followed nearest to that time.
    pub fn frequencies(&self, group: usize, time: f64) -> Result<Vec<f64>> {
        Error::check_finite("the time", &[time])?;
        let paths: Vec<_> = self.0.trajectories.iter().filter(|path| path.group == group).collect();
        Error::check_size("counts in this group", paths.len(), usize::MAX)?;
        let mut frequencies = vec![0.0; self.0.types.len()];
        self.visit_present(&paths, time, |type_index, log| frequencies[type_index] += log.exp())?;
        Ok(frequencies)
    }

    /// The frequency of every type at the last time, with the groups weighted by their counts.
    pub fn current_shares(&self) -> Result<Vec<f64>> {
        let (mut shares, [_, end]) = (vec![0.0; self.0.types.len()], self.window());
        let total: f64 = self.0.trajectories.iter().map(Trajectory::size).sum();
        for paths in self.paths_by_group() {
            let paths: Vec<_> = paths.iter().map(|&index| &self.0.trajectories[index]).collect();
            let weight = paths.iter().map(|path| path.size()).sum::<f64>() / total;
            self.visit_present(&paths, end, |type_index, log| {
                shares[type_index] += weight * log.exp()
            })?;
        }
        Ok(shares)
    }

    /// Gives the log frequency of each type in the group of these trajectories, by the course if there is one.
    fn visit_present(
        &self,
        paths: &[&Trajectory],
        time: f64,
        mut visit: impl FnMut(usize, f64),
    ) -> Result<()> {
        let (Some(course), [path, ..]) = (&self.0.course, paths) else {
            return visit_log_frequencies(paths, time, visit);
        };
        let position = course.groups.iter().position(|region| region.group == path.group);
        let position =
            position.ok_or_else(|| Reason::Malformed.error("the course lacks a group"))?;
        let population = course.population(position, time)?;
        course.types.iter().zip(population.iter()).for_each(|(&index, &log)| visit(index, log));
        Ok(())
    }

    /// Each type's expected share of all the counts, which at the maximum likelihood is the share that it had.
    pub fn mean_shares(&self) -> Vec<f64> {
        let (mut shares, mut expected) = (vec![0.0; self.0.types.len()], Table::default());
        let total: f64 = self.0.trajectories.iter().map(Trajectory::size).sum();
        for path in &self.0.trajectories {
            path.expected_counts(&mut expected);
            for (row, &index) in path.types.iter().enumerate() {
                shares[index] += expected.line(row).iter().sum::<f64>() / total;
            }
        }
        shares
    }

    /// The fitted frequencies and the log likelihood of each of [`Counts::series`], under a constant fitness. Types and groups are matched by name.
    ///
    /// With drift, a fitted frequency is the mean of the hidden one, given all the counts of its group.
    #[doc(alias("score", "predict", "log likelihood"))]
    pub fn infer(&self, counts: &Counts) -> Result<Vec<Fitted>> {
        let types = self.match_types(counts)?;
        if let Some(drift) = &self.0.drift {
            return drift::infer(self, drift, counts, &types);
        }
        let groups = positions(self.0.groups.iter().map(|group| &group.name));
        let (paths, mut logs) =
            (self.paths_by_group(), vec![f64::NEG_INFINITY; self.0.types.len()]);
        let infer = |series: &GroupCounts| {
            let name = &counts.groups[series.group];
            let group = groups.get(name).filter(|&&group| !paths[group].is_empty());
            let group = *group.ok_or_else(|| {
                Reason::UnknownName
                    .error(format!("the model has no frequencies for the group {name:?}"))
            })?;
            let paths: Vec<_> =
                paths[group].iter().map(|&index| &self.0.trajectories[index]).collect();
            let mut frequencies = vec![0.0; series.times.len() * series.types.len()];
            let mut log_likelihood = log_arrangements(series);
            for (at, &time) in series.times.iter().enumerate() {
                series.types.iter().for_each(|&index| logs[types[index]] = f64::NEG_INFINITY);
                visit_log_frequencies(&paths, time, |type_index, log| logs[type_index] = log)?;
                let log = |row: usize| logs[types[series.types[row]]];
                let unknown = (0..series.types.len()).filter(|&row| !series.is_known(row, at));
                let log_measured = (-unknown.map(|row| log(row).exp()).sum::<f64>()).ln_1p();
                for (row, (_, counts)) in series.rows().enumerate() {
                    frequencies[row * series.times.len() + at] = log(row).exp();
                    if counts[at] > 0.0 {
                        log_likelihood += counts[at] * (log(row) - log_measured);
                    }
                }
            }
            Ok(Fitted { log_likelihood, frequencies })
        };
        counts.series.iter().map(infer).collect()
    }

    /// The model's position of each type of the counts. One that is never seen needs none.
    fn match_types(&self, counts: &Counts) -> Result<Vec<usize>> {
        if counts.types.iter().eq(self.0.types.iter().map(|estimate| &estimate.name)) {
            return Ok((0..counts.types.len()).collect());
        }
        let known = positions(self.0.types.iter().map(|estimate| &estimate.name));
        let find = |(name, total): (&String, f64)| match known.get(name) {
            Some(&index) => Ok(index),
            None if total == 0.0 => Ok(usize::MAX),
            None => Err(Reason::UnknownName
                .error(format!("the model has no type {name:?}: fit these counts anew"))),
        };
        counts.types.iter().zip(counts.type_totals()).map(find).collect()
    }

    /// Pearson's residual of each cell of a group, in standard deviations that allow for the dispersion.
    ///
    /// Where less than one count is expected, or less than one of the others, the variance is that of one count.
    /// A cell that was not measured has NaN.
    pub fn residuals(&self, series: &GroupCounts, fitted: &Fitted) -> Result<Vec<f64>> {
        let (dates, mut residuals) = (series.times.len(), fitted.frequencies.clone());
        Error::check_shape(
            "the number of fitted cells",
            dates * series.types.len(),
            residuals.len(),
        )?;
        for (at, &total) in series.totals.iter().enumerate() {
            let shares: Vec<f64> = residuals[at..].iter().step_by(dates).copied().collect();
            for (row, factor) in self.0.fit.noise().factors(total, &shares).into_iter().enumerate()
            {
                let mean = total * shares[row];
                let variance = factor * (mean * (1.0 - shares[row])).max(1.0);
                let residual = (series.row(row)[at] - mean) / variance.sqrt();
                residuals[row * dates + at] =
                    if series.is_known(row, at) { residual } else { f64::NAN };
            }
        }
        Ok(residuals)
    }
}

fn positions<'a>(names: impl Iterator<Item = &'a String>) -> HashMap<&'a String, usize> {
    names.zip(0..).collect()
}

/// Gives the log frequency of each type that is present in a group with these trajectories.
fn visit_log_frequencies(
    paths: &[&Trajectory],
    time: f64,
    mut visit: impl FnMut(usize, f64),
) -> Result<()> {
    let sample = |&path: &&Trajectory| {
        path.times.binary_search_by(|other| other.total_cmp(&time)).ok().map(|at| path.totals[at])
    };
    let mut parts: Vec<_> = paths.iter().filter_map(|path| Some((*path, sample(path)?))).collect();
    if parts.is_empty() {
        parts.extend(nearest(paths.iter().copied(), time).map(|path| (path, 1.0)));
    }
    let total: f64 = parts.iter().map(|(_, size)| size).sum();
    for (path, size) in parts {
        let log_share = (size / total).ln();
        path.types
            .iter()
            .zip(path.at(time)?.iter())
            .for_each(|(&index, log)| visit(index, log + log_share));
    }
    Ok(())
}

/// The trajectory that speaks for a group at a time without a sample. One seen on a single date has no direction.
pub(super) fn nearest<'a>(
    paths: impl Iterator<Item = &'a Trajectory>,
    time: f64,
) -> Option<&'a Trajectory> {
    let distance = |path: &Trajectory| (path.start() - time).max(time - path.end()).max(0.0);
    paths.min_by(|a, b| {
        let by_dates = (a.times.len() == 1).cmp(&(b.times.len() == 1));
        by_dates
            .then(distance(a).total_cmp(&distance(b)))
            .then_with(|| b.size().total_cmp(&a.size()))
    })
}
