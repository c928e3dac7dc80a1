//! A check of fit: where each value lies in what the model expected of it.

use evo_fit::{Family, Observations, Support, autocorrelation, pseudo_residuals};
use evo_report::plot::{Axis, Colour, Figure, Mark, Panel, Point, Scale};
use evo_text::Result;

use crate::emissions::Variables;

const MOST_COLUMNS: usize = 6;
const MOST_LAGS: usize = 20;

/// A picture gains nothing from more rows than this, or from more points in a quantile plot.
pub const MOST_ROWS: usize = 20_000;
const MOST_QUANTILES: usize = 600;

/// The quantile plots of rows in no order. `expected(row)` gives the probability of each type before the row is seen.
///
/// The margin of a column of symbols always fits, so such a column is shown only if there is no other.
pub fn figure<'a>(
    variables: &Variables,
    family: &dyn Family,
    data: &Observations,
    expected: impl Fn(usize) -> &'a [f64] + Sync,
) -> Result<Figure> {
    let scores = pseudo_residuals(family, data, &typical_rows(data), expected, 0)?;
    let has_numbers = variables.iter().any(|fitted| fitted.is_number());
    let shown =
        variables.iter().zip(&scores).filter(|(fitted, _)| fitted.is_number() || !has_numbers);
    let panels: Vec<Panel> = shown
        .take(MOST_COLUMNS)
        .map(|(fitted, scores)| quantiles(scores).titled(&fitted.name))
        .collect();
    let columns = panels.len().min(2);
    Ok(Figure::new("Check of fit", panels)
        .columns(columns)
        .caption("If the model is right, the pseudo-residuals follow the line."))
}

/// The same for the `scores` of each column of a series, beside their autocorrelation.
pub fn series_figure(variables: &Variables, scores: &[Vec<f64>], ends: &[usize]) -> Figure {
    let shown = variables.iter().zip(scores).take(MOST_COLUMNS);
    let panels = shown.flat_map(|(fitted, scores)| {
        [quantiles(scores), correlogram(scores, ends)].map(|panel| panel.titled(&fitted.name))
    });
    let caption = "If the model is right, the pseudo-residuals follow the line, and 19 in 20 of their autocorrelations lie between the dashes.";
    Figure::new("Check of fit", panels).columns(2).caption(caption)
}

fn quantiles(scores: &[f64]) -> Panel {
    let mut sorted: Vec<f64> = scores.iter().copied().filter(|score| !score.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let normal = |rank: usize| {
        let below = (rank as f64 + 0.5) / sorted.len() as f64;
        evo_core::student_quantile(2.0 * below.min(1.0 - below), f64::INFINITY)
            .copysign(below - 0.5)
    };
    // The tails say most, so only the crowded middle is thinned.
    let (reach, mut points) =
        (if sorted.is_empty() { 1.0 } else { normal(0).abs().max(1.0) }, Vec::<Point>::new());
    for (rank, &score) in sorted.iter().enumerate() {
        if points
            .last()
            .is_none_or(|last| normal(rank) - last[0] > 2.0 * reach / MOST_QUANTILES as f64)
        {
            points.push([normal(rank), score]);
        }
    }
    Panel::new(Axis::linear("normal quantile"), Axis::linear("pseudo-residual"))
        .layer(Mark::Dashed(vec![[-reach; 2], [reach; 2]]).coloured(Colour::Muted))
        .layer(Mark::Points(points))
}

fn correlogram(scores: &[f64], ends: &[usize]) -> Panel {
    let all = (1..=MOST_LAGS).map(|lag| (lag as f64, autocorrelation(scores, ends, lag)));
    let known = all.filter(|(_, (correlation, _))| correlation.is_finite()).collect::<Vec<_>>();
    let limit = |sign: f64| {
        Mark::Dashed(
            known
                .iter()
                .map(|&(lag, (_, pairs))| [lag, sign * 1.96 / (pairs as f64).sqrt()])
                .collect(),
        )
    };
    let tops = known.iter().map(|&(lag, (correlation, _))| [lag, correlation]).collect();
    Panel::new(Axis::new("lag", Scale::Whole), Axis::linear("autocorrelation"))
        .layer(Mark::Bars { tops, width: 0.5 })
        .layers([-1.0, 1.0].map(|sign| limit(sign).coloured(Colour::Muted)))
}

/// Rows at even strides of the total weight, so that a heavy row comes several times.
pub fn typical_rows(data: &Observations) -> Vec<usize> {
    let Some(weights) = data.weights() else {
        return (0..data.rows()).step_by(data.rows().div_ceil(MOST_ROWS)).collect();
    };
    let total: f64 = weights.iter().sum();
    let are_counts = weights.iter().all(|weight| weight.fract() == 0.0);
    let stride = (total / MOST_ROWS as f64).max(f64::from(are_counts));
    let (mut rows, mut reached) = (Vec::new(), 0.0);
    for (row, weight) in weights.iter().enumerate() {
        reached += weight;
        rows.resize((reached / stride).round() as usize, row);
    }
    rows
}

/// One type's mean density in each of many narrow bins of one column, apart from the `masses` of measurements.
pub fn density_curve(
    family: &dyn Family,
    index: usize,
    column: usize,
    [low, high]: Point,
    masses: &[f64],
) -> Vec<Point> {
    let narrow = (high - low) / 400.0;
    // Only bins of whole width hold equally many counts.
    let width = if family.support(column) == Support::Counts { narrow.ceil() } else { narrow };
    let masses = if family.support(column) == Support::Counts { &[] } else { masses };
    let passed = |value: f64| -> f64 {
        masses
            .iter()
            .filter(|&&at| at <= value)
            .map(|&at| family.probability(index, column, at))
            .sum()
    };
    let cdf = |value: f64| family.cdf(index, column, value) - passed(value);
    let starts = (0..((high - low) / width).round() as u32).map(|bin| low + f64::from(bin) * width);
    starts.map(|start| [start + width / 2.0, (cdf(start + width) - cdf(start)) / width]).collect()
}
