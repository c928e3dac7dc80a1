//! CMA-ES from start to finish: restarts with ever more mutants, and threads when fitness is costly.

use std::time::{Duration, Instant};

use evo_core::{Error, Reason, Result, parallel};

use super::{Cma, CmaOptions, CmaStop};
use crate::{Cloud, Landscape, Variation};

/// The settings of [`maximize`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MaximizeOptions {
    /// The settings of the first run.
    pub first_run: CmaOptions,
    /// How many more runs follow, each with twice the mutants of the one before.
    #[doc(alias = "IPOP")]
    pub restarts: usize,
    /// The search ends as soon as a mutant is this fit.
    pub target: Option<f64>,
    /// The most evaluations, over all runs.
    pub max_evaluations: usize,
}

impl Default for MaximizeOptions {
    fn default() -> Self {
        Self {
            first_run: CmaOptions::default(),
            restarts: 5,
            target: None,
            max_evaluations: 10_000_000,
        }
    }
}

/// The fittest mutant that [`maximize`] met.
#[derive(Clone, Debug, PartialEq)]
pub struct Maximum {
    /// Its traits.
    pub traits: Vec<f64>,
    /// The landscape's value there.
    pub log_fitness: f64,
    /// The evaluations of all runs.
    pub evaluations: usize,
    /// The number of runs.
    pub runs: usize,
    /// Why the run that met it ended.
    pub stop: CmaStop,
}

/// Finds the highest point of a landscape by CMA-ES, which needs no gradient. Costly fitness is evaluated in parallel.
#[doc(alias("maximise", "minimize", "optimize", "fmin"))]
pub fn maximize(
    landscape: &(impl Landscape + ?Sized),
    start: &[f64],
    variation: &Variation,
    options: &MaximizeOptions,
) -> Result<Maximum> {
    Error::check_finite("the target", options.target.as_slice())?;
    Error::check_size("evaluations allowed", options.max_evaluations, usize::MAX)?;
    let mut cma = Cma::new(start, variation, &options.first_run)?;
    let at_start = landscape.log_fitness(start)?.max(f64::NEG_INFINITY);
    let (mut best, mut runs, mut evaluations) = (None::<(Vec<f64>, f64, CmaStop)>, 0, 1);
    loop {
        // The start is where a cloud that is too wide to hold a viable mutant retreats to.
        cma.progress.record(start, at_start, f64::NEG_INFINITY);
        let stop = cma.run(landscape, options, &mut evaluations)?;
        runs += 1;
        if let Some((traits, value)) = cma.best()
            && best.as_ref().is_none_or(|best| value > best.1)
        {
            best = Some((traits.to_vec(), value, stop));
        }
        let mutants = 2 * cma.ask().len();
        if matches!(stop, CmaStop::Target | CmaStop::Diverged | CmaStop::EvaluationLimit)
            || runs > options.restarts
            || mutants > Cloud::MAX_CELLS / start.len()
        {
            break;
        }
        let next_run = CmaOptions { mutants: Some(mutants), ..options.first_run };
        cma = Cma::on_stream(start, variation, &next_run, runs as u64)?;
    }
    let (traits, log_fitness, stop) = best.ok_or_else(|| {
        Reason::NoViableChoice
            .error("every mutant's fitness was NaN or -inf; start where fitness is defined")
    })?;
    Ok(Maximum { traits, log_fitness, evaluations, runs, stop })
}

impl Cma {
    /// Runs one generation on a landscape: [`Self::ask`], then [`Self::tell`].
    ///
    /// Mutants are evaluated in parallel when that saves time; the result is the same either way.
    pub fn step(&mut self, landscape: &(impl Landscape + ?Sized)) -> Result<()> {
        const WORTH_THREADS: Duration = Duration::from_micros(100);
        let evaluate = |traits| landscape.log_fitness(traits);
        let (fitness, work): (Result<Vec<f64>>, Duration) = if self.threaded {
            let each = parallel::map(self.ask(), |traits| timed(|| evaluate(traits)));
            let work = each.iter().map(|(_, work)| work).sum();
            (each.into_iter().map(|(fitness, _)| fitness).collect(), work)
        } else {
            timed(|| self.ask().map(evaluate).collect())
        };
        self.threaded = work > WORTH_THREADS;
        self.tell(&fitness?)
    }

    fn run(
        &mut self,
        landscape: &(impl Landscape + ?Sized),
        options: &MaximizeOptions,
        evaluations: &mut usize,
    ) -> Result<CmaStop> {
        loop {
            if self.best().zip(options.target).is_some_and(|(best, target)| best.1 >= target) {
                return Ok(CmaStop::Target);
            } else if let Some(stop) = self.stop() {
                return Ok(stop);
            } else if *evaluations + self.ask().len() > options.max_evaluations {
                return Ok(CmaStop::EvaluationLimit);
            }
            *evaluations += self.ask().len();
            self.step(landscape)?;
        }
    }
}

fn timed<T>(job: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (job(), start.elapsed())
}
