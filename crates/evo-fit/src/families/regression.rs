//! A family whose location depends on predictors.

use std::sync::OnceLock;

use evo_core::random::Random;
use evo_core::{Block, Likelihood, Observations, Reason, Result, Table};
use nalgebra::DMatrix;

use super::BuiltIn;
use super::link::{Link, Linked};
use super::listed::{Estimate, Scope};
use crate::predictors::Moving;
use crate::{
    Coefficients, Collapse, Family, Frozen, Parameters, Predictor, Reference, Support, Visitor,
};

const NAME: &str = "coefficients";

/// A generalized linear model for each type: a family whose mean depends on predictors, through its usual link.
///
/// The link is the identity for Gaussian and Student t columns, the log for Poisson, negative binomial, gamma and
/// lognormal ones, and the logit for binomial and categorical ones. The base family holds at the predictors' centres.
#[doc(alias("GLM", "switching regression", "autoregression", "mixture of regressions"))]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Regression {
    base: Box<BuiltIn>,
    coefficients: Coefficients,
    #[cfg_attr(feature = "serde", serde(skip))]
    alone: Alone,
}

/// Each type as a family of its own, made once for all the blocks of a pass. Whatever changes the base renews it.
#[derive(Debug, Default)]
struct Alone(OnceLock<Vec<BuiltIn>>);

impl Clone for Alone {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for Alone {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Regression {
    /// Takes the family at the predictors' centres, and types × outcomes × predictors coefficients.
    ///
    /// The outcomes are the columns or, in a categorical family, the symbols.
    pub fn new(
        base: impl Into<BuiltIn>,
        predictors: Vec<Predictor>,
        values: Vec<Vec<Vec<f64>>>,
    ) -> Result<Self> {
        let base = base.into();
        let (reference, _) = outcomes(&base)?;
        Self::checked(base, Coefficients::new(predictors, reference, values)?)
    }

    /// The family with no effect of these predictors yet: what a search needs.
    pub fn standard(base: impl Into<BuiltIn>, predictors: &[Predictor]) -> Result<Self> {
        let base = base.into();
        let (reference, outcomes) = outcomes(&base)?;
        let zeros = Coefficients::zeros(predictors, reference, base.family().types(), outcomes)?;
        Self::checked(base, zeros)
    }

    fn checked(base: BuiltIn, coefficients: Coefficients) -> Result<Self> {
        let (reference, outcomes) = outcomes(&base)?;
        coefficients.check(reference, base.family().types(), outcomes)?;
        Ok(Self { base: Box::new(base), coefficients, alone: Alone::default() })
    }

    /// The family at the predictors' centres.
    pub fn base(&self) -> &BuiltIn {
        &self.base
    }

    /// The coefficients.
    pub fn coefficients(&self) -> &Coefficients {
        &self.coefficients
    }

    /// Each type's value of each outcome where every predictor is 0, on the scale of the link.
    pub fn intercepts(&self) -> Vec<Vec<f64>> {
        let origin = vec![0.0; self.coefficients.needed()];
        let of_type = |index: usize| {
            let mut intercepts =
                self.base.linked().map_or_else(Vec::new, |base| base.locations(index));
            evo_core::simd::add(&mut intercepts, &self.coefficients.shifts_at(index, &origin));
            intercepts
        };
        (0..self.types()).map(of_type).collect()
    }

    /// The base family's estimates, and then the intercept and the coefficients of each outcome.
    pub(super) fn estimates(&self) -> Vec<Estimate> {
        let (mut estimates, intercepts) = (self.base.estimates(), self.intercepts());
        for outcome in self.coefficients.free(0) {
            let is_symbol = matches!(self.support(0), Support::Symbols(_));
            let scope = if is_symbol { Scope::Symbol(outcome) } else { Scope::Column(outcome) };
            estimates.push(scope.has("intercept", intercepts.iter().map(|own| own[outcome])));
            for (place, of) in self.coefficients.predictors().iter().enumerate() {
                let slopes = self.coefficients.values().iter().map(|own| own[outcome][place]);
                estimates.push(Estimate {
                    predictor: Some(of.index),
                    ..scope.has("coefficient", slopes)
                });
            }
        }
        estimates
    }

