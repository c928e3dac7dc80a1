//! Whether a series wanders, rather than jumping between levels that it keeps.

use evo_core::Observations;

use crate::policy::{TREND_LAGS, TREND_PAIRS, TREND_RATIO};

/// In a random walk the typical change doubles with four times the lag, and in a trend it grows faster still.
/// Within regimes it hardly grows, and the median overlooks the jumps between them.
pub fn wanders(data: &Observations) -> bool {
    (0..data.columns()).any(|column| {
        let changes = TREND_LAGS.map(|lag| median_change(data, column, lag));
        changes.windows(2).all(|pair| pair[1] > TREND_RATIO * pair[0] && pair[0] > 0.0)
    })
}

/// It is NaN if no sequence is that long.
fn median_change(data: &Observations, column: usize, lag: usize) -> f64 {
    let values = data.column(column);
    let pairs = data.sequences().flat_map(|rows| values[rows].windows(lag + 1));
    let pairs = pairs.step_by(data.rows().div_ceil(TREND_PAIRS));
    let mut changes: Vec<f64> = pairs.map(|pair| (pair[lag] - pair[0]).abs()).collect();
    changes.retain(|change| !change.is_nan());
    changes.sort_unstable_by(f64::total_cmp);
    changes.get(changes.len() / 2).copied().unwrap_or(f64::NAN)
}
