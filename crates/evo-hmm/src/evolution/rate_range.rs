use evo_core::random::Random;
use evo_core::{Error, Result};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::nested::MAX_SUBGROUPS;

/// A range of mutation rates. Rates differ by orders of magnitude, so it is searched and divided on a log scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RateRange {
    low: f64,
    high: f64,
}

impl RateRange {
    /// The most rates in a grid.
    pub const MAX_POINTS: usize = 10_000;

    /// Takes the two ends, with 0 < `low` < `high` ≤ 1.
    pub fn new(low: f64, high: f64) -> Result<Self> {
        check_ends(low, high)?;
        Error::check_each("the lowest rate", &[low], "above 0 on a log scale", f64::is_normal)?;
        Ok(Self { low, high })
    }

    /// The rate that lies a `fraction` of the way from the low end to the high one, on a log scale.
    pub(super) fn at(&self, fraction: f64) -> f64 {
        if fraction >= 1.0 {
            return self.high;
        }
        (self.low * (fraction * (self.high / self.low).ln()).exp()).clamp(self.low, self.high)
    }

    /// Draws a rate near this one. A small `size` is the standard deviation of the change in its log.
    ///
    /// Steps are symmetric in the log and reflected at both ends, which keeps a log-uniform prior as it is.
    #[inline]
    pub fn jitter(&self, rate: f64, size: f64, rng: &mut Random) -> f64 {
        let step = size * rng.sample::<f64, _>(StandardNormal);
        // This is exp(asinh(step)), at the cost of a root.
        let moved = rate * (step + (1.0 + step * step).sqrt());
        if (self.low..=self.high).contains(&moved) {
            return moved;
        }
        let fraction = (moved / self.low).ln() / (self.high / self.low).ln();
        self.at(1.0 - (fraction.abs() % 2.0 - 1.0).abs())
    }

    /// Draws rates that cover the range evenly on a log scale: a stratified sample of the prior.
    pub fn sample(&self, count: usize, rng: &mut Random) -> Result<Vec<f64>> {
        Error::check_size("particles", count, MAX_SUBGROUPS)?;
        Ok((0..count)
            .map(|index| self.at((index as f64 + rng.random::<f64>()) / count as f64))
            .collect())
    }

    /// Rates in equal ratios, from end to end.
    pub fn grid(&self, points: usize) -> Result<Vec<f64>> {
        Ok(Self::fractions(points)?.map(|fraction| self.at(fraction)).collect())
    }

    /// Rates in equal steps. Unlike a range on a log scale, these may start at 0.
    pub fn even_grid(low: f64, high: f64, points: usize) -> Result<Vec<f64>> {
        check_ends(low, high)?;
        let at = |fraction: f64| low * (1.0 - fraction) + high * fraction;
        Ok(Self::fractions(points)?.map(at).collect())
    }

    pub(super) fn fractions(points: usize) -> Result<impl Iterator<Item = f64>> {
        if points < 2 {
            return Err(Error::value("the number of rates", points as f64, "at least 2"));
        }
        Error::check_size("rates", points, Self::MAX_POINTS)?;
        Ok((0..points).map(move |point| point as f64 / (points - 1) as f64))
    }
}

fn check_ends(low: f64, high: f64) -> Result<()> {
    Error::check_non_negative("the lowest rate", &[low])?;
    let requirement = format!("above the lowest, {low}, and at most 1");
    Error::check_each("the highest rate", &[high], &requirement, |high| low < high && high <= 1.0)
}
