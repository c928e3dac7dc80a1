//! The Gaussian's names, and its parameters as people read them.

use super::Gaussian;
use super::listed::{BlockShape, Entry, Estimate, KeyForm, Listed, Scope};
use crate::{Bounds, Likelihood, Result, Support};

/// A block of more columns has too many correlations to read. The model file holds them.
const MOST_CORRELATED_COLUMNS: usize = 3;

impl Gaussian {
    /// `names` are those of a column's mean and standard deviation.
    pub(crate) fn estimates_named(&self, names: [&'static str; 2]) -> Vec<Estimate> {
        let (columns, deviations) = (self.columns(), self.deviations());
        let mut estimates = Vec::new();
        for column in 0..columns {
            let scope = Scope::Column(column);
            estimates.push(scope.has(names[0], self.means().iter().map(|row| row[column])));
            estimates.push(
                scope
                    .has(names[1], deviations.iter().map(|row| row[column]))
                    .within(Bounds::Positive),
            );
        }
        if self.shape().has_correlations() && columns <= MOST_CORRELATED_COLUMNS {
            for pair in (0..columns).flat_map(|j| (0..j).map(move |i| [i, j])) {
                let types = (0..self.types()).flat_map(|index| self.correlation(index, pair));
                estimates
                    .push(Scope::Pair(pair).has("correlation", types).within(Bounds::Correlation));
            }
        }
        estimates
    }
}

impl Listed for Gaussian {
    const ENTRY: Entry = Entry {
        names: &["gaussian", "normal"],
        about: "Measurements",
        support: Support::Continuous,
        is_joint: true,
        keys: &[
            ("covariance", KeyForm::Shape),
            ("means", KeyForm::Rows),
            ("covariances", KeyForm::Dependent),
        ],
    };

    fn template(block: BlockShape) -> Result<Self> {
        Self::standard(block.columns, block.covariance)
    }

    fn estimates(&self) -> Vec<Estimate> {
        self.estimates_named(["mean", "sd"])
    }

    fn gaussian(&self) -> Option<&Gaussian> {
        Some(self)
    }
}
