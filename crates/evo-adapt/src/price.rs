use evo_core::{Error, Result, Simplex};

/// The change in the mean of one trait over one generation, split by the Price equation.
///
/// Read as inference, `selection` is the posterior mean of a parameter less its prior mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Price {
    /// cov(trait, fitness) / mean fitness.
    #[doc(alias = "differential")]
    pub selection: f64,
    /// The mean difference of offspring from their parent, weighted by fitness.
    pub transmission: f64,
}

impl Price {
    /// Splits the change of a trait that each type has. Without `offspring`, the trait is inherited exactly.
    ///
    /// The offspring's trait is not read where fitness is 0, since there are none.
    pub fn of(
        population: &Simplex,
        fitness: &[f64],
        parents: &[f64],
        offspring: Option<&[f64]>,
    ) -> Result<Self> {
        Error::check_finite("the trait of type", parents)?;
        Self::of_relative(population, &relative_fitness(population, fitness)?, parents, offspring)
    }

    pub(crate) fn of_relative(
        population: &Simplex,
        relative_fitness: &[f64],
        parents: &[f64],
        offspring: Option<&[f64]>,
    ) -> Result<Self> {
        let selection = population.covariance(parents, relative_fitness)?;
        let Some(offspring) = offspring else { return Ok(Self { selection, transmission: 0.0 }) };
        Error::check_shape("the number of offspring values", parents.len(), offspring.len())?;
        let difference = |((&fitness, parent), child): ((&f64, &f64), &f64)| {
            if fitness == 0.0 { 0.0 } else { fitness * (child - parent) }
        };
        let differences: Vec<f64> =
            relative_fitness.iter().zip(parents).zip(offspring).map(difference).collect();
        Error::check_finite("the offspring's trait of type", &differences)?;
        Ok(Self { selection, transmission: population.mean(&differences)? })
    }

    /// The offspring's mean less the parents' mean.
    pub fn change(&self) -> f64 {
        self.selection + self.transmission
    }
}

/// Fitness divided by its mean.
pub(crate) fn relative_fitness(population: &Simplex, fitness: &[f64]) -> Result<Vec<f64>> {
    Error::check_non_negative("the fitness of type", fitness)?;
    let mean = population.mean(fitness)?;
    let requirement = "above 0: selection is not defined when no one leaves offspring";
    Error::check_each("mean fitness", &[mean], requirement, |mean| mean > 0.0)?;
    Ok(fitness.iter().map(|fitness| fitness / mean).collect())
}
