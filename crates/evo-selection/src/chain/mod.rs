//! The Wright-Fisher chain as a hidden Markov model: the likelihood of one allele's samples under selection and drift.
//!
//! The pass runs backwards, from the last sample to the first. So the distribution of the starting frequency comes in
//! only at the end, and groups that share their founders multiply there. A sample that falls between two steps sees
//! the nearer one, moved by selection alone.

mod backward;
mod grid;
mod schedule;
mod selection;
mod smoothing;
mod states;
mod transitions;
mod window;

use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

pub(crate) use backward::Pass;
pub(crate) use grid::Grid;
pub(crate) use schedule::Origin;
use selection::LogFrequencies;
pub(crate) use selection::Selection;
pub use smoothing::Frequency;
use transitions::Transitions;

/// Stands for ln 0, so that a count of 0 times it is 0.
const LOG_ZERO: f64 = -1e200;

/// Near the log of the smallest normal float.
const LOWEST_LOG: f64 = -705.0;

/// What one sample shows of one allele. A depth of 0 is a missing sample.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    /// The reads or gene copies that carry the allele.
    pub count: f64,
    /// All reads or gene copies.
    pub depth: f64,
}

/// The chain under one selection. Probabilities below exp(−`reach`) of the largest are dropped.
pub(crate) struct Chain {
    grid: Arc<Grid>,
    selection: Selection,
    reach: f64,
    floor: f64,
    /// What a sample sees at each of the schedule's lags.
    views: Vec<LogFrequencies>,
    /// One step, then two, four and so on.
    doublings: Vec<OnceLock<Transitions>>,
    /// Of the schedule's legs, where they are no doubling.
    heads: Vec<OnceLock<Transitions>>,
}

impl Chain {
    pub fn new(grid: &Arc<Grid>, selection: Selection, reach: f64) -> Self {
        let log_odds = &grid.states.log_odds;
        let view = |&lag: &f64| LogFrequencies::new(&selection.advance(log_odds, lag));
        let views: Vec<_> = grid.schedule.lags.iter().map(view).collect();
        grid.bytes.fetch_add(views.len() * 2 * size_of_val(&log_odds[..]), Ordering::Relaxed);
        let longest = grid.schedule.legs.iter().map(|leg| leg.steps).fold(1, usize::max);
        Self {
            grid: grid.clone(),
            selection,
            reach,
            floor: (-reach).exp(),
            views,
            doublings: (0..=longest.ilog2()).map(|_| OnceLock::new()).collect(),
            heads: grid.schedule.legs.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// The transitions that make up a leg, in the order of time.
    #[inline(always)]
    fn leg(&self, index: usize) -> impl DoubleEndedIterator<Item = &Transitions> {
        let steps = self.grid.schedule.legs[index].steps;
        let head = (steps > 0).then(|| self.head(index));
        let rest = if self.grid.multiplies_out { 0 } else { steps.saturating_sub(1) };
        head.into_iter().chain((0..rest).map(|_| self.doubling(0)))
    }

    /// A whole leg if it is multiplied out, and otherwise its first step.
    fn head(&self, index: usize) -> &Transitions {
        let leg = self.grid.schedule.legs[index];
        let steps = if self.grid.multiplies_out { leg.steps } else { 1 };
        if steps.is_power_of_two() && !leg.has_short_first_step {
            return self.doubling(steps.ilog2() as usize);
        }
        self.heads[index].get_or_init(|| {
            let clock = self.grid.clock;
            let first = if leg.has_short_first_step { clock.first_stride } else { clock.stride };
            let powers = (0..self.doublings.len()).filter(|power| (steps - 1) >> power & 1 == 1);
            let extend =
                |product: Transitions, power| product.then(self.doubling(power), self.floor);
            self.counted(powers.fold(self.step(first), extend))
        })
    }

    fn doubling(&self, power: usize) -> &Transitions {
        self.doublings[power].get_or_init(|| {
            self.counted(match power.checked_sub(1).map(|lower| self.doubling(lower)) {
                Some(half) => half.then(half, self.floor),
                None => self.step(self.grid.clock.stride),
            })
        })
    }

    fn step(&self, generations: f64) -> Transitions {
        let selected = self.selection.advance(&self.grid.states.log_odds, generations);
        Transitions::binomial(&self.grid.states, &selected, self.reach)
    }

    fn counted(&self, transitions: Transitions) -> Transitions {
        self.grid.bytes.fetch_add(transitions.bytes(), Ordering::Relaxed);
        transitions
    }
}
