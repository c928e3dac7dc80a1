//! The Wright-Fisher chain as a hidden Markov model.
//!
//! Generations are a whole number apart. A sample that falls between two of them sees the nearer one, moved on or
//! back by selection alone.

use std::ops::Range;
use std::sync::OnceLock;

use evo_core::simd::add_rows;
use evo_core::{LogSimplex, Result, log_add_exp, simd};
use statrs::function::gamma::ln_gamma;

use super::likelihood::{Moments, Sample};
use crate::counts::variance::logistic;

/// Up to this many gene copies, every count is a state.
const EVERY_COUNT: u64 = 1000;

/// The numbers of copies that the chain runs on.
///
/// In a large population, drift and sampling blur neighbouring counts together. States half a standard deviation apart
/// then give the same sums, and there are about √N of them. Near loss and fixation every count remains.
pub(super) struct States {
    size: f64,
    copies: Vec<f64>,
    log_odds: Vec<f64>,
    /// The log of how many counts each state stands for.
    log_widths: Vec<f64>,
    /// That, plus the log binomial coefficient.
    log_ways: Vec<f64>,
}

impl States {
    pub fn new(size: u64, largest_sample: f64) -> Self {
        let total = size as f64;
        let spacing = 0.5 / (1.0 + largest_sample / total).sqrt();
        let edge = spacing.powi(-2).ceil().max(30.0);
        let copies: Vec<f64> = if size <= EVERY_COUNT || 4.0 * edge > total {
            (0..=size).map(|count| count as f64).collect()
        } else {
            // Drift is even in the angle whose squared sine is the frequency.
            let angle = |copies: f64| (copies / total).sqrt().asin();
            let (first, span) = (angle(edge), angle(total - edge) - angle(edge));
            let steps = (span / (angle(edge + 0.5) - angle(edge - 0.5))).round();
            let inner = (0..=steps as usize)
                .map(|step| total * (first + span * step as f64 / steps).sin().powi(2));
            let outer = || (0..edge as usize).map(|count| count as f64);
            outer().chain(inner).chain(outer().rev().map(|count| total - count)).collect()
        };
        let widths = copies.array_windows().map(|[before, _, after]| ((after - before) / 2.0).ln());
        let log_widths: Vec<f64> = [0.0].into_iter().chain(widths).chain([0.0]).collect();
        let ways = |(count, width): (&f64, &f64)| {
            ln_gamma(total + 1.0) - ln_gamma(count + 1.0) - ln_gamma(total - count + 1.0) + width
        };
        Self {
            size: total,
            log_odds: copies.iter().map(|count| (count / (total - count)).ln()).collect(),
            log_ways: copies.iter().zip(&log_widths).map(ways).collect(),
            log_widths,
            copies,
        }
    }
}

/// The states that one state's offspring may be in, with their probabilities.
struct Row {
    states: Range<usize>,
    probabilities: Vec<f64>,
}

/// The chain at one log fitness. Probabilities below exp(−depth) are dropped, and a row is built when it is first needed.
pub(super) struct Chain<'a> {
    states: &'a States,
    selection: f64,
    depth: f64,
    rows: Vec<OnceLock<Row>>,
}

