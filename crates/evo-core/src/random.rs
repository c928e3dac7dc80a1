//! Random numbers that are the same on every machine and for every thread count.

use rand::SeedableRng;

/// The workspace's generator.
pub type Random = rand::rngs::ChaCha8Rng;

/// The independent stream `index` of a seed. Each restart or replicate takes its own.
pub fn stream(seed: u64, index: u64) -> Random {
    let mut rng = Random::seed_from_u64(seed);
    rng.set_stream(index);
    rng
}

/// The index at which the running sum of `weights` passes `point`. It never has weight 0, unless all do.
#[inline]
pub fn pick(weights: &[f64], point: f64) -> usize {
    let mut sum = 0.0;
    let passed = weights.iter().position(|weight| {
        sum += weight;
        sum > point
    });
    passed.or_else(|| weights.iter().rposition(|&weight| weight > 0.0)).unwrap_or(0)
}
