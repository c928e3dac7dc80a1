//! The states and the steps that a population size and a design call for.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use evo_core::simd::{Cell, exp_in_place};

use super::schedule::{Clock, Origin, Schedule};
use super::states::States;

/// What the chains at all rates share.
pub(crate) struct Grid {
    pub(super) states: Arc<States>,
    pub(super) schedule: Schedule,
    pub(super) clock: Clock,
    /// Multiplying out the steps between two samples pays only if many loci use the product.
    pub(super) multiplies_out: bool,
    pub(super) bytes: AtomicUsize,
}

impl Grid {
    /// For one locus, where accuracy is cheap: a step is a generation, and the states are close together.
    pub fn fine(origins: &[Origin], size: u64, largest_sample: f64) -> Self {
        /// Up to this many gene copies, every count is a state.
        const EVERY_COUNT: u64 = 1000;
        const SPACING: f64 = 0.3;
        let spacing = if size <= EVERY_COUNT { 0.0 } else { SPACING };
        let states = States::new(size, spacing / (1.0 + largest_sample / size as f64).sqrt());
        let clock = Clock { stride: 1.0, first_stride: 1.0, most_lags: usize::MAX };
        Self::new(origins, states, clock, false)
    }

    /// For many loci, none of which has more than `depth` gene copies or reads in all the samples of one group.
    ///
    /// N copies drift in k generations as N/k copies do in one. So a population that is far larger than its samples
    /// runs as a smaller one in longer steps, and drifts in the middle of each. An infinite one never takes a step.
    pub fn coarse(origins: &[Origin], size: f64, depth: f64) -> Self {
        /// The drift of one step is then an eighth of the sampling variance of all samples together, or less.
        const COPIES_PER_READ: f64 = 8.0;
        const FEWEST_COPIES: f64 = 2048.0;
        const MOST_COPIES: f64 = 1_048_576.0;
        /// The trapezoid rule misses 2 exp(−2π²/1.2²) of a normal density, which is 2e-6.
        const SPACING: f64 = 1.2;
        const MOST_LAGS: usize = 32;
        /// With more states the samples are deep, and each locus visits too few of them to repay the memory.
        const MOST_MULTIPLIED: usize = 1000;
        let copies = size.min((COPIES_PER_READ * depth).clamp(FEWEST_COPIES, MOST_COPIES));
        let states = States::new(copies as u64, SPACING / (1.0 + depth / copies / 2.0).sqrt());
        let stride = size / copies;
        let first_stride = if stride > 1.0 { stride / 2.0 } else { 1.0 };
        let multiplies_out = states.len <= MOST_MULTIPLIED;
        Self::new(
            origins,
            states,
            Clock { stride, first_stride, most_lags: MOST_LAGS },
            multiplies_out,
        )
    }

    fn new(origins: &[Origin], states: States, clock: Clock, multiplies_out: bool) -> Self {
        let schedule = Schedule::new(origins, clock);
        Self { states: Arc::new(states), schedule, clock, multiplies_out, bytes: 0.into() }
    }

    /// The groups, or 1 if they share their founders.
    pub fn families(&self) -> usize {
        self.schedule.families.len()
    }

    /// The memory of the chains that were built on it.
    pub fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    /// The chance of each state under a beta distribution. The two ends hold all that is within half a copy of them.
    pub fn beta(&self, [first, second]: [f64; 2]) -> Vec<f64> {
        let States { size, len, widths, log_frequencies, .. } = &*self.states;
        let logs = |[allele, other]: &[Cell; 2]| -> Cell {
            std::array::from_fn(|lane| (first - 1.0) * allele[lane] + (second - 1.0) * other[lane])
        };
        let mut weights: Vec<f64> = log_frequencies.0.iter().flat_map(logs).collect();
        weights[len - 1..].fill(0.0);
        exp_in_place(&mut weights);
        weights.iter_mut().zip(widths).for_each(|(weight, width)| *weight *= width);
        for (end, shape) in [(0, first), (len - 1, second)] {
            weights[end] = size * (0.5 / size).powf(shape) / shape.max(f64::EPSILON);
        }
        normalized(weights)
    }

    /// The chance of each state under a density, which is relative to the uniform one and need not be scaled.
    pub fn distribution(&self, density: impl Fn(f64) -> f64) -> Vec<f64> {
        let States { size, copies, widths, .. } = &*self.states;
        let weight = |(copies, width): (&f64, &f64)| width * density(copies / size);
        normalized(copies.iter().zip(widths).map(weight).collect())
    }
}

fn normalized(mut weights: Vec<f64>) -> Vec<f64> {
    let scale = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE).recip();
    weights.iter_mut().for_each(|weight| *weight *= scale);
    weights
}
