use std::fmt;

use evo_core::sorting::SortByNumber;
use evo_core::{Likelihood, Result};

use super::Model;
use crate::{Family, Support};

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Stop {
    /// Nothing more is to be gained.
    Converged,
    /// It ran out of steps. That is not convergence.
    IterationLimit,
    /// A type was shrinking onto tied values, where the likelihood has no maximum.
    Collapsed,
    /// It was so far behind another fit in BIC that it could not catch up.
    Overtaken,
    /// The progress callback broke it off.
    Cancelled,
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Converged => "converged",
            Self::IterationLimit => "reached the iteration limit",
            Self::Collapsed => "collapsed onto tied values",
            Self::Overtaken => "stopped early, far behind",
            Self::Cancelled => "was interrupted",
        })
    }
}

/// A fitted model, and how the fit went.
#[derive(Clone, Debug)]
pub struct Fit<M> {
    /// The model.
    pub model: M,
    /// The total log likelihood of this very model.
    pub log_likelihood: f64,
    /// The total weight of the rows that are not wholly missing.
    pub observations: f64,
    /// The number of free parameters.
    pub parameters: usize,
    /// The EM steps of the winning run.
    pub iterations: usize,
    /// Why that run stopped.
    pub stop: Stop,
    /// Its iterations and log likelihood at each model that it kept.
    pub history: Vec<(usize, f64)>,
    /// How many rows each type accounts for.
    pub sizes: Vec<f64>,
    /// The types that account for no row. They keep their parameters.
    #[doc(alias = "extinct")]
    pub dead: Vec<usize>,
    /// The types that collapsed onto tied values, or onto a few rows that lie almost in a plane.
    pub spikes: Vec<usize>,
    /// The types whose likelihood is that of another, so that no row can tell the two apart.
    pub twins: Vec<usize>,
    /// Whether a search gave it more parameters than a table of its symbols has free cells.
    pub overparameterized: bool,
}

impl<M> Fit<M> {
    /// Akaike's information criterion. Lower is better.
    pub fn aic(&self) -> f64 {
        2.0 * (self.parameters as f64 - self.log_likelihood)
    }

    /// The Bayesian information criterion. Lower is better.
    pub fn bic(&self) -> f64 {
        self.parameters as f64 * self.observations.ln() - 2.0 * self.log_likelihood
    }

    /// Whether the run reached a maximum.
    pub fn converged(&self) -> bool {
        self.stop == Stop::Converged
    }

    /// Whether it has no spike. A fit with one never wins against a fit without.
    pub fn is_sound(&self) -> bool {
        self.spikes.is_empty()
    }

    /// Whether it is sound and not overparameterized.
    pub fn can_win(&self) -> bool {
        self.is_sound() && !self.overparameterized
    }
}

impl<M: Model> Fit<M> {
    /// The same fit, with its types in the order of their mean in the first column.
    ///
    /// Angles have no order, so they count only if there is no other column, and then by their distance from 0.
    pub fn sorted(mut self) -> Result<Self> {
        let family = self.model.family();
        let column =
            (0..family.columns()).find(|&column| family.support(column) != Support::Angles);
        let key = |index| {
            column.map_or_else(|| family.mean(index, 0).abs(), |column| family.mean(index, column))
        };
        let mut order: Vec<usize> = (0..self.sizes.len()).collect();
        order.sort_by_number(|&place| key(place));
        self.model.reorder(&order)?;
        let renumbered =
            |old: &[usize]| (0..order.len()).filter(|&new| old.contains(&order[new])).collect();
        [self.dead, self.spikes, self.twins] =
            [&self.dead, &self.spikes, &self.twins].map(|old| renumbered(old));
        self.sizes = order.iter().map(|&old| self.sizes[old]).collect();
        Ok(self)
    }
}
