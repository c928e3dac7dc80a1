//! What is known about one type's fitness.

use super::significance::Test;

/// The fitness of one type, or of a set of types, relative to the zero.
///
/// Read as inference, `rate` is the slope of a logistic regression, and `fitness` a likelihood ratio.
#[doc(alias("selection coefficient", "growth advantage"))]
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Estimate {
    /// The type's name.
    pub name: String,
    /// The slope of ln(frequency / the reference's frequency) over the whole window, where the counts give a finite one.
    pub rate: Option<f64>,
    /// The rate's standard error, with overdispersion, drift and scatter between groups allowed for.
    pub standard_error: Option<f64>,
    /// The rate's 95% interval. It is open on a side where the counts set no bound.
    #[cfg_attr(feature = "serde", serde(default))]
    pub interval: [Option<f64>; 2],
    /// exp(rate × generation time).
    pub fitness: Option<f64>,
    /// The two-sided p-value of a rate of 0. It is below 0.05 where the interval leaves out 0.
    pub p_value: Option<f64>,
    /// The least false discovery rate at which this counts as a finding, by Benjamini and Hochberg's method.
    #[doc(alias("FDR", "adjusted p-value"))]
    pub q_value: Option<f64>,
    /// The rate at the last date, drawn towards the other types' as far as its evidence is weak.
    pub current_rate: Option<f64>,
    /// The current rate's 95% interval.
    #[cfg_attr(feature = "serde", serde(default))]
    pub current_interval: [Option<f64>; 2],
}

impl Estimate {
    /// A rate with a symmetric interval, and the p-value that goes with that.
    pub(super) fn tested(rate: f64, variance: f64, squared_half_width: f64, test: &Test) -> Self {
        Self {
            rate: Some(rate),
            standard_error: Some(variance.sqrt()),
            interval: about(rate, squared_half_width.sqrt()),
            p_value: test.p_value(rate * rate / squared_half_width),
            ..Self::default()
        }
    }

    pub(super) fn set_current(&mut self, rate: f64, half_width: f64) {
        self.current_rate = Some(rate);
        self.current_interval = about(rate, half_width);
    }

    pub(super) fn named(self, name: &str, generation_time: f64) -> Self {
        Self { name: name.into(), ..self }.with_fitness(generation_time)
    }

    pub(super) fn with_fitness(self, generation_time: f64) -> Self {
        let fitness = self.rate.map(|rate| (rate * generation_time).exp());
        Self { fitness: fitness.filter(|fitness| fitness.is_finite()), ..self }
    }

    /// The rate in the interval that is nearest to 0.
    pub fn supported_rate(&self) -> f64 {
        nearest_to_zero(self.interval)
    }

    /// The time in which the type's odds against the reference double. A negative time is that in which they halve.
    pub fn doubling_time(&self) -> Option<f64> {
        self.rate.filter(|&rate| rate != 0.0).map(|rate| std::f64::consts::LN_2 / rate)
    }

    /// The share by which the type outgrows the reference in a generation, with its interval.
    pub fn advantage(&self, generation_time: f64) -> (Option<f64>, [Option<f64>; 2]) {
        let advantage = |rate: Option<f64>| rate.map(|rate| (rate * generation_time).exp_m1());
        (advantage(self.rate), self.interval.map(advantage))
    }
}

fn about(middle: f64, half_width: f64) -> [Option<f64>; 2] {
    [Some(middle - half_width), Some(middle + half_width)]
}

pub(super) fn nearest_to_zero([lower, upper]: [Option<f64>; 2]) -> f64 {
    lower.unwrap_or(0.0).max(0.0) + upper.unwrap_or(0.0).min(0.0)
}
