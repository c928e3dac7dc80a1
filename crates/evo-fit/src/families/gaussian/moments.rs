//! The weighted moments of a block, centred on each type's present mean.
//!
//! Without correlations, a type's sums are `[count, weight, first, second]` for each column. With them, they are the
//! count and then the lower triangle of Σ w (1, x − μ)ᵀ (1, x − μ), row by row in a square. The count differs from
//! the weight only for Student's t.

use std::slice::ChunksExactMut;

use evo_core::simd::{Cell, LANES, load, splat, store, total};
use evo_core::{Block, Table};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::Gaussian;
use super::density::columns_of;
use super::means::Means;
use super::missing::Completion;

impl Gaussian {
    pub(in crate::families) fn add_moments(
        &self,
        block: &Block,
        weights: &Table,
        counts: &Table,
        types: ChunksExactMut<f64>,
    ) {
        let (level, columns) = (Level::new(), columns_of(block));
        let mut types: Vec<&mut [f64]> = types.collect();
        if !self.is_dense() {
            return dispatch!(level, simd => add_diagonal(simd, &self.means, block, weights, counts, &mut types));
        }
        let mut completion = Completion::of(self, block, Some((counts, &mut types)));
        let (mut scratch, is_gaussian) = (Table::default(), std::ptr::eq(weights, counts));
        for (index, (mean, sums)) in self.means.iter().zip(types).enumerate() {
            let kept = completion.as_ref().and_then(|completion| {
                Some((
                    completion.without_empty_rows(weights.line(index))?,
                    completion.without_empty_rows(counts.line(index))?,
                ))
            });
            let (weights, counts) =
                kept.as_ref().map_or((weights.line(index), counts.line(index)), |(w, c)| (w, c));
            let completed = completion.as_mut().map(|completion| completion.columns_for(index));
            let columns = completed.as_ref().unwrap_or(&columns);
            let weights = weights.as_chunks().0;
            let square = &mut sums[1..];
            match mean.len() {
                2 => {
                    dispatch!(level, simd => add_small::<_, 2>(simd, mean, columns, weights, square))
                }
                3 => {
                    dispatch!(level, simd => add_small::<_, 3>(simd, mean, columns, weights, square))
                }
                _ => {
                    let rows = dispatch!(level, simd => scale_rows(simd, mean, columns, weights, &mut scratch));
                    scratch.add_lower_products(rows, square);
                }
            }
            sums[0] = match is_gaussian {
                true => sums[1],
                false => sums[0] + dispatch!(level, simd => total(simd, counts.as_chunks().0)),
            };
        }
    }
}

#[simd]
fn add_diagonal<S: Simd>(
    simd: S,
    means: &Means,
    block: &Block,
    weights: &Table,
    counts: &Table,
    types: &mut [&mut [f64]],
) {
    let (complete, gappy): (Vec<usize>, Vec<usize>) =
        (0..block.columns()).partition(|&column| block.summaries()[column].missing == 0);
    for (index, sums) in types.iter_mut().enumerate() {
        let (sums, weights, counts) =
            (sums.as_chunks_mut::<4>().0, weights.cells(index), counts.cells(index));
        let weight = total(simd, weights);
        let count = if std::ptr::eq(weights, counts) { weight } else { total(simd, counts) };
        for &column in &complete {
            sums[column][0] += count;
            sums[column][1] += weight;
        }
        for &column in &gappy {
            add_gappy_column(
                simd,
                means[index][column],
                block.cells(column),
                weights,
                counts,
                &mut sums[column],
            );
        }
    }
    // Columns are the outer loop, so that they stay in the nearest cache while the types pass.
    let (fours, rest) = complete.as_chunks::<4>();
    for &four in fours {
        add_columns(simd, four, means, block, weights, types);
    }
    for &column in rest {
        for (index, (mean, sums)) in means.iter().zip(&mut *types).enumerate() {
            let sums = &mut sums.as_chunks_mut().0[column];
            add_column(simd, mean[column], block.cells(column), weights.cells(index), sums);
        }
    }
}

#[inline(always)]
fn add_column<S: Simd>(simd: S, mean: f64, values: &[Cell], weights: &[Cell], sums: &mut [f64; 4]) {
    let zero = splat(simd, 0.0);
    let (mut even, mut odd) = ([zero; 2], [zero; 2]);
    // Two sets of sums take turns, so that neither waits for its last addition.
    for (value, weight) in values.iter().zip(weights) {
        let deviation = load(simd, value) - mean;
        let weighted = load(simd, weight) * deviation;
        (even, odd) = (odd, [even[0] + weighted, weighted.mul_add(deviation, even[1])]);
    }
    sums[2] += (even[0] + odd[0]).reduce_sum();
    sums[3] += (even[1] + odd[1]).reduce_sum();
}

