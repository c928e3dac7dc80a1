//! An even selection of the loci, for what they share.

use evo_core::Result;

use super::design::Design;
use crate::chain::Reading;

/// Takes in any number of loci, and keeps those from which the population size is estimated.
///
/// It keeps all that vary, until it is full. Then it keeps every second, every fourth and so on.
#[derive(Clone, Debug)]
pub struct Survey {
    pub(super) design: Design,
    pub(super) readings: Vec<Reading>,
    seen: usize,
    every: usize,
}

impl Survey {
    /// Half as many loci put the size within 2%, which is less than linkage and the model's errors allow.
    const MOST_LOCI: usize = 1 << 16;
    /// 64 MB.
    const MOST_READINGS: usize = 1 << 22;

    /// An empty one.
    pub fn new(design: Design) -> Self {
        Self { design, readings: Vec::new(), seen: 0, every: 1 }
    }

    /// How many loci it holds.
    pub fn loci(&self) -> usize {
        self.readings.len() / self.design.samples().len()
    }

    /// Adds whole loci, each with one reading for each sample of the design.
    pub fn add(&mut self, readings: &[Reading]) -> Result<()> {
        self.design.check(readings)?;
        let samples = self.design.samples().len();
        let room = Self::MOST_LOCI.min(Self::MOST_READINGS.div_ceil(samples)) * samples;
        for locus in readings.chunks(samples).filter(|locus| self.design.is_informative(locus)) {
            if self.seen.is_multiple_of(self.every) && self.readings.len() >= room {
                self.readings =
                    self.readings.chunks(samples).step_by(2).flatten().copied().collect();
                self.every *= 2;
            }
            if self.seen.is_multiple_of(self.every) {
                self.readings.extend_from_slice(locus);
            }
            self.seen += 1;
        }
        Ok(())
    }
}
