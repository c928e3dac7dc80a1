//! Finding the few starts that are worth a climb on all the data.

use evo_core::random::{self, Random};
use evo_core::{Likelihood, Observations, Result};

use super::course::Course;
use super::race::{FINALISTS, SAME_MAXIMUM, line_up, race, rank};
use super::run::Run;
use super::{Excerpt, Fit, FitOptions, Model};
use crate::Start;
use crate::starts::{Pooled, Starts};

/// The steps that every start gets before any is dropped.
const FIRST_STEPS: usize = 9;

/// The most times that the leader is invaded. It ends sooner when invasions stop paying.
const INVASION_ROUNDS: u64 = 32;

/// The processor cycles of a step on all the data, below which a doubt is settled there.
const CHEAP_STEP: u64 = 5_000_000;

/// Up to this many rows, cheap data are searched whole even without a doubt: a part can miss a narrow type.
const MODEST_ROWS: usize = 100_000;

/// Makes a model of a start.
pub type Build<'b, M> = dyn Fn(Start<<M as Model>::Family>, &mut Random) -> Result<M> + Sync + 'b;

/// The search for one size.
pub struct Screening<'a, M: Model> {
    pub data: &'a Observations,
    pub options: &'a FitOptions,
    pub pooled: &'a Pooled<M::Family>,
    pub build: &'a Build<'a, M>,
    pub types: usize,
    /// The best fit with one type fewer, if it is known.
    pub smaller: Option<&'a Fit<M>>,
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
        let softened = |place: usize| {
            self.runs[place].model().softened(0.1 / self.rows as f64, &course.options.frozen)
        };
        line_up(self.runs.len().min(FINALISTS), course, softened)
    }
}

impl<M: Model> Screening<'_, M> {
    /// Large data are screened on a part, and on a larger one for as long as that leaves the winner in doubt.
    pub fn run(&self) -> Result<Field<M>> {
        let (all, mut rows) =
            (self.data.rows(), (self.types * (200 + 20 * self.data.columns())).max(4096));
        if self.types == 1 || all <= 2 * rows {
            return self.on_all_rows();
        }
        let (mut field, rng) = (None, &mut random::stream(self.options.seed, u64::MAX));
        loop {
            let subsample = M::EXCERPT.take(self.data, self.pooled, rows, rng)?;
            let (next, is_in_doubt) = self.screen(&subsample, field)?;
            let more = (8 * rows).min(all / 6);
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
        let starts = Starts::new(self.pooled, data, self.types);
        let mut course = Course::new(data, self.options)?;
        course.screening = true;
        course.threshold =
            course.threshold.max(course.observations * (1e-2 / data.rows() as f64).min(2e-6));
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
                return Ok((
                    Field { runs: line_up(1, &course, draw)?, parameters, rows: data.rows() },
                    false,
                ));
            }
            None => line_up(restarts, &course, draw)?,
        };
        race(&mut runs, &course, FIRST_STEPS, FINALISTS)?;
        if self.options.invade && restarts > 1 {
            let invaders = if earlier.is_some() { 0 } else { restarts.div_ceil(2) };
            self.invade(&mut runs, invaders.max(self.types.clamp(5, 12)), &starts, &course);
        }
        let noise =
            2.0 * parameters as f64 / self.types as f64 * course.observations / data.rows() as f64;
        let mut gaps = runs
            .iter()
            .filter(|run| run.stop().is_some())
            .map(|run| runs[0].objective() - run.objective());
        let is_in_doubt = gaps.any(|gap| gap > 20.0 * course.threshold && gap < noise);
        Ok((Field { runs, parameters, rows: data.rows() }, is_in_doubt))
    }

    /// A rough cost of one step.
    fn cycles(&self, rows: usize, parameters: usize) -> u64 {
        rows as u64 * (10 * self.types + parameters / 2) as u64 + 20_000 + 100 * parameters as u64
    }

    /// As many starts as a fraction of a second allows, or as a few dozen steps on all the data cost.
    fn restarts(&self, rows: usize, parameters: usize) -> usize {
        const STEPS_FOR_EACH_START: u64 = 50;
        let cycles = |rows: usize| self.cycles(rows, parameters);
        let all = self.data.rows();
        let budget = if rows == all { 1_000_000_000 } else { (15 * cycles(all)).max(200_000_000) };
        ((budget / (STEPS_FOR_EACH_START * cycles(rows))) as usize).clamp(8, 50 * self.types)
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
            let has_bursts = M::EXCERPT == Excerpt::Pieces;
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
        if let Some(smaller) = self
            .smaller
            .filter(|fit| fit.is_sound() && fit.model.family().types() + 1 == self.types)
        {
            runs.extend(
                invasions(INVASION_ROUNDS, &smaller.model, &smaller.sizes).unwrap_or_default(),
            );
            rank(runs);
        }
        let is_part = starts.data().rows() < self.data.rows();
        // Small data with several types have many maxima, and a round costs little there.
        let mut patience: u8 = if is_part || self.is_long_shot || self.types < 3 { 0 } else { 2 };
        for round in 0..INVASION_ROUNDS {
            let (was_sound, before) = (runs[0].is_sound(), runs[0].objective());
            runs.extend(invasions(round, runs[0].model(), runs[0].sizes()).unwrap_or_default());
            rank(runs);
            // On a part of the data, a small gain is only its noise.
            let worthwhile =
                if is_part { 5.0 * course.observations / starts.data().rows() as f64 } else { 0.0 };
            let worthwhile = worthwhile.max(20.0 * course.threshold).max(SAME_MAXIMUM);
            if runs[0].is_sound() == was_sound && runs[0].objective() < before + worthwhile {
                let Some(left) = patience.checked_sub(1) else { break };
                patience = left;
            }
        }
    }
}
