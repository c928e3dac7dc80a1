//! The fitted model, which is also what a model file holds.

use evo_core::{Error, Reason, Result};

use super::constancy::RateChange;
use super::drift::Drift;
use super::estimate::Estimate;
use super::growth::{Growth, check_dispersion};
use super::noise::Noise;
use super::table::{MAX_CELLS, check_distinct};
use super::trajectory::Trajectory;
use super::wander::Wander;

/// Each type's constant fitness, and each group's frequencies under it. [`FitnessModel::fit`] makes one.
///
/// Read as inference, this is a multinomial logistic regression on time, with an intercept for each group.
#[doc(alias("MLR", "multinomial logistic regression"))]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Parts")
)]
pub struct FitnessModel(pub(super) Parts);

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Parts {
    pub reference: String,
    pub generation_time: f64,
    pub types: Vec<Estimate>,
    pub fit: Summary,
    pub wander: Option<Wander>,
    pub groups: Vec<Group>,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub group_deviation: Option<f64>,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub drift: Option<Drift>,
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

/// How well a model fits the counts that it came from.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Summary {
    /// The log probability of the counts, given the size of each sample.
    pub log_likelihood: f64,
    /// How many times more the counts vary than multinomial sampling allows, over all types. It is at least 1.
    pub dispersion: f64,
    /// Pearson's factor, where it was below 1. With very few degrees of freedom, it still widens the intervals.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub pearson: Option<f64>,
    /// How much the dispersion rests on. It is 0 where the dispersion was not estimated.
    pub degrees_of_freedom: f64,
    /// How the dispersion grows with the count, if it does. The intervals then rest on this, and not on the one factor.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub growth: Option<Growth>,
    /// The sum of the counts.
    pub observations: f64,
    /// The steps taken to the maximum.
    pub iterations: usize,
    /// Whether the maximum was reached.
    pub converged: bool,
    /// The clearest contradiction of a constant fitness, if there is one.
    pub change: Option<RateChange>,
}

impl FitnessModel {
    /// The name of the type whose rate is 0.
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

    /// The groups, in the order of the counts.
    pub fn groups(&self) -> &[Group] {
        &self.0.groups
    }

    /// How well the model fits.
    pub fn summary(&self) -> &Summary {
        &self.0.fit
    }

    /// How far fitness wandered in backtests. Without it, a forecast's band holds only if fitness stays constant.
    pub fn wander(&self) -> Option<&Wander> {
        self.0.wander.as_ref()
    }

    /// The same model, with bands that hold only if fitness stays constant.
    pub fn without_wander(self) -> Self {
        Self(Parts { wander: None, ..self.0 })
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

    /// The types from the fittest down. One with only a lower bound stands first, and one without any bound last.
    pub fn ranking(&self) -> Vec<usize> {
        let key = |index: usize| match &self.0.types[index] {
            Estimate { rate: Some(rate), .. } => (2, *rate),
            Estimate { interval: [Some(lower), _], .. } => (3, *lower),
            Estimate { interval: [_, Some(upper)], .. } => (1, *upper),
            _ => (0, 0.0),
        };
        let mut keys: Vec<_> = (0..self.0.types.len()).map(|index| (key(index), index)).collect();
        keys.sort_by(|(a, _), (b, _)| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
        keys.into_iter().map(|(_, index)| index).collect()
    }

    pub(super) fn noise(&self) -> Noise {
        let Summary { dispersion, pearson, degrees_of_freedom, growth, .. } = self.0.fit;
        Noise { pearson: pearson.unwrap_or(dispersion), degrees_of_freedom, growth }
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
        check_dispersion(fit.dispersion)?;
        Error::check_each(
            "Pearson's factor",
            fit.pearson.as_slice(),
            "from 0 to 1, at a dispersion of 1",
            |x| (0.0..=1.0).contains(&x) && fit.dispersion == 1.0,
        )?;
        fit.growth.iter().try_for_each(Growth::check)?;
        Error::check_non_negative("the degrees of freedom", &[fit.degrees_of_freedom])?;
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
    Error::check_finite("time", &path.times)?;
    Error::check_positive("total", &path.totals)?;
    Error::check_finite("log frequency", &path.log_frequencies)?;
    Error::check_finite("rate", &path.rates)
}
