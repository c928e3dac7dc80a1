//! A mixture on the shared driver.

use std::ops::RangeInclusive;

use evo_core::{Observations, Result};
use evo_fit::{
    Coefficients, Family, Fit, FitOptions, Model, Parameters, Predictor, Reference, Search,
    SizeChoice, SizePlan, Start, Subsample, Update, Visitor, distinct_rows,
};

use super::Mixture;

const COEFFICIENTS: &str = "weight_coefficients";

impl<F: Family + Clone> Mixture<F> {
    /// The best fit with this many components, sorted by their mean in the first column.
    ///
    /// `family` says only which family to fit, as `Gaussian::standard(2, Covariance::Full)?` does.
    pub fn fit(
        data: &Observations,
        family: &F,
        components: usize,
        options: &FitOptions,
    ) -> Result<Fit<Self>> {
        Self::select(data, family, components..=components, options).map(SizeChoice::into_best)
    }

    /// The best fit of each size in a range, compared by BIC. Without a range, sizes grow for as long as that pays.
    pub fn select(
        data: &Observations,
        family: &F,
        components: impl Into<Option<RangeInclusive<usize>>>,
        options: &FitOptions,
    ) -> Result<SizeChoice<Self>> {
        Self::select_among(data, std::slice::from_ref(family), &[], components.into(), options)
    }

    /// [`Self::select`], where BIC also chooses among families of the same columns, such as Gaussians of several shapes.
    ///
    /// The weights depend on the `predictors`, if there are any.
    pub fn select_among(
        data: &Observations,
        families: &[F],
        predictors: &[Predictor],
        components: impl Into<SizePlan>,
        options: &FitOptions,
    ) -> Result<SizeChoice<Self>> {
        // An error must name a row of the caller's.
        families.iter().try_for_each(|family| family.check(data))?;
        let distinct = distinct_rows(data)?;
        Search::among(&distinct, families, options)?
            .select(components, |start, _| Self::from_start(start, predictors))
    }

    /// One run of EM from this mixture, whose components keep their order.
    pub fn climb(&self, data: &Observations, options: &FitOptions) -> Result<Fit<Self>> {
        evo_fit::climb(self.clone(), data, options)
    }

    /// The integrated completed likelihood of a fit to these data: BIC plus twice the [`Self::overlap`].
    pub fn icl(fit: &Fit<Self>, data: &Observations) -> Result<f64> {
        Ok(fit.bic() + 2.0 * fit.model.overlap(data)?)
    }

    fn from_start(start: Start<F>, predictors: &[Predictor]) -> Result<Self> {
        let mixture = Self::new(start.abundances, start.family)?;
        if predictors.is_empty() {
            return Ok(mixture);
        }
        let zeros = Coefficients::zeros(predictors, Reference::First, 1, mixture.weights.len())?;
        mixture.with_coefficients(zeros)
    }
}

impl<F: Family> Parameters for Mixture<F> {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.simplex("weights", &mut self.weights)?;
        if let Some(coefficients) = &mut self.coefficients {
            coefficients.visit(COEFFICIENTS, visitor, |_, _| 1.0)?;
        }
        self.family.visit(visitor)
    }
}

impl<F: Family + Clone> Model for Mixture<F> {
    type Family = F;

    const SUBSAMPLE: Subsample = Subsample::Rows;

    fn family(&self) -> &F {
        &self.family
    }

    fn step(&mut self, data: &Observations, update: &mut Update) -> Result<f64> {
        let expectation = self.expect(data)?;
        match &mut self.coefficients {
            None => update.simplex("weights", &mut self.weights, expectation.statistics.sizes())?,
            Some(coefficients) => update.logit(
                ["weights", COEFFICIENTS],
                std::slice::from_mut(&mut self.weights),
                coefficients,
                expectation.logit,
            )?,
        }
        update.family(&mut self.family, expectation.statistics)?;
        Ok(expectation.log_likelihood)
    }

    fn offspring(&self, parents: &[usize], family: F) -> Result<Self> {
        let mut offspring = Self::new(self.weights.divided(parents)?, family)?;
        if let Some(coefficients) = &self.coefficients {
            offspring.coefficients = Some(coefficients.select(&[0], Some(parents))?);
        }
        Ok(offspring)
    }

    fn reorder(&mut self, order: &[usize]) -> Result<()> {
        self.weights = self.weights.reordered(order)?;
        if let Some(coefficients) = &mut self.coefficients {
            *coefficients = coefficients.select(&[0], Some(order))?;
        }
        self.family.select(order);
        Ok(())
    }
}
