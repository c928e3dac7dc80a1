//! Frozen compositions: equal across contexts, or constant in time.

use evo_core::Result;

use super::JointPopulation;
use crate::factor::{Factor, same_log};

impl JointPopulation {
    /// How much the make-up by `levels` differs between the types of `across`, within the units of `given`.
    ///
    /// Read as inference, this is the conditional mutual information, in nats.
    pub fn conditional_mutual_information(
        &self,
        levels: &[usize],
        across: &[usize],
        given: &[usize],
    ) -> Result<f64> {
        let (actual, frozen) = self.beside_frozen(levels, across, given)?;
        let term = |(&actual, frozen): (&f64, f64)| {
            actual.is_finite().then(|| actual.exp() * (actual - frozen))
        };
        Ok(actual.iter().zip(frozen).filter_map(term).sum::<f64>().max(0.0))
    }

    /// Whether each unit of `given` has the same make-up by `levels`, whatever its types at `across`.
    ///
    /// Read as inference, this is conditional independence. It holds up to rounding, in rare units too.
    #[doc(alias("conditional independence", "frozen composition"))]
    pub fn is_frozen_across(
        &self,
        levels: &[usize],
        across: &[usize],
        given: &[usize],
    ) -> Result<bool> {
        let (actual, frozen) = self.beside_frozen(levels, across, given)?;
        Ok(actual.into_iter().zip(frozen).all(|(actual, frozen)| same_log(actual, frozen)))
    }

    /// Whether selection leaves the make-up by `levels` of each unit of `given` as it is.
    ///
    /// It does when, within each unit, the types that are present have one effective fitness.
    pub fn is_frozen_in_time(
        &self,
        levels: &[usize],
        given: &[usize],
        log_fitness: &[f64],
    ) -> Result<bool> {
        let effective = self.effective_log_fitness(&[given, levels].concat(), log_fitness)?;
        Ok(effective.chunks(self.levels.cells_over(levels)?).all(|unit| {
            let mut present = unit.iter().flatten();
            present.next().is_none_or(|&first| present.all(|&other| same_log(first, other)))
        }))
    }

    /// The logs of p(x, y, s), and of p(x, s) p(y, s) / p(s).
    fn beside_frozen(&self, x: &[usize], y: &[usize], s: &[usize]) -> Result<(Vec<f64>, Vec<f64>)> {
        let actual = self.log_marginal(&[s, y, x].concat())?;
        let part = |over: &[usize]| actual.sum_onto(&self.levels, &[s, over].concat());
        let mut inverse = part(&[]);
        inverse.logs.iter_mut().for_each(|log| *log = if log.is_finite() { -*log } else { 0.0 });
        let frozen =
            Factor::product(&self.levels, actual.over.clone(), &[part(x), part(y), inverse])?;
        Ok((actual.logs, frozen.logs))
    }
}
