//! Selection in a block of populations side by side, one for each row.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::reweight::share;
use crate::simd::{Cell, LANES, ln, load, splat, store};
use crate::{Block, Table};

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
fn reweight_rows<S: Simd>(simd: S, table: &mut Table, weights: &[Cell], log_means: &mut [Cell]) {
    const STRIP: usize = Block::ROWS / LANES;
    if table.lines() == 1 {
        return keep_the_only_type(simd, table.cells_mut(0), weights, log_means);
    }
    table.find_peaks(simd, log_means);
    let strips = weights.chunks(STRIP).zip(log_means.chunks_mut(STRIP));
    for (first, (weights, log_means)) in (0..).step_by(STRIP).zip(strips) {
        let mut totals = [splat(simd, 0.0); STRIP];
        for line in 0..table.lines() {
            let cells = table.cells_mut(line)[first..].iter_mut();
            for ((cell, peak), total) in cells.zip(&*log_means).zip(&mut totals) {
                let share = share(load(simd, cell) - load(simd, peak));
                *total += share;
                store(share, cell);
            }
        }
        for ((log_mean, weight), total) in log_means.iter_mut().zip(weights).zip(&mut totals) {
            store(load(simd, log_mean) + ln(*total), log_mean);
            // The largest share is 1, so a smaller total is an extinction.
            *total = load(simd, weight) / total.max(1.0);
        }
        for line in 0..table.lines() {
            for (cell, &scale) in table.cells_mut(line)[first..].iter_mut().zip(&totals) {
                store(load(simd, cell) * scale, cell);
            }
        }
    }
}

#[inline(always)]
fn keep_the_only_type<S: Simd>(
    simd: S,
    line: &mut [Cell],
    weights: &[Cell],
    log_means: &mut [Cell],
) {
    for ((cell, weight), log_mean) in line.iter_mut().zip(weights).zip(log_means) {
        *log_mean = *cell;
        let survives = load(simd, cell).simd_gt(f64::NEG_INFINITY);
        store(survives.select(load(simd, weight), splat(simd, 0.0)), cell);
    }
}
