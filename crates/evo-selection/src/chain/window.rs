//! A number for each state, of which only a run matters.

use std::ops::Range;

use evo_core::simd::{Cell, LANES, load, splat, store};
use fearless_simd::prelude::*;

/// The cells outside `live` count as 0, whatever they hold.
#[derive(Clone)]
pub(super) struct Window {
    pub cells: Vec<Cell>,
    pub live: Range<usize>,
}

impl Window {
    pub fn ones(cells: usize) -> Self {
        Self { cells: vec![[1.0; LANES]; cells], live: 0..cells }
    }

    pub fn reset(&mut self) {
        self.cells.fill([1.0; LANES]);
        self.live = 0..self.cells.len();
    }

    pub fn states(&self) -> Range<usize> {
        self.live.start * LANES..self.live.end * LANES
    }

    pub fn get(&self, state: usize) -> f64 {
        if self.states().contains(&state) { self.cells.as_flattened()[state] } else { 0.0 }
    }

    pub fn multiply(&mut self, other: &Self) {
        self.live = overlap(&self.live, &other.live);
        let states = self.states();
        let factors = &other.cells.as_flattened()[states.clone()];
        self.cells.as_flattened_mut()[states].iter_mut().zip(factors).for_each(|(x, y)| *x *= y);
    }

    /// Divides by the largest value, which it returns, and drops the ends that are then below `floor`.
    #[inline(always)]
    pub fn rescale<S: Simd>(&mut self, simd: S, floor: f64) -> f64 {
        let mut tops = splat(simd, 0.0);
        for cell in &self.cells[self.live.clone()] {
            tops = tops.max(load(simd, cell));
        }
        let top = tops.reduce_max();
        if top < f64::MIN_POSITIVE {
            self.live = 0..0;
            return 0.0;
        }
        while load(simd, &self.cells[self.live.start]).reduce_max() < floor * top {
            self.live.start += 1;
        }
        while load(simd, &self.cells[self.live.end - 1]).reduce_max() < floor * top {
            self.live.end -= 1;
        }
        let scale = top.recip();
        for cell in &mut self.cells[self.live.clone()] {
            store(load(simd, cell) * scale, cell);
        }
        top
    }
}

/// What two ranges share. If that is nothing, it still lies within the first.
#[inline(always)]
pub(super) fn overlap(first: &Range<usize>, second: &Range<usize>) -> Range<usize> {
    let start = second.start.clamp(first.start, first.end);
    start..second.end.clamp(start, first.end)
}
