//! When and where the samples were taken.

use std::collections::BTreeMap;

use evo_core::{Error, Reason, Result};

use crate::chain::{Origin, Reading};
use crate::counts::MAX_GENERATIONS;

/// The most reads or gene copies of one locus in all the samples of one group.
pub const MAX_DEPTH: usize = 1 << 24;

/// One sample, which has a reading of every locus.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// The replicate. `None` is the population that founded all replicates, sampled when it did so.
    pub group: Option<usize>,
    /// In any unit.
    pub time: f64,
}

/// The samples of an experiment, in the order of each locus's readings.
#[derive(Clone, Debug)]
pub struct Design {
    samples: Vec<Sample>,
    generation_time: f64,
    pub(super) origins: Vec<Origin>,
    /// For each group, the places of its samples and of the founders'.
    groups: Vec<Vec<usize>>,
    /// The most generations from a group's start to its last sample.
    pub(super) span: f64,
}

impl Design {
    /// `generation_time` is in the unit of the samples' times.
    pub fn new(samples: Vec<Sample>, generation_time: f64) -> Result<Self> {
        Error::check_positive("the generation time", &[generation_time])?;
        let times: Vec<f64> = samples.iter().map(|sample| sample.time).collect();
        Error::check_finite("the time of sample", &times)?;
        let mut members: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
        for (at, sample) in samples.iter().enumerate() {
            members.entry(sample.group).or_default().push(at);
        }
        let founders = members.remove(&None).unwrap_or_default();
        let mut origins = vec![Origin { group: None, age: 0.0 }; samples.len()];
        for (&group, members) in &mut members {
            let all = members.iter().chain(&founders);
            let start = all.map(|&at| times[at]).fold(f64::INFINITY, f64::min);
            if founders.iter().any(|&at| times[at] > start) {
                return Err(
                    Reason::Malformed.error("the founders must be sampled first, at one time")
                );
            }
            for &at in &*members {
                origins[at] = Origin { group, age: (times[at] - start) / generation_time };
            }
            members.extend(&founders);
        }
        let span = origins.iter().map(|origin| origin.age).fold(0.0, f64::max);
        if span < 1.0 {
            return Err(Reason::TooLittleData.error(
                "no group has two samples that are a generation or more apart: check the times, the groups and the \
                 generation time",
            ));
        }
        Error::check_size("generations", span.round() as usize, MAX_GENERATIONS)?;
        Ok(Self {
            samples,
            generation_time,
            origins,
            groups: members.into_values().collect(),
            span,
        })
    }

    /// As they were given.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// In the unit of the samples' times.
    pub fn generation_time(&self) -> f64 {
        self.generation_time
    }

    /// The most generations from a group's start to its last sample.
    pub fn generations(&self) -> f64 {
        self.span
    }

    /// The number of replicates.
    pub fn groups(&self) -> usize {
        self.groups.len()
    }

    /// Fails unless the readings are those of whole loci, each count is within its depth, and no locus is too deep.
    pub fn check(&self, readings: &[Reading]) -> Result<()> {
        let whole = readings.len().next_multiple_of(self.samples.len());
        Error::check_shape("the number of readings", whole, readings.len())?;
        for &Reading { count, depth } in readings {
            Error::check_non_negative("a depth", &[depth])?;
            if !(0.0..=depth).contains(&count) {
                return Err(Error::value(
                    "a count",
                    count,
                    format!("from 0 to its depth, {depth}"),
                ));
            }
        }
        let deepest = readings.chunks(self.samples.len()).map(|locus| self.depth(locus));
        let deepest = deepest.fold(1.0, f64::max) as usize;
        Error::check_size("reads of one locus in one group", deepest, MAX_DEPTH)
    }

    /// The most reads of a locus in any group.
    pub(super) fn depth(&self, locus: &[Reading]) -> f64 {
        let of_group = |members: &Vec<usize>| members.iter().map(|&at| locus[at].depth).sum();
        self.groups.iter().map(of_group).fold(0.0, f64::max)
    }

    /// Whether both alleles are seen, and some group is seen at two times.
    pub(super) fn is_informative(&self, locus: &[Reading]) -> bool {
        let is_followed = |members: &Vec<usize>| {
            let seen = members.iter().filter(|&&at| locus[at].depth > 0.0);
            let mut ages = seen.map(|&at| self.origins[at].age);
            ages.next().is_some_and(|first| ages.any(|age| age != first))
        };
        locus.iter().any(|reading| reading.count > 0.0)
            && locus.iter().any(|reading| reading.count < reading.depth)
            && self.groups.iter().any(is_followed)
    }

    /// The variance of a rate per generation at a frequency of ½, with a group's reads spread evenly over time.
    pub(super) fn rate_variance(&self, size: f64, depth: f64) -> f64 {
        let drift = 4.0 / (size * self.span);
        let sampling = 48.0 / (depth * self.span.powi(2));
        (drift + sampling) / self.groups.len() as f64
    }
}
