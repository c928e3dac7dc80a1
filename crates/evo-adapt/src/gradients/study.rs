//! From individuals to the regression: what is held constant, and which terms have gradients.

use evo_core::{Error, Reason, Result, parallel};

use super::GradientOptions;
use super::column::{Column, Scaled};
use super::design::{Design, Sampling, Term};
use super::units::Units;
use crate::Individuals;

/// Individuals, with their labels turned into units.
pub(super) struct Study<'a> {
    pub individuals: &'a Individuals,
    pub levels: Vec<Units>,
    pub categories: Vec<Units>,
    pub pairs: Vec<[usize; 2]>,
    covariates: Vec<Scaled<'a>>,
    clusters: Option<Units>,
    /// With levels and pairs, each trait's distance from its unit's mean, in standard deviations.
    deviations: Vec<Vec<f64>>,
}

impl<'a> Study<'a> {
    pub fn new(individuals: &'a Individuals, quadratic: bool) -> Result<Self> {
        let columns = &individuals.columns;
        let (traits, mut pairs) = (columns.traits.len(), Vec::new());
        if quadratic {
            let limit = GradientOptions::MAX_QUADRATIC_TRAITS;
            Error::check_size("traits for quadratic gradients", traits, limit)?;
            pairs.extend((0..traits).flat_map(|i| (i..traits).map(move |j| [i, j])));
        }
        let (rows, terms) = (columns.fitness.len(), traits + pairs.len());
        if rows <= terms {
            return Err(Reason::TooLittleData.error(format!(
                "{terms} gradient(s) need at least {} complete rows, but there are {rows}",
                terms + 1
            )));
        }
        individuals.check_variation()?;
        let mut levels: Vec<Units> = Vec::new();
        for labels in columns.levels.iter().map(|level| &level.values) {
            levels.push(levels.last().map_or_else(|| Units::of(labels), |up| up.divided(labels)));
        }
        let categories = columns.categories.iter().chain(&columns.periods);
        let covariates = columns.covariates.iter().map(|of| standardized(individuals, &of.values));
        let mut study = Self {
            individuals,
            levels,
            categories: parallel::map(categories, |category| Units::of(&category.values)),
            pairs,
            covariates: covariates.filter_map(Result::transpose).collect::<Result<_>>()?,
            clusters: columns.cluster.as_ref().map(|cluster| Units::of(&cluster.values)),
            deviations: Vec::new(),
        };
        if let Some(units) = study.levels.last().filter(|_| quadratic) {
            study.deviations = parallel::map(0..traits, |index| study.centred_in(units, index));
        }
        Ok(study)
    }

    fn scaled_trait(&self, index: usize) -> Scaled<'a> {
        Scaled {
            values: &self.individuals.columns.traits[index],
            centre: self.individuals.means()[index],
            scale: self.individuals.standard_deviations()[index].recip(),
        }
    }

    fn centred_in(&self, units: &Units, index: usize) -> Vec<f64> {
        let shares = self.individuals.population();
        let column = Column::Numbers(self.scaled_trait(index));
        let means = column.means(units, shares, &units.totals(shares));
        let mut values = vec![0.0; shares.len()];
        column.write(0..shares.len(), &mut values);
        values.iter_mut().zip(&units.of_row).for_each(|(value, &unit)| *value -= means[unit]);
        values
    }

    /// The regression among individuals.
    pub fn design(&self) -> Result<Design<'_>> {
        let groupings = || self.levels.last().into_iter().chain(&self.categories);
        let absorbed = groupings().max_by_key(|units| units.count);
        let columns = &self.individuals.columns;
        let counted = self.individuals.weights_are_counts();
        let design = Design {
            controls: self.controls(groupings(), absorbed)?,
            traits: self.traits(),
            pairs: self.pairs.iter().map(|&pair| self.pair(pair)).collect(),
            fitness: self.fitness(),
            absorbed,
            sampling: Sampling {
                shares: self.individuals.population(),
                size: self.individuals.sample_size(),
                counted,
                counts: columns.weights.as_deref().filter(|_| counted),
                clusters: self.clusters.as_ref(),
            },
        };
        design.check_size()?;
        Ok(design)
    }

    /// The intercept, the covariates, and indicators for the groupings that `absorbed` does not already settle.
    pub fn controls<'b>(
        &'b self,
        groupings: impl Iterator<Item = &'b Units>,
        absorbed: Option<&Units>,
    ) -> Result<Vec<Column<'b>>> {
        let mut controls = vec![Column::Intercept];
        controls.extend(self.covariates.iter().copied().map(Column::Numbers));
        for units in groupings.filter(|units| absorbed.is_none_or(|by| by.within(units).is_none()))
        {
            controls.extend((1..units.count).map(|unit| Column::Indicator(units, unit)));
        }
        let what = "covariates and categories, beside those of the column that has most,";
        Error::check_size(what, (controls.len() - 1).max(1), GradientOptions::MAX_COVARIATES)?;
        Ok(controls)
    }

    pub fn fitness(&self) -> Scaled<'a> {
        Scaled { values: &self.individuals.relative_fitness, centre: 1.0, scale: 1.0 }
    }

    pub fn traits(&self) -> Vec<Term<'a>> {
        let term = |(index, &unit): (usize, &f64)| Term {
            column: Column::Numbers(self.scaled_trait(index)),
            name: self.individuals.name(index),
            unit,
        };
        self.individuals.standard_deviations().iter().enumerate().map(term).collect()
    }

    fn pair(&self, [i, j]: [usize; 2]) -> Term<'_> {
        let factor = |index: usize| match self.deviations.get(index) {
            Some(deviations) => Scaled::unchanged(deviations),
            None => self.scaled_trait(index),
        };
        let column = Column::Product([i, j].map(factor));
        let [first, second] = [i, j].map(|index| self.individuals.name(index));
        let widths = self.individuals.standard_deviations();
        let unit = widths[i] * widths[j];
        if i == j {
            Term { column, name: format!("the square of {first}"), unit: unit / 2.0 }
        } else {
            Term { column, name: format!("the product of {first} and {second}"), unit }
        }
    }
}

/// Nothing for a constant, which the intercept already holds.
fn standardized<'a>(individuals: &Individuals, values: &'a [f64]) -> Result<Option<Scaled<'a>>> {
    let centre = individuals.population().mean(values)?;
    let width = individuals.population().variance(values)?.sqrt();
    Error::check_finite("the spread of a covariate", &[width])?;
    let varies = width > 2.0 * f64::EPSILON * centre.abs();
    Ok(varies.then(|| Scaled { values, centre, scale: width.recip() }))
}
