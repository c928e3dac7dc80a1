//! The fitted model, which is also what a model file holds.

use evo_core::{Error, Reason, Result};

use super::course::Course;
use super::drift_state::Drift;
use super::estimate::{Estimate, nearest_to_zero};
use super::released::Wander;
use super::summary::Summary;
use super::table::{MAX_CELLS, check_distinct};
use super::trajectory::Trajectory;
use super::zero::Zero;

/// Each type's fitness, over the whole window and at its end, and each group's frequencies. [`FitnessModel::fit`] makes one.
///
/// Read as inference, a constant fitness is a multinomial logistic regression on time, with an intercept for each group.
#[doc(alias("MLR", "multinomial logistic regression"))]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Parts")
)]
pub struct FitnessModel(pub(super) Parts);

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Parts {
    pub reference: String,
    #[cfg_attr(feature = "serde", serde(default))]
    pub zero: Zero,
    pub generation_time: f64,
    pub types: Vec<Estimate>,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub sets: Vec<Estimate>,
    pub fit: Summary,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub wander: Option<Wander>,
    pub groups: Vec<Group>,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub group_deviation: Option<f64>,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub drift: Option<Drift>,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub course: Option<Course>,
    /// In the order of their classes, and then of their groups.
    pub trajectories: Vec<Trajectory>,
}

/// A region, a replicate, or any other part of the counts with its own frequencies.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Group {
    /// The group's name, which is empty for counts without groups.
    pub name: String,
    /// With [`Options::group_rates`](super::Options::group_rates), the group's own rates of the types that it has.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub types: Vec<Estimate>,
}

impl FitnessModel {
    /// What the rates are relative to.
    pub fn zero(&self) -> Zero {
        self.0.zero
    }

    /// The name of the type whose rate is 0 or, where the zero is a median, nearest to it.
    pub fn reference(&self) -> &str {
        &self.0.reference
    }

    /// The time that [`Estimate::fitness`] refers to.
    pub fn generation_time(&self) -> f64 {
        self.0.generation_time
    }

    /// Each type's fitness, in the order of the counts.
    pub fn types(&self) -> &[Estimate] {
        &self.0.types
    }

    /// The fitness of each of [`Options::sets`](super::Options::sets), in the order in which they first appear.
    pub fn sets(&self) -> &[Estimate] {
        &self.0.sets
    }

    /// The groups, in the order of the counts.
    pub fn groups(&self) -> &[Group] {
        &self.0.groups
    }

    /// How well the model fits.
    pub fn summary(&self) -> &Summary {
        &self.0.fit
    }

    /// Whether a forecast's bands allow for fitness to change.
    pub fn allows_change(&self) -> bool {
        self.0.course.is_some() || self.0.wander.is_some()
    }

    /// The same model without its current rates, so that it forecasts from the constant ones, as if they will last.
    pub fn with_constant_fitness(mut self) -> Self {
        for estimate in &mut self.0.types {
            (estimate.current_rate, estimate.current_interval) = (None, [None; 2]);
        }
        Self(Parts { wander: None, course: None, ..self.0 })
    }

    /// The number of individuals counted in each group.
    pub fn group_sizes(&self) -> Vec<f64> {
        let mut sizes = vec![0.0; self.0.groups.len()];
        self.0.trajectories.iter().for_each(|path| sizes[path.group] += path.size());
        sizes
    }

    /// The standard deviation of a type's rate between groups, if they have their own rates.
    pub fn group_deviation(&self) -> Option<f64> {
        self.0.group_deviation
    }

    /// The number of gene copies, if the model has drift.
    pub fn population_size(&self) -> Option<u64> {
        self.0.drift.as_ref().map(|drift| drift.population_size)
    }

    /// The first and the last time of the counts.
    pub fn window(&self) -> [f64; 2] {
        let widen =
            |[from, to]: [f64; 2], path: &Trajectory| [from.min(path.start()), to.max(path.end())];
        self.0.trajectories.iter().fold([f64::INFINITY, f64::NEG_INFINITY], widen)
    }

