//! The backward pass: the likelihood of all later samples, for each state.

use evo_core::simd::{self, Cell, LANES, exp_of_non_positive, load, splat, store};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::schedule::{Family, Look};
use super::window::Window;
use super::{Chain, Grid, LOG_ZERO, LOWEST_LOG, Reading};

/// The working memory of a pass, which holds its result too.
pub(crate) struct Pass {
    /// The likelihood of each state, over exp(`log_scale`).
    pub(super) values: Window,
    spare: Window,
    /// The product of a family's lineages so far.
    product: Window,
    logs: Vec<Cell>,
    log_scale: f64,
    /// The least that a sample left of the largest value.
    least_overlap: f64,
    /// If wanted, the values at each stop, from the last to the first.
    pub(super) trail: Option<Vec<Visit>>,
}

pub(super) struct Visit {
    /// With the stop's own samples.
    pub here: Window,
    /// The same, carried back to the stop before.
    pub carried: Window,
}

impl Pass {
    pub fn new(grid: &Grid) -> Self {
        let ones = Window::ones(grid.states.copies.len() / LANES);
        Self {
            logs: ones.cells.clone(),
            values: ones.clone(),
            spare: ones.clone(),
            product: ones,
            log_scale: 0.0,
            least_overlap: 1.0,
            trail: None,
        }
    }

    /// The likelihood of the family for a distribution of its start, over a factor that is the same for all.
    pub fn mean(&self, start: &[f64]) -> f64 {
        let states = self.values.states();
        simd::dot(&self.values.cells.as_flattened()[states.clone()], &start[states])
    }

    /// Without the binomial coefficients.
    pub fn log_likelihood(&self, start: &[f64]) -> f64 {
        self.log_scale + self.mean(start).ln()
    }

    /// How far into the tails, in logs, the most surprising sample reached.
    pub fn surprise(&self) -> f64 {
        -self.least_overlap.ln()
    }

    #[inline(always)]
    fn rescale<S: Simd>(&mut self, simd: S, floor: f64) {
        let top = self.values.rescale(simd, floor);
        self.log_scale += top.ln();
        self.least_overlap = self.least_overlap.min(top);
    }
}

impl Chain {
    /// Runs one family back to its first sample. `readings` has one for each origin of the grid.
    pub fn run(&self, family: usize, readings: &[Reading], pass: &mut Pass) {
        let family = &self.grid.schedule.families[family];
        dispatch!(Level::new(), simd => run(simd, self, family, readings, pass));
    }

    /// Multiplies in a stop's samples, and says whether it has any.
    #[inline(always)]
    fn observe<S: Simd>(
        &self,
        simd: S,
        looks: &[Look],
        readings: &[Reading],
        pass: &mut Pass,
    ) -> bool {
        /// Smaller values have lost their digits, and must not set the scale.
        const SMALLEST: f64 = 1e-300;
        /// Far above `LOG_ZERO`, so that a sample which no state can give leaves nothing.
        const LOWEST_POSSIBLE: f64 = LOG_ZERO * 1e-100;
        let live = pass.values.live.clone();
        let logs = &mut pass.logs[live.clone()];
        let mut is_seen = false;
        for look in looks {
            let Reading { count, depth } = readings[look.sample];
            if depth == 0.0 {
                continue;
            }
            for (log, [allele, other]) in logs.iter_mut().zip(&self.views[look.lag].0[live.clone()])
            {
                let before = if is_seen { load(simd, log) } else { splat(simd, 0.0) };
                let with_others = load(simd, other).mul_add(depth - count, before);
                store(load(simd, allele).mul_add(count, with_others), log);
            }
            is_seen = true;
        }
        if !is_seen {
            return false;
        }
        let values = &mut pass.values.cells[live];
        let impossible = splat(simd, f64::NEG_INFINITY);
        let mut tops = splat(simd, LOWEST_POSSIBLE);
        for (log, value) in logs.iter_mut().zip(&*values) {
            let masked = load(simd, value).simd_gt(SMALLEST).select(load(simd, log), impossible);
            tops = tops.max(masked);
            store(masked, log);
        }
        let top = tops.reduce_max();
        for (log, value) in logs.iter().zip(values) {
            store(
                load(simd, value) * exp_of_non_positive(load(simd, log) - top, LOWEST_LOG),
                value,
            );
        }
        pass.log_scale += top;
        pass.rescale(simd, self.floor);
        true
    }

    #[inline(always)]
    fn carry<S: Simd>(&self, simd: S, leg: usize, pass: &mut Pass) {
        for (done, transitions) in self.leg(leg).rev().enumerate() {
            if done > 0 {
                pass.rescale(simd, self.floor);
            }
            transitions.expect(simd, &pass.values, &mut pass.spare);
            std::mem::swap(&mut pass.values, &mut pass.spare);
        }
    }
}

impl Family {
    /// The stops of a lineage that come before its start: on its own, it starts at its first sample that is not missing.
    #[inline(always)]
    pub(super) fn skipped(&self, lineage: usize, readings: &[Reading]) -> usize {
        let is_seen = |look: &Look| readings[look.sample].depth > 0.0;
        let first = self.lineages[lineage].iter().position(|stop| stop.looks.iter().any(is_seen));
        first.filter(|_| self.founders.is_empty()).unwrap_or(0)
    }
}

#[simd]
fn run<S: Simd>(simd: S, chain: &Chain, family: &Family, readings: &[Reading], pass: &mut Pass) {
    pass.log_scale = 0.0;
    pass.least_overlap = 1.0;
    let has_founders = !family.founders.is_empty();
    for (lineage, stops) in family.lineages.iter().enumerate() {
        pass.values.reset();
        let mut is_seen = false;
        for (at, stop) in stops[family.skipped(lineage, readings)..].iter().enumerate().rev() {
            is_seen |= chain.observe(simd, &stop.looks, readings, pass);
            let here = pass.trail.is_some().then(|| pass.values.clone());
            if is_seen && (at > 0 || has_founders) {
                chain.carry(simd, stop.leg, pass);
            }
            if let Some((trail, here)) = pass.trail.as_mut().zip(here) {
                trail.push(Visit { here, carried: pass.values.clone() });
            }
        }
        if lineage > 0 {
            pass.values.multiply(&pass.product);
            pass.rescale(simd, chain.floor);
        }
        if lineage + 1 < family.lineages.len() {
            std::mem::swap(&mut pass.values, &mut pass.product);
        }
    }
    chain.observe(simd, &family.founders, readings, pass);
}
