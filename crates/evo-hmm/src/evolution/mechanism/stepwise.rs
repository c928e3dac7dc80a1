use std::ops::Range;

use evo_core::random::Random;
use evo_core::simd::{add, add_scaled, exp_in_place, ln_in_place};
use evo_core::{Error, Mutation, Result, parallel};
use fearless_simd::{Level, dispatch};
use rand::RngExt;

use super::{MAX_TYPES, check_probability, fidelity, join_logs};

/// The types lie on a ladder, and a mutation moves a few rungs. A step that would leave the ladder is not taken.
#[doc(alias("banded", "ladder", "random walk", "microsatellite"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Stepwise {
    bands: Vec<Band>,
    faithful: Vec<f64>,
    log_faithful: Vec<f64>,
}

/// One size of step: the parents that can take it, and the types of their offspring.
#[derive(Clone, Debug, PartialEq)]
struct Band {
    ends: [Range<usize>; 2],
    probability: f64,
}

impl Stepwise {
    /// With probability `rate`, an offspring is one rung up or down, each equally likely.
    pub fn new(types: usize, rate: f64) -> Result<Self> {
        check_probability("the mutation rate", rate)?;
        Self::with_steps(types, &[(-1, rate / 2.0), (1, rate / 2.0)])
    }

    /// Takes each size of step, negative for down, with its probability. The other offspring are faithful copies.
    pub fn with_steps(types: usize, steps: &[(isize, f64)]) -> Result<Self> {
        Error::check_size("types", types, MAX_TYPES)?;
        steps.iter().try_for_each(|step| check_probability("the probability of a step", step.1))?;
        let total = steps.iter().map(|step| step.1).sum();
        let unmoved = fidelity(total, steps.len())
            .ok_or_else(|| Error::value("the total probability of a step", total, "at most 1"))?;
        let (mut bands, mut faithful) = (Vec::new(), vec![unmoved; types]);
        for &(size, probability) in steps {
            let rungs = size.unsigned_abs().min(types);
            let (low, high) = (0..types - rungs, rungs..types);
            let blocked = if size > 0 { low.end..types } else { 0..rungs };
            faithful[blocked].iter_mut().for_each(|chance| *chance += probability);
            bands
                .push(Band { ends: if size > 0 { [low, high] } else { [high, low] }, probability });
        }
        let mut log_faithful = faithful.clone();
        ln_in_place(&mut log_faithful);
        Ok(Self { bands, faithful, log_faithful })
    }

    /// Each band's source, target and probability, read `backwards` from offspring to parent or not.
    fn flows(&self, backwards: bool) -> impl Iterator<Item = (Range<usize>, Range<usize>, f64)> {
        let (source, target) = (usize::from(backwards), usize::from(!backwards));
        let flow = move |band: &Band| {
            (band.ends[source].clone(), band.ends[target].clone(), band.probability)
        };
        self.bands.iter().map(flow)
    }

    fn apply(&self, values: &mut [f64], backwards: bool) {
        if values.len() != self.types() {
            return;
        }
        let before = values.to_vec();
        // A run of rungs stays in the nearest cache while every size of step adds to it.
        dispatch!(Level::new(), _ => for run in parallel::chunks(0..values.len(), 512) {
            let rungs = values[run.clone()].iter_mut().zip(&self.faithful[run.clone()]);
            rungs.for_each(|(value, chance)| *value *= chance);
            for (source, target, probability) in self.flows(backwards) {
                let [start, end] = [run.start, run.end].map(|rung| rung.clamp(target.start, target.end));
                let inflows = &before[source.start + start - target.start..];
                add_scaled(&mut values[start..end], probability, inflows);
            }
        });
    }

    /// The tails of a ladder span thousands of orders of magnitude, so each type gets a scale of its own.
    fn apply_in_logs(&self, logs: &mut [f64], backwards: bool) {
        if logs.len() != self.types() {
            return;
        }
        let before = logs.to_vec();
        add(logs, &self.log_faithful);
        let mut peaks: Vec<f64> = logs.iter().map(|log| log.max(f64::MIN)).collect();
        for (source, target, probability) in self.flows(backwards) {
            let log_probability = probability.ln();
            for (peak, log) in peaks[target].iter_mut().zip(&before[source]) {
                *peak = peak.max(log + log_probability);
            }
        }
        logs.iter_mut().zip(&peaks).for_each(|(log, peak)| *log -= peak);
        exp_in_place(logs);
        let mut inflows = Vec::with_capacity(logs.len());
        for (source, target, probability) in self.flows(backwards) {
            let log_probability = probability.ln();
            let terms = before[source].iter().zip(&peaks[target.clone()]);
            inflows.clear();
            inflows.extend(terms.map(|(log, peak)| log + log_probability - peak));
            exp_in_place(&mut inflows);
            add(&mut logs[target], &inflows);
        }
        join_logs(logs, &peaks);
    }
}

impl Mutation for Stepwise {
    fn types(&self) -> usize {
        self.faithful.len()
    }

    fn mutant(&self, parent: usize, rng: &mut Random) -> usize {
        let mut point: f64 = rng.random();
        for (source, target, probability) in self.flows(false) {
            point -= probability;
            if point < 0.0 {
                return if source.contains(&parent) {
                    parent - source.start + target.start
                } else {
                    parent
                };
            }
        }
        parent
    }

    fn offspring(&self, abundances: &mut [f64]) {
        self.apply(abundances, false);
    }

    fn expectation(&self, values: &mut [f64]) {
        self.apply(values, true);
    }

    fn offspring_in_logs(&self, log_abundances: &mut [f64]) {
        self.apply_in_logs(log_abundances, false);
    }

    fn expectation_in_logs(&self, log_values: &mut [f64]) {
        self.apply_in_logs(log_values, true);
    }
}
