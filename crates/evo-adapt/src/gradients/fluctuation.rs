//! Gradients for each period, and whether they differ by more than their errors.

use evo_core::sorting::SortByNumber;
use evo_core::{Error, Result, parallel};
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use super::study::Study;
use super::units::Units;
use super::{Errors, GradientEstimate, GradientOptions, Gradients, Tick};
use crate::Individuals;

/// Selection in each of the [`Measurements::periods`](crate::Measurements::periods).
#[derive(Clone, Debug, PartialEq)]
pub struct Fluctuation {
    /// In the order of their labels.
    pub periods: Vec<Period>,
    /// For each linear gradient and then each quadratic one. It takes two periods that give the gradient an error.
    pub tests: Vec<Option<Heterogeneity>>,
}

/// One period, as a population of its own: fitness is relative to its own mean.
#[derive(Clone, Debug, PartialEq)]
pub struct Period {
    /// Its label.
    pub label: f64,
    /// Its complete rows.
    pub rows: usize,
    /// Its mean fitness.
    pub mean_fitness: f64,
    /// Its gradients, without those of levels; or why it has none.
    pub gradients: Result<Gradients>,
}

/// Welch's test of whether a gradient is the same in every period.
#[doc(alias("Cochran", "fluctuating selection"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Heterogeneity {
    /// The periods that were compared.
    pub periods: usize,
    /// How much the true gradient varies among periods, by DerSimonian and Laird's moments.
    pub standard_deviation: f64,
    /// The F statistic.
    pub statistic: f64,
    /// Those of its numerator and its denominator.
    pub degrees_of_freedom: [f64; 2],
    /// The chance of gradients as different as these, if selection is steady.
    pub p_value: f64,
}

impl Individuals {
    /// The gradients of each period, and a test of whether they fluctuate. See [`Self::gradients_with`] for `tick`.
    pub fn fluctuation(&self, options: &GradientOptions, tick: Tick) -> Result<Fluctuation> {
        let labels = &self.columns.periods.as_ref().ok_or_else(|| Error::empty("periods"))?.values;
        let units = Units::of(labels);
        Error::check_size("periods", units.count, GradientOptions::MAX_PERIODS)?;
        let mut members = vec![Vec::new(); units.count];
        units.of_row.iter().enumerate().for_each(|(row, &unit)| members[unit].push(row));
        members.sort_by_number(|rows| labels[rows[0]]);
        let period = |rows: &Vec<usize>| {
            let total = |of: &dyn Fn(usize) -> f64| -> f64 {
                rows.iter().map(|&row| self.population()[row] * of(row)).sum()
            };
            let found = Self::new(self.columns.of_period(rows)).and_then(|own| {
                let study = Study::new(&own, options.quadratic)?;
                Ok((study.within_units(options, tick)?, study.cautious_estimates()?))
            });
            let period = Period {
                label: labels[rows[0]],
                rows: rows.len(),
                mean_fitness: total(&|row| self.columns.fitness[row]) / total(&|_| 1.0),
                gradients: found.clone().map(|(gradients, _)| gradients),
            };
            (period, found.ok().map(|(_, estimates)| estimates))
        };
        let (periods, estimates): (Vec<_>, Vec<_>) =
            parallel::map(&members, period).into_iter().unzip();
        if periods.iter().any(|period| period.gradients == Err(Error::Cancelled)) {
            return Err(Error::Cancelled);
        }
        let traits = self.means().len();
        let terms = if options.quadratic { traits * (traits + 3) / 2 } else { traits };
        let test =
            |term: usize| Heterogeneity::of(estimates.iter().flatten().map(|period| period[term]));
        Ok(Fluctuation { tests: (0..terms).map(test).collect(), periods })
    }
}

impl Study<'_> {
    /// Each with the larger of its two kinds of error. In a small period either can be far too small by chance, and the
    /// test would then lean on that period.
    fn cautious_estimates(&self) -> Result<Vec<GradientEstimate>> {
        let design = self.design()?;
        let larger = |(robust, plain): (GradientEstimate, GradientEstimate)| {
            let error =
                robust.standard_error.zip(plain.standard_error).map_or(f64::NAN, |(a, b)| a.max(b));
            GradientEstimate::new(robust.value, error, robust.degrees_of_freedom)
        };
        Ok(design
            .estimates(Errors::Robust)?
            .into_iter()
            .zip(design.estimates(Errors::LeastSquares)?)
            .map(larger)
            .collect())
    }
}

impl Heterogeneity {
    fn of(estimates: impl Iterator<Item = GradientEstimate>) -> Option<Self> {
        let weighted: Vec<(f64, GradientEstimate)> = estimates
            .filter_map(|estimate| Some((estimate.standard_error?.powi(-2), estimate)))
            .filter(|(precision, estimate)| {
                precision.is_finite() && estimate.degrees_of_freedom >= 1.0
            })
            .collect();
        let sum = |term: &dyn Fn(f64, &GradientEstimate) -> f64| -> f64 {
            weighted.iter().map(|(precision, estimate)| term(*precision, estimate)).sum()
        };
        let count = weighted.len() as f64;
        let total = sum(&|precision, _| precision);
        let mean = sum(&|precision, of| precision / total * of.value);
        let scatter = sum(&|precision, of| precision * (of.value - mean).powi(2));
        let doubt = sum(&|precision, of| (1.0 - precision / total).powi(2) / of.degrees_of_freedom);
        let doubt = doubt / (count * count - 1.0);
        let statistic = scatter / (count - 1.0) / (1.0 + 2.0 * (count - 2.0) * doubt);
        let degrees_of_freedom = [count - 1.0, (3.0 * doubt).recip()];
        let null = FisherSnedecor::new(degrees_of_freedom[0], degrees_of_freedom[1]).ok()?;
        let excess = (scatter - (count - 1.0)).max(0.0);
        let variance = excess / sum(&|precision, _| precision * (1.0 - precision / total));
        statistic.is_finite().then(|| Self {
            periods: weighted.len(),
            standard_deviation: variance.sqrt(),
            statistic,
            degrees_of_freedom,
            p_value: null.sf(statistic),
        })
    }
}
