//! The search for the best fit: many starts, invasions of the leader, and a last climb on all the data.

use std::ops::RangeInclusive;

use evo_core::random::{self, Random};
use evo_core::{Error, Observations, Result};

use super::fit::choose;
use super::race::{SAME_MAXIMUM, line_up, race, rank};
use super::run::{Course, Run};
use super::{Fit, FitOptions, MAX_TYPES, Model, Selection};
use crate::starts::{Pooled, Starts};
use crate::{Family, Start};

/// The starts that are climbed to the top.
const FINALISTS: usize = 3;

/// The steps that every start gets before any is dropped.
const FIRST_STEPS: usize = 9;

/// The most times that the leader is invaded. It ends sooner when invasions stop paying.
const INVASION_ROUNDS: u64 = 8;

/// Finds the best fit of one family to one set of data, for any number of types.
#[derive(Debug)]
pub struct Search<'a, F> {
    data: &'a Observations,
    options: &'a FitOptions,
    pooled: Pooled<F>,
}

impl<'a, F: Family + Clone> Search<'a, F> {
    /// `family` says only which family to fit. Its parameters and its number of types do not matter.
    pub fn new(data: &'a Observations, family: &F, options: &'a FitOptions) -> Result<Self> {
        options.check()?;
        if options.frozen != crate::Frozen::default() {
            return Err(Error::unsolvable(
                "only a climb from a given model can keep parameters frozen",
            ));
        }
        Ok(Self { data, options, pooled: Pooled::new(family, data)? })
    }

    /// The best fit with this many types, sorted by their mean in the first column.
    ///
    /// `build` makes a model of each start.
    pub fn run<M: Model<Family = F>>(
        &self,
        types: usize,
        build: impl Fn(Start<F>, &mut Random) -> Result<M> + Sync,
    ) -> Result<Fit<M>> {
        self.run_after(&[], types, &build)
    }

    /// The best fit of each size, compared by BIC.
    ///
    /// Without a range it tries 1, 2, 3 and so on, until three sizes in a row have failed to improve, or up to 20.
    pub fn select<M: Model<Family = F>>(
        &self,
        sizes: Option<RangeInclusive<usize>>,
        build: impl Fn(Start<F>, &mut Random) -> Result<M> + Sync,
    ) -> Result<Selection<M>> {
        let patience = if sizes.is_some() { MAX_TYPES } else { 3 };
        let sizes = sizes.unwrap_or(1..=(self.data.rows() / 2).clamp(1, 20));
        self.check_types(*sizes.end())?;
        let mut fits = Vec::new();
        for types in sizes {
            fits.push(self.run_after(&fits, types, &build)?);
            if fits.len() > choose(&fits) + patience {
                break;
            }
        }
        Selection::new(fits)
    }

    fn check_types(&self, types: usize) -> Result<()> {
        Error::check_size("states or components", types, MAX_TYPES)?;
        let rows = self.data.rows();
        if types > rows {
            return Err(Error::unsolvable(format!(
                "{types} states or components are more than the {rows} rows"
            )));
        }
        Ok(())
    }

    fn run_after<M: Model<Family = F>>(
        &self,
        smaller: &[Fit<M>],
        types: usize,
        build: &Build<F, M>,
    ) -> Result<Fit<M>> {
        self.check_types(types)?;
        let seed = self.options.seed;
        let wanted = (types * (200 + 20 * self.data.columns())).max(4096);
        let is_large = types > 1 && self.data.rows() > 2 * wanted;
        let take = || {
            M::EXCERPT.take(
                self.data,
                &self.pooled.scales,
                wanted,
                &mut random::stream(seed, u64::MAX),
            )
        };
        let excerpt = is_large.then(take).transpose()?;
        let starts = Starts::new(&self.pooled, excerpt.as_ref().unwrap_or(self.data), types);
        let draw = |index: usize| {
            let rng = &mut random::stream(seed, index as u64);
            build(starts.draw(index, rng)?, rng)
        };
        let parameters = draw(0)?.coordinates(&self.options.frozen)?.free;
        let mut course = Course::new(self.data, self.options)?;
        let mut runs = if types == 1 {
            line_up(1, &course, draw)?
        } else {
            let restarts = self
                .options
                .restarts
                .unwrap_or_else(|| self.restarts(starts.data().rows(), types, parameters));
            self.screen(&starts, restarts, smaller.last(), draw, build)?
        };
        if is_large {
            let best = smaller
                .iter()
                .filter(|fit| fit.is_sound())
                .map(Fit::bic)
                .fold(f64::INFINITY, f64::min);
            course.rival = (parameters as f64 * course.observations.ln() - best) / 2.0;
            let soften = |place: usize| {
                runs[place].model().softened(0.1 / wanted as f64, &self.options.frozen)
            };
            runs = line_up(runs.len().min(FINALISTS), &course, soften)?;
        }
        runs.iter_mut().for_each(Run::resume);
        race(&mut runs, &course, 0, if is_large { 1 } else { FINALISTS })?;
        self.finish(self.polish(runs.swap_remove(0), &course)?.finish(&course, parameters))
    }

