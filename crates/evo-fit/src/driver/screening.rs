//! Finding the few starts that are worth a climb on all the data.

use evo_core::random::{self, Random};
use evo_core::{Observations, Result};

use super::course::Course;
use super::race::{line_up, race, rank};
use super::run::Run;
use super::{FitOptions, Model, Subsample};
use crate::Start;
use crate::policy::*;
use crate::starts::{Pooled, Starts};

/// Makes a model of a start.
pub type Build<'b, M> = dyn Fn(Start<<M as Model>::Family>, &mut Random) -> Result<M> + Sync + 'b;

/// The search for one size.
pub struct Screening<'a, M: Model> {
    pub data: &'a Observations,
    pub options: &'a FitOptions,
    pub pooled: &'a Pooled<M::Family>,
    pub build: &'a Build<'a, M>,
    pub types: usize,
    /// The best fit with one type fewer, if a sound one is known.
    pub smaller: Option<&'a Run<M>>,
    /// Whether that fit has itself lost to a smaller one, so that this size is not worth more rows.
    pub is_long_shot: bool,
}

/// The runs that came through, best first.
pub struct Field<M> {
    pub runs: Vec<Run<M>>,
    pub parameters: usize,
    /// The rows that they have seen.
    pub rows: usize,
}

impl<M: Model> Field<M> {
    /// The best runs, started anew on more rows, which may hold events that they have never seen.
    pub fn promote(&self, course: &Course) -> Result<Vec<Run<M>>> {
        let share = SOFTENING_ROWS / self.rows as f64;
        let softened = |at: usize| self.runs[at].model().softened(share, &course.options.frozen);
        line_up(self.runs.len().min(FINALISTS), course, softened)
    }
}

