//! The Moran process and imitation, one individual at a time.

use std::ops::Range;

use evo_core::random::Random;
use evo_core::simd::{LANES, ln, load, splat, store};
use evo_core::{Error, Result, Table};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use rand::RngExt;

use super::ensemble::Group;
use super::standing::Contest;
use super::{FinitePopulation, Process, log_frequencies};

/// After this many candidates are turned down, a parent is drawn from a list of all.
const PATIENCE: usize = 32;

/// What the replicates share.
pub(super) struct Shared {
    /// In a game, line j holds what one individual of type j adds to each type's score.
    pub(super) gains: Option<Table>,
    /// For each type of parent, the probability of each type of offspring, if they are few enough to be listed.
    pub(super) offspring: Option<Vec<Vec<f64>>>,
}

/// The work area of one replicate.
pub(super) struct Individuals<'a> {
    population: &'a FinitePopulation<'a>,
    shared: &'a Shared,
    contest: Option<Contest<'a>>,
    in_logs: bool,
    /// The type of each individual.
    members: Vec<u32>,
    counts: Table,
    /// Each type's fitness, or its log.
    scores: Table,
    /// No type that is present has a higher score.
    top: f64,
    generation: usize,
    chances: Vec<f64>,
}

impl<'a> Individuals<'a> {
    pub(super) fn new(population: &'a FinitePopulation, shared: &'a Shared) -> Self {
        let contest = population.contest();
        Self {
            population,
            shared,
            contest,
            in_logs: contest.is_none_or(|contest| contest.in_logs),
            members: Vec::new(),
            counts: Table::new(1, population.types),
            scores: Table::new(1, population.types),
            top: 0.0,
            generation: 0,
            chances: Vec::new(),
        }
    }

    /// Runs a group of one replicate.
    pub(super) fn advance(&mut self, group: &mut Group, generations: Range<usize>) -> Result<()> {
        self.counts.line_mut(0)[..group.counts.len()].copy_from_slice(&group.counts);
        for generation in generations {
            self.generation = generation;
            match dispatch!(Level::new(), simd => turn_over(simd, self, &mut group.rng)) {
                Ok(log_mean) => group.log_evidence[0] += log_mean,
                Err(Error::Extinction { .. }) => {
                    group.log_evidence[0] = f64::NEG_INFINITY;
                    self.counts.line_mut(0).fill(0.0);
                    group.note_extinction(generation);
                    break;
                }
                Err(other) => return Err(other),
            }
        }
        group.counts.copy_from_slice(self.counts());
        Ok(())
    }

    fn counts(&self) -> &[f64] {
        &self.counts.line(0)[..self.population.types]
    }

    /// Computes the scores afresh, which also clears the rounding of a game's running sums.
    fn rescore(&mut self) -> Result<()> {
        let counts = &self.counts.line(0)[..self.population.types];
        let scores = &mut self.scores.line_mut(0)[..counts.len()];
        if let Some(contest) = self.contest {
            let present: Vec<(usize, f64)> =
                counts.iter().copied().enumerate().filter(|&(_, count)| count > 0.0).collect();
            for (own, score) in scores.iter_mut().enumerate() {
                *score = contest.score(own, present.iter().copied());
            }
        } else {
            scores.copy_from_slice(&self.population.log_fitness(self.generation, counts)?);
        }
        Ok(())
    }

    #[inline(always)]
    fn find_top<S: Simd>(&mut self, simd: S) -> Result<()> {
        let (mut lowest, mut top) = (splat(simd, 0.0), splat(simd, f64::NEG_INFINITY));
        for (scores, counts) in self.scores.cells(0).iter().zip(self.counts.cells(0)) {
            let (scores, present) = (load(simd, scores), load(simd, counts).simd_gt(0.0));
            top = present.select(top.max(scores), top);
            lowest = present.select(lowest.min(scores), lowest);
        }
        self.top = top.reduce_max();
        if !self.in_logs && lowest.simd_lt(0.0).any_true() {
            // Only the exact sums can tell a negative fitness from rounding.
            self.population.log_fitness(self.generation, self.counts())?;
        }
        Ok(())
    }

    /// A random number in the form that the process compares with scores. Drawn in batches, these need no `exp`.
    #[inline(always)]
    fn chance<S: Simd>(&mut self, simd: S, rng: &mut Random) -> f64 {
        if self.chances.is_empty() {
            self.chances.resize(self.members.len().min(256).next_multiple_of(LANES), 0.0);
            self.chances.fill_with(|| rng.random());
            for cell in self.chances.as_chunks_mut().0 {
                let uniform = load(simd, cell);
                match self.population.drift.process {
                    Process::Imitation => store(ln(uniform / (-uniform + 1.0)), cell),
                    _ if self.in_logs => store(ln(uniform), cell),
                    _ => {}
                }
            }
        }
        self.chances.pop().unwrap_or_default()
    }

