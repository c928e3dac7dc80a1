//! What a forecast holds.

/// A frequency with its interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// The estimate.
    pub frequency: f64,
    /// The lower end of the interval.
    pub lower: f64,
    /// The upper end of the interval.
    pub upper: f64,
}

/// The forecast for one group.
#[derive(Clone, Debug, PartialEq)]
pub struct Forecast {
    /// The group's position in [`FitnessModel::groups`](super::FitnessModel::groups).
    pub group: usize,
    /// The types that are forecast. Their frequencies sum to 1.
    pub types: Vec<usize>,
    /// A band for each of these types, time after time. A lone type has no rival to measure it by, and its ends are NaN.
    pub bands: Vec<Band>,
    /// Under a constant fitness, the types whose best estimate is that they are gone.
    pub vanished: Vec<usize>,
    /// Under a constant fitness, the types that have only just appeared, and so could grow at any rate.
    pub newcomers: Vec<usize>,
}
