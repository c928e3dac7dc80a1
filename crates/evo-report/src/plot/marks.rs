//! How each mark is drawn.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::extent::contour;
use super::palette::{OTHER, Palette};
use super::pen::{INK, MUTED, PAPER, Path, SOFT, faded};
use super::ruler::Plane;
use super::scene::{Scene, Shown};
use super::text::{Anchor, LABEL};
use super::{Mark, Point, thin, tiles};

/// How far a mark on the edge of its panel may stand out.
const OVERHANG: f64 = 5.0;

/// Draws a scene's marks with about `budget` points in all.
pub fn draw(scene: &Scene, plane: &Plane, palette: &Palette, budget: usize) -> Markup {
    let large = scene.layers.iter().filter(|shown| is_large(&shown.mark)).count();
    let is_crowded = scene.has(|mark| match mark {
        Mark::Points(points) | Mark::TypedPoints { points, .. } => points.len() > 2000,
        _ => false,
    });
    let painter = Painter { plane, palette, most: (budget / large.max(1)).max(40), is_crowded };
    let has_dots = |mark: &Mark| matches!(mark, Mark::Points(_) | Mark::Rings(_));
    let view = plane.area.inset(if scene.has(has_dots) { -OVERHANG } else { -1.0 });
    view.clip(html! {
        @for shown in &scene.layers { (painter.backdrop(shown)) }
        @for shown in &scene.layers { (painter.draw(shown)) }
    })
}

fn is_large(mark: &Mark) -> bool {
    match mark {
        Mark::Line(points) | Mark::Dashed(points) | Mark::Points(points) => points.len() > 40,
        Mark::Ellipse { .. } | Mark::Vertical(_) | Mark::Horizontal(_) | Mark::Text { .. } => false,
        _ => true,
    }
}

pub struct Painter<'a> {
    pub plane: &'a Plane<'a>,
    pub palette: &'a Palette,
    /// The points that one mark may take.
    pub most: usize,
    /// Whether so many points lie behind an outline that it needs a white edge.
    is_crowded: bool,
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
            Mark::Points(points) => {
                // Dots are translucent, and would be too pale.
                let colour = if colour == MUTED && points.len() <= 2000 { SOFT } else { colour };
                self.dots(points.iter().map(|&point| (point, colour)))
            }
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
                let (path, strength) = (self.ellipse(*mean, *covariance), shade(*weight).sqrt());
                html! {
                    @if self.is_crowded { (path.stroke(PAPER, 3.0 + strength)) }
                    (faded(0.35 + 0.65 * strength, path.stroke(colour, 1.0 + strength)))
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
            Mark::Heat(heat) => heat.draw(self.plane, self.most),
            // The scene has made bars of it.
            Mark::Histogram(_) => html! {},
        }
    }

    /// What a mark draws behind all the others.
    fn backdrop(&self, shown: &Shown) -> Markup {
        html! {
            @if let Mark::Ellipse { mean, covariance, weight } = *shown.mark {
                (faded(0.6 * shade(weight), self.ellipse(mean, covariance).fill(shown.colour)))
            }
        }
    }

    fn ellipse(&self, mean: Point, covariance: [[f64; 2]; 2]) -> Path {
        Path::polygon(contour(mean, covariance).map(|at| self.plane.place(at)))
    }

    fn line(&self, points: &[Point]) -> Path {
        let placed = points.iter().map(|&point| self.plane.place(point)).collect();
        Path::line(thin::line(placed, self.plane.area, self.most))
    }

    /// Where dots stand for many points, the more crowded are darker.
    pub fn dots(&self, points: impl thin::Points) -> Markup {
        const SHADES: f64 = 5.0;
        let area = self.plane.area;
        let points = points.map(|(at, colour)| (self.plane.place(at), colour));
        let (dots, cell) = thin::dots(points.clone(), area.inset(-OVERHANG), self.most);
        let room = (area.width * area.height / points.len() as f64).sqrt();
        let size = (0.55 * room.powf(0.62)).clamp(2.4, if points.len() < 9 { 8.0 } else { 5.5 });
        let crowd = dots.iter().map(|dot| dot.points).max().unwrap_or(1) as f64;
        let mut paths: BTreeMap<_, Vec<Point>> = BTreeMap::new();
        for dot in dots {
            let shade = if crowd > 1.0 { (dot.points as f64).log(crowd) } else { 0.6 };
            let key = (dot.colour != OTHER, (shade * SHADES).round() as u8, dot.colour);
            paths.entry(key).or_default().push(dot.at);
        }
        html! {
            @for ((_, shade, colour), points) in paths {
                @let path = Path::dots(points).stroke(colour, size.max(1.25 * cell));
                (faded(0.55 + 0.45 * f64::from(shade) / SHADES, path))
            }
        }
    }

    /// A label above its point, moved as little as keeps it in the panel.
    fn text(&self, at: Point, text: &str) -> Markup {
        let (area, [x, y]) = (self.plane.area, self.plane.place(at));
        let text = LABEL.fit(text, area.width);
        let half = LABEL.width(&text) / 2.0;
        let at = [x.max(area.x + half).min(area.right() - half), (y - 11.0).max(area.y + 8.0)];
        html! {
            @if area.inset(-1.0).contains([x, y]) {
                g stroke=(PAPER) stroke-width="3" paint-order="stroke" {
                    (LABEL.write(&text, at, Anchor::Middle))
                }
            }
        }
    }
}

fn shade(weight: f64) -> f64 {
    if weight > 0.0 { weight.min(1.0) } else { 0.0 }
}

pub fn rings(dots: &Path, colour: &str) -> Markup {
    html! { (dots.stroke(colour, 9.0)) (dots.stroke(PAPER, 5.6)) }
}
