//! Selection in a block of populations side by side, one for each row.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::Table;
use crate::reweight::share;
use crate::simd::{Cell, LANES, Lanes, ln, load, splat, store};

impl Table {
    /// Applies [`LogSimplex::reweight`](crate::LogSimplex::reweight) to every row of a block at once.
    ///
    /// Each type's line comes in as ln(abundance × fitness) and leaves as its share of the row, times the
    /// row's weight. `log_means` receives each row's log mean fitness, which is not finite at extinction.
    /// Both slices are as long as a line.
    pub fn reweight_rows(&mut self, row_weights: &[f64], log_means: &mut [f64]) {
        let (weights, log_means) = (row_weights.as_chunks().0, log_means.as_chunks_mut().0);
        dispatch!(Level::new(), simd => reweight_rows(simd, self, weights, log_means));
    }

    /// Writes each row's largest entry, and at least the lowest float.
    #[inline(always)]
    pub fn find_peaks<S: Simd>(&self, simd: S, peaks: &mut [Cell]) {
        self.fold_lines(
            splat(simd, f64::MIN),
            peaks,
            #[inline(always)]
            |peak, entry| peak.max(entry),
        );
    }

    #[inline(always)]
    fn fold_lines<S: Simd>(
        &self,
        start: Lanes<S>,
        results: &mut [Cell],
        step: impl Fn(Lanes<S>, Lanes<S>) -> Lanes<S> + Copy,
    ) {
        let (strips, rest) = results.as_chunks_mut::<4>();
        for (index, strip) in strips.iter_mut().enumerate() {
            self.fold_strip(start, 4 * index, strip, step);
        }
        for (index, cell) in (4 * strips.len()..).zip(rest) {
            self.fold_strip(start, index, std::array::from_mut(cell), step);
        }
    }

    #[inline(always)]
    fn fold_strip<S: Simd, const N: usize>(
        &self,
        start: Lanes<S>,
        first: usize,
        results: &mut [Cell; N],
        step: impl Fn(Lanes<S>, Lanes<S>) -> Lanes<S>,
    ) {
        let mut states = [start; N];
        for line in self.values().as_chunks().0.chunks_exact(self.stride() / LANES) {
            for (state, cell) in states.iter_mut().zip(&line[first..first + N]) {
                *state = step(*state, load(start.simd, cell));
            }
        }
        for (result, state) in results.iter_mut().zip(states) {
            store(state, result);
        }
    }
}

#[simd]
fn reweight_rows<S: Simd>(simd: S, table: &mut Table, weights: &[Cell], log_means: &mut [Cell]) {
    table.find_peaks(simd, log_means);
    for line in 0..table.lines() {
        for (cell, peak) in table.cells_mut(line).iter_mut().zip(&*log_means) {
            store(share(load(simd, cell) - load(simd, peak)), cell);
        }
    }
    let mut scales = vec![[0.0; LANES]; log_means.len()];
    table.fold_lines(
        splat(simd, 0.0),
        &mut scales,
        #[inline(always)]
        |total, share| total + share,
    );
    for ((log_mean, weight), scale) in log_means.iter_mut().zip(weights).zip(&mut scales) {
        let total = load(simd, scale);
        store(load(simd, log_mean) + ln(total), log_mean);
        // The largest share is 1, so a smaller total is an extinction.
        store(load(simd, weight) / total.max(1.0), scale);
    }
    for line in 0..table.lines() {
        for (cell, scale) in table.cells_mut(line).iter_mut().zip(&scales) {
            store(load(simd, cell) * load(simd, scale), cell);
        }
    }
}
