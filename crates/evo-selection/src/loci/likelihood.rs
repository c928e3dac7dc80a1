//! One locus's likelihood at the nodes of a tier.

use super::tier::{Reach, Tier};
use crate::chain::{Pass, Reading};

pub(super) struct Likelihood<'a> {
    pub tier: &'a Tier,
    readings: &'a [Reading],
    start: &'a [f64],
    pass: Pass,
}

impl<'a> Likelihood<'a> {
    /// `start` is the chance of each state at a family's first sample.
    pub fn new(tier: &'a Tier, readings: &'a [Reading], start: &'a [f64]) -> Self {
        Self { tier, readings, start, pass: Pass::new(&tier.grid) }
    }

    /// The log, at the nodes of the rate and of the excess, without the binomial coefficients.
    pub fn at(&mut self, node: [i32; 2]) -> f64 {
        self.reaching(node, Reach::Near)
    }

    /// The same, following the tails at least this far.
    pub fn reaching(&mut self, node: [i32; 2], reach: Reach) -> f64 {
        let Self { tier, readings, start, pass } = self;
        let of_family = |family| {
            tier.run(node, reach, family, readings, pass);
            pass.log_likelihood(start)
        };
        (0..tier.grid.families()).map(of_family).sum()
    }
}
