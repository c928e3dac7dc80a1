//! One-sided profile bounds, for rates that have no finite estimate.

use std::collections::HashMap;

use evo_core::univariate::crossing;
use evo_core::{Result, parallel};

use super::newton::{Class, fit_classes};
use super::noise::{MISS, Noise, Sandwich};
use super::separation::{Precedence, split};
use super::table::Counts;

/// How many of the most counted types take part in a bound, beside the two that it compares.
///
/// Leaving out the others conditions on them. That keeps the bound valid, and its cost the same for any number of types.
const COMPANIONS: usize = 30;

/// What the counts say of a rate that has no finite estimate.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub interval: [Option<f64>; 2],
    /// The deviance at a rate of 0, over that at the bound.
    pub squared_distance: f64,
}

/// What the bounds take as known.
pub(super) struct Hypothesis {
    /// The type that the others are compared with, and its rate relative to the zero.
    pub anchor: usize,
    pub anchor_rate: f64,
    pub noise: Noise,
}

impl Hypothesis {
    pub fn bounds(&self, counts: &Counts, types: &[usize]) -> Result<Vec<Bounds>> {
        if types.is_empty() {
            return Ok(Vec::new());
        }
        let companions = counts.most_counted(COMPANIONS);
        // Among many barcodes, thousands have the same counts, and so the same bound.
        let (mut patterns, mut distinct) = (HashMap::new(), Vec::new());
        let mut place = |&type_index: &usize| {
            *patterns.entry(pattern(counts, type_index)).or_insert_with(|| {
                distinct.push(type_index);
                distinct.len() - 1
            })
        };
        let places: Vec<usize> = types.iter().map(&mut place).collect();
        let margin = self.noise.margin(MISS);
        let bounds = parallel::map(distinct, |type_index| {
            let mut chosen = [&companions[..], &[type_index, self.anchor]].concat();
            let few = counts.select(&mut chosen);
            let pair =
                [type_index, self.anchor].map(|old| chosen.partition_point(|&other| other < old));
            let threshold = margin.at(Sandwich::if_neutral(counts, type_index).effect(&self.noise));
            bound(&few, pair, self.anchor_rate, threshold)
        });
        places.into_iter().map(|place| bounds[place].clone()).collect()
    }
}

/// Each count of a type with its group, or nothing where it is unknown.
fn pattern(counts: &Counts, type_index: usize) -> Vec<(usize, Option<u64>)> {
    let mut cells = Vec::new();
    for series in &counts.series {
        let Ok(row) = series.types.binary_search(&type_index) else { continue };
        let cell = |(at, count): (usize, &f64)| {
            (series.group, series.is_known(row, at).then_some(count.to_bits()))
        };
        cells.extend(series.row(row).iter().enumerate().map(cell));
    }
    cells
}

/// Where the deviance of the first type's rate reaches `threshold`, if the second's rate is `other_rate`.
fn bound(counts: &Counts, pair: [usize; 2], other_rate: f64, threshold: f64) -> Result<Bounds> {
    let [from_below, from_above] = Precedence::new(counts, None).bounded(pair[1])[pair[0]];
    if from_below == from_above {
        return Ok(Bounds { interval: [None; 2], squared_distance: f64::NAN });
    }
    let classes = Precedence::new(counts, Some(pair)).classes();
    let mut joined: Vec<usize> =
        (0..classes.len()).filter(|&other| classes[other] == classes[pair[0]]).collect();
    let counts = counts.select(&mut joined);
    let tie = pair.map(|old| joined.partition_point(|&other| other < old));
    let supremum: f64 = fit_classes(&counts)?.iter().map(|class| class.objective).sum();

    let mut class = Class::new(split(&counts, &vec![0; joined.len()]).remove(0), 0);
    let mut excess = |rate: f64| {
        set_difference(&mut class, tie, rate - other_rate);
        class.maximize(Some(tie))?;
        let deviance = 2.0 * (supremum - class.objective).max(0.0);
        Ok(if class.converged { (deviance / threshold).sqrt() - 1.0 } else { f64::NAN })
    };
    let times = counts.times();
    let step = (times[times.len() - 1] - times[0]).recip();
    let at_zero = excess(0.0)?;
    let limit = if (at_zero > 0.0) == from_below { 1e12 * step } else { -1e12 * step };
    // Where rounding defeats the search, an open side is still true.
    let edge = crossing(excess, (0.0, at_zero), step, limit, 1e-7).unwrap_or(None);
    let interval = if from_below { [edge, None] } else { [None, edge] };
    Ok(Bounds { interval, squared_distance: (at_zero + 1.0).powi(2) })
}

/// Turns the first type's path about the mean time of its counts, until its rate is the second's plus `difference`.
fn set_difference(class: &mut Class, [turned, other]: [usize; 2], difference: f64) {
    let change = class.rates[other] + difference - class.rates[turned];
    class.rates[turned] += change;
    for (path, series) in class.paths.iter_mut().zip(&class.series) {
        let Ok(row) = path.types.binary_search(&turned) else { continue };
        let counts = series.row(row);
        let centre = evo_core::simd::dot(counts, &path.elapsed()) / counts.iter().sum::<f64>();
        path.rates[row] += change;
        path.log_frequencies[row] -= change * centre;
    }
}
