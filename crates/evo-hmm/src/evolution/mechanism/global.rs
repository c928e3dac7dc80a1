//! Mechanisms in which any type can become any other.

use evo_core::random::Random;
use evo_core::simd::{LANES, dot};
use evo_core::{Error, Mutation, Result, Simplex};
use rand::RngExt;

use super::{MAX_TYPES, check_probability};

/// With probability `rate`, an offspring is of one of the other types, all equally likely.
#[doc(alias("Jukes-Cantor", "K-allele", "sticky"))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uniform {
    types: usize,
    to_same: f64,
    to_each_other: f64,
}

impl Uniform {
    /// A single type has nothing to mutate into, and is copied faithfully.
    #[inline(always)]
    pub fn new(types: usize, rate: f64) -> Result<Self> {
        Error::check_size("types", types, MAX_TYPES)?;
        check_probability("the mutation rate", rate)?;
        Ok(match types {
            1 => Self { types, to_same: 1.0, to_each_other: 0.0 },
            _ => Self { types, to_same: 1.0 - rate, to_each_other: rate / (types - 1) as f64 },
        })
    }
}

impl Mutation for Uniform {
    fn types(&self) -> usize {
        self.types
    }

    fn mutant(&self, parent: usize, rng: &mut Random) -> usize {
        if rng.random::<f64>() < self.to_same {
            return parent;
        }
        let other = rng.random_range(0..self.types - 1);
        other + usize::from(other >= parent)
    }

    #[inline]
    fn offspring(&self, abundances: &mut [f64]) {
        let (total, excess) = (sum(abundances), self.to_same - self.to_each_other);
        // With a negative excess, the inflow to a type that holds most of the total would cancel.
        let majority = if excess < 0.0 {
            abundances.iter().position(|&abundance| abundance > total / 2.0)
        } else {
            None
        };
        let exact = majority.map(|index| {
            let others = sum(&abundances[..index]) + sum(&abundances[index + 1..]);
            (index, self.to_same * abundances[index] + self.to_each_other * others)
        });
        for abundance in abundances.iter_mut() {
            *abundance = excess * *abundance + self.to_each_other * total;
        }
        if let Some((index, abundance)) = exact {
            abundances[index] = abundance;
        }
    }

    fn expectation(&self, values: &mut [f64]) {
        self.offspring(values);
    }

    fn projective_diameter(&self) -> Option<f64> {
        (self.types > 1).then(|| 2.0 * (self.to_same.ln() - self.to_each_other.ln()).abs())
    }
}

/// With probability `rate`, an offspring's type is drawn afresh from one distribution, whatever its parent's was.
#[doc(alias("Kingman", "parent-independent", "reset", "teleport"))]
#[derive(Clone, Debug, PartialEq)]
pub struct HouseOfCards {
    mutants: Simplex,
    rate: f64,
}

impl HouseOfCards {
    /// `mutants` is the distribution of a fresh draw, which may give the parent's type again.
    pub fn new(mutants: Simplex, rate: f64) -> Result<Self> {
        Error::check_size("types", mutants.len(), MAX_TYPES)?;
        check_probability("the mutation rate", rate)?;
        Ok(Self { mutants, rate })
    }
}

impl Mutation for HouseOfCards {
    fn types(&self) -> usize {
        self.mutants.len()
    }

    fn mutant(&self, parent: usize, rng: &mut Random) -> usize {
        if rng.random::<f64>() < self.rate { self.mutants.sample(rng) } else { parent }
    }

    fn offspring(&self, abundances: &mut [f64]) {
        let redrawn = self.rate * sum(abundances);
        for (abundance, share) in abundances.iter_mut().zip(self.mutants.iter()) {
            *abundance = (1.0 - self.rate) * *abundance + redrawn * share;
        }
    }

    fn expectation(&self, values: &mut [f64]) {
        let redrawn = self.rate * dot(values, &self.mutants);
        values.iter_mut().for_each(|value| *value = (1.0 - self.rate) * *value + redrawn);
    }

    fn projective_diameter(&self) -> Option<f64> {
        if self.types() == 1 || self.rate == 1.0 {
            return Some(0.0);
        }
        let mut shares = self.mutants.to_vec();
        shares.select_nth_unstable_by(1, f64::total_cmp);
        let log_advantage = |share: &f64| ((1.0 - self.rate) / (self.rate * share)).ln_1p();
        Some(shares[..2].iter().map(log_advantage).sum())
    }
}

#[inline]
fn sum(values: &[f64]) -> f64 {
    let (cells, rest) = values.as_chunks::<LANES>();
    let rest: f64 = rest.iter().sum();
    if cells.is_empty() {
        return rest;
    }
    let add = |sums: [f64; LANES], cell: &[f64; LANES]| std::array::from_fn(|i| sums[i] + cell[i]);
    cells.iter().fold([0.0; LANES], add).iter().sum::<f64>() + rest
}
