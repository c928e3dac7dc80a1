//! The pass with one reweight step for all collectives, whose likelihoods are then mixed and multiplied as they are.

use std::f64::consts::LN_2;

use evo_core::simd::{Cell, LANES, Lanes, ln_in_place, load, splat, store};
use evo_core::{Block, StochasticMatrix, Table};
use fearless_simd::{Level, dispatch, f64x4, prelude::*};
use fearless_simd_macros::simd;

use super::pass::{Method, Slot};

/// Added to each collective's relative likelihood of a row. It exceeds all that the reweight step drops.
const FLOOR: f64 = 1e-200;

/// While no posterior over a likelihood exceeds this, the floor has changed no posterior by more than 1e-50.
const LARGEST_SAFE_RATIO: f64 = 1e150;

/// The lines that are made at once, in registers.
const TILE: usize = 4;

pub(super) struct Fast<'a> {
    compositions: &'a StochasticMatrix,
    upwards: Vec<[f64; TILE]>,
    downwards: Vec<[f64; TILE]>,
    /// For each collective and type, the sum over the rows of posterior / likelihood × the type's likelihood.
    ratios: Vec<f64>,
    peaks: [f64; Block::ROWS],
    totals: [f64; Block::ROWS],
    /// For each group of a block, the product of its likelihoods in a tile of collectives.
    mantissas: Vec<[f64; TILE]>,
    exponents: Vec<[f64; TILE]>,
    /// Each row's posterior of a tile of collectives, with room for a cell that starts at the end.
    posteriors: Table,
}

impl<'a> Fast<'a> {
    pub fn new(compositions: &'a StochasticMatrix) -> Self {
        let (collectives, types) = (compositions.rows().len(), compositions.columns());
        Self {
            compositions,
            upwards: in_tiles(collectives, types, |collective, index| {
                compositions[collective][index]
            }),
            downwards: in_tiles(types, collectives, |index, collective| {
                compositions[collective][index]
            }),
            ratios: vec![0.0; collectives * types],
            peaks: [0.0; _],
            totals: [0.0; _],
            exponents: Vec::new(),
            posteriors: Table::new(TILE, Block::ROWS + LANES),
            mantissas: Vec::new(),
        }
    }
}

impl Method for Fast<'_> {
    fn ascend(&mut self, slot: &mut Slot, weights: &[f64], groups: &mut Table, common: &mut [f64]) {
        let level = Level::new();
        // A row's scale cancels on the way down, so its shares need not add up to 1.
        slot.types.grow_rows(&mut self.peaks[..weights.len()], &mut self.totals[..weights.len()]);
        (0..slot.types.lines())
            .for_each(|index| slot.types.line_mut(index)[slot.rows.len()..].fill(0.0));
        slot.collectives.reshape(groups.lines(), weights.len());
        dispatch!(level, simd => mix::<_, false>(simd, &self.upwards, &slot.types, &mut slot.collectives));
        for first in (0..groups.lines()).step_by(TILE) {
            dispatch!(level, simd => multiply_rows(simd, self, slot, first, common));
            ln_in_place(self.mantissas.as_flattened_mut());
            for line in 0..TILE.min(groups.lines() - first) {
                let sums = groups.line_mut(first + line)[slot.first_group..].iter_mut();
                for ((sum, logs), exponents) in sums.zip(&self.mantissas).zip(&self.exponents) {
                    *sum += logs[line] + exponents[line] * LN_2;
                }
            }
        }
    }

    fn descend(&mut self, slot: &mut Slot, _: &[f64], groups: &Table) {
        let level = Level::new();
        for first in (0..groups.lines()).step_by(TILE) {
            dispatch!(level, simd => divide_posteriors(simd, slot, groups, first, &mut self.posteriors));
        }
        slot.collectives.add_products(&slot.types, &mut self.ratios);
        dispatch!(level, simd => mix::<_, true>(simd, &self.downwards, &slot.collectives, &mut slot.types));
    }

    fn finish(self) -> Option<Vec<f64>> {
        let shares = self.compositions.rows().iter().flat_map(|row| row.iter());
        let is_safe = self.ratios.iter().all(|&ratio| ratio < LARGEST_SAFE_RATIO);
        is_safe
            .then(|| self.ratios.iter().zip(shares).map(|(ratio, share)| ratio * share).collect())
    }
}

/// A matrix as [`mix`] reads it: for each tile of outputs, the coefficients of each input.
fn in_tiles(
    outputs: usize,
    inputs: usize,
    entry: impl Fn(usize, usize) -> f64,
) -> Vec<[f64; TILE]> {
    let tile = |first: usize, input| {
        std::array::from_fn(|line| entry((first + line).min(outputs - 1), input))
    };
    (0..outputs)
        .step_by(TILE)
        .flat_map(|first| (0..inputs).map(move |input| tile(first, input)))
        .collect()
}

