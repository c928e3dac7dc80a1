//! How fast a population forgets where it started.

use evo_core::{Error, LogSimplex, Mutation, Result, Simplex, parallel};

use super::Evolution;

/// Birkhoff's coefficient τ: the most that one mutation leaves of the projective distance between two populations.
///
/// Selection leaves that distance alone, so after t generations any two starts are within τᵗ in total variation.
/// Read as inference, this is the stability of the filter.
#[doc(alias("Birkhoff", "filter stability", "mixing"))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contraction {
    diameter: f64,
}

impl Contraction {
    /// The most types for a mechanism that has neither a formula nor an obvious zero. The search takes their cube.
    pub const MAX_TYPES: usize = 2048;

    /// The coefficient of a mechanism.
    pub fn of(mutation: &(impl Mutation + ?Sized)) -> Result<Self> {
        if let Some(diameter) = mutation.projective_diameter() {
            return Ok(Self { diameter });
        }
        let types = mutation.types();
        let row = |parent| {
            let mut row = Simplex::pure(types, parent)?.to_log();
            row.mutate(mutation).map(|()| row)
        };
        let diameter = projective_distance(&row(0)?, &row(types - 1)?);
        if diameter == f64::INFINITY {
            return Ok(Self { diameter });
        }
        Error::check_size("types for the contraction coefficient", types, Self::MAX_TYPES)?;
        Ok(Self::among(&(0..types).map(row).collect::<Result<Vec<_>>>()?))
    }

    /// The coefficient of the map that takes each pure population to one of these.
    fn among(rows: &[LogSimplex]) -> Self {
        let farthest = |index: usize| {
            rows[..index]
                .iter()
                .map(|row| projective_distance(row, &rows[index]))
                .fold(0.0, f64::max)
        };
        if rows.iter().any(|row| projective_distance(row, &rows[0]) == f64::INFINITY) {
            return Self { diameter: f64::INFINITY };
        }
        let distances: Vec<f64> = match rows.len() {
            ..64 => (0..rows.len()).map(farthest).collect(),
            _ => parallel::map(0..rows.len(), farthest),
        };
        Self { diameter: distances.into_iter().fold(0.0, f64::max) }
    }

    /// τ, from 0 (one mutation erases the past) to 1 (no guarantee).
    pub fn coefficient(self) -> f64 {
        (self.diameter / 4.0).tanh()
    }

    /// The generations after which any two starts are within `tolerance`, or `None` if τ is 1.
    #[doc(alias("memory", "burn-in"))]
    pub fn horizon(self, tolerance: f64) -> Result<Option<f64>> {
        let is_valid = |tolerance| tolerance > 0.0 && tolerance < 1.0;
        Error::check_each("the tolerance", &[tolerance], "above 0 and below 1", is_valid)?;
        let horizon = (tolerance.ln() / self.log_coefficient()).ceil().abs();
        Ok(horizon.is_finite().then_some(horizon.max(1.0)))
    }

    /// ln τ, which keeps its digits where τ rounds to 1.
    fn log_coefficient(self) -> f64 {
        (-2.0 / ((self.diameter / 2.0).exp() + 1.0)).ln_1p()
    }
}

/// Hilbert's metric. A type that both lack gives NaN, which the comparisons pass over.
fn projective_distance(a: &[f64], b: &[f64]) -> f64 {
    let (mut low, mut high) = ([f64::MAX; 4], [f64::MIN; 4]);
    let mut include = |a: &[f64], b: &[f64]| {
        for (((low, high), a), b) in low.iter_mut().zip(&mut high).zip(a).zip(b) {
            let log_ratio = a - b;
            *low = if log_ratio < *low { log_ratio } else { *low };
            *high = if log_ratio > *high { log_ratio } else { *high };
        }
    };
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    a.iter().zip(b).for_each(|(a, b)| include(a, b));
    include(a_rest, b_rest);
    high.into_iter().fold(f64::MIN, f64::max) - low.into_iter().fold(f64::MAX, f64::min)
}

/// What makes a population forget, or why nothing is known to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "kebab-case"))]
pub enum Guarantee {
    /// Every mutation contracts, in any environment.
    EveryGeneration,
    /// One mutation does not reach every type, but blocks of generations contract in this environment.
    Blocks,
    /// None: fitness depends on the frequencies, so selection can drive two populations apart for ever.
    FrequencyDependent,
    /// None: in this run, the descendants of different types never come to cover the same types.
    Unmixed,
    /// None: one mutation does not reach every type, and there are too many types to examine blocks.
    TooManyTypes,
}

