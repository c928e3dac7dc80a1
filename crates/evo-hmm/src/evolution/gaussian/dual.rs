use std::collections::HashMap;
use std::sync::Arc;

use evo_core::{Error, Order, Reason, Result};
use fearless_simd::{Level, Simd, dispatch};

use super::algebra::{add_outer, combine_rows, same_covariance, symmetrize, transform};
use super::selection::{Directions, Response};
use super::{GaussianFitness, GaussianMutation, GaussianPopulation};

/// A Gaussian population that meets one environment at a time, in constant memory.
///
/// Read as inference, this is the Kalman filter. It holds the prediction of the next state under
/// [`Order::SelectFirst`], and the filtered state under [`Order::MutateFirst`].
///
/// ```
/// use evo_hmm::{GaussianDual, GaussianFitness, GaussianMutation, GaussianPopulation, Order};
///
/// let initial = GaussianPopulation::new(&[0.0], &[[1.0]])?;
/// let (fitness, mutation) = (GaussianFitness::new(&[[1.0]])?, GaussianMutation::new(&[[0.5]])?);
/// let mut dual = GaussianDual::new(initial, fitness, mutation, Order::SelectFirst)?;
/// dual.observe(&[2.0])?;
/// assert_eq!(dual.population().mean(), [1.0]);
/// # Ok::<(), evo_hmm::Error>(())
/// ```
#[doc(alias("Kalman filter", "state-space model", "quantitative genetics"))]
#[derive(Clone, Debug)]
pub struct GaussianDual {
    population: GaussianPopulation,
    fitness: GaussianFitness,
    mutation: GaussianMutation,
    order: Order,
    log_evidence: f64,
    present: Vec<bool>,
    directions: Arc<Directions>,
    known_directions: HashMap<Vec<bool>, Arc<Directions>>,
    response: Response,
    /// Selection and mutation balance, so the covariance stays as it is until other columns go missing.
    settled: bool,
    previous: Vec<f64>,
    spare: Vec<f64>,
}

impl GaussianDual {
    /// A population in generation 0.
    pub fn new(
        initial: GaussianPopulation,
        fitness: GaussianFitness,
        mutation: GaussianMutation,
        order: Order,
    ) -> Result<Self> {
        let traits = initial.mean.len();
        Error::check_shape(
            "the number of traits in the fitness",
            traits,
            fitness.expression.ncols(),
        )?;
        Error::check_shape(
            "the number of traits in the mutation",
            traits,
            mutation.covariance.nrows(),
        )?;
        let present = vec![true; fitness.covariance.nrows()];
        Ok(Self {
            directions: Arc::new(Directions::new(&fitness, &present)?),
            population: initial,
            fitness,
            mutation,
            order,
            log_evidence: 0.0,
            present,
            known_directions: HashMap::new(),
            response: Response::default(),
            settled: false,
            previous: vec![0.0; traits * traits],
            spare: vec![0.0; traits * traits],
        })
    }

    /// Lives one generation, and returns the log mean fitness. NaN is a missing value, which selects nothing.
    ///
    /// Read as inference, it takes one observation, and returns its log evidence.
    pub fn observe(&mut self, environment: &[f64]) -> Result<f64> {
        let is_as_before = |(value, &present): (&f64, &bool)| {
            if present { value.is_finite() } else { value.is_nan() }
        };
        if environment.len() != self.present.len()
            || !environment.iter().zip(&self.present).all(is_as_before)
        {
            self.change_columns(environment)?;
        }
        let log_mean_fitness = dispatch!(Level::new(), simd => match self.population.mean.len() {
            1 => self.live(simd, 1, environment),
            2 => self.live(simd, 2, environment),
            4 => self.live(simd, 4, environment),
            8 => self.live(simd, 8, environment),
            traits => self.live(simd, traits, environment),
        });
        let log_mean_fitness = log_mean_fitness.ok_or_else(|| {
            Reason::Overflow
                .error("the population's mean or variance has outgrown the range of numbers")
        })?;
        self.log_evidence += log_mean_fitness;
        Ok(log_mean_fitness)
    }

