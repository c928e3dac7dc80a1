//! The modified Bessel functions of the first kind, in the forms that the von Mises family needs.

use std::f64::consts::TAU;

/// Above this, three terms of the expansions in 1 / κ are exact to 1e-12.
pub const LARGE: f64 = 1e4;

/// Iⱼ(κ) / I₀(κ) for j from 1, for as long as that matters, by the recurrence run backwards.
pub fn ratios(kappa: f64) -> Vec<f64> {
    // The ratio falls like exp(−j² / 2κ).
    let mut ratios = vec![0.0; 16 + (80.0 * kappa).sqrt() as usize];
    let mut next = 0.0;
    for (index, ratio) in ratios.iter_mut().enumerate().rev() {
        next = kappa / (2.0 * (index + 1) as f64 + kappa * next);
        *ratio = next;
    }
    (1..ratios.len()).for_each(|index| ratios[index] *= ratios[index - 1]);
    ratios
}

/// ln I₀(κ) − κ.
pub fn log_scaled_i0(kappa: f64) -> f64 {
    if kappa > LARGE {
        return ((1.0 / 8.0 + 9.0 / (128.0 * kappa)) / kappa).ln_1p() - 0.5 * (TAU * kappa).ln();
    }
    // e^κ = I₀ + 2 Σ Iⱼ.
    -(2.0 * ratios(kappa).iter().sum::<f64>()).ln_1p()
}

/// The mean cosine about the direction: I₁(κ) / I₀(κ).
pub fn mean_cosine(kappa: f64) -> f64 {
    if kappa > LARGE {
        1.0 - (0.5 + (1.0 + 1.0 / kappa) / (8.0 * kappa)) / kappa
    } else {
        ratios(kappa)[0]
    }
}

/// The κ with this mean cosine, which is from 0 to below 1.
pub fn concentration(cosine: f64) -> f64 {
    const MAX_STEPS: usize = 20;
    let gap = 1.0 - cosine;
    if gap * LARGE < 0.5 {
        return 0.5 / gap + 0.25 + 0.375 * gap;
    }
    // Newton's method, from the guess of Banerjee and others (2005).
    let mut kappa = cosine * (2.0 - cosine * cosine) / (1.0 - cosine * cosine);
    for _ in (0..MAX_STEPS).take_while(|_| cosine > 0.0) {
        let reached = mean_cosine(kappa);
        let step = (cosine - reached) / (1.0 - reached * reached - reached / kappa);
        kappa = (kappa + step).max(kappa / 2.0);
        if step.abs() <= 1e-7 * kappa {
            break;
        }
    }
    kappa
}
