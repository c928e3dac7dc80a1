use evo_core::{Error, Reason, Result, Simplex, parallel};

use crate::price::relative_fitness;
use crate::{Measurements, Price};

/// The complete rows of a table of [`Measurements`]: a population in which selection can be measured.
///
/// Read as inference, these are draws of a parameter, each with its likelihood.
#[derive(Clone, Debug)]
pub struct Individuals {
    pub(crate) columns: Measurements,
    pub(crate) relative_fitness: Vec<f64>,
    population: Simplex,
    complete: Vec<bool>,
    mean_fitness: f64,
    means: Vec<f64>,
    deviations: Vec<f64>,
    sample_size: f64,
    counted: bool,
}

impl Individuals {
    /// The most traits in one table.
    pub const MAX_TRAITS: usize = 1000;

    /// Keeps the rows in which nothing is missing. An individual of fitness 0 needs no offspring values.
    ///
    /// An [`Error::Cell`] counts its columns in the order: fitness, traits, offspring, weights, covariates, categories,
    /// levels, cluster, periods.
    pub fn new(mut columns: Measurements) -> Result<Self> {
        let has_gaps = columns.check()?;
        let complete =
            if has_gaps { columns.complete_rows() } else { vec![true; columns.fitness.len()] };
        if has_gaps {
            parallel::for_each(columns.all_mut(), |column| {
                let mut keep = complete.iter();
                column.retain(|_| keep.next() == Some(&true));
            });
        }
        let rows = columns.fitness.len();
        Error::check_size("complete rows", rows, usize::MAX)?;
        let (population, counted, total) = match &columns.weights {
            None => (Simplex::uniform(rows)?, true, rows as f64),
            Some(weights) => {
                let counted = weights.iter().all(|&weight| weight as i64 as f64 == weight);
                (Simplex::from_weights(&weights[..])?, counted, weights.iter().sum())
            }
        };
        let sample_size = if counted { total } else { population.mean(&population)?.recip() };
        let moments = parallel::map(&columns.traits, |values| {
            Ok((population.mean(values)?, population.variance(values)?))
        });
        let (means, variances): (Vec<f64>, Vec<f64>) =
            moments.into_iter().collect::<Result<_>>()?;
        Error::check_finite("the variance of trait", &variances)?;
        let correction = if sample_size > 1.0 { sample_size / (sample_size - 1.0) } else { 1.0 };
        Ok(Self {
            deviations: variances.iter().map(|variance| (variance * correction).sqrt()).collect(),
            relative_fitness: relative_fitness(&population, &columns.fitness)?,
            mean_fitness: population.mean(&columns.fitness)?,
            columns,
            population,
            complete,
            means,
            sample_size,
            counted,
        })
    }

    /// Divides each trait, in parents and in offspring, by the parents' sample standard deviation.
    #[doc(alias = "standardised")]
    pub fn standardized(mut self) -> Result<Self> {
        self.check_variation()?;
        let Measurements { traits, offspring, .. } = &mut self.columns;
        let columns = traits.iter_mut().chain(offspring).zip(self.deviations.iter().cycle());
        parallel::for_each(columns, |(column, deviation)| {
            column.iter_mut().for_each(|value| *value /= deviation);
        });
        for (mean, deviation) in self.means.iter_mut().zip(&mut self.deviations) {
            *mean /= std::mem::replace(deviation, 1.0);
        }
        Ok(self)
    }

    /// The Price equation for each trait.
    pub fn price(&self) -> Result<Vec<Price>> {
        let prices = parallel::map(self.columns.traits.iter().enumerate(), |(index, parents)| {
            let offspring = self.columns.offspring.get(index).map(Vec::as_slice);
            Price::of_relative(&self.population, &self.relative_fitness, parents, offspring)
        });
        prices.into_iter().collect()
    }

    /// The complete rows.
    pub fn measurements(&self) -> &Measurements {
        &self.columns
    }

    /// The share of the population that each complete row stands for.
    pub fn population(&self) -> &Simplex {
        &self.population
    }

    /// Whether each row of the original table was kept.
    pub fn complete(&self) -> &[bool] {
        &self.complete
    }

    /// The number of individuals behind standard errors. See [`Measurements::weights`].
    pub fn sample_size(&self) -> f64 {
        self.sample_size
    }

    /// False if the weights are not whole numbers, and so were read as ratios.
    pub fn weights_are_counts(&self) -> bool {
        self.counted
    }

    /// Mean fitness. Read as inference, this is the evidence.
    pub fn mean_fitness(&self) -> f64 {
        self.mean_fitness
    }

    /// The mean of each trait before selection.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// The sample standard deviation (n − 1) of each trait before selection.
    pub fn standard_deviations(&self) -> &[f64] {
        &self.deviations
    }

    pub(crate) fn name(&self, index: usize) -> String {
        let name = self.columns.names.get(index);
        name.map_or_else(|| format!("trait {index}"), |name| format!("`{name}`"))
    }

    pub(crate) fn check_variation(&self) -> Result<()> {
        let constant =
            |&index: &usize| self.deviations[index] <= 2.0 * f64::EPSILON * self.means[index].abs();
        (0..self.means.len()).find(constant).map_or(Ok(()), |index| {
            Err(Reason::Collinear.error(format!(
                "{} is the same in every individual, so selection cannot act on it; leave it out",
                self.name(index)
            )))
        })
    }
}
