//! Replicates of a finite population, run together and summarized as they go.

use std::ops::Range;

use evo_core::random::{Random, stream};
use evo_core::{Error, Result, Simplex, parallel};
use rand::RngExt;

use super::census::{Census, Snapshot};
use super::individuals::{Individuals, Shared};
use super::wright_fisher::WrightFisher;
use super::{Drift, FinitePopulation, Process};
use crate::combine::columns_of;

/// Up to this many types, a mutation is quickest as a matrix.
const DENSE_TYPES: usize = 256;

/// The counts that are kept for censuses before the threads meet again.
const COUNTS_IN_A_ROUND: usize = 1 << 18;

/// How the first generation follows from the initial frequencies. Either way, its expectation is those frequencies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Founders {
    /// Each count is its frequency times the size, rounded up or down at random if that is not whole.
    #[default]
    Rounded,
    /// Every individual is drawn independently.
    Sampled,
}

/// How many times a finite population is run, for how long, and what is recorded.
#[derive(Clone, Debug, PartialEq)]
pub struct Replicates {
    /// The number of independent populations.
    pub count: usize,
    /// The length of each run.
    pub generations: usize,
    /// A census is taken at the start, after every so many generations, and at the end.
    pub every: usize,
    /// How each population begins.
    pub start: Founders,
    /// The quantiles of each type's frequency that a census gives.
    pub quantiles: Vec<f64>,
    /// Whether a census also lists each replicate.
    pub keep_replicates: bool,
    /// The same seed gives the same replicates, on any number of threads.
    pub seed: u64,
}

impl Default for Replicates {
    fn default() -> Self {
        Self {
            count: 100,
            generations: 100,
            every: 1,
            start: Founders::default(),
            quantiles: vec![0.025, 0.5, 0.975],
            keep_replicates: false,
            seed: 0,
        }
    }
}

impl Replicates {
    /// The most replicates.
    pub const MAX_COUNT: usize = 1_000_000;

    /// The most that the replicates times the types may be.
    pub const MAX_COUNTS: usize = 1 << 25;
}

impl Drift {
    /// The generations that this many replicates get through in a moment. Censuses that far apart can show progress.
    pub fn brief_run(self, types: usize, replicates: usize) -> usize {
        /// Some tenths of a second.
        const DRAWS: usize = 20_000_000;
        let draws = if self.process == Process::WrightFisher { types } else { self.size };
        (DRAWS / draws.saturating_mul(replicates).max(1)).max(1)
    }
}

/// Replicates that share a thread and a random stream.
pub(super) struct Group {
    /// One type after another, with an entry for each replicate.
    pub(super) counts: Vec<f64>,
    /// `-inf` for a replicate that has died out.
    pub(super) log_evidence: Vec<f64>,
    pub(super) rng: Random,
    /// The generation, counted from 1, in which the last of them died out.
    died: Option<usize>,
}

impl Group {
    pub(super) fn width(&self) -> usize {
        self.log_evidence.len()
    }

    pub(super) fn counts_of(&self, replicate: usize) -> Vec<f64> {
        self.counts[replicate..].iter().step_by(self.width()).copied().collect()
    }

    /// Returns whether all have died out.
    pub(super) fn note_extinction(&mut self, generation: usize) -> bool {
        if self.log_evidence.iter().all(|&log| log == f64::NEG_INFINITY) {
            self.died.get_or_insert(generation + 1);
        }
        self.died.is_some()
    }

    /// Systematic sampling: individuals stand at equal distances along the running sum of the frequencies.
    fn round_from(&mut self, frequencies: &Simplex, size: f64) {
        let width = self.width();
        let last = frequencies.iter().rposition(|&share| share > 0.0).unwrap_or(0);
        for replicate in 0..width {
            let (offset, mut sum, mut placed) = (self.rng.random::<f64>(), 0.0, 0.0);
            for (index, share) in frequencies[..=last].iter().enumerate() {
                sum += share * size;
                let passed = if index == last { size } else { (sum + offset).floor().min(size) };
                self.counts[index * width + replicate] = passed - placed;
                placed = passed;
            }
        }
    }
}

/// Replicates under way: an iterator over their censuses, whose memory does not grow with the generations.
///
/// It ends with [`Error::Extinction`] if every replicate dies out. As evidence, that counts as 0.
pub struct Ensemble<'a> {
    population: FinitePopulation<'a>,
    options: Replicates,
    shared: Shared,
    groups: Vec<Group>,
    ready: std::vec::IntoIter<Result<Census>>,
    /// The generation of the last census that was made ready, if one was.
    reached: Option<usize>,
}

