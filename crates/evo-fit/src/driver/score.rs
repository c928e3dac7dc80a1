//! The gradient of the log likelihood. By Fisher's identity it is that of what EM maximizes, so an E step gives it.

use evo_core::numeric::finite_differences;
use evo_core::{Observations, Result};

use super::course::Course;
use super::{FitOptions, Model, Update};
use crate::{Coordinates, Frozen};

pub struct Scorer<'a, M> {
    model: &'a M,
    course: Course<'a>,
    coordinates: Coordinates,
}

impl<'a, M: Model> Scorer<'a, M> {
    pub fn new(model: &'a M, data: &'a Observations, options: &'a FitOptions) -> Result<Self> {
        let coordinates = model.coordinates(&Frozen::default())?;
        Ok(Self { model, course: Course::new(data, options)?, coordinates })
    }

    /// The gradient of the log likelihood and the log prior in all coordinates, frozen or not.
    pub fn score(&self, at: &[f64]) -> Result<Vec<f64>> {
        let mut scores = self.step(at)?.1;
        // The model reports them in its own order, but each parameter's in the order of its coordinates.
        let mut places: Vec<usize> = (0..at.len()).collect();
        places.sort_by_key(|&place| self.coordinates.names[place]);
        scores.sort_by(|a, b| a.0.cmp(&b.0));
        if !places
            .iter()
            .map(|&place| self.coordinates.names[place])
            .eq(scores.iter().map(|(name, _)| name))
        {
            return self.by_differences(at);
        }
        let mut gradient = vec![0.0; at.len()];
        places.into_iter().zip(scores).for_each(|(place, (_, score))| gradient[place] = score);
        Ok(gradient)
    }

    /// For a family without a gradient, or a model with an M step of its own.
    fn by_differences(&self, at: &[f64]) -> Result<Vec<f64>> {
        let Coordinates { scales, logs, .. } = &self.coordinates;
        let width = |index: usize| {
            if logs[index] { f64::from(at[index].is_finite()) } else { scales[index] }
        };
        finite_differences(
            |at| Ok(self.step(at)?.0),
            at,
            &(0..at.len()).map(width).collect::<Vec<_>>(),
        )
    }

    fn step(&self, at: &[f64]) -> Result<(f64, Vec<(String, f64)>)> {
        let nothing = Frozen::default();
        let mut update = Update::with_prior(&nothing, self.course.prior.as_ref());
        update.scores = Some(Vec::new());
        let log_likelihood =
            self.model.with_coordinates(at, &nothing)?.step(self.course.data, &mut update)?;
        Ok((log_likelihood + update.log_prior, update.scores.unwrap_or_default()))
    }
}
