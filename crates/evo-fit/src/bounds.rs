use std::f64::consts::{PI, TAU};

/// The values that a quantity can take. Its interval is symmetric on a scale where it can take any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Bounds {
    /// Any number.
    #[default]
    None,
    /// Above 0.
    Positive,
    /// Above 1, as a mean stay is.
    AboveOne,
    /// From 0 to 1.
    Share,
    /// From −1 to 1.
    Correlation,
    /// An angle from −π to π. An interval that passes π has its first end above its second.
    Angle,
}

impl Bounds {
    /// The value on the scale without bounds.
    pub(crate) fn unbounded(self, value: f64) -> f64 {
        match self {
            Self::None | Self::Angle => value,
            Self::Positive => value.ln(),
            Self::AboveOne => (value - 1.0).ln(),
            Self::Share => (value / (1.0 - value)).ln(),
            Self::Correlation => value.atanh(),
        }
    }

    /// How fast the value changes with that.
    pub(crate) fn slope(self, value: f64) -> f64 {
        match self {
            Self::None | Self::Angle => 1.0,
            Self::Positive => value,
            Self::AboveOne => value - 1.0,
            Self::Share => value * (1.0 - value),
            Self::Correlation => 1.0 - value * value,
        }
    }

    /// The values that lie `width` to either side on the scale without bounds.
    pub(crate) fn interval(self, value: f64, width: f64) -> [f64; 2] {
        [-width, width].map(|offset| self.unbounded(value) + offset).map(|end| match self {
            Self::None => end,
            Self::Positive => end.exp(),
            Self::AboveOne => 1.0 + end.exp(),
            Self::Share => (1.0 + (-end).exp()).recip(),
            Self::Correlation => end.tanh(),
            Self::Angle if width < PI => wrapped(end),
            Self::Angle => PI.copysign(end - value),
        })
    }
}

/// The same angle, from −π to π.
pub fn wrapped(angle: f64) -> f64 {
    if angle.abs() <= PI { angle } else { angle - TAU * (angle / TAU).round() }
}