/// A tile of a table's lines. Those past its end repeat the last.
#[inline(always)]
fn tile_of_lines(table: &Table, first: usize) -> [&[f64]; TILE] {
    std::array::from_fn(|line| table.line((first + line).min(table.lines() - 1)))
}

/// Multiplies each group's likelihoods as mantissas and powers of two, so that a group costs one `ln`.
#[simd]
fn multiply_rows<S: Simd>(simd: S, fast: &mut Fast, slot: &Slot, first: usize, common: &mut [f64]) {
    const TWO_TO_52: f64 = (1u64 << 52) as f64;
    let peaks = &fast.peaks[..slot.rows.len()];
    let [a, b, c, d] = tile_of_lines(&slot.collectives, first);
    let [a, b, c, d] = [&a[..peaks.len()], &b[..peaks.len()], &c[..peaks.len()], &d[..peaks.len()]];
    fast.mantissas.resize(slot.ends.len(), [1.0; TILE]);
    fast.exponents.resize(slot.ends.len(), [0.0; TILE]);
    let products = fast.mantissas.iter_mut().zip(&mut fast.exponents);
    for ((group, rows), (mantissas, exponents)) in slot.segments().zip(products) {
        // The exponents add up in the low bits of a large float.
        let (mut mantissa, mut scale) = (f64x4::splat(simd, 1.0), 0.0);
        let mut exponent = f64x4::splat(simd, TWO_TO_52).to_bits();
        for row in rows.start..rows.end.min(peaks.len()) {
            let bits = f64x4::load_array_ref(simd, &[a[row], b[row], c[row], d[row]]).to_bits();
            mantissa *= f64x4::from_bits((bits & ((1 << 52) - 1)) | 1f64.to_bits());
            exponent += bits >> 52;
            scale += peaks[row];
        }
        mantissa.store_array(mantissas);
        (f64x4::from_bits(exponent) - (TWO_TO_52 + (1023 * rows.len() as i32) as f64))
            .store_array(exponents);
        if first == 0 {
            common[group] += scale;
        }
    }
}

/// Replaces a collective's likelihood of each row by its posterior for the row's group over that likelihood.
#[simd]
fn divide_posteriors<S: Simd>(
    simd: S,
    slot: &mut Slot,
    groups: &Table,
    first: usize,
    posteriors: &mut Table,
) {
    let (of_groups, stride) = (tile_of_lines(groups, first), posteriors.stride());
    let values = posteriors.values_mut();
    for (group, rows) in slot.segments() {
        let shares = [0, 1, 2, 3].map(
            #[inline(always)]
            |line| of_groups[line][group],
        );
        // A cell spills into the next group, which overwrites it, or into filler rows, which have no weight.
        let mut start = rows.start;
        while start < rows.end {
            for (line, &share) in shares.iter().enumerate() {
                values[line * stride + start..][..LANES].fill(share);
            }
            start += LANES;
        }
    }
    for line in 0..TILE.min(groups.lines() - first) {
        let cells = slot.collectives.cells_mut(first + line);
        for (cell, posterior) in cells.iter_mut().zip(posteriors.cells(line)) {
            store(load(simd, posterior) / load(simd, cell), cell);
        }
    }
}

/// Forms matrix × input. That multiplies the output if `SCALES`, and else replaces it, with the floor added.
#[simd]
fn mix<S: Simd, const SCALES: bool>(
    simd: S,
    matrix: &[[f64; TILE]],
    input: &Table,
    output: &mut Table,
) {
    let stride = output.stride() / LANES;
    let outputs = output.values_mut().as_chunks_mut().0.chunks_mut(TILE * stride);
    for (lines, tile) in outputs.zip(matrix.chunks(input.lines())) {
        match lines.len() / stride {
            1 => mix_tile::<S, 1, SCALES>(simd, tile, input, lines),
            2 => mix_tile::<S, 2, SCALES>(simd, tile, input, lines),
            3 => mix_tile::<S, 3, SCALES>(simd, tile, input, lines),
            _ => mix_tile::<S, TILE, SCALES>(simd, tile, input, lines),
        }
    }
}

#[inline(always)]
fn mix_tile<S: Simd, const LINES: usize, const SCALES: bool>(
    simd: S,
    tile: &[[f64; TILE]],
    input: &Table,
    output: &mut [Cell],
) {
    let (stride, inputs) = (input.stride() / LANES, input.values().as_chunks().0);
    for cell in 0..input.rows() / LANES {
        let mut sums: [Lanes<S>; LINES] = [splat(simd, if SCALES { 0.0 } else { FLOOR }); LINES];
        for (line, coefficients) in tile.iter().enumerate() {
            let values = load(simd, &inputs[line * stride + cell]);
            for (sum, &coefficient) in sums.iter_mut().zip(coefficients) {
                *sum = values.mul_add(coefficient, *sum);
            }
        }
        for (line, sum) in sums.into_iter().enumerate() {
            let target = &mut output[line * stride + cell];
            store(if SCALES { sum * load(simd, target) } else { sum }, target);
        }
    }
}
