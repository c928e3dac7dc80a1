//! Adaptive steps of Dormand and Prince's eighth-order method, and the polynomial between their ends.

use evo_core::simd::{load, splat};
use evo_core::{Reason, Result, Simplex, Table};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::field::{Field, derive};
use super::tableau::{DENSE, END, ERRORS, STAGES, WEIGHTS};
use super::{Flow, FlowOptions};
use crate::combine::combine;

/// With mutation, a frequency is followed to relative accuracy down to this.
const SMALLEST_FOLLOWED: f64 = 1e-100;

/// A population that moves along a [`Flow`].
pub struct Orbit<'a> {
    field: Field<'a>,
    span: FlowOptions,
    /// The point at which the present step begins, and then the slope at each of its stages.
    lines: Table,
    /// The point at which it ends.
    end: Vec<f64>,
    errors: Table,
    start_time: f64,
    step: f64,
    next_step: f64,
    can_interpolate: bool,
    /// The log growth from the last reading to the beginning of the step.
    unreported: f64,
    interval: usize,
}

impl<'a> Orbit<'a> {
    pub(super) fn new(flow: &'a Flow<'a>, initial: &Simplex, span: FlowOptions) -> Result<Self> {
        let mut field = Field::at(flow, initial)?;
        let width = field.point.rows();
        let mut lines = Table::new(1 + STAGES, width);
        dispatch!(Level::new(), simd => derive(simd, &mut field, lines.cells_mut(1 + END)))?;
        let fastest = lines.line(1 + END).iter().fold(flow.range, |top, rate| top.max(rate.abs()));
        Ok(Self {
            end: field.point.line(0).to_vec(),
            field,
            span,
            lines,
            errors: Table::new(ERRORS.len(), width),
            start_time: 0.0,
            step: 0.0,
            next_step: (0.1 / fastest).min(span.duration),
            can_interpolate: false,
            unreported: 0.0,
            interval: 0,
        })
    }

    /// Moves to the end of the next interval, and returns the log of the growth in it, or `None` after the last.
    pub fn advance(&mut self) -> Result<Option<f64>> {
        if self.interval == self.span.intervals {
            return Ok(None);
        }
        let before = self.time();
        self.interval += 1;
        let growth = dispatch!(Level::new(), simd => move_to_time(simd, self))?;
        Ok(Some(growth + self.field.flow.lowest * (self.time() - before)))
    }

    /// The present time.
    pub fn time(&self) -> f64 {
        self.span.time(self.interval)
    }

    /// The present frequencies.
    pub fn frequencies(&self) -> &[f64] {
        self.field.frequencies()
    }

    /// Sets the field's point to the beginning of the step plus a weighted sum of the slopes.
    #[inline(always)]
    fn move_by<S: Simd>(&mut self, simd: S, weights: &[f64]) {
        let mut scaled = [1.0; 1 + STAGES];
        scaled[1..]
            .iter_mut()
            .zip(weights)
            .for_each(|(scaled, weight)| *scaled = self.step * weight);
        combine(simd, &self.lines, &scaled[..=weights.len()], self.field.point.cells_mut(0));
    }

    #[inline(always)]
    fn stage<S: Simd>(&mut self, simd: S, stage: usize) -> Result<()> {
        self.move_by(simd, WEIGHTS[stage]);
        derive(simd, &mut self.field, self.lines.cells_mut(1 + stage))
    }

    /// The estimated error of the step that ends at the field's point, over the tolerance.
    #[inline(always)]
    fn error<S: Simd>(&mut self, simd: S) -> f64 {
        let mut worst = [0.0; 2];
        for (index, weights) in ERRORS.iter().enumerate() {
            combine(simd, &self.lines, weights, self.errors.cells_mut(index));
            let (mut largest, mut total) = (splat(simd, 0.0), splat(simd, 0.0));
            let ends = self.lines.cells(0).iter().zip(self.field.point.cells(0));
            for (error, (start, end)) in self.errors.cells(index).iter().zip(ends) {
                let mut error = load(simd, error).abs();
                if !self.field.in_logs() {
                    error /= load(simd, start).max(load(simd, end)) + SMALLEST_FOLLOWED;
                }
                (largest, total) = (largest.max(error), total + error);
            }
            if !total.reduce_sum().is_finite() {
                return f64::INFINITY;
            }
            worst[index] = largest.reduce_max() * self.step / self.span.tolerance;
        }
        let [fifth, third] = worst;
        if fifth == 0.0 { 0.0 } else { fifth / (1.0 + (0.1 * third / fifth).powi(2)).sqrt() }
    }
}

#[simd]
fn move_to_time<S: Simd>(simd: S, orbit: &mut Orbit) -> Result<f64> {
    let time = orbit.time();
    while orbit.start_time + orbit.step < time {
        take_step(simd, orbit)?;
    }
    if orbit.step == 0.0 {
        orbit.field.read(simd);
        return Ok(0.0);
    }
    if !std::mem::replace(&mut orbit.can_interpolate, true) {
        for stage in END + 1..STAGES {
            orbit.stage(simd, stage)?;
        }
    }
    let fraction = (time - orbit.start_time) / orbit.step;
    let mut weights = [0.0; STAGES];
    for (power, row) in DENSE.iter().enumerate().rev() {
        let factor = if power % 2 == 0 { fraction } else { 1.0 - fraction };
        weights.iter_mut().zip(row).for_each(|(weight, term)| *weight = (*weight + term) * factor);
    }
    orbit.move_by(simd, &weights);
    let growth = orbit.field.read(simd);
    Ok(std::mem::replace(&mut orbit.unreported, -growth) + growth)
}

#[simd]
fn take_step<S: Simd>(simd: S, orbit: &mut Orbit) -> Result<()> {
    orbit.start_time += orbit.step;
    orbit.field.point.line_mut(0).copy_from_slice(&orbit.end);
    orbit.unreported += orbit.field.normalize(simd);
    orbit.lines.line_mut(0).copy_from_slice(orbit.field.point.line(0));
    let stride = orbit.lines.stride();
    orbit.lines.values_mut().copy_within((1 + END) * stride..(2 + END) * stride, stride);
    orbit.can_interpolate = false;
    let mut most_growth = 6.0;
    loop {
        orbit.step = orbit.next_step;
        if orbit.start_time + orbit.step <= orbit.start_time {
            return Err(Reason::NoConvergence.error(format!(
                "the growth rates change too abruptly to be followed past time {}",
                orbit.start_time
            )));
        }
        for stage in 1..END {
            orbit.stage(simd, stage)?;
        }
        orbit.move_by(simd, WEIGHTS[END]);
        let error = orbit.error(simd);
        orbit.next_step *= (0.9 / error.sqrt().sqrt().sqrt()).clamp(0.2, most_growth);
        if error <= 1.0 {
            orbit.end.copy_from_slice(orbit.field.point.line(0));
            return derive(simd, &mut orbit.field, orbit.lines.cells_mut(1 + END));
        }
        most_growth = 1.0;
    }
}
