use crate::{log_add_exp, simd};

/// How the types of offspring follow from the types of their parents: a row-stochastic matrix K, stored or not.
///
/// Read as inference, this is the transition kernel of a hidden Markov model. Each method works in place, on a
/// slice of [`Self::types`] non-negative numbers with any sum.
#[doc(alias("transition", "kernel"))]
pub trait Mutation: Sync {
    /// The number of types.
    fn types(&self) -> usize;

    /// Turns the abundances of parents into those of their offspring: p ← p K.
    fn offspring(&self, abundances: &mut [f64]);

    /// Turns a value of each type of offspring into its expectation for each type of parent: v ← K v.
    fn expectation(&self, values: &mut [f64]);

    /// [`Self::offspring`] in logs, where no type is lost to underflow.
    fn offspring_in_logs(&self, log_abundances: &mut [f64]) {
        apply_in_logs(log_abundances, |values| self.offspring(values));
    }

    /// [`Self::expectation`] in logs, where no type is lost to underflow.
    fn expectation_in_logs(&self, log_values: &mut [f64]) {
        apply_in_logs(log_values, |values| self.expectation(values));
    }
}

/// The range of logs that is mapped in one pass. It is placed just above 1, so no product with a float underflows.
const TIER: f64 = 600.0;

/// A term this far below a sum does not change it, even if a million types each add one.
const NEGLIGIBLE: f64 = 52.0;

/// Applies a linear map to one tier of magnitudes at a time. The first tier usually decides every result.
fn apply_in_logs(logs: &mut [f64], map: impl Fn(&mut [f64])) {
    let highest_below = |logs: &[f64], limit: f64| {
        logs.iter()
            .fold(f64::NEG_INFINITY, |top, &log| if log < limit && log > top { log } else { top })
    };
    let sources = logs.to_vec();
    let mut tier = Vec::new();
    let (mut ceiling, mut top) = (f64::INFINITY, highest_below(&sources, f64::INFINITY));
    while top > f64::NEG_INFINITY {
        let is_first = ceiling == f64::INFINITY;
        if !is_first {
            tier.resize(logs.len(), 0.0);
        }
        let target = if is_first { &mut *logs } else { &mut tier };
        map_tier(&sources, top, ceiling, target, &map);
        logs.iter_mut().zip(&tier).for_each(|(log, &addition)| *log = log_add_exp(*log, addition));
        ceiling = top - TIER;
        top = highest_below(&sources, ceiling);
        if logs.iter().all(|&log| log > top + NEGLIGIBLE) {
            break;
        }
    }
}

fn map_tier(sources: &[f64], top: f64, ceiling: f64, target: &mut [f64], map: impl Fn(&mut [f64])) {
    // An exact power of two near e^TIER lifts the tier, so that taking it off again costs no digits.
    const LIFT: f64 = f64::from_bits((1023 + 866) << 52);
    const SAFE_TO_LOWER: f64 = LIFT * f64::MIN_POSITIVE;
    for (value, &log) in target.iter_mut().zip(sources) {
        *value = if log < ceiling && log >= top - TIER { log - top } else { f64::NEG_INFINITY };
    }
    simd::exp_in_place(target);
    target.iter_mut().for_each(|value| *value *= LIFT);
    map(target);
    if target.iter().all(|&value| value == 0.0 || value >= SAFE_TO_LOWER) {
        target.iter_mut().for_each(|value| *value *= LIFT.recip());
        simd::ln_in_place(target);
        target.iter_mut().for_each(|log| *log += top);
    } else {
        let restore = |value: f64| {
            if value < SAFE_TO_LOWER { value.ln() - LIFT.ln() } else { (value / LIFT).ln() }
        };
        target.iter_mut().for_each(|value| *value = restore(*value) + top);
    }
}
