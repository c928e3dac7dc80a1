//! Shapes in pixels, as SVG.

use std::fmt::Write;

use maud::{Markup, html};

use super::Point;

pub const INK: &str = "#22262b";
pub const SOFT: &str = "#5b636e";
pub const MUTED: &str = "#98a0aa";
pub const FAINT: &str = "#e7eaee";
pub const PAPER: &str = "#fff";

/// A rectangle in pixels, from its top left corner.
#[derive(Clone, Copy)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn centre(self) -> Point {
        [self.x + self.width / 2.0, self.y + self.height / 2.0]
    }

    pub fn inset(self, by: f64) -> Self {
        let (width, height) = ((self.width - 2.0 * by).max(0.0), (self.height - 2.0 * by).max(0.0));
        Self { x: self.x + by, y: self.y + by, width, height }
    }

    pub fn contains(self, [x, y]: Point) -> bool {
        (self.x..=self.right()).contains(&x) && (self.y..=self.bottom()).contains(&y)
    }

    pub fn outline(self) -> Path {
        let (right, bottom) = (self.right(), self.bottom());
        Path::polygon([[self.x, self.y], [right, self.y], [right, bottom], [self.x, bottom]])
    }

    /// Hides what lies outside. A viewport needs no id, which could clash within a page.
    pub fn clip(self, content: Markup) -> Markup {
        let [x, y, width, height] = [self.x, self.y, self.width, self.height].map(tenths);
        html! {
            svg x=(x) y=(y) width=(width) height=(height) viewBox={(x)" "(y)" "(width)" "(height)} {
                (content)
            }
        }
    }
}

/// A coordinate, as finely as it can be seen.
pub fn tenths(pixels: f64) -> f64 {
    (pixels * 10.0).round() / 10.0
}

pub fn lowered(by: f64, content: Markup) -> Markup {
    html! { g transform={"translate(0 "(tenths(by))")"} { (content) } }
}

#[derive(Default)]
pub struct Path(String);

impl Path {
    /// A NaN lifts the pen, and a point that stands alone is a dot.
    pub fn line(points: impl IntoIterator<Item = Point>) -> Self {
        let (mut path, mut is_down) = (String::new(), false);
        for [x, y] in points.into_iter().map(|point| point.map(tenths)) {
            let is_seen = x.is_finite() && y.is_finite();
            let _ = match (is_seen, is_down) {
                (true, true) => write!(path, "L{x} {y}"),
                (true, false) => write!(path, "M{x} {y}h0"),
                (false, _) => Ok(()),
            };
            is_down = is_seen;
        }
        Self(path)
    }

    pub fn polygon(points: impl IntoIterator<Item = Point>) -> Self {
        let Self(path) = Self::line(points);
        Self(if path.is_empty() { path } else { path + "Z" })
    }

    /// Stroked, these are discs as wide as the stroke.
    pub fn dots(points: impl IntoIterator<Item = Point>) -> Self {
        points.into_iter().map(|point| Self::line([point])).collect()
    }

    pub fn arrow(from: Point, to: Point, head: f64) -> Self {
        let angle = (to[1] - from[1]).atan2(to[0] - from[0]);
        let barb = |turn: f64| {
            let (sin, cos) = (angle + turn).sin_cos();
            [to[0] - head * cos, to[1] - head * sin]
        };
        [Self::line([from, to]), Self::line([barb(0.45), to, barb(-0.45)])].into_iter().collect()
    }

    pub fn stroke(&self, colour: &str, width: f64) -> Markup {
        html! { path d=(self.0) fill="none" stroke=(colour) stroke-width=(tenths(width)) {} }
    }

    pub fn dash(&self, colour: &str, width: f64) -> Markup {
        html! { g stroke-dasharray="5 5" { (self.stroke(colour, width)) } }
    }

    pub fn fill(&self, colour: &str) -> Markup {
        html! { path d=(self.0) fill=(colour) {} }
    }
}

impl FromIterator<Path> for Path {
    fn from_iter<I: IntoIterator<Item = Path>>(paths: I) -> Self {
        Self(paths.into_iter().map(|path| path.0).collect())
    }
}

pub fn faded(opacity: f64, content: Markup) -> Markup {
    let opacity = format!("{opacity:.2}");
    html! { g fill-opacity=(opacity) stroke-opacity=(opacity) { (content) } }
}
