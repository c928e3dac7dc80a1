//! Sequence space, and fitness landscapes on it.

use evo_core::fitness::Constant;
use evo_core::{Error, Mutation, Reason, Result, Simplex};

use super::mechanism::{Flip, HammingClasses, Sites};

/// A genome of two-letter sites, and what counts as a type. Type 0 is the master sequence.
///
/// It builds fitness landscapes, and the mechanism that goes with them.
#[doc(alias("landscape", "sequence space"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Genome {
    sites: usize,
    pooled: bool,
}

impl Genome {
    /// Each of the 2ᴸ genotypes is a type, as in [`Sites`].
    pub fn genotypes(sites: usize) -> Result<Self> {
        Error::check_size("sites", sites, Sites::MAX_SITES)?;
        Ok(Self { sites, pooled: false })
    }

    /// Each of the L + 1 numbers of mutated sites is a type, as in [`HammingClasses`].
    pub fn classes(sites: usize) -> Result<Self> {
        Error::check_size("sites", sites, HammingClasses::MAX_SITES)?;
        Ok(Self { sites, pooled: true })
    }

    /// The number of sites.
    pub fn sites(self) -> usize {
        self.sites
    }

    /// The number of types.
    pub fn types(self) -> usize {
        if self.pooled { self.sites + 1 } else { 1 << self.sites }
    }

    /// Whether the types are Hamming classes.
    pub fn is_pooled(self) -> bool {
        self.pooled
    }

    /// The mechanism in which every site flips alike.
    pub fn mutation(self, flip: Flip) -> Result<Box<dyn Mutation>> {
        Ok(if self.pooled {
            Box::new(HammingClasses::with_flip(self.sites, flip)?)
        } else {
            Box::new(Sites::with_flips(vec![flip; self.sites])?)
        })
    }

    /// A population's share at each Hamming distance from the master.
    pub fn by_distance(self, population: &Simplex) -> Result<Simplex> {
        Error::check_shape("the number of types", self.types(), population.len())?;
        let mut shares = vec![0.0; self.sites + 1];
        for (index, share) in population.iter().enumerate() {
            shares[if self.pooled { index } else { index.count_ones() as usize }] += share;
        }
        Simplex::from_weights(shares)
    }

    /// A population's mean number of mutated sites.
    pub fn mean_distance(self, population: &Simplex) -> Result<f64> {
        let shares = self.by_distance(population)?;
        Ok(shares.iter().enumerate().map(|(distance, share)| distance as f64 * share).sum())
    }

    /// The landscape in which the master has this fitness, and every other type has 1.
    pub fn single_peak(self, master: f64) -> Result<Constant> {
        Error::check_positive("the fitness of the master", &[master])?;
        let mut logs = vec![0.0; self.types()];
        logs[0] = master.ln();
        Constant::from_logs(logs)
    }

    /// The rate for each site above which [`Self::single_peak`] loses its master, if back mutation is neglected.
    ///
    /// A master that is no fitter than the rest has none.
    #[doc(alias = "error catastrophe")]
    pub fn error_threshold(self, master: f64) -> Option<f64> {
        (master > 1.0).then(|| -(-master.ln() / self.sites as f64).exp_m1())
    }

    /// The landscape in which fitness is 1 less the costs of the mutated sites. A negative cost is a benefit.
    ///
    /// `costs` has one value for all sites or, for genotypes, one for each.
    pub fn additive(self, costs: &[f64]) -> Result<Constant> {
        let totals = self.totals(costs, |cost| cost)?;
        let worst = totals.iter().fold(0.0, |worst, total| total.max(worst));
        if worst > 1.0 + f64::EPSILON * self.sites as f64 {
            let requirement =
                "at most 1, or fitness is negative; a multiplicative landscape has no such limit";
            return Err(Error::value("the sum of the costs", worst, requirement));
        }
        Constant::new(totals.into_iter().map(|total| (1.0 - total).max(0.0)).collect::<Vec<f64>>())
    }

    /// The landscape in which each mutated site multiplies fitness by 1 less its cost, so log fitness is additive.
    #[doc(alias = "Fujiyama")]
    pub fn multiplicative(self, costs: &[f64]) -> Result<Constant> {
        Error::check_each("the cost of site", costs, "at most 1", |cost| cost <= 1.0)?;
        Constant::from_logs(self.totals(costs, |cost| (-cost).ln_1p())?)
    }

    /// The landscape with these types and fitness values. Types that are not listed have the fitness `others`.
    pub fn tabulated(self, entries: &[(usize, f64)], others: Option<f64>) -> Result<Constant> {
        let mut fitness = vec![None; self.types()];
        for &(index, value) in entries {
            Error::check_index("a type", index, self.types())?;
            if fitness[index].replace(value).is_some() {
                return Err(
                    Reason::Duplicate.error(format!("{} is listed twice", self.describe(index)))
                );
            }
        }
        let known = |(index, value): (usize, Option<f64>)| {
            let absent = || {
                format!(
                    "{} has no fitness; list it, or give one for all others",
                    self.describe(index)
                )
            };
            value.or(others).ok_or_else(|| Reason::Malformed.error(absent()))
        };
        Constant::new(fitness.into_iter().enumerate().map(known).collect::<Result<Vec<f64>>>()?)
    }

    /// A genotype as 0s and 1s, or a class as its distance.
    pub fn name(self, index: usize) -> String {
        if self.pooled { index.to_string() } else { format!("{index:00$b}", self.sites) }
    }

    /// The type that has this [`Self::name`].
    pub fn index(self, name: &str) -> Option<usize> {
        let index = usize::from_str_radix(name, if self.pooled { 10 } else { 2 }).ok()?;
        (index < self.types() && self.name(index) == name).then_some(index)
    }

    fn describe(self, index: usize) -> String {
        format!("{} {}", if self.pooled { "distance" } else { "genotype" }, self.name(index))
    }

    /// Each type's sum of `effect` over its mutated sites.
    fn totals(self, costs: &[f64], effect: impl Fn(f64) -> f64) -> Result<Vec<f64>> {
        Error::check_finite("the cost of site", costs)?;
        if costs.len() != 1 {
            Error::check_shape(
                "the number of costs",
                if self.pooled { 1 } else { self.sites },
                costs.len(),
            )?;
        }
        let mut totals = Vec::with_capacity(self.types());
        totals.push(0.0);
        for effect in costs.iter().rev().cycle().take(self.sites).map(|&cost| effect(cost)) {
            let known = totals.len();
            totals.extend_from_within(if self.pooled { known - 1 } else { 0 }..);
            totals[known..].iter_mut().for_each(|total| *total += effect);
        }
        Ok(totals)
    }
}
