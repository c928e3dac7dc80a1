//! The pictures of a run: stacked frequencies, bands of drift, and a game's flow.

use evo_report::Report;
use evo_report::plot::{Axis, Colour, Figure, Frame, Layer, Mark, Panel, Point, Scale, ternary};
use evo_selection::{Replicator, Simplex};
use evo_text::Result;

use super::fates::Fates;
use super::game::Game;
use super::niches;
use super::record::{Record, time_name};
use super::scenario::{Dynamics, Population};
use crate::charts::flow::{self, frequency_axis};
use crate::charts::{Leaders, invasions};
use crate::sections::Form;

/// Adds every picture that applies, with the one that fits best first.
pub fn add<'a>(
    population: &'a Population,
    record: &'a Record,
    game: Option<&'a Game>,
    fates: Option<&'a Fates>,
    shown: Leaders,
    mut report: Report<'a>,
) -> Report<'a> {
    let types = population.names.len();
    let is_group = matches!(population.environment.form, Form::Group(_));
    if let Some(game) = game.filter(|_| types == 2 && is_group) {
        report = report.figure(move || line(population, game, fates));
    }
    if niches::has_niches(population) {
        report = report.figure(|| niches::figure(population, record));
    }
    if !record.censuses.is_empty() {
        let shown = shown.clone();
        report = report.figure(move || Ok(bands(population, record, &shown)));
    }
    if let Some(game) = game.filter(|_| types == 3) {
        report = report.figure(|| simplex(population, record, game));
    }
    report = report.figure(move || Ok(stack(population, record, &shown)));
    if let Some(game) = game.filter(|_| types == 2 && !is_group) {
        report = report.figure(move || line(population, game, fates));
    }
    if let Some(fates) =
        fates.filter(|fates| !fates.invasions.is_empty() && types <= invasions::MOST_STATES)
    {
        let (names, shares) =
            (Vec::from_iter(population.names.iter()), fates.rare_mutation.as_deref());
        report = report.figure(move || Ok(invasions::figure(&names, shares, &fates.invasions)));
    }
    report.figure(|| Ok(growth(population, record)))
}

fn over_time(population: &Population, y: Axis) -> Panel {
    let name = time_name(population);
    Panel::new(Axis::new(name, if name == "time" { Scale::Linear } else { Scale::Whole }), y)
}

fn stack(population: &Population, record: &Record, shown: &Leaders) -> Figure {
    let stack = shown.stack(&record.times, |row| record.row(row).frequencies);
    let panel = over_time(population, frequency_axis("frequency")).layer(stack);
    let title = if record.censuses.is_empty() { "Frequencies" } else { "Mean frequencies" };
    shown.name_bands(Figure::new(title, [panel]).caption(
        "Each band is a type's share of the population: read as inference, its probability.",
    ))
}

fn bands(population: &Population, record: &Record, shown: &Leaders) -> Figure {
    let censuses = || record.times.iter().zip(&record.censuses);
    let layers = |(colour, &own): (usize, &usize)| {
        let band = censuses()
            .map(|(&time, census)| [time, census.quantiles[0][own], census.quantiles[2][own]]);
        let mean = censuses().map(|(&time, census)| [time, census.mean[own]]);
        [Mark::Band(band.collect()), Mark::Line(mean.collect())].map(|mark| mark.of_type(colour))
    };
    let panel = over_time(population, frequency_axis("frequency"));
    Figure::new(
        "Frequencies under drift",
        [panel.layers(shown.types.iter().enumerate().flat_map(layers))],
    )
    .caption("A line is the mean over the replicates, and its band holds the middle 95% of them.")
    .types(&shown.names)
}

fn growth(population: &Population, record: &Record) -> Figure {
    let running = |values: &[f64]| {
        let totals = values[1..].iter().scan(0.0, |total, value| {
            *total += value;
            Some(*total)
        });
        let totals = record.times.iter().zip([0.0].into_iter().chain(totals));
        Mark::Line(totals.map(|(&time, total)| [time, total]).collect())
    };
    let panel = |title, values| over_time(population, Axis::linear(title)).layer(running(values));
    let mut panels = vec![panel("log evidence (nats)", &record.log_mean_fitness)];
    if let Dynamics::Discrete = population.dynamics {
        panels.push(panel("information gained (nats)", &record.information_gained));
    }
    Figure::new("Growth", panels)
        .caption("The log evidence is the running sum of the log mean fitness.")
}

/// How an infinite population moves at each of these points, unless the fitness there allows no generation.
fn movements(population: &Population, points: &[Simplex]) -> Result<Vec<Option<Vec<f64>>>> {
    let mutation = population.build_mutation()?;
    if !super::game::takes_steps(population) {
        let is_continuous = matches!(population.dynamics, Dynamics::Continuous { .. });
        let flow = population.flow(mutation.as_deref().filter(|_| is_continuous))?;
        return Ok(points.iter().map(|point| flow.velocity(point).ok()).collect());
    }
    let step = |point: &Simplex| {
        let run =
            Replicator::new(population.model(mutation.as_deref()), point).ok()?.run(1).ok()?;
        Some(run.last().iter().zip(point.iter()).map(|(after, before)| after - before).collect())
    };
    Ok(points.iter().map(step).collect())
}

