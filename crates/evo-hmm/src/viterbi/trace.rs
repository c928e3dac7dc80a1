//! Following the best parents back through a window.

use evo_core::simd::{LANES, Lanes, load, splat};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::engine::{Direction, MaxPlus, Window, lanes_in};

/// The state of each lane at each step. A lane guesses its last, and is traced again from its neighbour's first.
#[simd]
pub fn trace_back<S: Simd>(
    simd: S,
    window: &Window<MaxPlus>,
    origins: &[f64],
) -> Vec<[u32; LANES]> {
    let none = window.chain.states() as u32;
    let mut path = vec![[none; LANES]; window.steps];
    for _ in 0..LANES {
        let mut later = path[0];
        Direction::Backward.hand_over(&mut later);
        for (step, earlier) in path.iter_mut().enumerate().rev() {
            lanes_in(window.restarts(Direction::Backward, step))
                .for_each(|lane| later[lane] = none);
            later = best_parents(simd, window, step, origins, later);
            if later == *earlier {
                return path;
            }
            *earlier = later;
        }
    }
    path
}

#[inline(always)]
fn best_parents<S: Simd>(
    simd: S,
    window: &Window<MaxPlus>,
    step: usize,
    origins: &[f64],
    children: [u32; LANES],
) -> [u32; LANES] {
    let states = window.chain.states();
    let predicted = &window.message(Direction::Forward, step)[..states];
    let fitness = &window.fitness(step)[..states];
    let mut lines = [&origins[..states]; LANES];
    for (line, child) in lines.iter_mut().zip(children) {
        *line = &origins[child as usize * states..][..states];
    }
    let (mut best, mut parents) = (splat(simd, f64::NEG_INFINITY), splat(simd, 0.0));
    for state in 0..states {
        let transition = match window.transitions(step + 1) {
            None => Lanes::from_fn(
                simd,
                #[inline(always)]
                |lane| lines[lane][state],
            ),
            Some(matrix) => {
                let row = &matrix[state * states..][..states];
                Lanes::from_fn(simd, |lane| {
                    row.get(children[lane] as usize).map_or(0.0, |cell| cell[lane])
                })
            }
        };
        let score = load(simd, &predicted[state]) + load(simd, &fitness[state]) + transition;
        parents = score.simd_gt(best).select(splat(simd, f64::from_bits(state as u64)), parents);
        best = best.max(score);
    }
    std::array::from_fn(
        #[inline(always)]
        |lane| parents[lane].to_bits() as u32,
    )
}

impl Window<'_, MaxPlus> {
    /// Copies the span's own rows out of their lanes.
    pub fn unweave(&self, lanes: &[[u32; LANES]], mut path: &mut [usize]) {
        let (mut step, first_lane) = self.place(self.span.rows.start);
        for lane in first_lane..LANES {
            let run = path.split_off_mut(..path.len().min(self.steps - step)).unwrap_or_default();
            run.iter_mut()
                .zip(&lanes[step..])
                .for_each(|(state, lanes)| *state = lanes[lane] as usize);
            step = 0;
        }
    }
}
