use evo_core::random::{Random, pick};
use evo_core::simd::{add_scaled, dot};
use evo_core::{Error, Mutation, Result};
use rand::RngExt;

use super::Flip;

/// [`Sites`](super::Sites) that all flip alike, with the genotypes pooled by their number of mutated sites.
///
/// Type d is the class at Hamming distance d from the master sequence. Pooling is exact if fitness depends only on d.
/// A jump between classes that is rarer than 1e-290 counts as impossible.
#[doc(alias("error classes", "lumped"))]
#[derive(Clone, Debug, PartialEq)]
pub struct HammingClasses {
    rows: Vec<Counts>,
    flip: Flip,
}

impl HammingClasses {
    /// The longest genome.
    pub const MAX_SITES: usize = 2000;

    /// Each site flips with probability `rate`, in either direction. There are `sites + 1` types.
    pub fn new(sites: usize, rate: f64) -> Result<Self> {
        Self::with_flip(sites, Flip::symmetric(rate)?)
    }

    /// The same, where back mutation may have a rate of its own.
    pub fn with_flip(sites: usize, flip: Flip) -> Result<Self> {
        Error::check_size("sites", sites, Self::MAX_SITES)?;
        let mut rows = Vec::with_capacity(sites + 1);
        push_rows(Counts { first: 0, chances: vec![1.0] }, sites, flip, &mut rows);
        Ok(Self { rows, flip })
    }
}

/// The distribution of a number of mutated sites, from `first` on.
#[derive(Clone, Debug, PartialEq)]
struct Counts {
    first: usize,
    chances: Vec<f64>,
}

impl Counts {
    /// Adds `sites` sites that are each copied as 0 or as 1 with these chances.
    fn with_sites(mut self, sites: usize, [as_zero, as_one]: [f64; 2]) -> Self {
        const IMPOSSIBLE: f64 = 1e-290;
        let mut next = Vec::new();
        for _ in 0..sites {
            next.clear();
            next.push(self.chances[0] * as_zero);
            next.extend(self.chances.windows(2).map(|pair| pair[0] * as_one + pair[1] * as_zero));
            next.push(self.chances[self.chances.len() - 1] * as_one);
            let start = next.iter().take_while(|&&chance| chance < IMPOSSIBLE).count();
            let end = next.iter().rposition(|&chance| chance >= IMPOSSIBLE).unwrap_or(start);
            self.first += start;
            self.chances.clear();
            self.chances.extend_from_slice(&next[start..=end]);
        }
        self
    }
}

/// Adds the rows of parents that share some sites and have 0 to `open` mutations at the others.
///
/// Neighbouring classes share most sites, so halving takes L² log L operations in place of L³.
fn push_rows(mut shared: Counts, open: usize, flip: Flip, rows: &mut Vec<Counts>) {
    if open == 0 {
        let total: f64 = shared.chances.iter().sum();
        shared.chances.iter_mut().for_each(|chance| *chance /= total);
        return rows.push(shared);
    }
    let ([from_zero, from_one], half) = (flip.matrix(), open / 2);
    push_rows(shared.clone().with_sites(open - half, from_zero), half, flip, rows);
    push_rows(shared.with_sites(half + 1, from_one), open - half - 1, flip, rows);
}

impl Mutation for HammingClasses {
    fn types(&self) -> usize {
        self.rows.len()
    }

    fn mutant(&self, parent: usize, rng: &mut Random) -> usize {
        self.rows.get(parent).map_or(parent, |row| row.first + pick(&row.chances, rng.random()))
    }

    fn offspring(&self, abundances: &mut [f64]) {
        let parents = abundances.to_vec();
        abundances.fill(0.0);
        for (row, parent) in self.rows.iter().zip(parents) {
            add_scaled(abundances.get_mut(row.first..).unwrap_or_default(), parent, &row.chances);
        }
    }

    fn expectation(&self, values: &mut [f64]) {
        let children = values.to_vec();
        for (value, row) in values.iter_mut().zip(&self.rows) {
            *value = dot(&row.chances, children.get(row.first..).unwrap_or_default());
        }
    }

    fn projective_diameter(&self) -> Option<f64> {
        Some((self.types() - 1) as f64 * self.flip.projective_diameter())
    }
}
