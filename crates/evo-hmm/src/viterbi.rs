//! The most probable path.

use evo_core::simd::{LANES, Lanes, load, splat};
use evo_core::{Likelihood, Observations, Result};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::Hmm;
use crate::engine::{Arithmetic, Chain, Direction, Hindsight, MaxPlus, Span, Window, lanes_in};

/// The most probable sequence of states: the lineage with the most descendants.
#[derive(Clone, Debug, PartialEq)]
pub struct Lineage {
    /// The state at each row.
    pub states: Vec<usize>,
    /// The log of the joint probability of those states and the data.
    pub log_probability: f64,
}

impl<F: Likelihood> Hmm<F> {
    /// The most probable path through every sequence. A tie goes to the lowest state.
    #[doc(alias("decode", "predict", "lineage"))]
    pub fn viterbi(&self, data: &Observations) -> Result<Lineage> {
        most_probable_path(&self.chain(data)?)
    }
}

fn most_probable_path(chain: &Chain) -> Result<Lineage> {
    let (count, arithmetic) = (chain.states(), MaxPlus::new(chain.transitions, Direction::Forward));
    // A line for each state of the offspring, and one of zeros for a row that has none.
    let into = (0..count).flat_map(|to| chain.transitions.rows().iter().map(move |row| row[to]));
    let mut origins: Vec<f64> = into.chain(std::iter::repeat_n(1.0, count)).collect();
    evo_core::simd::ln_in_place(&mut origins);
    let (spans, mut states) = (chain.spans().collect::<Vec<_>>(), vec![0; chain.data.rows()]);
    let mut parts: Vec<_> =
        Span::split(&spans, 1, &mut states).into_iter().map(|path| (path, 0.0)).collect();
    chain.stitch(&spans, &mut parts, None, Hindsight::Near, |span, ends, part| {
        let mut window = Window::open(chain, span, ends, part.is_some());
        window.settle(&arithmetic, Direction::Forward);
        window.weigh_evidence()?;
        let mut seams = window.forward_seams();
        if let Some((path, log_probability)) = part {
            let lanes = dispatch!(Level::new(), simd => trace_back(simd, &window, &origins));
            window.unweave(&lanes, path);
            *log_probability = window.evidence;
            let certainty = |(step, lane): (usize, usize)| {
                (0..count)
                    .map(|state| f64::from(state == lanes[step][lane] as usize).ln())
                    .collect()
            };
            seams.backward =
                span.boundaries().map(|row| row.map(|row| certainty(window.place(row))));
        }
        Ok(seams)
    })?;
    Ok(Lineage {
        log_probability: parts.iter().map(|(_, log_probability)| log_probability).sum(),
        states,
    })
}

/// The state of each lane at each step. A lane guesses its last, and is traced again from its neighbour's first.
#[simd]
fn trace_back<S: Simd>(simd: S, window: &Window<MaxPlus>, origins: &[f64]) -> Vec<[u32; LANES]> {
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
    let (predicted, fitness) =
        (&window.message(Direction::Forward, step)[..states], &window.fitness(step)[..states]);
    let mut lines = [&origins[..states]; LANES];
    for (line, child) in lines.iter_mut().zip(children) {
        *line = &origins[child as usize * states..][..states];
    }
    let (mut best, mut parents) = (splat(simd, f64::NEG_INFINITY), splat(simd, 0.0));
    for state in 0..states {
        let transition = Lanes::from_fn(
            simd,
            #[inline(always)]
            |lane| lines[lane][state],
        );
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
    fn unweave(&self, lanes: &[[u32; LANES]], mut path: &mut [usize]) {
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
