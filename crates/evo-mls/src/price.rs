//! The recursive Price equation: one covariance for each level of nesting.

use std::hash::Hash;

use evo_core::{Error, Result, Simplex};
use foldhash::HashMap;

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
            let (mut known, mut outer_of) = (HashMap::default(), Vec::new());
            for (unit, label) in rows_tier.unit_of.iter_mut().zip(column) {
                let key = (*unit, label);
                *unit = known.get(&key).copied().unwrap_or_else(|| {
                    known.insert(key, outer_of.len());
                    outer_of.push(key.0);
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
        let rows = weights.iter().zip(fitness).zip(values).map(|((&weight, own), value)| Member {
            weight,
            fitness: own - mean_fitness,
            value: value - mean_value,
        });
        let (mut terms, mut units) = (Vec::new(), Vec::new());
        for tier in self.tiers.iter().rev() {
            let within;
            (within, units) = if terms.is_empty() {
                tier.pool(rows.clone())
            } else {
                tier.pool(units.iter().copied())
            };
            terms.push(within / mean_fitness);
        }
        terms.reverse();
        Ok(terms)
    }
}

/// The abundance of a row or a unit, with its mean fitness and trait less the whole population's.
#[derive(Clone, Copy, Default)]
struct Member {
    weight: f64,
    fitness: f64,
    value: f64,
}

impl Tier {
    /// The covariance of fitness and trait within the units, and the units as members of the next tier.
    fn pool(&self, members: impl Iterator<Item = Member> + Clone) -> (f64, Vec<Member>) {
        let mut units = vec![Member::default(); self.units];
        for (member, &unit) in members.clone().zip(&self.unit_of) {
            let sums = &mut units[unit];
            sums.weight += member.weight;
            sums.fitness += member.weight * member.fitness;
            sums.value += member.weight * member.value;
        }
        for unit in units.iter_mut().filter(|unit| unit.weight > 0.0) {
            (unit.fitness, unit.value) = (unit.fitness / unit.weight, unit.value / unit.weight);
        }
        let product = |(member, &unit): (Member, &usize)| {
            member.weight
                * (member.fitness - units[unit].fitness)
                * (member.value - units[unit].value)
        };
        (members.zip(&self.unit_of).map(product).sum(), units)
    }
}
