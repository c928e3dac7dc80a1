//! Simulated experiments.

use evo_core::random::Random;
use evo_core::{Error, Result};
use rand::RngExt;
use rand_distr::Binomial;

use super::design::{Design, Sample};
use crate::chain::Reading;
use crate::counts::check_population_size;

/// Replicate Wright-Fisher populations, all sampled at the same generations.
#[derive(Clone, Debug, PartialEq)]
pub struct Experiment {
    /// The gene copies in each.
    pub population_size: u64,
    /// How many there are.
    pub replicates: usize,
    /// In rising order, from the start.
    pub generations: Vec<u32>,
    /// The reads of a locus in a sample.
    pub depth: u64,
}

impl Experiment {
    /// Its samples, replicate by replicate.
    pub fn design(&self) -> Result<Design> {
        let of_group = |group| {
            self.generations
                .iter()
                .map(move |&time| Sample { group: Some(group), time: time.into() })
        };
        Design::new((0..self.replicates).flat_map(of_group).collect(), 1.0)
    }

    /// The readings of one locus, whose allele starts at the same frequency in every replicate.
    pub fn simulate(
        &self,
        start: f64,
        rate: f64,
        dominance: f64,
        rng: &mut Random,
    ) -> Result<Vec<Reading>> {
        check_population_size(self.population_size)?;
        let [heterozygote, homozygote] = [dominance, 1.0].map(|share| (2.0 * share * rate).exp());
        let mut draw = |trials, chance| match Binomial::new(trials, chance) {
            Ok(binomial) => Ok(rng.sample(binomial) as f64),
            Err(_) => Err(Error::value("a frequency", chance, "from 0 to 1")),
        };
        let mut readings = Vec::new();
        for _ in 0..self.replicates {
            let mut frequency = start;
            let mut reached = 0;
            for &generation in &self.generations {
                for _ in reached..generation {
                    let rest = 1.0 - frequency;
                    let allele = frequency * (frequency * homozygote + rest * heterozygote);
                    let other = rest * (frequency * heterozygote + rest);
                    let copies = draw(self.population_size, allele / (allele + other))?;
                    frequency = copies / self.population_size as f64;
                }
                reached = generation;
                readings.push(Reading {
                    count: draw(self.depth, frequency)?,
                    depth: self.depth as f64,
                });
            }
        }
        Ok(readings)
    }
}
