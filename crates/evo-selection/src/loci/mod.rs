//! Selection and drift at many loci: the population size from all of them, and a rate and a test for each.
//!
//! Each locus is a Wright-Fisher chain seen through binomial samples. Loci are treated as independent, so linked ones
//! repeat the same evidence.
//!
//! ```
//! use evo_selection::loci::{Dominance, Experiment, Scanner, Survey, add_q_values};
//!
//! let experiment =
//!     Experiment { population_size: 600, replicates: 3, generations: vec![0, 20, 40, 60], depth: 80 };
//! let rng = &mut evo_selection::random::stream(0, 0);
//! let mut readings = experiment.simulate(0.2, 0.06, 0.5, rng)?;
//! for _ in 0..200 {
//!     readings.extend(experiment.simulate(0.4, 0.0, 0.5, rng)?);
//! }
//!
//! let mut survey = Survey::new(experiment.design()?);
//! survey.add(&readings)?;
//! let (mut scanner, estimate) = Scanner::estimate(survey, Dominance::default())?;
//! let mut loci = scanner.fit(&readings)?;
//! add_q_values(&mut loci);
//! assert!((500..720).contains(&estimate.size.unwrap()));
//! assert!(loci[0].q_value.unwrap() < 0.001);
//! # Ok::<(), evo_core::Error>(())
//! ```

mod curve;
mod design;
mod likelihood;
mod locus;
mod null;
mod scanner;
mod shares;
mod simulate;
mod size;
mod start;
mod survey;
mod tier;

pub use design::{Design, MAX_DEPTH, Sample};
pub use locus::Locus;
pub use scanner::{Dominance, Path, Scanner};
pub use simulate::Experiment;
pub use size::{FEWEST_LOCI, SizeEstimate};
pub use survey::Survey;

pub use crate::chain::{Frequency, Reading};

/// The loci that a thread takes at a time.
const JOB: usize = 16;

/// Gives each locus that has a p-value its q-value among them all, by Benjamini and Hochberg's method.
pub fn add_q_values(loci: &mut [Locus]) {
    for (index, q_value) in crate::discoveries::q_values(loci.iter().map(|locus| locus.p_value)) {
        loci[index].q_value = Some(q_value);
    }
}

impl Reading {
    /// Reads of a pool of `copies` gene copies, as the direct sample of the population that is as noisy.
    pub fn of_pool(self, copies: f64) -> Self {
        let worth = (copies / (copies + self.depth - 1.0)).min(1.0);
        Self { count: worth * self.count, depth: worth * self.depth }
    }
}
