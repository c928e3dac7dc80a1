//! Many climbs at once, with the losers dropped early.

use evo_core::{Error, Result, parallel};

use super::course::Course;
use super::run::Run;
use super::{Model, Stop};
use crate::policy::*;

/// Starts a run from each model that allows one. It fails only if none does.
pub fn line_up<M: Model>(
    count: usize,
    course: &Course,
    model: impl Fn(usize) -> Result<M> + Sync,
) -> Result<Vec<Run<M>>> {
    let runs = parallel::map(0..count, |index| Run::start(model(index)?, course));
    if runs.iter().any(Result::is_ok) {
        Ok(runs.into_iter().flatten().collect())
    } else {
        runs.into_iter().collect()
    }
}

/// Halves the field and doubles the steps until the best `finalists` have stopped. It leaves the runs best first.
///
/// A dropped run is only paused: it comes back if those ahead of it turn into spikes or into each other.
pub fn race<M: Model>(
    runs: &mut Vec<Run<M>>,
    course: &Course,
    first_steps: usize,
    finalists: usize,
) -> Result<()> {
    let (mut width, mut until) = (runs.len(), first_steps);
    loop {
        parallel::map(runs.iter_mut().take(width), |run| run.advance(course, until))
            .into_iter()
            .collect::<Result<()>>()?;
        rank(runs);
        let mut sound_rivals = runs.iter().take(finalists).skip(1).filter(|run| run.is_sound());
        if runs[0].stop().is_some() && sound_rivals.all(|run| run.stop().is_some()) {
            return Ok(());
        }
        width = (width / 2).max(finalists);
        until = until.saturating_mul(2).max(1);
    }
}

/// The outcome of an attempt that may fail without harm, unless it was cancelled.
pub fn optional<T>(attempt: Result<T>) -> Result<Option<T>> {
    if matches!(attempt, Err(Error::Cancelled)) { Err(Error::Cancelled) } else { Ok(attempt.ok()) }
}

pub fn rank<M: Model>(runs: &mut Vec<Run<M>>) {
    runs.sort_by(|a, b| {
        b.is_sound().cmp(&a.is_sound()).then(b.objective().total_cmp(&a.objective()))
    });
    runs.dedup_by(|later, earlier| {
        earlier.stop() == Some(Stop::Converged)
            && later.stop() == Some(Stop::Converged)
            && (earlier.objective() - later.objective()).abs() < SAME_MAXIMUM
    });
}
