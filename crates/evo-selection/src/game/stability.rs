//! What the linearized dynamics say about a rest point.

use nalgebra::Complex;

use super::TIE;

/// What becomes of the populations near a rest point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
pub enum Stability {
    /// They all return to it.
    Stable,
    /// Some directions lead towards it, and others away.
    Saddle,
    /// Some directions lead away, and none towards it.
    Unstable,
    /// To first order, none leads away and not all lead back: a centre of cycles, or a tie.
    Neutral,
}

impl Stability {
    /// The word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stable => "stable",
            Self::Saddle => "saddle",
            Self::Unstable => "unstable",
            Self::Neutral => "neutral",
        }
    }

    fn of_growth(rates: impl Iterator<Item = f64> + Clone) -> Self {
        let any = |test: fn(f64) -> bool| rates.clone().any(test);
        match (any(|rate| rate > 0.0), any(|rate| rate < 0.0), any(|rate| rate == 0.0)) {
            (true, true, _) => Self::Saddle,
            (true, false, _) => Self::Unstable,
            (false, _, true) => Self::Neutral,
            (false, _, false) => Self::Stable,
        }
    }
}

/// The continuous replicator near a rest point.
pub(super) struct Linearized {
    /// The eigenvalues within the face.
    pub within: Vec<Complex<f64>>,
    /// Each absent type's advantage.
    pub invasions: Vec<f64>,
}

impl Linearized {
    pub fn is_nash(&self) -> bool {
        self.invasions.iter().all(|&advantage| advantage <= 0.0)
    }

    pub fn in_flow(&self) -> Stability {
        let within = self.within.iter().map(|value| value.re);
        Stability::of_growth(within.chain(self.invasions.iter().copied()))
    }

    /// Within the face, a generation multiplies a displacement by 1 + step × eigenvalue.
    pub fn in_steps(&self, step: f64) -> Stability {
        let growth = |value: &Complex<f64>| {
            let (pull, overshoot) = (2.0 * step * value.re, (value * step).norm_sqr());
            if (pull + overshoot).abs() <= TIE * overshoot { 0.0 } else { pull + overshoot }
        };
        let invasions = self.invasions.iter().map(|gain| step * gain);
        Stability::of_growth(self.within.iter().map(growth).chain(invasions))
    }

    pub fn eigenvalues(self) -> Vec<Complex<f64>> {
        self.within.into_iter().chain(self.invasions.into_iter().map(Complex::from)).collect()
    }
}

/// The time that a generation stands for, where all present earn `payoff`, if the fitness allows one.
pub(super) fn step(payoff: f64, invasions: &[f64], intensity: Option<f64>) -> Option<f64> {
    let is_fitness = payoff > 0.0 && invasions.iter().all(|gain| payoff + gain >= -TIE * payoff);
    intensity.or(is_fitness.then(|| payoff.recip()))
}