    /// The population now.
    pub fn population(&self) -> &GaussianPopulation {
        &self.population
    }

    /// The log of the population's growth so far. Read as inference, the log likelihood of all observations.
    pub fn log_evidence(&self) -> f64 {
        self.log_evidence
    }

    pub(super) fn is_settled(&self) -> bool {
        self.settled
    }

    fn change_columns(&mut self, environment: &[f64]) -> Result<()> {
        const MAX_KNOWN_CELLS: usize = 1 << 20;
        Error::check_shape("the number of columns", self.present.len(), environment.len())?;
        Error::check_each("column", environment, "finite or missing", |value| {
            !value.is_infinite()
        })?;
        self.present
            .iter_mut()
            .zip(environment)
            .for_each(|(present, value)| *present = !value.is_nan());
        self.settled = false;
        if let Some(known) = self.known_directions.get(&self.present) {
            self.directions = known.clone();
            return Ok(());
        }
        let cells_in_each = self.fitness.covariance.len() + self.fitness.expression.len();
        if self.known_directions.len() * cells_in_each > MAX_KNOWN_CELLS {
            self.known_directions.clear();
        }
        self.directions = Arc::new(Directions::new(&self.fitness, &self.present)?);
        self.known_directions.insert(self.present.clone(), self.directions.clone());
        Ok(())
    }

    #[inline(always)]
    fn live<S: Simd>(&mut self, simd: S, traits: usize, environment: &[f64]) -> Option<f64> {
        if !self.settled {
            self.advance_covariance(simd, traits)?;
        }
        if self.order == Order::MutateFirst {
            self.mutate_mean(simd, traits);
        }
        let mean = &mut self.population.mean[..traits];
        let log_mean_fitness = self.directions.select_mean(simd, mean, &self.response, environment);
        if self.order == Order::SelectFirst {
            self.mutate_mean(simd, traits);
        }
        let mut results = self.population.mean[..traits].iter().chain([&log_mean_fitness]);
        results.all(|value| value.is_finite()).then_some(log_mean_fitness)
    }

    #[inline(always)]
    fn advance_covariance<S: Simd>(&mut self, simd: S, traits: usize) -> Option<()> {
        let cells = traits * traits;
        self.previous[..cells].copy_from_slice(&self.population.covariance[..cells]);
        if self.order == Order::MutateFirst {
            self.mutate_covariance(simd, traits);
        }
        let covariance = &mut self.population.covariance[..cells];
        self.directions.select_covariance(
            simd,
            covariance,
            &mut self.response,
            &mut self.spare[..traits],
        );
        if self.order == Order::SelectFirst {
            self.mutate_covariance(simd, traits);
        }
        let covariance = &mut self.population.covariance[..cells];
        symmetrize(covariance, traits);
        let is_finite = (0..traits).all(|index| covariance[index * (traits + 1)].is_finite());
        self.settled = is_finite && same_covariance(covariance, &self.previous[..cells], traits);
        is_finite.then_some(())
    }

    #[inline(always)]
    fn mutate_mean<S: Simd>(&mut self, simd: S, traits: usize) {
        if let Some(inheritance) = &self.mutation.inheritance {
            let (mean, parents) = (&mut self.population.mean[..traits], &mut self.spare[..traits]);
            parents.copy_from_slice(mean);
            combine_rows(simd, mean, parents, &inheritance.as_slice()[..traits * traits]);
        }
    }

    #[inline(always)]
    fn mutate_covariance<S: Simd>(&mut self, simd: S, traits: usize) {
        let cells = traits * traits;
        let covariance = &mut self.population.covariance[..cells];
        if let Some(inheritance) = &self.mutation.inheritance {
            transform(
                simd,
                covariance,
                &inheritance.as_slice()[..cells],
                &mut self.spare[..cells],
                traits,
            );
        }
        add_outer(simd, covariance, &[1.0], &self.mutation.covariance.as_slice()[..cells]);
    }
}
