//! Each value against the prediction from the steps before it.

use evo_fit::{autocorrelation, pseudo_residuals};
use evo_report::plot::Figure;
use evo_text::{Monitor, Result, option};

use super::{HmmModel, Series};
use crate::figures::residuals::{MOST_ROWS, series_figure};

/// The cells in which every fit looks for autocorrelation: enough to see what matters, at little cost.
const CELLS_TO_CHECK: usize = 5000;
const FEWEST_STEPS_TO_CHECK: usize = 200;
const LAGS_TO_CHECK: usize = 4;

/// Autocorrelation is clear when it is this large, and this many standard errors from 0.
const CLEAR_CORRELATION: f64 = 0.2;
const CLEAR_ERRORS: f64 = 4.0;

impl HmmModel {
    /// The pseudo-residuals of each column over the first steps.
    pub(super) fn residuals(
        &self,
        series: &Series,
        steps: usize,
        seed: u64,
    ) -> Result<Vec<Vec<f64>>> {
        self.apply(series, |hmm, data| {
            let runs = data
                .sequences()
                .filter(|rows| rows.start < steps)
                .map(|rows| rows.start..rows.end.min(steps));
            let first = data.subsample(&runs.collect::<Vec<_>>())?;
            let predicted = hmm.predicted(&first)?;
            pseudo_residuals(
                hmm.family(),
                &first,
                &Vec::from_iter(0..first.rows()),
                |step| &predicted[step],
                seed,
            )
        })
    }

    pub(super) fn residuals_figure(&self, series: &Series) -> Result<Figure> {
        Ok(series_figure(
            &self.variables,
            &self.residuals(series, MOST_ROWS, 0)?,
            series.data.ends(),
        ))
    }

    pub(super) fn note_autocorrelation(&self, series: &Series, monitor: &Monitor) -> Result<()> {
        let steps = (CELLS_TO_CHECK / self.variables.len()).max(FEWEST_STEPS_TO_CHECK);
        let (scores, ends) = (self.residuals(series, steps, 0)?, series.data.ends());
        let able =
            self.variables.iter().zip(&scores).filter(|(fitted, _)| fitted.takes_predictors());
        let all = itertools::iproduct!(able, 1..=LAGS_TO_CHECK)
            .map(|((fitted, scores), lag)| (&fitted.name, lag, autocorrelation(scores, ends, lag)));
        let clear = all.filter(|&(_, _, (r, pairs))| {
            r.abs() > CLEAR_CORRELATION.max(CLEAR_ERRORS / (pairs as f64).sqrt())
        });
        if let Some((name, lag, (r, _))) = clear.min_by_key(|&(_, lag, _)| lag) {
            let lags = self.variables.lags() + lag;
            monitor.note(format!(
"the residuals of `{name}` have an autocorrelation of {r:.2} at lag {lag}, which the states do not explain, and which makes the errors too small; try {}",
option("lags").set_to(&lags.to_string())
));
        }
        Ok(())
    }
}
