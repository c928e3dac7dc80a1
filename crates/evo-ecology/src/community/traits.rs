//! Traits that climb the gradient of invasion fitness.

use std::ops::Range;

use evo_core::numeric::finite_differences;
use evo_core::simd::dot;
use evo_core::{Block, Error, LogSimplex, Observations, Result, Table};
use evo_fit::{Collapse, Coordinates, Family, Frozen, fold_blocks};

use super::{Community, State};

/// A species that takes less of the resources than this has sums that are mostly rounding, and keeps its traits.
const NEGLIGIBLE_INTAKE: f64 = 1e-12;

impl<F: Family + Clone> Community<'_, F> {
    /// The gradient of log invasion fitness at the residents' own traits, in the coordinates that are not frozen.
    ///
    /// A trait that all species share gets the mean of their gradients, weighted by intake. A species that gets next to
    /// nothing has a gradient of 0. Finite differences stand in for a family without [`Family::gradient`].
    ///
    /// Read as inference, this is the gradient of the M step's objective, so it is 0 exactly where EM stands still.
    pub fn selection_gradient(&self, frozen: &Frozen) -> Result<Vec<f64>> {
        self.state.selection_gradient(frozen, self.resources)
    }
}

impl<F: Family + Clone> State<F> {
    fn selection_gradient(&self, frozen: &Frozen, resources: &Observations) -> Result<Vec<f64>> {
        let (intakes, supply) = (self.intakes(), self.supply());
        let per_intake = |index: usize| {
            if intakes[index] > NEGLIGIBLE_INTAKE * supply { intakes[index].recip() } else { 0.0 }
        };
        let own = self.weighted_gradient(resources, per_intake)?;
        // A trait is shared if it matters both to the commonest species and to the rest.
        let commonest = self.mixture.weights().mode();
        let of_commonest =
            self.weighted_gradient(resources, |index| f64::from(index == commonest) / supply)?;
        let of_rest =
            self.weighted_gradient(resources, |index| f64::from(index != commonest) / supply)?;
        let names = self.mixture.family().coordinates(&Frozen::default())?.names;
        Error::check_shape("the length of the family's gradient", names.len(), own.len())?;
        let slope = |index: usize| match (of_commonest[index], of_rest[index]) {
            (0.0, _) | (_, 0.0) => own[index],
            (a, b) => a + b,
        };
        Ok((0..names.len()).filter(|&index| !frozen.contains(names[index])).map(slope).collect())
    }

    /// The gradient of the log likelihood, with each species' part multiplied by its `weight`.
    fn weighted_gradient(
        &self,
        resources: &Observations,
        weight: impl Fn(usize) -> f64 + Sync,
    ) -> Result<Vec<f64>> {
        let family = self.mixture.family();
        let mut sums = self.expectation.statistics.values().to_vec();
        for (index, own) in sums.chunks_mut(family.statistics_len().max(1)).enumerate() {
            own.iter_mut().for_each(|sum| *sum *= weight(index));
        }
        family.gradient(&sums).map_or_else(|| self.numerical_gradient(resources, weight), Ok)
    }

    /// The same for a family without a formula, by finite differences with every share held fixed.
    fn numerical_gradient(
        &self,
        resources: &Observations,
        weight: impl Fn(usize) -> f64 + Sync,
    ) -> Result<Vec<f64>> {
        let (family, free) = (self.mixture.family(), Frozen::default());
        let (start, shares) = (family.coordinates(&free)?, self.mixture.shares(resources)?);
        let offsets = vec![0.0; family.types()];
        let add =
            |total: &mut f64, rows: Range<usize>, _: &Block, amounts: &[f64], logs: &mut Table| {
                for index in 0..offsets.len() {
                    for ((row, amount), log) in rows.clone().zip(amounts).zip(logs.line(index)) {
                        let taken = weight(index) * amount * shares[row][index];
                        *total += if taken > 0.0 { taken * log } else { 0.0 };
                    }
                }
                Ok(())
            };
        let objective = |traits: &[f64]| match family.with_coordinates(traits, &free) {
            Ok(moved) => Ok(fold_blocks(&moved, &offsets, resources, |_| 0.0, add)?.iter().sum()),
            Err(_) => Ok(f64::NEG_INFINITY),
        };
        let width = |&scale: &f64| if scale.is_finite() { scale } else { 0.0 };
        let widths: Vec<f64> = start.scales.iter().map(width).collect();
        finite_differences(objective, &start.values, &widths)
    }

