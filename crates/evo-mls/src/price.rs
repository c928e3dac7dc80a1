//! The recursive Price equation: one covariance for each level of nesting.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hash, Hasher};

use evo_core::{Error, Result, Simplex};

/// Which units the rows of a table belong to, at each level.
///
/// Units may be ragged and unsorted. A unit is known by its own label together with those of the units around
/// it, so deme `x` on island `A` is not deme `x` on island `B`.
#[doc(alias("groups", "Price equation", "law of total covariance"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Nesting {
    /// Outermost first. The members of the last tier are the rows.
    tiers: Vec<Tier>,
}

/// The units of one level, and the one that each member of the next level is in.
#[derive(Clone, Debug, PartialEq)]
struct Tier {
    units: usize,
    unit_of: Vec<usize>,
}

impl Nesting {
    /// Takes a column of labels for each level, outermost first.
    pub fn new<Label: Hash + Eq>(columns: &[impl AsRef<[Label]>]) -> Result<Self> {
        let rows = columns.first().ok_or_else(|| Error::empty("levels"))?.as_ref().len();
        Error::check_size("rows", rows, usize::MAX)?;
        let mut tiers = Vec::new();
        let mut rows_tier = Tier { units: 1, unit_of: vec![0; rows] };
        for (level, column) in columns.iter().map(AsRef::as_ref).enumerate() {
            let what = format!("the number of labels at level {level}");
            Error::check_shape(&what, rows, column.len())?;
            let (mut known, mut outer_of) = (HashMap::with_hasher(QuickHash::new()), Vec::new());
            for (unit, label) in rows_tier.unit_of.iter_mut().zip(column) {
                *unit = *known.entry((*unit, label)).or_insert_with(|| {
                    outer_of.push(*unit);
                    outer_of.len() - 1
                });
            }
            let units = std::mem::replace(&mut rows_tier.units, outer_of.len());
            tiers.push(Tier { units, unit_of: outer_of });
        }
        tiers.push(rows_tier);
        Ok(Self { tiers })
    }

    /// The number of units at each level.
    pub fn units(&self) -> Vec<usize> {
        self.tiers[1..].iter().map(|tier| tier.units).collect()
    }

    /// Splits the selection on a trait: between the units of each level, and last within the innermost units.
    ///
    /// The terms add up to cov(fitness, trait) / mean fitness. Each argument has an entry for each row.
    pub fn selection(
        &self,
        weights: &Simplex,
        fitness: &[f64],
        values: &[f64],
    ) -> Result<Vec<f64>> {
        let rows = self.tiers.last().map_or(0, |tier| tier.unit_of.len());
        Error::check_shape("the number of weights", rows, weights.len())?;
        Error::check_shape("the number of fitness values", weights.len(), fitness.len())?;
        Error::check_shape("the number of trait values", weights.len(), values.len())?;
        Error::check_non_negative("fitness", fitness)?;
        Error::check_finite("trait value", values)?;
        let (mean_fitness, mean_value) = (weights.mean(fitness)?, weights.mean(values)?);
        Error::check_positive("mean fitness", &[mean_fitness])?;
        let mut members = Members {
            weights: weights.clone(),
            fitness: fitness.iter().map(|own| (own - mean_fitness) / mean_fitness).collect(),
            values: values.iter().map(|own| own - mean_value).collect(),
        };
        let mut terms = Vec::new();
        for tier in self.tiers.iter().rev() {
            let units = members.pooled(tier)?;
            for (member, (own_fitness, value)) in
                members.fitness.iter_mut().zip(&mut members.values).enumerate()
            {
                let unit = tier.unit_of[member];
                *own_fitness -= units.fitness[unit];
                *value -= units.values[unit];
            }
            terms.push(members.weights.covariance(&members.fitness, &members.values)?);
            members = units;
        }
        terms.reverse();
        Ok(terms)
    }
}

type QuickHash = BuildHasherDefault<Multiplicative>;

/// The standard hasher would take most of the time of the whole equation.
#[derive(Default)]
struct Multiplicative(u64);

impl Hasher for Multiplicative {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            let product = u128::from(self.0 ^ u64::from_le_bytes(word)) * 0x9e37_79b9_7f4a_7c15;
            self.0 = product as u64 ^ (product >> 64) as u64;
        }
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// The abundance, mean fitness and mean trait of each unit at one level.
struct Members {
    weights: Simplex,
    fitness: Vec<f64>,
    values: Vec<f64>,
}

impl Members {
    fn pooled(&self, tier: &Tier) -> Result<Self> {
        let mut sums = vec![[0.0; 3]; tier.units];
        for (member, &weight) in self.weights.iter().enumerate() {
            let [total, fitness, value] = &mut sums[tier.unit_of[member]];
            *total += weight;
            *fitness += weight * self.fitness[member];
            *value += weight * self.values[member];
        }
        let means = |index: usize| {
            sums.iter().map(|sum| if sum[0] > 0.0 { sum[index] / sum[0] } else { 0.0 }).collect()
        };
        let weights = Simplex::from_weights(sums.iter().map(|sum| sum[0]).collect::<Vec<f64>>())?;
        Ok(Self { weights, fitness: means(1), values: means(2) })
    }
}
