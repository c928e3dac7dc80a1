//! The pictures of a screen: what it found, and how well its replicates agree.

use evo_report::plot::{Axis, Colour, Figure, Mark, Panel, Point};
use evo_selection::counts::{Counts, Estimate, FitnessModel, GroupCounts};
use evo_table::TimeScale;
use evo_text::{fixed, share};

use super::rate_axis;
use crate::counts::summary::FALSE_DISCOVERIES;

/// The first so many replicates are compared, each with each.
const MOST_REPLICATES: usize = 3;

/// The least p-value that is drawn, as smaller ones round to 0.
const LEAST_P_VALUE: f64 = 1e-300;

pub fn volcano(model: &FitnessModel, scale: TimeScale) -> Figure {
    let panel = |title: &str, estimates: &[Estimate]| {
        let points = |are_found: bool| -> Vec<Point> {
            let point = |estimate: &Estimate| {
                Some([estimate.rate?, -estimate.p_value?.max(LEAST_P_VALUE).log10()])
            };
            let is_found =
                |estimate: &Estimate| estimate.q_value.is_some_and(|q| q < FALSE_DISCOVERIES);
            estimates
                .iter()
                .filter(|estimate| is_found(estimate) == are_found)
                .filter_map(point)
                .collect()
        };
        Panel::new(rate_axis(model, scale), Axis::linear("−log₁₀ p"))
            .titled(title)
            .layer(Mark::Points(points(false)).coloured(Colour::Muted))
            .layer(Mark::Points(points(true)).of_type(0))
    };
    let sets = (!model.sets().is_empty()).then(|| panel("Sets", model.sets()));
    let caption = format!(
        "Coloured points are findings, at a false discovery rate of {}.",
        share(FALSE_DISCOVERIES)
    );
    Figure::new("Volcano plot", sets.into_iter().chain([panel("Types", model.types())]))
        .caption(caption)
}

pub fn agreement(counts: &Counts) -> Figure {
    let shown = &counts.series()[..counts.series().len().min(MOST_REPLICATES)];
    let axis = |series: &GroupCounts| {
        Axis::linear(format!("Log change of share in {}", counts.groups()[series.group()]))
    };
    let mut panels = Vec::new();
    for (index, first) in shown.iter().enumerate() {
        for second in &shown[index + 1..] {
            let point =
                |index: usize| Some([log_change(first, index)?, log_change(second, index)?]);
            let points: Vec<Point> = first.rows().filter_map(|(index, _)| point(index)).collect();
            let title = format!("Correlation {}", fixed(correlation(&points), 2));
            panels.push(
                Panel::new(axis(first), axis(second))
                    .titled(title)
                    .layer(Mark::Points(points).of_type(0)),
            );
        }
    }
    let columns = panels.len().min(2);
    Figure::new("Agreement of replicates", panels)
        .columns(columns)
        .caption("Each point is a type that was seen in both replicates' first and last samples. A start that they share adds to their agreement.")
}

/// The natural log of a type's share in the last sample over that in the first.
fn log_change(series: &GroupCounts, type_index: usize) -> Option<f64> {
    let (counts, totals) = (series.counts_of(type_index)?, series.totals());
    let ratio = (counts.last()? / totals.last()?) / (counts[0] / totals[0]);
    Some(ratio.ln()).filter(|change| change.is_finite())
}

fn correlation(points: &[Point]) -> f64 {
    let means = [0, 1]
        .map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64);
    let product = |a: usize, b: usize| {
        points.iter().map(|point| (point[a] - means[a]) * (point[b] - means[b])).sum::<f64>()
    };
    product(0, 1) / (product(0, 0) * product(1, 1)).sqrt()
}