impl<M: Model> Screening<'_, M> {
    /// Large data are screened on a part, and on a larger one for as long as that leaves the winner in doubt.
    pub fn run(&self) -> Result<Field<M>> {
        let all = self.data.rows();
        let rows_per_type = ROWS_PER_TYPE + ROWS_PER_TYPE_AND_COLUMN * self.data.columns();
        let mut rows = (self.types * rows_per_type).max(FEWEST_SUBSAMPLE_ROWS);
        if self.types == 1 || all <= 2 * rows {
            return self.on_all_rows();
        }
        let (mut field, rng) = (None, &mut random::stream(self.options.seed, u64::MAX));
        loop {
            let subsample = M::SUBSAMPLE.take(self.data, self.pooled, rows, rng)?;
            let (next, is_in_doubt) = self.screen(&subsample, field)?;
            let more = (SUBSAMPLE_GROWTH * rows).min(all / DATA_PER_SUBSAMPLE);
            let is_cheap = self.cycles(all, next.parameters) < CHEAP_STEP;
            if is_cheap && !self.is_long_shot && (is_in_doubt || all <= MODEST_ROWS) {
                return Ok(self.screen(self.data, Some(next))?.0);
            }
            if !is_in_doubt || self.is_long_shot || more < 2 * rows {
                return Ok(next);
            }
            (field, rows) = (Some(next), more);
        }
    }

    pub fn on_all_rows(&self) -> Result<Field<M>> {
        Ok(self.screen(self.data, None)?.0)
    }

    /// Also returns whether the second best maximum is within the noise of these rows.
    fn screen(&self, data: &Observations, earlier: Option<Field<M>>) -> Result<(Field<M>, bool)> {
        let features = self.pooled.features(data, self.types);
        let starts = Starts::new(self.pooled, data, &features, self.types);
        let mut course = Course::new(data, self.options)?;
        course.screening = true;
        let tolerance = (SCREENING_THRESHOLD / data.rows() as f64).min(SCREENING_TOLERANCE);
        course.threshold = course.threshold.max(course.observations * tolerance);
        let draw = |index: usize| {
            let rng = &mut random::stream(self.options.seed, index as u64);
            (self.build)(starts.draw(index, rng)?, rng)
        };
        let parameters = match &earlier {
            Some(field) => field.parameters,
            None => draw(0)?.coordinates(&self.options.frozen)?.free,
        };
        let restarts =
            self.options.restarts.unwrap_or_else(|| self.restarts(data.rows(), parameters));
        let mut runs = match &earlier {
            Some(field) => field.promote(&course)?,
            None if self.types == 1 => {
                let runs = line_up(1, &course, draw)?;
                return Ok((Field { runs, parameters, rows: data.rows() }, false));
            }
            None if self.options.restarts.is_some() => line_up(restarts, &course, draw)?,
            None => line_up(restarts.min(FIRST_STARTS), &course, draw)?,
        };
        race(&mut runs, &course, FIRST_STEPS, FINALISTS)?;
        let may_grow =
            earlier.is_none() && self.options.restarts.is_none() && restarts > FIRST_STARTS;
        let is_agreed =
            may_grow && runs.iter().all(Run::is_sound) && runs[0].hits >= AGREEING_STARTS;
        if may_grow && !is_agreed {
            let more =
                line_up(restarts - FIRST_STARTS, &course, |index| draw(FIRST_STARTS + index));
            let mut more = more.unwrap_or_default();
            if !more.is_empty() {
                race(&mut more, &course, FIRST_STEPS, FINALISTS)?;
            }
            runs.extend(more);
            rank(&mut runs);
        }
        if self.options.invade && restarts > 1 {
            let invaders = match () {
                () if earlier.is_some() => 0,
                () if is_agreed => restarts.div_ceil(2).min(MOST_INVADERS),
                () => restarts.div_ceil(2),
            };
            let invaders = invaders.max(self.types.clamp(FEWEST_INVADERS, MOST_INVADERS));
            self.invade(&mut runs, invaders, &starts, &course);
        }
        let noise =
            2.0 * parameters as f64 / self.types as f64 * course.observations / data.rows() as f64;
        let stopped = runs.iter().filter(|run| run.stop().is_some());
        let mut gaps = stopped.map(|run| runs[0].objective() - run.objective());
        let is_in_doubt = gaps.any(|gap| gap > THRESHOLDS_APART * course.threshold && gap < noise);
        Ok((Field { runs, parameters, rows: data.rows() }, is_in_doubt))
    }

    /// A rough cost of one step.
    fn cycles(&self, rows: usize, parameters: usize) -> u64 {
        let per_row = (CYCLES_PER_TYPE * self.types + parameters / 2) as u64;
        rows as u64 * per_row + SETUP_CYCLES + CYCLES_PER_PARAMETER * parameters as u64
    }

    /// As many starts as a fraction of a second allows, or as a few dozen steps on all the data cost.
    fn restarts(&self, rows: usize, parameters: usize) -> usize {
        let cycles = |rows: usize| self.cycles(rows, parameters);
        let all = self.data.rows();
        let on_a_part = (SUBSAMPLE_BUDGET_IN_STEPS * cycles(all)).max(SUBSAMPLE_BUDGET);
        let budget = if rows == all { START_BUDGET } else { on_a_part };
        let starts = budget / (STEPS_PER_START * cycles(rows));
        (starts as usize).clamp(FEWEST_STARTS, MOST_STARTS_PER_TYPE * self.types)
    }

    /// Adds runs that start from the smaller fit with one type more, and from the leader with one type replaced.
    fn invade(
        &self,
        runs: &mut Vec<Run<M>>,
        invaders: usize,
        starts: &Starts<M::Family>,
        course: &Course,
    ) {
        let invasions = |round: u64, resident: &M, sizes: &[f64]| -> Result<Vec<Run<M>>> {
            let residents = starts.residents(resident.family(), sizes)?;
            let has_bursts = M::SUBSAMPLE == Subsample::Pieces;
            let mut invaded = line_up(invaders + usize::from(has_bursts), course, |index| {
                let rng =
                    &mut random::stream(self.options.seed, ((round + 1) << 32) + index as u64);
                let start = if index < invaders {
                    residents.invade(index, rng)
                } else {
                    residents.invade_burst()
                };
                (self.build)(start?, rng)
            })?;
            race(&mut invaded, course, FIRST_STEPS, 1)?;
            Ok(invaded)
        };
        if let Some(smaller) = self.smaller {
            runs.extend(
                invasions(INVASION_ROUNDS, smaller.model(), smaller.sizes()).unwrap_or_default(),
            );
            rank(runs);
        }
        let is_part = starts.data().rows() < self.data.rows();
        let is_hasty = is_part || self.is_long_shot || self.types < TYPES_WITH_MANY_MAXIMA;
        let mut patience = if is_hasty { 0 } else { INVASION_PATIENCE };
        for round in 0..INVASION_ROUNDS {
            let (was_sound, before) = (runs[0].is_sound(), runs[0].objective());
            let invaded = invasions(round, runs[0].model(), runs[0].sizes());
            runs.extend(invaded.unwrap_or_default());
            rank(runs);
            let noise = SUBSAMPLE_NOISE * course.observations / starts.data().rows() as f64;
            let noise = if is_part { noise } else { 0.0 };
            let worthwhile = noise.max(THRESHOLDS_APART * course.threshold).max(SAME_MAXIMUM);
            if runs[0].is_sound() == was_sound && runs[0].objective() < before + worthwhile {
                let Some(left) = patience.checked_sub(1) else { break };
                patience = left;
            }
        }
    }
}
