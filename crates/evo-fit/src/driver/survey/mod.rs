//! The search of a whole grid of families and sizes for its one winner.
//!
//! It goes in rounds. While a family may yet lead, it grows by a type, from a few starts near its own last fit and
//! near the best of any family. Then the leaders start their neighbours, and defend themselves against new starts,
//! which may set a family growing again. A run climbs only until it is clear whether it leads.

mod growth;
mod trend;
mod trial;

use std::ops::RangeInclusive;

use evo_core::random::stream;
use evo_core::{Result, parallel};
use trial::{Arena, Origin, Trial};

use super::course::Course;
use super::grid::{Grid, Place};
use super::screening::Build;
use super::{Ending, Model, Subsample};
use crate::policy::*;
use crate::starts::Pooled;

pub struct Survey<'s, 'a, M: Model> {
    grid: &'s mut Grid<'a, M>,
    families: &'s [Pooled<M::Family>],
    build: &'s Build<'s, M>,
    sizes: RangeInclusive<usize>,
    /// The course on all the data, to the precision that a comparison needs.
    course: Course<'a>,
    has_trend: bool,
    rounds: u64,
}

impl<'s, 'a, M: Model> Survey<'s, 'a, M> {
    pub fn new(
        grid: &'s mut Grid<'a, M>,
        families: &'s [Pooled<M::Family>],
        build: &'s Build<'s, M>,
        sizes: RangeInclusive<usize>,
    ) -> Self {
        let mut course = Course { screening: true, is_hasty: true, ..grid.course.clone() };
        let enough = SURVEY_THRESHOLD.max(SURVEY_TOLERANCE * course.data.rows() as f64);
        course.threshold = course.threshold.max(enough);
        let has_trend = M::SUBSAMPLE == Subsample::Pieces && trend::wanders(course.data);
        Self { grid, families, build, sizes, course, has_trend, rounds: 0 }
    }

    pub fn run(mut self) -> Result<Ending> {
        let mut challenges = 0;
        while !self.course.is_cancelled() || self.grid.cells.is_empty() {
            let mut trials = self.growth();
            if trials.is_empty() && challenges < self.most_challenges() {
                challenges += 1;
                trials = self.challenges();
            }
            if trials.is_empty() {
                trials = self.gaps();
            }
            if trials.is_empty() || !self.hold(&trials)? {
                break;
            }
        }
        self.grid.climb_leaders()?;
        Ok(self.ending())
    }

    /// Where the sizes were cut short there is no one right answer, and more starts would only find small gains.
    fn most_challenges(&self) -> usize {
        if self.ending() == Ending::Complete { MOST_CHALLENGES } else { CHALLENGES_WITHOUT_END }
    }

    /// The trials of the fits that are close enough to the lead for a better maximum to decide it.
    fn challenges(&mut self) -> Vec<Trial> {
        let ranking = self.grid.ranking();
        let mut trials: Vec<Trial> = Vec::new();
        for (rank, &place) in ranking.iter().enumerate().take(CONTENDERS) {
            let lag = self.grid.bic(place) - self.grid.bic(ranking[0]);
            let neighbours = self.neighbours(place);
            let Some(cell) = self.grid.cells.get_mut(&place) else { continue };
            if lag > cell.doubt() || place.types == 1 {
                continue;
            }
            let mut starts = Vec::new();
            if !std::mem::replace(&mut cell.has_spread, true) {
                starts.extend(neighbours.into_iter().map(|other| (other, Origin::Near(place, 2))));
            }
            if cell.defences < if rank == 0 { LEADER_DEFENCES } else { 1 } {
                cell.defences += 1;
                let turn = self.rounds as usize;
                let invasions = (0..CHALLENGE_INVASIONS)
                    .map(|index| Origin::Near(place, turn * CHALLENGE_INVASIONS + index));
                let draws =
                    (0..CHALLENGE_DRAWS).map(|index| Origin::Drawn(turn * CHALLENGE_DRAWS + index));
                let burst = (M::SUBSAMPLE == Subsample::Pieces).then_some(Origin::Burst(place));
                starts.extend(invasions.chain(draws).chain(burst).map(|origin| (place, origin)));
            }
            for (place, origin) in starts {
                match trials.iter_mut().find(|trial| trial.place == place) {
                    Some(trial) => trial.origins.push(origin),
                    None => trials.push(Trial { place, origins: vec![origin] }),
                }
            }
        }
        if trials.is_empty() {
            trials.extend(self.past_a_spike());
        }
        trials
    }

