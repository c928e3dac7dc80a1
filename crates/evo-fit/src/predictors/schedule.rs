use evo_core::{Error, Reason, Result};

/// The predictors of the steps of one sequence that is to be drawn or forecast.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schedule {
    /// All predictors of each step. The last row holds for any later steps.
    ///
    /// For a lag, it is read only while the lag reaches back to before the first step.
    pub rows: Vec<Vec<f64>>,
    /// The predictors that repeat an earlier row's value.
    pub lags: Vec<Lag>,
}

/// A predictor that is a column's value some steps before.
#[doc(alias = "autoregression")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lag {
    /// Its place among the predictors.
    pub predictor: usize,
    /// The column.
    pub column: usize,
    /// How many steps before, from 1.
    pub steps: usize,
    /// In a column of symbols, the one for which the predictor is 1 and not 0.
    pub symbol: Option<usize>,
}

impl Schedule {
    /// The number of predictors.
    pub fn width(&self) -> usize {
        self.rows.first().map_or(0, Vec::len)
    }

    /// Fails unless it suits a model that reads this many predictors and columns.
    pub fn check(&self, predictors: usize, columns: usize) -> Result<()> {
        let width = self.width();
        Error::check_shape("the number of predictors", predictors.max(width), width)?;
        for row in &self.rows {
            Error::check_shape("the number of predictors in each row", width, row.len())?;
            Error::check_finite("predictor", row)?;
        }
        self.lags.iter().try_for_each(|lag| {
            Error::check_size("steps of a lag", lag.steps, usize::MAX)?;
            Error::check_index("the predictor of a lag", lag.predictor, width)?;
            Error::check_index("the column of a lag", lag.column, columns)
        })
    }

    /// The predictors of a step. `drawn` holds the rows of the steps before it, one after another.
    #[doc(hidden)]
    pub fn at(&self, step: usize, drawn: &[f64], columns: usize) -> Result<Vec<f64>> {
        let mut row = self.rows.get(step).or(self.rows.last()).cloned().unwrap_or_default();
        for lag in self.lags.iter().filter(|lag| lag.steps <= step) {
            let value = drawn[drawn.len() - lag.steps * columns + lag.column];
            if !value.is_finite() {
                return Err(Reason::Overflow.error(format!(
                    "the autoregression is explosive, and passes the largest number by step {step}"
                )));
            }
            row[lag.predictor] =
                lag.symbol.map_or(value, |symbol| f64::from(value == symbol as f64));
        }
        Ok(row)
    }
}