impl<'a> FinitePopulation<'a> {
    /// Starts replicates from these frequencies.
    ///
    /// A Wright-Fisher generation costs by the number of types, whatever the number of individuals.
    pub fn simulate(&self, initial: &Simplex, options: &Replicates) -> Result<Ensemble<'a>> {
        self.check_replicates(initial, options)?;
        let mut offspring = (self.types <= DENSE_TYPES).then(|| self.mutation_rows()).flatten();
        let (mut width, mut gains) = (1, None);
        if self.drift.process == Process::WrightFisher {
            let widest = (8192 / self.types).clamp(1, 256);
            width = options.count.div_ceil(options.count.div_ceil(widest));
            offspring = offspring.map(|rows| transposed(&rows));
        } else if let Some(contest) = self.contest() {
            gains = Some(columns_of(self.types, |own, other| contest.gain(own, other)));
        }
        let start = |(index, replicates): (usize, Range<usize>)| {
            self.found(initial, options.start, replicates.len(), stream(options.seed, index as u64))
        };
        Ok(Ensemble {
            population: *self,
            options: options.clone(),
            shared: Shared { gains, offspring },
            groups: parallel::map(parallel::chunks(0..options.count, width).enumerate(), start),
            ready: Vec::new().into_iter(),
            reached: None,
        })
    }

    pub(super) fn check_replicates(&self, initial: &Simplex, options: &Replicates) -> Result<()> {
        Error::check_shape("the number of frequencies", self.types, initial.len())?;
        Error::check_size("replicates", options.count, Replicates::MAX_COUNT)?;
        let counts = options.count.saturating_mul(self.types);
        Error::check_size("counts (replicates × types)", counts, Replicates::MAX_COUNTS)?;
        Error::check_size("generations between censuses", options.every, usize::MAX)?;
        Error::check_each("quantile", &options.quantiles, "from 0 to 1", |level| {
            (0.0..=1.0).contains(&level)
        })
    }

    /// The first generation of this many replicates.
    pub(super) fn found(
        &self,
        initial: &Simplex,
        start: Founders,
        width: usize,
        rng: Random,
    ) -> Group {
        let counts = vec![0.0; self.types * width];
        let mut group = Group { counts, log_evidence: vec![0.0; width], rng, died: None };
        match start {
            Founders::Rounded => group.round_from(initial, self.size()),
            Founders::Sampled => WrightFisher::new(self, None).sample_from(initial, &mut group),
        }
        group
    }
}

impl Ensemble<'_> {
    /// Runs to the end, and returns the last census.
    pub fn finish(mut self) -> Result<Census> {
        if self.reached.is_none() {
            return self.run_to(&[self.options.generations])?.remove(0);
        }
        self.last().unwrap_or_else(|| Err(Error::empty("censuses left")))
    }

    /// The generations of the next censuses, as many as fit in a round.
    fn next_stops(&self) -> Vec<usize> {
        let Replicates { generations, every, count, .. } = self.options;
        let after = |&stop: &usize| {
            (stop < generations).then(|| stop.saturating_add(every).min(generations))
        };
        let room = (COUNTS_IN_A_ROUND / (count * self.population.types.max(8))).clamp(1, 256);
        let room =
            room.min(self.population.drift.brief_run(self.population.types, count).div_ceil(every));
        std::iter::successors(self.reached.as_ref().map_or(Some(0), after), after)
            .take(room)
            .collect()
    }

    fn run_to(&mut self, stops: &[usize]) -> Result<Vec<Result<Census>>> {
        let (population, shared, from) =
            (&self.population, &self.shared, self.reached.unwrap_or(0));
        let run = |group: &mut Group| match population.drift.process {
            Process::WrightFisher => {
                let mut work = WrightFisher::new(population, shared.offspring.as_deref());
                snapshots(group, from, stops, |group, span| work.advance(group, span))
            }
            _ => {
                let mut work = Individuals::new(population, shared);
                snapshots(group, from, stops, |group, span| work.advance(group, span))
            }
        };
        let taken: Vec<Vec<Snapshot>> =
            parallel::map(&mut self.groups, run).into_iter().collect::<Result<_>>()?;
        let died = self.groups.iter().try_fold(0, |last, group| Some(group.died?.max(last)));
        let summarize = |(index, &generation): (usize, &usize)| {
            if died.is_some_and(|died| died <= generation) {
                return Err(Error::Extinction { generation: died });
            }
            let parts: Vec<&Snapshot> = taken.iter().map(|snapshots| &snapshots[index]).collect();
            Ok(Census::of(&parts, generation, population.size(), &self.options))
        };
        let stops = stops.iter().enumerate();
        let is_small = self.options.count * population.types < 64;
        Ok(if is_small { stops.map(summarize).collect() } else { parallel::map(stops, summarize) })
    }
}

impl Iterator for Ensemble<'_> {
    type Item = Result<Census>;

    fn next(&mut self) -> Option<Result<Census>> {
        if self.ready.len() == 0 {
            let stops = self.next_stops();
            let last = *stops.last()?;
            self.ready = self.run_to(&stops).unwrap_or_else(|error| vec![Err(error)]).into_iter();
            self.reached = Some(last);
        }
        let census = self.ready.next()?;
        if census.is_err() {
            (self.ready, self.reached) = (Vec::new().into_iter(), Some(self.options.generations));
        }
        Some(census)
    }
}

fn snapshots(
    group: &mut Group,
    mut from: usize,
    stops: &[usize],
    mut advance: impl FnMut(&mut Group, Range<usize>) -> Result<()>,
) -> Result<Vec<Snapshot>> {
    let take = |&stop: &usize| {
        if group.died.is_none() {
            advance(group, std::mem::replace(&mut from, stop)..stop)?;
        }
        Ok(Snapshot { counts: group.counts.clone(), log_evidence: group.log_evidence.clone() })
    };
    stops.iter().map(take).collect()
}

fn transposed(rows: &[Vec<f64>]) -> Vec<Vec<f64>> {
    (0..rows.len()).map(|column| rows.iter().map(|row| row[column]).collect()).collect()
}
