//! The fits that a search compared, and the winner.

use evo_core::{Error, Result};

use super::Fit;
use crate::policy::SAME_MAXIMUM;

/// Why a search tried no larger size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Ending {
    /// Larger sizes had stopped improving, or were not allowed.
    #[default]
    Complete,
    /// Each further type still gained, but little: the types patch up a family that does not suit the data.
    SmallGains,
    /// The series wanders or trends, so that further states would only cut its range into more levels.
    Trend,
    /// The progress callback broke off the search.
    Cancelled,
}

/// The best fit of each of several sizes, and perhaps of several families.
#[derive(Clone, Debug)]
pub struct SizeChoice<M> {
    families: Vec<Vec<Fit<M>>>,
    family: usize,
    chosen: usize,
    ending: Ending,
}

impl<M> SizeChoice<M> {
    /// Chooses the fit with the lowest BIC of those that [can win](Fit::can_win) or, if none can, the first.
    pub fn new(fits: Vec<Fit<M>>) -> Result<Self> {
        Self::among(vec![fits], Ending::Complete)
    }

    /// The same for a list of fits for each family.
    pub fn among(families: Vec<Vec<Fit<M>>>, ending: Ending) -> Result<Self> {
        let fits = families.iter().enumerate().flat_map(|(family, fits)| {
            fits.iter().enumerate().map(move |(index, fit)| ((family, index), fit))
        });
        let score = |fit: &Fit<M>| if fit.can_win() { fit.bic() } else { f64::INFINITY };
        // Shapes that are the same model, as with one type, differ by rounding.
        let best =
            fits.reduce(
                |best, next| if score(next.1) < score(best.1) - SAME_MAXIMUM { next } else { best },
            );
        let ((family, chosen), _) = best.ok_or_else(|| Error::empty("sizes to compare"))?;
        Ok(Self { families, family, chosen, ending })
    }

    /// The fit of each size, in the winner's family.
    pub fn fits(&self) -> &[Fit<M>] {
        &self.families[self.family]
    }

    /// The place of the winner in [`Self::fits`].
    pub fn chosen(&self) -> usize {
        self.chosen
    }

    /// The fits of every family, in the order given. One that fell far behind lacks some sizes.
    pub fn families(&self) -> &[Vec<Fit<M>>] {
        &self.families
    }

    /// The place of the winner's family in [`Self::families`].
    pub fn chosen_family(&self) -> usize {
        self.family
    }

    /// Why no larger size was tried.
    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// The winner.
    pub fn best(&self) -> &Fit<M> {
        &self.fits()[self.chosen]
    }

    /// The winner, without the others.
    pub fn into_best(mut self) -> Fit<M> {
        self.families[self.family].swap_remove(self.chosen)
    }
}