    fn base_mut(&mut self) -> &mut BuiltIn {
        self.alone = Alone::default();
        &mut self.base
    }

    /// Calls `job` with each type alone, and its shifts of the block's rows.
    fn for_each_type(&self, design: &Table, mut job: impl FnMut(usize, &dyn Linked, &Table)) {
        let mut shifts = Table::scratch(self.coefficients.values()[0].len(), design.rows());
        let single = |index: usize| {
            let mut alone = BuiltIn::clone(&self.base);
            alone.family_mut().select(&[index]);
            alone
        };
        let types = self.alone.0.get_or_init(|| (0..self.types()).map(single).collect());
        for (index, alone) in types.iter().enumerate() {
            shifts.values_mut().fill(0.0);
            self.coefficients.add_shifts(index, design, &mut shifts);
            alone.linked().into_iter().for_each(|alone| job(index, alone, &shifts));
        }
    }

    /// The sums of the base family, and those of the coefficients.
    fn split(&self, statistics: &[f64]) -> [Vec<f64>; 2] {
        super::split(statistics, self.base.family().statistics_len(), self.coefficients.sums_len())
    }

    fn precisions(&self) -> Vec<DMatrix<f64>> {
        let base = self.base.linked().filter(|_| !matches!(self.support(0), Support::Symbols(_)));
        base.map_or_else(Vec::new, |base| {
            (0..self.types()).map(|index| base.precision(index)).collect()
        })
    }
}

/// The reference and the number of outcomes of a family that can have predictors.
fn outcomes(base: &BuiltIn) -> Result<(Reference, usize)> {
    match (base.linked(), base.family().support(0)) {
        (None, _) => Err(Reason::Unsupported
            .error(format!("this {} family cannot take predictors", base.name()))),
        (_, Support::Symbols(symbols)) => Ok((Reference::First, symbols)),
        (Some(family), _) => Ok((Reference::None, family.columns())),
    }
}

impl Likelihood for Regression {
    fn types(&self) -> usize {
        self.base.family().types()
    }

    fn columns(&self) -> usize {
        self.base.family().columns()
    }

    fn predictors(&self) -> usize {
        self.coefficients.needed().max(self.base.family().predictors())
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        self.for_each_type(&self.coefficients.design(block), |index, alone, shifts| {
            alone.add_shifted(block, shifts, table.line_mut(index));
        });
    }

    fn check_domain(&self, data: &Observations, first_column: usize) -> Result<()> {
        self.base.family().check_domain(data, first_column)
    }
}

impl Parameters for Regression {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.base_mut().family_mut().visit(visitor)?;
        let precisions = self.precisions();
        let unit = |index: usize, outcome: usize| {
            precisions.get(index).map_or(1.0, |matrix| matrix[(outcome, outcome)].sqrt().recip())
        };
        self.coefficients.visit(NAME, visitor, unit)
    }
}

impl Family for Regression {
    fn statistics_len(&self) -> usize {
        self.base.family().statistics_len() + self.coefficients.sums_len()
    }

    fn accumulate(&self, block: &Block, weights: &Table, statistics: &mut [f64]) {
        let (design, len) = (self.coefficients.design(block), self.statistics_len());
        let mut own_weights = Table::scratch(1, block.rows());
        let mut derivatives = self.coefficients.derivatives(block.rows());
        self.for_each_type(&design, |index, alone, shifts| {
            let (base, own) = statistics[index * len..][..len].split_at_mut(alone.statistics_len());
            own_weights.line_mut(0).copy_from_slice(weights.line(index));
            alone.derive(block, shifts, &own_weights, &mut derivatives, base);
            self.coefficients.accumulate(&design, &derivatives, own);
        });
    }

