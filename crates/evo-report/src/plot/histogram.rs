//! Bins for a histogram.

use super::Mark;
use super::ticks::round_step;

const MOST_BINS: f64 = 150.0;

/// Bars of density, of a round width near Freedman and Diaconis's, over the range in view.
pub fn bars(values: &[f64], view: Option<[f64; 2]>) -> Mark {
    let mut values: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
    let total = values.len() as f64;
    values.retain(|value| view.is_none_or(|[low, high]| (low..=high).contains(value)));
    let Some(last) = values.len().checked_sub(1) else {
        return Mark::Bars { tops: Vec::new(), width: 1.0 };
    };
    let [low, lower, upper, high] = [0, last / 4, last - last / 4, last]
        .map(|rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1);
    let part = |parts: f64| high / parts - low / parts;
    let least = ((upper - lower) / total.cbrt()).min(part(16.0)).max(part(MOST_BINS));
    let are_whole = values.iter().all(|value| value.fract() == 0.0);
    let width = match (are_whole, least > 0.0) {
        (true, _) => round_step(least.max(1.0)),
        (false, true) => round_step(least),
        (false, false) => round_step(low.abs() / 10.0),
    };
    // Whole numbers lie inside their bins. A rounded value on an edge must not fall either way.
    let shift = if are_whole { 0.5 } else { 0.0 };
    let bin = |value: f64| ((value + shift) / width + 1e-9).floor();
    let mut counts = vec![0.0; (bin(high) - bin(low)).min(2.0 * MOST_BINS) as usize + 1];
    for &value in &values {
        let index = ((bin(value) - bin(low)) as usize).min(counts.len() - 1);
        counts[index] += 1.0;
    }
    let top = |(index, count): (usize, f64)| {
        [(bin(low) + index as f64 + 0.5) * width - shift, count / total / width]
    };
    Mark::Bars { tops: counts.into_iter().enumerate().map(top).collect(), width }
}
