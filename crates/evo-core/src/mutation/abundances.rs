//! A population that stays out of logs for as long as that provably loses nothing.

use std::borrow::Cow;
use std::f64::consts::LN_2;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::logs::{
    LIFT, TIER, apply_in_logs, finite_range, lift_all, lower_all, map_chunks, range_above,
};
use crate::simd::{Lanes, exp_of_non_positive, load, load_partial, splat, store};
use crate::{Error, LogSimplex, Mutation, Result, Simplex};

/// A population for long runs. It gives the results of a [`LogSimplex`], and saves most of its `exp` and `ln`.
///
/// It holds plain numbers while the rarest type, at the lowest fitness, is far from underflow. Before each step it
/// checks that, and changes to logs if it must. Read as inference, this is the scaled forward algorithm, made safe.
#[derive(Clone, Debug, PartialEq)]
pub struct Abundances(Form);

#[derive(Clone, Debug, PartialEq)]
enum Form {
    /// As selection leaves them, those above 0 lie from 1 to [`LIFT`].
    Plain {
        values: Vec<f64>,
        total: f64,
        just_selected: bool,
    },
    Logs(LogSimplex),
}

impl Abundances {
    /// A population with these frequencies.
    pub fn new(initial: &Simplex) -> Self {
        let values = initial.iter().map(|share| share * LIFT).collect();
        Self(Form::Plain { values, total: LIFT, just_selected: false })
    }

    /// The number of types.
    pub fn types(&self) -> usize {
        match &self.0 {
            Form::Plain { values, .. } => values.len(),
            Form::Logs(logs) => logs.len(),
        }
    }

    /// The frequencies. Those below the smallest float become 0.
    pub fn to_simplex(&self) -> Simplex {
        match &self.0 {
            Form::Plain { values, total, .. } => {
                Simplex(values.iter().map(|value| value / total).collect())
            }
            Form::Logs(logs) => logs.to_simplex(),
        }
    }

    /// The frequencies in logs.
    pub fn to_log(&self) -> Cow<'_, LogSimplex> {
        match &self.0 {
            Form::Plain { values, total, .. } => {
                let mut logs = values.clone();
                lower_all(&mut logs, -(total / LIFT).ln());
                Cow::Owned(LogSimplex(logs))
            }
            Form::Logs(logs) => Cow::Borrowed(logs),
        }
    }

    /// As [`LogSimplex::reweight`].
    pub fn reweight(&mut self, log_fitness: &[f64]) -> Result<f64> {
        Error::check_shape("the number of fitness values", self.types(), log_fitness.len())?;
        let (worst, best) = finite_range(log_fitness);
        let spread = (best - worst).max(0.0);
        self.leave_logs(spread);
        if let Form::Plain { values, total, just_selected } = &mut self.0 {
            let (rarest, commonest) = range_above(values, 0.0);
            let survives = |(&value, &log): (&f64, &f64)| value > 0.0 && log > f64::MIN;
            if log_ratio(commonest, rarest) + spread <= TIER
                && values.iter().zip(log_fitness).any(survives)
            {
                let scale = LIFT / commonest;
                let select = |start: usize, chunk: &mut [f64]| dispatch!(Level::new(), simd => select(simd, chunk, &log_fitness[start..], best, scale));
                let before = *total * scale;
                (*total, *just_selected) = (map_chunks(values, select, |a, b| a + b), true);
                return Ok(best + (*total / before).ln());
            }
        }
        self.in_logs().reweight(log_fitness)
    }

    /// As [`LogSimplex::mutate`].
    pub fn mutate(&mut self, mutation: &(impl Mutation + ?Sized)) -> Result<()> {
        Error::check_shape("the number of types in the mutation", self.types(), mutation.types())?;
        match self.take_selected() {
            Some(values) => mutation.offspring(values),
            None => self.in_logs().mutate(mutation)?,
        }
        Ok(())
    }

    /// Applies any linear map that keeps the abundances' sum, and keeps each at least 0.
    pub fn redistribute(&mut self, map: &dyn Fn(&mut [f64])) {
        match self.take_selected() {
            Some(values) => map(values),
            None => apply_in_logs(&mut self.in_logs().0, map),
        }
    }

    /// The plain numbers, if they are fresh from selection. Only then can no product with a float underflow.
    fn take_selected(&mut self) -> Option<&mut [f64]> {
        let Form::Plain { values, just_selected, .. } = &mut self.0 else { return None };
        std::mem::take(just_selected).then_some(values)
    }

    /// Waits for room to spare, so that the population does not change its form at every step.
    fn leave_logs(&mut self, fitness_spread: f64) {
        let Form::Logs(LogSimplex(logs)) = &mut self.0 else { return };
        let (bottom, top) = finite_range(logs);
        if top - bottom + fitness_spread <= TIER * 0.75 {
            lift_all(logs, top);
            let total = map_chunks(logs, |_, chunk| chunk.iter().sum(), |a: f64, b| a + b);
            self.0 = Form::Plain { values: std::mem::take(logs), total, just_selected: false };
        }
    }

    fn in_logs(&mut self) -> &mut LogSimplex {
        if let Form::Plain { .. } = self.0 {
            self.0 = Form::Logs(self.to_log().into_owned());
        }
        match &mut self.0 {
            Form::Logs(logs) => logs,
            Form::Plain { .. } => unreachable!("the form was just changed"),
        }
    }
}

/// An upper bound on ln(high / low), from their binary exponents.
fn log_ratio(high: f64, low: f64) -> f64 {
    let exponent = |value: f64| (value.to_bits() >> 52) as f64;
    (exponent(high) - exponent(low) + 1.0) * LN_2
}

/// Multiplies by `scale` × fitness / the best fitness, and returns the sum.
#[simd]
fn select<S: Simd>(simd: S, values: &mut [f64], log_fitness: &[f64], best: f64, scale: f64) -> f64 {
    #[inline(always)]
    fn selected<S: Simd>(
        values: Lanes<S>,
        log_fitness: Lanes<S>,
        best: f64,
        scale: f64,
    ) -> Lanes<S> {
        values * scale * exp_of_non_positive(log_fitness - best, -TIER)
    }
    let (fitness_cells, fitness_rest) = log_fitness[..values.len()].as_chunks();
    let (cells, rest) = values.as_chunks_mut();
    let mut total = splat(simd, 0.0);
    for (cell, fitness) in cells.iter_mut().zip(fitness_cells) {
        let survivors = selected(load(simd, cell), load(simd, fitness), best, scale);
        store(survivors, cell);
        total += survivors;
    }
    if !rest.is_empty() {
        let fitness = load_partial(simd, fitness_rest, best);
        let survivors = selected(load_partial(simd, rest, 0.0), fitness, best, scale);
        rest.copy_from_slice(&survivors.as_slice()[..rest.len()]);
        total += survivors;
    }
    total.reduce_sum()
}
