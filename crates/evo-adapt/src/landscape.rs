use evo_core::{Error, Result, numeric};

/// The log fitness of every combination of traits. Any closure from `&[f64]` to log fitness is one.
///
/// Read as inference, this is the log likelihood as a function of the parameters.
#[doc(alias("objective", "log likelihood", "trait", "parameter"))]
pub trait Landscape: Sync {
    /// The log fitness of these traits. It is `-inf` or NaN where they are not viable.
    fn log_fitness(&self, traits: &[f64]) -> Result<f64>;

    /// The gradient of [`Self::log_fitness`], if there is a formula. Otherwise finite differences stand in.
    fn gradient(&self, _traits: &[f64]) -> Result<Option<Vec<f64>>> {
        Ok(None)
    }

    /// Both at once, for a landscape that can share their work. Traits that are not viable have no gradient.
    fn log_fitness_and_gradient(&self, traits: &[f64]) -> Result<(f64, Option<Vec<f64>>)> {
        let log_fitness = self.log_fitness(traits)?;
        Ok((log_fitness, if log_fitness.is_finite() { self.gradient(traits)? } else { None }))
    }
}

impl<F: Fn(&[f64]) -> f64 + Sync> Landscape for F {
    fn log_fitness(&self, traits: &[f64]) -> Result<f64> {
        Ok(self(traits))
    }
}

/// The gradient by central differences, or by one-sided ones at the edge of what is viable.
///
/// `widths` holds a typical change of each trait, of which the step is a small part. A width of 0 gives a slope of 0.
pub fn finite_differences(
    landscape: &(impl Landscape + ?Sized),
    traits: &[f64],
    widths: &[f64],
) -> Result<Vec<f64>> {
    numeric::finite_differences(|traits| landscape.log_fitness(traits), traits, widths)
}

/// The landscape's own gradient, `known`, or else [`finite_differences`].
pub(crate) fn gradient(
    known: Option<Vec<f64>>,
    landscape: &(impl Landscape + ?Sized),
    traits: &[f64],
    widths: &[f64],
) -> Result<Vec<f64>> {
    let gradient = known.map_or_else(|| finite_differences(landscape, traits, widths), Ok)?;
    Error::check_shape("the length of the gradient", traits.len(), gradient.len())?;
    Ok(gradient)
}

pub(crate) fn check_traits(traits: &[f64]) -> Result<()> {
    Error::check_size("traits", traits.len(), usize::MAX)?;
    Error::check_finite("trait", traits)
}