#[inline(always)]
fn add_columns<S: Simd, const N: usize>(
    simd: S,
    columns: [usize; N],
    means: &Means,
    block: &Block,
    weights: &Table,
    types: &mut [&mut [f64]],
) {
    let values = columns.map(|column| block.column(column));
    for (index, (mean, sums)) in means.iter().zip(types).enumerate() {
        let (centres, weights): ([f64; N], _) =
            (std::array::from_fn(|n| mean[columns[n]]), weights.line(index));
        let (mut moments, mut row) = ([[S::f64s::splat(simd, 0.0); 2]; N], 0);
        while row + S::f64s::LEN <= weights.len() {
            let weight = S::f64s::from_slice(simd, &weights[row..row + S::f64s::LEN]);
            for n in 0..N {
                let value =
                    S::f64s::from_slice(simd, &values[n][..weights.len()][row..row + S::f64s::LEN]);
                let deviation = S::f64s::splat(simd, centres[n]) - value;
                let weighted = weight * deviation;
                moments[n] = [moments[n][0] - weighted, weighted.mul_add(deviation, moments[n][1])];
            }
            row += S::f64s::LEN;
        }
        for n in 0..N {
            let sums = &mut sums.as_chunks_mut::<4>().0[columns[n]];
            sums[2] += moments[n][0].reduce_sum();
            sums[3] += moments[n][1].reduce_sum();
        }
    }
}

#[inline(always)]
fn add_gappy_column<S: Simd>(
    simd: S,
    mean: f64,
    values: &[Cell],
    weights: &[Cell],
    counts: &[Cell],
    sums: &mut [f64; 4],
) {
    let zero = splat(simd, 0.0);
    let mut moments = [zero; 4];
    for ((value, weight), count) in values.iter().zip(weights).zip(counts) {
        let deviation = load(simd, value) - mean;
        let missing = deviation.is_nan();
        let weight = missing.select(zero, load(simd, weight));
        let deviation = missing.select(zero, deviation);
        moments[0] += missing.select(zero, load(simd, count));
        moments[1] += weight;
        moments[2] += weight * deviation;
        moments[3] = (weight * deviation).mul_add(deviation, moments[3]);
    }
    for (sum, moment) in sums.iter_mut().zip(moments) {
        *sum += moment.reduce_sum();
    }
}

/// Few columns, whose sums all stay in registers of the processor's own width.
#[simd]
fn add_small<S: Simd, const D: usize>(
    simd: S,
    mean: &[f64],
    columns: &[&[Cell]],
    weights: &[Cell],
    square: &mut [f64],
) {
    let (width, zero, weights) = (S::f64s::LEN, S::f64s::splat(simd, 0.0), weights.as_flattened());
    let columns: [&[f64]; D] = std::array::from_fn(|j| columns[j].as_flattened());
    let (mut weight_sum, mut first, mut second, mean) =
        (zero, [zero; D], [[zero; D]; D], &mean[..D]);
    let mut row = 0;
    while row + width <= weights.len() {
        let weight = S::f64s::from_slice(simd, &weights[row..row + width]);
        let mut centred = [zero; D];
        weight_sum += weight;
        for i in 0..D {
            centred[i] =
                S::f64s::from_slice(simd, &columns[i][..weights.len()][row..row + width]) - mean[i];
            let weighted = weight * centred[i];
            first[i] += weighted;
            for j in 0..=i {
                second[i][j] = weighted.mul_add(centred[j], second[i][j]);
            }
        }
        row += width;
    }
    square[0] += weight_sum.reduce_sum();
    for (i, line) in square.chunks_exact_mut(D + 1).skip(1).take(D).enumerate() {
        line[0] += first[i].reduce_sum();
        for j in 0..=i {
            line[j + 1] += second[i][j].reduce_sum();
        }
    }
}

/// Writes √w (1, x − μ) for each cell that has any weight, and returns the number of rows written.
#[simd]
fn scale_rows<S: Simd>(
    simd: S,
    mean: &[f64],
    columns: &[&[Cell]],
    weights: &[Cell],
    scaled: &mut Table,
) -> usize {
    const NEGLIGIBLE: f64 = 1e-24;
    scaled.reshape(mean.len() + 1, weights.len() * LANES);
    let mut heaviest = splat(simd, 0.0);
    for weight in weights {
        heaviest = heaviest.max(load(simd, weight));
    }
    let threshold = NEGLIGIBLE * heaviest.reduce_max();
    let (mut kept, mut count) = (vec![0; weights.len()], 0);
    for (position, weight) in weights.iter().enumerate() {
        kept[count] = position;
        count += usize::from(load(simd, weight).simd_gt(threshold).any_true());
    }
    let (kept, stride) = (&kept[..count], scaled.stride());
    let (roots, lines) = scaled.values_mut().split_at_mut(stride);
    let roots = roots.as_chunks_mut().0;
    for (root, &position) in roots.iter_mut().zip(kept) {
        store(load(simd, &weights[position]).sqrt(), root);
    }
    for ((line, column), &mean) in lines.chunks_exact_mut(stride).zip(columns).zip(mean) {
        for ((cell, root), &position) in line.as_chunks_mut().0.iter_mut().zip(&*roots).zip(kept) {
            store((load(simd, &column[position]) - mean) * load(simd, root), cell);
        }
    }
    count * LANES
}
