//! The pictures of the rates: over the whole window, and along it.

use evo_report::plot::{Axis, Colour, Figure, Mark, Panel, Scale};
use evo_selection::counts::{Counts, FitnessModel};
use evo_table::TimeScale;
use evo_text::Result;

use super::{CURVE_POINTS, clock, grid, leading, legend, rate_axis};

const MOST_INTERVALS: usize = 25;

pub fn course(model: &FitnessModel, scale: TimeScale) -> Result<Figure> {
    let (shown, [from, to]) = (leading(model)?, model.window());
    let times = grid(from, to, CURVE_POINTS);
    let rates = model.rates_at(&times)?;
    let mut panel = Panel::new(clock(scale), rate_axis(model, scale));
    for (colour, &index) in shown.iter().enumerate() {
        let course = || times.iter().zip(&rates).map(move |(&time, rates)| (time, rates[index]));
        panel = panel
            .layer(
                Mark::Band(
                    course().map(|(time, [_, lower, upper])| [time, lower, upper]).collect(),
                )
                .of_type(colour),
            )
            .layer(
                Mark::Line(course().map(|(time, [rate, ..])| [time, rate]).collect())
                    .of_type(colour),
            );
    }
    Ok(Figure::new("The course of fitness", [panel])
        .caption("Each type's rate on each date, with its 95% interval. A level line is a constant fitness.")
        .types(legend(model, &shown)))
}

pub fn intervals(model: &FitnessModel, counts: &Counts, scale: TimeScale) -> Figure {
    let (common, mut shown) = (counts.most_counted(MOST_INTERVALS), model.ranking());
    shown.retain(|index| common.contains(index));
    let interval = |&index: &usize| {
        let estimate = &model.types()[index];
        let [lower, upper] = estimate.interval;
        [
            lower.unwrap_or(f64::NEG_INFINITY),
            estimate.rate.unwrap_or(f64::NAN),
            upper.unwrap_or(f64::INFINITY),
        ]
    };
    let axis = rate_axis(model, scale);
    let names =
        Axis::new("Type", Scale::Categories(legend(model, &shown).map(String::from).collect()));
    let zero = Mark::Vertical(0.0).coloured(Colour::Muted);
    let mut panels = vec![
        Panel::new(axis.clone(), names)
            .layer(zero)
            .layer(Mark::Intervals(shown.iter().map(interval).collect())),
    ];
    if model.types().len() > shown.len() {
        let all =
            Mark::Histogram(model.types().iter().filter_map(|estimate| estimate.rate).collect());
        panels[0].title = format!("The {} most counted types", shown.len());
        panels.push(
            Panel::new(axis, Axis::linear("Density"))
                .titled("All types with a finite rate")
                .layer(all.coloured(Colour::Muted)),
        );
    }
    Figure::new("Fitness", panels)
        .caption("Each rate with its 95% interval. A type to the right of 0 gains.")
}
