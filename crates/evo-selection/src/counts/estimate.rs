//! What is known about one type's fitness.

/// One type's fitness relative to the reference's.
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
    /// The slope of ln(frequency / the reference's frequency) over time, where the counts give a finite one.
    pub rate: Option<f64>,
    /// The rate's standard error, with overdispersion allowed for.
    pub standard_error: Option<f64>,
    /// The rate's 95% interval. It is open on a side where the counts set no bound.
    #[cfg_attr(feature = "serde", serde(default))]
    pub interval: [Option<f64>; 2],
    /// exp(rate × generation time).
    pub fitness: Option<f64>,
}

impl Estimate {
    /// A rate with a symmetric interval.
    pub(super) fn symmetric(rate: f64, variance: f64, squared_half_width: f64) -> Self {
        let half_width = squared_half_width.sqrt();
        Self {
            rate: Some(rate),
            standard_error: Some(variance.sqrt()),
            interval: [Some(rate - half_width), Some(rate + half_width)],
            ..Self::default()
        }
    }

    pub(super) fn named(self, name: &str, generation_time: f64) -> Self {
        let fitness = self.rate.map(|rate| (rate * generation_time).exp());
        Self { name: name.into(), fitness: fitness.filter(|fitness| fitness.is_finite()), ..self }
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
