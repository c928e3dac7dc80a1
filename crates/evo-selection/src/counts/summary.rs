//! How well a model fits, and what it found the noise to be.

use evo_core::{Error, Result};

use super::noise::{BlindSpot, Bottleneck, Growth, Noise, check_dispersion};
use super::outliers::Outlier;
use super::released::RateChange;
use super::table::Counts;

/// How well a constant fitness fits the counts that a model came from.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Summary {
    /// The log probability of the counts, given the size of each sample.
    pub log_likelihood: f64,
    /// How many times more the counts vary than multinomial sampling allows, over all types. It is at least 1.
    pub dispersion: f64,
    /// Pearson's factor, where it was below 1. With very few degrees of freedom, it still widens the intervals.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub pearson: Option<f64>,
    /// How much the noise in the intervals rests on. It is 0 where the noise was not estimated.
    pub degrees_of_freedom: f64,
    /// How the dispersion grows with the count, if it does. The intervals then rest on this, and not on the one factor.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub growth: Option<Growth>,
    /// The drift that the residuals show, if any. A change of fitness looks the same.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub bottleneck: Option<Bottleneck>,
    /// The standard deviation of a type's rate between groups, beyond what drift explains, if the residuals show one.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub scatter: Option<f64>,
    /// What the design cannot show about the noise.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub blind_spot: Option<BlindSpot>,
    /// The time of a first sample that all groups share.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub shared_start: Option<f64>,
    /// The counts that were left out, as they are dated far from all others.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub set_aside: Vec<Outlier>,
    /// The number of dates that were fitted, if there were so many that neighbours were merged.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub merged_dates: Option<usize>,
    /// The sum of the counts.
    pub observations: f64,
    /// The steps taken to the maximum.
    pub iterations: usize,
    /// Whether the maximum was reached.
    pub converged: bool,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub(super) change: Option<RateChange>,
}

impl Summary {
    pub(super) fn new(counts: &Counts, log_likelihood: f64, noise: Noise) -> Self {
        Self {
            log_likelihood,
            dispersion: noise.dispersion(),
            pearson: (noise.pearson < 1.0).then_some(noise.pearson.max(0.0)),
            degrees_of_freedom: noise.degrees_of_freedom,
            growth: noise.growth,
            bottleneck: noise.bottleneck,
            scatter: noise.scatter,
            shared_start: counts.shared_start,
            observations: counts.series.iter().flat_map(|series| &series.totals).sum(),
            converged: true,
            ..Self::default()
        }
    }

    pub(super) fn noise(&self) -> Noise {
        let Self { dispersion, pearson, degrees_of_freedom, growth, bottleneck, scatter, .. } =
            *self;
        Noise {
            pearson: pearson.unwrap_or(dispersion),
            degrees_of_freedom,
            growth,
            bottleneck,
            scatter,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_dispersion(self.dispersion)?;
        Error::check_each(
            "Pearson's factor",
            self.pearson.as_slice(),
            "from 0 to 1, at a dispersion of 1",
            |x| (0.0..=1.0).contains(&x) && self.dispersion == 1.0,
        )?;
        self.growth.iter().try_for_each(Growth::check)?;
        if let Some(Bottleneck { size, every }) = self.bottleneck {
            Error::check_positive("the bottleneck", &[size, every])?;
        }
        Error::check_non_negative("the scatter", self.scatter.as_slice())?;
        Error::check_non_negative("the degrees of freedom", &[self.degrees_of_freedom])
    }
}
