//! G(r, y) = ln Γ(r + y) − ln Γ(r) − y ln r, and its derivatives, which keep their digits however large r is.
//!
//! Both arguments of Γ are raised by [`SHIFT`], to where Stirling's series is exact to rounding.

use evo_core::simd::{Lanes, dot, ln, ln_1p, map_in_place, polynomial, splat};
use fearless_simd::{Level, dispatch, prelude::*};

const SHIFT: u32 = 8;

/// B₂ₖ / (2k (2k − 1)), B₂ₖ / 2k and B₂ₖ: the series of ln Γ and of its first two derivatives.
const LOG_GAMMA: [f64; 6] =
    [1.0 / 12.0, -1.0 / 360.0, 1.0 / 1260.0, -1.0 / 1680.0, 1.0 / 1188.0, -691.0 / 360360.0];
const DIGAMMA: [f64; 6] =
    [1.0 / 12.0, -1.0 / 120.0, 1.0 / 252.0, -1.0 / 240.0, 1.0 / 132.0, -691.0 / 32760.0];
const TRIGAMMA: [f64; 6] =
    [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0];

/// G(r, y) for each y.
pub fn logs(r: f64, values: &[f64]) -> Vec<f64> {
    let mut logs = values.to_vec();
    dispatch!(Level::new(), simd => map_in_place(simd, &mut logs, #[inline(always)] |y| log(r, y)));
    logs
}

/// [`logs`] of counts up to `most`. Small ones repeat, and are worked out once.
pub fn logs_of_counts(r: f64, counts: &[f64], most: f64) -> Vec<f64> {
    let Some(distinct) = distinct(counts, most) else { return logs(r, counts) };
    let table = logs(r, &distinct);
    counts.iter().map(|&count| table[count as u32 as usize]).collect()
}

/// The weighted sums of the first and second derivative of G in ln (1 / r), over counts up to `most`.
pub fn slopes(r: f64, counts: &[f64], most: f64, weights: &[f64]) -> [f64; 2] {
    if let Some(distinct) = distinct(counts, most) {
        let mut tallies = vec![0.0; distinct.len()];
        counts
            .iter()
            .zip(weights)
            .for_each(|(&count, weight)| tallies[count as u32 as usize] += weight);
        return slopes(r, &distinct, f64::INFINITY, &tallies);
    }
    let (mut first, mut second) = (counts.to_vec(), counts.to_vec());
    dispatch!(Level::new(), simd => {
        map_in_place(simd, &mut first, #[inline(always)] |y| digamma_gap(r, y) * r);
        map_in_place(simd, &mut second, #[inline(always)] |y| trigamma_gap(r, y) * r * r);
    });
    let digammas = dot(&first, weights);
    [dot(counts, weights) - digammas, digammas + dot(&second, weights)]
}

fn distinct(counts: &[f64], most: f64) -> Option<Vec<f64>> {
    (2.0 * most < counts.len() as f64).then(|| (0..=most as u32).map(f64::from).collect())
}

#[inline(always)]
fn log<S: Simd>(r: f64, y: Lanes<S>) -> Lanes<S> {
    let raised = r + f64::from(SHIFT);
    let mut product = splat(y.simd, 1.0);
    for step in 0..SHIFT {
        product *= y.mul_add((r + f64::from(step)).recip(), 1.0);
    }
    let (near, far) = (splat(y.simd, raised.recip()), (y + raised).recip());
    let tails = polynomial(far * far, LOG_GAMMA) * far - polynomial(near * near, LOG_GAMMA) * near;
    let stirling = (y + (raised - 0.5)).mul_sub(ln_1p(y / raised), y) + tails;
    stirling + y * (f64::from(SHIFT) / r).ln_1p() - ln(product)
}

/// ψ(r + y) − ψ(r).
#[inline(always)]
fn digamma_gap<S: Simd>(r: f64, y: Lanes<S>) -> Lanes<S> {
    let raised = r + f64::from(SHIFT);
    let (near, far) = (splat(y.simd, raised.recip()), (y + raised).recip());
    let mut gap = ln_1p(y * near) + (near - far) * 0.5;
    gap +=
        polynomial(near * near, DIGAMMA) * near * near - polynomial(far * far, DIGAMMA) * far * far;
    for step in 0..SHIFT {
        gap += -(y + (r + f64::from(step))).recip() + (r + f64::from(step)).recip();
    }
    gap
}

/// ψ′(r + y) − ψ′(r).
#[inline(always)]
fn trigamma_gap<S: Simd>(r: f64, y: Lanes<S>) -> Lanes<S> {
    let raised = r + f64::from(SHIFT);
    let (near, far) = (splat(y.simd, raised.recip()), (y + raised).recip());
    let mut gap = -y * near * far + polynomial(far * far, TRIGAMMA).mul_add(far, 0.5) * far * far;
    gap -= polynomial(near * near, TRIGAMMA).mul_add(near, 0.5) * near * near;
    for step in 0..SHIFT {
        let sum = y + (r + f64::from(step));
        gap += (sum * sum).recip() - (r + f64::from(step)).powi(-2);
    }
    gap
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_series_match_the_finite_sums_for_any_size() {
        for (r, y) in
            [1e-6, 0.3, 7.0, 1e4, 1e12].into_iter().flat_map(|r| [0, 1, 5, 900].map(|y| (r, y)))
        {
            let ratios = (0..y).map(|j| f64::from(j) / r);
            let log: f64 = ratios.clone().map(f64::ln_1p).sum();
            let first: f64 = ratios.clone().map(|x| x / (1.0 + x)).sum();
            let second: f64 = ratios.map(|x| x / (1.0 + x).powi(2)).sum();
            let y = [f64::from(y)];
            let [slope, bend] = super::slopes(r, &y, f64::INFINITY, &[1.0]);
            for (found, exact) in [(super::logs(r, &y)[0], log), (slope, first), (bend, second)] {
                assert!(
                    (found - exact).abs() < 1e-11 * (1.0 + exact),
                    "{r} {y:?}: {found} {exact}"
                );
            }
        }
    }
}
