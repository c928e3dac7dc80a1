//! Selection at many loci, against the exact chain.

use anyhow::{Context, Result};
use evo_core::random::{Random, stream};
use evo_selection::loci::{Design, Dominance, Experiment, Reading, Sample, Scanner};
use rand::RngExt;

use super::Equivalence;
use crate::oracle::loci::{self as oracle, Chain};

const GENERATIONS: [u32; 4] = [0, 3, 11, 30];
const HALF_CHI_SQUARED: f64 = 1.920729410347062;

/// The errors allowed in a log likelihood: with a step for each generation, and with longer steps.
const TOLERANCE: f64 = 0.02;
const STRIDING_TOLERANCE: f64 = 0.1;

pub fn equivalences() -> Result<Vec<Equivalence>> {
    let mut additive = Equivalence::new(
        "a locus's log likelihood = the exact chain's",
        "half the rate",
        TOLERANCE,
    );
    let mut dominant = Equivalence::new("the same with dominance", "no dominance", TOLERANCE);
    let mut striding = Equivalence::new(
        "the same in a large population's longer steps",
        "a tenth of the size",
        STRIDING_TOLERANCE,
    );
    let mut profile = Equivalence::new(
        "a locus's ratio and interval = the exact profile's",
        "half the size",
        TOLERANCE,
    );
    let mut path = Equivalence::new(
        "a locus's path = the exact posterior mean",
        "the samples' frequencies",
        1e-3,
    );
    for seed in 0..24 {
        let rng = &mut stream(seed, 0);
        let size = rng.random_range(40..500);
        let dominance = [0.5, 0.0, 0.5, 1.0, 0.5, 2.5][seed as usize % 6];
        let locus = Locus::simulate(size, dominance, seed % 4 == 3, rng)?;
        let ours = [locus.scanner()?.path(&locus.readings, locus.rate, dominance)?.log_likelihood];
        let (equivalence, wrong) = if dominance == 0.5 {
            (&mut additive, Chain::new(size, locus.rate / 2.0, dominance))
        } else {
            (&mut dominant, Chain::new(size, locus.rate, 0.5))
        };
        equivalence.agree(&ours, &[locus.exact(&locus.chain(locus.rate), None)]);
        equivalence.differ(&ours, &[locus.exact(&wrong, None)]);
        locus.check_profile(&mut profile)?;
        locus.check_path(&mut path)?;
    }
    for (seed, dominance) in [(0, 0.5), (1, 0.0)] {
        let locus = Locus::simulate(4500, dominance, false, &mut stream(seed, 1))?;
        let ours = [locus.scanner()?.path(&locus.readings, locus.rate, dominance)?.log_likelihood];
        striding.agree(&ours, &[locus.exact(&locus.chain(locus.rate), None)]);
        striding.differ(&ours, &[locus.exact(&Chain::new(450, locus.rate, dominance), None)]);
    }
    Ok(vec![additive, dominant, striding, profile, path])
}

/// Two replicates of one locus.
struct Locus {
    size: usize,
    rate: f64,
    dominance: f64,
    /// Their first samples are then both of the founders.
    shares_start: bool,
    readings: Vec<Reading>,
}

impl Locus {
    fn simulate(size: usize, dominance: f64, shares_start: bool, rng: &mut Random) -> Result<Self> {
        let depth = rng.random_range(20..64);
        let experiment = Experiment {
            population_size: size as u64,
            replicates: 2,
            generations: GENERATIONS.into(),
            depth,
        };
        let rate = rng.random_range(-0.05..0.1);
        let start = rng.random_range(0.25..0.9f64).powi(2);
        let readings = experiment.simulate(start, rate, dominance, rng)?;
        Ok(Self { size, rate, dominance, shares_start, readings })
    }

    fn scanner(&self) -> Result<Scanner> {
        let of_group = |group| {
            GENERATIONS.map(|time| Sample {
                group: Some(group).filter(|_| time > 0 || !self.shares_start),
                time: time.into(),
            })
        };
        let design = Design::new([0, 1].map(of_group).concat(), 1.0)?;
        Ok(Scanner::with_size(design, self.size as u64, Dominance::Given(self.dominance))?)
    }

    fn chain(&self, rate: f64) -> Chain {
        Chain::new(self.size, rate, self.dominance)
    }

    /// The log likelihood, perhaps with one more copy of the allele in one sample.
    fn exact(&self, chain: &Chain, added: Option<usize>) -> f64 {
        let sample = |(at, reading): (usize, &Reading)| {
            let extra = f64::from(added == Some(at));
            (
                GENERATIONS[at % GENERATIONS.len()] as usize,
                reading.count + extra,
                reading.depth + extra,
            )
        };
        let samples: Vec<oracle::Sample> = self.readings.iter().enumerate().map(sample).collect();
        let [first, second] = [0, 1]
            .map(|group| chain.chances(&samples[group * GENERATIONS.len()..][..GENERATIONS.len()]));
        let total = |part: fn(&Reading) -> f64| self.readings.iter().map(part).sum::<f64>();
        let frequency = total(|reading| reading.count) / total(|reading| reading.depth);
        let start =
            oracle::start(first.len() - 1, frequency, if self.shares_start { 1.0 } else { 2.0 });
        let log_mean =
            |chances: &[f64]| chances.iter().zip(&start).map(|(a, b)| a * b).sum::<f64>().ln();
        if self.shares_start {
            log_mean(&first.iter().zip(&second).map(|(a, b)| a * b).collect::<Vec<_>>())
        } else {
            log_mean(&first) + log_mean(&second)
        }
    }

    fn check_profile(&self, equivalence: &mut Equivalence) -> Result<()> {
        let fit = self.scanner()?.fit(&self.readings)?[0];
        let (Some(rate), [Some(lower), Some(upper)]) = (fit.rate, fit.interval) else {
            return Ok(());
        };
        let ours =
            [fit.likelihood_ratio.context("no ratio")? / 2.0, HALF_CHI_SQUARED, HALF_CHI_SQUARED];
        let falls = |size| {
            let at = |rate| self.exact(&Chain::new(size, rate, self.dominance), None);
            let top = at(rate);
            [0.0, lower, upper].map(|rate| top - at(rate))
        };
        equivalence.agree(&ours, &falls(self.size));
        equivalence.differ(&ours, &falls(self.size / 2));
        Ok(())
    }

    /// The chance that one more copy in a sample is the allele is the posterior mean of its frequency.
    fn check_path(&self, equivalence: &mut Equivalence) -> Result<()> {
        let path = self.scanner()?.path(&self.readings, self.rate, self.dominance)?.frequencies;
        let ours: Vec<f64> = path.iter().flatten().map(|frequency| frequency.mean).collect();
        let chain = self.chain(self.rate);
        let without = self.exact(&chain, None);
        let mean = |sample| (self.exact(&chain, Some(sample)) - without).exp();
        equivalence.agree(&ours, &(0..self.readings.len()).map(mean).collect::<Vec<_>>());
        let observed: Vec<f64> =
            self.readings.iter().map(|reading| reading.count / reading.depth).collect();
        equivalence.differ(&ours, &observed);
        Ok(())
    }
}
