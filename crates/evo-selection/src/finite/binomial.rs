//! Many binomial draws at once, each with its own parameters.
//!
//! A scalar sampler spends most of its time on setting up for parameters that it then uses once. Here the draws
//! wait in queues, so that each method runs on full SIMD lanes.

use evo_core::random::Random;
use evo_core::simd::{LANES, Lanes, exp_of_non_positive, ln, load_partial, splat};
use fearless_simd::{mask64x8, prelude::*, u64x8};
use fearless_simd_macros::simd;
use rand::RngExt;

/// The draws that are in hand at one time.
const BATCH: usize = 512;

/// Below this mean, adding up the probabilities is quicker than rejection.
const SMALL_MEAN: f64 = 16.0;

/// Draws that wait, with `N` numbers for each. The first three are its place, its trials and its probability.
struct Queue<const N: usize> {
    lines: Box<[[f64; BATCH + LANES]; N]>,
    len: usize,
}

impl<const N: usize> Default for Queue<N> {
    fn default() -> Self {
        Self { lines: Box::new([[0.0; BATCH + LANES]; N]), len: 0 }
    }
}

impl<const N: usize> Queue<N> {
    #[inline(always)]
    fn push<S: Simd>(&mut self, chosen: mask64x8<S>, values: [Lanes<S>; N]) {
        for (line, values) in self.lines.iter_mut().zip(values) {
            values.compress(chosen).store_slice(&mut line[self.len..][..LANES]);
        }
        self.len += chosen.to_bitmask().count_ones() as usize;
    }

    /// Eight draws from `start` on, and which of them exist. The others repeat the first.
    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, start: usize) -> (mask64x8<S>, [Lanes<S>; N]) {
        let exists = places(simd, start).simd_lt(self.len as f64);
        let mut values = [splat(simd, 0.0); N];
        for (values, line) in values.iter_mut().zip(self.lines.iter()) {
            let stored = Lanes::from_slice(simd, &line[start..][..LANES]);
            *values = exists.select(stored, splat(simd, line[start]));
        }
        (exists, values)
    }
}

/// The work area of the sampler.
#[derive(Default)]
pub(super) struct Binomials {
    small: Queue<3>,
    large: Queue<3>,
    /// Proposals outside the region of certain acceptance, with their value and height.
    doubtful: Queue<5>,
    bits: Vec<u64>,
}

/// Draws the successes in each number of trials. Each probability is at most ½, and its sign is ignored.
#[simd]
pub(super) fn draw<S: Simd>(
    simd: S,
    work: &mut Binomials,
    trials: &[f64],
    probabilities: &[f64],
    successes: &mut [f64],
    rng: &mut Random,
) {
    let batches = trials.chunks(BATCH).zip(probabilities.chunks(BATCH));
    for ((trials, probabilities), successes) in batches.zip(successes.chunks_mut(BATCH)) {
        successes.fill(0.0);
        for (cell, (n, p)) in trials.chunks(LANES).zip(probabilities.chunks(LANES)).enumerate() {
            let (n, p) = (load_any(simd, n), load_any(simd, p).abs());
            let (mean, draws) = (n * p, [places(simd, cell * LANES), n, p]);
            work.small.push(mean.simd_gt(0.0) & mean.simd_lt(SMALL_MEAN), draws);
            work.large.push(mean.simd_ge(SMALL_MEAN), draws);
        }
        invert(simd, work, successes, rng);
        while work.large.len > 0 {
            propose(simd, work, successes, rng);
            judge(simd, work);
        }
    }
}

/// Counts how many of the probabilities of 0, 1, 2, … successes fit under a uniform number.
#[inline(always)]
fn invert<S: Simd>(simd: S, work: &mut Binomials, successes: &mut [f64], rng: &mut Random) {
    // Rounding can leave the sum of all the probabilities just under the uniform number.
    const EXHAUSTED: f64 = 1e-18;
    refill(&mut work.bits, work.small.len, rng);
    for start in (0..work.small.len).step_by(LANES) {
        let (exists, [place, n, p]) = work.small.get(simd, start);
        let q = -p + 1.0;
        let (over_q, rounding_of_q) = (q.recip(), (-q + 1.0) - p);
        let mut mass = exp_of_non_positive(n * rounding_of_q.mul_add(over_q, ln(q)), -700.0);
        let (odds, mut count) = (p * over_q, splat(simd, 0.0));
        let mut left = uniform(simd, &work.bits, exists, start) - mass;
        let mut next = 1.0;
        loop {
            let going = left.simd_gt(0.0) & mass.simd_gt(EXHAUSTED) & n.simd_ge(next);
            if !going.any_true() {
                break;
            }
            count = going.select(splat(simd, next), count);
            mass *= (n - (next - 1.0)) * odds * next.recip();
            left -= mass;
            next += 1.0;
        }
        scatter(place, count, work.small.len - start, successes);
    }
    work.small.len = 0;
}

