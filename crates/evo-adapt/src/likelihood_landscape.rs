use evo_core::simd::dot;
use evo_core::{Error, Observations, Reason, Result};
use evo_fit::{Coordinates, Family, Frozen, Statistics, fold_blocks};

use crate::landscape::gradient;
use crate::{Adaptation, Climb, ClimbOptions, Landscape, Variation};

/// The landscape of one type of a [`Family`] that meets every row of some observations.
///
/// The traits are the family's unconstrained coordinates, so a covariance stays positive definite. Log fitness is
/// the log likelihood **averaged** over the rows. Read as inference, its peak is the maximum-likelihood estimate.
#[doc(alias("environment", "maximum likelihood", "MLE"))]
pub struct LikelihoodLandscape<'a, F> {
    family: F,
    data: &'a Observations,
    frozen: Frozen,
    start: Coordinates,
    /// Whether each of the family's coordinates is a trait.
    free: Vec<bool>,
    total_weight: f64,
    prior: Option<&'a dyn Landscape>,
}

impl<'a, F: Family + Clone> LikelihoodLandscape<'a, F> {
    /// Takes a family of one type, whose parameters are the start. Frozen parameters are not traits.
    pub fn new(family: F, data: &'a Observations, frozen: Frozen) -> Result<Self> {
        Error::check_shape("the number of types that adapt", 1, family.types())?;
        family.check(data)?;
        frozen.check(&family)?;
        let start = family.coordinates(&frozen)?;
        Error::check_size("parameters left to adapt", start.values.len(), usize::MAX)?;
        if let Some(index) = start.values.iter().position(|value| !value.is_finite()) {
            let name = start.names[index];
            return Err(Reason::Unsupported
                .error(format!("`{name}` holds a 0, which no gradient can move; start above 0")));
        }
        let all = family.coordinates(&Frozen::default())?.names;
        let free = all.iter().map(|name| !frozen.contains(name)).collect();
        let total_weight = data.sample_size();
        Error::check_positive("the number of rows with a value", &[total_weight])?;
        Ok(Self { family, data, frozen, start, free, total_weight, prior: None })
    }

    /// Multiplies the likelihood of all the rows by a prior on the traits, which makes the peak the MAP estimate.
    #[doc(alias = "MAP")]
    pub fn with_prior(self, prior: &'a dyn Landscape) -> Self {
        Self { prior: Some(prior), ..self }
    }

    /// The traits of the family as it was given, with the parameter that each belongs to.
    pub fn start(&self) -> &Coordinates {
        &self.start
    }

    /// The family that has these traits.
    pub fn family(&self, traits: &[f64]) -> Result<F> {
        self.family.with_coordinates(traits, &self.frozen)
    }

    /// A G that suits any units: `rate` times the square of each trait's own scale at the start.
    pub fn variation(&self, rate: f64) -> Result<Variation> {
        Error::check_non_negative("the rate", &[rate])?;
        Variation::diagonal(
            &self.start.scales.iter().map(|scale| rate * scale * scale).collect::<Vec<_>>(),
        )
    }

    /// Fails if fitness has no peak, because a width could shrink to 0 around the rows and no prior stops it.
    pub fn check_bounded(&self) -> Result<()> {
        // The first steps only centre the sums, so that the last can tell a width from 0.
        const STEPS: usize = 4;
        let mut family = self.family.clone();
        for _ in (0..STEPS).filter(|_| self.prior.is_none()) {
            let statistics = Statistics::of(&family, self.data)?;
            if let Some(collapse) = family.maximize(statistics.values(), &self.frozen)?.first() {
                let problem = "has no spread of its own, so fitness has no maximum; leave it out, freeze the \
                               width or add a prior";
                return Err(Error::Column { column: collapse.column, problem: problem.into() });
            }
        }
        Ok(())
    }

    /// Adapts from the start to the peak, and returns the family there.
    pub fn climb(&self, variation: Variation, options: &ClimbOptions) -> Result<(F, Climb)> {
        self.check_bounded()?;
        let mut population = Adaptation::new(self.start.values.clone(), variation)?;
        let climb = population.climb(self, options)?;
        Ok((self.family(population.traits())?, climb))
    }

    /// One pass over the rows, for the log fitness and, if it is wanted, the gradient.
    fn survey(&self, traits: &[f64], wants_gradient: bool) -> Result<(f64, Option<Vec<f64>>)> {
        Error::check_shape("the number of traits", self.start.values.len(), traits.len())?;
        let Ok(family) = self.family(traits) else { return Ok((f64::NEG_INFINITY, None)) };
        let start = || (0.0, vec![0.0; family.statistics_len()]);
        let pieces = fold_blocks(
            &family,
            &[0.0],
            self.data,
            |_| start(),
            |(total, sums), _, block, weights, table| {
                *total += weighted_total(weights, table.line(0));
                if wants_gradient {
                    table.line_mut(0).copy_from_slice(weights);
                    family.accumulate(block, table, sums);
                }
                Ok(())
            },
        )?;
        let (mut total, mut sums) = start();
        for (part, its_sums) in &pieces {
            total += part;
            sums.iter_mut().zip(its_sums).for_each(|(sum, part)| *sum += part);
        }
        total += self.prior.map_or(Ok(0.0), |prior| prior.log_fitness(traits))?;
        let all = (wants_gradient && total.is_finite()).then(|| family.gradient(&sums)).flatten();
        Ok((total / self.total_weight, all.map(|all| self.of_traits(all, traits)).transpose()?))
    }

    /// The gradient of log fitness, from that of the total log likelihood in all the family's coordinates.
    fn of_traits(&self, all: Vec<f64>, traits: &[f64]) -> Result<Vec<f64>> {
        let of_prior = match self.prior {
            Some(prior) => gradient(prior.gradient(traits)?, prior, traits, &self.start.scales)?,
            None => vec![0.0; traits.len()],
        };
        let free = all.into_iter().zip(&self.free).filter(|(_, free)| **free);
        Ok(free
            .zip(of_prior)
            .map(|((slope, _), prior)| (slope + prior) / self.total_weight)
            .collect())
    }
}

/// A row without weight adds nothing, even if it is impossible.
fn weighted_total(weights: &[f64], logs: &[f64]) -> f64 {
    let total = dot(weights, logs);
    if !total.is_nan() {
        return total;
    }
    weights
        .iter()
        .zip(logs)
        .filter(|(weight, _)| **weight > 0.0)
        .map(|(weight, log)| weight * log)
        .sum()
}

impl<F: Family + Clone> Landscape for LikelihoodLandscape<'_, F> {
    fn log_fitness(&self, traits: &[f64]) -> Result<f64> {
        Ok(self.survey(traits, false)?.0)
    }

    fn gradient(&self, traits: &[f64]) -> Result<Option<Vec<f64>>> {
        Error::check_finite("trait", traits)?;
        Ok(self.survey(traits, true)?.1)
    }

    fn log_fitness_and_gradient(&self, traits: &[f64]) -> Result<(f64, Option<Vec<f64>>)> {
        self.survey(traits, true)
    }
}
