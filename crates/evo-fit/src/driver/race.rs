//! Many climbs at once, with the losers dropped early.

use evo_core::{Result, parallel};

use super::course::Course;
use super::run::Run;
use super::{Model, Stop};

/// The runs that are climbed to the top.
pub const FINALISTS: usize = 3;

/// Runs whose log likelihoods are this close, once converged, have found the same maximum.
pub const SAME_MAXIMUM: f64 = 2e-3;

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
        let mut leaders = runs.iter().take(finalists).enumerate();
        if leaders.all(|(place, run)| run.stop().is_some() || (place > 0 && !run.is_sound())) {
            return Ok(());
        }
        (width, until) = ((width / 2).max(finalists), until.saturating_mul(2).max(1));
    }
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
