//! The pictures of a fit: shares over time, rates, and residuals.

mod rates;
mod screen;

use std::collections::HashMap;

use evo_core::sorting::SortByNumber;
use evo_report::Report;
use evo_report::plot::{Axis, Colour, Figure, Layer, Mark, Panel, Point, Scale};
use evo_selection::counts::{Counts, FitnessModel, Forecast, GroupCounts};
use evo_table::TimeScale;
use evo_text::{Result, share};

use super::summary::{is_screen, shows_course};
use super::words::band_label;
use super::words::time_unit;
use super::words::zero;
use crate::figures::time_axis;

/// The probability of a band, where the verb has no option for it.
pub const LEVEL: f64 = 0.95;

const MOST_TYPES: usize = 10;
const MOST_GROUPS: usize = 4;

/// The points along a curve. A band has fewer where there are very many types, as it is worked out for them all.
const CURVE_POINTS: usize = 60;
const BANDS_TO_DRAW: usize = 4_000_000;

/// Beyond this many dates, neighbouring samples are added up, or the small ones would hide the trend.
const MOST_DOTS: usize = 30;

pub fn of_fit<'a>(
    report: Report<'a>,
    model: &'a FitnessModel,
    counts: &'a Counts,
    scale: TimeScale,
) -> Report<'a> {
    let [from, to] = model.window();
    let mut report = report;
    if is_screen(model, counts) {
        report = report.figure(move || Ok(screen::volcano(model, scale)));
        if counts.series().len() > 1 {
            report = report.figure(move || Ok(screen::agreement(counts)));
        }
    }
    report = report
        .figure(move || shares(model, Some(counts), scale, Some((to + (to - from) / 4.0, LEVEL))));
    if shows_course(model, counts) {
        report = report.figure(move || rates::course(model, scale));
    }
    report
        .figure(move || Ok(rates::intervals(model, counts, scale)))
        .figure(move || residuals(model, counts, scale))
}

fn rate_axis(model: &FitnessModel, scale: TimeScale) -> Axis {
    Axis::linear(format!("Rate relative to {}, per {}", zero(model), time_unit(scale)))
}

/// The types that get a colour, in the same order in every figure: those that matter most now or did at the start.
fn leading(model: &FitnessModel) -> Result<Vec<usize>> {
    let (now, overall) = (model.current_shares()?, model.mean_shares());
    let mut types: Vec<usize> = (0..now.len()).collect();
    types.sort_by_number(|&place| -now[place].max(overall[place]));
    types.truncate(MOST_TYPES);
    Ok(types)
}

fn legend<'a>(model: &'a FitnessModel, shown: &'a [usize]) -> impl Iterator<Item = &'a str> {
    shown.iter().map(|&index| model.types()[index].name.as_str())
}

/// Where the counts hold each of these types of the model.
fn positions(model: &FitnessModel, shown: &[usize], counts: &Counts) -> Vec<Option<usize>> {
    legend(model, shown).map(|name| counts.types().iter().position(|other| other == name)).collect()
}

fn clock(scale: TimeScale) -> Axis {
    time_axis(if scale == TimeScale::Number { "Time" } else { "Date" }, scale)
}

fn grid(from: f64, to: f64, points: usize) -> Vec<f64> {
    (0..points).map(|step| from + (to - from) * step as f64 / (points - 1) as f64).collect()
}

