//! The log density of a block.

use std::array::from_fn;
use std::f64::consts::FRAC_1_SQRT_2;

use evo_core::simd::{Cell, LANES, Lanes, load, splat, store};
use evo_core::{Block, Likelihood, Table};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::Gaussian;
use super::missing::Completion;
use super::spread::{PANEL, first_panel};

impl Gaussian {
    /// Adds minus half the squared Mahalanobis distance and, if `normalized`, the log of the constant factor.
    pub(in crate::families) fn add_exponents(
        &self,
        block: &Block,
        normalized: bool,
        table: &mut Table,
    ) {
        let (level, columns) = (Level::new(), columns_of(block));
        if !self.is_dense() {
            return match block.may_have_missing() {
                true => {
                    dispatch!(level, simd => add_diagonal::<_, true>(simd, self, &columns, normalized, table))
                }
                false => {
                    dispatch!(level, simd => add_diagonal::<_, false>(simd, self, &columns, normalized, table))
                }
            };
        }
        let mut completion = Completion::of(self, block, None);
        for (index, mean) in self.means.iter().enumerate() {
            let spread = self.spread(index);
            let offset = if normalized { spread.log_normalizer() } else { 0.0 };
            let completed = completion.as_mut().map(|completion| completion.columns_for(index));
            let (columns, line) = (completed.as_ref().unwrap_or(&columns), table.cells_mut(index));
            dispatch!(level, simd => add_dense(simd, mean, spread.panels(), offset, columns, line));
        }
        completion
            .filter(|_| normalized)
            .inspect(|completion| completion.correct_normalizers(table));
    }

    /// The log of the constant factor alone, which differs between rows that miss different cells.
    pub(in crate::families) fn log_normalizers(&self, block: &Block) -> Table {
        let mut table = Table::new(self.types(), block.rows());
        table.fill_lines(
            &(0..self.types()).map(|index| self.spread(index).log_normalizer()).collect::<Vec<_>>(),
        );
        if self.is_dense() {
            Completion::of(self, block, None)
                .inspect(|completion| completion.correct_normalizers(&mut table));
            return table;
        }
        for column in (0..block.columns()).filter(|&column| block.summaries()[column].missing > 0) {
            for index in 0..self.types() {
                let own = self.spread(index).log_normalizers()[column];
                let rows = table.line_mut(index).iter_mut().zip(block.column(column));
                rows.for_each(|(log, value)| *log -= if value.is_nan() { own } else { 0.0 });
            }
        }
        table
    }
}

pub fn columns_of<'a>(block: &Block<'a>) -> Vec<&'a [Cell]> {
    (0..block.columns()).map(|column| block.cells(column)).collect()
}

/// Cells that the diagonal kernel works on at once.
const STRIP: usize = 4;

#[simd]
fn add_diagonal<S: Simd, const MISSING: bool>(
    simd: S,
    gaussian: &Gaussian,
    columns: &[&[Cell]],
    normalized: bool,
    table: &mut Table,
) {
    // For each type and column: z = slope × x + intercept, and the term is constant − z².
    let mut terms = Vec::with_capacity(gaussian.types() * columns.len());
    let mut offsets = Vec::with_capacity(gaussian.types());
    for (index, mean) in gaussian.means.iter().enumerate() {
        let (spread, scale) = (gaussian.spread(index), f64::from(normalized));
        let by_column = mean.iter().zip(spread.whitening()).zip(spread.log_normalizers());
        terms.extend(by_column.map(|((mean, whitening), log)| {
            let slope = whitening * FRAC_1_SQRT_2;
            [slope, -slope * mean, scale * log]
        }));
        offsets.push(if MISSING { 0.0 } else { scale * spread.log_normalizer() });
    }
    if let [column] = columns {
        for (index, (&term, &offset)) in terms.iter().zip(&offsets).enumerate() {
            for (cell, values) in table.cells_mut(index).iter_mut().zip(*column) {
                let square =
                    add_square::<S, MISSING>(splat(simd, -offset), load(simd, values), term);
                store(load(simd, cell) - square, cell);
            }
        }
        return;
    }
    let cells = columns[0].len();
    for first in (0..cells - cells % STRIP).step_by(STRIP) {
        add_strip::<S, STRIP, MISSING>(simd, &terms, &offsets, columns, first, table);
    }
    for first in cells - cells % STRIP..cells {
        add_strip::<S, 1, MISSING>(simd, &terms, &offsets, columns, first, table);
    }
}

