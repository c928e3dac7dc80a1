//! The likelihood ratio of a neutral locus whose dominance is fitted.
//!
//! A favoured heterozygote pulls the frequency towards a balance. To test for that pull in a random walk is Dickey and
//! Fuller's problem, where the ratio is about χ² with four degrees of freedom, not two. Where sampling noise hides the
//! drift it has nearer two. So the number is taken from simulated neutral loci, whose mean ratio it is.

use evo_core::random::{Random, stream};
use rand::RngExt;
use rand_distr::Binomial;

use super::design::Design;
use crate::chain::Reading;

/// Their mean ratio is then within 0.3 of the true one.
const LOCI: usize = 300;

/// Neutral loci that each have about `depth` reads in a group. They are the same at every call.
pub(super) fn neutral_loci(design: &Design, size: f64, depth: f64) -> Vec<Reading> {
    let origins = &design.origins;
    let reads = (depth * design.groups() as f64 / origins.len() as f64).max(1.0) as u64;
    let mut order: Vec<usize> = (0..origins.len()).collect();
    order.sort_by(|&a, &b| {
        origins[a].group.cmp(&origins[b].group).then(origins[a].age.total_cmp(&origins[b].age))
    });
    let rng = &mut stream(0, 0);
    let mut readings = vec![Reading::default(); LOCI * origins.len()];
    for locus in readings.chunks_mut(origins.len()) {
        let start = rng.random_range(0.1..0.9);
        for lineage in order.chunk_by(|&a, &b| origins[a].group == origins[b].group) {
            let mut frequency = start;
            let mut age = 0.0;
            for &sample in lineage {
                frequency = drift(frequency, size / (origins[sample].age - age), rng);
                age = origins[sample].age;
                locus[sample] = Reading { count: draw(reads, frequency, rng), depth: reads as f64 };
            }
        }
    }
    readings
}

/// As much drift as one generation of `size` copies has, in a few smaller steps.
fn drift(frequency: f64, size: f64, rng: &mut Random) -> f64 {
    const STEPS: u32 = 4;
    const NO_DRIFT: f64 = 1e15;
    let copies = (size * f64::from(STEPS)).clamp(1.0, NO_DRIFT) as u64;
    (0..STEPS).fold(frequency, |frequency, _| draw(copies, frequency, rng) / copies as f64)
}

fn draw(trials: u64, chance: f64, rng: &mut Random) -> f64 {
    Binomial::new(trials, chance).map_or(0.0, |binomial| rng.sample(binomial) as f64)
}
