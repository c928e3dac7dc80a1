//! The pictures of two populations: their course, their flow on the square, and their invasions.

use evo_report::Report;
use evo_report::plot::{Axis, COLOURS, Figure, Mark, Panel, Point, Scale};
use evo_selection::Simplex;
use itertools::Itertools;

use super::scenario::Scenario;
use super::{Game, Run, fates};
use crate::charts::flow::{arrows, frequency_axis, rest_points};
use crate::charts::invasions;

pub fn add<'a>(run: &'a Run, mut report: Report<'a>) -> Report<'a> {
    let types = run.scenario.game.types();
    if let Some(game) = run.game.as_ref().filter(|_| types == [2; 2]) {
        report = report.figure(|| Ok(square(run, game)));
    }
    report = report.figure(|| Ok(course(run)));
    if !run.fates.invasions.is_empty() && types[0] * types[1] <= invasions::MOST_STATES {
        let shares = run.fates.rare_mutation.as_deref();
        report = report.figure(move || {
            Ok(invasions::figure(&fates::states(&run.scenario), shares, &run.fates.invasions))
        });
    }
    report
}

fn course(run: &Run) -> Figure {
    let scenario = &run.scenario;
    let panel = |own: usize| {
        let time =
            scenario.span.map_or(Axis::new("generation", Scale::Whole), |_| Axis::linear("time"));
        let layers = |(index, name): (usize, &String)| {
            let band = run.rows.iter().filter_map(|row| {
                let quantiles = &row.censuses.as_ref()?[own].quantiles;
                Some([row.time, quantiles[0][index], quantiles[2][index]])
            });
            let line = run.rows.iter().map(|row| [row.time, row.frequencies[own][index]]);
            let colour = (own * scenario.types[0].len() + index) % COLOURS;
            [
                Mark::Band(band.collect()).of_type(colour),
                Mark::Line(line.collect()).of_type(colour).labelled(name),
            ]
        };
        let shown = scenario.types[own].iter().enumerate().take(COLOURS);
        Panel::new(time, frequency_axis("frequency"))
            .titled(&scenario.names[own])
            .layers(shown.flat_map(layers))
    };
    let bands =
        "A line is the mean over the replicates, and its band holds the middle 95% of them.";
    Figure::new("Frequencies", [0, 1].map(panel)).caption(if scenario.drift.is_some() {
        bands
    } else {
        ""
    })
}

/// How infinite populations move from these frequencies of their first types, unless fitness allows no generation.
fn movement(scenario: &Scenario, at: Point) -> Option<Point> {
    let [first, second] = at.map(|share| Simplex::from_weights([share, 1.0 - share]));
    let start = [first.ok()?, second.ok()?];
    if !scenario.takes_steps() {
        return Some(scenario.game.velocity(&start).ok()?.map(|changes| changes[0]));
    }
    let mut populations = start.each_ref().map(Simplex::to_log);
    scenario.game.step(&mut populations).ok()?;
    Some([0, 1].map(|own| populations[own][0].exp() - at[own]))
}

fn square(run: &Run, game: &Game) -> Figure {
    const GRID: u32 = 14;
    let scenario = &run.scenario;
    let places = || (0..GRID).map(|step| (f64::from(step) + 0.5) / f64::from(GRID));
    let grid = places().cartesian_product(places()).map(Point::from);
    let moves: Vec<[Point; 2]> =
        grid.filter_map(|at| Some([at, movement(scenario, at)?])).collect();
    let path: Vec<Point> =
        run.rows.iter().map(|row| row.frequencies.each_ref().map(|shares| shares[0])).collect();
    let points = game.rest_points.iter().map(|point| {
        (point.frequencies.each_ref().map(|shares| shares[0]), point.verdict.stability)
    });
    let [x, y] = [0, 1].map(|own| {
        frequency_axis(format!("{}: frequency of {}", scenario.names[own], scenario.types[own][0]))
    });
    let panel = Panel::new(x, y)
        .layer(arrows(&moves, 1.0 / f64::from(GRID)))
        .layer(Mark::Text { at: path[0], text: "start".into() })
        .layer(Mark::Line(path))
        .layers(rest_points(points));
    let note = if scenario.game.mutation() == [0.0; 2] {
        ""
    } else {
        " The rest points are those without mutation."
    };
    Figure::new("The flow of two populations", [panel])
        .caption(format!("The line is the populations' path. Arrows are the gradient of selection: where they would go, and how fast.{note}"))
}
