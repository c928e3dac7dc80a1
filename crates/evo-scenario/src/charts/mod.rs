//! The parts of figures that several kinds of scenario share.

pub mod flow;
pub mod graphs;
pub mod invasions;
mod leaders;
mod niches;

pub use leaders::Leaders;
pub use niches::{Course, Moment, snapshot_places};

use evo_report::plot::{Axis, Mark, Panel, Point, Scale};

pub fn points(generations: &[usize], values: impl IntoIterator<Item = f64>) -> Vec<Point> {
    generations.iter().zip(values).map(|(&generation, value)| [generation as f64, value]).collect()
}

pub fn band(generations: &[usize], intervals: impl IntoIterator<Item = [f64; 2]>) -> Mark {
    let slice = |(&generation, [low, high]): (&usize, [f64; 2])| [generation as f64, low, high];
    Mark::Band(generations.iter().zip(intervals).map(slice).collect())
}

pub fn stacked<'a>(
    title: &str,
    generations: &[usize],
    shown: &Leaders,
    population: impl Fn(usize) -> &'a [f64],
) -> Panel {
    let x: Vec<f64> = generations.iter().map(|&generation| generation as f64).collect();
    let panel = Panel::over_generations(Axis::new("frequency", Scale::Percent));
    panel.titled(title).layer(shown.stack(&x, population))
}
