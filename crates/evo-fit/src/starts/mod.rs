//! Starting points for any family. Each shares out the rows among the types, and lets the M step do the rest.

mod burst;
mod features;
mod invasion;
mod partition;
mod pooled;

use evo_core::random::Random;
use evo_core::{Observations, Result, Simplex};
pub use features::Features;
pub use pooled::{Pooled, Standardizer};

use crate::policy::SOFTENING;
use crate::{Family, Frozen, Statistics};

/// A first guess, from which a model is built.
#[derive(Clone, Debug)]
pub struct Start<'a, F> {
    /// The types.
    pub family: F,
    /// Their shares of the rows. None is 0.
    pub abundances: Simplex,
    /// The type of each row of `data`.
    pub labels: Vec<usize>,
    /// The data, or the part of them on which the starts are screened.
    pub data: &'a Observations,
}

pub struct Starts<'a, F> {
    pooled: &'a Pooled<F>,
    data: &'a Observations,
    features: &'a Features,
    types: usize,
}

impl<'a, F: Family + Clone> Starts<'a, F> {
    pub fn new(
        pooled: &'a Pooled<F>,
        data: &'a Observations,
        features: &'a Features,
        types: usize,
    ) -> Self {
        Self { pooled, data, features, types }
    }

    pub fn data(&self) -> &'a Observations {
        self.data
    }

    /// The start with this number. The kinds of start take turns.
    pub fn draw(&self, index: usize, rng: &mut Random) -> Result<Start<'a, F>> {
        if self.types == 1 {
            let (family, labels) = (self.pooled.family.clone(), vec![0; self.data.rows()]);
            return Ok(Start { family, abundances: Simplex::uniform(1)?, labels, data: self.data });
        }
        let labels = partition::draw(self.features, self.types, index, rng);
        self.start(|row, index| f64::from(labels[row] == index), labels.clone())
    }

    fn start_from_shares(&self, share: impl Fn(usize, usize) -> f64) -> Result<Start<'a, F>> {
        let label = |row| (0..self.types).max_by(|&a, &b| share(row, a).total_cmp(&share(row, b)));
        let labels = (0..self.data.rows()).map(|row| label(row).unwrap_or(0)).collect();
        self.start(share, labels)
    }

    fn start(
        &self,
        share: impl Fn(usize, usize) -> f64,
        labels: Vec<usize>,
    ) -> Result<Start<'a, F>> {
        let (family, sizes) = self.fit_shares(self.types, share)?;
        let even = SOFTENING * sizes.iter().sum::<f64>() / self.types as f64;
        let abundances =
            Simplex::from_weights(sizes.iter().map(|size| size + even).collect::<Vec<_>>())?;
        Ok(Start { family, abundances, labels, data: self.data })
    }

    /// Types fitted to their shares of the rows, and the total share of each.
    fn fit_shares(
        &self,
        types: usize,
        share: impl Fn(usize, usize) -> f64,
    ) -> Result<(F, Vec<f64>)> {
        let (mut family, frozen) = (self.pooled.family.clone(), Frozen::default());
        family.select(&vec![0; types]);
        let mut sizes = Vec::new();
        // The first step's sums are centred on all the data, which blurs tight types that lie far apart.
        for _ in 0..2 {
            let statistics = Statistics::of_shares(&family, self.data, &share)?;
            family.maximize(statistics.values(), &frozen)?;
            sizes = statistics.sizes().to_vec();
        }
        Ok((family.softened(SOFTENING, &frozen)?, sizes))
    }
}