/// The first half of Hörmann's transformed rejection (BTRS). Each proposal is written out as if accepted.
#[inline(always)]
fn propose<S: Simd>(simd: S, work: &mut Binomials, successes: &mut [f64], rng: &mut Random) {
    let waiting = work.large.len;
    refill(&mut work.bits, 2 * waiting, rng);
    for start in (0..waiting).step_by(LANES) {
        let (exists, [place, n, p]) = work.large.get(simd, start);
        let deviation = (n * p * (-p + 1.0)).sqrt();
        let b = deviation.mul_add(2.53, 1.15);
        let a = b.mul_add(0.0248, p.mul_add(0.01, -0.0873));
        let u = uniform(simd, &work.bits, exists, start) - 0.5;
        let v = uniform(simd, &work.bits, exists, waiting + start);
        let margin = -u.abs() + 0.5;
        let k = (a * 2.0 / margin + b).mul_add(u, n.mul_add(p, 0.5)).floor();
        scatter(place, k, waiting - start, successes);
        let certain = margin.simd_ge(0.07) & (v * b).simd_le(b.mul_add(0.92, -4.2));
        let square = margin * margin;
        let height = v * deviation * b.mul_add(2.83, 5.1) * square / (b * b.mul_add(square, a));
        work.doubtful.push(exists & !certain, [place, n, p, k, height]);
    }
    work.large.len = 0;
}

/// The second half: a proposal higher than its probability, relative to the mode's, is queued again.
#[inline(always)]
fn judge<S: Simd>(simd: S, work: &mut Binomials) {
    for start in (0..work.doubtful.len).step_by(LANES) {
        let (exists, [place, n, p, k, height]) = work.doubtful.get(simd, start);
        let possible = k.simd_ge(0.0) & k.simd_le(n);
        let mode = ((n + 1.0) * p).floor();
        let (k, q) = (possible.select(k, mode), -p + 1.0);
        let (k_in, k_out, mode_in, mode_out) = (k + 1.0, n - k + 1.0, mode + 1.0, n - mode + 1.0);
        let log_ratio = (mode + 0.5) * ln(q * mode_in / (p * mode_out))
            + (n + 1.0) * ln(mode_out / k_out)
            + (k + 0.5) * ln(p * k_out / (q * k_in))
            + (stirling_tail(mode_in) + stirling_tail(mode_out))
            - (stirling_tail(k_in) + stirling_tail(k_out));
        let accepted = possible & height.simd_le(exp_of_non_positive(log_ratio.min(0.0), -700.0));
        work.large.push(exists & !accepted, [place, n, p]);
    }
    work.doubtful.len = 0;
}

/// What Stirling's formula lacks of ln Γ(x).
#[inline(always)]
fn stirling_tail<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let inverse = x.recip();
    let square = inverse * inverse;
    square.mul_add(1.0 / 1260.0, -1.0 / 360.0).mul_add(square, 1.0 / 12.0) * inverse
}

#[inline(always)]
fn refill(bits: &mut Vec<u64>, count: usize, rng: &mut Random) {
    if bits.len() < count + LANES {
        bits.resize(count + LANES, 0);
    }
    rng.fill(&mut bits[..count]);
}

/// Numbers strictly between 0 and 1 in the lanes that exist, and 0 in the others.
#[inline(always)]
fn uniform<S: Simd>(simd: S, bits: &[u64], exists: mask64x8<S>, start: usize) -> Lanes<S> {
    let mantissas = u64x8::from_slice(simd, &bits[start..][..LANES]) >> 12;
    let values = Lanes::from_bits(mantissas | 1f64.to_bits()) - (1.0 - f64::EPSILON / 2.0);
    exists.select(values, splat(simd, 0.0))
}

#[inline(always)]
fn places<S: Simd>(simd: S, start: usize) -> Lanes<S> {
    Lanes::from_fn(simd, |lane| lane as f64) + start as f64
}

#[inline(always)]
fn load_any<S: Simd>(simd: S, values: &[f64]) -> Lanes<S> {
    if values.len() == LANES {
        Lanes::from_slice(simd, values)
    } else {
        load_partial(simd, values, 0.0)
    }
}

#[inline(always)]
fn scatter<S: Simd>(places: Lanes<S>, values: Lanes<S>, count: usize, target: &mut [f64]) {
    // Adding 2⁵² leaves a whole number in the low bits.
    let places = (places + (1u64 << 52) as f64).to_bits();
    for (&place, &value) in places.as_slice().iter().zip(values.as_slice()).take(count) {
        target[place as u32 as usize] = value;
    }
}
