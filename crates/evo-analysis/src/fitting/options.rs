//! How to search or climb.

use std::fmt;
use std::ops::{ControlFlow, RangeInclusive};
use std::str::FromStr;

use evo_fit::{
    FitOptions, Frozen, Likelihood, MAX_TYPES, Model, Progress, ProgressCallback, SizePlan,
};
use evo_text::{Monitor, Result, count, ensure, error, option, readable};

use super::StandardErrors;

/// How a fit searches.
#[derive(Clone)]
pub struct SearchOptions {
    /// Parameters that keep their starting values, by their keys in the model file.
    pub freeze: Vec<String>,
    /// The strength of a conjugate prior, as extra rows for each type.
    pub prior: Option<f64>,
    /// The number of starts. By default, hundreds on small data.
    pub restarts: Option<usize>,
    /// The most EM steps of one run.
    pub max_iter: usize,
    /// Stop when the log likelihood left to gain, for each row, is below this.
    pub tol: Option<f64>,
    /// Take plain EM steps, without extrapolation.
    pub no_accelerate: bool,
    /// When to compute standard errors.
    pub standard_errors: StandardErrors,
    /// The seed of the starts.
    pub seed: u64,
}

impl Default for SearchOptions {
    fn default() -> Self {
        let FitOptions { restarts, max_iterations: max_iter, tolerance: tol, seed, .. } =
            FitOptions::default();
        Self {
            freeze: Vec::new(),
            prior: None,
            restarts,
            max_iter,
            tol,
            no_accelerate: false,
            standard_errors: StandardErrors::Auto,
            seed,
        }
    }
}

impl SearchOptions {
    /// The library's options. They hold a task of the monitor, which ends when they are dropped.
    pub(crate) fn for_search(
        &self,
        noun: &'static str,
        sizes: Option<&Sizes>,
        monitor: &Monitor,
    ) -> FitOptions {
        FitOptions {
            restarts: self.restarts,
            max_iterations: self.max_iter,
            tolerance: self.tol,
            accelerate: !self.no_accelerate,
            seed: self.seed,
            progress: Some(progress(noun, sizes.cloned(), monitor)),
            ..self.for_errors()
        }
    }

    /// Those that say what was maximized.
    pub(crate) fn for_errors(&self) -> FitOptions {
        let frozen = Frozen::new(self.freeze.iter().map(|name| name.trim()));
        FitOptions { frozen, prior: self.prior.unwrap_or(0.0), ..FitOptions::default() }
    }

    /// The same for one run from `start`, which the sizes and the frozen names must suit.
    pub(crate) fn for_climb(
        &self,
        noun: &'static str,
        sizes: Option<&Sizes>,
        start: &impl Model,
        monitor: &Monitor,
    ) -> Result<FitOptions> {
        ensure!(
            self.restarts.is_none_or(|restarts| restarts == 1),
            Usage,
            "{} makes one run; leave out {}",
            option("init"),
            option("restarts")
        );
        let types = start.family().types();
        sizes.map_or(Ok(()), |sizes| sizes.check_against(types, noun))?;
        let options = self.for_search(noun, Some(&Sizes(types..=types)), monitor);
        options.frozen.check(start).map_err(|problem| error!(Usage, "{problem}"))?;
        Ok(options)
    }
}

/// Each size is an equal part of the task: half for its starts, and half for its last climb.
fn progress(noun: &'static str, sizes: Option<Sizes>, monitor: &Monitor) -> ProgressCallback {
    let task = monitor.task("Fitting");
    ProgressCallback::cancellable(
        move |Progress { types, screening, iterations, log_likelihood }| {
            let (first, last) = sizes.clone().map_or((1, types + 2), |sizes| sizes.0.into_inner());
            let done = 2 * types.saturating_sub(first) + usize::from(!screening);
            let stage = fmt::from_fn(|text| match (count(types, noun), screening) {
                (size, true) => write!(text, "{size}: trying starts"),
                (size, false) => write!(
                    text,
                    "{size}: step {iterations}, log likelihood {}",
                    readable(log_likelihood)
                ),
            });
            task.reach(done, 2 * (last + 1 - first), stage)
                .map_or(ControlFlow::Break(()), ControlFlow::Continue)
        },
    )
}

/// The numbers of types to try. It parses from `K`, or `A..B` with both ends included.
#[derive(Clone)]
pub struct Sizes(pub RangeInclusive<usize>);

impl Sizes {
    pub(crate) fn range(sizes: Option<&Self>) -> Option<RangeInclusive<usize>> {
        sizes.map(|sizes| sizes.0.clone())
    }

    /// These sizes or, without any, a survey of up to `most` types.
    pub(crate) fn plan(sizes: Option<&Self>, most: usize) -> SizePlan {
        Self::range(sizes).map_or(SizePlan::UpTo(most), SizePlan::Each)
    }

    /// Refuses sizes that leave out that of the starting model.
    pub(crate) fn check_against(&self, types: usize, noun: &str) -> Result<()> {
        let (size, name) = (count(types, noun), format!("{noun}s"));
        ensure!(
            self.0.contains(&types),
            Usage,
            "the model of {} has {size}; leave out {}",
            option("init"),
            option(&name)
        );
        Ok(())
    }
}

impl FromStr for Sizes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        let size = |text: &str| {
            let size = text.trim_start_matches('=').trim().parse().ok();
            size.filter(|size| (1..=MAX_TYPES).contains(size)).ok_or_else(|| {
                format!("give a number from 1 to {MAX_TYPES}, or a range such as 2..5")
            })
        };
        match (size(first)?, size(last)?) {
            (first, last) if first <= last => Ok(Self(first..=last)),
            (first, last) => Err(format!("write the smaller size first: {last}..{first}")),
        }
    }
}
