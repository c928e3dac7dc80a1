//! The probability of one group's counts.

use statrs::function::factorial::ln_factorial;
use statrs::function::gamma::ln_gamma;

use super::table::GroupCounts;

/// A model's account of the counts of one group.
#[derive(Clone, Debug, PartialEq)]
pub struct Fitted {
    /// The log probability of the counts, given the size of each sample. Read as inference, it is the log evidence.
    pub log_likelihood: f64,
    /// The fitted frequency of each cell, in the order of [`GroupCounts::records`].
    pub frequencies: Vec<f64>,
}

/// The log of the product of the samples' multinomial coefficients.
pub(super) fn log_arrangements(series: &GroupCounts) -> f64 {
    // Small whole numbers, which are most counts, come from a table.
    let log_factorial = |&count: &f64| match count as u8 {
        whole if f64::from(whole) == count => ln_factorial(whole.into()),
        _ => ln_gamma(count + 1.0),
    };
    let counts = series.rows().flat_map(|(_, counts)| counts).filter(|&&count| count > 0.0);
    series.totals.iter().map(log_factorial).sum::<f64>() - counts.map(log_factorial).sum::<f64>()
}