#[inline(always)]
fn add_strip<S: Simd, const N: usize, const MISSING: bool>(
    simd: S,
    terms: &[[f64; 3]],
    offsets: &[f64],
    columns: &[&[Cell]],
    first: usize,
    table: &mut Table,
) {
    let (stride, cells) = (table.stride() / LANES, table.values_mut().as_chunks_mut().0);
    for (index, &offset) in offsets.iter().enumerate() {
        let terms = &terms[index * columns.len()..];
        let mut squares = [splat(simd, -offset); N];
        for (column, &term) in columns.iter().zip(terms) {
            for (square, cell) in squares.iter_mut().zip(&column[first..first + N]) {
                *square = add_square::<S, MISSING>(*square, load(simd, cell), term);
            }
        }
        for (cell, square) in cells[index * stride + first..][..N].iter_mut().zip(squares) {
            store(load(simd, cell) - square, cell);
        }
    }
}

#[inline(always)]
fn add_square<S: Simd, const MISSING: bool>(
    sum: Lanes<S>,
    values: Lanes<S>,
    [slope, intercept, constant]: [f64; 3],
) -> Lanes<S> {
    let z = values.mul_add(slope, intercept);
    if MISSING { z.is_nan().select(sum, z.mul_add(z, sum - constant)) } else { z.mul_add(z, sum) }
}

#[simd]
fn add_dense<S: Simd>(
    simd: S,
    mean: &[f64],
    panels: &[[f64; PANEL]],
    offset: f64,
    columns: &[&[Cell]],
    line: &mut [Cell],
) {
    match (mean.len(), first_panel(mean.len())) {
        (2, _) => add_small::<S, 2>(simd, mean, panels, offset, columns, line),
        (3, _) => add_small::<S, 3>(simd, mean, panels, offset, columns, line),
        (4, _) => add_small::<S, 4>(simd, mean, panels, offset, columns, line),
        (_, 1) => add_large::<S, 1>(simd, mean, panels, offset, columns, line),
        (_, 2) => add_large::<S, 2>(simd, mean, panels, offset, columns, line),
        (_, 3) => add_large::<S, 3>(simd, mean, panels, offset, columns, line),
        (_, 4) => add_large::<S, 4>(simd, mean, panels, offset, columns, line),
        (_, 5) => add_large::<S, 5>(simd, mean, panels, offset, columns, line),
        _ => add_large::<S, PANEL>(simd, mean, panels, offset, columns, line),
    }
}

/// Few columns, which stay in registers.
#[inline(always)]
fn add_small<S: Simd, const D: usize>(
    simd: S,
    mean: &[f64],
    panels: &[[f64; PANEL]],
    offset: f64,
    columns: &[&[Cell]],
    line: &mut [Cell],
) {
    // Copies, which the compiler knows that no store can change.
    let (mean, panel): ([f64; D], [_; D]) = (from_fn(|j| mean[j]), from_fn(|j| panels[j]));
    let columns: [&[Cell]; D] = from_fn(|j| &columns[j][..line.len()]);
    for (position, cell) in line.iter_mut().enumerate() {
        let zero = splat(simd, 0.0);
        let mut centred = [zero; D];
        for j in 0..D {
            centred[j] = load(simd, &columns[j][position]) - mean[j];
        }
        store(
            load(simd, cell) - finish_panel([zero; D], &panel, &centred, splat(simd, -offset)),
            cell,
        );
    }
}

/// The first panel has `FIRST` rows.
#[inline(always)]
fn add_large<S: Simd, const FIRST: usize>(
    simd: S,
    mean: &[f64],
    panels: &[[f64; PANEL]],
    offset: f64,
    columns: &[&[Cell]],
    line: &mut [Cell],
) {
    let zero = splat(simd, 0.0);
    let mut centred = vec![zero; mean.len()];
    for (position, cell) in line.iter_mut().enumerate() {
        for ((centred, column), &mean) in centred.iter_mut().zip(columns).zip(mean) {
            *centred = load(simd, &column[position]) - mean;
        }
        let mut squares = finish_panel([zero; FIRST], panels, &centred, splat(simd, -offset));
        let (mut rest, mut top) = (&panels[FIRST..], FIRST);
        while top < mean.len() {
            let mut whitened = [zero; PANEL];
            for (entries, deviation) in rest[..top].iter().zip(&centred[..top]) {
                for (z, &entry) in whitened.iter_mut().zip(entries) {
                    *z = deviation.mul_add(entry, *z);
                }
            }
            squares = finish_panel(whitened, &rest[top..], &centred[top..], squares);
            (rest, top) = (&rest[top + PANEL..], top + PANEL);
        }
        store(load(simd, cell) - squares, cell);
    }
}

/// Applies the triangle at the end of a panel, and adds the squares of the panel's whitened values.
#[inline(always)]
fn finish_panel<S: Simd, const N: usize>(
    mut whitened: [Lanes<S>; N],
    triangle: &[[f64; PANEL]],
    centred: &[Lanes<S>],
    mut squares: Lanes<S>,
) -> Lanes<S> {
    let (triangle, centred) = (&triangle[..N], &centred[..N]);
    for j in 0..N {
        for i in j..N {
            whitened[i] = centred[j].mul_add(triangle[j][i], whitened[i]);
        }
        squares = whitened[j].mul_add(whitened[j], squares);
    }
    squares
}