/// Observed and fitted shares in the largest groups, and the forecast `ahead` to a time, with bands at a level.
pub fn shares(
    model: &FitnessModel,
    counts: Option<&Counts>,
    scale: TimeScale,
    ahead: Option<(f64, f64)>,
) -> Result<Figure> {
    let (shown, [from, to], sizes) = (leading(model)?, model.window(), model.group_sizes());
    let mut groups: Vec<usize> = (0..sizes.len()).filter(|&group| sizes[group] > 0.0).collect();
    groups.sort_by_number(|&place| -sizes[place]);
    let mut caption = String::from(if counts.is_some() {
        "Dots are observed, and lines fitted."
    } else {
        "Lines are fitted."
    });
    let points = (BANDS_TO_DRAW / (model.types().len() * groups.len())).clamp(2, CURVE_POINTS);
    let (future, level) =
        ahead.map(|(until, level)| (grid(to, until, points), level)).unwrap_or_default();
    // A model without a forecast still has a fit to show.
    let forecasts = model.forecast_at_level(&future, level).unwrap_or_default();
    if !forecasts.is_empty() {
        caption += &format!(
            " Dashes are the forecast, with {} bands, {}.",
            share(level),
            band_label(model)
        );
    }
    for (shown, all, what) in
        [(shown.len(), model.types().len(), "types"), (MOST_GROUPS, groups.len(), "groups")]
    {
        if shown < all {
            caption += &format!(" These are the {shown} largest of {all} {what}.");
        }
    }
    let drifted = counts
        .filter(|_| model.population_size().is_some())
        .map(|counts| model.infer(counts))
        .transpose()?;
    let mut panels = Vec::new();
    for &group in groups.iter().take(MOST_GROUPS) {
        let name = &model.groups()[group].name;
        let mut panel = Panel::new(clock(scale), Axis::new("Share", Scale::Percent)).titled(name);
        if let Some(forecast) = forecasts.iter().find(|forecast| forecast.group == group) {
            panel = panel
                .layers(bands(forecast, &future, &shown))
                .layer(Mark::Vertical(to).coloured(Colour::Muted));
        }
        let series = counts.iter().flat_map(|counts| {
            counts.series().iter().enumerate().map(move |found| (counts, found))
        });
        let found = series
            .into_iter()
            .find(|(counts, (_, series))| counts.groups()[series.group()] == *name);
        if let Some((counts, (index, series))) = found {
            for (colour, position) in positions(model, &shown, counts).into_iter().enumerate() {
                let Some((position, row)) =
                    position.and_then(|position| Some((position, series.counts_of(position)?)))
                else {
                    continue;
                };
                panel = panel.layer(Mark::Points(dots(series, row)).of_type(colour));
                if let Some(drifted) = &drifted {
                    let point = |&time: &f64| {
                        Some([time, drifted[index].frequencies[series.position(position, time)?]])
                    };
                    panel = panel.layer(
                        Mark::Line(series.times().iter().filter_map(point).collect())
                            .of_type(colour),
                    );
                }
            }
        }
        panels.push(if drifted.is_some() {
            panel
        } else {
            panel.layers(curves(model, group, &shown, [from, to])?)
        });
    }
    let columns = if panels.len() > 2 { 2 } else { 1 };
    Ok(Figure::new("Shares over time", panels)
        .columns(columns)
        .caption(caption)
        .types(legend(model, &shown)))
}

fn curves(
    model: &FitnessModel,
    group: usize,
    shown: &[usize],
    [from, to]: [f64; 2],
) -> Result<Vec<Layer>> {
    let mut lines = vec![Vec::new(); shown.len()];
    for time in grid(from, to, CURVE_POINTS) {
        let frequencies = model.frequencies(group, time)?;
        lines
            .iter_mut()
            .zip(shown)
            .for_each(|(line, &index)| line.push([time, frequencies[index]]));
    }
    Ok(lines
        .into_iter()
        .enumerate()
        .map(|(colour, line)| Mark::Line(line).of_type(colour))
        .collect())
}

fn bands(forecast: &Forecast, times: &[f64], shown: &[usize]) -> Vec<Layer> {
    let mut layers = Vec::new();
    for (colour, index) in shown.iter().enumerate() {
        let Ok(row) = forecast.types.binary_search(index) else { continue };
        let bands =
            || times.iter().zip(forecast.bands.iter().skip(row).step_by(forecast.types.len()));
        layers.push(
            Mark::Band(bands().map(|(&time, band)| [time, band.lower, band.upper]).collect())
                .of_type(colour),
        );
        layers.push(
            Mark::Dashed(bands().map(|(&time, band)| [time, band.frequency]).collect())
                .of_type(colour),
        );
    }
    layers
}

fn dots(series: &GroupCounts, counts: &[f64]) -> Vec<Point> {
    let cells: Vec<_> = series.times().iter().zip(series.totals()).zip(counts).collect();
    let dot = |cells: &[((&f64, &f64), &f64)]| {
        let total: f64 = cells.iter().map(|((_, total), _)| *total).sum();
        let time: f64 = cells.iter().map(|((time, total), _)| *time * *total).sum();
        [time / total, cells.iter().map(|(_, count)| *count).sum::<f64>() / total]
    };
    cells.chunks(cells.len().div_ceil(MOST_DOTS)).map(dot).collect()
}

pub fn residuals(model: &FitnessModel, counts: &Counts, scale: TimeScale) -> Result<Figure> {
    let shown = leading(model)?;
    let colours: HashMap<usize, usize> = positions(model, &shown, counts)
        .into_iter()
        .zip(0..)
        .filter_map(|(position, colour)| Some((position?, colour)))
        .collect();
    let (mut points, mut types, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for (series, fitted) in counts.series().iter().zip(model.infer(counts)?) {
        for (record, residual) in series.records().zip(model.residuals(series, &fitted)?) {
            let point = [record.time, residual];
            if let Some(&colour) = colours.get(&record.type_index) {
                points.push(point);
                types.push(colour);
            } else {
                others.push(point);
            }
        }
    }
    let panel = Panel::new(clock(scale), Axis::linear("Residual, in standard deviations"))
        .layers([-2.0, 0.0, 2.0].map(|level| Mark::Horizontal(level).coloured(Colour::Muted)))
        .layer(Mark::Points(others).coloured(Colour::Muted))
        .layer(Mark::TypedPoints { points, types });
    let caption = "Observed counts less those of a constant fitness. Most should lie within ±2; an arch in one colour means that its fitness changed.";
    Ok(Figure::new("Check of fit", [panel]).caption(caption).types(legend(model, &shown)))
}
