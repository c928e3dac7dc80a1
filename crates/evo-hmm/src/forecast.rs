//! What comes next, when no more observations arrive: mutation without selection.

use evo_core::{Error, Result, Simplex, parallel};
use evo_fit::{Family, Marginal};

use crate::Hmm;

/// One step of a forecast.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Forecast {
    /// The distribution of the state.
    pub states: Simplex,
    /// The forecast of each column.
    pub columns: Vec<ColumnForecast>,
}

/// The forecast of one column at one step.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
pub enum ColumnForecast {
    /// A measurement or a count.
    Number {
        /// The expected value.
        mean: f64,
        /// The central interval: exact quantiles of the mixture over the states.
        interval: [f64; 2],
    },
    /// A symbol.
    Symbol {
        /// The probability of each symbol.
        probabilities: Vec<f64>,
    },
}

impl Forecast {
    /// The most steps of one forecast.
    pub const MAX_HORIZON: usize = 100_000;
}

impl<F: Family> Hmm<F> {
    /// The next `horizon` steps, with intervals that hold the share `level` of the probability.
    ///
    /// `first` is the distribution of the state at the first of them, from [`Self::next_states`] or [`Self::initial`].
    /// The parameters are taken as known.
    pub fn forecast(&self, first: &Simplex, horizon: usize, level: f64) -> Result<Vec<Forecast>> {
        Error::check_size("steps to forecast", horizon, Forecast::MAX_HORIZON)?;
        Error::check_each("the level of the intervals", &[level], "between 0 and 1", |level| {
            level > 0.0 && level < 1.0
        })?;
        let (mut population, mut steps) = (first.to_log(), Vec::with_capacity(horizon));
        for _ in 0..horizon {
            steps.push(Simplex::from_weights(population.to_simplex())?);
            population.mutate(&self.transitions)?;
        }
        let forecast = |states: Simplex| {
            let column = |column| {
                Ok(ColumnForecast::of(Marginal::new(&self.family, &states, column)?, level))
            };
            Ok(Forecast {
                columns: (0..self.family.columns()).map(column).collect::<Result<_>>()?,
                states,
            })
        };
        parallel::map(steps, forecast).into_iter().collect()
    }
}

impl ColumnForecast {
    fn of(marginal: Marginal, level: f64) -> Self {
        match marginal.symbol_probabilities() {
            Some(probabilities) => Self::Symbol { probabilities },
            None => {
                let interval =
                    [1.0 - level, 1.0 + level].map(|twice| marginal.quantile(twice / 2.0));
                Self::Number { mean: marginal.mean(), interval }
            }
        }
    }
}
