//! Replicates of two finite populations that play each other.

use evo_core::random::{Random, pick, stream};
use evo_core::{Error, Result, Simplex, parallel};
use rand::RngExt;

use super::census::Snapshot;
use super::ensemble::Group;
use super::wright_fisher::WrightFisher;
use super::{Census, FinitePair, Process, Replicates};

/// The replicates that share a thread and a random stream.
const WIDTH: usize = 32;

impl FinitePair<'_> {
    /// Runs replicates, and visits each population's census at the start, every so many generations, and at the end.
    ///
    /// The populations' growth is not followed, so the evidence is 0. One that cannot reproduce is an error.
    pub fn simulate<E: From<Error>>(
        &self,
        initial: &[Simplex; 2],
        options: &Replicates,
        mut visit: impl FnMut([Census; 2]) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        (0..2).try_for_each(|own| {
            self.neutral(own, |alone| alone.check_replicates(&initial[own], options))
        })?;
        let found = |own: usize, index: usize, width: usize| {
            let rng = stream(options.seed, (2 * index + own) as u64);
            self.neutral(own, |alone| Ok(alone.found(&initial[own], options.start, width, rng)))
        };
        let mut groups = Vec::new();
        for (index, replicates) in parallel::chunks(0..options.count, WIDTH).enumerate() {
            groups.push([found(0, index, replicates.len())?, found(1, index, replicates.len())?]);
        }
        visit(self.censuses(&groups, 0, options))?;
        for span in parallel::chunks(0..options.generations, options.every) {
            let advance = |pair: &mut [Group; 2]| {
                span.clone().try_for_each(|done| {
                    self.turn_over(pair).map_err(|error| error.in_generation(done + 1))
                })
            };
            parallel::map(&mut groups, advance).into_iter().collect::<Result<()>>()?;
            visit(self.censuses(&groups, span.end, options))?;
        }
        Ok(())
    }

    fn censuses(
        &self,
        groups: &[[Group; 2]],
        generation: usize,
        options: &Replicates,
    ) -> [Census; 2] {
        [0, 1].map(|own| {
            let snapshot = |pair: &[Group; 2]| Snapshot {
                counts: pair[own].counts.clone(),
                log_evidence: pair[own].log_evidence.clone(),
            };
            let snapshots: Vec<Snapshot> = groups.iter().map(snapshot).collect();
            Census::of(
                &Vec::from_iter(&snapshots),
                generation,
                self.drifts[own].size as f64,
                options,
            )
        })
    }

    fn turn_over(&self, pair: &mut [Group; 2]) -> Result<()> {
        let width = pair[0].width();
        let resamples = self.drifts[0].process == Process::WrightFisher;
        let mut next = pair.each_ref().map(|group| group.counts.clone());
        for replicate in 0..width {
            let mut counts = pair.each_ref().map(|group| group.counts_of(replicate));
            if resamples {
                let offspring = |own: usize| {
                    self.offspring(own, &counts[own], &self.log_fitness(own, &counts[1 - own])?)
                };
                counts = [offspring(0)?, offspring(1)?];
            } else {
                self.take_turns(&mut counts, &mut pair[0].rng)?;
            }
            for (next, counts) in next.iter_mut().zip(counts) {
                next[replicate..]
                    .iter_mut()
                    .step_by(width)
                    .zip(counts)
                    .for_each(|(cell, count)| *cell = count);
            }
        }
        for (own, (group, next)) in pair.iter_mut().zip(next).enumerate() {
            if resamples {
                self.neutral(own, |alone| {
                    WrightFisher::new(&alone, None).sample_each(next, group);
                    Ok(())
                })?;
            } else {
                group.counts = next;
            }
        }
        Ok(())
    }

    /// The chance that an offspring is of each type.
    fn offspring(&self, own: usize, counts: &[f64], log_fitness: &[f64]) -> Result<Vec<f64>> {
        let present = || counts.iter().zip(log_fitness).filter(|(count, _)| **count > 0.0);
        let top = present().map(|(_, &log)| log).fold(f64::NEG_INFINITY, f64::max);
        if top == f64::NEG_INFINITY {
            return Err(Error::Extinction { generation: None });
        }
        let weight = |(count, log): (&f64, &f64)| count * (log - top).min(0.0).exp();
        let mut shares: Vec<f64> = counts.iter().zip(log_fitness).map(weight).collect();
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        self.game.mutate(own, &mut shares);
        Ok(shares)
    }

    /// One generation of the Moran process or of imitation.
    fn take_turns(&self, counts: &mut [Vec<f64>; 2], rng: &mut Random) -> Result<()> {
        let sizes = self.drifts.map(|drift| drift.size);
        let mut logs = [self.log_fitness(0, &counts[1])?, self.log_fitness(1, &counts[0])?];
        for _ in 0..sizes[0] + sizes[1] {
            let individual = rng.random_range(0..sizes[0] + sizes[1]);
            let own = usize::from(individual >= sizes[0]);
            let old = pick(&counts[own], (individual - own * sizes[0]) as f64);
            let types = counts[own].len();
            let new = if self.drifts[own].process == Process::Moran {
                pick(&self.offspring(own, &counts[own], &logs[own])?, rng.random())
            } else if rng.random::<f64>() >= self.game.inheritance(own, true) {
                (old + rng.random_range(1..types)) % types
            } else {
                counts[own][old] -= 1.0;
                let model = pick(&counts[own], rng.random_range(0..sizes[own] - 1) as f64);
                counts[own][old] += 1.0;
                let odds_against = (logs[own][old] - logs[own][model]).exp();
                if rng.random::<f64>() * (1.0 + odds_against) < 1.0 { model } else { old }
            };
            if new != old {
                counts[own][old] -= 1.0;
                counts[own][new] += 1.0;
                logs[1 - own] = self.log_fitness(1 - own, &counts[own])?;
            }
        }
        Ok(())
    }
}
