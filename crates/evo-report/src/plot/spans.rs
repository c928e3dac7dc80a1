//! The marks that reach from one value to another: bands, stacks, bars and intervals.

use maud::{Markup, html};

use super::Point;
use super::marks::Painter;
use super::palette::OTHER;
use super::pen::{Path, faded};
use super::ruler::Plane;
use super::thin::{self, Strip};

impl Painter<'_> {
    fn strips(&self, xs: impl ExactSizeIterator<Item = f64>, most: usize) -> Vec<Vec<Strip>> {
        let Plane { area, x, .. } = self.plane;
        thin::strips(xs.map(|at| x.place(at)), [area.x, area.width], most.clamp(20, 1000))
    }

    /// The area between a lower and an upper value along x.
    fn ribbon(&self, spans: &[[f64; 3]]) -> Path {
        let edge =
            |side: usize| spans.iter().map(move |span| self.plane.place([span[0], span[side]]));
        if let [_] = spans {
            let wide =
                |side, by: [f64; 2]| edge(side).flat_map(move |[x, y]| by.map(|by| [x + by, y]));
            return Path::polygon(wide(1, [-1.5, 1.5]).chain(wide(2, [1.5, -1.5])));
        }
        Path::polygon(edge(1).chain(edge(2).rev()))
    }

    pub fn band(&self, band: &[[f64; 3]]) -> Path {
        let xs = band
            .iter()
            .map(|&[x, low, high]| if low.is_nan() || high.is_nan() { f64::NAN } else { x });
        let span = |strip: &Strip| {
            let [low, high] = hull(strip.rows.iter().flat_map(|&row| [band[row][1], band[row][2]]));
            [band[strip.rows[0]][0], low, high]
        };
        let ribbon = |run: &Vec<Strip>| self.ribbon(&run.iter().map(span).collect::<Vec<_>>());
        self.strips(xs, self.most / 2).iter().map(ribbon).collect()
    }

    /// A strip shows the mean of its rows, so that each type keeps its area.
    pub fn stack(&self, x: &[f64], shares: &[Vec<f64>]) -> Markup {
        let colour = |index: &usize| self.palette.of_type(*index);
        let mut order: Vec<usize> = (0..shares.len()).collect();
        order.sort_by_key(|index| colour(index) == OTHER);
        let bands: Vec<&[usize]> = order.chunk_by(|a, b| colour(a) == colour(b)).collect();
        let mut runs: Vec<(Vec<Strip>, Vec<[f64; 3]>)> = Vec::new();
        for run in self.strips(x.iter().copied(), self.most / (2 * bands.len()).max(1)) {
            let mut spans: Vec<_> = run.iter().map(|strip| [x[strip.rows[0]], 0.0, 0.0]).collect();
            if let (Some(span), Some(&row)) =
                (spans.last_mut(), run.last().and_then(|strip| strip.rows.last()))
            {
                span[0] = x[row];
            }
            runs.push((run, spans));
        }
        let mut raise = |band: &[usize]| -> Path {
            let ribbon = |(run, spans): &mut (Vec<Strip>, Vec<[f64; 3]>)| {
                for (Strip { rows, .. }, span) in run.iter().zip(spans.iter_mut()) {
                    let cells = band.iter().flat_map(|&index| {
                        rows.iter().filter_map(move |&row| shares[index].get(row))
                    });
                    let mean = cells.map(|share| share.max(0.0)).sum::<f64>() / rows.len() as f64;
                    *span = [span[0], span[2], span[2] + mean];
                }
                self.ribbon(spans)
            };
            runs.iter_mut().map(ribbon).collect()
        };
        faded(0.88, html! { @for band in bands { (raise(band).fill(colour(&band[0]))) } })
    }

    pub fn bars(&self, tops: &[Point], width: f64) -> Path {
        let Plane { x, y, .. } = self.plane;
        let bar = |strip: &Strip| {
            let tops = strip.rows.iter().map(|&row| tops[row]);
            let [left, right] = hull(tops.clone().map(|top| top[0]));
            let [left, right] = [x.place(left - width / 2.0), x.place(right + width / 2.0)];
            let [low, high] = hull(tops.map(|top| top[1]).chain([0.0])).map(|end| y.place(end));
            let right = if right - left > 4.0 { right - 0.8 } else { right.max(left + 1.0) };
            Path::polygon([[left, low], [left, high], [right, high], [right, low]])
        };
        self.strips(tops.iter().map(|top| top[0]), self.most / 4)
            .iter()
            .flatten()
            .map(bar)
            .collect()
    }

    /// An open end is an arrow to the edge.
    pub fn intervals(&self, rows: &[[f64; 3]], colour: &'static str) -> Markup {
        let Plane { area, x, y } = self.plane;
        let heights = (0..rows.len()).map(|row| y.place(row as f64));
        let whisker = |strip: &Strip| {
            let ends = hull(strip.rows.iter().flat_map(|&row| [rows[row][0], rows[row][2]]));
            let height = y.place(strip.rows[0] as f64);
            let seen = ends.map(|end| [x.place(end).clamp(area.x, area.right()), height]);
            let open = (0..2).filter(|&end| !area.contains([x.place(ends[end]), height]));
            let heads = open.map(|end| Path::arrow(seen[1 - end], seen[end], 7.0));
            heads.chain([Path::line(seen)]).collect::<Path>()
        };
        let strips = thin::strips(heights, [area.y, area.height], (self.most / 4).min(500));
        let whiskers: Path = strips.iter().flatten().map(whisker).collect();
        let estimates = rows.iter().enumerate().map(|(row, values)| [values[1], row as f64]);
        html! {
            @if area.height / rows.len() as f64 >= 10.0 {
                (whiskers.stroke(colour, 1.8))
                (Path::dots(estimates.map(|at| self.plane.place(at))).stroke(colour, 7.5))
            } @else {
                (faded(0.25, whiskers.stroke(colour, 1.0)))
                (self.dots(estimates.map(|at| (at, colour))))
            }
        }
    }
}

/// The least and the greatest, or NaN where there is neither.
fn hull(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::NAN; 2], |[low, high], value| [low.min(value), high.max(value)])
}
