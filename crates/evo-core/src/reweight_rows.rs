//! Selection in a block of populations side by side, one for each row.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::Table;
use crate::reweight::share;
use crate::simd::{Cell, LANES, ln_in_place, load, splat, store};

impl Table {
    /// Applies [`LogSimplex::reweight`](crate::LogSimplex::reweight) to every row of a block at once.
    ///
    /// Each type's line comes in as ln(abundance × fitness) and leaves as its share of the row, times the
    /// row's weight. `log_means` receives each row's log mean fitness, which is not finite at extinction.
    /// Both slices are as long as a line.
    pub fn reweight_rows(&mut self, row_weights: &[f64], log_means: &mut [f64]) {
        let mut totals = vec![0.0; log_means.len()];
        self.grow_rows(log_means, &mut totals);
        self.normalize_rows(row_weights, &totals);
        if self.lines() > 1 {
            ln_in_place(&mut totals);
            log_means.iter_mut().zip(totals).for_each(|(peak, rest)| *peak += rest);
        }
    }

    /// The first half of [`Self::reweight_rows`], for those who can spare its `ln`: each entry x becomes e^(x − peak).
    ///
    /// A row's mean fitness is e^peak × total. Its total is at least 1, if its peak is finite.
    #[doc(hidden)]
    pub fn grow_rows(&mut self, peaks: &mut [f64], totals: &mut [f64]) {
        let (peaks, totals) = (peaks.as_chunks_mut().0, totals.as_chunks_mut().0);
        dispatch!(Level::new(), simd => grow_rows(simd, self, peaks, totals));
    }

    /// The second half, after which each row adds up to its weight.
    #[doc(hidden)]
    pub fn normalize_rows(&mut self, row_weights: &[f64], totals: &[f64]) {
        let (weights, totals) = (row_weights.as_chunks().0, totals.as_chunks().0);
        dispatch!(Level::new(), simd => normalize_rows(simd, self, weights, totals));
    }

    /// Writes each row's largest entry, and at least the lowest float.
    #[doc(hidden)]
    #[inline(always)]
    pub fn find_peaks<S: Simd>(&self, simd: S, peaks: &mut [Cell]) {
        let (strips, rest) = peaks.as_chunks_mut::<4>();
        for (index, strip) in strips.iter_mut().enumerate() {
            self.find_peaks_of_strip(simd, 4 * index, strip);
        }
        for (index, cell) in (4 * strips.len()..).zip(rest) {
            self.find_peaks_of_strip(simd, index, std::array::from_mut(cell));
        }
    }

    #[inline(always)]
    fn find_peaks_of_strip<S: Simd, const N: usize>(
        &self,
        simd: S,
        first: usize,
        strip: &mut [Cell; N],
    ) {
        let mut peaks = [splat(simd, f64::MIN); N];
        let (cells, stride) = (self.values().as_chunks().0, self.stride() / LANES);
        for line in 0..self.lines() {
            for (peak, cell) in peaks.iter_mut().zip(&cells[line * stride + first..][..N]) {
                *peak = peak.max(load(simd, cell));
            }
        }
        for (cell, peak) in strip.iter_mut().zip(peaks) {
            store(peak, cell);
        }
    }
}

#[simd]
fn grow_rows<S: Simd>(simd: S, table: &mut Table, peaks: &mut [Cell], totals: &mut [Cell]) {
    let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
    if table.lines() == 1 {
        for ((cell, peak), total) in table.cells_mut(0).iter_mut().zip(peaks).zip(totals) {
            *peak = *cell;
            store(load(simd, cell).simd_gt(f64::NEG_INFINITY).select(one, zero), cell);
            *total = *cell;
        }
        return;
    }
    table.find_peaks(simd, peaks);
    totals.fill([0.0; LANES]);
    for line in 0..table.lines() {
        for ((cell, peak), total) in table.cells_mut(line).iter_mut().zip(&*peaks).zip(&mut *totals)
        {
            let share = share(load(simd, cell) - load(simd, peak));
            store(load(simd, total) + share, total);
            store(share, cell);
        }
    }
    let extinct = splat(simd, f64::NEG_INFINITY);
    for (peak, total) in peaks.iter_mut().zip(totals) {
        store(load(simd, total).simd_ge(one).select(load(simd, peak), extinct), peak);
    }
}

#[simd]
fn normalize_rows<S: Simd>(simd: S, table: &mut Table, weights: &[Cell], totals: &[Cell]) {
    let (stride, lines) = (table.stride() / LANES, table.lines());
    let cells = table.values_mut().as_chunks_mut().0;
    for (index, (weight, total)) in weights.iter().zip(totals).enumerate() {
        let scale = load(simd, weight) / load(simd, total).max(1.0);
        for line in 0..lines {
            let cell = &mut cells[line * stride + index];
            store(load(simd, cell) * scale, cell);
        }
    }
}