    #[inline(always)]
    fn anyone(&self, rng: &mut Random) -> usize {
        rng.random_range(0..self.members.len() as u32) as usize
    }

    /// The type of an individual that is drawn in proportion to its fitness.
    #[inline(always)]
    fn parent<S: Simd>(&mut self, simd: S, rng: &mut Random) -> Result<usize> {
        for _ in 0..PATIENCE {
            let candidate = self.members[self.anyone(rng)] as usize;
            let (score, chance) = (self.scores.line(0)[candidate], self.chance(simd, rng));
            if score > if self.in_logs { self.top + chance } else { self.top.max(0.0) * chance } {
                return Ok(candidate);
            }
        }
        let mut parents = log_frequencies(self.counts())?;
        parents.reweight(&self.population.log_fitness(self.generation, self.counts())?)?;
        Ok(parents.to_simplex().sample(rng))
    }

    #[inline(always)]
    fn mutant(&self, parent: usize, rng: &mut Random) -> usize {
        let Some(rows) = &self.shared.offspring else {
            return self.population.model.mutation.map_or(parent, |any| any.mutant(parent, rng));
        };
        let row = &rows[parent];
        let mut point = rng.random::<f64>() - row[parent];
        if point < 0.0 {
            return parent;
        }
        let passes = |&child: &usize| {
            point -= if child == parent { 0.0 } else { row[child] };
            point < 0.0
        };
        (0..row.len()).find(passes).unwrap_or(parent)
    }

    /// The type that an individual takes on in its turn.
    #[inline(always)]
    fn imitate<S: Simd>(&mut self, simd: S, focal: usize, rng: &mut Random) -> usize {
        let own = self.members[focal] as usize;
        let mutant = self.mutant(own, rng);
        if mutant != own {
            return mutant;
        }
        let other = rng.random_range(0..self.members.len() as u32 - 1) as usize;
        let theirs = self.members[other + usize::from(other >= focal)] as usize;
        let (chance, scores) = (self.chance(simd, rng), self.scores.line(0));
        std::hint::select_unpredictable(scores[theirs] - scores[own] > chance, theirs, own)
    }

    #[inline(always)]
    fn replace<S: Simd>(&mut self, simd: S, individual: usize, new: usize) -> Result<()> {
        let old = std::mem::replace(&mut self.members[individual], new as u32) as usize;
        if old == new {
            return Ok(());
        }
        let counts = self.counts.line_mut(0);
        counts[old] -= 1.0;
        counts[new] += 1.0;
        if let Some(gains) = &self.shared.gains {
            let changes = gains.cells(new).iter().zip(gains.cells(old));
            for (scores, (gained, lost)) in self.scores.cells_mut(0).iter_mut().zip(changes) {
                store(load(simd, scores) + (load(simd, gained) - load(simd, lost)), scores);
            }
        } else if self.population.model.fitness.depends_on_frequencies() {
            self.rescore()?;
        } else {
            self.top = self.top.max(self.scores.line(0)[new]);
            return Ok(());
        }
        if self.population.drift.process == Process::Moran { self.find_top(simd) } else { Ok(()) }
    }
}

/// Runs one generation, and returns the log mean fitness at its start.
#[simd]
fn turn_over<S: Simd>(simd: S, work: &mut Individuals, rng: &mut Random) -> Result<f64> {
    let population = work.population;
    let log_fitness = population.log_fitness(work.generation, work.counts())?;
    let log_mean = log_frequencies(work.counts())?.reweight(&log_fitness)?;
    if population.model.mutation.is_none() && work.counts().contains(&population.size()) {
        return Ok(log_mean);
    }
    // Lining the individuals up anew makes a run independent of where it is interrupted for a census.
    work.members.clear();
    work.chances.clear();
    for (index, &count) in work.counts.line(0).iter().enumerate() {
        work.members.resize(work.members.len() + count as usize, index as u32);
    }
    work.rescore()?;
    work.find_top(simd)?;
    for _ in 0..population.drift.size {
        let individual = work.anyone(rng);
        let new = match population.drift.process {
            Process::Imitation => work.imitate(simd, individual, rng),
            _ => {
                let parent = work.parent(simd, rng)?;
                work.mutant(parent, rng)
            }
        };
        work.replace(simd, individual, new)?;
    }
    Ok(log_mean)
}
