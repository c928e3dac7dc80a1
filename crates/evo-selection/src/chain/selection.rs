//! What selection alone does to the allele's frequency.

use evo_core::simd::{Cell, exp_in_place, ln_in_place};

use super::LOG_ZERO;

/// With no copy of the allele, one and two, the log fitness in a generation is 0, `rate + excess` and `2 × rate`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Selection {
    pub rate: f64,
    /// How far the heterozygote is above the middle of the homozygotes.
    pub excess: f64,
}

impl Selection {
    pub fn additive(rate: f64) -> Self {
        Self { rate, excess: 0.0 }
    }

    pub fn with_dominance(rate: f64, dominance: f64) -> Self {
        Self { rate, excess: rate * (2.0 * dominance - 1.0) }
    }

    /// The log odds some generations later. The number need not be whole, or positive.
    pub(super) fn advance(self, log_odds: &[f64], generations: f64) -> Vec<f64> {
        /// A longer time is cut into this many steps.
        const MOST_STEPS: f64 = 256.0;
        /// Past these log odds the rarer homozygote plays no part.
        const EXTREME: f64 = 200.0;
        if self.excess == 0.0 {
            return log_odds.iter().map(|value| value + self.rate * generations).collect();
        }
        let heterozygote = (self.rate + self.excess).exp();
        let homozygote = (2.0 * self.rate).exp();
        let steps = generations.abs().ceil().min(MOST_STEPS);
        let mut log_odds = log_odds.to_vec();
        for _ in 0..steps as usize {
            let mut gains: Vec<f64> = log_odds.iter().map(|x| x.clamp(-EXTREME, EXTREME)).collect();
            exp_in_place(&mut gains);
            for odds in &mut gains {
                *odds = (*odds * homozygote + heterozygote) / (*odds * heterozygote + 1.0);
            }
            ln_in_place(&mut gains);
            log_odds.iter_mut().zip(gains).for_each(|(x, gain)| *x += gain * generations / steps);
        }
        log_odds
    }
}

/// The log frequencies of the allele and of the other one, in each state.
pub(super) struct LogFrequencies(pub Vec<[Cell; 2]>);

impl LogFrequencies {
    pub fn new(log_odds: &[f64]) -> Self {
        let mut excesses: Vec<f64> = log_odds.iter().map(|x| -x.abs()).collect();
        exp_in_place(&mut excesses);
        excesses.iter_mut().for_each(|excess| *excess = excess.ln_1p());
        let pair = |(log_odds, excesses): (&Cell, &Cell)| {
            [1.0, -1.0].map(|sign| {
                std::array::from_fn(|lane| {
                    ((sign * log_odds[lane]).min(0.0) - excesses[lane]).max(LOG_ZERO)
                })
            })
        };
        Self(log_odds.as_chunks().0.iter().zip(excesses.as_chunks().0).map(pair).collect())
    }

    pub fn frequencies(&self) -> impl Iterator<Item = f64> {
        self.0.iter().flat_map(|[allele, _]| allele.map(f64::exp))
    }
}
