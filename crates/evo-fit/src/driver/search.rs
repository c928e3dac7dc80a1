//! The search for the best fit: many starts, invasions of the leader, and a last climb on all the data.

use std::ops::RangeInclusive;

use evo_core::random::Random;
use evo_core::{Error, Observations, Reason, Result};

use super::course::Course;
use super::fit::choose;
use super::race::{line_up, optional, race, rank};
use super::run::Run;
use super::screening::{Build, Field, Screening};
use super::{Fit, FitOptions, MAX_TYPES, Model, SizeChoice, Stop};
use crate::policy::*;
use crate::starts::Pooled;
use crate::{Family, Start};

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
            return Err(Reason::Unsupported
                .error("only a climb from a given model can keep parameters frozen"));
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
        let fit = self.run_after(&[], types, &build)?;
        self.explain_spikes(&fit)?;
        Ok(fit)
    }

    /// The best fit of each size, compared by BIC.
    ///
    /// Without a range it tries 1, 2, 3 and so on, until three sizes in a row have failed to improve, or up to 20.
    pub fn select<M: Model<Family = F>>(
        &self,
        sizes: Option<RangeInclusive<usize>>,
        build: impl Fn(Start<F>, &mut Random) -> Result<M> + Sync,
    ) -> Result<SizeChoice<M>> {
        let patience = if sizes.is_some() { MAX_TYPES } else { SIZE_PATIENCE };
        let sizes = sizes.unwrap_or(1..=(self.data.rows() / 2).clamp(1, MOST_TYPES_BY_DEFAULT));
        self.check_types(*sizes.end())?;
        if sizes.start() < sizes.end() {
            self.check_weights_are_counts()?;
        }
        let mut fits = Vec::new();
        for types in sizes {
            fits.push(self.run_after(&fits, types, &build)?);
            if fits.len() > choose(&fits) + patience {
                break;
            }
        }
        self.thin_out(&mut fits)?;
        let choice = SizeChoice::new(fits)?;
        self.explain_spikes(choice.best())?;
        Ok(choice)
    }

    /// A larger fit may have found a type that a smaller one missed, and would then do better without one of its others.
    fn thin_out<M: Model<Family = F>>(&self, fits: &mut [Fit<M>]) -> Result<()> {
        for size in (1..fits.len()).rev() {
            let (smaller, larger) = (&fits[size - 1], &fits[size]);
            let rival = rival(fits, smaller.parameters, smaller.observations);
            let could_win =
                larger.log_likelihood > rival.max(smaller.log_likelihood + BEYOND_CHANCE);
            if could_win
                && larger.is_sound()
                && smaller.sizes.len() > 1
                && self.options.invade
                && let Some(fit) = optional(self.less_one_type(larger, smaller.parameters, rival))?
                && fit.is_sound()
                && fit.log_likelihood > rival.max(smaller.log_likelihood) + SAME_MAXIMUM
            {
                fits[size - 1] = fit;
            }
        }
        Ok(())
    }

    fn less_one_type<M: Model>(
        &self,
        fit: &Fit<M>,
        parameters: usize,
        rival: f64,
    ) -> Result<Fit<M>> {
        let course = Course { rival, ..Course::new(self.data, self.options)? };
        let types = fit.sizes.len();
        let (frozen, share) = (&self.options.frozen, SOFTENING_ROWS / self.data.rows() as f64);
        let mut runs = line_up(types, &course, |dropped| {
            let mut model = fit.model.softened(share, frozen)?;
            model.reorder(&(0..types).filter(|&index| index != dropped).collect::<Vec<_>>())?;
            model.softened(share, frozen)
        })?;
        rank(&mut runs);
        runs.truncate(1);
        self.climb_best(runs, &course, 1, parameters)
    }

    /// Blames a dependent column only if nothing sound was found: clusters far apart on a diagonal look like one.
    fn explain_spikes<M>(&self, best: &Fit<M>) -> Result<()> {
        if best.is_sound() { Ok(()) } else { self.pooled.check_rank(self.data) }
    }

    /// BIC takes the total weight for the sample size, so weights that are shares would leave it no penalty.
    fn check_weights_are_counts(&self) -> Result<()> {
        let weights = self.data.weights().unwrap_or_default();
        let total: f64 = weights.iter().sum();
        let rows = weights.iter().filter(|&&weight| weight > 0.0).count();
        if total < LEAST_MEAN_WEIGHT * rows as f64 {
            return Err(Reason::Unsupported.error(format!(
                "the weights of {rows} rows add up to only {total:.3}, which BIC would take for the sample size; \
                 scale them to add up to that size, or give one number of components"
            )));
        }
        Ok(())
    }

    fn check_types(&self, types: usize) -> Result<()> {
        Error::check_size("states or components", types, MAX_TYPES)?;
        let rows = self.data.rows();
        if types > rows {
            return Err(Reason::TooLittleData
                .error(format!("{types} states or components are more than the {rows} rows")));
        }
        Ok(())
    }

    fn run_after<M: Model<Family = F>>(
        &self,
        earlier: &[Fit<M>],
        types: usize,
        build: &Build<M>,
    ) -> Result<Fit<M>> {
        self.check_types(types)?;
        let Self { data, options, pooled } = self;
        let is_long_shot = choose(earlier) + 1 < earlier.len();
        let smaller = earlier.last();
        let screening = Screening { data, options, pooled, build, types, smaller, is_long_shot };
        match screening.run().and_then(|field| self.conclude(field, earlier)) {
            // A part of the data may lack some event altogether, and then no fit to it allows the rest.
            Err(Error::Impossible { .. }) => self.conclude(screening.on_all_rows()?, earlier),
            outcome => outcome,
        }
    }

    /// Climbs the best of the field on all the data.
    fn conclude<M: Model<Family = F>>(
        &self,
        field: Field<M>,
        smaller: &[Fit<M>],
    ) -> Result<Fit<M>> {
        let Self { data, options, .. } = self;
        let (mut course, parameters) = (Course::new(data, options)?, field.parameters);
        let (runs, finalists) = if field.rows < data.rows() {
            course.rival = rival(smaller, parameters, course.observations);
            (field.promote(&course)?, 1)
        } else {
            (field.runs, FINALISTS)
        };
        self.climb_best(runs, &course, finalists, parameters)
    }

    fn climb_best<M: Model>(
        &self,
        mut runs: Vec<Run<M>>,
        course: &Course,
        finalists: usize,
        parameters: usize,
    ) -> Result<Fit<M>> {
        runs.iter_mut().for_each(Run::resume);
        race(&mut runs, course, 0, finalists)?;
        self.polish(runs.swap_remove(0), course)?.finish(course, parameters).sorted()
    }

    /// EM can stall with a probability near 0 that belongs higher, so a fit with one gets a second climb from inside.
    fn polish<M: Model>(&self, run: Run<M>, course: &Course) -> Result<Run<M>> {
        let coordinates = run.model().coordinates(&self.options.frozen)?;
        let near_zero = (EDGE_ROWS / course.observations).min(EDGE_SHARE).ln();
        let mut values = coordinates.logs.iter().zip(&coordinates.values);
        let is_on_edge = values.any(|(&is_log, &log)| is_log && log < near_zero);
        if !is_on_edge || run.stop() != Some(Stop::Converged) {
            return Ok(run);
        }
        let share = (SOFTENING_ROWS / course.observations).min(MOST_LATE_SOFTENING);
        let mut second = Run::start(run.model().softened(share, &self.options.frozen)?, course)?;
        second.advance(course, usize::MAX)?;
        let bar = run.objective() + THRESHOLDS_TO_REPLACE * course.threshold;
        Ok(if second.is_sound() && second.objective() > bar { second } else { run })
    }
}

/// The log likelihood at which a fit with this many parameters has the BIC of the best sound one of these.
fn rival<M>(fits: &[Fit<M>], parameters: usize, observations: f64) -> f64 {
    let best = fits.iter().filter(|fit| fit.is_sound()).map(Fit::bic).fold(f64::INFINITY, f64::min);
    (parameters as f64 * observations.ln() - best) / 2.0
}
