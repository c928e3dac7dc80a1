//! Lande and Arnold's selection gradients: the regression of relative fitness on the traits.

mod bootstrap;
mod design;
mod regression;

use evo_core::{Result, student_quantile};

use crate::Individuals;
use design::Design;

/// The probability above a 95% interval's lower end, and below its upper end.
const ONE_SIDED: f64 = 0.975;

/// What [`Individuals::gradients`] estimates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GradientOptions {
    /// Adds quadratic and correlational gradients.
    pub quadratic: bool,
    /// Takes the intervals from this many resamples of the individuals, and not from Student's t.
    pub bootstrap: Option<usize>,
    /// The seed of the resamples.
    pub seed: u64,
}

impl GradientOptions {
    /// The most traits that may have quadratic gradients.
    pub const MAX_QUADRATIC_TRAITS: usize = 40;
    /// The fewest resamples that can give a 95% interval.
    pub const MIN_RESAMPLES: usize = 40;
    /// The most resamples × gradients.
    pub const MAX_RESAMPLED_GRADIENTS: usize = 20_000_000;
}

/// One gradient, with its uncertainty where there are more individuals than terms in the regression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GradientEstimate {
    /// The gradient.
    pub value: f64,
    /// Its least-squares standard error.
    pub standard_error: Option<f64>,
    /// Its 95% interval.
    pub interval: Option<[f64; 2]>,
}

/// The direct selection on each trait, with the others held constant.
///
/// Read as inference, these estimate the gradient of the log likelihood, and its curvature.
#[derive(Clone, Debug, PartialEq)]
pub struct Gradients {
    /// β for each trait, always from the regression without quadratic terms.
    pub linear: Vec<GradientEstimate>,
    /// γ for each pair of traits `[i, j]` with i ≤ j. Where i = j it is twice the coefficient of the square.
    pub quadratic: Vec<([usize; 2], GradientEstimate)>,
    /// The resamples that were left out, because their traits were collinear or their mean fitness was 0.
    pub failed_resamples: usize,
}

impl Individuals {
    /// Estimates the selection gradients. Collinear traits are an error that names them.
    #[doc(alias("Lande", "Arnold", "beta", "gamma"))]
    pub fn gradients(&self, options: &GradientOptions) -> Result<Gradients> {
        let design = Design::new(self, options.quadratic)?;
        if let Some(resamples) = options.bootstrap {
            bootstrap::check(resamples, design.terms())?;
        }
        let mut estimates = Vec::with_capacity(design.terms());
        for fit in design.fit(self.population())? {
            let freedom = self.sample_size() - fit.parameters as f64;
            let reach =
                (freedom >= 1.0).then(|| student_quantile(2.0 * (1.0 - ONE_SIDED), freedom));
            estimates.extend(fit.slopes.iter().map(|slope| {
                let error = slope.spread / freedom.sqrt();
                GradientEstimate {
                    value: slope.value,
                    standard_error: reach.map(|_| error),
                    interval: reach.map(|t| [slope.value - t * error, slope.value + t * error]),
                }
            }));
        }
        let failed_resamples = match options.bootstrap {
            Some(count) => bootstrap::set_intervals(&design, count, options.seed, &mut estimates)?,
            None => 0,
        };
        let quadratic = estimates.split_off(self.means().len());
        let quadratic = design.pairs.into_iter().zip(quadratic).collect();
        Ok(Gradients { linear: estimates, quadratic, failed_resamples })
    }
}