    /// The state after a gradient step that goes with these abundances, and whether the step had to be shortened.
    pub(super) fn adapted(
        &self,
        abundances: LogSimplex,
        rate: f64,
        frozen: &Frozen,
        resources: &Observations,
    ) -> Result<(Self, bool)> {
        const HALVINGS: i32 = 60;
        Error::check_positive("the rate", &[rate])?;
        let family = self.mixture.family();
        let gradient = self.selection_gradient(frozen, resources)?;
        let start = family.coordinates(frozen)?;
        // A probability of 0 has an infinite scale, and stays where it is.
        let response = |(&scale, slope): (&f64, &f64)| {
            if scale.is_finite() { scale * (scale * slope) } else { 0.0 }
        };
        let response: Vec<f64> = start.scales.iter().zip(&gradient).map(response).collect();
        let slope = dot(&response, &gradient);
        for halvings in 0..HALVINGS {
            let rate = rate * 0.5f64.powi(halvings);
            let traits: Vec<f64> = start
                .values
                .iter()
                .zip(&response)
                .map(|(value, change)| value + rate * change)
                .collect();
            let species = family.with_coordinates(&traits, frozen);
            let Ok(next) =
                species.and_then(|species| Self::new(abundances.clone(), species, resources))
            else {
                continue;
            };
            let gain = next.log_utilization() - self.log_utilization();
            // Near the top the gain is lost in rounding, but the slope still shows an overshoot.
            let overshot = gain <= self.rounding()
                && slope > self.rounding().powi(2)
                && dot(&response, &next.selection_gradient(frozen, resources)?) <= -slope;
            if gain >= -self.rounding() && !overshot {
                return Ok((next, halvings > 0));
            }
        }
        Ok((self.with_abundances(abundances, resources)?, true))
    }

    /// The species whose M step would collapse, and that are near enough to that point for the gradient to follow.
    pub(super) fn collapsing(
        &self,
        frozen: &Frozen,
        resources: &Observations,
    ) -> Result<Vec<usize>> {
        const WITHIN_THE_NICHE: Range<f64> = 0.2..0.8;
        let (family, mut optimum) = (self.mixture.family(), self.mixture.family().clone());
        let mut collapses = optimum.maximize(self.expectation.statistics.values(), frozen)?;
        if collapses.is_empty()
            && shrinks_sharply(&family.coordinates(frozen)?, &optimum.coordinates(frozen)?)
        {
            // Only sums that are centred on the new means can tell a tiny width from none.
            let centred = Self::new(self.log_abundances.clone(), optimum.clone(), resources)?;
            collapses = optimum.maximize(centred.expectation.statistics.values(), frozen)?;
        }
        let follows = |&Collapse { index, column }: &Collapse| {
            self.intakes()[index] > NEGLIGIBLE_INTAKE * self.supply()
                && WITHIN_THE_NICHE.contains(&family.cdf(
                    index,
                    column,
                    optimum.mean(index, column),
                ))
        };
        Ok(collapses.into_iter().filter(follows).map(|collapse| collapse.index).collect())
    }
}

fn shrinks_sharply(before: &Coordinates, after: &Coordinates) -> bool {
    const SHARP_LOG_FALL: f64 = 10.0;
    let falls = before.values.iter().zip(&after.values).map(|(before, after)| before - after);
    falls
        .zip(&before.logs)
        .any(|(fall, &is_log)| is_log && fall.is_finite() && fall > SHARP_LOG_FALL)
}
