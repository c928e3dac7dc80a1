//! One rate for a set of types, such as the guides of a gene: a meta-analysis with random effects.
//!
//! Members differ by more than their errors, as guides differ in efficiency and in what else they cut. That variance is
//! estimated from the typical set. A set whose members disagree more than usual gets a wider interval, so that one
//! member cannot make a finding.

use std::collections::HashMap;

use evo_core::univariate::crossing;
use evo_core::{Result, parallel};

use super::estimate::Estimate;
use super::significance::{Test, add_q_values};
use super::zero::median;

/// The typical disagreement counts as this many degrees of freedom beside a set's own.
const PRIOR_FREEDOM: f64 = 8.0;

/// A rate, and the variance that it would have if the type were neutral.
pub(super) type Member = [f64; 2];

/// The sets in the order in which they first appear. `members` and `names` have an entry for each type.
pub(super) fn estimate(
    names: &[String],
    members: &[Option<Member>],
    zero_variance: f64,
    degrees_of_freedom: f64,
) -> Result<Vec<Estimate>> {
    let (mut places, mut sets) = (HashMap::new(), Vec::<(&String, Vec<Member>)>::new());
    for (name, member) in names.iter().zip(members).filter(|(name, _)| !name.is_empty()) {
        let place = *places.entry(name).or_insert_with(|| {
            sets.push((name, Vec::new()));
            sets.len() - 1
        });
        sets[place].1.extend(member);
    }
    let between =
        variance_between(&sets.iter().map(|(_, members)| &members[..]).collect::<Vec<_>>())?;
    let test = Test::new(degrees_of_freedom);
    let mut estimates = parallel::map(sets.chunks(1000), |sets| {
        let estimate = |(name, members): &(&String, Vec<Member>)| {
            let mut estimate = Estimate::default();
            if !members.is_empty() {
                let Mean { rate, variance, squares } = Mean::of(members, between);
                let freedom = members.len() as f64 - 1.0;
                let disagreement = (PRIOR_FREEDOM + squares) / (PRIOR_FREEDOM + freedom);
                let variance = variance * disagreement.max(1.0) + zero_variance;
                estimate = Estimate::tested(rate, variance, variance * test.critical, &test);
            }
            Estimate { name: name.to_string(), ..estimate }
        };
        sets.iter().map(estimate).collect::<Vec<_>>()
    })
    .concat();
    add_q_values(&mut estimates);
    Ok(estimates)
}

struct Mean {
    rate: f64,
    variance: f64,
    /// Cochran's Q.
    squares: f64,
}

impl Mean {
    fn of(members: &[Member], between: f64) -> Self {
        let weighted =
            || members.iter().map(|[rate, variance]| (rate, (variance + between).recip()));
        let weight: f64 = weighted().map(|(_, weight)| weight).sum();
        let mean = weighted().map(|(rate, weight)| rate * weight).sum::<f64>() / weight;
        let squares = weighted().map(|(rate, weight)| weight * (rate - mean).powi(2)).sum();
        Self { rate: mean, variance: weight.recip(), squares }
    }
}

/// The variance between members at which the median set disagrees as much as chance would have it.
fn variance_between(sets: &[&[Member]]) -> Result<f64> {
    let several = || sets.iter().filter(|members| members.len() > 1);
    let excess = |between: f64| {
        let ratio = |members: &&[Member]| {
            let freedom = members.len() as f64 - 1.0;
            // Wilson and Hilferty's median of χ².
            Mean::of(members, between).squares / (freedom * (1.0 - 2.0 / (9.0 * freedom)).powi(3))
        };
        Ok(median(several().map(ratio)) - 1.0)
    };
    let at_zero = excess(0.0)?;
    if at_zero <= 0.0 {
        return Ok(0.0);
    }
    let usual = median(several().flat_map(|members| members.iter()).map(|[_, variance]| *variance));
    Ok(crossing(excess, (0.0, at_zero), usual, f64::MAX, 1e-3)?.unwrap_or(0.0))
}
