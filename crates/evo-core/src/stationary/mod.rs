//! The long run of a Markov chain, by Grassmann, Taksar and Heyman's elimination.
//!
//! Nothing is subtracted, so no probability comes out negative, and the smallest is as accurate as the largest.

mod arithmetic;
mod band;
mod chain;
mod classes;

pub use chain::{Absorption, Chain};

use arithmetic::{Linear, Logs};
use band::{Band, Envelope};
use classes::closed_class;

use crate::{LogSimplex, Result, Simplex, StochasticMatrix};

/// The most numbers that an elimination may hold: about the states times twice the longest jump between them.
pub const MAX_BAND: usize = 100_000_000;

impl StochasticMatrix {
    /// The distribution that mutation leaves unchanged.
    ///
    /// Types that the chain leaves for good get 0. A chain with several closed classes has no single
    /// answer, and that is an error.
    pub fn stationary(&self) -> Result<Simplex> {
        let class = self.closed_class()?;
        let class = &class;
        let links = |from: usize| class.iter().map(move |&to| self[class[from]][to]).enumerate();
        let envelope = Envelope::new(vec![0; class.len()])?;
        let inside = match plain_weights(&envelope, links) {
            Some(weights) => weights,
            None => {
                let links = |from| links(from).map(|(to, probability)| (to, probability.ln()));
                LogSimplex::from_log_weights(&log_weights(&envelope, links))?.to_simplex().into()
            }
        };
        let mut weights = vec![0.0; self.columns()];
        class.iter().zip(inside).for_each(|(&index, weight)| weights[index] = weight);
        Simplex::from_weights(weights)
    }

    /// Whether every type can, in time, mutate into every other.
    pub fn is_irreducible(&self) -> bool {
        self.closed_class().is_ok_and(|class| class.len() == self.columns())
    }

    fn closed_class(&self) -> Result<Vec<usize>> {
        self.check_square()?;
        let types = self.columns();
        if self.rows().iter().all(|row| row.iter().all(|&probability| probability > 0.0)) {
            return Ok((0..types).collect());
        }
        closed_class(
            types,
            |from| (0..types).filter(move |&to| self[from][to] > 0.0),
            |to| (0..types).filter(move |&from| self[from][to] > 0.0),
        )
    }
}

/// The stationary weights of an irreducible chain, unless underflow may have changed them.
fn plain_weights<L: Iterator<Item = (usize, f64)>>(
    envelope: &Envelope,
    links: impl Fn(usize) -> L,
) -> Option<Vec<f64>> {
    // A rate that underflows carried under 1e-308 of the largest weight, which is nothing beside such a flow.
    const NARROWEST_FLOW: f64 = 1e-280;
    let band = Band::<Linear>::eliminate(envelope, links);
    let weights = band.stationary_weights();
    let total: f64 = weights.iter().sum();
    let is_wide = |state: usize| weights[state] * band.leaving(state) >= NARROWEST_FLOW * total;
    (total.is_finite() && (1..weights.len()).all(is_wide)).then_some(weights)
}

/// The same in logs, which is slower and always right.
fn log_weights<L: Iterator<Item = (usize, f64)>>(
    envelope: &Envelope,
    log_links: impl Fn(usize) -> L,
) -> Vec<f64> {
    Band::<Logs>::eliminate(envelope, log_links).stationary_weights()
}
