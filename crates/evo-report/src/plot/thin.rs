//! Fewer points with the same look. All of it works in pixels, and keeps the extremes.

use std::collections::{BTreeMap, HashSet};

use super::Point;
use super::pen::Area;

const GAP: Point = [f64::NAN; 2];

/// The rows that fall in one strip of the picture.
pub struct Strip {
    pub rows: Vec<usize>,
    follows_gap: bool,
}

/// Sorts positions along `length` pixels into about `most` strips, in runs that a NaN has parted.
pub fn strips(
    positions: impl ExactSizeIterator<Item = f64>,
    [start, length]: [f64; 2],
    most: usize,
) -> Vec<Vec<Strip>> {
    let width = if positions.len() <= most { 0.1 } else { (length / most as f64).max(1.0) };
    let (mut strips, mut follows_gap) = (BTreeMap::new(), false);
    for (row, position) in positions.enumerate() {
        if !position.is_nan() {
            let key = ((position - start).clamp(-9.0, length + 9.0) / width).floor() as i64;
            strips.entry(key).or_insert(Strip { rows: Vec::new(), follows_gap }).rows.push(row);
        }
        follows_gap = position.is_nan();
    }
    let mut runs: Vec<Vec<Strip>> = Vec::new();
    for strip in strips.into_values() {
        match runs.last_mut() {
            Some(run) if !strip.follows_gap => run.push(strip),
            _ => runs.push(vec![strip]),
        }
    }
    runs
}

/// A line of about `most` points, with NaN at its gaps.
pub fn line(points: Vec<Point>, area: Area, most: usize) -> Vec<Point> {
    if points.len() <= most.min(1000) {
        return points;
    }
    let xs = points.iter().map(|&[x, y]| if y.is_nan() { y } else { x });
    if !xs.clone().filter(|x| !x.is_nan()).is_sorted() {
        let cells = std::iter::successors(Some(1.0), |cell| Some(cell * 1.5));
        return cells.filter_map(|cell| orbit(&points, cell, most)).next().unwrap_or_default();
    }
    let mut kept = Vec::new();
    for run in strips(xs, [area.x, area.width], most.min(4000) / 4) {
        for Strip { rows, .. } in run {
            let height = |a: &&usize, b: &&usize| points[**a][1].total_cmp(&points[**b][1]);
            let ends = [rows.first(), rows.iter().min_by(height), rows.iter().max_by(height)];
            let mut ends: Vec<usize> =
                ends.into_iter().chain([rows.last()]).flatten().copied().collect();
            ends.sort_unstable();
            ends.dedup();
            kept.extend(ends.into_iter().map(|row| points[row]));
        }
        kept.push(GAP);
    }
    kept
}

/// A line that turns back, with each passage from one cell to another drawn once.
fn orbit(points: &[Point], cell: f64, most: usize) -> Option<Vec<Point>> {
    let cell_of = |point: Point| point.map(|pixels| (pixels / cell) as i64);
    let (mut kept, mut drawn, mut last) = (Vec::new(), HashSet::new(), None);
    for &point in points {
        if point.iter().any(|pixels| pixels.is_nan()) {
            last = None;
            continue;
        }
        let from = *last.get_or_insert(point);
        if cell_of(from) == cell_of(point) {
            continue;
        }
        if drawn.insert([cell_of(from), cell_of(point)]) {
            if kept.last() != Some(&from) {
                kept.extend([GAP, from]);
            }
            kept.push(point);
        }
        if kept.len() > most {
            return None;
        }
        last = Some(point);
    }
    Some(kept)
}

/// Points with their colours. There may be millions, so they are read again and never copied.
pub trait Points: ExactSizeIterator<Item = (Point, &'static str)> + Clone {}

impl<T: ExactSizeIterator<Item = (Point, &'static str)> + Clone> Points for T {}

/// One dot that stands for all the points near it, in the colour of most of them.
#[derive(Clone, Copy)]
pub struct Dot {
    pub at: Point,
    pub colour: &'static str,
    pub points: usize,
    lead: usize,
}

/// At most `most` dots, and the side of the cell that each stands for. A lone point keeps its dot.
pub fn dots(points: impl Points, area: Area, most: usize) -> (Vec<Dot>, f64) {
    let seen = points.clone().filter(|(at, _)| area.contains(*at));
    if points.len() <= most {
        return (seen.map(Dot::lone).collect(), 0.0);
    }
    let (mut cell, most) = (2.0, most.max(1));
    let mut dots = gather(seen.clone(), area, cell);
    while dots.len() > most {
        // The dots are far fewer than the points, and show almost as well how large a cell has to be.
        let mut count = dots.len();
        while count > most - most / 16 {
            cell *= (count as f64 / most as f64).sqrt().max(1.1);
            count = gather(dots.iter().map(|dot| (dot.at, dot.colour)), area, cell).len();
        }
        dots = gather(seen.clone(), area, cell);
    }
    // Crowded dots sit at the centres of their cells, so that they cover them evenly.
    for dot in dots.iter_mut().filter(|dot| dot.points > 3) {
        let centre = |at: f64, from: f64| from + (((at - from) / cell).floor() + 0.5) * cell;
        dot.at = [centre(dot.at[0], area.x), centre(dot.at[1], area.y)];
    }
    (dots, cell)
}

/// A dot for each square cell that holds any of the points.
fn gather(points: impl Iterator<Item = (Point, &'static str)>, area: Area, cell: f64) -> Vec<Dot> {
    let [across, down] = [area.width, area.height].map(|length| (length / cell) as usize + 1);
    let mut cells: Vec<Option<Dot>> = vec![None; across * down];
    points.for_each(|point @ ([x, y], colour)| {
        let [column, row] = [x - area.x, y - area.y].map(|pixels| (pixels / cell) as u32 as usize);
        match &mut cells[row.min(down - 1) * across + column.min(across - 1)] {
            Some(dot) => dot.vote(colour),
            empty => *empty = Some(Dot::lone(point)),
        }
    });
    cells.into_iter().flatten().collect()
}

impl Dot {
    fn lone((at, colour): (Point, &'static str)) -> Self {
        Self { at, colour, points: 1, lead: 1 }
    }

    /// Boyer and Moore's majority vote.
    fn vote(&mut self, colour: &'static str) {
        self.points += 1;
        if self.lead == 0 {
            self.colour = colour;
        }
        let is_same = std::ptr::eq(self.colour, colour) || self.colour == colour;
        self.lead = if is_same { self.lead + 1 } else { self.lead - 1 };
    }
}

/// At most `most` of these, evenly spaced, with the first and the last.
pub fn evenly<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    let kept = items.len().min(most.max(2));
    (0..kept).map(move |index| &items[index * (items.len() - 1) / (kept - 1).max(1)])
}
