//! Predictors: numbers beside each row on which a model depends, and which it does not explain.

mod coefficients;
mod logit;
mod newton;
mod schedule;

pub use coefficients::{Coefficients, Reference};
use evo_core::simd::{add_scaled, dot};
use evo_core::{Error, Observations, Result};
pub use newton::Moving;
pub use schedule::{Lag, Schedule};

/// One of the observations' predictors, as a model uses it.
#[doc(alias("covariate", "regressor", "input", "exogenous"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Predictor {
    /// Its place among the observations' predictors.
    pub index: usize,
    /// The value at which the model's other parameters hold. A fit takes the mean, so that no origin matters.
    pub centre: f64,
    /// How far its values lie from the centre at the most. It limits the steps of a fit, and changes no density.
    pub reach: f64,
    /// Whether all types have the same coefficient.
    pub shared: bool,
}

impl Predictor {
    /// The most coefficients that are solved for together: those of one type, or of all if some are shared.
    pub const MAX_COEFFICIENTS: usize = 2000;

    /// One of the data's predictors, with a coefficient for each type.
    pub fn of(data: &Observations, index: usize) -> Result<Self> {
        Error::check_index("the predictor", index, data.predictors())?;
        let counted = data.predictor(index).iter().enumerate();
        let counted = counted.map(|(row, &x)| (data.weight(row), x)).filter(|&(w, _)| w > 0.0);
        let total: f64 = counted.clone().map(|(weight, _)| weight).sum();
        let centre: f64 = counted.clone().map(|(weight, x)| weight / total * x).sum();
        let reach = counted.map(|(_, x)| (x - centre).abs()).fold(0.0, f64::max);
        Ok(Self { index, centre, reach: if reach > 0.0 { reach } else { 1.0 }, shared: false })
    }

    /// All the data's predictors.
    pub fn all(data: &Observations) -> Result<Vec<Self>> {
        (0..data.predictors()).map(|index| Self::of(data, index)).collect()
    }

    /// The places of those that are constant, or a combination of the ones before, on the rows that `count`.
    #[doc(alias("collinear", "aliased"))]
    pub fn redundant(
        all: &[Self],
        data: &Observations,
        count: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        /// Less than this share of a predictor's length is rounding, as it is for R's `lm`.
        const LEFT_OVER: f64 = 1e-7;
        let rows: Vec<usize> = (0..data.rows()).filter(|&row| count(row)).collect();
        let mut basis = vec![vec![(rows.len() as f64).sqrt().recip(); rows.len()]];
        let mut redundant = Vec::new();
        for (place, predictor) in all.iter().enumerate() {
            let values = data.predictor(predictor.index);
            let scaled = |&row: &usize| values.get(row).map_or(0.0, |&x| predictor.scaled(x));
            let mut rest: Vec<f64> = rows.iter().map(scaled).collect();
            let whole = dot(&rest, &rest).sqrt();
            for axis in &basis {
                let overlap = dot(&rest, axis);
                add_scaled(&mut rest, -overlap, axis);
            }
            match dot(&rest, &rest).sqrt() {
                left if left > LEFT_OVER * whole => {
                    basis.push(rest.iter().map(|x| x / left).collect())
                }
                _ => redundant.push(place),
            }
        }
        redundant
    }

    fn scaled(&self, value: f64) -> f64 {
        (value - self.centre) * self.reach.recip()
    }
}