    /// A spike just above the leader says nothing of the sound fits of that size, so they get starts of their own.
    fn past_a_spike(&mut self) -> Option<Trial> {
        let leader = self.grid.leader()?;
        let place = leader.with(leader.types + 1);
        let cell = self.grid.cells.get_mut(&place).filter(|cell| !cell.run.is_sound())?;
        let origins = (0..FIRST_STARTS).map(Origin::Drawn).collect();
        (std::mem::replace(&mut cell.defences, 1) == 0).then_some(Trial { place, origins })
    }

    /// The other families at the same size, and the next sizes of the same family.
    fn neighbours(&self, place: Place) -> Vec<Place> {
        let sizes = [place.types - 1, place.types + 1].into_iter().filter(|&types| types > 1);
        let sizes = sizes
            .map(|types| place.with(types))
            .filter(|other| self.grid.cells.contains_key(other));
        let families = (0..self.families.len()).filter(|&family| family != place.family);
        families.map(|family| Place { family, ..place }).chain(sizes).collect()
    }

    /// A family that was given up and then took the lead lacks the sizes in between.
    fn gaps(&self) -> Vec<Trial> {
        let Some(leader) = self.grid.leader() else { return Vec::new() };
        let mut smaller = (*self.sizes.start()..leader.types).rev().map(|types| leader.with(types));
        let gap = smaller.find(|place| !self.grid.cells.contains_key(place));
        let origins =
            |place: Place| vec![Origin::Near(place.with(place.types + 1), 0), Origin::Drawn(0)];
        gap.map(|place| Trial { place, origins: origins(place) }).into_iter().collect()
    }

    /// Holds one round, and returns whether any of its trials could be run.
    fn hold(&mut self, trials: &[Trial]) -> Result<bool> {
        self.rounds += 1;
        let Course { data, options, .. } = self.course;
        let types = trials.iter().map(|trial| trial.place.types).max().unwrap_or(1);
        let rows_per_type = ROWS_PER_TYPE + ROWS_PER_TYPE_AND_COLUMN * data.columns();
        let rows = (types * rows_per_type).max(FEWEST_SUBSAMPLE_ROWS);
        let rng = &mut stream(options.seed, u64::MAX - self.rounds);
        let part = (types > 1 && data.rows() > 2 * rows)
            .then(|| M::SUBSAMPLE.take(data, &self.families[0], rows, rng))
            .transpose()?;
        let arena = Arena::new(self, part.as_ref(), types)?;
        let outcomes = parallel::map(trials, |trial| arena.hold(trial));
        let (mut failure, mut has_run) = (None, false);
        for (trial, outcome) in trials.iter().zip(outcomes) {
            let Ok((run, parameters)) = outcome.map_err(|error| failure = Some(error)) else {
                continue;
            };
            has_run = true;
            let gain = self.grid.offer(trial.place, run, parameters);
            let is_new_maximum = gain > THRESHOLDS_APART * self.course.threshold;
            if let Some(cell) = self.grid.cells.get_mut(&trial.place).filter(|_| is_new_maximum) {
                (cell.defences, cell.has_spread) = (0, false);
            }
        }
        match failure {
            Some(error) if self.grid.cells.is_empty() => Err(error),
            _ => self.settle().map(|()| has_run),
        }
    }

    /// Takes up the paused runs again, until it is clear of each whether it leads.
    fn settle(&mut self) -> Result<()> {
        loop {
            let rivals = self
                .grid
                .cells
                .iter()
                .map(|(&place, cell)| self.grid.rival(place, cell.parameters));
            let rivals: Vec<f64> = rivals.collect();
            let runs = self.grid.cells.values_mut().map(|cell| &mut cell.run).zip(rivals);
            let in_doubt: Vec<_> = runs.filter(|(run, rival)| run.is_paused_near(*rival)).collect();
            if in_doubt.is_empty() {
                return Ok(());
            }
            let climbs = parallel::map(in_doubt, |(run, rival)| {
                run.resume();
                run.advance(&Course { rival, ..self.course.clone() }, usize::MAX)
            });
            climbs.into_iter().collect::<Result<()>>()?;
        }
    }
}
