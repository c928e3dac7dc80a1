//! Lande and Arnold's selection gradients: the regression of relative fitness on the traits.

mod bootstrap;
mod canonical;
mod column;
mod contextual;
mod design;
mod errors;
mod fluctuation;
mod regression;
mod study;
mod units;

pub use canonical::CanonicalAxis;
pub use contextual::LevelGradients;
pub use fluctuation::{Fluctuation, Heterogeneity, Period};

use evo_core::{Reason, Result, student_quantile};

use crate::Individuals;
use study::Study;

/// The probability above a 95% interval's lower end, and below its upper end.
pub(crate) const ONE_SIDED: f64 = 0.975;

/// Called before each resample, from any thread.
type Tick<'a> = &'a (dyn Fn() -> Result<()> + Sync);

/// Where standard errors come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Errors {
    /// The sandwich, which lets the variance of fitness change with the traits, as that of survival and of counts does.
    #[default]
    #[doc(alias("sandwich", "HC2", "CR1"))]
    Robust,
    /// One variance for all individuals, which are taken to be independent whatever their cluster.
    LeastSquares,
}

/// What [`Individuals::gradients`] estimates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GradientOptions {
    /// Adds quadratic and correlational gradients.
    pub quadratic: bool,
    /// Where the errors come from without a bootstrap.
    pub errors: Errors,
    /// Takes errors and intervals from this many resamples of the individuals, or of their clusters.
    pub bootstrap: Option<usize>,
    /// The seed of the resamples.
    pub seed: u64,
}

impl GradientOptions {
    /// The most traits that may have quadratic gradients.
    pub const MAX_QUADRATIC_TRAITS: usize = 40;
    /// The most covariates and categories, not counting those of the one column that has most categories.
    pub const MAX_COVARIATES: usize = 1000;
    /// The most units or clusters × terms of the regression.
    pub const MAX_SUMS: usize = 1 << 26;
    /// The most periods.
    pub const MAX_PERIODS: usize = 10_000;
    /// The fewest resamples that can give a 95% interval.
    pub const MIN_RESAMPLES: usize = 40;
    /// The most resamples × gradients.
    pub const MAX_RESAMPLED_GRADIENTS: usize = 20_000_000;
}

/// One gradient, with its uncertainty where there are more individuals than terms in the regression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GradientEstimate {
    /// The gradient. It is NaN for a term that does not vary once covariates, categories and units are held constant.
    pub value: f64,
    /// Its standard error.
    pub standard_error: Option<f64>,
    /// Its 95% interval.
    pub interval: Option<[f64; 2]>,
    /// Those of the standard error, for Student's t.
    pub degrees_of_freedom: f64,
}

impl GradientEstimate {
    fn new(value: f64, error: f64, degrees_of_freedom: f64) -> Self {
        let is_known = value.is_finite() && error.is_finite() && degrees_of_freedom >= 1.0;
        let standard_error = is_known.then_some(error);
        let interval = standard_error.map(|error| {
            let reach = error * student_quantile(2.0 * (1.0 - ONE_SIDED), degrees_of_freedom);
            [value - reach, value + reach]
        });
        Self { value, standard_error, interval, degrees_of_freedom }
    }
}

/// The direct selection on each trait, with the others held constant, and so the covariates, categories and units.
///
/// Read as inference, these estimate the gradient of the log likelihood, and its curvature.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gradients {
    /// β for each trait, always from the regression without quadratic terms.
    pub linear: Vec<GradientEstimate>,
    /// γ for each pair of traits `[i, j]` with i ≤ j. Where i = j it is twice the coefficient of the square.
    ///
    /// With levels, the traits are taken from their innermost unit's mean.
    pub quadratic: Vec<([usize; 2], GradientEstimate)>,
    /// The axes of γ, from the most concave to the most convex.
    pub canonical_axes: Vec<CanonicalAxis>,
    /// Selection among the units of each level, outermost first.
    pub levels: Vec<LevelGradients>,
    /// The resamples that were left out, because their traits were collinear or their mean fitness was 0.
    pub failed_resamples: usize,
}

impl Gradients {
    /// The linear gradients, and then the quadratic ones.
    pub fn all(&self) -> impl Iterator<Item = &GradientEstimate> {
        self.linear.iter().chain(self.quadratic.iter().map(|(_, estimate)| estimate))
    }
}

impl Individuals {
    /// Estimates the selection gradients. Collinear traits are an error that names them.
    #[doc(alias("Lande", "Arnold", "beta", "gamma"))]
    pub fn gradients(&self, options: &GradientOptions) -> Result<Gradients> {
        self.gradients_with(options, &|| Ok(()))
    }

    /// [`Self::gradients`], which calls `tick` before each resample, from any thread. An error from it ends the work.
    pub fn gradients_with(&self, options: &GradientOptions, tick: Tick) -> Result<Gradients> {
        let study = Study::new(self, options.quadratic)?;
        let within = study.within_units(options, tick)?;
        Ok(Gradients {
            levels: study.level_gradients(&within.linear, options.errors),
            canonical_axes: canonical::axes(&within, self.standard_deviations()),
            ..within
        })
    }

    /// Each of these traits, less what the covariates, categories and units explain of it. Its mean stays.
    pub(crate) fn adjusted_traits(&self, traits: &[usize]) -> Result<Vec<Vec<f64>>> {
        let mut adjusted = Study::new(self, false)?.design()?.residual_traits(traits);
        for (values, &index) in adjusted.iter_mut().zip(traits) {
            let (mean, width) = (self.means()[index], self.standard_deviations()[index]);
            values.iter_mut().for_each(|value| *value = mean + width * *value);
        }
        Ok(adjusted)
    }
}

impl Study<'_> {
    fn within_units(&self, options: &GradientOptions, tick: Tick) -> Result<Gradients> {
        let design = self.design()?;
        if design.sampling.clusters.is_some_and(|clusters| clusters.count < 2) {
            let problem = "all rows are in one cluster, and errors need at least two";
            return Err(Reason::TooLittleData.error(problem));
        }
        if let Some(resamples) = options.bootstrap {
            bootstrap::check(resamples, design.terms().count())?;
        }
        let mut linear = design.estimates(options.errors)?;
        let failed_resamples = match options.bootstrap {
            Some(count) => {
                bootstrap::set_uncertainty(&design, count, options.seed, tick, &mut linear)?
            }
            None => 0,
        };
        let quadratic = linear.split_off(design.traits.len());
        let quadratic = self.pairs.iter().copied().zip(quadratic).collect();
        Ok(Gradients { linear, quadratic, failed_resamples, ..Gradients::default() })
    }
}