    /// The types from the fittest down, by the rate that the evidence supports: the one nearest to 0 in the current
    /// interval, or else in the constant one. Among those that may be neutral, the rate less one standard error decides.
    pub fn ranking(&self) -> Vec<usize> {
        let key = |estimate: &Estimate| {
            let interval = if estimate.current_rate.is_some() {
                estimate.current_interval
            } else {
                estimate.interval
            };
            let cautious = estimate
                .current_rate
                .or(estimate.rate)
                .zip(interval[0])
                .map(|(rate, lower)| rate.midpoint(lower));
            [nearest_to_zero(interval), cautious.unwrap_or(f64::NEG_INFINITY)]
        };
        let mut keys: Vec<_> = self.0.types.iter().map(key).zip(0..).collect();
        keys.sort_by(|(a, _), (b, _)| b.partial_cmp(a).unwrap_or(std::cmp::Ordering::Equal));
        keys.into_iter().map(|(_, index)| index).collect()
    }

    /// Each group's trajectories, by their positions.
    pub(super) fn paths_by_group(&self) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); self.0.groups.len()];
        for (index, path) in self.0.trajectories.iter().enumerate() {
            groups[path.group].push(index);
        }
        groups
    }
}

impl TryFrom<Parts> for FitnessModel {
    type Error = Error;

    fn try_from(mut parts: Parts) -> Result<Self> {
        let Parts { reference, types, fit, groups, trajectories, .. } = &mut parts;
        check_distinct("type", types.iter().map(|estimate| estimate.name.as_str()))?;
        check_distinct("group", groups.iter().map(|group| group.name.as_str()))?;
        if !types.iter().any(|estimate| estimate.name == *reference) {
            return Err(Reason::UnknownName
                .error(format!("the reference {reference:?} is not among the types")));
        }
        fit.check()?;
        let cells =
            trajectories.iter().map(|path| path.times.len().saturating_mul(path.types.len()));
        Error::check_size(
            "cells in the trajectories",
            cells.fold(0, usize::saturating_add),
            MAX_CELLS,
        )?;
        trajectories.iter_mut().try_for_each(|path| complete(path, types, groups.len()))?;
        if !trajectories.is_sorted_by(|a, b| (a.class, a.group) < (b.class, b.group)) {
            return Err(Reason::Malformed
                .error("the trajectories must be in order of class, then of group"));
        }
        Error::check_positive("the generation time", &[parts.generation_time])?;
        Error::check_positive("the deviation between groups", parts.group_deviation.as_slice())?;
        Error::check_non_negative(
            "the wander",
            parts.wander.map(|wander| wander.variance).as_slice(),
        )?;
        if let Some(course) = &parts.course {
            course.check(parts.types.len(), parts.groups.len())?;
        }
        if let Some(drift) = &parts.drift {
            drift.check(&parts.trajectories)?;
        }
        Ok(Self(parts))
    }
}

/// Checks a trajectory, and gives it its rates.
fn complete(path: &mut Trajectory, types: &[Estimate], groups: usize) -> Result<()> {
    Error::check_size("times in a trajectory", path.times.len(), usize::MAX)?;
    Error::check_size("types in a trajectory", path.types.len(), usize::MAX)?;
    let in_order = path.times.is_sorted_by(|a, b| a < b) && path.types.is_sorted_by(|a, b| a < b);
    if !in_order || path.group >= groups || path.types[path.types.len() - 1] >= types.len() {
        return Err(Reason::Malformed.error(
            "a trajectory's times and types must rise, and its group and types must be listed in the model",
        ));
    }
    let listed = || path.types.iter().map(|&index| types[index].rate).collect();
    let rates = path.own_rates.clone().or_else(listed);
    path.rates =
        rates.ok_or_else(|| Reason::Malformed.error("a type in a trajectory has no rate"))?;
    Error::check_shape("the number of totals", path.times.len(), path.totals.len())?;
    Error::check_shape(
        "the number of log frequencies",
        path.types.len(),
        path.log_frequencies.len(),
    )?;
    Error::check_shape("the number of rates", path.types.len(), path.rates.len())?;
    let cells = path.times.len() * path.types.len();
    path.unknown.iter().try_for_each(|&cell| Error::check_index("an unknown cell", cell, cells))?;
    Error::check_finite("time", &path.times)?;
    Error::check_positive("total", &path.totals)?;
    Error::check_finite("log frequency", &path.log_frequencies)?;
    Error::check_finite("rate", &path.rates)
}
