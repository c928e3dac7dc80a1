//! What the linearized dynamics say about a rest point.

use evo_core::fitness::Payoff;
use evo_core::{Reason, Result};
use nalgebra::{Complex, DMatrix, DVector};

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

    pub(super) fn of_flow(within: &[Complex<f64>], invasions: &[f64]) -> Self {
        Self::of_growth(within.iter().map(|value| value.re).chain(invasions.iter().copied()))
    }

    /// Within the face, a generation multiplies a displacement by 1 + step × eigenvalue.
    pub(super) fn of_steps(
        within: &[Complex<f64>],
        invasions: &[f64],
        payoff: f64,
        game: &Payoff,
    ) -> Option<Self> {
        let is_fitness =
            payoff > 0.0 && invasions.iter().all(|gain| payoff + gain >= -TIE * payoff);
        let step = game.intensity().or(is_fitness.then(|| payoff.recip()))?;
        let growth = |value: &Complex<f64>| {
            let (pull, overshoot) = (2.0 * step * value.re, (value * step).norm_sqr());
            if (pull + overshoot).abs() <= TIE * overshoot { 0.0 } else { pull + overshoot }
        };
        Some(Self::of_growth(
            within.iter().map(growth).chain(invasions.iter().map(|gain| step * gain)),
        ))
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

/// The eigenvalues of the replicator's Jacobian within a face, at the point where `advantages` × `shares` = 0.
pub(super) fn eigenvalues(advantages: &DMatrix<f64>, shares: &[f64]) -> Result<Vec<Complex<f64>>> {
    let size = shares.len() - 1;
    if size == 0 {
        return Ok(Vec::new());
    }
    let met = advantages.tr_mul(&DVector::from_column_slice(shares));
    let full = |i: usize, j: usize| shares[i] * (advantages[(i, j)] - met[j]);
    let jacobian = DMatrix::from_fn(size, size, |i, j| full(i, j) - full(i, size));
    let scale = jacobian.amax().max(f64::MIN_POSITIVE);
    // The QR algorithm stalls on cyclic matrices and on zero diagonals, and games have both. A slanted mirror
    // and a shift remove them.
    const SHIFT: f64 = 2.0;
    let normal = DVector::from_fn(size, |i, _| (i as f64 + 2.0).sqrt()).normalize();
    let identity = DMatrix::identity(size, size);
    let mirror = &identity - 2.0 * &normal * normal.transpose();
    let schur = (&mirror * (jacobian / scale) * &mirror + identity * SHIFT)
        .try_schur(1e-14, 10_000)
        .ok_or_else(|| {
            Reason::NoConvergence.error("the eigenvalues at a rest point do not converge")
        })?;
    let restore = |part: f64| if part.abs() <= TIE { 0.0 } else { part * scale };
    let values = schur.complex_eigenvalues();
    Ok(values
        .iter()
        .map(|value| Complex::new(restore(value.re - SHIFT), restore(value.im)))
        .collect())
}
