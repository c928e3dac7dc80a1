//! From counts to a model.

use std::borrow::Cow;
use std::fmt;
use std::ops::ControlFlow;

use evo_core::{Error, Reason, Result, log_sum_exp};

use super::course::Course;
use super::estimate::Estimate;
use super::fitted::log_arrangements;
use super::model::{FitnessModel, Parts};
use super::newton::Class;
use super::options::{Dispersion, Options};
use super::rates::Rates;
use super::significance::add_q_values;
use super::summary::Summary;
use super::table::Counts;
use super::trajectory::Trajectory;
use super::{current, drift, outliers, pooling, sets};

/// A part of a fit. They run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The constant rates and the noise about them.
    Rates,
    /// Bounds, false discovery rates and sets.
    Tests,
    /// The course of fitness. It is told once in each round.
    Course,
}

impl Stage {
    /// How many there are.
    pub const COUNT: usize = 3;
}

impl fmt::Display for Stage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Rates => "constant rates",
            Self::Tests => "bounds and tests",
            Self::Course => "the course of fitness",
        })
    }
}

impl FitnessModel {
    /// Finds each type's constant rate by maximum likelihood, the noise about it, and the course of its fitness.
    pub fn fit(counts: &Counts, options: &Options) -> Result<Self> {
        Self::fit_with_progress(counts, options, |_| ControlFlow::Continue(()))
    }

    /// [`Self::fit`], which tells `progress` what it is at. A `Break` ends it with [`Error::Cancelled`].
    pub fn fit_with_progress(
        counts: &Counts,
        options: &Options,
        progress: impl Fn(Stage) -> ControlFlow<()>,
    ) -> Result<Self> {
        let begin = |stage| progress(stage).continue_value().ok_or(Error::Cancelled);
        check(counts, options)?;
        begin(Stage::Rates)?;
        if let Some(size) = options.population_size {
            return drift::fit(counts, options, size);
        }
        let merged = counts.with_sparse_dates_merged();
        let merged_dates = merged.as_ref().map(|merged| merged.times().len());
        let mut counts = merged.map_or(Cow::Borrowed(counts), Cow::Owned);
        let mut set_aside = Vec::new();
        if options.dispersion == Dispersion::Auto
            && let Some((kept, outliers)) = outliers::set_aside(&counts)
        {
            (counts, set_aside) = (Cow::Owned(kept), outliers);
        }
        let mut rates = Rates::fit(&counts, options)?;
        begin(Stage::Tests)?;
        let members = rates.add_bounds()?;
        add_q_values(&mut rates.estimates);
        let sets = sets::estimate(
            &options.sets,
            &members,
            rates.zero_variance,
            rates.noise.degrees_of_freedom,
        )?;
        let course =
            Course::fit(&counts, &rates.passing, &rates.zero_types(), || begin(Stage::Course))?;
        match &course {
            Some(course) => current::follow(&mut rates.estimates, course)?,
            None => current::shrink(&mut rates.estimates),
        }
        let (generation_time, noise, home) =
            (options.generation_time, rates.noise, rates.baseline.home);
        let fit = Summary {
            iterations: rates.classes.iter().map(|class| class.iterations).max().unwrap_or(0),
            converged: rates.classes.iter().all(|class| class.converged),
            blind_spot: rates.blind_spot,
            set_aside,
            merged_dates,
            ..Summary::new(&counts, log_likelihood(&counts, &rates.classes), noise)
        };
        let precision = rates.classes[home].precision;
        let settle = |mut path: Trajectory| {
            let log_total = log_sum_exp(&path.log_frequencies);
            path.log_frequencies.iter_mut().for_each(|log| *log -= log_total);
            let rates = std::mem::take(&mut path.rates);
            path.own_rates = (path.class != home || precision.is_some()).then_some(rates);
            path
        };
        let named = |(estimate, name): (Estimate, &String)| estimate.named(name, generation_time);
        Self::try_from(Parts {
            reference: counts.types[rates.reference].clone(),
            zero: rates.baseline.zero,
            generation_time,
            types: rates.estimates.into_iter().zip(&counts.types).map(named).collect(),
            sets: sets.into_iter().map(|set| set.with_fitness(generation_time)).collect(),
            fit,
            groups: rates.groups,
            group_deviation: precision.map(|precision| (noise.dispersion() / precision).sqrt()),
            course,
            trajectories: rates
                .classes
                .into_iter()
                .flat_map(|class| class.paths)
                .map(settle)
                .collect(),
            ..Parts::default()
        })
    }
}

/// Refuses all that can be refused without a fit.
fn check(counts: &Counts, options: &Options) -> Result<()> {
    Error::check_positive("the generation time", &[options.generation_time])?;
    if !options.sets.is_empty() {
        Error::check_shape(
            "the number of types that are given a set",
            counts.types.len(),
            options.sets.len(),
        )?;
    }
    if counts.type_totals().iter().filter(|&&total| total > 0.0).count() < 2 {
        return Err(Reason::TooLittleData
            .error("only one type was seen, and fitness is relative: it takes two"));
    }
    if !counts.spans_time() {
        return Err(Reason::TooLittleData
            .error("no group has counts at more than a single date, and a rate takes two dates"));
    }
    if counts.are_shares
        && (options.dispersion == Dispersion::None || options.population_size.is_some())
    {
        return Err(Reason::Unsupported.error(
            "these are shares, not counts, so their noise must come from the residuals. Multinomial intervals and drift need the counts",
        ));
    }
    if options.group_rates && options.population_size.is_none() {
        pooling::check(&counts.series)?;
    }
    Ok(())
}

fn log_likelihood(counts: &Counts, classes: &[Class]) -> f64 {
    let totals = counts.series.iter().flat_map(|series| &series.totals);
    classes.iter().map(Class::log_likelihood).sum::<f64>()
        - totals.map(|total| total * total.ln()).sum::<f64>()
        + counts.series.iter().map(log_arrangements).sum::<f64>()
}
