use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use evo_core::{Error, Result};

use crate::Frozen;

/// The most states or components that a search fits.
pub const MAX_TYPES: usize = 1000;

/// The most restarts of one search.
pub const MAX_RESTARTS: usize = 100_000;

/// How to fit. The defaults aim at the best fit, and seldom need a change.
#[derive(Clone, Debug)]
pub struct FitOptions {
    /// The number of starts. By default it follows the cost of a step: hundreds on small data, eight at the least.
    pub restarts: Option<usize>,
    /// The most EM steps of one run.
    pub max_iterations: usize,
    /// A run has converged when the log likelihood still to be gained, for each observation, is below this.
    ///
    /// By default that is 1e-11, easing on large data to 0.001 in all. With 0, a run takes all its iterations.
    pub tolerance: Option<f64>,
    /// Whether to jump ahead along the EM steps, by SQUAREM and Anderson's mixing. A jump that does harm is not kept.
    pub accelerate: bool,
    /// Whether a search tries to improve its best fit by letting a new type replace an old one.
    pub invade: bool,
    /// The seed of the starts.
    pub seed: u64,
    /// The parameters that keep their starting values.
    pub frozen: Frozen,
    /// The strength of the conjugate prior, in rows. 0 is maximum likelihood.
    ///
    /// Each type gets this many extra rows, spread like the whole data, and each simplex this many extra counts.
    #[doc(alias = "MAP")]
    pub prior: f64,
    /// Called after each round of EM steps, from any thread.
    pub progress: Option<ProgressCallback>,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self {
            restarts: None,
            max_iterations: 10_000,
            tolerance: None,
            accelerate: true,
            invade: true,
            seed: 0,
            frozen: Frozen::default(),
            prior: 0.0,
            progress: None,
        }
    }
}

impl FitOptions {
    /// Exactly this many textbook EM steps.
    pub fn steps(count: usize) -> Self {
        Self { max_iterations: count, tolerance: Some(0.0), accelerate: false, ..Self::default() }
    }

    /// Whether the progress callback has broken.
    pub fn is_cancelled(&self) -> bool {
        self.progress.as_ref().is_some_and(|progress| progress.has_broken.load(Ordering::Relaxed))
    }

    pub(super) fn check(&self) -> Result<()> {
        Error::check_size("restarts", self.restarts.unwrap_or(1), MAX_RESTARTS)?;
        Error::check_non_negative("the tolerance", self.tolerance.as_slice())?;
        Error::check_non_negative("the strength of the prior", &[self.prior])
    }
}

/// Where one run stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// The number of types being fitted.
    pub types: usize,
    /// Whether this is one of many starts, perhaps on a part of the data.
    pub screening: bool,
    /// The run's EM steps so far.
    pub iterations: usize,
    /// The run's log likelihood.
    pub log_likelihood: f64,
}

/// A function that is told of [`Progress`].
#[derive(Clone)]
pub struct ProgressCallback {
    callback: Arc<dyn Fn(Progress) -> ControlFlow<()> + Send + Sync>,
    has_broken: Arc<AtomicBool>,
}

impl ProgressCallback {
    /// Wraps a function.
    pub fn new(callback: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self::cancellable(move |progress| {
            callback(progress);
            ControlFlow::Continue(())
        })
    }

    /// Wraps a function that can break, which ends the fit with the best model so far.
    ///
    /// From then on every run with these options ends at its start, as [`Stop::Cancelled`](super::Stop).
    pub fn cancellable(
        callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self { callback: Arc::new(callback), has_broken: Arc::default() }
    }

    pub(super) fn report(&self, progress: Progress) {
        if (self.callback)(progress).is_break() {
            self.has_broken.store(true, Ordering::Relaxed);
        }
    }
}

impl fmt::Debug for ProgressCallback {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("ProgressCallback")
    }
}
