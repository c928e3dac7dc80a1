//! Missing cells of correlated columns.
//!
//! With its gaps at their conditional means, a row has the Mahalanobis distance of its present cells alone. So the
//! kernels for whole rows serve, and only the constant factor and the second moments need a correction. Both come
//! from the part of the precision matrix that belongs to the gaps. The lanes here are types, not rows.

use std::f64::consts::TAU;

use evo_core::simd::{Cell, LANES, Lanes, ln, load, splat, store};
use evo_core::{Block, Likelihood, Table};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::Gaussian;

pub struct Completion {
    /// A copy of the block, in which one type's conditional means fill the gaps.
    values: Table,
    /// The row and column of each missing cell, row by row.
    gaps: Vec<(usize, usize)>,
    /// For each group of types and each gap, the conditional means.
    fills: Vec<Vec<Cell>>,
    /// For each group of types and each row with gaps, what the log of the constant factor lacks.
    corrections: Vec<Vec<Cell>>,
}

/// Each type's weights, and its sums, to which the conditional covariances are added.
type Sums<'a, 'b> = (&'a Table, &'a mut [&'b mut [f64]]);

impl Completion {
    /// Nothing, if no cell is missing.
    pub fn of(gaussian: &Gaussian, block: &Block, mut sums: Option<Sums>) -> Option<Self> {
        let gaps = find_gaps(block)?;
        let values = block.to_table();
        let mut completion = Self { values, gaps, fills: Vec::new(), corrections: Vec::new() };
        for first in (0..gaussian.types()).step_by(LANES) {
            let group = Group::new(gaussian, first);
            dispatch!(Level::new(), simd => complete(simd, &mut completion, &group, sums.as_mut()));
        }
        Some(completion)
    }

    /// The block as one type would complete it.
    pub fn columns_for(&mut self, index: usize) -> Vec<&[Cell]> {
        let (stride, values) = (self.values.stride(), self.values.values_mut());
        for (&(row, column), fill) in self.gaps.iter().zip(&self.fills[index / LANES]) {
            values[column * stride + row] = fill[index % LANES];
        }
        (0..self.values.lines()).map(|column| self.values.cells(column)).collect()
    }

    pub fn correct_normalizers(&self, table: &mut Table) {
        let gappy: Vec<usize> = rows(&self.gaps).map(|gaps| gaps[0].0).collect();
        for index in 0..table.lines() {
            let line = table.line_mut(index);
            for (&row, correction) in gappy.iter().zip(&self.corrections[index / LANES]) {
                line[row] += correction[index % LANES];
            }
        }
    }

    /// A copy of the weights with 0 for the rows that have no cell at all, if there are such. They only slow EM down.
    pub fn without_empty_rows(&self, weights: &[f64]) -> Option<Vec<f64>> {
        let mut kept = None;
        for gaps in rows(&self.gaps).rev().take_while(|gaps| gaps.len() == self.values.lines()) {
            kept.get_or_insert_with(|| weights.to_vec())[gaps[0].0] = 0.0;
        }
        kept
    }
}

/// The rows with one gap come first, then those with two, and so on, so that the loops over gaps are predictable.
fn find_gaps(block: &Block) -> Option<Vec<(usize, usize)>> {
    let gappy = (0..block.columns()).filter(|&column| block.summaries()[column].missing > 0);
    let mut by_column = Vec::new();
    dispatch!(Level::new(), simd => for column in gappy {
        for (run, cells) in block.cells(column).chunks(u64::BITS as usize / LANES).enumerate() {
            let mut bits = 0;
            for (index, cell) in cells.iter().enumerate() {
                bits |= load(simd, cell).is_nan().to_bitmask() << (index * LANES);
            }
            while bits != 0 {
                by_column.push((run * u64::BITS as usize + bits.trailing_zeros() as usize, column));
                bits &= bits - 1;
            }
        }
    });
    if by_column.is_empty() {
        return None;
    }
    let (mut of_row, mut next) = (vec![0; block.rows()], vec![0; block.columns() + 2]);
    by_column.iter().for_each(|&(row, _)| of_row[row] += 1);
    by_column.iter().for_each(|&(row, _)| next[of_row[row] + 1] += 1);
    (1..next.len()).for_each(|count| next[count] += next[count - 1]);
    // Each row's count becomes the place of its next gap.
    for place in &mut of_row {
        let count = std::mem::replace(place, next[*place]);
        next[count] += count;
    }
    let mut gaps = by_column.clone();
    for gap @ (row, _) in by_column {
        gaps[of_row[row]] = gap;
        of_row[row] += 1;
    }
    Some(gaps)
}

fn rows(gaps: &[(usize, usize)]) -> impl DoubleEndedIterator<Item = &[(usize, usize)]> {
    gaps.chunk_by(|a, b| a.0 == b.0)
}

/// The means and precision matrices of [`LANES`] types. Lanes past the last type repeat it.
struct Group {
    types: std::ops::Range<usize>,
    means: Vec<Cell>,
    precisions: Vec<Cell>,
    log_normalizers: Cell,
}

impl Group {
    fn new(gaussian: &Gaussian, first: usize) -> Self {
        let (types, columns) = (first..gaussian.types().min(first + LANES), gaussian.columns());
        let indices: [usize; LANES] = std::array::from_fn(|lane| (first + lane).min(types.end - 1));
        let precisions = indices.map(|index| gaussian.precision(index).as_slice());
        Self {
            types,
            means: (0..columns)
                .map(|column| indices.map(|index| gaussian.means[index][column]))
                .collect(),
            precisions: (0..columns * columns)
                .map(|entry| precisions.map(|precision| precision[entry]))
                .collect(),
            log_normalizers: indices.map(|index| gaussian.spread(index).log_normalizer()),
        }
    }
}

#[simd]
fn complete<S: Simd>(simd: S, completion: &mut Completion, group: &Group, sums: Option<&mut Sums>) {
    let (columns, zero) = (group.means.len(), splat(simd, 0.0));
    let (mut fills, mut corrections) =
        (Vec::with_capacity(completion.gaps.len()), Vec::with_capacity(completion.gaps.len()));
    let (mut centred, mut pulls, mut covariance) = (vec![zero; columns], Vec::new(), Vec::new());
    let mut second_moments = vec![[0.0; LANES]; if sums.is_some() { columns * columns } else { 0 }];
    for gaps in rows(&completion.gaps) {
        let row = gaps[0].0;
        if gaps.len() == columns {
            fills.extend_from_slice(&group.means);
            corrections.push(group.log_normalizers.map(|log| -log));
            continue;
        }
        let values = completion.values.values()[row..].iter().step_by(completion.values.stride());
        for ((centred, &value), mean) in centred.iter_mut().zip(values).zip(&group.means) {
            *centred = splat(simd, value) - load(simd, mean);
        }
        gaps.iter().for_each(
            #[inline(always)]
            |&(_, column)| centred[column] = zero,
        );
        pulls.clear();
        covariance.clear();
        for &(_, i) in gaps {
            let precision = &group.precisions[i * columns..][..columns];
            let mut pull = zero;
            for (entry, &deviation) in precision.iter().zip(&centred) {
                pull = load(simd, entry).mul_add(deviation, pull);
            }
            pulls.push(pull);
            for &(_, j) in gaps {
                covariance.push(load(simd, &precision[j]));
            }
        }
        corrections.push(invert(simd, &mut covariance, gaps.len(), sums.is_none()).to_array());
        for (&(_, i), entries) in gaps.iter().zip(covariance.chunks_exact(gaps.len())) {
            let mut fill = load(simd, &group.means[i]);
            for (&entry, &pull) in entries.iter().zip(&pulls) {
                fill -= entry * pull;
            }
            fills.push(fill.to_array());
        }
        if let Some((weights, _)) = &sums {
            let weight = Lanes::from_fn(simd, |lane| {
                weights.line((group.types.start + lane).min(group.types.end - 1))[row]
            });
            for (&(_, i), entries) in gaps.iter().zip(covariance.chunks_exact(gaps.len())) {
                for (&(_, j), &entry) in gaps.iter().zip(entries) {
                    let sum = &mut second_moments[i * columns + j];
                    store(weight.mul_add(entry, load(simd, sum)), sum);
                }
            }
        }
    }
    if let Some((_, types)) = sums {
        for (lane, sums) in types[group.types.clone()].iter_mut().enumerate() {
            for (i, j) in (0..columns).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                sums[1 + (i + 1) * (columns + 1) + j + 1] += second_moments[i * columns + j][lane];
            }
        }
    }
    completion.fills.push(fills);
    completion.corrections.push(corrections);
}

/// Inverts a positive definite matrix in place, by Gauss and Jordan. If `logs`, it returns ½ ln det(2π × inverse).
#[inline(always)]
fn invert<S: Simd>(simd: S, matrix: &mut [Lanes<S>], size: usize, logs: bool) -> Lanes<S> {
    let mut log_volume = splat(simd, 0.0);
    for pivot in 0..size {
        let inverse = matrix[pivot * size + pivot].recip();
        if logs {
            log_volume = ln(inverse * TAU).mul_add(0.5, log_volume);
        }
        matrix[pivot * size + pivot] = splat(simd, 1.0);
        for entry in &mut matrix[pivot * size..][..size] {
            *entry *= inverse;
        }
        for i in (0..size).filter(|&i| i != pivot) {
            let factor = std::mem::replace(&mut matrix[i * size + pivot], splat(simd, 0.0));
            for j in 0..size {
                matrix[i * size + j] =
                    matrix[pivot * size + j].mul_add(-factor, matrix[i * size + j]);
            }
        }
    }
    log_volume
}