/// Two populations that start apart and meet the same environment. Entry t of a series follows t generations.
#[derive(Clone, Debug, PartialEq)]
pub struct Forgetting {
    /// The contraction of one mutation.
    pub contraction: Contraction,
    /// What the bound rests on.
    pub guarantee: Guarantee,
    /// The generations after which any two starts are within the tolerance. With blocks, only if the run gets there.
    pub horizon: Option<f64>,
    /// The total variation between the two: half the sum of the differences in frequency.
    pub distance: Vec<f64>,
    /// Their projective distance: ln max(p / q) − ln min(p / q).
    pub projective_distance: Vec<f64>,
    /// The most that `distance` can be for any two starts, if there is a guarantee.
    pub bound: Option<Vec<f64>>,
}

impl Forgetting {
    /// The most types for which blocks of generations are examined.
    pub const MAX_BLOCK_TYPES: usize = 256;

    /// The generation from which the two stay within this distance, unless they end farther apart.
    pub fn within_from(&self, tolerance: f64) -> Option<usize> {
        let close =
            self.distance.iter().rev().take_while(|&&distance| distance <= tolerance).count();
        (close > 0).then(|| self.distance.len() - close)
    }
}

impl Evolution<'_> {
    /// Runs a second population from `other`, and measures its distance from the first beside the bound.
    pub fn forgetting(&self, other: &Simplex, tolerance: f64) -> Result<Forgetting> {
        Self::check_history(self.generations, 1)?;
        Error::check_shape(
            "the number of types in the other start",
            self.initial.len(),
            other.len(),
        )?;
        let contraction = Contraction::of(self.mutation)?;
        let horizon = contraction.horizon(tolerance)?;
        let (distance, projective_distance) = self.distances(other)?;
        let (guarantee, horizon, bound) = if self.fitness.depends_on_frequencies() {
            (Guarantee::FrequencyDependent, None, None)
        } else if horizon.is_some() {
            let after = |generations| (generations as f64 * contraction.log_coefficient()).exp();
            let bound = std::iter::once(1.0).chain((1..=self.generations).map(after)).collect();
            (Guarantee::EveryGeneration, horizon, Some(bound))
        } else if other.len() > Forgetting::MAX_BLOCK_TYPES {
            (Guarantee::TooManyTypes, None, None)
        } else if let Some(bound) = self.bound_over_blocks()? {
            let horizon = bound.iter().position(|&bound| bound <= tolerance);
            (Guarantee::Blocks, horizon.map(|generations| generations as f64), Some(bound))
        } else {
            (Guarantee::Unmixed, None, None)
        };
        Ok(Forgetting { contraction, guarantee, horizon, distance, projective_distance, bound })
    }

    fn distances(&self, other: &Simplex) -> Result<(Vec<f64>, Vec<f64>)> {
        let mut pair = [self.initial.to_log(), other.to_log()];
        let after = |generations: usize| {
            if let Some(generation) = generations.checked_sub(1) {
                for population in &mut pair {
                    self.order.step(population, self.mutation, self.fitness, generation)?;
                }
            }
            let [a, b] = pair.each_ref().map(LogSimplex::to_simplex);
            let total: f64 = a.iter().zip(b.iter()).map(|(a, b)| (a - b).abs()).sum();
            Ok((total / 2.0, projective_distance(&pair[0], &pair[1])))
        };
        (0..=self.generations).map(after).collect()
    }

    /// Follows the descendants of each type. A block ends once it halves every distance, and the blocks' τ multiply.
    fn bound_over_blocks(&self) -> Result<Option<Vec<f64>>> {
        let types = self.initial.len();
        let founder = |index| Ok(Simplex::pure(types, index)?.to_log());
        let founders = (0..types).map(founder).collect::<Result<Vec<_>>>()?;
        let (mut lineages, mut earlier_blocks, mut bound) = (founders.clone(), 1.0, vec![1.0]);
        for generation in 0..self.generations {
            if earlier_blocks < f64::EPSILON.powi(2) {
                break;
            }
            for mut lineage in std::mem::take(&mut lineages) {
                match self.order.step(&mut lineage, self.mutation, self.fitness, generation) {
                    Err(Error::Extinction { .. }) => {}
                    stepped => lineages.push(stepped.map(|_| lineage)?),
                }
            }
            let this_block = Contraction::among(&lineages).coefficient();
            bound.push(earlier_blocks * this_block);
            if this_block <= 0.5 {
                earlier_blocks *= this_block;
                lineages.clone_from(&founders);
            }
        }
        bound.resize(self.generations + 1, earlier_blocks);
        Ok((bound[self.generations] < 1.0).then_some(bound))
    }
}
