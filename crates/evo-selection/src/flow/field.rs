//! The right-hand side of the equation, in the coordinates that are integrated.
//!
//! Without mutation these are the logs of the abundances, so that no type is lost or turns negative. With mutation
//! an absent type appears at once, which logs cannot follow. The coordinates are then the abundances themselves,
//! and after them the growth of the population.

use evo_core::simd::{Cell, dot_in_lanes, exp_of_non_positive, load, splat, store};
use evo_core::{Error, Result, Simplex, Table};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{Flow, Rates, Timing};
use crate::combine::combine;

/// A type with a smaller log share changes no payoff, and leaving it out saves its column of the product.
const UNFELT: f64 = -50.0;

const UNDERFLOW: f64 = -708.0;

/// The growth coordinate starts each step here, so that its relative error is the absolute error of the growth.
const GROWTH_ORIGIN: f64 = 1.0;

/// A [`Flow`] with room to evaluate it.
pub(super) struct Field<'a> {
    pub(super) flow: &'a Flow<'a>,
    /// The point that is evaluated or read.
    pub(super) point: Table,
    shares: Table,
    mutants: Vec<f64>,
}

impl<'a> Field<'a> {
    pub(super) fn at(flow: &'a Flow<'a>, frequencies: &Simplex) -> Result<Self> {
        let types = flow.types;
        Error::check_shape("the number of frequencies", types, frequencies.len())?;
        let width = types + usize::from(flow.mutation.is_some());
        let mut point = Table::new(1, width);
        let line = point.line_mut(0);
        if flow.mutation.is_some() {
            line[..types].copy_from_slice(frequencies);
            line[types] = GROWTH_ORIGIN;
        } else {
            line.fill(f64::NEG_INFINITY);
            line[..types].copy_from_slice(&frequencies.to_log());
        }
        let mut shares = Table::new(1, width);
        shares.line_mut(0)[..types].copy_from_slice(frequencies);
        Ok(Self { flow, point, shares, mutants: Vec::new() })
    }

    pub(super) fn in_logs(&self) -> bool {
        self.flow.mutation.is_none()
    }

    /// The frequencies that [`Self::read`] found.
    pub(super) fn frequencies(&self) -> &[f64] {
        &self.shares.line(0)[..self.flow.types]
    }

    /// Finds the frequencies at the point, and returns the log growth that it holds.
    #[inline(always)]
    pub(super) fn read<S: Simd>(&mut self, simd: S) -> f64 {
        let (peak, total) = self.weigh(simd, UNDERFLOW);
        scale(simd, self.shares.cells_mut(0), total.recip());
        if self.in_logs() {
            peak + total.ln()
        } else {
            self.point.line(0)[self.flow.types] - GROWTH_ORIGIN
        }
    }

    /// Takes the log growth out of the point, and returns it.
    #[inline(always)]
    pub(super) fn normalize<S: Simd>(&mut self, simd: S) -> f64 {
        let growth = self.read(simd);
        if self.in_logs() {
            self.point.line_mut(0).iter_mut().for_each(|log| *log -= growth);
        } else {
            self.point.line_mut(0).copy_from_slice(self.shares.line(0));
            self.point.line_mut(0)[self.flow.types] = GROWTH_ORIGIN;
        }
        growth
    }

    /// Sets the shares to the abundances at the point, over e^peak. Returns the peak and their total.
    #[inline(always)]
    fn weigh<S: Simd>(&mut self, simd: S, floor: f64) -> (f64, f64) {
        if !self.in_logs() {
            let shares = &mut self.shares.line_mut(0)[..self.flow.types];
            shares.iter_mut().zip(self.point.line(0)).for_each(|(share, x)| *share = x.max(0.0));
            return (0.0, shares.iter().sum());
        }
        let mut peaks = splat(simd, f64::MIN);
        for cell in self.point.cells(0) {
            peaks = peaks.max(load(simd, cell));
        }
        let (peak, mut total) = (peaks.reduce_max(), splat(simd, 0.0));
        for (share, cell) in self.shares.cells_mut(0).iter_mut().zip(self.point.cells(0)) {
            let weight = exp_of_non_positive(load(simd, cell) - peak, floor);
            total += weight;
            store(weight, share);
        }
        (peak, total.reduce_sum())
    }
}

/// The derivative of the coordinates at the field's point.
#[simd]
pub(super) fn derive<S: Simd>(simd: S, field: &mut Field, slope: &mut [Cell]) -> Result<()> {
    let (flow, types) = (field.flow, field.flow.types);
    let floor = if matches!(flow.rates, Rates::Game(_)) { UNFELT } else { UNDERFLOW };
    let (_, total) = field.weigh(simd, floor);
    let shares = &mut field.shares.line_mut(0)[..types];
    match &flow.rates {
        Rates::Constant(rates) => slope.as_flattened_mut()[..types].copy_from_slice(rates),
        Rates::Game(columns) => {
            let slope = &mut slope[..columns.cells(0).len()];
            combine(simd, columns, shares, slope);
            scale(simd, slope, total.recip());
        }
        Rates::Function(function) => {
            // A step that is far too long can reach such a point, and is then rejected.
            if !total.is_normal() {
                slope.as_flattened_mut()[..types].fill(f64::NAN);
                return Ok(());
            }
            let rates = function(&shares.iter().map(|share| share / total).collect::<Vec<f64>>());
            Error::check_shape("the number of growth rates", types, rates.len())?;
            Error::check_finite("the growth rate of type", &rates)?;
            slope.as_flattened_mut()[..types].copy_from_slice(&rates);
        }
    }
    let Some((mutation, timing)) = flow.mutation else { return Ok(()) };
    let (rates, growth) = slope.as_flattened_mut().split_at_mut(types);
    let mean = dot_in_lanes(simd, shares, rates) / total;
    let (per_birth, steady) = match timing {
        Timing::AtBirth => (1.0, flow.lowest.max(0.0)),
        Timing::AtRate(rate) => (0.0, rate),
    };
    if let (Rates::Function(_), Timing::AtBirth) = (&flow.rates, timing) {
        let requirement =
            "at least 0 when offspring mutate at birth; add a baseline, or mutate at a steady rate";
        Error::check_each("the growth rate of type", rates, requirement, |rate| rate >= 0.0)?;
    }
    let exposed = |(share, rate): (&f64, &f64)| share * (per_birth * rate + steady);
    field.mutants.clear();
    field.mutants.extend(shares.iter().zip(&*rates).map(exposed));
    mutation.offspring(&mut field.mutants);
    for ((rate, share), arriving) in rates.iter_mut().zip(&*shares).zip(&field.mutants) {
        *rate = share * (*rate - mean) + (arriving - exposed((share, rate)));
    }
    growth[0] = mean;
    Ok(())
}

pub(super) fn velocity(flow: &Flow, frequencies: &Simplex) -> Result<Vec<f64>> {
    let mut field = Field::at(flow, frequencies)?;
    let mut slope = Table::new(1, field.point.rows());
    dispatch!(Level::new(), simd => derive(simd, &mut field, slope.cells_mut(0)))?;
    let slope = &slope.line(0)[..flow.types];
    if !field.in_logs() {
        return Ok(slope.to_vec());
    }
    let mean = frequencies.mean(slope)?;
    Ok(frequencies.iter().zip(slope).map(|(share, rate)| share * (rate - mean)).collect())
}

#[inline(always)]
fn scale<S: Simd>(simd: S, cells: &mut [Cell], factor: f64) {
    for cell in cells {
        store(load(simd, cell) * factor, cell);
    }
}
