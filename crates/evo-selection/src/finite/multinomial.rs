//! Multinomial samples of many populations at once, by halving the types again and again.
//!
//! All splits at one depth are independent binomials, so the lanes fill with many types or with many populations.

use evo_core::random::Random;
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::binomial::{self, Binomials};

/// Draws one population at a time, and keeps its work area between them.
#[derive(Default)]
pub(crate) struct Multinomial(Binomials);

impl Multinomial {
    /// The count of each type among `size` individuals, drawn in proportion to `weights`.
    pub fn draw(&mut self, size: f64, mut weights: Vec<f64>, rng: &mut Random) -> Vec<f64> {
        let mut counts = vec![0.0; weights.len()];
        dispatch!(Level::new(), simd => draw(simd, &mut self.0, size, 1, &mut weights, &mut counts, rng));
        counts
    }
}

/// Draws `size` individuals for each of `width` populations, in proportion to `weights`, which it uses up.
///
/// Both slices hold one type after another, with an entry for each population. One without weight stays empty.
#[simd]
pub(super) fn draw<S: Simd>(
    simd: S,
    work: &mut Binomials,
    size: f64,
    width: usize,
    weights: &mut [f64],
    counts: &mut [f64],
    rng: &mut Random,
) {
    let types = weights.len() / width;
    let depths = types.next_power_of_two().trailing_zeros();
    let halves =
        |depth: u32| (types.div_ceil(2 << depth) * width, types.div_ceil(1 << depth) * width);
    for (middle, end) in (0..depths).map(halves) {
        // The lower half takes the sums. The upper keeps the smaller share, negated if that is the lower's.
        let (lower, upper) = weights[..end].split_at_mut(middle);
        for (low, high) in lower.iter_mut().zip(upper) {
            let smaller = if *low < *high { -*low } else { high.abs() };
            *low += *high;
            *high = if *low > 0.0 { smaller / *low } else { 0.0 };
        }
    }
    for (count, &total) in counts[..width].iter_mut().zip(&*weights) {
        *count = if total > 0.0 { size } else { 0.0 };
    }
    for (middle, end) in (0..depths).rev().map(halves) {
        let (shares, (lower, upper)) = (&weights[middle..end], counts[..end].split_at_mut(middle));
        binomial::draw(simd, work, &lower[..upper.len()], shares, upper, rng);
        for ((low, high), share) in lower.iter_mut().zip(upper).zip(shares) {
            *high = if share.is_sign_negative() { *low - *high } else { *high };
            *low -= *high;
        }
    }
}
