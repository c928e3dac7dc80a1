//! Heisler and Damuth's contextual analysis: fitness regressed on a trait and on its mean at each level.
//!
//! That regression falls into one for each level, of the units' mean fitness on their mean traits, within the units
//! around them. A level's contextual gradient is its slope less that of the level inside it. Each unit is one row there,
//! so luck that a unit's members share is not counted once for each of them.

use evo_core::{Error, Result, parallel};

use super::column::{Column, Scaled};
use super::design::{Design, Sampling, Term};
use super::study::Study;
use super::{Errors, GradientEstimate, GradientOptions};

/// Selection among the units of one level. A gradient is NaN where the units are too few or too alike to give it.
#[doc(alias("contextual analysis", "group selection"))]
#[derive(Clone, Debug, PartialEq)]
pub struct LevelGradients {
    /// The number of units.
    pub units: usize,
    /// For each trait, the slope of the units' mean relative fitness on their mean, within the units around them.
    pub between: Vec<GradientEstimate>,
    /// For each trait, the slope of relative fitness on the unit's mean, with the individual's own value and the other
    /// levels' means held constant.
    pub contextual: Vec<GradientEstimate>,
}

impl Study<'_> {
    /// Takes the linear gradients within the innermost units. The levels come outermost first.
    pub fn level_gradients(
        &self,
        within: &[GradientEstimate],
        errors: Errors,
    ) -> Vec<LevelGradients> {
        let unknown = || vec![GradientEstimate::new(f64::NAN, f64::NAN, 0.0); within.len()];
        let slopes = parallel::map(0..self.levels.len(), |level| {
            self.between(level, errors).unwrap_or_else(|_| unknown())
        });
        let of_level = |(level, between): (usize, &Vec<GradientEstimate>)| {
            let inside = slopes.get(level + 1).map_or(within, Vec::as_slice);
            LevelGradients {
                units: self.levels[level].count,
                between: between.clone(),
                contextual: between.iter().zip(inside).map(difference).collect(),
            }
        };
        slopes.iter().enumerate().map(of_level).collect()
    }

    fn between(&self, level: usize, errors: Errors) -> Result<Vec<GradientEstimate>> {
        let units = &self.levels[level];
        let outer = self.levels[..level].last();
        let (controls, traits) = (self.controls(self.categories.iter(), outer)?, self.traits());
        let sums = units.count.saturating_mul(controls.len() + traits.len());
        Error::check_size("sums (groups × terms)", sums, GradientOptions::MAX_SUMS)?;
        let population = self.individuals.population();
        let shares = units.totals(population);
        let means = |column: Column| column.means(units, population, &shares);
        let control_means = parallel::map(controls, means);
        let trait_means = parallel::map(&traits, |term| means(term.column));
        let fitness = means(Column::Numbers(Scaled::unchanged(self.fitness().values)));
        let absorbed = outer.and_then(|outer| units.within(outer));
        let design = Design {
            controls: control_means.iter().map(|means| stored(means)).collect(),
            traits: (traits.into_iter().zip(&trait_means))
                .map(|(term, means)| Term { column: stored(means), ..term })
                .collect(),
            pairs: Vec::new(),
            fitness: Scaled { values: &fitness, ..self.fitness() },
            absorbed: absorbed.as_ref(),
            sampling: Sampling {
                shares: &shares,
                size: shares.iter().filter(|&&share| share > 0.0).count() as f64,
                counted: false,
                counts: None,
                clusters: None,
            },
        };
        design.estimates(errors)
    }
}

fn stored(values: &[f64]) -> Column<'_> {
    Column::Numbers(Scaled::unchanged(values))
}

/// Of two independent estimates, with Welch's degrees of freedom.
fn difference((outer, inner): (&GradientEstimate, &GradientEstimate)) -> GradientEstimate {
    let variance = |of: &GradientEstimate| of.standard_error.unwrap_or(f64::NAN).powi(2);
    let total = variance(outer) + variance(inner);
    let doubt = |of: &GradientEstimate| (variance(of) / total).powi(2) / of.degrees_of_freedom;
    let freedom = (doubt(outer) + doubt(inner)).recip().max(1.0);
    GradientEstimate::new(outer.value - inner.value, total.sqrt(), freedom)
}
