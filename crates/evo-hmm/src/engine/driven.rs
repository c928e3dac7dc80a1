//! Transitions that predictors drive. A window holds a matrix for each of its steps, and the one recursion reads those.

use std::ops::Range;

use evo_core::simd::{Cell, LANES, load};
use evo_core::{Block, BlockBuffer, Table, parallel};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{Arithmetic, Direction, Window};

impl<A: Arithmetic> Window<'_, A> {
    /// The transitions into each lane's row at a step, from and to, if they vary. There is one step more than the rows.
    #[inline(always)]
    pub fn transitions(&self, step: usize) -> Option<&[Cell]> {
        let width = self.chain.states().pow(2) * A::CELLS;
        self.chain.coefficients?;
        Some(&self.memory.transitions.cells(0)[step * width..][..width])
    }

    /// Where in the block of these steps the rows with unknown predictors are.
    pub fn unknown_places(&self, steps: &Range<usize>) -> Vec<usize> {
        let lanes = self.rows_at(steps.start).into_iter().enumerate();
        let places = lanes.filter(|_| self.chain.unknown.is_some()).flat_map(|(lane, first)| {
            let rows = self.chain.data.unknown_steps(first..first + steps.len());
            rows.iter().map(move |row| (row - first) * LANES + lane)
        });
        places.collect()
    }

    pub(super) fn compute_transitions(&mut self) {
        let Some(coefficients) = self.chain.coefficients else { return };
        let (states, mut buffer) = (self.chain.states(), BlockBuffer::new(self.chain.data));
        let width = states * states * A::CELLS;
        self.memory.transitions.reshape(1, (self.steps + 1) * width * LANES);
        for steps in parallel::chunks(0..self.steps + 1, Block::ROWS / LANES) {
            let design = coefficients
                .design(&buffer.load_interleaved(self.rows_at(steps.start), steps.len()));
            let places = self.unknown_places(&steps);
            let matrices = &mut self.memory.transitions.cells_mut(0)[steps.start * width..];
            for (from, usual) in self.chain.transitions.rows().iter().enumerate() {
                let mut logs = coefficients.log_probabilities(from, usual, &design);
                if let Some(unknown) = &self.chain.unknown {
                    for (to, mean) in unknown.transitions[from].iter().enumerate() {
                        places.iter().for_each(|&place| logs.line_mut(to)[place] = mean.ln());
                    }
                }
                dispatch!(Level::new(), simd => convert::<_, A>(simd, &logs, from, matrices));
            }
        }
    }
}

#[simd]
fn convert<S: Simd, A: Arithmetic>(simd: S, logs: &Table, from: usize, matrices: &mut [Cell]) {
    let states = logs.lines();
    for to in 0..states {
        for (matrix, log) in
            matrices.chunks_exact_mut(states * states * A::CELLS).zip(logs.cells(to))
        {
            A::store(A::from_log(load(simd, log).min(0.0)), matrix, from * states + to);
        }
    }
}

/// [`Arithmetic::mutate`] with a matrix for each lane.
#[inline(always)]
pub fn mutate<S: Simd, A: Arithmetic>(
    simd: S,
    matrix: &[Cell],
    direction: Direction,
    parents: &[Cell],
    scale: A::Number<S>,
    offspring: &mut [Cell],
) {
    let states = parents.len() / A::CELLS;
    let (parent_stride, child_stride) =
        if direction == Direction::Forward { (states, 1) } else { (1, states) };
    for child in 0..states {
        let mut sum =
            A::times(A::load(simd, parents, 0), A::load(simd, matrix, child * child_stride));
        for parent in 1..states {
            let transition = A::load(simd, matrix, parent * parent_stride + child * child_stride);
            sum = A::plus(sum, A::times(A::load(simd, parents, parent), transition));
        }
        A::store(A::rescale(sum, scale), offspring, child);
    }
}
