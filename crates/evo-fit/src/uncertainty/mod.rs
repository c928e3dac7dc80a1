//! How far a fit's parameters could be from the truth.

mod information;

use evo_core::random::{self, Random};
use evo_core::simd::{add_scaled, dot};
use evo_core::{Error, Observations, Result, parallel, student_quantile};
use information::{Curvature, unit};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::bounds::wrapped;
use crate::driver::Scorer;
use crate::{Bounds, Coordinates, FitOptions, Frozen, Model, Parameters};

/// The sampling distribution of a fitted model, from the observed information at its maximum.
///
/// Frozen parameters and those on a bound are taken as known, so they do not spoil the others.
#[doc(alias("standard errors", "Hessian", "vcov", "confidence interval", "Fisher information"))]
#[derive(Clone, Debug)]
pub struct Uncertainty<M> {
    model: M,
    coordinates: Coordinates,
    curvature: Curvature,
}

/// A quantity of a fitted model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inferred {
    /// Its value.
    pub value: f64,
    /// Its standard error. There is none if it is fixed, on its bound, or not identified.
    pub error: Option<f64>,
    /// False if other values of it would fit the data as well.
    pub is_identified: bool,
    bounds: Bounds,
}

impl Inferred {
    /// A value without an error.
    pub fn known(value: f64) -> Self {
        Self { value, error: None, is_identified: true, bounds: Bounds::None }
    }

    /// The interval that holds the truth with probability `level`. It stays within the quantity's bounds.
    pub fn interval(&self, level: f64) -> Option<[f64; 2]> {
        let width = self.error? / self.bounds.slope(self.value)
            * student_quantile(1.0 - level, f64::INFINITY);
        Some(self.bounds.interval(self.value, width))
    }
}

impl<M: Model> Uncertainty<M> {
    /// The most free parameters.
    pub const MAX_PARAMETERS: usize = 3000;

    /// Takes a fit's model with its data and options. It costs one E step for each free parameter.
    pub fn new(model: &M, data: &Observations, options: &FitOptions) -> Result<Self> {
        let coordinates = model.coordinates(&Frozen::default())?;
        let values = &coordinates.values;
        let mut is_free: Vec<bool> = (0..values.len())
            .map(|index| {
                values[index].is_finite() && !options.frozen.contains(coordinates.names[index])
            })
            .collect();
        for simplex in coordinates.simplices.iter().cloned() {
            let largest = simplex.max_by(|&a, &b| values[a].total_cmp(&values[b]));
            largest.into_iter().for_each(|index| is_free[index] = false);
        }
        let free: Vec<usize> = (0..values.len()).filter(|&index| is_free[index]).collect();
        Error::check_size(
            "parameters with standard errors",
            free.len().max(1),
            Self::MAX_PARAMETERS,
        )?;
        let mut uncertainty =
            Self { model: model.clone(), coordinates, curvature: Curvature::default() };
        let (limited, free): (Vec<usize>, Vec<usize>) =
            free.into_iter().partition(|index| uncertainty.coordinates.limited.contains(index));
        let scorer = Scorer::new(model, data, options)?;
        uncertainty.curvature =
            Curvature::measure(&uncertainty.coordinates, &free, &|at| scorer.score(at))?;
        uncertainty.curvature.bound.extend(limited);
        Ok(uncertainty)
    }
}

impl<M: Parameters + Clone + Sync> Uncertainty<M> {
    /// Takes the [`Self::axes`] that were found for this very model.
    pub fn from_axes(model: &M, axes: Vec<Vec<f64>>) -> Result<Self> {
        let coordinates = model.coordinates(&Frozen::default())?;
        for axis in &axes {
            Error::check_shape("the length of each axis", coordinates.values.len(), axis.len())?;
            Error::check_finite("in an axis, entry", axis)?;
        }
        Ok(Self {
            model: model.clone(),
            coordinates,
            curvature: Curvature { axes, ..Curvature::default() },
        })
    }

    /// Independent directions of one standard error each, in [`Parameters::coordinates`]: a root of their covariance.
    pub fn axes(&self) -> &[Vec<f64>] {
        &self.curvature.axes
    }

    /// False if the information is singular, so that the data cannot tell some parameters apart.
    pub fn is_identified(&self) -> bool {
        self.curvature.flats.is_empty()
    }

