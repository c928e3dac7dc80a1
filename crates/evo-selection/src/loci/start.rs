//! The distribution of the starting frequency.
//!
//! It matters for rare alleles. A uniform one takes each to have been commoner at the start than its samples show, and so
//! to have fallen.

use std::f64::consts::FRAC_PI_2;

use evo_core::parallel;

use super::JOB;
use super::shares::{Evidence, most_likely_shares};
use super::tier::{Reach, Tier};
use crate::chain::{Grid, Pass, Reading};

/// The start for a locus's own test, which owes nothing to other loci: a beta distribution that is worth two copies.
///
/// About the locus's overall frequency, it lets the test lean to neither side. For a common allele in one population it
/// is about ½, and so uniform, as in the fit of counts with drift. That pull towards ½ would add up over replicates and
/// swamp a rare allele, so replicates split it between them, and it fades with the frequency.
pub(super) fn own_start(grid: &Grid, locus: &[Reading]) -> Vec<f64> {
    const COMMON: f64 = 0.1;
    let count: f64 = locus.iter().map(|reading| reading.count).sum();
    let frequency = count / locus.iter().map(|reading| reading.depth).sum::<f64>();
    let pull = (frequency.min(1.0 - frequency) / COMMON).min(1.0) / grid.families() as f64;
    let mean = frequency + pull * (0.5 - frequency);
    grid.beta([2.0 * mean, 2.0 * (1.0 - mean)])
}

/// The narrowest then covers frequencies up to 0.4%.
const BUMPS: usize = 25;

/// The start that all loci share while the population size is estimated.
///
/// It is a mixture of triangular bumps, which are evenly spaced in the angle whose squared sine is the frequency.
#[derive(Clone, Debug)]
pub(super) enum Spectrum {
    Uniform,
    Shares(Vec<f64>),
}

impl Spectrum {
    /// The most likely one under drift alone.
    pub fn learn(tier: &Tier, loci: &[&[Reading]]) -> Self {
        /// As if each bump had this many loci more, so that no start is ruled out.
        const ADDED: f64 = 0.5;
        let bumps = bumps(&tier.grid);
        let evidence = parallel::map(loci.chunks(JOB), |loci| {
            let mut pass = Pass::new(&tier.grid);
            let mut evidence: Vec<Evidence> = Vec::new();
            for locus in loci {
                for family in 0..tier.grid.families() {
                    tier.run([0, 0], Reach::Near, family, locus, &mut pass);
                    let logs = bumps.iter().map(|bump| pass.mean(bump).ln());
                    evidence.extend(Evidence::new(logs.enumerate()));
                }
            }
            evidence
        });
        let evidence: Vec<Evidence> = evidence.into_iter().flatten().collect();
        Self::Shares(most_likely_shares(&evidence, &[ADDED; BUMPS]))
    }

    /// The chance of each state.
    pub fn on(&self, grid: &Grid) -> Vec<f64> {
        let mut chances = grid.distribution(|_| 1.0);
        if let Self::Shares(shares) = self {
            chances.fill(0.0);
            for (&share, bump) in shares.iter().zip(bumps(grid)) {
                evo_core::simd::add_scaled(&mut chances, share, &bump);
            }
            // In a small population some bumps fall between the states.
            let total: f64 = chances.iter().sum();
            chances.iter_mut().for_each(|chance| *chance /= total);
        }
        chances
    }
}

fn bumps(grid: &Grid) -> Vec<Vec<f64>> {
    let place = |frequency: f64| frequency.sqrt().asin() / FRAC_PI_2 * (BUMPS - 1) as f64;
    let bump =
        |at| grid.distribution(|frequency| (1.0 - (place(frequency) - at as f64).abs()).max(0.0));
    (0..BUMPS).map(bump).collect()
}
