//! Where a game takes its populations: arrows and rest points.

use evo_report::plot::{Axis, Colour, Layer, Mark, Point, Scale};
use evo_selection::Stability;

pub fn frequency_axis(title: impl Into<String>) -> Axis {
    Axis::new(title, Scale::Percent).range(0.0, 1.0)
}

/// Takes places that are `spacing` apart, each with its movement.
pub fn arrows(moves: &[[Point; 2]], spacing: f64) -> Layer {
    let speed = |[_, step]: &[Point; 2]| step[0].hypot(step[1]);
    let fastest = moves.iter().map(speed).fold(0.0, f64::max);
    let arrows = moves.iter().filter(|arrow| speed(arrow) > 1e-9 * fastest).map(|arrow| {
        // The square root keeps slow arrows visible.
        let (half, [at, step]) = (0.4 * spacing / (speed(arrow) * fastest).sqrt(), arrow);
        [-half, half].map(|side| [at[0] + side * step[0], at[1] + side * step[1]])
    });
    Mark::Arrows(arrows.collect()).coloured(Colour::Muted)
}

pub fn rest_points(points: impl Iterator<Item = (Point, Option<Stability>)>) -> Vec<Layer> {
    let (stable, others): (Vec<_>, Vec<_>) =
        points.partition(|point| point.1 == Some(Stability::Stable));
    let layer = |points: Vec<(Point, _)>, mark: fn(Vec<Point>) -> Mark, label| {
        let places: Vec<Point> = points.into_iter().map(|point| point.0).collect();
        (!places.is_empty()).then(|| Layer::from(mark(places)).labelled(label))
    };
    let layers = [
        layer(stable, Mark::Points, "stable rest point"),
        layer(others, Mark::Rings, "rest point, not stable"),
    ];
    layers.into_iter().flatten().collect()
}
