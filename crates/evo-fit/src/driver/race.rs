//! Many climbs at once, with the losers dropped early.

use evo_core::{Result, parallel};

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
    let is_wanted = |index: usize| index == 0 || !course.is_cancelled();
    let runs = parallel::map(0..count, |index| {
        is_wanted(index).then(|| Run::start(model(index)?, course))
    });
    let runs: Vec<Result<Run<M>>> = runs.into_iter().flatten().collect();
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
        advance(runs, course, width, until)?;
        let mut sound_rivals = runs.iter().take(finalists).skip(1).filter(|run| run.is_sound());
        if runs[0].stop().is_some() && sound_rivals.all(|run| run.stop().is_some()) {
            return Ok(());
        }
        width = (width / 2).max(finalists);
        until = until.saturating_mul(2).max(1);
    }
}

/// The same for a few steps only, where the runs are not to be finished.
pub fn race_briefly<M: Model>(runs: &mut Vec<Run<M>>, course: &Course) -> Result<()> {
    for (width, until) in [(runs.len(), SURVEY_FIRST_STEPS), (PROMOTED, SUBSAMPLE_STEPS)] {
        advance(runs, course, width, until)?;
    }
    Ok(())
}

fn advance<M: Model>(
    runs: &mut Vec<Run<M>>,
    course: &Course,
    width: usize,
    until: usize,
) -> Result<()> {
    let climbs = parallel::map(runs.iter_mut().take(width), |run| run.advance(course, until));
    rank(runs);
    climbs.into_iter().collect()
}

/// EM can stall with a probability near 0 that belongs higher, so a fit with one gets a second climb from inside.
pub fn polish<M: Model>(run: &mut Run<M>, course: &Course) -> Result<()> {
    let frozen = &course.options.frozen;
    let coordinates = run.model().coordinates(frozen)?;
    let near_zero = (EDGE_ROWS / course.observations).min(EDGE_SHARE).ln();
    let mut values = coordinates.logs.iter().zip(&coordinates.values);
    let is_on_edge = values.any(|(&is_log, &log)| is_log && log < near_zero);
    if is_on_edge && run.stop() == Some(Stop::Converged) {
        let share = (SOFTENING_ROWS / course.observations).min(MOST_LATE_SOFTENING);
        let mut second = Run::start(run.model().softened(share, frozen)?, course)?;
        second.advance(course, usize::MAX)?;
        let gain = second.objective() - run.objective();
        if second.is_sound() && gain > THRESHOLDS_TO_REPLACE * course.threshold {
            *run = second;
        }
    }
    Ok(())
}

pub fn rank<M: Model>(runs: &mut Vec<Run<M>>) {
    runs.sort_by(|a, b| {
        b.is_sound().cmp(&a.is_sound()).then(b.objective().total_cmp(&a.objective()))
    });
    runs.dedup_by(|later, earlier| {
        let is_same = earlier.stop() == Some(Stop::Converged)
            && later.stop() == Some(Stop::Converged)
            && (earlier.objective() - later.objective()).abs() < SAME_MAXIMUM;
        earlier.hits += if is_same { later.hits } else { 0 };
        is_same
    });
}