    /// The standard errors of any quantities of the model, by the delta method.
    ///
    /// `quantities` gives each one's value and bounds, always in the same order.
    pub fn infer(
        &self,
        quantities: impl Fn(&M) -> Result<Vec<(f64, Bounds)>> + Sync,
    ) -> Result<Vec<Inferred>> {
        /// A step in a coordinate's own scale. It is longer on a bound, where a quantity has few digits that move.
        const STEP: f64 = 1e-5;
        const STEP_ON_BOUND: f64 = 0.1;
        let (here, Curvature { axes, flats, bound }) = (quantities(&self.model)?, &self.curvature);
        let values = &self.coordinates.values;
        let slopes_in = |index: usize| {
            let is_used = |direction: &Vec<f64>| direction[index] != 0.0;
            let step = match () {
                () if bound.contains(&index) => STEP_ON_BOUND,
                () if axes.iter().chain(flats).any(is_used) => {
                    (STEP * unit(&self.coordinates, index)).max(1e-12 * values[index].abs())
                }
                () => return Ok(vec![0.0; here.len()]),
            };
            let ends = [values[index] - step, values[index] + step];
            let [below, above] = ends.map(|end| {
                let mut moved = values.clone();
                moved[index] = end;
                quantities(&self.model.with_coordinates(&moved, &Frozen::default())?)
            });
            let (below, above) = (below?, above?);
            Error::check_shape(
                "the number of quantities",
                here.len(),
                below.len().min(above.len()),
            )?;
            let slope = |(&(low, bounds), &(high, _)): (&(f64, Bounds), &(f64, Bounds))| {
                let change = bounds.unbounded(high) - bounds.unbounded(low);
                (if bounds == Bounds::Angle { wrapped(change) } else { change })
                    / (ends[1] - ends[0])
            };
            Ok(below.iter().zip(&above).map(slope).collect())
        };
        let slopes: Vec<Vec<f64>> =
            parallel::map(0..values.len(), slopes_in).into_iter().collect::<Result<_>>()?;
        let one = |(place, &(value, bounds)): (usize, &(f64, Bounds))| {
            self.one(value, bounds, &slopes.iter().map(|all| all[place]).collect::<Vec<_>>())
        };
        Ok(here.iter().enumerate().map(one).collect())
    }

    /// `slopes` is the quantity's gradient on its scale without bounds.
    fn one(&self, value: f64, bounds: Bounds, slopes: &[f64]) -> Inferred {
        /// A quantity that follows a coordinate on its bound at this rate is on its own.
        const FOLLOWS: f64 = 0.25;
        /// A flat direction that moves a quantity by less than this share of its other moves is only blurred by rounding.
        const BLUR: f64 = 1e-3;
        let Curvature { axes, flats, bound } = &self.curvature;
        let length = |directions: &[Vec<f64>]| {
            directions.iter().map(|along| dot(along, slopes).powi(2)).sum::<f64>().sqrt()
        };
        let is_bound =
            bounds != Bounds::None && bound.iter().any(|&index| slopes[index].abs() > FOLLOWS);
        let (error, drift) = (length(axes), length(flats));
        let has_error = error.is_finite() && !is_bound;
        let is_identified = !has_error || drift <= BLUR * error;
        let error =
            (has_error && is_identified && error > 1e-9 * f64::from(bounds != Bounds::None))
                .then(|| error * bounds.slope(value));
        Inferred { value, error, is_identified, bounds }
    }

    /// Models that the data allow, drawn in mirrored pairs about the fit. Those that come out invalid are left out.
    pub fn draw(&self, pairs: usize, seed: u64) -> Vec<M> {
        /// The log of a rare probability has a flat likelihood below, and a steep one above. A normal draw that far
        /// would make it common.
        const LONGEST_LOG_MOVE: f64 = 3.0;
        let pair = |rng: &mut Random| {
            let mut offset = vec![0.0; self.coordinates.values.len()];
            self.axes()
                .iter()
                .for_each(|axis| add_scaled(&mut offset, rng.sample(StandardNormal), axis));
            for (by, _) in
                offset.iter_mut().zip(&self.coordinates.logs).filter(|(_, is_log)| **is_log)
            {
                *by = by.clamp(-LONGEST_LOG_MOVE, LONGEST_LOG_MOVE);
            }
            [-1.0, 1.0].map(|sign| {
                let mut moved = self.coordinates.values.clone();
                add_scaled(&mut moved, sign, &offset);
                self.model.with_coordinates(&moved, &Frozen::default())
            })
        };
        let rng = &mut random::stream(seed, 0);
        (0..pairs).flat_map(|_| pair(rng)).flatten().collect()
    }
}
