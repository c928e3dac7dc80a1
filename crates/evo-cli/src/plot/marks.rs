//! How each mark is drawn.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::extent::contour;
use super::palette::{OTHER, Palette};
use super::pen::{INK, PAPER, Path, faded};
use super::ruler::Plane;
use super::scene::{Scene, Shown};
use super::text::{Anchor, LABEL};
use super::thin::{self, Strip};
use super::{Mark, Point, tiles};

/// How far a mark on the edge of its panel may stand out.
const OVERHANG: f64 = 5.0;

/// Draws a scene's marks with about `budget` points in all.
pub fn draw(scene: &Scene, plane: &Plane, palette: &Palette, budget: usize) -> Markup {
    let large = scene.layers.iter().filter(|shown| is_large(&shown.mark)).count();
    let painter = Painter { plane, palette, most: (budget / large.max(1)).max(40) };
    let has_dots = |mark: &Mark| matches!(mark, Mark::Points(_) | Mark::Rings(_));
    let view = plane.area.inset(if scene.has(has_dots) { -OVERHANG } else { -1.0 });
    view.clip(html! { @for shown in &scene.layers { (painter.draw(shown)) } })
}

fn is_large(mark: &Mark) -> bool {
    match mark {
        Mark::Line(points) | Mark::Dashed(points) | Mark::Points(points) => points.len() > 40,
        Mark::Ellipse { .. } | Mark::Vertical(_) | Mark::Horizontal(_) | Mark::Text { .. } => false,
        _ => true,
    }
}

struct Painter<'a> {
    plane: &'a Plane<'a>,
    palette: &'a Palette,
    /// The points that one mark may take.
    most: usize,
}