    /// The spread moves given the old locations, and then the locations given the new spread. Each is a gain.
    fn maximize(&mut self, statistics: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        let [of_base, own] = self.split(statistics);
        let Some(base) = self.base_mut().linked_mut() else { return Ok(Vec::new()) };
        let collapses = base.maximize_spread(&of_base, frozen)?;
        let (link, location) = base.link();
        let moving = Moving {
            intercepts: !frozen.contains(location),
            slopes: !frozen.contains(NAME),
            is_quadratic: link == Link::Identity,
        };
        let shifts = self.coefficients.step(&own, &self.precisions(), moving)?;
        if let Some(base) = self.base_mut().linked_mut().filter(|_| moving.intercepts) {
            shifts.iter().enumerate().for_each(|(index, shifts)| base.shift(index, shifts));
        }
        Ok(collapses)
    }

    fn select(&mut self, types: &[usize]) {
        if let Ok(coefficients) = self.coefficients.select(types, None) {
            self.base_mut().family_mut().select(types);
            self.coefficients = coefficients;
        }
    }

    fn at(&self, predictors: &[f64]) -> Option<Box<dyn Family>> {
        let mut moved = BuiltIn::clone(&self.base);
        for index in 0..self.types() {
            moved.linked_mut()?.shift(index, &self.coefficients.shifts_at(index, predictors));
        }
        Some(moved.family().at(predictors).unwrap_or_else(|| moved.into_boxed()))
    }

    fn sample(&self, index: usize, rng: &mut Random, row: &mut [f64]) {
        self.base.family().sample(index, rng, row);
    }

    fn mean(&self, index: usize, column: usize) -> f64 {
        self.base.family().mean(index, column)
    }

    fn cdf(&self, index: usize, column: usize, value: f64) -> f64 {
        self.base.family().cdf(index, column, value)
    }

    fn probability(&self, index: usize, column: usize, value: f64) -> f64 {
        self.base.family().probability(index, column, value)
    }

    fn support(&self, column: usize) -> Support {
        self.base.family().support(column)
    }

    fn takes_logs(&self, column: usize) -> bool {
        self.base.family().takes_logs(column)
    }

    fn gradient(&self, statistics: &[f64]) -> Option<Vec<f64>> {
        let [of_base, own] = self.split(statistics);
        Some(
            [
                self.base.family().gradient(&of_base)?,
                self.coefficients.gradient(&own, &self.precisions()),
            ]
            .concat(),
        )
    }

    fn adopt_scale(&mut self, means: &[f64], deviations: &[f64]) -> Result<()> {
        self.base_mut().family_mut().adopt_scale(means, deviations)
    }

    /// Each coefficient of its own lets a type pass through one more row. Where it lies at the centres says nothing.
    fn spikes(&self, sizes: &[f64]) -> Vec<usize> {
        let own = self.coefficients.predictors().iter().filter(|of| !of.shared).count() as f64;
        let mut together = BuiltIn::clone(&self.base);
        let Some(base) =
            together.linked_mut().filter(|base| base.support(0) == Support::Continuous)
        else {
            return Vec::new();
        };
        for index in 0..self.types() {
            base.shift(index, &base.locations(index).iter().map(|at| -at).collect::<Vec<_>>());
        }
        let spare: Vec<f64> = sizes.iter().map(|size| (size - own).max(size.min(1.0))).collect();
        let (thin, total) = (base.spikes(&spare), sizes.iter().sum::<f64>());
        // With under two rows to spare it is one, even if the others are no wider.
        let exact = |index: usize| own > 0.0 && spare[index] < 1.5 && sizes[index] < total;
        (0..sizes.len()).filter(|&index| thin.contains(&index) || exact(index)).collect()
    }
}

evo_core::deserialize_checked! {
    #[serde(deny_unknown_fields)]
    Regression { base: BuiltIn, coefficients: Coefficients } => Self::checked(base, coefficients)
}