impl<'a> Chain<'a> {
    pub fn new(states: &'a States, selection: f64, depth: f64) -> Self {
        Self {
            states,
            selection,
            depth,
            rows: states.copies.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    fn row(&self, parent: usize) -> &Row {
        self.rows[parent].get_or_init(|| {
            let States { size, copies, log_odds, log_ways, .. } = self.states;
            let selected = log_odds[parent] + self.selection;
            if selected.is_infinite() {
                return Row { states: parent..parent + 1, probabilities: vec![1.0] };
            }
            let (log_second, log_first) =
                (-log_add_exp(0.0, -selected), -log_add_exp(0.0, selected));
            let log_probability = |state: usize| {
                log_ways[state] + copies[state] * log_second + (size - copies[state]) * log_first
            };
            let is_negligible = |state: &usize| log_probability(*state) < -self.depth;
            let middle = log_odds.partition_point(|&other| other < selected);
            let start = (0..middle).rfind(is_negligible).map_or(0, |state| state + 1);
            let end = (middle..copies.len()).find(is_negligible).unwrap_or(copies.len());
            let mut probabilities: Vec<f64> = (start..end).map(log_probability).collect();
            simd::exp_in_place(&mut probabilities);
            let scale = probabilities.iter().sum::<f64>().recip();
            probabilities.iter_mut().for_each(|probability| *probability *= scale);
            Row { states: start..end, probabilities }
        })
    }

    /// Applies a linear step to a population, once for each generation between two samples.
    fn between(
        &self,
        samples: [&Sample; 2],
        logs: &LogSimplex,
        step: impl Fn(&[f64], &mut [f64]),
    ) -> Result<LogSimplex> {
        let generations = (samples[1].age.round() - samples[0].age.round()) as usize;
        if generations == 0 {
            return Ok(logs.clone());
        }
        let (mut values, mut next) = (Vec::from(logs.to_simplex()), vec![0.0; logs.len()]);
        for _ in 0..generations {
            step(&values, &mut next);
            std::mem::swap(&mut values, &mut next);
        }
        simd::ln_in_place(&mut values);
        LogSimplex::from_log_weights(&values)
    }

    fn offspring(&self, parents: &[f64], offspring: &mut [f64]) {
        let negligible = (-self.depth).exp();
        offspring.fill(0.0);
        for (parent, &abundance) in
            parents.iter().enumerate().filter(|(_, abundance)| **abundance > negligible)
        {
            let Row { states, probabilities } = self.row(parent);
            add_rows(&mut offspring[states.clone()], [(abundance, &probabilities[..])]);
        }
    }

    fn expectation(&self, values: &[f64], expectations: &mut [f64]) {
        for (parent, expectation) in expectations.iter_mut().enumerate() {
            let Row { states, probabilities } = self.row(parent);
            *expectation = simd::dot(&values[states.clone()], probabilities);
        }
    }

    /// Each state's log odds at the time of a sample.
    fn log_odds_at(&self, sample: &Sample) -> impl Iterator<Item = f64> {
        let shift = self.selection * (sample.age - sample.age.round());
        self.states.log_odds.iter().map(move |log_odds| log_odds + shift)
    }

    fn observe(&self, sample: &Sample, population: &mut LogSimplex) -> Result<f64> {
        let fitness = |(log_odds, log): (f64, &f64)| {
            if log.is_finite() { sample.log_likelihood(log_odds) } else { 0.0 }
        };
        population.reweight(
            &self.log_odds_at(sample).zip(population.iter()).map(fitness).collect::<Vec<_>>(),
        )
    }

    /// The log likelihood from a uniform start. `visit` sees the filtered population at each sample.
    pub fn filter(&self, samples: &[Sample], mut visit: impl FnMut(&LogSimplex)) -> Result<f64> {
        let (mut population, mut log_likelihood) =
            (LogSimplex::from_log_weights(&self.states.log_widths)?, 0.0);
        for (at, sample) in samples.iter().enumerate() {
            let earlier = &samples[at.saturating_sub(1)];
            population =
                self.between([earlier, sample], &population, |from, to| self.offspring(from, to))?;
            log_likelihood += self.observe(sample, &mut population)?;
            visit(&population);
        }
        Ok(log_likelihood)
    }

    /// The log likelihood, and the frequency at each sample given them all.
    pub fn smooth(&self, samples: &[Sample]) -> Result<(f64, Vec<Moments>)> {
        let mut filtered = Vec::new();
        let log_likelihood =
            self.filter(samples, |population| filtered.push(population.clone()))?;
        let (mut future, mut moments) =
            (LogSimplex::from_log_weights(&vec![0.0; self.rows.len()])?, Vec::new());
        for (at, (sample, mut population)) in samples.iter().zip(filtered).enumerate().rev() {
            population.reweight(&future)?;
            let weights = population.to_simplex();
            let frequencies = || self.log_odds_at(sample).map(logistic).zip(weights.iter());
            let mean =
                frequencies().map(|(frequency, weight)| frequency * weight).sum::<f64>().min(1.0);
            let variance =
                frequencies().map(|(frequency, weight)| (frequency - mean).powi(2) * weight).sum();
            moments.push(Moments { mean, variance });
            self.observe(sample, &mut future)?;
            let earlier = &samples[at.saturating_sub(1)];
            future =
                self.between([earlier, sample], &future, |from, to| self.expectation(from, to))?;
        }
        moments.reverse();
        Ok((log_likelihood, moments))
    }
}