impl Painter<'_> {
    fn draw(&self, shown: &Shown) -> Markup {
        let (Plane { area, x, y }, colour) = (self.plane, shown.colour);
        match &*shown.mark {
            Mark::Line(points) if shown.alike > 8 => {
                faded(0.45, self.line(points).stroke(colour, 0.9))
            }
            Mark::Line(points) if points.len() > 400 => self.line(points).stroke(colour, 1.2),
            Mark::Line(points) => self.line(points).stroke(colour, 1.8),
            Mark::Dashed(points) => self.line(points).dash(colour, 1.4),
            Mark::Points(points) => self.dots(points.iter().map(|&point| (point, colour))),
            Mark::TypedPoints { points, types } => {
                let colours = types.iter().map(|&index| self.palette.of_type(index));
                self.dots(points.iter().copied().zip(colours))
            }
            Mark::Rings(points) => {
                let kept = thin::evenly(points, self.most / 2);
                rings(&Path::dots(kept.map(|&point| self.plane.place(point))), colour)
            }
            Mark::Band(band) => faded(0.22, self.band(band).fill(colour)),
            Mark::Stack { x, shares } => self.stack(x, shares),
            Mark::Bars { tops, width } => {
                let is_backdrop = matches!(shown.layer.mark, Mark::Histogram(_));
                let opacity = if is_backdrop && colour == INK {
                    0.2
                } else if is_backdrop {
                    0.45
                } else {
                    0.85
                };
                faded(opacity, self.bars(tops, *width).fill(colour))
            }
            Mark::Intervals(rows) => self.intervals(rows, colour),
            Mark::Ellipse { mean, covariance, weight } => {
                let path =
                    Path::polygon(contour(*mean, *covariance).map(|at| self.plane.place(at)));
                let weight = if *weight > 0.0 { weight.min(1.0) } else { 0.0 };
                html! {
                    (faded(0.6 * weight, path.fill(colour)))
                    (faded(0.35 + 0.65 * weight.sqrt(), path.stroke(colour, 1.0 + weight.sqrt())))
                }
            }
            Mark::Arrows(arrows) => {
                let arrow = |ends: &[Point; 2]| {
                    let [from, to] = ends.map(|end| self.plane.place(end));
                    Path::arrow(
                        from,
                        to,
                        (0.45 * (to[0] - from[0]).hypot(to[1] - from[1])).min(6.0),
                    )
                };
                thin::evenly(arrows, self.most / 5).map(arrow).collect::<Path>().stroke(colour, 1.1)
            }
            Mark::Vertical(at) => {
                Path::line([area.y, area.bottom()].map(|y| [x.place(*at), y])).dash(colour, 1.1)
            }
            Mark::Horizontal(at) => {
                Path::line([area.x, area.right()].map(|x| [x, y.place(*at)])).dash(colour, 1.1)
            }
            Mark::Text { at, text } => self.text(*at, text),
            Mark::Tiles(parts) => tiles::draw(parts, *area, self.palette, self.most),
            // The scene has made bars of it.
            Mark::Histogram(_) => html! {},
        }
    }

    fn line(&self, points: &[Point]) -> Path {
        let placed = points.iter().map(|&point| self.plane.place(point)).collect();
        Path::line(thin::line(placed, self.plane.area, self.most))
    }

    /// Where dots stand for many points, the more crowded are darker.
    fn dots(&self, points: impl Iterator<Item = (Point, &'static str)>) -> Markup {
        const SHADES: f64 = 5.0;
        let area = self.plane.area;
        let points: Vec<_> = points.map(|(at, colour)| (self.plane.place(at), colour)).collect();
        let (dots, cell) = thin::dots(&points, area.inset(-OVERHANG), self.most);
        let room = (area.width * area.height / points.len() as f64).sqrt();
        let size = (0.55 * room.powf(0.62)).clamp(2.4, if points.len() < 9 { 8.0 } else { 5.5 });
        let crowd = dots.iter().map(|dot| dot.points).max().unwrap_or(1) as f64;
        let mut paths: BTreeMap<_, Vec<Point>> = BTreeMap::new();
        for dot in dots {
            let shade = if crowd > 1.0 { (dot.points as f64).log(crowd) } else { 0.8 };
            let key = (dot.colour != OTHER, (shade * SHADES).round() as u8, dot.colour);
            paths.entry(key).or_default().push(dot.at);
        }
        html! {
            @for ((_, shade, colour), points) in paths {
                @let path = Path::dots(points).stroke(colour, size.max(1.25 * cell));
                (faded(0.4 + 0.6 * f64::from(shade) / SHADES, path))
            }
        }
    }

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
            return Path::polygon(wide(1, [-3.0, 3.0]).chain(wide(2, [3.0, -3.0])));
        }
        Path::polygon(edge(1).chain(edge(2).rev()))
    }

    fn band(&self, band: &[[f64; 3]]) -> Path {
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
    fn stack(&self, x: &[f64], shares: &[Vec<f64>]) -> Markup {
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

    fn bars(&self, tops: &[Point], width: f64) -> Path {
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
    fn intervals(&self, rows: &[[f64; 3]], colour: &'static str) -> Markup {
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

    /// A label above its point, moved as little as keeps it in the panel.
    fn text(&self, at: Point, text: &str) -> Markup {
        let (area, [x, y]) = (self.plane.area, self.plane.place(at));
        let text = LABEL.fit(text, area.width);
        let half = LABEL.width(&text) / 2.0;
        let at = [x.max(area.x + half).min(area.right() - half), (y - 11.0).max(area.y + 8.0)];
        html! { @if area.inset(-1.0).contains([x, y]) { (LABEL.write(&text, at, Anchor::Middle)) } }
    }
}

pub fn rings(dots: &Path, colour: &str) -> Markup {
    html! { (dots.stroke(colour, 9.0)) (dots.stroke(PAPER, 5.6)) }
}

/// The least and the greatest, or NaN where there is neither.
fn hull(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::NAN; 2], |[low, high], value| [low.min(value), high.max(value)])
}
