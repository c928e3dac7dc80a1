//! The recursion itself: select, mutate, rescale. Backward, it is the same with the matrix transposed.

use evo_core::simd::{Cell, LANES};
use evo_core::{StochasticMatrix, Table};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{Arithmetic, Window, driven, lanes_in};

/// A repeated sweep looks this often for whether it has rejoined the earlier one.
const STEPS_BETWEEN_CHECKS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

impl Direction {
    /// The weight that a sweep in this direction carries from one state to another.
    #[inline(always)]
    pub fn entry(self, transitions: &StochasticMatrix, from: usize, to: usize) -> f64 {
        if self == Self::Forward { transitions[from][to] } else { transitions[to][from] }
    }

    /// A step's position in the sweep, and the other way round.
    #[inline(always)]
    pub fn position(self, step: usize, steps: usize) -> usize {
        if self == Self::Forward { step } else { steps - 1 - step }
    }

    /// Moves each lane's value into the lane that continues it.
    pub fn hand_over<T>(self, lanes: &mut [T; LANES]) {
        if self == Self::Forward { lanes.rotate_right(1) } else { lanes.rotate_left(1) }
    }
}

impl<A: Arithmetic> Window<'_, A> {
    /// Sweeps until every lane starts where its neighbour ends. It returns false if the arithmetic is not safe.
    pub fn settle(&mut self, arithmetic: &A, direction: Direction) -> bool {
        // Each pass makes at least one more lane exact.
        self.sweep(arithmetic, direction, LANES)
    }

    /// [`Self::settle`], cut short after this many passes.
    pub fn sweep(&mut self, arithmetic: &A, direction: Direction, passes: usize) -> bool {
        let (width, memory) = (self.chain.states() * A::CELLS, &mut self.memory);
        let messages = &mut memory.messages[direction as usize];
        messages.reshape(1, (self.steps + 1) * width * LANES);
        let mut scratch = Table::new(1, 2 * width * LANES);
        let (selected, earlier) = scratch.cells_mut(0).split_at_mut(width);
        let sweep = Sweep {
            arithmetic,
            direction,
            transitions: self.chain.coefficients.map(|_| memory.transitions.cells(0)),
            fitness: memory.fitness.cells(0),
            restarts: &memory.restarts[direction as usize],
            messages: messages.cells_mut(0),
            totals: memory.totals.cells_mut(0),
            selected,
            earlier,
        };
        match self.ends.lane_starts {
            starts if direction == Direction::Forward && starts.len() == width => {
                sweep.messages[..width].copy_from_slice(starts)
            }
            _ => restart::<A>(&mut sweep.messages[..width], u8::MAX),
        }
        dispatch!(Level::new(), simd => settle(simd, sweep, passes))
    }
}

struct Sweep<'a, A> {
    arithmetic: &'a A,
    direction: Direction,
    /// A matrix for each step, in place of the arithmetic's own.
    transitions: Option<&'a [Cell]>,
    fitness: &'a [Cell],
    restarts: &'a [u8],
    messages: &'a mut [Cell],
    totals: &'a mut [Cell],
    selected: &'a mut [Cell],
    earlier: &'a mut [Cell],
}

#[simd]
fn settle<S: Simd, A: Arithmetic>(simd: S, mut sweep: Sweep<A>, passes: usize) -> bool {
    let width = sweep.selected.len();
    for pass in 0..passes {
        if pass > 0 {
            sweep.earlier.copy_from_slice(&sweep.messages[sweep.messages.len() - width..]);
            sweep.earlier.iter_mut().for_each(|cell| sweep.direction.hand_over(cell));
            restart::<A>(sweep.earlier, sweep.restarts[0]);
            if agree::<S, A>(simd, sweep.earlier, sweep.messages) {
                break;
            }
            sweep.messages[..width].copy_from_slice(sweep.earlier);
        }
        // With the number of states known, the loops over them unroll.
        let is_safe = match (width / A::CELLS, sweep.transitions) {
            (states, Some(matrices)) => run(simd, &mut sweep, states, Some(matrices), pass > 0),
            (2, None) => run(simd, &mut sweep, 2, None, pass > 0),
            (3, None) => run(simd, &mut sweep, 3, None, pass > 0),
            (4, None) => run(simd, &mut sweep, 4, None, pass > 0),
            (states, None) => run(simd, &mut sweep, states, None, pass > 0),
        };
        if !is_safe {
            return false;
        }
    }
    true
}

#[inline(always)]
fn run<S: Simd, A: Arithmetic>(
    simd: S,
    sweep: &mut Sweep<A>,
    states: usize,
    matrices: Option<&[Cell]>,
    is_repeat: bool,
) -> bool {
    let (width, steps, direction) = (states * A::CELLS, sweep.restarts.len() - 1, sweep.direction);
    let (selected, earlier) = (&mut sweep.selected[..width], &mut sweep.earlier[..width]);
    let (mut current, later) = sweep.messages.split_at_mut(width);
    for (position, (next, &restarts)) in
        later.chunks_exact_mut(width).zip(&sweep.restarts[1..]).enumerate()
    {
        let fitness = &sweep.fitness[direction.position(position, steps) * width..][..width];
        let mut smallest = A::load(simd, current, 0);
        let mut total = A::times(smallest, A::load(simd, fitness, 0));
        A::store(total, selected, 0);
        for state in 1..states {
            let abundance = A::load(simd, &current[..width], state);
            let survivors = A::times(abundance, A::load(simd, fitness, state));
            A::store(survivors, selected, state);
            (smallest, total) = (A::lower(smallest, abundance), A::plus(total, survivors));
        }
        if !A::is_safe(A::lower(smallest, total)) {
            return false;
        }
        if direction == Direction::Forward {
            A::store(total, sweep.totals, position);
        }
        let is_check = is_repeat && (position + 1).is_multiple_of(STEPS_BETWEEN_CHECKS);
        if is_check {
            earlier.copy_from_slice(next);
        }
        match matrices {
            None => sweep.arithmetic.mutate(simd, selected, A::inverse(total), next),
            Some(matrices) => {
                let later_step = direction.position(position, steps)
                    + usize::from(direction == Direction::Forward);
                let matrix = &matrices[later_step * states * width..][..states * width];
                driven::mutate::<S, A>(simd, matrix, direction, selected, A::inverse(total), next);
            }
        }
        restart::<A>(next, restarts);
        if is_check && agree::<S, A>(simd, earlier, next) {
            break;
        }
        current = next;
    }
    true
}

#[inline(always)]
fn restart<A: Arithmetic>(message: &mut [Cell], lanes: u8) {
    for lane in lanes_in(lanes) {
        message.iter_mut().zip(A::ONE.iter().cycle()).for_each(|(cell, &one)| cell[lane] = one);
    }
}

#[inline(always)]
fn agree<S: Simd, A: Arithmetic>(simd: S, a: &[Cell], b: &[Cell]) -> bool {
    for state in 0..a.len() / A::CELLS {
        if !A::agree(A::load(simd, a, state), A::load(simd, b, state)) {
            return false;
        }
    }
    true
}
