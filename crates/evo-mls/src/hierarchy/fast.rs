//! The pass with one reweight step for all collectives, whose likelihoods are then mixed and multiplied as they are.

use std::f64::consts::LN_2;

use evo_core::simd::{Cell, LANES, Lanes, ln_in_place, load, splat, store};
use evo_core::{Block, StochasticMatrix, Table};
use fearless_simd::{Level, dispatch, prelude::*};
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
    /// Room for a line, and for a cell that starts at its end.
    line: [f64; Block::ROWS + LANES],
    mantissas: Vec<[f64; TILE]>,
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
            line: [0.0; _],
            mantissas: Vec::new(),
        }
    }

    /// Adds the log of each group's product of likelihoods, for a tile of collectives, at one `ln` for each group.
    fn multiply_rows(&mut self, slot: &Slot, first: usize, groups: &mut Table, common: &mut [f64]) {
        const MANTISSA: u64 = (1 << 52) - 1;
        let last = slot.collectives.lines() - 1;
        let lines: [&[f64]; TILE] =
            std::array::from_fn(|line| slot.collectives.line(last.min(first + line)));
        let (stride, width) = (groups.stride(), TILE.min(last + 1 - first));
        let sums = &mut groups.values_mut()[first * stride..];
        self.mantissas.clear();
        for (group, rows) in slot.segments() {
            let (mut mantissas, mut exponents, mut log_scale) = ([1.0; TILE], [0; TILE], 0.0);
            let [a, b, c, d] = lines.map(|line| &line[rows.clone()]);
            for (row, scale) in self.line[rows.clone()].iter().enumerate() {
                for (line, bits) in
                    [a[row], b[row], c[row], d[row]].map(f64::to_bits).into_iter().enumerate()
                {
                    mantissas[line] *= f64::from_bits(bits & MANTISSA | 1f64.to_bits());
                    exponents[line] += bits >> 52;
                }
                log_scale += scale;
            }
            for (line, &exponent) in exponents[..width].iter().enumerate() {
                sums[line * stride + group] +=
                    (exponent as i64 - 1023 * rows.len() as i64) as f64 * LN_2;
            }
            common[group] += if first == 0 { log_scale } else { 0.0 };
            self.mantissas.push(mantissas);
        }
        ln_in_place(self.mantissas.as_flattened_mut());
        for line in 0..width {
            let sums = sums[line * stride + slot.first_group..].iter_mut();
            sums.zip(&self.mantissas).for_each(|(sum, logs)| *sum += logs[line]);
        }
    }
}

impl Method for Fast<'_> {
    fn ascend(&mut self, slot: &mut Slot, weights: &[f64], groups: &mut Table, common: &mut [f64]) {
        slot.types.reweight_rows(weights, &mut self.line[..weights.len()]);
        slot.collectives.reshape(groups.lines(), weights.len());
        dispatch!(Level::new(), simd => mix::<_, false>(simd, &self.upwards, &slot.types, &mut slot.collectives));
        (0..groups.lines())
            .step_by(TILE)
            .for_each(|first| self.multiply_rows(slot, first, groups, common));
    }

    fn descend(&mut self, slot: &mut Slot, _: &[f64], groups: &Table) {
        dispatch!(Level::new(), simd => divide_posteriors(simd, slot, groups, &mut self.line));
        slot.collectives.add_products(&slot.types, &mut self.ratios);
        dispatch!(Level::new(), simd => mix::<_, true>(simd, &self.downwards, &slot.collectives, &mut slot.types));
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

/// Replaces each collective's likelihood of each row by its posterior for the row's group over that likelihood.
#[simd]
fn divide_posteriors<S: Simd>(simd: S, slot: &mut Slot, groups: &Table, line: &mut [f64]) {
    for collective in 0..groups.lines() {
        let mut start = 0;
        for (&end, &posterior) in slot.ends.iter().zip(&groups.line(collective)[slot.first_group..])
        {
            // The last cell spills into the next group, which then overwrites it.
            while start < end {
                line[start..start + LANES].copy_from_slice(&[posterior; LANES]);
                start += LANES;
            }
            start = end;
        }
        line[start..start + LANES].copy_from_slice(&[0.0; LANES]);
        for (cell, posterior) in
            slot.collectives.cells_mut(collective).iter_mut().zip(line.as_chunks().0)
        {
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
