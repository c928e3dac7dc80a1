//! Parts of figures that run over the generations.

use crate::plot::{Axis, Mark, Panel, Point, Scale};

pub fn over_generations(y: Axis) -> Panel {
    Panel::new(Axis::new("generation", Scale::Whole), y)
}

pub fn points(generations: &[usize], values: impl IntoIterator<Item = f64>) -> Vec<Point> {
    generations.iter().zip(values).map(|(&generation, value)| [generation as f64, value]).collect()
}

pub fn band(generations: &[usize], intervals: impl IntoIterator<Item = [f64; 2]>) -> Mark {
    let slice = |(&generation, [low, high]): (&usize, [f64; 2])| [generation as f64, low, high];
    Mark::Band(generations.iter().zip(intervals).map(slice).collect())
}

pub fn stacked(title: &str, generations: &[usize], populations: &[impl AsRef<[f64]>]) -> Panel {
    let types = populations.first().map_or(0, |first| first.as_ref().len());
    let of_type = |index: usize| populations.iter().map(|shares| shares.as_ref()[index]).collect();
    let x = generations.iter().map(|&generation| generation as f64).collect();
    let stack = Mark::Stack { x, shares: (0..types).map(of_type).collect() };
    over_generations(Axis::new("frequency", Scale::Percent)).titled(title).layer(stack)
}