    /// As many starts as a fraction of a second allows, or as a few dozen steps on all the data cost.
    fn restarts(&self, rows: usize, types: usize, parameters: usize) -> usize {
        const STEPS_FOR_EACH_START: usize = 50;
        let cycles = |rows: usize| rows * (10 * types + parameters / 2) + 20_000 + 100 * parameters;
        let budget = if rows == self.data.rows() {
            1_000_000_000
        } else {
            (25 * cycles(self.data.rows())).max(300_000_000)
        };
        (budget / (STEPS_FOR_EACH_START * cycles(rows))).clamp(8, 50 * types)
    }

    fn screen<M: Model<Family = F>>(
        &self,
        starts: &Starts<F>,
        restarts: usize,
        smaller: Option<&Fit<M>>,
        draw: impl Fn(usize) -> Result<M> + Sync,
        build: &Build<F, M>,
    ) -> Result<Vec<Run<M>>> {
        let mut course = Course::new(starts.data(), self.options)?;
        let rows = starts.data().rows() as f64;
        (course.screening, course.threshold) =
            (true, course.threshold.max(2e-9 * course.observations * rows.min(1e4)));
        let mut runs = line_up(restarts, &course, draw)?;
        race(&mut runs, &course, FIRST_STEPS, FINALISTS)?;
        if !self.options.invade || restarts == 1 {
            return Ok(runs);
        }
        let invade = |round: u64, resident: &M, sizes: &[f64]| -> Result<Vec<Run<M>>> {
            let residents = starts.residents(resident.family(), sizes)?;
            let mut invaded = line_up(restarts.div_ceil(2), &course, |index| {
                let rng =
                    &mut random::stream(self.options.seed, ((round + 1) << 32) + index as u64);
                build(residents.invade(index, rng)?, rng)
            })?;
            race(&mut invaded, &course, FIRST_STEPS, 1)?;
            Ok(invaded)
        };
        if let Some(smaller) = smaller.filter(|fit| fit.is_sound()) {
            runs.extend(
                invade(INVASION_ROUNDS, &smaller.model, &smaller.sizes).unwrap_or_default(),
            );
            rank(&mut runs);
        }
        for round in 0..INVASION_ROUNDS {
            let (was_sound, before) = (runs[0].is_sound(), runs[0].objective());
            runs.extend(invade(round, runs[0].model(), runs[0].sizes()).unwrap_or_default());
            rank(&mut runs);
            let worthwhile = SAME_MAXIMUM.max(100.0 * course.threshold);
            if runs[0].is_sound() == was_sound && runs[0].objective() < before + worthwhile {
                break;
            }
        }
        Ok(runs)
    }

    /// EM can stall with a probability near 0 that belongs higher, so a fit with one gets a second climb from inside.
    fn polish<M: Model>(&self, run: Run<M>, course: &Course) -> Result<Run<M>> {
        let coordinates = run.model().coordinates(&self.options.frozen)?;
        let near_zero = (1e-3 / course.observations).min(1e-6).ln();
        let is_on_edge = coordinates
            .logs
            .iter()
            .zip(&coordinates.values)
            .any(|(&is_log, &log)| is_log && log < near_zero);
        if !is_on_edge || run.stop() != Some(super::Stop::Converged) {
            return Ok(run);
        }
        let share = (0.1 / course.observations).min(1e-3);
        let mut second = Run::start(run.model().softened(share, &self.options.frozen)?, course)?;
        second.advance(course, usize::MAX)?;
        let is_better =
            second.is_sound() && second.objective() > run.objective() + 10.0 * course.threshold;
        Ok(if is_better { second } else { run })
    }

    fn finish<M: Model<Family = F>>(&self, fit: Fit<M>) -> Result<Fit<M>> {
        if !fit.is_sound() {
            self.pooled.check_rank()?;
        }
        fit.sorted()
    }
}

type Build<'b, F, M> = dyn Fn(Start<F>, &mut Random) -> Result<M> + Sync + 'b;
