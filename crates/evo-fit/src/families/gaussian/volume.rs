//! The shapes in which all covariances have the same determinant, so that the types' ellipses have the same volume.

use evo_core::{Likelihood, Result};

use super::Gaussian;
use super::maximize::Scatter;
use super::stretched::SLACK;
use crate::Collapse;

impl Gaussian {
    pub(super) fn check_volumes(&self) -> Result<()> {
        let gap = |index: usize| self.spread(index).log_width() - self.spread(0).log_width();
        self.check_each(|index| !self.shape.has_equal_volumes() || gap(index).abs() <= SLACK)
    }

    /// The M step. Each type takes the form of its own scatter, and the squared width is the mean of theirs.
    ///
    /// A type without a scatter keeps its form, as does one that would collapse.
    pub(super) fn move_to_equal_volumes(&mut self, scatters: &[Option<Scatter>]) -> Vec<Collapse> {
        let (mut forms, mut collapses) = (self.spreads.alike(self.types()), Vec::new());
        let before = self.spread(0).log_width();
        let (mut total, mut squares) = (0.0, 0.0);
        for (index, scatter) in scatters.iter().enumerate() {
            let covariance = scatter.as_ref().map(|scatter| scatter.covariance);
            if let Err(column) = self.renew(index, covariance, &mut forms) {
                collapses.push(Collapse { index, column });
            }
            let Some(Scatter { weight, .. }) = scatter else { continue };
            total += weight;
            squares += weight * (2.0 * (forms.get(index).log_width() - before)).exp();
        }
        if total <= 0.0 {
            return collapses;
        }
        let log_width = before + (squares / total).ln() / 2.0;
        let mut next = forms.alike(self.types());
        match forms.iter().try_for_each(|form| next.push_widened(form, log_width)) {
            Ok(()) => self.spreads = next.into(),
            Err(column) => {
                collapses = (0..self.types()).map(|index| Collapse { index, column }).collect()
            }
        }
        collapses
    }
}
