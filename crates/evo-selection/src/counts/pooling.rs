//! Rates for each group, partially pooled towards the common ones.

use evo_core::univariate::peak;
use evo_core::{Reason, Result};

use super::newton::Class;
use super::table::{GroupCounts, sort_distinct};

/// Lets the groups' rates scatter about the common ones, by as much as makes the counts most probable.
///
/// The rates are integrated out by Laplace's method, the common ones too, as in restricted maximum likelihood.
pub(super) fn fit_scatter(class: &mut Class, dispersion: f64) -> Result<()> {
    // At this precision, a group's own counts and the common rate weigh about the same.
    let blocks = class.information()?.blocks;
    let types: usize = blocks.iter().map(|block| block.spreads.len()).sum();
    let typical = (blocks.iter().map(|block| block.spreads.sum()).sum::<f64>() / types as f64).ln();
    let start = class.precision.map_or(typical, f64::ln);
    let mut log_evidence = |log_precision: f64| {
        class.precision = Some(log_precision.exp());
        class.maximize(None)?;
        Ok(class.objective / dispersion - 0.5 * class.information()?.log_determinant)
    };
    let best = peak(&mut log_evidence, start, 1.0, [typical - 20.0, typical + 12.0], 1e-2)?;
    log_evidence(best).map(drop)
}

/// Refuses counts whose groups show no scatter of rates.
pub(super) fn check(series: &[GroupCounts]) -> Result<()> {
    if degrees_of_freedom(series) >= 1.0 {
        return Ok(());
    }
    Err(Reason::TooLittleData.error(
        "rates for each group need two groups that each follow the same two types over time",
    ))
}

/// How many more differences of rates the groups show than there are common ones.
pub(super) fn degrees_of_freedom(series: &[GroupCounts]) -> f64 {
    let followed = || series.iter().filter(|series| series.times.len() > 1);
    let mut types: Vec<usize> = followed().flat_map(|series| &series.types).copied().collect();
    let shown = types.len() - followed().count();
    sort_distinct(&mut types);
    shown as f64 - types.len().saturating_sub(1) as f64
}