fn rest_points(game: &Game, place: impl Fn(&[f64]) -> Point) -> Vec<Layer> {
    let mut layers: Vec<Layer> = Vec::new();
    for set in &game.continua {
        let outline = set.corners.iter().chain(&set.corners[..1]);
        layers.push(Mark::Dashed(outline.map(|corner| place(corner)).collect()).into());
    }
    let points =
        game.rest_points.iter().map(|point| (place(&point.frequencies), point.verdict.stability));
    layers.extend(flow::rest_points(points));
    layers
}

fn with_rest_points_note(population: &Population, caption: &str) -> String {
    let note = if population.mutation.is_some() {
        " The rest points are those without mutation."
    } else {
        ""
    };
    format!("{caption}{note}")
}

fn simplex(population: &Population, record: &Record, game: &Game) -> Result<Figure> {
    const GRID: u32 = 14;
    let place = |shares: &[f64]| ternary([shares[0], shares[1], shares[2]]);
    let grid =
        (1..GRID).flat_map(|a| (1..GRID - a).map(move |b| [a, b, GRID - a - b].map(f64::from)));
    let grid: Vec<Simplex> = grid.map(Simplex::from_weights).collect::<Result<_, _>>()?;
    let moves = movements(population, &grid)?;
    let moves: Vec<[Point; 2]> = grid
        .iter()
        .zip(moves)
        .filter_map(|(point, step)| Some([place(point), place(&step?)]))
        .collect();
    let path: Vec<Point> = record.frequencies().map(place).collect();
    let panel = Panel::in_frame(Frame::Ternary([0, 1, 2].map(|own| population.names.get(own))))
        .layer(flow::arrows(&moves, 1.0 / f64::from(GRID)))
        .layer(Mark::Text { at: path[0], text: "start".into() })
        .layer(Mark::Line(path))
        .layers(rest_points(game, place));
    let caption =
        "The line is the population's path. Arrows show where a population would go, and how fast.";
    Ok(Figure::new("The flow on the simplex", [panel])
        .caption(with_rest_points_note(population, caption)))
}

fn line(population: &Population, game: &Game, fates: Option<&Fates>) -> Result<Figure> {
    let grid = (0..=200).map(|step| Simplex::from_weights([step, 200 - step].map(f64::from)));
    let grid: Vec<Simplex> = grid.collect::<Result<_, _>>()?;
    let moves = grid.iter().zip(movements(population, &grid)?);
    let curve =
        moves.map(|(point, step)| [point[0], step.map_or(f64::NAN, |step| step[0])]).collect();
    let x = frequency_axis(format!("frequency of {}", population.names.get(0)));
    let mut panel = Panel::new(x.clone(), Axis::linear("its rate of change"))
        .layer(Mark::Horizontal(0.0).coloured(Colour::Muted))
        .layer(Mark::Line(curve).of_type(0))
        .layers(rest_points(game, |shares| [shares[0], 0.0]));
    let caption = "The type spreads where the curve is above zero, and declines where it is below.";
    let mut panels = Vec::new();
    if let Some(changes) = finite_gradient(population) {
        panel = panel.titled("An infinite population");
        let size = (changes.len() - 1) as f64;
        let curve =
            changes.iter().enumerate().map(|(count, &change)| [count as f64 / size, change]);
        let finite = Panel::new(x.clone(), Axis::linear("its change in a generation"))
            .titled(format!("{size} individuals, without mutation"))
            .layer(Mark::Horizontal(0.0).coloured(Colour::Muted));
        panels.push(finite.layer(Mark::Line(curve.collect()).of_type(0)));
    }
    if let Some(long_run) = fates.and_then(|fates| fates.stationary.as_ref()) {
        let size = f64::from(long_run.counts[0][0]);
        let top = |(counts, &share): (&Vec<u32>, &f64)| [f64::from(counts[0]) / size, share];
        let tops =
            long_run.counts.iter().zip(long_run.probabilities.iter()).rev().map(top).collect();
        let stationary = Panel::new(x, Axis::new("share of time", Scale::Percent))
            .titled("The stationary distribution");
        panels.push(stationary.layer(Mark::Bars { tops, width: 1.0 / size }.of_type(0)));
    }
    Ok(Figure::new("The gradient of selection", [panel].into_iter().chain(panels))
        .caption(with_rest_points_note(population, caption)))
}

/// Nothing where it is that of an infinite population, or as good as that.
fn finite_gradient(population: &Population) -> Option<Vec<f64>> {
    const MOST_INDIVIDUALS: usize = 100_000;
    let is_own = population.drift_section().ok()?.size <= MOST_INDIVIDUALS
        && !super::game::takes_steps(population);
    is_own.then(|| population.finite(None).ok()?.selection_gradient(0, 1).ok())?
}
