//! Mutation at one level of a table, a cache-sized slab at a time.

use evo_core::simd::add_scaled;
use evo_core::{Mutation, parallel};
use fearless_simd::{Level, dispatch};

/// Up to this many types, a matrix applied to whole runs of cells beats the mechanism's own method.
const FEW_TYPES: usize = 32;
const SLAB_CELLS: usize = 1 << 13;

/// `sizes` are those of the level that mutates, and of the levels inside it.
pub(super) fn mutate_level(logs: &mut [f64], sizes: &[usize], mutation: &(impl Mutation + ?Sized)) {
    let (types, inner) = (sizes[0], sizes[1..].iter().product::<usize>());
    let offspring_of = |parent: usize| {
        let mut row: Vec<f64> = (0..types).map(|child| f64::from(child == parent)).collect();
        mutation.offspring(&mut row);
        row
    };
    let is_worth_a_matrix = types <= FEW_TYPES && logs.len() > types * types;
    let matrix: Option<Vec<_>> = is_worth_a_matrix.then(|| (0..types).map(offspring_of).collect());
    let mutate = |cells: &mut [f64], run: usize| {
        Slab { cells: cells.len(), run, mutation, matrix: matrix.as_deref() }
            .offspring_in_logs(cells);
    };
    if types * inner <= SLAB_CELLS {
        let slabs = logs.chunks_mut(SLAB_CELLS.next_multiple_of(types * inner));
        return parallel::for_each(slabs, |cells| mutate(cells, inner));
    }
    let run = (SLAB_CELLS / types).max(8);
    let slabs = logs.chunks_mut(types * inner).flat_map(|unit| {
        let mut rows: Vec<_> = unit.chunks_mut(inner).map(|row| row.chunks_mut(run)).collect();
        std::iter::from_fn(move || rows.iter_mut().map(Iterator::next).collect::<Option<Vec<_>>>())
    });
    parallel::for_each(slabs, |runs| {
        let (mut cells, run) = (runs.concat(), runs[0].len());
        mutate(&mut cells, run);
        runs.into_iter().zip(cells.chunks(run)).for_each(|(old, new)| old.copy_from_slice(new));
    });
}

/// The mutation of a table of units × types × `run` cells. Its logs are left to [`Mutation::offspring_in_logs`].
struct Slab<'a, M: ?Sized> {
    cells: usize,
    run: usize,
    mutation: &'a M,
    matrix: Option<&'a [Vec<f64>]>,
}

impl<M: Mutation + ?Sized> Slab<'_, M> {
    /// Applies a map to each set of cells that differ only in the mutating type.
    fn map_each_set(&self, cells: &mut [f64], map: impl Fn(&mut [f64])) {
        let mut set = Vec::new();
        for unit in cells.chunks_mut(self.mutation.types() * self.run) {
            for first in 0..self.run {
                set.clear();
                set.extend(unit[first..].iter().step_by(self.run));
                map(&mut set);
                let places = unit[first..].iter_mut().step_by(self.run);
                places.zip(&set).for_each(|(cell, new)| *cell = *new);
            }
        }
    }
}

impl<M: Mutation + ?Sized> Mutation for Slab<'_, M> {
    fn types(&self) -> usize {
        self.cells
    }

    fn offspring(&self, abundances: &mut [f64]) {
        match self.matrix {
            Some(matrix) => dispatch!(Level::new(), _ => mix_runs(abundances, matrix, self.run)),
            None => self.map_each_set(abundances, |set| self.mutation.offspring(set)),
        }
    }

    fn expectation(&self, values: &mut [f64]) {
        self.map_each_set(values, |set| self.mutation.expectation(set));
    }
}

#[inline(always)]
fn mix_runs(cells: &mut [f64], matrix: &[Vec<f64>], run: usize) {
    let (parents, unit) = (cells.to_vec(), matrix.len() * run);
    cells.fill(0.0);
    for (unit, parents) in cells.chunks_exact_mut(unit).zip(parents.chunks_exact(unit)) {
        for (row, parents) in matrix.iter().zip(parents.chunks_exact(run)) {
            if let [parent] = parents {
                add_scaled(unit, *parent, row);
                continue;
            }
            for (children, share) in unit.chunks_exact_mut(run).zip(row) {
                add_scaled(children, *share, parents);
            }
        }
    }
}
