//! The pictures of a run: stacked frequencies, bands of drift, and a game's flow.

use evo_report::Report;
use evo_report::plot::{Axis, Colour, Figure, Frame, Layer, Mark, Panel, Point, Scale, ternary};
use evo_selection::{Replicator, Simplex, Stability};
use evo_text::Result;

use super::game::Game;
use super::niches;
use super::record::{Record, time_name};
use super::scenario::{Dynamics, Population};
use crate::charts::Leaders;

/// Adds every picture that applies, with the one that fits best first.
pub fn add<'a>(
    population: &'a Population,
    record: &'a Record,
    game: Option<&'a Game>,
    shown: Leaders,
    mut report: Report<'a>,
) -> Report<'a> {
    let types = population.names.len();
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
    if let Some(game) = game.filter(|_| types == 2) {
        report = report.figure(|| line(population, game));
    }
    report.figure(|| Ok(growth(population, record)))
}

fn over_time(population: &Population, y: Axis) -> Panel {
    let name = time_name(population);
    Panel::new(Axis::new(name, if name == "time" { Scale::Linear } else { Scale::Whole }), y)
}

fn frequency_axis(title: impl Into<String>) -> Axis {
    Axis::new(title, Scale::Percent).range(0.0, 1.0)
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
    let points = |stable: bool| -> Vec<Point> {
        let chosen = game
            .rest_points
            .iter()
            .filter(|point| (point.stability == Some(Stability::Stable)) == stable);
        chosen.map(|point| place(&point.frequencies)).collect()
    };
    let mut layers: Vec<Layer> = Vec::new();
    for set in &game.continua {
        let outline = set.corners.iter().chain(&set.corners[..1]);
        layers.push(Mark::Dashed(outline.map(|corner| place(corner)).collect()).into());
    }
    let (stable, others) = (points(true), points(false));
    layers.extend(
        (!stable.is_empty())
            .then(|| Layer::from(Mark::Points(stable)).labelled("stable rest point")),
    );
    layers.extend(
        (!others.is_empty())
            .then(|| Layer::from(Mark::Rings(others)).labelled("rest point, not stable")),
    );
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
    let speed = |[_, step]: &[Point; 2]| step[0].hypot(step[1]);
    let fastest = moves.iter().map(speed).fold(0.0, f64::max);
    let arrows = moves.iter().filter(|arrow| speed(arrow) > 1e-9 * fastest).map(|arrow| {
        // The square root keeps slow arrows visible.
        let (half, [at, step]) = (0.4 / f64::from(GRID) / (speed(arrow) * fastest).sqrt(), arrow);
        [-half, half].map(|side| [at[0] + side * step[0], at[1] + side * step[1]])
    });
    let path: Vec<Point> = record.frequencies().map(place).collect();
    let panel = Panel::in_frame(Frame::Ternary([0, 1, 2].map(|own| population.names.get(own))))
        .layer(Mark::Arrows(arrows.collect()).coloured(Colour::Muted))
        .layer(Mark::Text { at: path[0], text: "start".into() })
        .layer(Mark::Line(path))
        .layers(rest_points(game, place));
    let caption =
        "The line is the population's path. Arrows show where a population would go, and how fast.";
    Ok(Figure::new("The flow on the simplex", [panel])
        .caption(with_rest_points_note(population, caption)))
}

fn line(population: &Population, game: &Game) -> Result<Figure> {
    let grid = (0..=200).map(|step| Simplex::from_weights([step, 200 - step].map(f64::from)));
    let grid: Vec<Simplex> = grid.collect::<Result<_, _>>()?;
    let moves = grid.iter().zip(movements(population, &grid)?);
    let curve =
        moves.map(|(point, step)| [point[0], step.map_or(f64::NAN, |step| step[0])]).collect();
    let x = frequency_axis(format!("frequency of {}", population.names.get(0)));
    let panel = Panel::new(x, Axis::linear("its rate of change"))
        .layer(Mark::Horizontal(0.0).coloured(Colour::Muted))
        .layer(Mark::Line(curve).of_type(0))
        .layers(rest_points(game, |shares| [shares[0], 0.0]));
    let caption = "The type spreads where the curve is above zero, and declines where it is below.";
    Ok(Figure::new("The gradient of selection", [panel])
        .caption(with_rest_points_note(population, caption)))
}
