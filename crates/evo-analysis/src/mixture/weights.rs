//! The weights of rows: counts of equal rows, or ratios as in a survey.

use evo_core::{Observations, Simplex};
use evo_table::{Column, Table};
use evo_text::{Locate, Monitor, Result};

use crate::fitting::row_weights;

/// Where equal rows were counted among measurements, some were seen fewer times than this.
const RARE: f64 = 5.0;

/// Or else they were put in bins, and then no column has this many bins for each row.
const BINS_PER_ROW: f64 = 4.0;

/// Fewer rows may be bins of unequal width.
const FEWEST_ROWS_OF_A_SURVEY: usize = 30;

/// The column given or, if the table has it, the one that the model was fitted with.
pub fn weight_column<'a>(
    table: &'a Table,
    given: Option<&str>,
    remembered: Option<&str>,
    monitor: &Monitor,
) -> Result<Option<Column<'a>>> {
    Ok(match (given, remembered) {
        (Some("none"), _) => table.find(&["none"]),
        (Some(name), _) => Some(table.column(name)?),
        (None, Some(name)) => table.find(&[name]).or_else(|| {
            monitor
                .note(format!("there is no column `{name}` of weights, so each row counts once"));
            None
        }),
        (None, None) => None,
    })
}

/// Weights that cannot be counts are ratios, and are scaled to add up to Kish's effective number of rows.
pub fn weighted(
    data: Observations,
    column: Option<Column>,
    monitor: &Monitor,
) -> Result<Observations> {
    let Some(column) = column else { return Ok(data) };
    let weights = row_weights(column)?;
    let shares = Simplex::from_weights(&*weights).at(column)?;
    let cause = match () {
        () if weights.iter().any(|weight| weight.fract() != 0.0) => "not whole numbers",
        () if are_too_large_for_counts(&weights, &data) => {
            "too large to count repeats of such measurements"
        }
        () => return data.with_weights(weights).at(column),
    };
    let effective = shares.mean(&shares)?.recip();
    monitor.note(format!(
        "the weights are {cause}, so only their ratios count: the effective sample size is {effective:.1}"
    ));
    data.with_weights(Vec::from_iter(shares.iter().map(|share| share * effective))).at(column)
}

fn are_too_large_for_counts(weights: &[f64], data: &Observations) -> bool {
    let is_unbinned = |column: usize| {
        let mut values: Vec<f64> =
            data.column(column).iter().copied().filter(|x| !x.is_nan()).collect();
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        let narrowest =
            values.windows(2).map(|pair| pair[1] - pair[0]).fold(f64::INFINITY, f64::min);
        let all = &data.summaries()[column];
        let (is_fine, is_varied) = (
            all.max - all.min > BINS_PER_ROW * data.rows() as f64 * narrowest,
            values.len() >= FEWEST_ROWS_OF_A_SURVEY,
        );
        is_fine && is_varied
    };
    weights.iter().all(|&weight| weight == 0.0 || weight >= RARE)
        && weights.iter().any(|&weight| weight != weights[0])
        && (0..data.columns()).any(is_unbinned)
}
